"""The examples of a library's own package, which `python.source` names."""

from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.support import SUB, api_def, op

CONFIG = "package: acme\npython: {source: src/acme}\n"
LAZY = '''
import os
import tensorflow as tf

def scale(x):
    """Needs the library.

    >>> ac.scale(1)
    2
    """
    return tf.load_op_library(os.path.join(os.path.dirname(__file__), "_ops.so")).scale(x)

def first():
    """Does not.

    >>> seen.append(ac.first()); seen
    [1]
    >>> ac.first()
    2
    """
    return 1

def second():
    """
    >>> seen
    []
    >>> undefined
    """
'''


def test_setup_runs_before_each_docstring_and_a_missing_library_is_no_failure(workspace):
    workspace.write("src/acme/__init__.py", LAZY)
    workspace.project(
        op("Scale"), config=CONFIG + 'doctest: {setup: "import acme as ac\\nseen = []"}'
    )
    result = workspace.run("doctest", code=2)
    failures = [line for line in result.stdout.split("\n") if "error:" in line]
    assert [line.partition("error: ")[2] for line in failures] == [
        "first: the example gives 1, but the docs show 2 [example-failed]",
        "second: the example raises NameError: name 'undefined' is not defined [example-failed]",
    ]
    assert "define it in 'doctest.setup'" in result.stdout
    assert "acme is not built, so the examples of 1 name could not finish" in result.stderr
    assert "_ops.so is missing" in result.stderr
    assert [each.name for each in Path("src/acme").iterdir()] == ["__init__.py"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "setup", "message"),
    [
        (
            "import tensorflow as tf; tf.load_op_library('/no/_ops.so')",
            "",
            "/no/_ops.so is missing",
        ),
        ("import acme.pybinds", "", "acme is not built, so no example can run: acme.pybinds is"),
        ("from acme.core import pybinds", "", "so no example can run: acme.core.pybinds is"),
        ("import not_installed", "", "could not import TensorFlow and acme: ModuleNotFoundError"),
        ("", "import acme as", "'doctest.setup' raises SyntaxError"),
    ],
)
def test_it_says_why_nothing_can_run(workspace, code, setup, message):
    workspace.write("src/acme/__init__.py", f'""">>> 1\n1"""\n{code}')
    workspace.write("src/acme/core/__init__.py", "")
    workspace.project(op("Scale"), config=f"{CONFIG}doctest: {{setup: '{setup}'}}")
    result = workspace.run("doctest", code=2)
    assert message in result.stderr
    assert "nothing wrong" not in result.stderr


@pytest.mark.slow
def test_a_generated_package_inside_the_source_is_generated_anew(workspace):
    wrapper = '"""\n>>> acme.negate(1)\n-1\n"""\nfrom acme import ops\n'
    workspace.write("acme/__init__.py", wrapper + "def negate(x): return int(ops.sub(0, x))")
    workspace.write("acme/ops/__init__.py", "raise Exception('stale')")
    layer = api_def("Sub", 'description: ">>> int(acme.ops.sub(3, 1))\\n2"')
    workspace.project(
        SUB, layer, config="package: acme.ops\npython: {source: acme}\nstubs: {out: .}"
    )
    assert "Ran 2 examples of 1 op and 1 docstring." in workspace.run("doctest").stderr


@pytest.mark.slow
def test_an_example_in_cpp_fails_at_its_line(workspace):
    workspace.write(
        "ops.cc",
        'REGISTER_OP("Scale").Input("x: float").Doc(R"doc(\nScales.\n\n>>> 1\n1\n\n'
        'x: Any.\n  >>> 2\n  3\n)doc");',
    )
    workspace.write("apidefgen.yaml", "op_sources: ops.cc")
    assert [each["line"] for each in workspace.findings("doctest", code=1)] == [8]


@pytest.mark.slow
def test_tensorflow_texts_examples_pass(workspace):
    spec = find_spec("tensorflow_text") or pytest.skip("tensorflow-text is not installed")
    folder = Path(spec.origin).parent
    workspace.write(
        "apidefgen.yaml",
        f"package: tensorflow_text\npython: {{source: '{folder}'}}\n"
        f"libraries: ['{folder}/python/*/*.so']\n"
        "doctest: {setup: import tensorflow_text as tf_text}",
    )
    count = workspace.run("doctest").stderr.split()[1]
    assert int(count) > 250
