"""Runs callers on two versions of a package. Each gives its old result, or is reported.

In a package's code, `<<old|new>>` marks an edit.
"""

import importlib
import re
import sys

import pytest

from tests.support import SUB

WRAPPER = """
import functools
def _decorate(f):
    @functools.wraps(f)
    def wrapper(*args, **kwargs): return f({})
    return wrapper
@_decorate
"""
RENAMED = """
class A:
    def f(self, <<a|b>>=1): return <<a|b>>
    def g(self): return self.f(<<a|b>>=2)
"""
CONSTRUCTOR = """
class C:
    def __init__(self, <<a|b>>=1): self.v = <<a|b>>
    def f(self, n=<<1|2>>): return n
    def get_config(self): return {'<<a|b>>': self.v}
    @classmethod
    def from_config(cls, config): return C(*config.values())
"""
POINT = """
from typing import NamedTuple
class P(NamedTuple):
    <<x: int; y: int|y: int; x: int>>
def make(): return P(x=1, y=2)
"""
FIELDS = "import dataclasses\n@dataclasses.dataclass\nclass D:\n a: int = 0\n <<|b: int = 0>>"
DEFAULT = "def f(n=<<1|2>>): return n"
HOOK = "def __getattr__(name):\n if name in _NAMES: return {}\n raise AttributeError(name)\n"

REPORTED = {
    "a decorator adds an argument": (
        WRAPPER.format("0, *args, **kwargs") + "def f(c, x, k=<<1|2>>): return x, k",
        "result = pk.f(1, 5)",
    ),
    "a decorator hides a reordering": (
        WRAPPER.format("0, *args, **kwargs") + "def f(c, <<x, y|y, x>>): return x, y",
        "result = pk.f(1, 2)",
    ),
    "parameters swap their meanings": (
        "def f(<<a, b|b, a>>): return <<a - b|b - a>>",
        "result = pk.f(a=1, b=2)",
    ),
    "a shared default list": (
        "def f(x, seen=<<[]|None>>):\n seen = [] if seen is None else seen\n seen.append(x)\n"
        " return seen",
        "pk.f(1)\nresult = pk.f(2)",
    ),
    "a named tuple is unpacked": (POINT, "result, _ = pk.make()"),
    "a named tuple is indexed": (POINT, "result = pk.P(x=1, y=2)[0]"),
    "a frozen object from a method": (
        "import dataclasses\n@dataclasses.dataclass(<<|frozen=True>>)\nclass D:\n a: int = 1\n"
        "class Owner:\n def get(self): return D()",
        "result = pk.Owner().get().a = 2",
    ),
    "a protocol gains a method": (
        "import typing\n@typing.runtime_checkable\nclass P(typing.Protocol):\n"
        " def __len__(self): ...\n <<|def size(self): ...>>",
        "result = isinstance([], pk.P)",
    ),
    "another type is dispatched": (
        "import functools\n@functools.singledispatch\ndef f(x): return 0\n"
        "@f.register(<<int|float>>)\ndef _(x): return 1",
        "result = pk.f(1)",
    ),
    "a name of __getattr__": (
        "_NAMES = [<<'old'|>>]\n" + HOOK.format("1"),
        "from pk.m import old as result",
    ),
    "a name of globals()": ("for _n in [<<'a'|>>]: globals()[_n] = 1", "result = pk.a"),
    "another library's names": ("from <<math|cmath>> import *", "result = str(pk.sqrt(4))"),
    "another library's function": (
        "from math import <<floor|ceil>> as f\n__all__ = ['f']",
        "result = pk.f(1.5)",
    ),
    "a lazily imported function": (
        {
            "__init__": "import importlib\n_NAMES = ['f']\n"
            + HOOK.format("getattr(importlib.import_module('pk.m'), name)"),
            "m": DEFAULT,
        },
        "result = pk.f()",
    ),
    "a proxy": (
        RENAMED + "class B:\n def __getattr__(self, name): return getattr(A(), name)",
        "result = pk.B().f(a=2)",
    ),
    "a class that makes another": (
        RENAMED + "class B:\n def __new__(cls): return A()",
        "result = pk.B().f(a=2)",
    ),
    "a mixin overrides": (
        RENAMED,
        "class M:\n def f(self, a): return a\nclass D(M, pk.A): ...\nresult = D().g()",
    ),
    "super() skips a class": (
        CONSTRUCTOR,
        "class D(pk.C):\n def __init__(self): ...\n"
        "class E(D):\n def __init__(self): super(D, self).__init__(a=4)\nresult = E().v",
    ),
    "__class__": (CONSTRUCTOR, "c = pk.C()\nresult = c.__class__(a=2).v"),
    "a stored config": (
        "class _Layer:\n def __init_subclass__(cls):\n"
        "  cls.from_config = staticmethod(lambda config: cls(**config))\n"
        "class C(_Layer):\n def __init__(self, <<a|b>>=1): self.v = <<a|b>>",
        "result = pk.C.from_config({'a': 2}).v",
    ),
    "an import in a class": (DEFAULT, "class A:\n from pk import f\nresult = A.f()"),
    "an entry point": (DEFAULT, "import pkgutil\nresult = pkgutil.resolve_name('pk.m:f')()"),
    "a computed import": (
        DEFAULT,
        "import importlib\nresult = importlib.import_module(f'pk.{\"m\"}').f()",
    ),
    "an object is now false": (
        "class C:\n <<pass|def __len__(self): return 0>>",
        "result = 1 if pk.C() else 0",
    ),
    "a field comes before those of a subclass": (
        FIELDS,
        "import dataclasses, pk\n@dataclasses.dataclass\nclass E(pk.D):\n c: int = 0\n"
        "result = E(1, 2).c",
    ),
    "a module in sys.modules": (
        "import sys\n<<sys.modules['pk.old'] = sys.modules[__name__]|>>\nN = 1",
        "from pk.old import N as result",
    ),
    "a format string": ("class C:\n <<size|length>> = 1", "result = '{0.size}'.format(pk.C())"),
}
REWRITTEN = {
    "a decorator passes its arguments on": (
        WRAPPER.format("*args, **kwargs") + DEFAULT,
        "result = pk.f()",
    ),
    "a default list that is only read": ("def f(n=<<[1]|[2]>>): return n[0]", "result = pk.f()"),
    "a name leaves __all__": (
        "__all__ = ['f', <<'g'|>>]\ndef f(): ...\ndef g(): return 1",
        "from pk.m import *\nresult = g()",
    ),
    "a module is no longer imported": (
        {"__init__": "<<from . import m|>>", "m": "def f(): return 1"},
        "result = pk.m.f()",
    ),
}
UNAFFECTED = {
    "a known name beside computed ones": (
        "def f(): return 1\n_NAMES = [<<'old'|>>]\n" + HOOK.format("1"),
        "from pk.m import *\nresult = abs(f())",
    ),
    "a module that the caller imports": (
        {"__init__": "<<from . import m|>>", "m": "def f(): return 1"},
        "import pk.m\nresult = pk.m.f()",
    ),
    "a config from get_config": (
        CONSTRUCTOR,
        "config = pk.C(2).get_config()\nresult = pk.C.from_config(config).v",
    ),
    "a mixin that is up to date": (
        RENAMED,
        "class M:\n def f(self, b=1): return b\nclass D(M, pk.A): ...\nresult = D().f()",
    ),
    "the old fields of a dataclass": (FIELDS, "result = pk.D(1).a"),
    "the field of a named tuple": (POINT, "result = pk.make().x"),
}


