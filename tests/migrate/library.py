"""Two versions of a small library, with one function for each kind of change."""

from apidefgen.migrate.caller import Migration
from apidefgen.migrate.origins import Program
from apidefgen.migrate.run import migrate_file
from tests.support import Workspace, api_def, op

_BINARY = "x: float, y: float", "z: float"
_UNARY = "x: float", "y: float"
_KEPT_OPS = [
    *(op(name, *_BINARY) for name in ("Add", "Subtract", "Swapped")),
    *(op(name, *_UNARY) for name in ("Relu", "Neg", "Inv", "Hide", "Stale", "First", "Second")),
    op("Range", "start: float, limit: float, delta: float", "output: float"),
    op("LeakyRelu", *_UNARY, "slope: float = f: 0.01"),
    op("Pad", *_UNARY, 'mode: string = s: "edge"'),
    op("Shaped", *_UNARY, "shape: shape = shape { unknown_rank: true }"),
    op("TopK", "x: float", "values: float, indices: int32"),
    op("Split", "x: float", "left: float, right: float"),
]
OLD_OPS = [
    op("Gone", *_UNARY),
    op("Retired", *_UNARY),
    op("Crop", *_UNARY),
    op("Resize", *_UNARY, "size: int", "order: int"),
    op("Tile", *_UNARY, "times: int = i: 2"),
    op("Shift", *_UNARY, "by: int = i: 2"),
    op("Scale", *_UNARY),
    op("Blur", *_UNARY, "size: int = i: 3", "fast: bool = b: false"),
    op("Unique", "x: float", "values: float, counts: int32, indices: int32"),
    op("Round", *_UNARY, 'mode: string in s: ["up", "down"] = s: "up"'),
]
NEW_OPS = [
    op("Retired", *_UNARY, extra='deprecation { version: 3 explanation: "Use Add" }'),
    op("Crop", "image: float, box: float", "y: float"),
    op("Resize", *_UNARY, "size: int = i: 2", "order: int"),
    op("Tile", *_UNARY, "times: int"),
    op("Shift", *_UNARY, "by: float = f: 2"),
    op("Scale", *_UNARY, "factor: float"),
    op("Blur", *_UNARY, "sigma: float = f: 1", "size: int = i: 3"),
    op("Unique", "x: float", "values: float, indices: int32, counts: int32"),
    op("Round", *_UNARY, 'mode: string in s: ["up"] = s: "up"'),
]


def _at(*names):
    return " ".join(f'endpoint {{ name: "{name}" }}' for name in names)


def _rename(group, name, new_name):
    return f'{group} {{ name: "{name}" rename_to: "{new_name}" }}'


OLD_LAYER = [
    api_def("Range", _rename("in_arg", "limit", "stop")),
    api_def("LeakyRelu", _at("nn.LeakyRelu")),
    api_def("Relu", _at("nn.Relu")),
    api_def("Neg", _at("legacy.Neg")),
    api_def("TopK", _at("math.TopK")),
]
NEW_LAYER = [
    api_def("Range", _rename("in_arg", "limit", "end")),
    api_def("Subtract", 'arg_order: ["y", "x"]'),
    api_def("Swapped", _rename("in_arg", "x", "y"), _rename("in_arg", "y", "x")),
    api_def("LeakyRelu", _at("nn.LeakyRelu"), 'attr { name: "slope" default_value { f: 0.2 } }'),
    api_def("Pad", 'attr { name: "mode" default_value { s: "wrap" } }'),
    api_def("Shaped", 'attr { name: "shape" default_value { shape { dim { size: 2 } } } }'),
    api_def("Relu", _at("activations.Relu")),
    api_def("Neg", _at("Negative")),
    api_def("Inv", _at("linalg.Inverse"), 'endpoint { name: "Inv" deprecated: true }'),
    api_def("Hide", "visibility: HIDDEN"),
    api_def("Stale", 'deprecation_message: "Use Add."'),
    api_def("First", _at("Second")),
    api_def("Second", _at("First")),
    api_def("TopK", _at("math.TopK"), _rename("out_arg", "values", "top")),
    api_def("Split", _rename("out_arg", "left", "right"), _rename("out_arg", "right", "left")),
]

OLD_MODULE = """
__all__ = ["Tokenizer", "clip", "join", "smooth", "tidy", "load", "mix", "trim", "strip", "wrap"]
def load(path): ...
def mix(a, b, /): ...
def trim(text): ...
strip = trim
def wrap(text): ...
def clip(x, low=0, high=1, dtype=float): ...
def join(first, /, second, *more, sep=" ", **options): ...
def smooth(x, window=3): ...
def tidy(x): ...
class Tokenizer:
    def __init__(self, vocab, lower=False): ...
    def split(self, input): ...
    def reset(self): ...
    @classmethod
    def load(cls, file): ...
"""
NEW_MODULE = """
__all__ = ["Tokenizer", "clip", "join", "smooth", "mix", "trim", "wrap"]
def mix(b, a, /): ...
def trim(text): ...
def wrap(text, /): ...
def clip(x, low=0, high=1, dtype=int): ...
def join(first, /, second, *more, separator=" ", sep="", **options): ...
def smooth(x, *, window=5): ...
class Tokenizer:
    def __init__(self, words, lower=False): ...
    def split(self, text): ...
    @classmethod
    def load(cls, path): ...
"""
#: `tidy` moved here, and this `load` is another function than the old one.
NEW_SUBMODULE = """
__all__ = ["load", "tidy"]
def load(vocabulary): ...
def tidy(x): ...
"""


def write_versions(folder):
    """Write the projects `old`, `changed`, and `renamed`, which also has another package name."""
    workspace = Workspace(folder)
    for name, ops, layer, module, package in (
        ("old", OLD_OPS, OLD_LAYER, OLD_MODULE, "tfops"),
        ("changed", NEW_OPS, NEW_LAYER, NEW_MODULE, "tfops"),
        ("renamed", NEW_OPS, NEW_LAYER, NEW_MODULE, "acme"),
    ):
        config = f"package: {package}\nstubs: {{modules: modules, raw_ops: true}}"
        workspace.project("".join(_KEPT_OPS + ops), "".join(layer), config=config, at=name)
        workspace.write(f"{name}/modules/wrappers.py", module)
        exports = f"from {package} import range, subtract\n__all__ = ['range', 'subtract']"
        workspace.write(f"{name}/modules/basic/exports.py", exports)
        workspace.write(f"{name}/modules/limits/__init__.py", "from ._values import *")
        values = "LOW = 0\nHIGH = 1" if name == "old" else "LOW = 0"
        workspace.write(f"{name}/modules/limits/_values.py", values)
        if name != "old":
            workspace.write(f"{name}/modules/text/more.py", NEW_SUBMODULE)


def migrated(code, plan, path="code.py", package=None, once=False):
    """Return the migrated code, and the line and rule of each finding in it."""
    content = code if isinstance(code, bytes) else code.encode()
    file = migrate_file(path, content, package, Migration(Program(plan), once))
    findings = sorted((found.location.line, found.rule) for found in file.findings_after)
    return file.content.after if isinstance(code, bytes) else file.content.after.decode(), findings
