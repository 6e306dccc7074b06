"""What `review` and `changelog` say about changes to hand-written modules."""

import json

import pytest

from apidefgen.extract.records import LibraryRecord, as_comments
from tests.support import SUB, api_def, op

CONFIG = "stubs: {modules: modules}"
DEPRECATED = "from typing_extensions import deprecated\n@deprecated('Use g.')\n"
GRADIENT = "import tensorflow as tf\n@tf.RegisterGradient('Sub')\ndef _gradient(op, g): ..."
NO_GRADIENT = "import tensorflow as tf\ntf.no_gradient('Sub')"
PROPERTY = "class C:\n @property\n def size(self): ...\n"
SETTER = " @size.setter\n def size(self, value): ...\n"
KERAS = "import keras\n@keras.saving.register_keras_serializable('acme'{})\nclass {}: ...\n"


def write_project(workspace, at, modules, ops=SUB, layer="", config=CONFIG):
    """Write a project. `modules` has a text for each file, or is the text of `m.py`."""
    workspace.project(ops, layer or api_def("Sub"), config=config, at=at)
    modules = {"m.py": modules} if isinstance(modules, str) else modules
    for name, text in {"_empty.py": "", **modules}.items():
        workspace.write(f"{at}/modules/{name}", text)


def compare(workspace, old, new):
    write_project(workspace, "old", old)
    write_project(workspace, ".", new)
    return review(workspace)


def review(workspace):
    """Return each finding as `level rule subject`, after checking the exit code against them."""
    result = workspace.run("review", "--base-dir", "old", "--format", "json", code=None)
    findings = json.loads(result.stdout)["findings"]
    assert result.exit_code == any(each["severity"] == "error" for each in findings)
    return [f"{each['level']} {each['rule']} {each['subject'] or ''}".strip() for each in findings]


def notes(workspace):
    """Return the text of each section of the release notes, by its heading."""
    text = workspace.run("changelog", "--base-dir", "old").stdout
    return dict(section.split("\n", 1) for section in text.split("\n## ")[1:])


def method(parameters, name="run", head="class C:\n"):
    return f"{head} def {name}(self, {parameters}): ...\n"


SIGNATURES = {
    "renamed": ("a, b", "a, c", "breaking parameter-renamed b"),
    "moved": ("a, b", "b, a", "silent parameter-moved"),
    "removed": ("a, b=1", "a", "breaking parameter-removed b"),
    "required": ("a, b=1", "a, b", "breaking default-removed b"),
    "added and required": ("a", "a, b", "breaking required-parameter-added b"),
    "inserted": ("a, c=1", "a, b=1, c=1", "silent optional-parameter-inserted b"),
    "default changed": ("a=1", "a=2", "silent default-changed a"),
    "keyword-only": ("a, b=1", "a, *, b=1", "breaking made-keyword-only b"),
    "positional-only": ("a", "a, /", "breaking made-positional-only a"),
    "**kwargs removed": ("a, **kwargs", "a", "breaking parameter-removed kwargs"),
    "left to **kwargs": ("*, a=1, **kwargs", "**kwargs", "breaking parameter-removed a"),
    "appended": ("a", "a, b=1", "safe optional-parameter-added b"),
    "default added": ("a", "a=1", "safe default-added a"),
    "same defaults": ("a=1e-3, b='x', c=(1,2)", 'a=0.001, b="x", c=(1, 2)', ""),
    "annotated": ("a, *args", "a: int, *rest", ""),
}
OWNERS = {
    "function": lambda parameters: f"def f({parameters}): ...",
    "method": method,
    "constructor": lambda parameters: method(parameters, "__init__"),
    "re-export": lambda parameters: {
        "api.py": "from ._impl import g as f\n__all__ = ['f']",
        "_impl.py": f"def g({parameters}): ...",
    },
    "inherited method": lambda parameters: {
        "m.py": "from ._base import Base\nclass C(Base): ...",
        "_base.py": method(parameters, head="class Base:\n"),
    },
}


@pytest.mark.parametrize(("old", "new", "expected"), SIGNATURES.values(), ids=SIGNATURES)
def test_signatures_are_compared_with_the_rules_for_ops(workspace, old, new, expected):
    for name, owner in OWNERS.items():
        assert "".join(compare(workspace, owner(old), owner(new))) == expected, name
        for folder in ("old/modules", "modules"):
            for path in (workspace.path / folder).iterdir():
                path.unlink()


