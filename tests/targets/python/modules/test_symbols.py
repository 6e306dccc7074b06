"""The symbols of hand-written code, checked against what Python says about the same code."""

import ast
import importlib
import inspect
import re
import sys
from pathlib import Path

import pytest

from apidefgen.load.overlay import Overlay, full_path
from apidefgen.project.loading import load_project, read_settings
from tests.support import SUB, api_def, op, run_process

OPS = SUB + op("Neg", "x: T", "y: T", "T: type") + op("Rint", "x: T", "y: T", "T: type")
LAYER = api_def("Sub", "visibility: HIDDEN") + api_def("Neg", 'endpoint { name: "math.neg" }')
SHAPES = '''
    import abc, collections, dataclasses, enum, functools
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
    class State(collections.namedtuple("State", ("cell", "time"))): ...
    class Mode(enum.Enum):
        SUM = enum.auto()
'''


@pytest.fixture
def project(workspace):
    return workspace.project(OPS, LAYER, config="stubs: {modules: mine}")


@pytest.fixture
def read(project, write_files, load_api):
    def read(files):
        write_files("mine", files)
        return load_api()

    return read


KINDS = {
    "by_position": inspect.Parameter.POSITIONAL_ONLY,
    "either": inspect.Parameter.POSITIONAL_OR_KEYWORD,
    "*": inspect.Parameter.VAR_POSITIONAL,
    "by_name": inspect.Parameter.KEYWORD_ONLY,
    "**": inspect.Parameter.VAR_KEYWORD,
}


def test_signatures_and_members_are_those_that_python_finds(project, read):
    symbols = read({"shapes.py": SHAPES}).others
    shapes = importlib.import_module(".shapes", project.package().__name__)

    def check(ours, real):
        expected = inspect.signature(real).parameters.values()
        empty = inspect.Parameter.empty
        found = [
            (p.name, KINDS[p.passing.value], eval(p.default) if p.default else empty)
            for p in ours.parameters
        ]
        assert (found, ours.unreadable) == ([(p.name, p.kind, p.default) for p in expected], "")

    called = ["Both", "Left", "Pixel", "Plain", "Point", "Right", "Span", "State", "every_kind"]
    outer = {path.removeprefix("shapes.") for path in symbols if path.count(".") < 2}
    assert outer == {"shapes", "Mode", *called}
    for name in called:
        check(symbols[f"shapes.{name}"], getattr(shapes, name))
    both = symbols["shapes.Both"]
    assert {name: member.kind for name, member in both.members.items()} == {
        "create": "class method",
        "split": "method",
        "__call__": "method",
        "area": "property",
        "parse": "static method",
        "join": "method",
        "size": "value",
        "width": "read-only property",
    }
    for name, member in both.members.items():
        if member.signature:
            check(member, getattr(shapes.Both(), name))
    assert both.members["join"].defined_as == "shapes.Right.join"
    assert [base.name for base in both.bases] == ["shapes.Left", "shapes.Right"]
    assert list(symbols["shapes.State"].members) == ["cell", "time"]
    mode = symbols["shapes.Mode"]
    assert (mode.signature, list(mode.members)) == (None, ["SUM"])


def test_docstrings_have_their_raw_text_and_line(read):
    api = read({"shapes.py": SHAPES})
    found = [
        (each.owner, each.module, each.location.line, each.raw) for each in api.code.docstrings
    ]
    assert found == [
        ("shapes.every_kind", "tfops.shapes", 9, "Do it.\n\n    All of it.\n    "),
        ("shapes._Base.split", "tfops.shapes", 17, "Split the text."),
    ]
    overriding, inherited = api.others["shapes.Both.split"], api.others["shapes.Left.split"]
    assert overriding.summary == inherited.summary == "Split the text."
    assert (overriding.has_inherited_docstring, inherited.has_inherited_docstring) == (True, False)