def result_of(code, folder):
    """Return what some code assigns to `result` with the package in a folder, or its error."""
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    variables = {}
    try:
        exec(code, variables)
    except Exception as error:
        return error
    finally:
        sys.path.remove(str(folder))
        for name in [name for name in sys.modules if name.partition(".")[0] == "pk"]:
            del sys.modules[name]
    return variables["result"]


def migrate(workspace, package, code):
    """Return whether the caller works without and with `migrate`, its edits, and its findings."""
    files = package if isinstance(package, dict) else {"__init__": "from .m import *", "m": package}
    for group, folder in (r"\1", "old"), (r"\2", "new"):
        workspace.project(SUB, config="package: pk\npython: {source: pk}", at=folder)
        for name, text in files.items():
            workspace.write(f"{folder}/pk/{name}.py", re.sub(r"<<(.*?)\|(.*?)>>", group, text))
    code = f"import pk\n{code}" if "import" not in code else code
    caller = workspace.write("app/main.py", code)
    flags = "--config", "new/apidefgen.yaml", "--base-dir", "old"
    findings = workspace.findings("migrate", "app", *flags)
    expected = result_of(code, workspace.path / "old")
    assert not isinstance(expected, Exception)
    after = caller.read_text()
    works = [result_of(each, workspace.path / "new") == expected for each in (code, after)]
    return *works, after != code, bool(findings)


@pytest.mark.parametrize(("package", "code"), REPORTED.values(), ids=REPORTED)
def test_a_break_without_a_certain_rewrite_is_reported(workspace, package, code):
    *_, is_edited, is_reported = migrate(workspace, package, code)
    assert is_reported
    assert not is_edited


@pytest.mark.parametrize(("package", "code"), REWRITTEN.values(), ids=REWRITTEN)
def test_a_rewritten_caller_gives_its_old_result(workspace, package, code):
    assert migrate(workspace, package, code) == (False, True, True, False)


@pytest.mark.parametrize(("package", "code"), UNAFFECTED.values(), ids=UNAFFECTED)
def test_an_unaffected_caller_is_left_alone(workspace, package, code):
    assert migrate(workspace, package, code) == (True, True, False, False)
