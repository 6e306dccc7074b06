"""What review says about the declarations of a library's own Python."""

import json
import shutil

import pytest

ABC = "import abc\nclass B(abc.ABC):\n @abc.abstractmethod\n def _step(self{}): ...\n"
DATACLASS = "from dataclasses import dataclass, field\n@dataclass{}\nclass C:\n a: int = {}\n"
ENUM = "from enum import Enum, auto\nclass M(Enum):\n {}\n"
FORWARDING = "def _g({}): return 1\ndef f(x, **kw): return _g(x, **kw)\n"
WRAP = "def _wrap(function):\n return {}\n"
FACTORY = "def _make(n):\n class C:\n  def run(self, {}): return {}\n return C\nC = _make(2)\n"
STARS = "from ._a import *\nfrom ._b import *"
OLD_KEYWORD = (
    "from tensorflow.python.util.deprecation import deprecated_args\n"
    "@deprecated_args(None, 'Use axis instead of dim.', 'dim')\n"
    "def f(x, axis=None, dim=None): return x, axis or dim\n"
)


def write(workspace, at, code, config=""):
    """Write a package `acme`. `code` has a text for each file, or is the text of `m.py`."""
    workspace.project("", config=f"package: acme\npython: {{source: acme, {config}}}", at=at)
    for name, text in {
        "__init__.py": "",
        **({"m.py": code} if isinstance(code, str) else code),
    }.items():
        workspace.write(f"{at}/acme/{name}", text)


def review(workspace, old, new, config=""):
    write(workspace, "old", old)
    shutil.rmtree(workspace.path / "acme", ignore_errors=True)
    write(workspace, ".", new, config)
    result = workspace.run("review", "--base-dir", "old", "--format", "json", code=None)
    findings = json.loads(result.stdout)["findings"]
    assert result.exit_code == any(each["severity"] == "error" for each in findings)
    return findings


def summary(findings):
    return ", ".join(f"{each['level']} {each['rule']}" for each in findings)


def notes(workspace):
    return workspace.run("changelog", "--base-dir", "old").stdout


BREAKS = {
    "async": ("def f(): ...", "async def f(): ...", "breaking kind-changed"),
    "context manager": (
        "import contextlib\n@contextlib.contextmanager\ndef f(): yield",
        "def f(): yield",
        "breaking kind-changed",
    ),
    "frozen": (
        DATACLASS.format("", 1),
        DATACLASS.format("(frozen=True)", 1),
        "breaking kind-changed",
    ),
    "read-only": (
        "class C:\n def __init__(self): self.n = 1",
        "class C:\n @property\n def n(self): ...",
        "breaking kind-changed",
    ),
    "class attribute": (
        "class C:\n n = 1",
        "class C:\n def __init__(self): self.n = 1",
        "breaking kind-changed",
    ),
    "auto shifts": (
        ENUM.format("A = auto()"),
        ENUM.format("B = auto()\n A = auto()"),
        "breaking enum-value-changed, safe export-added",
    ),
    "own base": (
        "class E(Exception): ...\nclass F(E): ...",
        "class E(Exception): ...\nclass F(Exception): ...",
        "breaking base-removed",
    ),
    "private abstract method": (
        ABC.format(""),
        ABC.format(", n=1"),
        "breaking abstract-method-changed",
    ),
    "class constant": (
        "class _L:\n N = 1\ndef f(n=_L.N): ...",
        "class _L:\n N = 2\ndef f(n=_L.N): ...",
        "silent default-changed",
    ),
    "only for type checkers": (
        {"__init__.py": "from ._m import f", "_m.py": "def f(): ..."},
        {"__init__.py": "import typing\nif typing.TYPE_CHECKING:\n from ._m import f"},
        "breaking export-removed",
    ),
    "left out of __all__": (
        "def f(): ...",
        "__all__ = []\ndef f(): ...",
        "breaking export-removed",
    ),
    "ignored keyword": (
        "def f(*, axis=0, **kw): return axis",
        "def f(*, dim=0, **kw): return dim",
        "breaking parameter-renamed",
    ),
    "receiver loses a keyword": (
        FORWARDING.format("x, axis=0"),
        FORWARDING.format("x, dim=0"),
        "breaking parameter-removed",
    ),
    "receiver's default": (
        FORWARDING.format("x, axis=0"),
        FORWARDING.format("x, axis=1"),
        "silent default-changed",
    ),
    "receiver needs more": (
        FORWARDING.format("x"),
        FORWARDING.format("x, y"),
        "breaking required-parameter-added",
    ),
    "receiver on an attribute": (
        "class _I:\n def go(s, a=1): ...\ndef f(**kw): return _I().go(**kw)",
        "class _I:\n def go(s, b=1): ...\ndef f(**kw): return _I().go(**kw)",
        "breaking parameter-removed",
    ),
    "submodule no longer imported": (
        {"__init__.py": "from .m import _g", "m.py": "def _g(): ..."},
        "def _g(): ...",
        "breaking kind-changed",
    ),
    "source of an import is gone": (
        {"m.py": "from ._gone import f as _f", "_gone.py": "def f(): ..."},
        "from ._gone import f as _f",
        "breaking not-compared",
    ),
    "shadowed by import *": (
        {"__init__.py": STARS, "_a.py": "def f(): return 1", "_b.py": ""},
        {"__init__.py": STARS, "_a.py": "def f(): return 1", "_b.py": "def f(): return 2"},
        "silent definition-replaced",
    ),
    "bases swapped": (
        "class _A:\n def f(s): return 1\nclass _B:\n def f(s): return 2\nclass C(_A, _B): ...",
        "class _A:\n def f(s): return 1\nclass _B:\n def f(s): return 2\nclass C(_B, _A): ...",
        "silent definition-replaced",
    ),
}