def test_values_have_docs_and_a_value_only_if_it_is_certain(read):
    code = """
        import dataclasses, enum, os
        #: How many.
        #: At most.
        LIMIT = 2**10
        GROWN = 1
        GROWN *= 2
        if os.name == "nt":
            SEPARATOR = ";"
        else:
            SEPARATOR = ":"
        NAMES = ["a"]
        COUNT = 0
        PATCHED = 1
        def add(name):
            global COUNT
            COUNT += 1
            NAMES.append(name)
        class Mode(enum.Enum):
            SUM = 1  #: Adds.
            MEAN = 2
            "Averages."
            MAX = 3
        Mode.MAX.__doc__ = "Picks."
        class Layer:
            def __init__(self, alpha):
                self.alpha = alpha
                self.rank = 2
                self.calls = 0
                if alpha:
                    self.mode = "a"
            async def run(self): self.calls += 1
        @dataclasses.dataclass
        class Point:
            x: int = 0
    """
    symbols = read({"m.py": code, "_other.py": "from . import m\nm.PATCHED = 2"}).others
    values = {path[2:]: each.value for path, each in symbols.items() if each.kind == "value"}
    assert {name: value for name, value in values.items() if value} == {
        "LIMIT": "2 ** 10",
        "Layer.rank": "2",
        "Mode.MAX": "3",
        "Mode.MEAN": "2",
        "Mode.SUM": "1",
    }
    assert len(values) == 14
    docs = {path[2:]: each.docstring.text for path, each in symbols.items() if each.docstring}
    assert docs == {
        "LIMIT": "How many.\nAt most.",
        "Mode.MAX": "Picks.",
        "Mode.MEAN": "Averages.",
        "Mode.SUM": "Adds.",
    }
    assert [path for path, each in symbols.items() if each.is_async] == ["m.Layer.run"]


@pytest.mark.parametrize(
    ("before", "default", "normal"),
    [
        ("", "2**10", "1024"),
        ("", "-(1 + 1) * 0.5", "-1.0"),
        ("", "'a' + 'b'", '"ab"'),
        ("from ._limits import N", "N + 1", "11"),
        ("from . import _limits", "(_limits.Limits.N, None)", "(20, None)"),
        ("import tensorflow as tf", "tf.float32", "tensorflow.float32"),
        ("from ._limits import Mode", "Mode.SUM", "tfops._limits.Mode.SUM"),
        ("N: int = 3", "N", "3"),
        ("_UNSET = object()", "_UNSET", "tfops.m._UNSET"),
        ("N = 1; N *= 1024", "N", "tfops.m.N"),
        ("N = 1\nN = 2", "N", "tfops.m.N"),
        ("L = [1]\nL.append(2)", "L", "tfops.m.L"),
        ("", "9**9**9", "9 ** 387420489"),
        ("", "1 / 0", "1 / 0"),
        ("x = 1", "lambda x: x", "lambda x: x"),
    ],
)
def test_a_default_has_a_normal_form(read, before, default, normal):
    limits = "import enum\nN = 10\nclass Limits: N = N * 2\nclass Mode(enum.Enum): SUM = 1"
    api = read({"m.py": f"{before}\ndef f(x={default}): ...", "_limits.py": limits})
    (parameter,) = api.others["m.f"].parameters
    assert parameter.default == normal
    assert ast.dump(ast.parse(parameter.written_default or normal)) == ast.dump(ast.parse(default))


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
    aliases = {".".join(path): ".".join(main) for path, main in api.main_paths.items()}
    assert {path: each.defined_as for path, each in api.others.items() if path not in aliases} == {
        "Tokenizer": "_impl.core.Tokenizer",
        "metrics": "tools.metrics",
        "metrics.rouge": "tools.metrics.rouge",
        "negative": "",
        "split": "_impl.core.split_words",
        "text": "text",
        "tools": "tools",
    }
    assert aliases == {
        **{f"text.{name}": name for name in ("Tokenizer", "metrics", "negative", "split")},
        "tools.Tokenizer": "Tokenizer",
        "tools.metrics": "metrics",
        "tools.metrics.rouge": "metrics.rouge",
    }
    assert api.others["negative"].op.name == "Neg"
    private = api.code.importable["tools", "metrics", "split_words"]
    assert private.definition is api.others["split"].definition


def test_ops_are_followed_through_helpers_methods_and_other_objects(read):
    code = """
        import tensorflow as tf
        from . import _internal as hidden, rint
        def _helper(x):
            from .math import neg
            return neg(x)
        _traced = tf.function(_helper)
        def direct(x): return hidden.sub(x, x)
        def indirect(x): return _traced(indirect(x))
        def shadowed(rint): return rint(1)
        def raw(x): return tf.raw_ops.Rint(x=x)
        class Base:
            def _round(self, x): return rint(x)
            def call(self, x): return direct(x)
            def run(self, x): return self.step(x)
        class Layer(Base):
            def call(self, x): return self._round(super().call(x))
            def step(self, x): return _helper(x)
            def config(self): ...
        class Owner:
            def __init__(self, make=Layer): self._layer = make()
            def go(self, x): return self._layer.step(x)
        def one_method(x):
            layer = Layer()
            return layer.step(x)
    """
    symbols = read({"m.py": code}).others
    found = {path[2:]: " ".join(each.called_ops) for path, each in symbols.items()}
    assert {name: ops for name, ops in found.items() if ops} == {
        "direct": "Sub",
        "indirect": "Neg",
        "raw": "Rint",
        "Base": "Rint Sub",
        "Base.call": "Sub",
        "Layer": "Neg Rint Sub",
        "Layer.call": "Rint Sub",
        "Layer.run": "Neg",
        "Layer.step": "Neg",
        "Owner": "Neg",
        "Owner.go": "Neg",
        "one_method": "Neg",
    }
    wrapped = [symbols[f"m.{name}"].wrapped_ops for name in ("Layer", "Owner", "indirect")]
    assert wrapped == [("Neg", "Rint"), (), ("Neg",)]