WRAPPERS = "__all__ = ['relu', 'gelu']\ndef relu(x): ...\ndef gelu(x): ...\n"
F = "def f(): ...\n"
NAMES = {
    "function removed": (F, "", ["breaking export-removed m.f"]),
    "method removed": (method(""), "class C: ...", ["breaking export-removed m.C.run"]),
    "class removed": (method(""), "", ["breaking export-removed m.C"]),
    "module removed": (method("") + F, {}, ["breaking export-removed m"]),
    "package removed": ({"p/__init__.py": "x = 1", "p/m.py": F}, {}, ["breaking export-removed p"]),
    "not exported": (
        {"nn/w.py": WRAPPERS},
        {"nn/w.py": WRAPPERS.replace(", 'gelu'", "")},
        ["breaking export-removed nn.gelu"],
    ),
    "method becomes a property": (
        method(""),
        method("", head="class C:\n @property\n"),
        ["breaking kind-changed"],
    ),
    "base class dropped": (
        method("", head="class _B:\n") + "class C(_B): ...",
        "class C: ...",
        ["breaking export-removed m.C.run"],
    ),
    "constant behind a default": (
        "_N = 1\ndef f(n=_N): ...",
        "_N = 2\ndef f(n=_N): ...",
        ["silent default-changed n"],
    ),
    "constant inside a default": (
        {"m.py": "from ._c import N\ndef f(n=(N * 2, 0)): ...", "_c.py": "M = 1\nN = M + 1"},
        {"m.py": "from ._c import N\ndef f(n=(N * 2, 0)): ...", "_c.py": "M = 2\nN = M + 1"},
        ["silent default-changed n"],
    ),
    "constant renamed": ("_N = 'a'\ndef f(n=(_N, 0)): ...", "def f(n=('a', 0)): ...", []),
    "operator removed": (
        method("x", "__add__"),
        "class C: ...",
        ["breaking export-removed m.C.__add__"],
    ),
    "operand renamed": (
        method("key", "__getitem__"),
        method("index", "__getitem__"),
        ["safe parameter-renamed key"],
    ),
    "dataclass field": (
        "from dataclasses import dataclass\n@dataclass\nclass C:\n a: int = 1",
        "from dataclasses import dataclass\n@dataclass\nclass C:\n a: int = 2",
        ["silent default-changed a"],
    ),
    "wrappers move to another file": ({"nn/_w.py": WRAPPERS}, {"nn/_more.py": WRAPPERS}, []),
    "method moves to a base": (method(""), method("", head="class _B:\n") + "class C(_B): ...", []),
    "module becomes a package": (F, {"m/__init__.py": "from ._f import f", "m/_f.py": F}, []),
    "one edit to a class with two names": (
        {"__init__.py": "from .m import C", "m.py": method("a") + " def stop(self): ..."},
        {"__init__.py": "from .m import C", "m.py": method("b")},
        ["breaking export-removed C.stop", "breaking parameter-renamed a"],
    ),
    "one of two names goes": (
        {"__init__.py": "from .m import f", "m.py": F},
        {"__init__.py": "from ._n import f\nfrom . import m", "m.py": "", "_n.py": F},
        ["breaking export-removed m.f"],
    ),
    "one of two names gets a function of its own": (
        F + "g = f",
        F + "def g(a): ...",
        ["breaking required-parameter-added a"],
    ),
    "private names": ({"m.py": "def _f(): ...", "_n.py": F}, "", []),
    "body and docstring": (F, 'def f():\n "Doc."\n return 1', []),
    "class added": ("", method(""), ["safe export-added m.C"]),
    "deprecated": (F, DEPRECATED + F, ["notice deprecated"]),
    "gradient removed": (
        {"gradients.py": GRADIENT},
        {"gradients.py": ""},
        ["breaking gradient-removed Sub"],
    ),
    "gradient becomes no_gradient": (
        {"gradients.py": GRADIENT},
        {"gradients.py": NO_GRADIENT},
        ["breaking gradient-removed Sub"],
    ),
    "no_gradient removed": (
        {"gradients.py": NO_GRADIENT},
        {"gradients.py": ""},
        ["breaking gradient-removed Sub"],
    ),
    "no_gradient becomes a gradient": ({"gradients.py": NO_GRADIENT}, {"_g.py": GRADIENT}, []),
    "gradient of an unknown op": (
        {"_g.py": GRADIENT + "\ntf.no_gradient('Old')"},
        {"_g.py": GRADIENT + "\ntf.no_gradient('Old')\ntf.no_gradient('Sbu')"},
        ["notice lint-finding unknown-gradient-op"],
    ),
    "setter removed": (PROPERTY + SETTER, PROPERTY, ["breaking kind-changed"]),
    "setter added": (PROPERTY, PROPERTY + SETTER, []),
    "gradient moves": ({"gradients.py": GRADIENT}, {"_grad.py": GRADIENT}, []),
    "Keras class renamed, with an alias": (
        KERAS.format("", "A"),
        KERAS.format("", "B") + "A = B",
        ["breaking keras-name-removed acme>A", "safe export-added m.B"],
    ),
    "Keras class keeps its registered name": (
        {"_m.py": KERAS.format("", "A")},
        {"_m.py": KERAS.format(", name='A'", "B")},
        [],
    ),
    "Keras registration dropped": (
        KERAS.format("", "A"),
        "class A: ...",
        ["breaking keras-name-removed acme>A"],
    ),
}


