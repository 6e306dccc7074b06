"""The static reader of `stubs.modules`, checked against what Python says about the same code."""

import importlib
import inspect
import re
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from apidefgen.diagnostics import Diagnostics
from apidefgen.load.overlay import Overlay, full_path
from apidefgen.project.loading import load_project, read_settings
from apidefgen.targets.python.modules.loading import read_modules
from apidefgen.targets.python.modules.model import Class, Function, FunctionKind
from tests.support import SUB, api_def, op, run_process

OPS = SUB + op("Neg", "x: T", "y: T", "T: type") + op("Rint", "x: T", "y: T", "T: type")
LAYER = api_def("Sub", "visibility: HIDDEN") + api_def("Neg", 'endpoint { name: "math.neg" }')
SHAPES = '''
    import abc, dataclasses, enum, functools
    from dataclasses import KW_ONLY, dataclass, field
    from typing import ClassVar, NamedTuple, overload

    @overload
    def every_kind(a: int) -> int: ...
    def every_kind(a, b=(1 + 2) * 3, /, c: int = -1, *rest, d, e="x", **options) -> list[int]:
        """Do it.

        All of it.
        """

    class _Base(abc.ABC):
        def __init__(self, size, name=None): self.size = size
        def split(self, text):
            "Split the text."
        def join(self, parts): ...
        @property
        def width(self) -> int: ...

    class Left(_Base):
        @staticmethod
        def parse(text, strict=False): ...
    class Right(_Base):
        def __init__(this, *, depth=2): ...
        def join(self, parts, separator=" "): ...
    class Both(Left, Right):
        @classmethod
        def create(cls, count): ...
        def split(self, text, limit=0): ...
        __call__ = split
        @functools.cached_property
        def area(self): ...

    @dataclass
    class Point:
        x: int
        y: int = 0
        origin: ClassVar[int] = 0
        cache: dict = field(init=False, default=None)
        _: KW_ONLY
        label: str = ""
    @dataclasses.dataclass(frozen=False)
    class Pixel(Point):
        y: int = 1
        alpha: float = field(default=1.0)
    class Span(NamedTuple):
        start: int
        end: int = -1
    class Plain: ...
    class Mode(enum.Enum):
        SUM = enum.auto()
'''


@pytest.fixture
def project(workspace):
    return workspace.project(OPS, LAYER, config="stubs: {modules: mine}")


@pytest.fixture
def read(project):
    def read(files, overlay=None):
        for name, text in files.items():
            project.write(f"mine/{name}", dedent(text))
        loaded, found = load_project(read_settings(Path("apidefgen.yaml"))), Diagnostics()
        api = read_modules(
            Path("mine"), overlay or loaded.files, loaded.python.generated, loaded.settings, found
        ).api
        assert not found.errors()
        return api

    return read


def test_signatures_and_members_are_those_that_python_finds(project, read):
    names = read({"shapes.py": SHAPES}).names
    shapes = importlib.import_module(".shapes", project.package().__name__)

    def check(ours, real):
        expected = [
            (p.name, p.kind, p.default) for p in inspect.signature(real).parameters.values()
        ]
        empty = inspect.Parameter.empty
        found = [(p.name, p.kind, eval(p.default) if p.default else empty) for p in ours.parameters]
        assert (found, ours.unreadable) == (expected, "")

    classes = ["Both", "Left", "Pixel", "Plain", "Point", "Right", "Span"]
    assert {name.removeprefix("shapes.") for name in names} == {
        "shapes",
        "every_kind",
        "Mode",
        *classes,
    }
    check(names["shapes.every_kind"].definition, shapes.every_kind)
    for name in classes:
        check(names[f"shapes.{name}"].definition.constructor, getattr(shapes, name))
    both = names["shapes.Both"].definition
    assert sorted(both.methods) == ["__call__", "create", "join", "parse", "split"]
    for name, method in both.methods.items():
        check(method, getattr(shapes.Both(), name))
    assert both.methods["join"].path == "shapes.Right.join"
    assert both.methods["split"].docstring.text == "Split the text."
    assert both.methods["parse"].kind is FunctionKind.STATIC_METHOD
    assert sorted(both.properties) == ["area", "width"]
    assert [base.name for base in both.bases] == ["shapes.Left", "shapes.Right"]
    mode = names["shapes.Mode"].definition
    assert (mode.constructor, list(mode.attributes)) == (None, ["SUM"])


def test_docstrings_have_their_raw_text_and_line(read):
    api = read({"shapes.py": SHAPES})
    found = [(each.owner, each.location.line, each.raw) for each in api.docstrings]
    assert found == [
        ("shapes.every_kind", 9, "Do it.\n\n    All of it.\n    "),
        ("shapes._Base.split", 17, "Split the text."),
    ]


def test_re_exports_lead_to_one_definition(read):
    api = read(
        {
            "text.py": """
                from ._impl import *
                from .tools import metrics
                from .math import neg as negative
                __all__ = ["Tokenizer", "split", "metrics", "negative"]
                split = split_words
            """,
            "_impl/__init__.py": "from tfops._impl.core import Tokenizer, split_words",
            "_impl/core.py": "class Tokenizer: ...\ndef split_words(text): ...",
            "tools/__init__.py": "import os\nfrom . import metrics\nfrom .._impl import Tokenizer",
            "tools/metrics.py": "from .._impl import split_words\ndef rouge(): ...\n_SUM = 1",
        }
    )
    found = {path: (name.definition.path, name.is_canonical) for path, name in api.names.items()}
    assert found == {
        "Tokenizer": ("_impl.core.Tokenizer", True),
        "metrics": ("tools.metrics", True),
        "metrics.rouge": ("tools.metrics.rouge", True),
        "negative": ("math.neg", False),
        "split": ("_impl.core.split_words", True),
        "tools": ("tools", True),
        "tools.Tokenizer": ("_impl.core.Tokenizer", False),
        "tools.metrics": ("tools.metrics", False),
        "tools.metrics.rouge": ("tools.metrics.rouge", False),
    }
    assert isinstance(api.names["Tokenizer"].definition, Class)
    assert isinstance(api.names["split"].definition, Function)


