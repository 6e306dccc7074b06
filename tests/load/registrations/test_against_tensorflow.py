"""The reader of registrations against TensorFlow's builder, its ops and a compiler."""

import ctypes

import pytest
from google.protobuf import text_format
from hypothesis import example, given, settings
from hypothesis import strategies as st

from apidefgen.load.op_lists import read_op_list
from apidefgen.load.registrations.op_list import encode_op_list
from apidefgen.load.registrations.strings import TENSORFLOW_HELPERS
from apidefgen.schema import new_message
from apidefgen.usage.runtimes.table import newest_release, releases
from tests.load.registrations.support import as_registration, literal, read

# The C API's `TF_RegisterOpDefinition` calls the same builder, but ends the process at an error.
BUILDER = """
#include "tensorflow/core/framework/op_def_builder.h"
#include "tensorflow/core/framework/op_def_util.h"

extern "C" int build(const char* name, const char* methods, const char** specs, char* out) {
  tensorflow::OpDefBuilder builder(name);
  for (; *methods; ++methods, ++specs) {
    if (*methods == 'A') builder.Attr(*specs);
    if (*methods == 'I') builder.Input(*specs);
    if (*methods == 'O') builder.Output(*specs);
    if (*methods == 'D') builder.Doc(*specs);
  }
  tensorflow::OpRegistrationData data;
  if (!builder.Finalize(&data).ok() || !tensorflow::ValidateOpDef(data.op_def).ok()) return -1;
  tensorflow::OpList list;
  *list.add_op() = data.op_def;
  return list.SerializeAsString().copy(out, 1 << 16);
}
"""


def words(text):
    return st.sampled_from(text.split("|"))


def joined(*parts):
    strategies = (st.just(part) if isinstance(part, str) else part for part in parts)
    return st.tuples(*strategies).map("".join)


def mostly(usual, rare):
    return st.integers(0, 11).flatmap(lambda draw: rare if draw == 11 else usual)


SPACE = words("| | |  |\n|\t")
DTYPES = mostly(
    words("float|float32|double|half|float16|int32|int64|string|bool|resource|variant|qint8|int4"),
    words("Float|int|float_ref|float8_e5m2|invalid|DT_FLOAT|"),
)
SETS = words("numbertype|realnumbertype|quantizedtype|numerictype|realnumerictype")
STRINGS = mostly(
    words(r"""'a'|"a"|'b'|''|'a,b}'|'\n\x41\101'|"it's"|'\''|'é'|'\u00e9'|'#'"""),
    words(r"""a|'a|'\q'|'a' 'b'|'\400'|'\x41B'|'\ud800'"""),
)
VALUES = {
    "string": STRINGS,
    "int": mostly(
        words("0|1|2|-1|010|+3|9223372036854775807"),
        words("00|0x10|1.0|1e3|9223372036854775808|- 1|true|"),
    ),
    "float": mostly(
        words("0|1.5|-0.0|.5|5.|1e-4|1E+3|inf|-inf|Infinity|nan|0.1|1e39|1e-50|01.5|+1"),
        words("1.0f|0x10|0x1p3|00.1|e|1e|--1|.|"),
    ),
    "bool": mostly(words("true|false|True|False|1|0"), words("t|TRUE|2|01|truer")),
    "type": mostly(
        words("DT_FLOAT|DT_INT32|DT_QINT8|1|3"), words("float|DT_INVALID|DT_FLOAT_REF|0|99|-1|DT_X")
    ),
    "shape": mostly(
        words("{}|<>|{ unknown_rank: true }|{ dim { size: 2 } dim: { size: -1 } }"),
        words("[1]|{ dim { size: 1 }, dim {} }|{ size: 1 }|{|{ dim { size: 1; } }"),
    ),
    "tensor": words("{}|{ dtype: DT_INT32 int_val: 5 }|{ dtype: DT_FLOAT float_val: [1, 2] }"),
    "func": words("{}|{ name: 'f' }"),
}