@pytest.mark.parametrize(("old", "new", "expected"), BREAKS.values(), ids=BREAKS)
def test_a_rule_explains_the_break(workspace, old, new, expected):
    assert summary(review(workspace, old, new)) == expected
    assert "major version has to rise" in notes(workspace)


#: Code with `{}` where the two versions differ, and what each has there.
UNKNOWN = {
    "decorator": ("import other\n{}\ndef f(): ...", "", "@other.wrap"),
    "decorator's argument": ("import other\n_N = {}\n@other.wrap(_N)\ndef f(): ...", "1", "2"),
    "decorator's body": (WRAP + "@_wrap\ndef f(): ...", "function", "lambda: 1"),
    "own @deprecated": (
        "def deprecated(m): return {}\n@deprecated('')\ndef f(): ...",
        "print",
        "len",
    ),
    "deleter": ("class C:\n @property\n def a(s): ...\n {}", "@a.deleter\n def a(s): ...", ""),
    "function as a method": ("def _f(self, {}): ...\nclass C:\n run = _f", "a", "b"),
    "table of functions": ("def _f({}): ...\nTABLE = dict(f=_f)", "a", "b"),
    "bound method": ("import a\n_s = a.S({})\nrun = _s.run", "1", "2"),
    "constant assigned later": (
        "_N = 1\n{}",
        "def f(n=_N): ...\n_N = 2",
        "_N = 2\ndef f(n=_N): ...",
    ),
    "global": ("_N = 1\ndef _set():\n global _N\n _N = {}\n_set()\ndef f(n=_N): ...", "2", "3"),
    "table filled by a call": ("_T = dict()\ndef _add(k): _T[k] = 1\n_add({})", "1", "2"),
    "import fails": ("import a\nif a.version < {}:\n raise ImportError", "1", "2"),
    "attrs": ("import attr\n@attr.define\nclass C:\n {}", "a: int\n b: int", "b: int\n a: int"),
    "async receiver": ("{}def _g(a): ...\ndef f(**kw): return _g(**kw)", "", "async "),
    "long decorator": ("import a\n{}\ndef f(): ...", "", f"@a.b({'+'.join(['a.c'] * 600)})"),
    "long base": (f"import a\nclass C(a.b({'a.c+' * 600}{{}})): ...", "1", "2"),
    "callback": ("import other\nclass C: ...\n{}", "other.register(C)", ""),
    "dispatch": (
        "import functools\n@functools.singledispatch\ndef f(x): ...\n"
        "@f.register\ndef _(x: {}): ...",
        "int",
        "float",
    ),
    "dispatch in a class": (
        "import a\nclass C:\n @a.dispatch\n def f(s): ...\n @f.register\n def _(s, x: {}): ...",
        "int",
        "float",
    ),
    "registry key": (
        "_T = dict()\ndef _add(k): return lambda f: _T.setdefault(k, f)\n@_add({})\ndef _f(): ...",
        "1",
        "2",
    ),
    "table loses a function": ("def _f(): ...\nT = dict(a=_f, b={})", "len", "_f"),
    "slots of a base": (
        "class _B:\n __slots__ = {}\nclass C(_B):\n __slots__ = ()",
        "'a', 'b'",
        "'a',",
    ),
    "InitVar": (
        DATACLASS.format("", 1).replace("int", "{}") + " b: int = 0",
        "'int'",
        "'InitVar[int]'",
    ),
    "cached": (
        "import functools\nclass C:\n @{}\n def p(s): ...",
        "property",
        "functools.cached_property",
    ),
    "decorator class": (
        "class _D:\n def __call__(self, f): return {}\n@_D()\ndef f(): ...",
        "f",
        "print",
    ),
    "method as a decorator": (
        "class R:\n def add(self, f): return self._g(f)\n def _g(self, f): return {}\n"
        "_r = R()\n@_r.add\ndef f(): ...",
        "f",
        "print",
    ),
    "helper of a decorator": (
        "def _help(): return {}\n" + WRAP.format("_help()") + "@_wrap\ndef f(): ...",
        "print",
        "len",
    ),
    "computed default": ("def _n(): return {}\ndef f(n=_n()): ...", "1", "2"),
    "changed constant": ("_N = 1\n_N *= {}\ndef f(n=_N): ...", "2", "3"),
    "computed function": ("import functools\nf = functools.partial(max, {})", "1", "2"),
    "function becomes computed": (
        "import functools\n{}",
        "def f(): ...",
        "f = functools.partial(max)",
    ),
    "factory": (FACTORY.format("{}", 1), "a", "b"),
    "other library's function": ("import numpy\nf = numpy.{}", "sum", "prod"),
    "other library's base": ("import keras\nclass C(keras.{}): ...", "Layer", "Model"),
    "computed base": ("import other\nclass C(other.base({})): ...", "1", "2"),
    "chosen base": ("import a\nif a.x:\n _B = a.A\nelse:\n _B = a.{}\nclass C(_B): ...", "B", "C"),
    "metaclass": ("import other\nclass C({}): ...", "", "metaclass=other.Meta"),
    "slots": ("class C:\n {}", "pass", "__slots__ = ()"),
    "equality": ("class C:\n {}", "pass", "def __eq__(self, other): ..."),
    "field option": (DATACLASS.format("", "{}"), "1", "field(default=1, compare=False)"),
    "dataclass option": (DATACLASS.format("{}", 1), "", "(repr=False)"),
    "second branch": ("import a\nif a.x:\n def f(): ...\nelse:\n def f({}): ...", "", "n"),
    "condition": ("import a\nif a.{}:\n def f(): ...", "x", "y"),
    "patched": ("class C: ...\n{}", "", "C.run = print"),
    "__getattr__": ("def __getattr__(name): return {}", "1", "2"),
    "import *": ("from {} import *", "numpy", "math"),
    "globals": ("for _name in {!r}:\n globals()[_name] = print", ["a", "b"], ["a"]),
    "defined by a call": ("def _add(n): globals()[n] = print\n_add({!r})", "a", "b"),
    "computed gradients": (
        "import tensorflow as tf\nfor _name in {!r}:\n tf.no_gradient(_name)",
        ["A", "B"],
        ["A"],
    ),
}


