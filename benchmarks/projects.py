"""The projects that the benchmark works on."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from apidefgen.config.settings import Settings
from apidefgen.project.loading import load_project
from apidefgen.targets.api import Api, Symbol
from apidefgen.targets.docs import member_docs
from apidefgen.targets.origins import field_origins

LAYERS = ("base_api", "python_api")
FLAGS = ["--ops=ops.pbtxt", *(f"--layer={layer}" for layer in LAYERS)]

_OP_NAME = re.compile(r'^(  name: "\w+)', re.MULTILINE)
_API_NAME = re.compile(r'(graph_op_name: *"\w+|endpoint *:? *\{\s*name *: *"[\w.]+)')


def copy_corpus(checkout: Path, folder: Path, times: int) -> Path:
    """Create a git repository with `times` renamed copies of every op, and one edited file."""
    core = checkout / "tensorflow/core"
    suffixes = ["", *(f"Copy{number}" for number in range(1, times))]
    for layer in LAYERS:
        (folder / layer).mkdir(parents=True)
        for path in (core / "api_def" / layer).glob("*.pbtxt"):
            text = path.read_text("utf-8")
            for suffix in suffixes:
                renamed = _API_NAME.sub(rf"\g<1>{suffix}", text)
                (folder / layer / f"{path.stem}{suffix}.pbtxt").write_text(renamed, "utf-8")
    ops = (core / "ops/ops.pbtxt").read_text("utf-8")
    copies = (_OP_NAME.sub(rf"\g<1>{suffix}", ops) for suffix in suffixes)
    (folder / "ops.pbtxt").write_text("".join(copies), "utf-8")
    identity = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"], ["gc"]):
        git = ["git", "-c", "gc.auto=0", *identity, *arguments]
        subprocess.run(git, cwd=folder, check=True, capture_output=True)
    hidden = 'op { graph_op_name: "Acosh" visibility: HIDDEN }\n'
    (folder / "python_api/api_def_Acosh.pbtxt").write_text(hidden)
    return folder


def material_site(project: Path, folder: Path) -> Path:
    """Create a Material site with our content as one Markdown page per op, and no op in the nav."""
    (folder / "docs/ops").mkdir(parents=True)
    (folder / "docs/index.md").write_text("# Ops\n")
    (folder / "mkdocs.yml").write_text(
        "site_name: Ops\ntheme: {name: material, font: false}\nnav: [index.md]\nnot_in_nav: ops/\n"
        "markdown_extensions: [pymdownx.highlight, pymdownx.superfences, pymdownx.arithmatex]\n"
    )
    settings = Settings(
        ops=(project / "ops.pbtxt",), layers=tuple(project / each for each in LAYERS)
    )
    api = load_project(settings).python.api
    for name, op in api.ops.items():
        if op.names:
            (folder / f"docs/ops/{name}.md").write_text("\n\n".join(_markdown(api, op)), "utf-8")
    return folder


def _markdown(api: Api, op: Symbol) -> Iterator[str]:
    name, signature = op.names[0], op.signature
    yield f"# {op.resolved.name}"
    yield op.resolved.summary
    yield f"```python\nfrom {'.'.join(['tfops', *name.module])} import {name.function}\n```"
    yield f"```python\n{api.spelling.signature(op, name)}\n```"
    yield f"## Description\n\n{op.resolved.description}"
    for title, members in (("Parameters", op.parameters[:-1]), ("Outputs", signature.outputs)):
        yield f"## {title}"
        for member in members:
            docs = member_docs(op, member)
            yield f"**{member.name}**: `{member.annotation}`. {docs.type_sentence}"
            yield docs.description
    yield "## Which layer set what"
    yield "\n".join(f"- {field.key}: `{field.value}`" for field in field_origins(op.resolved))
