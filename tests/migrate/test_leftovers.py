"""What is not rewritten is reported, unless the code shows that it is something else."""

import json

import pytest

from apidefgen.migrate.plan_file import read_plan
from tests.migrate.library import migrated
from tests.support import SUB, Workspace, run_cli

MODULE = """
import tensorflow as tf
__all__ = ["Scaler", "Other", "Layer", "Box", "DEFAULT", "make", "scale", "cast", "text"]
from . import _text as text
class Scaler:
    def __init__(self, {gain}=2): self._gain = {gain}
    def apply(self, x, bias={n}): return x * self._gain + bias
    def fit(self): return self
    @property
    def size(self): return 1
{extra}
class Other:
    def apply(self, x): return x
class Layer:
    def __call__(self, x, rate={n}): return x
class Box:
    def get(self): return 1
{length}
DEFAULT = Scaler()
def make(): return Scaler()
def scale(x, factor={n}): return x * factor
def cast(x, dtype=tf.{dtype}): return x
"""
VERSIONS = {
    "old": MODULE.format(
        gain="gain",
        n=0,
        dtype="float32",
        extra="    @size.setter\n    def size(self, value): ...\n    def reset(self): ...",
        length="    def __len__(self): return 1",
    ),
    "new": MODULE.format(gain="factor", n=1, dtype="int32", extra="", length=""),
}


@pytest.fixture(scope="module")
def plan_file(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("scaler"))
    for version, module in VERSIONS.items():
        workspace.project(SUB, config="stubs: {modules: modules}", at=version)
        workspace.write(f"{version}/modules/core.py", module)
        workspace.write(f"{version}/modules/_text.py", "def apply(x): ...")
    folder = workspace.path
    flags = "--config", folder / "new/apidefgen.yaml", "--base-dir", folder / "old"
    run_cli("migrate", *flags, "--save-plan", folder / "plan.json")
    return folder / "plan.json"


@pytest.fixture(scope="module")
def plan(plan_file):
    return read_plan(plan_file)


SUBCLASS = "class Mine(tfops.Scaler):\n def __init__(self):\n  "


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (SUBCLASS + "super().__init__(gain=3)", SUBCLASS + "super().__init__(factor=3)"),
        (
            SUBCLASS + "super(Mine, self).__init__(gain=super().apply(1))",
            SUBCLASS + "super(Mine, self).__init__(factor=super().apply(1, bias=0))",
        ),
        (
            SUBCLASS + "tfops.Scaler.__init__(self, gain=3)",
            SUBCLASS + "tfops.Scaler.__init__(self, factor=3)",
        ),
        ("tfops.Layer()(x)", "tfops.Layer()(x, rate=0)"),
        (
            "from tfops.core import scale\nscale(1)",
            "from tfops.core import scale\nscale(1, factor=0)",
        ),
        *(
            (f"{line}\ntfops.cast(x)", f"{line}\ntfops.cast(x, dtype={dtype})")
            for line, dtype in [
                ("import tensorflow as tf", "tf.float32"),
                ("import tensorflow.keras", "tensorflow.float32"),
                ("from tensorflow import float32 as f", "f"),
            ]
        ),
    ],
)
def test_what_is_certain_is_rewritten(plan, before, after):
    before, after = f"import tfops\n{before}\n", f"import tfops\n{after}\n"
    assert migrated(before, plan) == (after, [])
    assert migrated(after, plan) == (after, [])