@pytest.mark.parametrize(("code", "old", "new"), UNKNOWN.values(), ids=UNKNOWN)
def test_what_no_rule_explains_fails_if_and_only_if_it_changes(workspace, code, old, new):
    old, new = code.format(old), code.format(new)
    assert review(workspace, old, f"{old}\n_unrelated = 1  # A comment.") == []
    (finding,) = (each for each in review(workspace, old, new) if each["severity"] == "error")
    assert finding["rule"] == "not-compared"
    assert any(line.startswith(("-", "+")) for line in finding["line_diff"])


OVERRIDE = "class _B:\n def {0}(self): return 1\nclass C(_B):\n {1}"
RESULT = "class _R:\n {}\ndef f(): return _R()"
ERRORS = "class A(Exception): ...\nclass E({}): ..."
LAZY = (
    "import importlib\ndef __getattr__(name):\n"
    " if name == 'f': return getattr(importlib.import_module('acme._m'), name)"
)
NOTICEABLE = {
    "override": (OVERRIDE.format("f", "def f(self): return 2"), OVERRIDE.format("f", "...")),
    "constructor": (
        OVERRIDE.format("__init__", "def __init__(self): self._n = 2"),
        OVERRIDE.format("__init__", "..."),
    ),
    "result's default": (RESULT.format("def g(s, n=1): ..."), RESULT.format("def g(s, n=2): ...")),
    "result's member": (RESULT.format("size = 1"), RESULT.format("length = 1")),
    "length": ("class C: ...", "class C:\n def __len__(self): ..."),
    "truth": ("class C: ...", "class C:\n def __bool__(self): ..."),
    "builtin exception": (ERRORS.format("Exception"), ERRORS.format("KeyError")),
    "own exception": (ERRORS.format("Exception"), ERRORS.format("A")),
    "field": (DATACLASS.format("", 1), DATACLASS.format("", "1\n b: int = 2")),
    "field outside the constructor": (
        DATACLASS.format("", "field(init=False, default=1)"),
        DATACLASS.format("", "field(init=False, default=2)"),
    ),
    "captured keyword": ("def f(**kw): return kw", "def f(*, n=1, **kw): return kw"),
    "lazy import": (
        {"__init__.py": LAZY, "_m.py": "def f(n=1): ..."},
        {"__init__.py": LAZY, "_m.py": "def f(n=2): ..."},
    ),
}
UNNOTICEABLE = {
    "override that calls super": (
        OVERRIDE.format("f", "def f(self): return super().f()"),
        OVERRIDE.format("f", "..."),
    ),
    "result gains": (
        RESULT.format("def g(s): ..."),
        RESULT.format("def g(s, n=1): ...\n def h(s): ..."),
    ),
    "new exception": ("class E(Exception): ...", ERRORS.format("A")),
    "used keyword": ("def f(**kw): return kw", "def f(*, n=1, **kw): return n, kw"),
    "lazy body": (
        {"__init__.py": LAZY, "_m.py": "def f(): return 1"},
        {"__init__.py": LAZY, "_m.py": "def f(): return 2"},
    ),
}


