"""`python.source`: a library's own package, which is read where it is."""

import ast
import keyword
import sys
from pathlib import Path

import pytest

from apidefgen.project.loading import load_project, read_settings
from apidefgen.targets.python.loaded import loaded_function, loaded_name, loaded_raw_name
from tests.support import api_def, op, read_tree, run_process

OPS = op("Acme>ZeroOut", "to_zero: T", "zeroed: T", "T: type", "keep: int = i: 0")
OPS += op("Blend", "x: T", "y: T", "T: type", "lambda: float")
CONFIG = "package: acme\npython: {source: acme}"
LOAD = "import tensorflow as tf\n"
LAZY_CLASS = f"""{LOAD}
class LazySO:
    def __init__(self, path):
        self._ops = None
    @property
    def ops(self):
        if self._ops is None:
            self._ops = tf.load_op_library("a.so")
        return self._ops
_so = LazySO("a.so")
"""
LAZY_FUNCTION = f"""{LOAD}
_lib = None
def _load():
    global _lib
    if _lib is None:
        _lib = tf.load_op_library("a.so")
    return _lib
"""
COPIED = f"""{LOAD}
ops = tf.load_op_library("a.so")
globals().update({{n: getattr(ops, n) for n in dir(ops)}})
__all__ = ["blend"]
"""
PROXY = f"""{LOAD}
import types
class _Proxy(types.ModuleType):
    def _load(self):
        self._lib = tf.load_op_library("a.so")
        return self._lib
    def __getattr__(self, name):
        library = self._load()
        return getattr(library, name)
def load(): return _Proxy("ops")
lib = load()
"""
LOOP = f"""{LOAD}
import sys
lib = tf.load_op_library("a.so")
_own = sys.modules[__name__]
for name, value in vars(lib).items():
    setattr(_own, name, value)
"""
FALLBACK = f"""{LOAD}
try:
    from acme import gen_ops
except ImportError:
    gen_ops = tf.load_op_library("a.so")
"""
#: The code of `acme/_loader.py`, and how another module gets at the library through it.
LOADERS = {
    "variable": (f"{LOAD}lib = tf.load_op_library('a.so')", "_loader.lib"),
    "lazy class": (LAZY_CLASS, "_loader._so.ops"),
    "lazy function": (LAZY_FUNCTION, "_loader._load()"),
    "tuple": (f"{LAZY_FUNCTION}def _both(): return 1, _load()\n_, lib = _both()", "_loader.lib"),
    "loop": (LOOP, "_loader"),
    "fallback": (FALLBACK, "_loader.gen_ops"),
    "proxy": (PROXY, "_loader.lib"),
    "module proxy": (f"{LAZY_FUNCTION}def __getattr__(n): return getattr(_load(), n)", "_loader"),
    "globals": (COPIED, "_loader"),
}


@pytest.fixture
def project(workspace):
    workspace.write("acme/__init__.py", "")
    return workspace.project(OPS, config=CONFIG)


def findings(project):
    found = project.findings("lint")
    return [(each["rule"], each["line"]) for each in found if each["path"].endswith(".py")]


@pytest.mark.parametrize("loader", LOADERS)
def test_ops_are_reached_through_a_loader(workspace, load_api, loader):
    renamed = api_def("Acme>ZeroOut", 'in_arg { name: "to_zero" rename_to: "x" }')
    project = workspace.project(OPS, renamed, config=CONFIG)
    code, library = LOADERS[loader]
    project.write("acme/_loader.py", code)
    init = f"from . import _loader\nzero_out = {library}.acme_zero_out\n"
    project.write("acme/__init__.py", f"{init}def mix(x): return {library}.blend(x, lambda_=0.5)\n")
    api = load_api()
    assert list(api.others) == ["mix", "zero_out"]
    exported = api.others["zero_out"]
    assert api.brief(exported) == "acme.zero_out(to_zero, keep=0, name=None)"
    assert (exported.op.name, api.others["mix"].called_ops) == ("Acme>ZeroOut", ("Blend",))
    assert not any(symbol.names for symbol in api.ops.values())

    calls = ["blend(1)", "acme_zero_out(x=1)", "blend(1, 2, 3, 4)", "Blend(1, 2)", "blent(1, 2)"]
    calls += ["Blend(x=1, lambda_=2)", "acme_zero_out(1, keep=1, name='a')", "OP_LIST"]
    lines = [f"def f{n}(): return {library}.{call}" for n, call in enumerate(calls)]
    project.write("acme/calls.py", "\n".join(["from acme import _loader", *lines]))
    assert findings(project) == [*(("invalid-call", n) for n in (2, 3, 4, 5)), ("unknown-name", 6)]