@pytest.mark.parametrize(("old", "new", "expected"), NAMES.values(), ids=NAMES)
def test_names_and_registrations_are_compared(workspace, old, new, expected):
    assert compare(workspace, old, new) == expected


def test_release_notes_list_each_change_under_its_heading(workspace):
    old = {"m.py": method("a") + F, "gradients.py": GRADIENT, "w.py": WRAPPERS}
    added = 'def g(x, y=1):\n """Adds things."""\n'
    new = {"m.py": method("b") + DEPRECATED + F + added, "gradients.py": ""}
    compare(workspace, old, {**new, "w.py": WRAPPERS.replace(", 'gelu'", "")})
    sections = notes(workspace)
    assert "`tfops.m.C.run`**: The parameter `a` is now `b`." in sections["Breaking"]
    assert "`Sub` no longer has a gradient" in sections["Breaking"]
    assert "gelu" in sections["Breaking"]
    assert "`tfops.m.f`" in sections["Deprecated"]
    assert "Use g." in sections["Deprecated"]
    assert "tfops.m.g" in sections["Added"]
    assert "Adds things." in sections["Added"]


def test_a_finding_is_at_the_definition_and_shows_a_call_that_breaks(workspace):
    compare(workspace, OWNERS["re-export"]("a, b"), OWNERS["re-export"]("a, c"))
    (finding,) = workspace.findings("review", "--base-dir", "old")
    assert (finding["path"], finding["line"]) == ("modules/_impl.py", 1)
    assert (finding["before"], finding["after"]) == ("tfops.f(a, b)", "tfops.f(a, c)")
    assert finding["call"] == "tfops.f(a, b=...)"
    assert "keyword_aliases" not in finding["suggestion"]  # Those are only for ops.


LEAKY = op("Leaky", "x: T", "y: T", "T: type", "alpha: float = f: 0.2", 'mode: string = s: "a"')
HIDDEN = api_def("Leaky", "visibility: HIDDEN")


def wrapper(parameters):
    return {"_w.py": f"__all__ = ['leaky']\ndef leaky({parameters}): ..."}


@pytest.mark.parametrize(
    ("parameters", "breaks"),
    [
        ("x, alpha=0.2, mode='a', name=None", []),
        ("x, alpha=0.2, mode='a', name=None, *, extra=1", []),
        ("features, alpha=0.2, mode='a', name=None", ["parameter-removed x"]),
        ("x, alpha=0.3, mode='a', name=None", ["default-changed alpha"]),
        ("x, mode='a', alpha=0.2, name=None", ["parameter-moved"]),
        ("x, alpha=0.2, mode='a'", ["parameter-removed name"]),
    ],
)
def test_an_op_behind_a_wrapper_is_judged_by_the_two_signatures(workspace, parameters, breaks):
    write_project(workspace, "old", {}, LEAKY, api_def("Leaky"))
    write_project(workspace, ".", wrapper(parameters), LEAKY, HIDDEN)
    found = [each.partition(" ") for each in review(workspace)]
    assert [text for level, _, text in found if level in ("breaking", "silent")] == breaks
    sections = notes(workspace)
    assert "Added" not in sections
    assert "hidden" not in str(sections)
    assert "`leaky` is removed" not in str(sections)
    assert ("Breaking" in sections) == bool(breaks)