@pytest.mark.parametrize(("old", "new"), NOTICEABLE.values(), ids=NOTICEABLE)
def test_what_callers_can_notice_fails_though_no_signature_breaks(workspace, old, new):
    errors = [each for each in review(workspace, old, new) if each["severity"] == "error"]
    assert summary(errors) == "breaking not-compared"


@pytest.mark.parametrize(("old", "new"), UNNOTICEABLE.values(), ids=UNNOTICEABLE)
def test_similar_edits_that_callers_cannot_notice_pass(workspace, old, new):
    assert all(each["level"] == "safe" for each in review(workspace, old, new))


def test_a_patch_from_another_module_is_not_compared(workspace):
    old = {"m.py": "class C:\n def run(self): ..."}
    (finding,) = review(workspace, old, {**old, "_fix.py": "from .m import C\nC.run = None"})
    assert (finding["rule"], finding["path"]) == ("not-compared", "acme/_fix.py")


def test_what_was_not_compared_can_be_accepted(workspace):
    review(workspace, "def f(): ...", "import other\n@other.wrap\ndef f(): ...")
    assert notes(workspace).startswith("Some existing code may stop working.")
    assert "## Possibly breaking" in notes(workspace)
    text = workspace.run("review", "--base-dir", "old", code=1).stdout
    assert text.endswith("This change may break the API: 1 uncompared change.\n")
    config = (workspace.path / "apidefgen.yaml").read_text()
    entry = "{rule: not-compared, op: acme.m.f, reason: It only logs.}"
    workspace.write("apidefgen.yaml", f"{config}review: {{accept: [{entry}]}}")
    workspace.run("review", "--base-dir", "old")