def test_deprecations_and_registrations(read):
    code = """
        import keras, tensorflow as tf
        from tensorflow.python.util import deprecation
        from typing_extensions import deprecated as old
        PACKAGE = "acme"
        @old("Use " "b.")
        def a(): ...
        @deprecation.deprecated("2030-01-01", "Use c.")
        def b(): ...
        @keras.saving.register_keras_serializable(package=PACKAGE)
        class _Private: ...
        @tf.keras.utils.register_keras_serializable(name="Other")
        class Layer: ...
    """
    gradients = "import tensorflow as tf\n@tf.RegisterGradient('Sub')\ndef _g(op, g): ...\n"
    gradients += "from tensorflow import no_gradient as none; none('Rint')"
    api = read({"m.py": code, "gradients.py": gradients})
    assert (api.others["m.a"].deprecation, api.others["m.b"].deprecation) == ("Use b.", "Use c.")
    assert {each: location.line for each, location in api.registrations.items()} == {
        ("gradient", "Sub"): 2,
        ("no gradient", "Rint"): 4,
        ("Keras object", "acme>_Private"): 10,
        ("Keras object", "Custom>Other"): 12,
    }
    assert api.code.knows_all_gradients
    assert not any(each.unreadable for each in api.others.values())
    for computed in "for n in 'AB': tf.no_gradient(n)", "list(map(tf.no_gradient, 'AB'))":
        assert not read(
            {"more.py": f"import tensorflow as tf\n{computed}"}
        ).code.knows_all_gradients


@pytest.mark.parametrize(
    ("code", "path", "reason"),
    [
        ("import x\n@x.retry(3)\ndef f(): ...", "m.f", "it has the decorator @x.retry"),
        ("def _w(f): ...\nclass A:\n @_w\n def f(self): ...", "m.A.f", "the decorator @_w"),
        ("import keras\nclass A(keras.Layer):\n def __init__(self): ...", "m.A", "keras.Layer is"),
        ("class A(dict): ...", "m.A", "base class dict is outside"),
        ("import functools\nf = functools.partial(print, 1)", "m.f", "its value is computed"),
        ("globals()['f'] = print", "m", "it calls globals()"),
        ("def _add(name): globals()[name] = 1", "m", "_add may define names"),
        ("import sys\ndef _a(n): setattr(sys.modules[__name__], n, 1)", "m", "_a may define names"),
        ("def __getattr__(name): ...", "m", "it has a __getattr__"),
        ("from numpy import *", "m", "it imports * from numpy"),
        ("if input():\n def f(a): ...\nelse:\n def f(b): ...", "m.f", "defined more than once"),
    ],
)
def test_what_cannot_be_read_has_a_reason(read, code, path, reason):
    assert reason in read({"m.py": code}).others[path].unreadable


def test_a_factory_is_named_and_a_function_that_returns_data_is_not(read):
    code = """
        def _factory(name, rank): return type(name, (), {"rank": rank})
        def _count(): return 3
        Conv2D = _factory("Conv2D", 2)
        COUNT = _count()
    """
    symbols = read({"m.py": code}).others
    made, count = symbols["m.Conv2D"], symbols["m.COUNT"]
    assert (made.factory.defined_as, made.factory.location.line) == ("m._factory", 2)
    assert (made.kind, made.signature, count.factory) == ("unknown", None, None)


def test_unsaved_text_is_read_and_other_modules_are_shared(read):
    before = read({"a.py": "def a(): 'A.'", "b.py": "def b(): 'B.'"})
    overlay = Overlay()
    overlay.unsaved[full_path("mine/b.py")] = b"def renamed(): ..."
    overlay.unsaved[full_path("mine/new.py")] = b""
    after = load_project(read_settings(Path("apidefgen.yaml")), overlay).python.api
    assert list(after.others) == ["a", "a.a", "b", "b.renamed", "new"]
    assert after.others["a.a"].definition is before.others["a.a"].definition


def test_a_package_without_modules_imports_no_reader_of_modules(workspace):
    workspace.project(OPS, LAYER)
    command = sys.executable, "-Ximporttime", "-m", "apidefgen", "generate", "stubs"
    stderr = run_process(*command).stderr
    assert re.findall(r"(?:python\.modules\.|pysource)(\w*)", stderr) == ["reading"]