def some(items, least=0):
    listed = st.lists(joined(items, SPACE), min_size=least, max_size=3).map(", ".join)
    return joined(SPACE, listed, mostly(st.just(""), st.just(",")))


@st.composite
def attr_specs(draw):
    kind = draw(st.sampled_from(list(VALUES)))
    spelled = mostly(st.just(kind), words("int32|any|list|Type|"))
    if kind == "type":
        spelled |= SETS | joined("{", some(DTYPES | SETS, 1), "}")
    if kind == "string":
        spelled |= joined("{", some(STRINGS, 1), "}")
    value = mostly(VALUES[kind], st.one_of(*VALUES.values()))
    minimum = joined(">=", SPACE, mostly(words("0|1|2|-1"), words("|x|1.5|+1")), SPACE)
    if is_list := draw(st.booleans()):
        spelled = joined("list", SPACE, "(", SPACE, spelled, SPACE, ")")
        value = mostly(joined("[", some(value), "]"), value)
    nothing = st.just("")
    minimum = nothing | minimum if is_list or kind == "int" else mostly(nothing, minimum)
    default = nothing | joined("=", SPACE, value, SPACE, mostly(nothing, words("# c|;|x")))
    name = mostly(words("a|b|Tc|d_1"), words("_a|1a|float|int32_ref|a b| a|T|x"))
    return draw(joined(name, SPACE, ":", SPACE, spelled, SPACE, minimum, default))


def arg_specs(names):
    element = mostly(DTYPES | words("T|L"), words("N|a|b|Missing"))
    typed = element | joined(mostly(st.just("N"), words("T|a|2|M")), SPACE, "*", SPACE, element)
    referred = joined("Ref", SPACE, "(", SPACE, typed, mostly(st.just(")"), st.just("")))
    name = mostly(words(names), words("X|xY|_x|a|x|"))
    return joined(name, SPACE, ":", SPACE, typed | referred, SPACE)


DOC_LINES = mostly(
    words(
        "||Text.|  Indented. |    More.|\tTab.|T: Its type.|N :|L:  Two: parts|  x: Not a name|é"
    ),
    words("Note: this|x: An input.|z: An output.|http://example.org"),
)
DOCS = st.lists(DOC_LINES, max_size=8).map("\n".join)
CALLS = st.lists(
    st.tuples(st.just("Attr"), attr_specs())
    | st.tuples(st.just("Attr"), attr_specs())
    | st.tuples(st.just("Input"), arg_specs("x|y|w_1"))
    | st.tuples(st.just("Output"), arg_specs("z|out"))
    | st.tuples(st.just("Doc"), DOCS),
    min_size=1,
    max_size=3,
)
NAMES = mostly(words("Op|Acme>Op|Op_2"), words("op|Acme>op|Op!|Acme>|"))
USUAL_ATTRS = [("Attr", "T: type"), ("Attr", "N: int"), ("Attr", "L: list(type)")]


@pytest.fixture(scope="module")
def tensorflow_build(compile_library):
    library = ctypes.CDLL(str(compile_library(BUILDER)))

    def build(name, calls):
        out = ctypes.create_string_buffer(1 << 16)
        specs = (ctypes.c_char_p * len(calls))(*(spec.encode() for _, spec in calls))
        methods = "".join(method[0] for method, _ in calls)
        size = library.build(name.encode(), methods.encode(), specs, out)
        return None if size < 0 else read_op_list("built.pb", out.raw[:size]).ops[0]

    return build