@pytest.mark.parametrize(
    "code",
    [
        "tfops.Scaler().fit().apply(1)",
        "tfops.make().apply(1)",
        "tfops.DEFAULT.apply(1)",
        "def f(s): s.apply(1)",
        "def f(s: tfops.Scaler): s.apply(1)",
        "def f(s: 'Scaler'): s.apply(1)",
        "import typing\ndef f(s: typing.Any): s.apply(1)",
        "def f(s): return map(s.apply, xs)",
        "def f(s): s.apply(*args)",
        "def f(s): s.reset()",
        "def f(s): s.size = 1",
        "def f(s): a, s.size = 1, 2",
        "s = tfops.Scaler()\ns.size += 1",
        "s = tfops.Scaler()\ns.apply(1, **options)",
        "s = tfops.Scaler()\nif c: s = other\ns.apply(1)",
        "for s in [tfops.Scaler()]: s.apply(1)",
        "with tfops.Scaler() as s: s.apply(1)",
        "(s := tfops.Scaler()).apply(1)",
        "{'a': tfops.Scaler()}['a'].apply(1)",
        "import pickle\npickle.load(f).apply(1)",
        "import lib\nlib.Proxy(tfops.make()).apply(1)",
        "import lib\nlib.current = tfops.make()\nlib.current.apply(1)",
        "import lib\nlib.train([tfops.Scaler()])",
        "import lib\nlib.get('scaler').apply(1)",
        "import lib\ndef f(s): lib.identity(s).apply(1)",
        "import tensorflow as tf\ntf.train.Checkpoint(s=tfops.make()).s.apply(1)",
        "import numpy as np\ndef f(s): (np.ones(2) * s).reset()",
        "import numpy as np\ndef f(s):\n if c: s = np.ones(2)\n s.reset()",
        "import numpy as np\ns = np.ones(2)\nif c: s = s + 1\nwhile c: s.reset(); s = g()",
        "class A:\n def __init__(self): self.s = tfops.Scaler()\n def f(self): self.s.apply(1)",
        "class A:\n s = None\n def f(self): self.s.apply(1)",
        "class A: ...\nclass Mixin(A):\n def f(self): self.apply(1)",
        "class A:\n def __new__(cls): return tfops.make()\nA().apply(1)",
        "from flask import g\ng.scaler = tfops.Scaler()",
        "class Mixin:\n def f(self): self.apply(1)",
        SUBCLASS + "self.apply(1)",
        SUBCLASS + "pass\nMine().apply(1)",
        SUBCLASS + "pass\nMine.apply(m, 1)",
        SUBCLASS + "super().__init__(**options)",
        SUBCLASS + "pass\nclass More(Mine):\n def f(self): super().apply(1)",
        SUBCLASS + "pass\nclass More(Mine):\n def f(self): pass\nMore().reset()",
        "class Mine(Mixin, tfops.Scaler):\n def __init__(self):\n  super().__init__(gain=3)",
        "def f(s): type(s)(gain=3)",
        "def f(s): s.__class__(gain=3)",
        "def f(cls): cls(gain=3)",
        "import dataclasses\ndef f(s): dataclasses.replace(s, gain=3)",
        "def f(s): getattr(s, 'apply')(1)",
        "getattr(tfops.make(), name)",
        "import operator\noperator.methodcaller('apply', 1)",
        "match s:\n case Thing(reset=r): pass",
        "tfops.make()(x)",
        "class A:\n def __init__(self): self.l = tfops.Layer()\n def f(self): self.l(x)",
        "layers = [tfops.Layer()]",
        "len(tfops.Box())",
        "if tfops.make(): pass",
        "def f(module): module.scale(1)",
        "import sys\nsys.modules['tfops'].scale(1)",
        "import importlib\nimportlib.import_module(name).scale(1)",
        "from somewhere import *\nscale(1)",
        "eval('tfops.scale(1)')",
        "vars(tfops)['scale'](1)",
        "tfops.__dict__['scale'](1)",
        "tfops.scale.__call__(1)",
        "tfops.cast(x)",
        "if TYPE_CHECKING: import tensorflow as tf\ntfops.cast(x)",
        "import tensorflow as tf\ndef f(tf): tfops.cast(x)",
        "import tensorflow.compat.v1 as tf\ntfops.cast(x)",
    ],
)
def test_what_may_be_affected_is_reported_at_its_line(plan, code):
    code = f"import tfops\n{code}"
    after, findings = migrated(code, plan)
    assert after == code
    assert {line for line, _ in findings} == {code.count("\n") + 1}


@pytest.mark.parametrize(
    "code",
    [
        "class Mine(tfops.Scaler): pass",
        SUBCLASS + "pass\n def reset(self): pass",
    ],
)
def test_a_subclass_that_depends_on_what_changed_is_reported_at_its_base(plan, code):
    assert [line for line, _ in migrated(f"import tfops\n{code}", plan)[1]] == [2]


@pytest.mark.parametrize(
    "code",
    [
        "def f(s): s.apply(1, 2), s.apply(1, bias=0), s.apply(f, axis=1), s.size",
        "tfops.Other().apply(1), tfops.text.apply(1), tfops.Other.apply(o, 1)",
        "import pandas as pd\npd.DataFrame(a).apply(f), pd.core.apply(f), pd.scale(1)",
        "import pandas as pd\ndef f(d: pd.DataFrame | None): d.apply(f)",
        "import pandas as pd\nd: pd.Series = load()\nd.apply(f)",
        "class A:\n def apply(self, x): self.reset()\n def reset(self): A().apply(1)",
        "class A:\n def __init__(self): self.size = 1",
        "import keras\nclass A(keras.Model):\n def f(self): self.reset()",
        "import pandas as pd\nclass A:\n def __init__(self): self.d = pd.Series()\n"
        " def f(self): self.d.apply(g)",
        SUBCLASS + "pass\n def apply(self, x, bias=0): pass\nMine().apply(1)",
        "import keras\nclass M: ...\nclass A(M, keras.Model):\n def f(self): self.reset()",
        "import dataclasses\n@dataclasses.dataclass\nclass A:\n gain: int\nA(gain=1)",
        "import numpy as np\nnp.ones(2).reset(), dict(s=tfops.make())",
        "import numpy as np\na = np.ones(2)\n(-a * 2)[0].reset(), [b.reset() for b in a]",
        "import lib, numpy as np\nlib.solve(np.ones(2), (3, 4.0)).reset()",
        "import numpy as np\ndef f(s):\n s = np.asarray(s)\n if c: s = s + 1\n s.reset()",
        "def scale(x): pass\nscale(1)",
        "tfops.sub(a, b).scale(1)",
        "def f(): return tfops.Scaler(3)",
        "def f(s: 'tfops.Scaler'): return isinstance(s, (tfops.Scaler, int))",
    ],
)
def test_what_is_unaffected_or_shown_to_be_something_else_is_not_reported(plan, code):
    code = f"import tfops\n{code}"
    assert migrated(code, plan) == (code, [])


