"""Migrating the callers and tests of a library whose package is read in place."""

import pytest

from apidefgen.migrate.plan_file import read_plan
from tests.migrate.library import migrated
from tests.support import Workspace, op, run_cli

CONFIG = "package: acme\npython: {source: acme, private: ['acme.python.*']}"
CLASSES = """
import abc
class Error(Exception): ...
class BadValue({bases}): ...
class _Base:
    def __init__(self, {axis}=1, rate={n}, kept=0): self._state = {axis}, rate, kept
class Dense(_Base):
    def __init__(self, units, **kwargs): super().__init__(**kwargs)
class Shape(abc.ABC):
    {abstract}
    def area(self): ...
@dataclasses.dataclass(frozen={frozen})
class Point:
    x: int
def _origin(): return Point(0)
def origin(): return _origin()
"""
COMMON = {
    "__init__.py": "from . import layers\nfrom .python.ops import zero_out\n"
    "from .python.maths import blend\nfrom .gelu import gelu",
    "python/__init__.py": "",
    "python/ops.py": "import tensorflow as tf\n"
    "_lib = tf.load_op_library('ops.so')\nzero_out = _lib.zero_out",
    "python/users.py": "from . import maths\nfrom .maths import blend",
}
VERSIONS = {
    "old": {
        "python/maths.py": "def blend(x, dim=0): return x, dim\ndef helper(x, n=1): return x, n",
        "python/rounding.py": "def soft(x): return x + 1",
        "gelu.py": "def gelu(x, fast=True): ...\ndef other(x): ...\ndef relu(x): return x",
        "layers.py": "import dataclasses"
        + CLASSES.format(bases="Error, ValueError", axis="axis", n=0, abstract="", frozen=False),
    },
    "new": {
        "python/maths.py": "def blend(x, axis=0): return x, axis\ndef helper(x, n=2): return x, n",
        "python/round_ops.py": "def soft(x): return x + 1",
        "gelu.py": "def gelu(x, fast=False): ...\ndef other(x): ...",
        "layers.py": "import dataclasses"
        + CLASSES.format(
            bases="Error", axis="dim", n=1, abstract="@abc.abstractmethod", frozen=True
        )
        + "def relu(x): return x",
    },
}
OPS = {
    "old": op("ZeroOut", "to_zero: float", "zeroed: float", "keep: int = i: 0"),
    "new": op("ZeroOut", "input: float", "zeroed: float", "keep: int = i: 1"),
}


def write_library(workspace):
    for version, modules in VERSIONS.items():
        workspace.project(OPS[version], config=CONFIG, at=version)
        for name, text in (COMMON | modules).items():
            workspace.write(f"{version}/acme/{name}", text)
    return "--config", workspace.path / "new/apidefgen.yaml", "--base-dir", workspace.path / "old"


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("acme"))
    run_cli("migrate", *write_library(workspace), "--save-plan", workspace.path / "plan.json")
    return read_plan(workspace.path / "plan.json")


@pytest.mark.parametrize(
    ("code", "old", "new"),
    [
        ("import acme\nacme.blend(x, {})", "dim=1", "axis=1"),
        ("from acme.python import maths\nmaths.blend(x, {})", "dim=1", "axis=1"),
        ("from acme.python.users import blend\nblend(x, {})", "dim=1", "axis=1"),
        ("from acme.python.users import maths\nmaths.blend(x, {})", "dim=1", "axis=1"),
        ("from acme.python.maths import helper\nhelper({})", "x", "x, n=1"),
        ("from acme.python.{} import soft\nsoft(x)", "rounding", "round_ops"),
        ("import acme\nacme.zero_out({})", "to_zero=x", "input=x, keep=0"),
        ("from acme.python import ops\nops.zero_out({})", "x, None", "x, 0"),
        # The function `acme.gelu` hides the module that defines it.
        ("import acme\nacme.gelu({})", "x", "x, fast=True"),
        ("from acme.gelu import gelu, other\nother(x), gelu({})", "x", "x, fast=True"),
        ("from acme.{} import relu\nrelu(x)", "gelu", "layers"),
    ],
)
def test_every_path_to_a_function_is_followed(plan, code, old, new):
    assert migrated(code.format(old), plan) == (code.format(new), [])
    assert migrated(code.format(new), plan) == (code.format(new), [])


@pytest.mark.parametrize(
    ("code", "rule"),
    [
        ("layers.Dense(1, axis=2, rate=0)", "unsupported-argument"),
        ("layers.Dense(1, kept=1)", "missing-argument"),
        ("layers.Dense(1, **options)", "unknown-arguments"),
        ("layers.Dense(1, dim=2, rate=0)", None),
        ("layers.Point(1)", "changed-behavior"),
        ("layers.origin()", "changed-behavior"),
        ("def f(point: layers.Point): ...", None),
        ("layers.Shape()", "changed-behavior"),
        ("class Square(layers.Shape): ...", "changed-behavior"),
        ("class Square(layers.Shape):\n def area(self): ...", None),
        ("try: run()\nexcept ValueError: ...", "changed-behavior"),
        ("try: run()\nexcept (ValueError, layers.BadValue): ...", None),
        ("try: int(text)\nexcept ValueError: raise ValueError()", None),
        ("with pytest.raises(ValueError): run()", "changed-behavior"),
    ],
)
def test_a_changed_declaration_is_reported_where_it_matters(plan, code, rule):
    code = f"from acme import layers\n{code}"
    after, findings = migrated(code, plan)
    assert (after, [found for _, found in findings]) == (code, [rule] if rule else [])


def test_of_the_package_itself_only_tests_and_named_files_are_migrated(workspace):
    flags = write_library(workspace)
    names = "python/maths_test.py", "tests/helpers.py", "python/uses.py"
    files = [workspace.write(f"new/acme/{name}", "import acme\nacme.gelu(1)\n") for name in names]
    files[0].write_text("from . import maths\nmaths.helper(1)\n")
    assert "modules of acme itself" in workspace.run("migrate", "new", *flags).stderr
    assert ["=" in file.read_text() for file in files] == [True, True, False]
    workspace.run("migrate", files[2], *flags)
    assert "fast=True" in files[2].read_text()


def test_a_base_with_a_module_that_cannot_be_read_stops_the_run(workspace):
    flags = write_library(workspace)
    workspace.write("old/acme/python/maths.py", "def (")
    stderr = workspace.run("migrate", *flags, "--save-plan", "plan.json", code=2).stderr
    assert "cannot read the base" in stderr