SAME = {
    "submodule imported for a name": (
        {"__init__.py": "from . import m", "m.py": "def _f(): ..."},
        {"__init__.py": "from .m import _f", "m.py": "def _f(): ..."},
    ),
    "default that is never used": tuple(
        f"def _g(n={n}): ...\ndef f(**kw):\n kw['n'] = 0\n return _g(**kw)" for n in (1, 2)
    ),
    "docstring filled in": tuple(
        f"def _doc(g): g.__doc__ = '{text}'\ndef f(): ...\n_doc(f)" for text in "ab"
    ),
    "body of a callback": tuple(
        f"import other\ndef _f(): return {n}\nother.register(_f)" for n in (1, 2)
    ),
    "slots spelled": ("class C:\n __slots__ = ['a']", "class C:\n __slots__ = ('a',)"),
    "new computed gradient": ("import tf", "import tf\ntf.no_gradient(tf.prefix + 'A')"),
    "op library": tuple(f"import tf\nlib = tf.load_op_library('{name}.so')" for name in "ab"),
    "arithmetic": ("def f(n=1024): ...", "_N = 2**10\ndef f(n=_N): ..."),
    "imported back": (
        "class C:\n def f(self): ...",
        {"m.py": "from ._c import C", "_c.py": "class C:\n def f(self): ..."},
    ),
    "__all__": ("def f(): ...", "__all__ = ['f']\ndef f(): ..."),
    "version": (
        {"__init__.py": "__all__ = ['__version__']\n__version__ = '1'"},
        {"__init__.py": "__all__ = ['__version__']\n__version__ = '2'"},
    ),
    "import spelled": (
        "import functools\n@functools.lru_cache()\ndef f(): ...",
        "from functools import lru_cache as cached\n@cached\ndef f(): ...",
    ),
    "decorator moved and renamed": (
        WRAP.format("function") + "@_wrap\ndef f(): ...",
        {
            "m.py": "from ._d import same\n@same\ndef f(): ...",
            "_d.py": "def same(function):\n 'Doc.'\n return function",
        },
    ),
    "body of a default": (
        "def _g(): return 1\ndef f(g=_g): ...",
        "def _g(): return 2\ndef f(g=_g): ...",
    ),
    "auto for a number": (ENUM.format("A = 1\n B = 2"), ENUM.format("A = auto()\n B = auto()")),
    "field": (DATACLASS.format("", 1), DATACLASS.format("(eq=True)", "field(default=1)")),
    "annotation spelled": (
        "from typing import List, Optional\ndef f(x: Optional[List[int]]): ...",
        "def f(x: 'None | list[int]'): ...",
    ),
    "receiver takes more": (FORWARDING.format("x"), FORWARDING.format("x, axis=0")),
}


@pytest.mark.parametrize(("old", "new"), SAME.values(), ids=SAME)
def test_the_same_meaning_is_no_change(workspace, old, new):
    assert review(workspace, old, new) == []


RENAMES = {
    "same body": (
        "def f(x, dim=0): return x[dim]",
        "def f(x, axis=0): return x[axis]",
        "breaking parameter-renamed",
    ),
    "other body": (
        "def f(x, verbose=False): return verbose and print(x)",
        "def f(x, delete=False): return delete and x.clear()",
        "breaking parameter-removed",
    ),
    "beyond a new parameter": (
        "def f(x, dim=0): return x[dim]",
        "def f(x, mask=None, axis=0): return x[axis]",
        "silent optional-parameter-inserted, breaking parameter-renamed",
    ),
    "new decorator": (
        "def f(keep=1): return keep",
        "import other\n@other.alias(keep='drop')\ndef f(drop=1): return drop",
        "breaking parameter-removed, breaking not-compared",
    ),
    "still read": (
        "def f(x, dim=0, **kw): return dim",
        "def f(x, axis=0, **kw): return kw.pop('dim', axis)",
        "notice parameter-removed",
    ),
    "read and dropped": (
        "def f(*, dim=0, **kw): return dim",
        "def f(**kw): kw.pop('dim', None)",
        "breaking parameter-removed",
    ),
    "deprecated_args": (
        "def f(x, dim=None): return x, dim",
        OLD_KEYWORD,
        "notice parameter-renamed",
    ),
    "after deprecated_args": (
        OLD_KEYWORD,
        "def f(x, axis=None): return x, axis",
        "breaking keyword-alias-removed",
    ),
}