UNRELATED = "def f(s, m):\n  s.apply(1), s.reset(), m.scale(1)\n"


@pytest.mark.parametrize(
    ("files", "reported"),
    [
        ({"a": "import tfops as ops", "main": "from a import ops\nops.scale(1)"}, ["main"]),
        ({"a": "import tfops as ops", "main": "import a\na.ops.scale(1)"}, ["main"]),
        ({"a": "import tfops as ops", "main": "from a import ops\nrun(ops)"}, ["main"]),
        ({"a": "import tfops as ops", "main": "from a import ops\nops.scale(1, 2)"}, []),
        ({"a": "import tfops", "main": "from a import *\ntfops.scale(1)"}, ["main"]),
        ({"a": "from tfops import scale as s\ns(1)", "main": "from a import s\ns(1)"}, ["main"]),
        ({"a": "import tfops\ndef scale(x): pass", "main": "from a import scale\nscale(1)"}, []),
        (
            {
                "src/p/__init__": "from .b import (\n  S,  # (why)\n  T,\n)",
                "src/p/b": "from .deep.c import *",
                "src/p/deep/c": "import tfops\nS = 1\nT = tfops.Scaler()",
                "tests/main": "import os, p\np.T.apply(1)",
            },
            ["tests/main"],
        ),
        (
            {"a": "import main, tfops\nS = tfops.make()", "main": "import a\na.S.apply(1)"},
            ["main"],
        ),
        ({"a": UNRELATED, "main": "import a, tfops\na.f(tfops.make(), 1)"}, ["a"]),
        ({"a": UNRELATED, "main": "import a, tfops\na.f(1, 2)\ntfops.Scaler().fit()"}, []),
        ({"a": UNRELATED, "main": "import tfops\nrun(tfops.make())"}, []),
        ({"a": f"# Unlike tfops.\n{UNRELATED}"}, []),
    ],
)
def test_names_and_objects_from_other_files(workspace, plan_file, files, reported):
    for name, text in files.items():
        workspace.write(f"{name}.py", text)
    found = workspace.findings("migrate", ".", "--plan", plan_file)
    assert sorted({each["path"].removesuffix(".py") for each in found}) == reported


def test_a_neighbor_that_is_not_migrated_is_still_read(workspace, plan_file):
    workspace.write("app/compat.py", "import tfops as ops")
    workspace.write("app/main.py", "from compat import ops\nops.scale(1)")
    [found] = workspace.findings("migrate", "app/main.py", "--plan", plan_file)
    assert (found["rule"], found["subject"]) == ("ambiguous-name", "tfops.scale")


def test_a_notebook_gets_names_from_the_script_that_it_runs(workspace, plan_file):
    workspace.write("setup.py", "from tfops import scale\nscale(1, 2)")
    cells = [{"cell_type": "code", "source": [line]} for line in ("%run setup.py", "scale(1)")]
    workspace.write("a.ipynb", json.dumps({"cells": cells}))
    [found] = workspace.findings("migrate", ".", "--plan", plan_file)
    assert (found["path"], found["subject"]) == ("a.ipynb", "tfops.scale")


def test_a_variable_that_another_file_imports_keeps_its_name(workspace, plan_files):
    a = workspace.write("a.py", "import tfops\nfrom tfops.legacy import neg\nneg(x)\n")
    workspace.write("b.py", "from a import *\ntfops.add(neg(x), 1)\n")
    workspace.run("migrate", ".", "--plan", plan_files["renamed"])
    assert a.read_text() == "import acme as tfops\nfrom acme import negative as neg\nneg(x)\n"


def test_a_result_that_another_file_imports_is_reported(workspace, plan_files):
    workspace.write("a.py", "import tfops\nBEST = tfops.math.top_k(x)\nr = tfops.math.top_k(x)\n")
    workspace.write("b.py", "from a import BEST\nBEST.values\n")
    [found] = workspace.findings("migrate", ".", "--plan", plan_files["changed"])
    assert (found["path"], found["line"], found["rule"]) == ("a.py", 2, "changed-result")
