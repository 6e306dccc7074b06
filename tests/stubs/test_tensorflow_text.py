"""A real library that is mostly hand-written Python: the installed tensorflow-text."""

import json
import sys

import pytest

from apidefgen.project.loading import load_project, read_settings
from tests.support import run_cli, run_process
from tests.tensorflow_text import INSTALL, PACKAGE, build_project, installed_folder

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not installed_folder(), reason=INSTALL)]

#: Prints the public functions and classes of the real package, as Python sees them.
REAL_NAMES = """
import inspect, json
import tensorflow_text as text

found = {}
modules = {"": text, "metrics.": text.metrics, "keras.layers.": text.keras.layers}
for prefix, module in modules.items():
    for name in module._allowed_symbols:
        value = getattr(module, name)
        if inspect.isfunction(value) or inspect.isclass(value):
            function = value.__init__ if inspect.isclass(value) else value
            parameters = list(inspect.signature(function).parameters.values())
            parameters = parameters[inspect.isclass(value) :]
            found[prefix + name] = [[p.name, p.kind, p.default is not p.empty] for p in parameters]
print(json.dumps(found))
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    config = build_project(tmp_path_factory.mktemp("text"))
    run_cli("generate", "--config", config)
    return config.parent


@pytest.fixture(scope="module")
def real_names():
    names = json.loads(run_process(sys.executable, "-c", REAL_NAMES).stdout)
    assert len(names) > 55
    return names


def test_every_public_function_and_class_has_a_page(folder, real_names):
    pages = {name: folder / "build/site/python" / name.replace(".", "/") for name in real_names}
    assert [name for name, page in pages.items() if not (page / "index.html").is_file()] == []


def test_the_signatures_are_those_of_the_real_package(folder, real_names):
    names = load_project(read_settings(folder / "apidefgen.yaml")).python.modules.api.names
    compared = 0
    for name, expected in real_names.items():
        definition = names[name].definition
        function = getattr(definition, "constructor", definition)
        if getattr(function, "parameters", ()) and not function.unreadable:
            found = [[each.name, each.kind, bool(each.default)] for each in function.parameters]
            assert found == expected, name
            compared += 1
    assert compared > 45


def test_the_generated_package_runs_its_wrappers(folder):
    script = (
        f"import {PACKAGE} as t; print(t.WhitespaceTokenizer().tokenize(['a b', 'c']).to_list())"
    )
    printed = run_process(sys.executable, "-c", script, cwd=folder / "build/python").stdout
    assert printed == "[[b'a', b'b'], [b'c']]\n"