def test_ops_are_followed_through_helpers_and_methods(read):
    code = """
        from . import _internal as hidden, rint
        def _helper(x):
            from .math import neg
            return neg(x)
        def direct(x): return hidden.sub(x, x)
        def indirect(x): return _helper(indirect(x))
        def shadowed(rint): return rint(1)
        class Base:
            def _round(self, x): return rint(x)
            def call(self, x): return direct(x)
        class Layer(Base):
            def call(self, x): return self._round(super().call(x))
            def config(self): ...
    """
    found = {path: name.definition for path, name in read({"m.py": code}).names.items()}
    assert [found[f"m.{name}"].ops for name in ("direct", "indirect", "shadowed", "Layer")] == [
        ("Sub",),
        ("Neg",),
        (),
        ("Rint", "Sub"),
    ]
    methods = found["m.Layer"].methods
    assert (methods["call"].ops, methods["config"].ops) == (("Rint", "Sub"), ())


def test_deprecations_registrations_and_named_defaults(read):
    code = """
        import keras, tensorflow as tf
        from tensorflow.python.util import deprecation
        from typing_extensions import deprecated as old
        from ._limits import LIMIT
        PACKAGE = "acme"
        @old("Use " "b.")
        def a(limit=LIMIT): ...
        @deprecation.deprecated("2030-01-01", "Use c.")
        def b(): ...
        @keras.saving.register_keras_serializable(package=PACKAGE)
        class _Private: ...
        @tf.keras.utils.register_keras_serializable(name="Other")
        class Layer: ...
    """
    gradients = "import tensorflow as tf\n@tf.RegisterGradient('Sub')\ndef _g(op, g): ...\n"
    gradients += "tf.no_gradient('Rint')"
    api = read({"m.py": code, "_limits.py": "LIMIT = 10", "gradients.py": gradients})
    a, b = api.names["m.a"].definition, api.names["m.b"].definition
    assert (a.deprecation, b.deprecation) == ("Use b.", "Use c.")
    assert (a.parameters[0].default, a.parameters[0].default_value) == ("LIMIT", "10")
    keras_names = {name: each.path for name, each in api.keras_names.items()}
    assert keras_names == {"acme>_Private": "m._Private", "Custom>Other": "m.Layer"}
    found = {name: (each.location.line, each.has_gradient) for name, each in api.gradients.items()}
    assert found == {"Sub": (2, True), "Rint": (4, False)}
    assert not api.unreadable


@pytest.mark.parametrize(
    ("code", "path", "reason"),
    [
        ("import x\n@x.retry(3)\ndef f(): ...", "m.f", "it has the decorator @x.retry"),
        ("def _w(f): ...\nclass A:\n @_w\n def f(self): ...", "m.A.f", "the decorator @_w"),
        ("import keras\nclass A(keras.Layer):\n def __init__(self): ...", "m.A", "keras.Layer is"),
        ("class A(dict): ...", "m.A", "base class dict is outside"),
        ("import functools\nf = functools.partial(print, 1)", "m.f", "its value is computed"),
        ("globals()['f'] = print", "m", "it calls globals()"),
        ("def __getattr__(name): ...", "m", "it has a __getattr__"),
        ("from numpy import *", "m", "it imports * from numpy"),
        ("import tensorflow as tf\nfor n in 'AB': tf.no_gradient(n)", "m", "the computed name n"),
        ("if input():\n def f(a): ...\nelse:\n def f(b): ...", "m.f", "defined more than once"),
    ],
)
def test_what_cannot_be_read_has_a_reason(read, code, path, reason):
    reasons = {each.path: each.reason for each in read({"m.py": code}).unreadable}
    assert reason in reasons[path]


def test_cycles_end(read):
    files = {
        "a.py": "from .b import *\nclass A(B): ...",
        "b.py": "from .a import *\nclass B(A): ...",
    }
    assert {"a.A", "b.B"} <= read(files).names.keys()


def test_unsaved_text_is_read_and_other_modules_are_shared(read):
    before = read({"a.py": "def a(): 'A.'", "b.py": "def b(): 'B.'"})
    overlay = Overlay()
    overlay.unsaved[full_path("mine/b.py")] = b"def renamed(): ..."
    overlay.unsaved[full_path("mine/new.py")] = b""
    after = read({}, overlay)
    assert list(after.names) == ["a", "a.a", "b", "b.renamed", "new"]
    assert after.docstrings[0] is before.docstrings[0]


def test_a_project_without_modules_does_not_import_griffe(workspace):
    workspace.project(OPS, LAYER)
    stderr = run_process(sys.executable, "-Ximporttime", "-m", "apidefgen", "generate").stderr
    assert "apidefgen.targets.python" in stderr
    assert "griffe" not in stderr


def test_a_package_without_modules_imports_no_reader_of_modules(workspace):
    workspace.project(OPS, LAYER)
    stderr = run_process(
        sys.executable, "-Ximporttime", "-m", "apidefgen", "generate", "stubs"
    ).stderr
    assert re.findall(r"python\.modules\.(\w+)", stderr) == ["reading"]
