import os
import re
import sys
from importlib.metadata import version

import click
import pytest

from tests.support import SUB, api_def, op, quote, run_process

APIDEFGEN = [sys.executable, "-m", "apidefgen"]


def test_help_imports_nothing_heavy():
    done = run_process(sys.executable, "-X", "importtime", "-m", "apidefgen", "--help")
    assert "Commands:" in done.stdout
    assert not re.findall(r"mkdocs|jinja2|protobuf|yaml$", done.stderr, re.MULTILINE)


def test_generating_imports_no_tensorflow(workspace):
    workspace.project(SUB)
    done = run_process(sys.executable, "-X", "importtime", "-m", "apidefgen", "generate")
    assert "tensorflow" not in done.stderr


def test_version(workspace):
    assert workspace.run("--version").stdout == f"apidefgen {version('apidefgen')}\n"


def test_shell_completion():
    command = os.path.join(os.path.dirname(sys.executable), "apidefgen")
    asking = {
        "_APIDEFGEN_COMPLETE": "bash_complete",
        "COMP_WORDS": "apidefgen rev",
        "COMP_CWORD": "1",
    }
    assert run_process(command, env=os.environ | asking).stdout == "plain,review\n"


def test_a_closed_pipe_is_quiet(workspace):
    workspace.project("".join(op(f"Op{number}") for number in range(5000)))
    done = run_process("bash", "-c", '"$@" resolve | head -c 2', "-", *APIDEFGEN)
    assert (done.stdout, done.stderr) == ("op", "")


def test_the_locale_does_not_matter(workspace):
    workspace.project(SUB, api_def("Sub", 'summary: "Café."'), at="é")
    workspace.write("apidefgen.yaml", "ops: é/ops.pbtxt\nlayers: é/layer0")
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    runs = [
        run_process(*APIDEFGEN, "explain", "Sub", env=os.environ | each)
        for each in ({}, ascii_only)
    ]
    assert "Café" in runs[0].stdout
    assert runs[0].stdout == runs[1].stdout


@pytest.mark.parametrize("name", ["Sub", "minus", "math.minus", "tfops.math.minus"])
def test_explain_shows_who_set_what(workspace, name):
    base = api_def("Sub", 'summary: "Old."')
    python = api_def("Sub", 'endpoint { name: "math.minus" }', 'summary: "New."')
    text = workspace.project(SUB, base, python).run("explain", name).stdout
    assert (
        "tfops.math.minus(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor" in text
    )
    assert (
        'summary = "New."\n'
        "    set by layer1, layer1/defs.pbtxt:4:3\n"
        '    overrides "Old." from layer0, layer0/defs.pbtxt:3:3\n'
    ) in text


@pytest.mark.parametrize("command", [["explain", "Sub"], ["resolve"], ["lint"], ["fmt", "--diff"]])
def test_text_from_files_cannot_drive_the_terminal(workspace, command):
    escape = "\x1b]0;title\x07"
    workspace.project(SUB, api_def("Sub", f"summary: {quote(escape)} # {escape}"))
    output = click.unstyle(workspace.run(*command, code=None).output)
    assert "title" in output
    assert "\x1b" not in output