@pytest.mark.parametrize(("first", "is_break"), [("x", False), ("features", True)])
def test_a_generated_function_can_replace_a_wrapper(workspace, first, is_break):
    old = wrapper(f"{first}, alpha=0.2, mode='a', name=None")
    write_project(workspace, "old", old, LEAKY, HIDDEN)
    write_project(workspace, ".", {}, LEAKY, api_def("Leaky"))
    assert ("breaking parameter-removed features" in review(workspace)) == is_break
    assert set(notes(workspace)) == ({"Breaking"} if is_break else set())


def test_hiding_an_op_behind_a_wrapper_of_another_name_is_a_break(workspace):
    write_project(workspace, "old", {}, LEAKY, api_def("Leaky"))
    write_project(workspace, ".", {"w.py": WRAPPERS}, LEAKY, HIDDEN)
    assert "breaking op-hidden" in review(workspace)


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [("gain=1", "safe optional-parameter-added"), ("gain", "breaking required-parameter-added")],
)
def test_a_layer_can_get_a_constructor_of_its_own(workspace, parameters, expected):
    old = "import keras\nclass C(keras.layers.Layer): ..."
    new = method(f"{parameters}, **kwargs", "__init__", old.replace(" ...", "\n"))
    assert compare(workspace, old, new) == [f"{expected} gain"]


def test_a_syntax_error_is_not_reported_as_the_removal_of_the_names(workspace):
    assert compare(workspace, F + method(""), F + "class C(:") == ["invalid invalid-module"]
    assert workspace.findings("review", "--base-dir", "old")[0]["line"] == 2
    assert "modules/m.py:2" in workspace.run("changelog", "--base-dir", "old", code=1).output


def test_fixing_a_syntax_error_does_not_hide_a_break_in_another_module(workspace):
    old, new = {"m.py": "def (", "n.py": F}, {"m.py": F, "n.py": ""}
    assert "breaking export-removed n.f" in compare(workspace, old, new)


@pytest.mark.parametrize(
    ("is_recorded", "ops", "libraries", "expected"),
    [
        (True, SUB + LEAKY, "sub.so", ["breaking library-removed leaky.so"]),
        (False, SUB + LEAKY, "sub.so", ["breaking library-removed leaky.so"]),
        (True, SUB, "sub.so", ["breaking op-removed"]),
        (False, SUB + LEAKY, "sub.so, new.so", ["notice library-removed leaky.so"]),
        (True, SUB + LEAKY, "leaky.so, sub.so", []),
    ],
    ids=["dropped", "dropped, no record", "with its op", "perhaps renamed", "reordered"],
)
def test_dropping_a_library_whose_ops_stay_is_a_break(
    workspace, is_recorded, ops, libraries, expected
):
    records = [LibraryRecord(f"{n.lower()}.so", "2.21.0", "", (n,)) for n in ("Sub", "Leaky")]
    header = as_comments(records).decode() if is_recorded else ""
    workspace.project(header + SUB + LEAKY, config="libraries: [sub.so, leaky.so]", at="old")
    workspace.project(header + ops, config=f"libraries: [{libraries}]")
    assert review(workspace) == expected


def test_a_sparse_checkout_loses_no_name(workspace):
    write_project(workspace, ".", {"nn/w.py": WRAPPERS, "extras/tools.py": F})
    base = workspace.commit()
    workspace.git("sparse-checkout", "set", "modules/nn", "layer0")
    assert not (workspace.path / "modules/extras").exists()
    assert workspace.findings("review", "--base", base, code=0) == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("false", "warn", "notice made-keyword-only"),
        ("warn", "true", "breaking made-keyword-only"),
        ("true", "warn", "safe keyword-only-lifted"),
        ("warn", "false", "safe keyword-only-lifted"),
    ],
)
def test_keyword_only_with_a_warning_is_a_notice(workspace, old, new, expected):
    for at, value in (("old", old), (".", new)):
        workspace.project(LEAKY, config=f"stubs: {{keyword_only: {value}}}", at=at)
    assert review(workspace) == [expected]
    is_deprecated = "by position is deprecated" in notes(workspace).get("Deprecated", "")
    assert is_deprecated == expected.startswith("notice")