@pytest.mark.slow
@settings(max_examples=1000, deadline=None)
@given(name=NAMES, calls=CALLS)
@example(name="Op", calls=[("Attr", "a: list(type) = [DT_INT32 ]")])
@example(name="Op", calls=[("Attr", "a: int = 0 stray")])
def test_random_specs_mean_what_they_do_to_tensorflow(tensorflow_build, name, calls):
    calls = [*USUAL_ATTRS, *calls]
    chain = "".join(f".{method}({literal(spec)})" for method, spec in calls)
    registry = read(f'REGISTER_OP("{name}"){chain};')
    expected = tensorflow_build(name, calls)
    assert registry.ops.get(name) == expected
    assert {found.rule for found in registry.diagnostics} == (set() if expected else {"invalid-op"})


def test_the_corpus_survives_being_printed_and_read_back(corpus):
    op_list = text_format.Parse(corpus.ops.read_text(), new_message("OpList"))
    registry = read("".join(map(as_registration, op_list.op)))
    assert registry.diagnostics == ()
    assert len(registry.ops) == len(op_list.op) > 1500
    read_back = type(op_list).FromString(encode_op_list(registry.registrations, binary=True))
    for original, ours in zip(
        sorted(op_list.op, key=lambda op: op.name), read_back.op, strict=True
    ):
        for arg in original.output_arg:
            arg.ClearField("experimental_full_type")  # A C++ function computes it.
        assert ours == original


@pytest.mark.parametrize("release", releases())
def test_the_named_sets_are_those_of_each_release(release):
    uses = {"BiasAdd": "numbertype", "Less": "realnumbertype", "Dequantize": "quantizedtype"}
    source = "".join(f'REGISTER_OP("{op}").Attr("T: {name}");' for op, name in uses.items())
    ours, theirs = read(source, runtime=f"{release}.1").ops, releases()[release].ops
    for op in uses:
        assert ours[op].attrs["T"].allowed == theirs[op].attrs["T"].allowed


def test_the_named_sets_are_by_default_those_of_the_newest_release():
    ours = read('REGISTER_OP("A").Attr("T: numbertype");').ops["A"]
    assert ours.attrs["T"] == newest_release().ops["BiasAdd"].attrs["T"]


@pytest.mark.slow
def test_a_file_with_macros_and_helpers_equals_its_compiled_library(compile_library, workspace):
    helpers = "".join(
        f'REGISTER_OP("Uses{name}").Attr(tensorflow::{name}());\n' for name in TENSORFLOW_HELPERS
    )
    source = r"""
        #include "tensorflow/core/framework/op.h"
        #include "tensorflow/core/util/mirror_pad_mode.h"
        #include "tensorflow/core/util/padding.h"
        #include "tensorflow/core/util/tensor_format.h"
        #define UNARY(...) Input("x: T").Output("y: T").Attr("T: {" #__VA_ARGS__ "}")
        #define NAMED(a, b) REGISTER_OP(QUOTED(a##b))
        #define QUOTED(text) #text
        namespace acme { constexpr char kAxis[] = "axis"; const int kLeast = 2; }
        NAMED(Acme, Scale).UNARY(float,   numbertype).SetIsCommutative().SetDoNotOptimize()
            .Attr(absl::StrCat(acme::kAxis, ": int >= ", acme::kLeast))
            .Attr(std::string("mode: {'a\\tb', \"c\"}") + " = 'c'")
            .Deprecated(9999, "Use " /* another */ "\x41ny.")
            .Doc(R"doc(
        Scales "x" // really.
        )doc" "\ny: The result,\n  scaled.");
    """
    workspace.write("ops.cc", source + helpers)
    library = compile_library(source + helpers)
    compiled = workspace.run("extract", "--library", library).stdout.partition("\n")[2]
    assert workspace.run("extract", "--op-source", "ops.cc").stdout == compiled

    workspace.write("apidefgen.yaml", f"op_sources: ops.cc\nlibraries: {library}\n")
    workspace.write("ops.cc", source.replace("kLeast = 2", "kLeast = 3") + helpers)
    stale = workspace.run("extract", "--check", code=1)
    assert "The build differs from the C++ in AcmeScale: build again" in stale.stderr
