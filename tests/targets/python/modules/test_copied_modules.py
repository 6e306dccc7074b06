"""`stubs.modules`: the maintainer's own code in the package."""

import sys
from pathlib import Path

import pytest

from tests.support import SUB, api_def, op, read_tree, run_process

OPS = SUB + op("Neg", "x: T", "y: T", "T: type") + op("Rint", "x: T", "y: T", "T: type")
LAYER = api_def("Sub", "visibility: HIDDEN") + api_def("Neg", 'endpoint { name: "math.neg" }')
MINUS = """
from . import _internal

__all__ = ["minus"]


def minus(x, y):
    return _internal.sub(x, y) if x > y else _internal.sub(y, x)
"""


@pytest.fixture
def project(workspace):
    return workspace.project(OPS, LAYER, config="stubs: {modules: mine}")


def test_wrappers_are_exported_beside_the_generated_functions(project, tf):
    project.write("mine/__init__.py", "")
    project.write("mine/minus.py", MINUS)
    gap = "from .. import minus, rint\nfrom . import neg\n__all__ = ('gap',)\n"
    project.write("mine/math/more.py", f"{gap}def gap(x, y): return neg(rint(minus(x, y)))")
    project.write("mine/image/sizes.py", "__all__: list[str] = ['SIZE']\nSIZE = 3")
    package = project.package()
    assert sorted(package.__all__) == ["image", "math", "minus", "rint"]
    assert (package.math.__all__, package.image.SIZE) == (["neg", "gap"], 3)
    assert package.math.gap(1.0, 4.2) == -3
    # AutoGraph must still rewrite the wrapper's `if`.
    assert tf.function(package.minus)(tf.constant(1), tf.constant(4)) == 3


def test_other_files_are_copied_and_left_unimported(project):
    theirs = {
        "layers.py": "import tensorflow",
        "extras/__init__.py": "from .tool import *",
        "extras/tool.py": "__all__ = ['x']\nx = 1",
        "data/vocab.txt": "a\n",
    }
    for name, text in {**theirs, "__pycache__/x.pyc": "", ".swap": ""}.items():
        project.write(f"mine/{name}", text)
    project.write("mine/gradients.py", "import tensorflow")
    project.write("mine/minus.py", MINUS)
    project.run("generate", "stubs", "--out", "src", "--package", "acme.text")
    project.write("src/acme/__init__.py", "")
    found = read_tree("src/acme/text")
    assert {name: found[name].decode() for name in theirs} == theirs
    assert ".swap" not in found
    script = "import sys, acme.text.extras as e; print(e.x, 'tensorflow' in sys.modules)"
    assert run_process(sys.executable, "-c", script, cwd="src").stdout == "1 False\n"


INIT = r'''# A licence.
r"""Acme's ops, with \d."""
from __future__ import division
from . import math, rint
from ._impl import double
from .minus import minus
{listed}
def name(): return __name__
_secret = 1
'''


@pytest.mark.parametrize("listed", ["", "__all__ = ('double', 'minus', 'name', 'rint'); _x = 1"])
def test_a_top_level_init_gives_the_package_its_docstring_and_names(project, listed):
    project.write("mine/__init__.py", INIT.format(listed=listed))
    project.write("mine/_impl.py", "from . import _internal\ndef double(x): return 2 * x")
    project.write("mine/minus.py", MINUS)
    package = project.package()
    assert package.__doc__ == "Acme's ops, with \\d."
    assert sorted(package.__all__) == ["double", "math", "minus", "name", "rint"]
    assert (package.double(2), package.name()) == (4, package.__name__)


def test_a_wrapper_cannot_import_from_the_top_level_init(project):
    project.write("mine/__init__.py", "LIMIT = 1")
    project.write("mine/w.py", "__all__ = ['LOWER']\nfrom . import LIMIT\nLOWER = LIMIT - 1")
    stderr = project.run("generate", "stubs", code=1).stderr
    assert stderr.startswith("mine/w.py:2:15: error: this module runs before __init__.py")


def test_wrappers_are_imported_after_those_whose_names_they_use(project):
    project.write("mine/a.py", "from .math import gap\n__all__ = ['f']\ndef f(): return gap()")
    project.write("mine/math/more.py", "from .. import g\n__all__ = ['gap']\ngap = g")
    project.write("mine/z.py", "__all__ = ['g']\ndef g(): return 1")
    assert project.package().f() == 1


def test_wrappers_that_need_each_other_are_an_error(project):
    project.write("mine/a.py", "from . import g\n__all__ = ['f']\nf = 1")
    project.write("mine/z.py", "from . import f\n__all__ = ['g']\ng = 1")
    stderr = project.run("generate", "stubs", code=1).stderr
    assert "a.py:1:15: error: this module runs before __init__.py defines 'g'" in stderr