def test_calls_through_variables_are_checked_only_if_they_are_certain(project):
    code = f"""{LOAD}
class Layer:
    def __init__(self): self._lib = tf.load_op_library("a.so")
    def call(self, x): return self._lib.blend(x)
def local(x):
    blend = tf.load_op_library("a.so").blend
    return blend(x)
def either(x, other):
    lib = other or tf.load_op_library("a.so")
    return lib.blend(x)
def tested(x):
    lib = tf.load_op_library("a.so")
    if hasattr(lib, "newer"):
        return lib.newer(x)
"""
    project.write("acme/m.py", code)
    assert findings(project) == [("invalid-call", 5), ("invalid-call", 8)]


def test_a_missing_name_is_reported_only_where_it_is_first_used(project):
    project.write(
        "acme/_ops.py", f"{LOADERS['variable'][0]}\ngone = lib.gone\nfrom ._m import lost"
    )
    project.write("acme/_m.py", "")
    project.write("acme/__init__.py", "from ._ops import gone, lost")
    assert findings(project) == [("unknown-name", 3), ("unknown-name", 4)]


def test_all_in_a_module_of_copied_functions_is_checked(project):
    project.write("acme/gen.py", COPIED.replace('"blend"', '"blend", "gone"'))
    assert findings(project) == [("unknown-name", 5)]


def test_the_functions_are_those_that_tensorflow_generates(tf, corpus, workspace):
    from google.protobuf import text_format
    from tensorflow.core.framework.op_def_pb2 import OpList
    from tensorflow.python.framework._pywrap_python_op_gen import GetPythonWrappers

    text = corpus.ops.read_text() + OPS + op("Acme>UTF8To2D", "print: T", "is: T", "T: type")
    workspace.project(text)
    ops = load_project(read_settings(Path("apidefgen.yaml"))).resolved.ops
    generated = GetPythonWrappers(text_format.Parse(text, OpList()).SerializeToString()).decode()
    lines = generated.splitlines()
    headers = ast.parse("\n".join(f"{each} ..." for each in lines if each.startswith("def ")))
    real = {each.name: [arg.arg for arg in each.args.args] for each in headers.body}
    assigned = {line.partition(" = ")[0] for line in lines}
    # TensorFlow makes no function whose name would be a keyword.
    names = [op for op in ops if not keyword.iskeyword(loaded_name(op)) and op != "Print"]
    for name in names:
        ours = [each.name for each in loaded_function(ops[name]).parameters]
        assert (ours, loaded_raw_name(name) in assigned) == (real[loaded_name(name)], True), name
    assert len(names) > 1500


def test_what_is_public(workspace, write_files, load_api):
    private = "private: ['acme.python.*', acme.maths.Vector.debug]"
    workspace.project(OPS, config=f"package: acme\npython: {{source: src/acme, {private}}}")
    files = {
        "__init__.py": """
            from typing import TYPE_CHECKING
            from tensorflow.python.util.all_util import remove_undocumented
            from acme.core import built
            from acme.python import metrics
            from acme.python.ops import *
            _allowed_symbols = ["split", "metrics", "built"]
            remove_undocumented(__name__, _allowed_symbols)
            def later(): ...
        """,
        "python/__init__.py": "",
        "python/ops.py": "def split(): ...\ndef helper(): ...",
        "python/metrics/__init__.py": "from .rouge import *",
        "python/metrics/rouge.py": "import numpy as np\ndef rouge_l(): ...",
        "maths.py": """
            __all__ = ["Vector"]
            class Vector:
                def debug(self): ...
            def unlisted(): ...
        """,
        "layers/__init__.py": """
            from typing import TYPE_CHECKING
            from . import dense
            from .dense import *
            if TYPE_CHECKING:
                from ..maths import Vector
            __all__ = ["extra"] + dense.__all__
            extra = 1
        """,
        "layers/dense.py": "__all__ = ['Dense']\nclass Dense: ...",
        "types.py": "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n  T = 1\nx = 1\ndel x",
        **dict.fromkeys(["a_test.py", "test_a.py", "conftest.py", "layers/tests/a.py"], "def f(:"),
    }
    write_files("src/acme", files)
    api = load_api()
    assert list(api.others) == [
        "built",
        "later",
        *("layers", "layers.Dense", "layers.dense", "layers.dense.Dense", "layers.extra"),
        *("maths", "maths.Vector", "metrics", "metrics.rouge_l", "split", "types"),
    ]
    importable = api.code.importable
    assert importable["python", "ops", "split"].definition is api.others["split"].definition
    assert ("maths", "unlisted") in importable
    assert ("layers", "Vector") not in importable