@pytest.mark.parametrize(("old", "new", "expected"), RENAMES.values(), ids=RENAMES)
def test_a_rename_needs_evidence(workspace, old, new, expected):
    assert summary(review(workspace, old, new)) == expected


def test_the_help_shows_how_to_declare_a_rename(workspace):
    old, new, _ = RENAMES["other body"]
    (finding,) = review(workspace, old, new)
    entry = finding["suggestion"].split("'python.")[1].removesuffix("'")
    assert summary(review(workspace, old, new, entry)) == "breaking parameter-renamed"


def test_a_change_to_a_base_is_one_finding_and_one_entry(workspace):
    code = (
        "class Base:\n def __init__(self, n={0}): ...\n def run(self, {1}): ...\n"
        "class A(Base): ...\n"
        "class B(A):\n def __init__(self, **kw): super().__init__(**kw)\n"
    )
    found = review(workspace, code.format(1, "x"), code.format(2, "x, y"))
    assert [(each["op"], each["also"]) for each in found] == [
        ("acme.m.Base", ["acme.m.A", "acme.m.B"]),
        ("acme.m.Base.run", ["acme.m.A.run", "acme.m.B.run"]),
    ]
    assert notes(workspace).count("- **") == 2


def test_a_change_to_a_decorator_is_one_finding(workspace):
    code = WRAP + "@_wrap\ndef f(): ...\n@_wrap\ndef g(): ..."
    (finding,) = review(workspace, code.format("function"), code.format("print"))
    assert (finding["op"], finding["also"]) == ("acme.m.f", ["acme.m.g"])
    assert "'acme.m._wrap', which has changed" in finding["message"]


def test_an_override_of_a_method_from_another_library_matters_only_if_it_did_something(workspace):
    layer = "import keras\nclass C(keras.layers.Layer):\n def call(self): ...\n"
    passing_on = " def run(self): return super().run()\n"
    own = " def get_config(self): return {'units': 1}\n"
    assert review(workspace, layer, layer + passing_on + own) == []
    assert review(workspace, layer + passing_on, layer) == []
    (finding,) = review(workspace, layer + own, layer)
    assert (finding["rule"], finding["op"]) == ("not-compared", "acme.m.C.get_config")
    assert "no longer overrides its base's `get_config`" in notes(workspace)


def test_a_factory_does_not_depend_on_bodies_of_methods_or_on_public_classes(workspace):
    public = "class Base:\n def run(self{}): ...\n"
    code = public + FACTORY.replace("class C:", "class C(Base):")
    found = review(workspace, code.format("", "a", 1), code.format(", n=0", "a", 2))
    assert summary(found) == "safe optional-parameter-added"


def test_release_notes_list_plain_attributes_with_their_class(workspace):
    code = "class C:\n def __init__(self):\n  self.{} = self.{} = 1"
    review(workspace, code.format("a", "b"), code.format("c", "d"))
    assert "- **`acme.m.C`**: It no longer has the attributes `a` and `b`. It now has" in notes(
        workspace
    )


def test_a_new_function_is_told_by_its_first_sentence(workspace):
    review(workspace, "", 'def f():\n """Follows\n https://example.com/a_b. It is fast."""')
    assert "**: Follows `https://example.com/a_b`.\n" in notes(workspace)


def test_a_type_alias_is_a_plain_constant(workspace):
    code = "import a\nif a.new:\n from a import {} as _T\nelse:\n from b import _T\nT = list[_T]"
    assert summary(review(workspace, code.format("X"), code.format("Y"))) == "notice value-changed"


def test_calls_are_said_to_run_only_if_that_is_true_of_the_whole_entry(workspace):
    review(workspace, "def f(a=1): ...", "def f(a=2): ...")
    assert "Existing calls still run" in notes(workspace)
    review(workspace, "def f(a=1): ...", "def f(a=2, *, b): ...")
    assert "Existing calls still run" not in notes(workspace)
    assert "Calls that still run can give another result." in notes(workspace)
