"""A short way to write ops and layers, and a folder in which to run the command line on them."""

import importlib
import itertools
import json
import re
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from apidefgen.cli import main
from apidefgen.diagnostics import Diagnostics
from apidefgen.source import Source
from apidefgen.syntax.messages import to_message
from apidefgen.syntax.reader import read_document

ROOT = Path(__file__).parents[1]

_DTYPES = {"float", "double", "int32", "int64", "string", "bool", "resource"}
_package_numbers = itertools.count()


def op(name, inputs="", outputs="", *attrs, extra=""):
    """An OpDef in text format, from a notation like that of REGISTER_OP.

    Args are as in "x: T, ys: N * float, r: ref int32, zs: *Ts". An attr is as in "k: int",
    "k: int >= 1 = i: 3" or "T: type in type: [DT_FLOAT, DT_INT32]".
    """
    lines = [f'name: "{name}"', *_args("input_arg", inputs), *_args("output_arg", outputs)]
    lines += [*map(_attr, attrs), extra]
    return "op {\n" + "".join(f"  {line}\n" for line in lines if line) + "}\n"


def _args(field, specs):
    for spec in filter(None, specs.split(", ")):
        name, ref, count, star, kind = re.fullmatch(
            r"(\w+): (ref )?(?:(\w+) \* )?(\*)?(\w+)", spec
        ).groups()
        typed = f'type{"_list" if star else ""}_attr: "{kind}"'
        typed = f"type: DT_{kind.upper()}" if kind in _DTYPES else typed
        typed += f' number_attr: "{count}"' if count else ""
        yield f'{field} {{ name: "{name}" {typed}{" is_ref: true" if ref else ""} }}'


def _attr(spec):
    name, kind, minimum, allowed, default = re.fullmatch(
        r"(\w+): (\S+)(?: >= (\S+))?(?: in (.*?))?(?: = (.*))?", spec
    ).groups()
    text = f'name: "{name}" type: "{kind}"'
    text += f" has_minimum: true minimum: {minimum}" if minimum else ""
    text += f" allowed_values {{ list {{ {allowed} }} }}" if allowed else ""
    text += f" default_value {{ {default} }}" if default else ""
    return f"attr {{ {text} }}"


def api_def(name, *lines):
    return f'op {{\n  graph_op_name: "{name}"\n' + "".join(f"  {line}\n" for line in lines) + "}\n"


def quote(text):
    """Any text as a string of protobuf's text format."""
    return '"' + "".join(f"\\{byte:03o}" for byte in text.encode()) + '"'


SUB = op("Sub", "x: T, y: T", "z: T", "T: type")


def read_text_format(text, name="ApiDefs"):
    diagnostics = Diagnostics()
    block = read_document(Source("file", text), name, diagnostics).root.block
    return to_message(block, name), diagnostics


def import_from(folder, name):
    sys.path.insert(0, str(folder))
    try:
        importlib.invalidate_caches()
        return importlib.import_module(name)
    finally:
        sys.path.remove(str(folder))


def run_cli(*arguments, code=0):
    """Runs the command line in this process. A traceback is a failure, whatever the code."""
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert code is None or result.exit_code == code, result.output
    return result


def run_process(*arguments, code=0, **options):
    done = subprocess.run(
        list(map(str, arguments)), capture_output=True, encoding="utf-8", **options
    )
    assert code is None or done.returncode == code, done.stdout + done.stderr
    return done


def read_tree(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in files
        if "__pycache__" not in path.parts
    }


class MemoryFiles:
    """Inputs that are not on disk. A content of None is a file that does not exist."""

    def __init__(self, contents):
        self.contents = contents
        self.paths_read = []

    def names_in(self, folder):
        paths = [Path(path) for path, content in self.contents.items() if content is not None]
        return [path.name for path in paths if path.parent == folder] or None

    def read(self, paths):
        self.paths_read += paths
        contents = map(self.contents.get, paths)
        return [each.encode() if isinstance(each, str) else each for each in contents]


class Workspace:
    """The working folder of a test."""

    def __init__(self, path):
        self.path = path

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def project(self, ops, *layers, config="", at="."):
        """Writes ops.pbtxt, layer0/defs.pbtxt and so on, and a config that names them."""
        self.write(f"{at}/ops.pbtxt", ops)
        for index, layer in enumerate(layers):
            self.write(f"{at}/layer{index}/defs.pbtxt", layer)
        names = ", ".join(f"layer{index}" for index in range(len(layers)))
        self.write(f"{at}/apidefgen.yaml", f"ops: ops.pbtxt\nlayers: [{names}]\n{config}\n")
        return self

    run = staticmethod(run_cli)

    def findings(self, *arguments, code=None):
        return json.loads(run_cli(*arguments, "--format", "json", code=code).stdout)["findings"]

    def package(self, *flags):
        """Generates the package under a name of its own, and imports it."""
        name = f"generated_{next(_package_numbers)}"
        run_cli("generate", "stubs", "--out", self.path / "out", "--package", name, *flags)
        return import_from(self.path / "out", name)

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        return run_process("git", *identity, *arguments, cwd=self.path).stdout.strip()

    def commit(self):
        if not (self.path / ".git").exists():
            self.git("init", "--quiet", "--initial-branch=main")
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--no-gpg-sign", "--message=change")
        return self.git("rev-parse", "HEAD")