def test_names_that_a_decorator_adds_to_all_are_not_lost(project, load_api):
    code = "__all__ = []\ndef _export(f):\n __all__.append(f.__name__)\n return f\n"
    project.write("acme/m.py", f"{code}@_export\ndef f(): ...")
    symbols = load_api().others
    assert (list(symbols), symbols["m"].unreadable) == (["m", "m.f"], "its __all__ is computed")


@pytest.mark.parametrize(
    ("line_end", "encoding"), [("\r\n", "utf-8"), ("\r", "utf-8"), ("\n", "utf-8-sig")]
)
def test_a_module_is_read_however_it_was_saved(project, load_api, line_end, encoding):
    code = "'Größe.'\n\x0c\n#: Größe.\nÄ = 'é'; B = 1  #: Bé.\ndef f():\n\t'Größe.'"
    project.write("acme/m.py", code.replace("\n", line_end).encode(encoding))
    found = {path: (s.summary, s.location.line) for path, s in load_api().others.items()}
    assert found == {
        "m": ("Größe.", 1),
        "m.B": ("Bé.", 4),
        "m.f": ("Größe.", 5),
        "m.Ä": ("Größe.", 4),
    }


def test_a_syntax_error_is_a_finding_and_the_rest_gets_its_pages(project):
    project.write("acme/broken.py", "x = 1\nprint 'old'")
    project.write("acme/user.py", "from .broken import x\ndef f(): 'Works.'")
    before = read_tree("acme")
    assert findings(project) == [("invalid-module", 2)]
    assert "acme/broken.py:2:" in project.run("generate").stderr
    assert "Works." in Path("build/site/python/user/f/index.html").read_text("utf-8")
    assert read_tree("acme") == before
    assert not Path("build/python").exists()


def test_moving_a_module_or_breaking_a_wrapper_fails_review(project):
    project.write("acme/_loader.py", LOADERS["variable"][0])
    maths = (
        "from ._loader import lib\n__all__ = ['mix']\ndef mix(x): return lib.blend(x, lambda_=1)"
    )
    project.write("acme/maths.py", maths)
    base = project.commit()
    Path("acme/maths.py").rename("acme/algebra.py")
    assert "acme.maths" in project.run("review", "--base", base, code=1).stdout
    Path("acme/algebra.py").rename("acme/maths.py")
    project.write("ops.pbtxt", OPS.replace('"lambda"', '"weight"'))
    assert "invalid-call" in {f["rule"] for f in project.findings("review", "--base", base, code=1)}


def test_a_loader_can_be_replaced_by_generated_code_inside_the_package(project, load_api):
    project.write("acme/_loader.py", LOADERS["variable"][0])
    project.write("acme/__init__.py", "from ._loader import lib as _lib\nblend = _lib.blend")
    base = project.commit()
    project.project(OPS, config="package: acme.ops\npython: {source: acme}\nstubs: {out: .}")
    Path("acme/_loader.py").unlink()
    project.write("acme/__init__.py", "from .ops import blend")
    project.run("generate", "stubs")
    api = load_api()
    assert [api.spell(symbol.names[0]) for symbol in api.by_path.values()] == [
        "acme.blend",
        "acme.ops.acme_zero_out",
        "acme.ops.blend",
    ]
    project.run("review", "--base", base)
    project.write("layer0/defs.pbtxt", api_def("Blend", 'in_arg { name: "x" rename_to: "a" }'))
    project.write("apidefgen.yaml", Path("apidefgen.yaml").read_text().replace("[]", "[layer0]"))
    assert "acme.blend" in project.run("review", "--base", base, code=1).stdout


