"""A project with one target, and the code blocks of the manual."""

import re

from tests.support import ROOT

ONE_FILE = "files: [{template: main.jinja, path: main.txt}]\n"
CAMEL_CASE = "names: {namespaces: snake_case, functions: camelCase, parameters: camelCase}\n"


def with_target(workspace, ops, layer="", *, manifest=ONE_FILE, template="", config="", at="."):
    """Write a project in which only the target `lang` has the layer."""
    target = "targets: {lang: {templates: lang, layers: lang.pbtxt, out: out}}\n"
    workspace.project(ops, config=target + config, at=at)
    workspace.write(f"{at}/lang.pbtxt", layer)
    workspace.write(f"{at}/lang/target.yaml", manifest)
    workspace.write(f"{at}/lang/main.jinja", template)
    return workspace


def code_blocks(page, language):
    text = (ROOT / "docs" / page).read_text("utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.DOTALL | re.MULTILINE)
