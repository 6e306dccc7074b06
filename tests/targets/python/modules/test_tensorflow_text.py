"""A real library that is mostly hand-written Python: the installed tensorflow-text."""

import json
import sys

import pytest

from apidefgen.project.loading import load_project, read_settings
from apidefgen.targets.api import Passing
from tests.support import run_cli, run_process
from tests.tensorflow_text import (
    INSTALL,
    PACKAGE,
    build_project,
    configure_in_place,
    installed_folder,
)

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not installed_folder(), reason=INSTALL)]

#: Prints the public names of the real package, as Python sees them after importing it.
REAL_NAMES = """
import enum, inspect, json
import tensorflow_text

def parameters(function, skipped):
    found = list(inspect.signature(function).parameters.values())[skipped:]
    return [[p.name, p.kind.name, p.default is not p.empty] for p in found]

def is_own(value):
    return getattr(value, "__module__", "").startswith("tensorflow_text")

def describe(path, value):
    found[path] = None
    if inspect.ismodule(value) and value.__file__.endswith(".py"):
        for name in dir(value):
            if not name.startswith("_"):
                describe(f"{path}.{name}".lstrip("."), getattr(value, name))
    elif inspect.isfunction(value):
        found[path] = parameters(value, 0)
    elif inspect.isclass(value) and not issubclass(value, enum.Enum):
        if is_own(value.__init__):
            found[path] = parameters(value.__init__, 1)
        for name, method in inspect.getmembers(value, inspect.isfunction):
            if is_own(method) and not name.startswith("_"):
                found[f"{path}.{name}"] = parameters(method, 1)

found = {}
describe("", tensorflow_text)
del found[""]
print(json.dumps(found))
"""
KINDS = {
    Passing.EITHER: "POSITIONAL_OR_KEYWORD",
    Passing.BY_NAME: "KEYWORD_ONLY",
    Passing.EXTRA_POSITIONS: "VAR_POSITIONAL",
    Passing.EXTRA_NAMES: "VAR_KEYWORD",
}


@pytest.fixture(scope="module")
def real_names():
    return json.loads(run_process(sys.executable, "-c", REAL_NAMES).stdout)


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    return configure_in_place(tmp_path_factory.mktemp("text"))


@pytest.fixture(scope="module")
def api(config):
    target = load_project(read_settings(config)).python
    assert not target.diagnostics
    return target.api


def test_the_public_names_are_those_of_the_real_package(api, real_names):
    # Users can import these folders, although importing the package does not.
    ours = {
        path: each for path, each in api.others.items() if not path.startswith(("core", "tools"))
    }
    members = {str(member.names[0]) for each in ours.values() for member in each.members.values()}
    methods = {path for path in members if ours[path].kind == "method" and "__" not in path}
    assert ours.keys() - members | methods == real_names.keys()
    assert len(methods) > 80


def test_the_signatures_are_those_of_the_real_package(api, real_names):
    expected = {path: each for path, each in real_names.items() if each is not None}
    found = {
        path: [[p.name, KINDS[p.passing], bool(p.default)] for p in api.others[path].parameters]
        for path in expected
    }
    assert found == expected
    assert len(found) > 130


def test_wrappers_lead_to_the_ops_that_they_call(api):
    breaker, bert = api.others["StateBasedSentenceBreaker"], api.others["BertTokenizer"]
    assert breaker.called_ops == ("SentenceFragmentsV2", "TFText>ByteSplitByOffsets")
    assert breaker.wrapped_ops == ("SentenceFragmentsV2",)
    assert {"NormalizeUTF8", "RegexSplitWithOffsets"} < set(bert.called_ops)
    wrappers = [path for path, each in api.others.items() if "NormalizeUTF8" in each.wrapped_ops]
    assert wrappers == ["normalize_utf8"]
    assert api.others["max_spanning_tree"].op.name == "MaxSpanningTree"


def test_every_public_function_and_class_has_a_page(config, api):
    run_cli("generate", "--config", config)
    site = config.parent / "build/site/python"
    paths = [path for path, each in api.by_path.items() if each.kind in ("function", "class")]
    assert [path for path in paths if not site.joinpath(*path, "index.html").is_file()] == []
    assert len(paths) > 55


def test_a_copy_that_calls_generated_functions_runs(tmp_path):
    run_cli("generate", "stubs", "--config", build_project(tmp_path))
    script = (
        f"import {PACKAGE} as t; print(t.WhitespaceTokenizer().tokenize(['a b', 'c']).to_list())"
    )
    printed = run_process(sys.executable, "-c", script, cwd=tmp_path / "build/python").stdout
    assert printed == "[[b'a', b'b'], [b'c']]\n"