def test_every_way_to_list_a_name_exports_it(project):
    code = "__all__ = ['a', 'x']\n__all__.extend(['b'])\n__all__.append('c')\n__all__ += ('d',)\n"
    project.write("mine/w.py", f"{code}__all__.remove('x')\na = b = c = d = x = 1")
    project.write("mine/__init__.py", "__all__ = []\n__all__.append('e')\ne = 1")
    assert sorted(project.package().__all__) == [*"abcde", "math", "rint"]


def test_tests_are_copied_but_add_nothing(project, load_api):
    names = ["a_test.py", "test_a.py", "conftest.py", "tests/helpers.py"]
    for name in names:
        project.write(f"mine/{name}", "import pytest\n__all__ = ['f']\ndef f(): ...")
    assert not load_api().others
    project.run("generate", "stubs")
    assert set(names) <= read_tree("build/python/tfops").keys()


def test_files_that_git_ignores_stay_out_unless_they_are_code_or_included(workspace):
    project = workspace.project(OPS, config="stubs: {modules: mine, include: ['*.bin', vocab]}")
    shipped = ["gen.py", "lib.so.2", "data/table.bin", "vocab/en/words.txt"]
    secret = ["a.py.orig", "credentials.json"]
    project.write(".gitignore", "\n".join(f"mine/{name}" for name in [*shipped, *secret]))
    for name in [*shipped, *secret, "kept.json"]:
        project.write(f"mine/{name}", "0")
    project.commit()
    stderr = project.run("generate", "stubs").stderr
    found = read_tree("build/python/tfops").keys()
    assert found & {*shipped, *secret, "kept.json"} == {*shipped, "kept.json"}
    assert all(name in stderr for name in secret)


def test_a_module_that_is_deleted_leaves_the_package(project):
    project.write("mine/math/more.py", "")
    project.run("generate", "stubs")
    Path("mine/math/more.py").unlink()
    project.run("generate", "stubs")
    assert not Path("build/python/tfops/math").exists()
    assert Path("build/python/tfops/math.py").exists()


GRADIENT = """
import tensorflow as tf
from . import rint

print("registering", float(rint(1.2)))


@tf.RegisterGradient("Unheard")
def _(op, upstream):
    return upstream
"""
USE = """
from concurrent.futures import ThreadPoolExecutor
import tensorflow as tf
import tfops

def gradient(_):
    tfops.math.neg(1.0)
    with tf.Graph().as_default() as graph, graph.gradient_override_map({"Rint": "Unheard"}):
        x = tf.constant(1.0)
        return tf.gradients(tfops.rint(x), x)[0] is not None

print("imported")
with ThreadPoolExecutor(4) as pool:
    print(all(pool.map(gradient, range(4))))
tfops.load_libraries()
"""


def test_gradients_are_registered_once_and_before_the_first_call_returns(project):
    project.write("mine/anything.py", GRADIENT)
    project.run("generate", "stubs", "--out", ".")
    assert run_process(sys.executable, "-c", USE).stdout == "imported\nregistering 1.0\nTrue\n"


@pytest.mark.parametrize(
    ("name", "text", "line", "words"),
    [
        ("w.py", "\ndef (", 2, "not valid Python"),
        ("w.py", "\n__all__ = dir()", 2, "a list of names in quotes"),
        (
            "w.py",
            "__all__ = [\n'rint']\nrint = 1",
            2,
            "a wrapper and the function of Rint",
        ),
        ("w.py", "__all__ = ['math']; math = 1", 1, "a generated namespace"),
        ("w.py", "__all__ = ['minus']; minus = 1", 1, "is both a wrapper and a wrapper"),
        ("rint.py", "", 1, "the function of Rint"),
        ("rint/a.py", "", 1, "the function of Rint"),
        ("math/neg.py", "", 1, "tfops.math.neg is both"),
        ("math.py", "", 1, "math/wrappers.py"),
        ("math/__init__.py", "x = 1", 1, "math/wrappers.py"),
        ("_runtime.py", "", 1, "a name that the package needs"),
        ("__init__.py", "\ndef rint(): ...", 2, "this replaces tfops.rint"),
        ("__init__.py", "from os import path as math", 1, "this replaces tfops.math"),
        ("__init__.py", "__all__ = dir()", 1, "a list of names in quotes"),
    ],
)
def test_a_module_that_cannot_be_added_is_an_error_at_its_line(project, name, text, line, words):
    project.write("mine/minus.py", MINUS)
    project.write(f"mine/{name}", text)
    stderr = project.run("generate", "stubs", code=1).stderr
    assert stderr.startswith(f"mine/{name}:{line}:1: error")
    assert words in stderr
    assert not Path("build").exists()


def test_the_package_cannot_be_written_among_the_modules(project):
    project.write("mine/minus.py", MINUS)
    assert "written inside mine" in project.run("generate", "stubs", "--out", "mine", code=2).stderr