def test_a_base_from_before_the_package_counts_as_empty(workspace):
    base = workspace.project(OPS, config=CONFIG).commit()
    workspace.write("acme/m.py", "def f(): ...")
    assert "acme.m" in workspace.run("changelog", "--base", base).stdout


def test_the_generated_package_must_be_inside_the_source(project):
    project.project(OPS, config=f"{CONFIG}\nstubs: {{}}")
    assert "package: acme.ops" in project.run("generate", code=1).stderr


def test_a_proxy_that_has_names_of_its_own_is_not_taken_for_the_library(project):
    code = PROXY.replace(
        "        library =", "        if name == 'own': return 1\n        library ="
    )
    project.write("acme/m.py", f"{code}def f(): return lib.own")
    assert findings(project) == []


def test_a_wrapper_runs_every_op_that_has_its_functions_name(workspace, load_api):
    workspace.project(OPS + op("AcmeZeroOut", "to_zero: T", "zeroed: T", "T: type"), config=CONFIG)
    code = f"{LOADERS['variable'][0]}\ndef f(x): return lib.acme_zero_out(x)"
    workspace.write("acme/__init__.py", code)
    assert load_api().others["f"].called_ops == ("Acme>ZeroOut", "AcmeZeroOut")


def test_a_module_offers_the_imports_that_it_only_passes_on(project, load_api, write_files):
    files = {
        "_impl.py": "def f(x): ...\ndef g(): ...\ndef h(): ...",
        "facade.py": "import os\nfrom ._impl import f, g as renamed, h\nSIZE = h()",
        "marked.py": """
            from . import facade  # noqa: F401
            from ._impl import (  # pylint: disable=unused-import
                f, g)
            from ._impl import h
            def own(): g()
        """,
    }
    write_files("acme", files)
    facade, marked = ["facade.SIZE", "facade.f", "facade.renamed"], ["marked.f", "marked.own"]
    assert list(load_api().others) == ["facade", *facade, "marked", *marked]
    base = project.commit()
    project.write("acme/_impl.py", files["_impl.py"].replace("(x)", "(y)"))
    assert "acme.facade.f" in project.run("review", "--base", base, code=1).stdout


@pytest.mark.parametrize("export", ["_one = _Basics()\nrank = _one.rank", "rank = _Basics().rank"])
def test_an_exported_bound_method_is_a_function(project, load_api, export):
    code = f"class _Basics:\n    def rank(self, group=0): 'The rank.'\n{export}"
    project.write("acme/__init__.py", code)
    api = load_api()
    rank = api.others["rank"]
    assert api.brief(rank) == "acme.rank(group=0)"
    assert (rank.kind, rank.summary) == ("function", "The rank.")
    base = project.commit()
    project.write("acme/__init__.py", code.replace("group", "team"))
    rules = [each["rule"] for each in project.findings("review", "--base", base, code=1)]
    assert rules == ["parameter-renamed"]


@pytest.mark.parametrize(
    "code",
    [
        "def add(kind):\n    from . import kinds\n    setattr(kinds, kind.__name__, kind)",
        "from . import kinds\nsetattr(kinds, 'Late', int)",
        "from . import kinds\ndef add(to, name): setattr(to, name, int)\nadd(kinds, 'Late')",
    ],
)
def test_a_name_that_setattr_may_add_is_not_missing(project, write_files, code):
    user = "from .kinds import Late\nfrom .plain import Late"
    write_files("acme", {"kinds.py": "", "plain.py": "", "adding.py": code, "user.py": user})
    assert findings(project) == [("unknown-name", 2)]


def test_a_module_may_add_names_to_itself_through_a_variable(project, write_files):
    kinds = "import sys\n_own = sys.modules[__name__]\ndef add(name): setattr(_own, name, int)"
    write_files("acme", {"kinds.py": kinds, "user.py": "from .kinds import Late"})
    assert findings(project) == []


