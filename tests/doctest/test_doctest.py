import json
import os
import sys
from pathlib import Path

import pytest

from apidefgen.diagnostics import Diagnostics
from apidefgen.doctest.find import find_examples
from apidefgen.project.loading import load_project, read_settings
from tests.support import SUB, Workspace, api_def, op, quote, run_cli, run_process

MARK = "# <-"  # Ends each line at which a failure is expected.


def described(name, text, field="description"):
    return api_def(name, f"{field}: <<END\n{text}\nEND")


# One project holds all the cases, since each process has to import TensorFlow.
CASES = {
    "Fine": """\
```python
>>> tfops.sub(np.float32(1), tf.constant(1 / 3))
<tf.Tensor: shape=(), dtype=float32,
 numpy=0.666667>
```
>>> @tf.function
... def count(n):
...   for i in tf.range(n): n += 1
...   return n
>>> int(count(tf.constant(2)))
4
>>> tfops.sub([1, 2], [1, 2, 3])
Traceback (most recent call last):
InvalidArgumentError: in other words
>>> 1 / 0  # doctest: +SKIP
>>> left_over = np.set_printoptions(precision=1)""",
    "Floods": f">>> while True: print('a' * 1000) {MARK}",
    "Hangs": f">>> import time\n>>> time.sleep(1000) {MARK}",
    "Isolated": f">>> print(np.array([0.125]))\n[0.125]\n>>> left_over {MARK}\n>>> 1 / 0",
    "Malformed": f"Text.\n\n>>>1 {MARK}",
    "Mistaken": f">>> 1 + 1 {MARK}\n3\n>>> 2\n2\n>>> 'a' {MARK}\n'b'",
    "Quiet": f">>> 1 {MARK}\nTraceback (most recent call last):\nValueError: no",
    "Segfaults": f">>> import ctypes\n>>> ctypes.string_at(0) {MARK}",
    "Switches": ">>> tf.compat.v1.disable_eager_execution()",
    "Zulu": ">>> int(tf.constant(1))\n1",
}
IN_OP_DEF = op(
    "Inherited",
    extra='attr { name: "a" type: "int" description: ">>> 1\\n0" } ' + f"{MARK}\n"
    f'  description: ">>> 2\\n2\\n>>> 3\\n4" {MARK}',
)
LATER_LAYER = (
    described("Fine", f"Before.\n\n>>> 'prefix' {MARK}\n0\n", "description_prefix")
    + api_def("Sub", f'in_arg {{ name: "y" description: {quote(">>> 0" + chr(10) + "1")} }} {MARK}')
    + api_def("Skipped", "visibility: SKIP", 'description: ">>> 1 / 0"')
)
MODULES = {
    "wrappers.py": f'''\
"""Wrappers.

>>> negate(2) {MARK}
2
"""
from . import sub

__all__ = ["negate", "Box"]


def negate(x):
    """Uses the module's globals, or the package.

    >>> negate(1), tfops.negate(2)
    (-1, -2)
    """
    return int(sub(0, x))


class Box:
    def open(self):
        r""">>> Box().open()
        '\\n'

        >>> Box().open() {MARK}
        0
        """
        return "\\n"


def _private():
    ">>> 1\\n1\\n>>> 2\\n3" {MARK}
''',
    "inner/_broken.py": f'"""\n>>> 1 {MARK}\n1\n"""\nimport not_installed\n',
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    ops = SUB + IN_OP_DEF + "".join(map(op, [*CASES, "Skipped"]))
    layer = "".join(described(name, text) for name, text in CASES.items())
    workspace = Workspace(tmp_path_factory.mktemp("project"))
    for name, code in MODULES.items():
        workspace.write(f"modules/{name}", code)
    return workspace.project(ops, layer, LATER_LAYER, config="stubs: {modules: modules}").path


@pytest.fixture(scope="module")
def findings(project):
    flags = "--config", project / "apidefgen.yaml", "--timeout=15", "--format=json"
    return json.loads(run_cli("doctest", *flags, code=1).stdout)["findings"]


def test_each_failure_is_at_its_line_and_there_are_no_others(project, findings):
    marked = {
        (path, number)
        for path in [*project.rglob("*.pbtxt"), *project.rglob("*.py")]
        for number, line in enumerate(path.read_text().split("\n"), 1)
        if line.endswith(MARK)
    }
    assert {(Path(each["path"]).resolve(), each["line"]) for each in findings} == marked
    assert {(each["rule"], each["severity"]) for each in findings} == {("example-failed", "error")}


def test_a_failure_says_what_happened(findings):
    assert {each["message"] for each in findings} >= {
        "Floods: the example printed more than the limit of 1,000,000 characters",
        "Hangs: the example did not finish in 15 s",
        "Isolated: the example raises NameError: name 'left_over' is not defined",
        "Malformed: the example cannot be read: it lacks blank after >>>",
        "Mistaken: the example gives 2, but the docs show 3",
        "Quiet: the example raises nothing, but the docs show ValueError",
        "Segfaults: the example ended the process (Segmentation fault)",
        "wrappers: the example gives -2, but the docs show 2",
        "inner._broken: the example cannot run, because importing its module raises "
        "ModuleNotFoundError: No module named 'not_installed'",
    }


@pytest.mark.parametrize(
    ("only", "exclude", "expected"),
    [
        (["negate"], [], ["wrappers.negate"]),
        (["Box.*", "Zulu"], [], ["Zulu", "wrappers.Box.open"]),
        (["wrappers*"], ["*._private", "Box.open"], ["wrappers", "wrappers.negate"]),
    ],
)
def test_globs_match_a_docstrings_own_and_public_names(project, only, exclude, expected):
    target = load_project(read_settings(project / "apidefgen.yaml")).python
    assert [each.name for each in find_examples(target, only, exclude, Diagnostics())] == expected


def test_of_tensorflows_examples_only_concat_offsets_is_wrong(corpus):
    result = run_cli("doctest", *corpus.flags(), "--format=json", code=1)
    assert [each["op"] for each in json.loads(result.stdout)["findings"]] == ["ConcatOffset"]
    assert "of 50 ops" in result.stderr


def test_only_chooses_the_examples_and_leaves_the_package_whole(workspace):
    layer = described("A", ">>> int(acme.text.sub(3, 1))\n2") + described("B", ">>> 1 / 0")
    workspace.project(SUB + op("A") + op("B"), layer, config="package: acme.text")
    # An older copy of the package, inside its parent, must not be the one that is tested.
    workspace.write("installed/acme/__init__.py", "from acme import text")
    workspace.write("installed/acme/text.py", "")
    command = sys.executable, "-m", "apidefgen", "doctest", "--only", "a"
    done = run_process(*command, env=os.environ | {"PYTHONPATH": "installed"})
    assert "Ran 1 example of 1 op." in done.stderr
    assert not Path("build").exists()
    assert "no op matches 'c'" in workspace.run("doctest", "--only", "c", code=2).stderr


def test_examples_that_cannot_be_run_do_not_pass(workspace):
    workspace.project(op("A"), described("A", ">>> 1\n1"))
    run_process(sys.executable, "-m", "venv", "--without-pip", "bare")
    assert "needs TensorFlow" in workspace.run("doctest", "--python=bare/bin/python", code=2).stderr
    assert "could not import" in workspace.run("doctest", "--python=true", code=2).stderr
    assert "cannot run nope" in workspace.run("doctest", "--python=nope", code=2).stderr


def test_no_other_command_runs_an_example(workspace):
    workspace.project(op("A"), described("A", ">>> open('ran', 'w').close()")).commit()
    for command in (["generate"], ["lint"], ["explain", "A"], ["review", "--base=HEAD"]):
        workspace.run(*command)
    assert not Path("ran").exists()