@pytest.mark.parametrize(
    "install",
    [
        "setattr(m, 'mix', _mix)",
        "m.mix = _mix",
        "def _add(): setattr(m, 'mix', _mix)\n_add()",
        "def __getattr__(name): return _mix",
    ],
)
def test_a_statement_that_installs_a_wrapper_is_not_taken_for_a_loader(project, install):
    project.write("acme/m.py", "")
    code = f"{LAZY_FUNCTION}from . import m\ndef _mix(x): return _load().blend(x, 1)\n"
    project.write("acme/__init__.py", code + install)
    base = project.commit()
    project.write("acme/__init__.py", code)
    project.run("review", "--base", base, code=1)


def test_an_assigned_namedtuple_is_a_class(project, load_api):
    code = "import collections\nSpan = collections.namedtuple('Span', ['start', 'end'])\n'A range.'"
    project.write("acme/__init__.py", code)
    api = load_api()
    span = api.others["Span"]
    assert (span.kind, span.summary) == ("class", "A range.")
    assert api.brief(span) == "acme.Span(start, end)"
    base = project.commit()
    project.write("acme/__init__.py", code.replace("'start', 'end'", "'end', 'start'"))
    rules = {each["rule"] for each in project.findings("review", "--base", base, code=1)}
    assert "parameter-moved" in rules
    project.write("acme/__init__.py", f"{code}\nSpan.__new__.__defaults__ = (0,)")
    assert "not-compared" in project.run("review", "--base", base, code=1).stdout


def test_a_doc_comment_loses_its_trailing_spaces(project, load_api):
    project.write("acme/__init__.py", "#: Above. \nA = 1\nB = 2  #: Beside. ")
    assert [each.summary for each in load_api().others.values()] == ["Above.", "Beside."]


def test_tensorflows_lazy_loader_is_an_import(project, load_api):
    project.write("acme/_impl.py", f"{LOADERS['variable'][0]}\ndef mix(x): return lib.blend(x, 1)")
    code = """
from tensorflow.python.util.lazy_loader import LazyLoader
impl = LazyLoader("impl", globals(), "acme._impl")
def f(x): return impl.mix(x)
"""
    project.write("acme/m.py", code)
    api = load_api()
    assert list(api.others) == ["m", "m.f"]
    assert (api.others["m"].unreadable, api.others["m.f"].called_ops) == ("", ("Blend",))


def test_copied_functions_are_followed_through_a_star_import(project, write_files):
    user = "from . import _ops\ndef f(x): return _ops.Blend(x=x)"
    write_files("acme", {"_loop.py": LOOP, "_ops.py": "from ._loop import *", "user.py": user})
    assert findings(project) == [("invalid-call", 2)]


@pytest.mark.parametrize(("metaclass", "is_certain"), [("abc.ABCMeta", True), ("abc.Own", False)])
def test_six_can_make_a_class_abstract(project, load_api, metaclass, is_certain):
    code = f"import abc, six\n@six.add_metaclass({metaclass})\nclass A: ..."
    project.write("acme/__init__.py", code)
    assert load_api().others["A"].is_signature_certain is is_certain


def test_the_code_to_copy_works_for_a_module_that_is_only_an_attribute(project, load_api):
    project.write("acme/_api/audio.py", "def trim(x): print('trimmed')")
    project.write("acme/__init__.py", "from ._api import audio")
    api = load_api()
    trim = api.others["audio.trim"]
    lines = api.spelling.import_line(trim, trim.names[0]), api.spelling.call(trim, trim.names[0])
    assert lines == ("from acme import audio", "audio.trim(x=...)")
    assert run_process(sys.executable, "-c", "\n".join(lines)).stdout == "trimmed\n"


def test_the_methods_of_two_objects_are_two_functions(project, load_api):
    code = "class _A:\n    def f(self): ...\n_a = _A()\n_b = _A()\na = _a.f\nb = _b.f\nc = a"
    project.write("acme/__init__.py", code)
    assert load_api().main_paths == {("c",): ("a",)}
    base = project.commit()
    project.write("acme/__init__.py", code.replace("b = _b.f", ""))
    assert "instead" not in project.run("changelog", "--base", base).stdout
