"""Calls in C++ and in Python that must give the same values, and calls that must fail."""

from typing import NamedTuple

from tests.support import api_def

#: Defaults for EchoAttrs that are hard to write in C++.
ODD_DEFAULTS = {
    "s": r's: "a\000\3771\"\\??/\n"',
    "i": "i: -9223372036854775808",
    "t": "type: DT_HALF",
    "shape": "shape { unknown_rank: true }",
    "floats": "list { f: [0.123456789, -0.0, 1e-45, 3.4028235e38, 1e10, -inf, nan] }",
    "shapes": "list { shape: [{}, { dim { size: -1 } dim { size: 2 } }, { unknown_rank: true }] }",
    "funcs": 'list { func { name: "twice" attr { key: "k" value { i: 1 } } } }',
}

#: Goes on top of TensorFlow's base_api.
OVERRIDES = "".join(
    [
        api_def("Sub", 'arg_order: ["y", "x"]', 'endpoint { name: "math.SubtractFrom" }'),
        api_def(
            "LeakyRelu",
            "visibility: VISIBLE",
            'attr { name: "alpha" rename_to: "new" default_value { f: 0.5 } }',
        ),
        api_def("Cumsum", 'attr { name: "reverse" default_value { b: true } }'),
        api_def("MirrorPad", 'attr { name: "mode" default_value { s: "SYMMETRIC" } }'),
        api_def("TopKV2", 'attr { name: "sorted" rename_to: "options" }'),
        api_def("Unique", 'out_arg { name: "y" rename_to: "errno" }'),
        api_def("Unpack", 'attr { name: "num" rename_to: "options" default_value { i: 2 } }'),
        api_def("Split", 'arg_order: ["value", "split_dim"]'),
        api_def(
            "EchoAttrs",
            *(f'attr {{ name: "{n}" default_value {{ {v} }} }}' for n, v in ODD_DEFAULTS.items()),
        ),
        api_def("Mul", "visibility: SKIP"),
        api_def("Square", "visibility: HIDDEN"),
        api_def("Neg", 'endpoint { name: "std.delete" }'),
        *(
            api_def(name, "visibility: VISIBLE", f'endpoint {{ name: "{name}" }}')
            for name in ("Case", "If", "PartitionedCall", "VarHandleOp", "DecodeProtoV2")
        ),
    ]
)


class Call(NamedTuple):
    cpp: str
    python: str
    #: The fields of the result, where it is a struct.
    fields: str = ""


def same(call, fields=""):
    return Call(call, f"ops.{call}", fields)


LONG = "longer than what a TF_TString holds without allocating"

CALLS = [
    # Tensors of every element type
    *(
        Call(f"add_v2(Tensor({cpp}{{3}}), {cpp}{{4}})", f"ops.add_v2(np.{dtype}(3), np.{dtype}(4))")
        for cpp, dtype in [
            *((f"std::{u}int{n}_t", f"{u}int{n}") for u in ("", "u") for n in (8, 16, 32, 64)),
            ("double", "float64"),
        ]
    ),
    Call("abs(-3LL)", "ops.abs(np.int64(-3))"),
    Call("conj(std::complex<float>(1, 2))", "ops.conj(np.complex64(1 + 2j))"),
    Call("sqrt(std::complex<double>(-4, 0))", "ops.sqrt(np.complex128(-4))"),
    Call("logical_not({true, false})", "ops.logical_not([True, False])"),
    Call(f'string_upper({{std::string("{LONG}")}})', f'ops.string_upper(["{LONG}"])'),
    Call('identity(std::string("a\\0\\377", 3))', 'ops.identity(b"a\\0\\377")'),
    Call("identity(std::vector<std::string>{})", "ops.identity(tf.constant([], tf.string))"),
    Call("shape(Tensor(std::vector<float>{}, {2, 0}))", "ops.shape(tf.zeros([2, 0]))"),
    Call("reshape(v, {2, -1})", "ops.reshape(v, [2, -1])"),
    *map(same, ["exp(m)", "softmax(m)", "sum(m, 0)", "range(1, 9, 3)", "greater(m, m)"]),
    *map(same, ["matrix_inverse(m)", 'string_length("hello")', "gather_v2(v, 2, 0)"]),
    # Braces mean one dimension
    Call('identity({"w"})', 'ops.identity(["w"])'),
    Call('string_upper({"a", "bc"})', 'ops.string_upper(["a", "bc"])'),
    Call("reshape({7}, {})", "ops.reshape([7], [])"),
    Call("identity_n({{}, {1}, 1})", 'ops.identity_n([tf.zeros([0], "int32"), [1], 1])'),
    Call("const_({1}, TF_INT32)", "tf.constant([1])"),
    Call("Variable({1.5f}).value()", "tf.constant([1.5])"),
    # Operators. The overrides skip Mul, and rename Sub and Neg.
    *(Call(each, each) for each in ["m + m * m", "2 - m / 4.0", "-v", "1.5 * v - 1"]),
    Call("m * Tensor{2.0f, 3.0f}", "m * [2.0, 3.0]"),
    Call('Tensor("a") + "b"', 'tf.constant("a") + "b"'),
    Call("Tensor(std::uint8_t{5}) * 3", 'tf.constant(5, "uint8") * 3'),
    Call("Tensor{-7, 7} / 2", "tf.truncatediv([-7, 7], 2)"),
    Call("Tensor{-7, 7} % 2", "tf.truncatemod([-7, 7], 2)"),
    Call("[] { Tensor t = v; t += v; t *= 3; t -= 1; t /= 2; return t; }()", "(v * 6 - 1) / 2"),
    # Variables
    Call(
        "[] { Variable a(v), b(v), copy = a; Tensor before = a; copy.assign_add(v);"
        " b.assign(-a); b.assign_sub(v); return identity_n({before, a, b, 2 * a + b}); }()",
        "[v, v * 2, v * -3, v]",
    ),
    Call("resource_gather(Variable(v).resource(), 1, TF_FLOAT)", "v[1]"),
    # Attrs of every kind
    Call("mat_mul(m, m, {.transpose_a = true})", "ops.mat_mul(m, m, transpose_a=True)"),
    Call("cast(cast(v, TF_HALF), TF_INT32)", 'ops.cast(ops.cast(v, "half"), "int32")'),
    Call("arg_max(v, 0, {.output_type = TF_INT32})", 'ops.arg_max(v, 0, output_type="int32")'),
    Call("lrn(image, {.depth_radius = 1, .bias = 0.3})", "ops.lrn(image, 1, bias=0.3)"),
    Call('as_string(7, {.width = 3, .fill = "0"})', 'ops.as_string(7, width=3, fill="0")'),
    Call("ensure_shape(m, {2, -1})", "ops.ensure_shape(m, [2, None])"),
    Call("ensure_shape(m, Shape::unknown())", "ops.ensure_shape(m, None)"),
    Call("bucketize(v, {0, 2.5})", "ops.bucketize(v, [0, 2.5])"),
    Call("squeeze(image, {.axis = {0}})", "ops.squeeze(image, axis=[0])"),
    Call(
        'avg_pool(image, {1, 2, 2, 1}, {1, 1, 1, 1}, "VALID")',
        'ops.avg_pool(image, [1, 2, 2, 1], [1, 1, 1, 1], "VALID")',
    ),
    Call("const_(m, TF_FLOAT)", 'in_graph(lambda: ops.const(m.numpy(), "float32"))'),
    Call(
        'image_summary("tag", div(Tensor(std::vector<float>(4), {1, 1, 1, 4}), 0.0f))',
        'in_graph(lambda: ops.image_summary("tag", tf.fill([1, 1, 1, 4], np.nan)))',
    ),
    Call(
        'partitioned_call({v}, {TF_FLOAT}, "twice")',
        'ops.partitioned_call([v], ["float32"], "twice")',
    ),
    Call(
        'if_(false, {v}, {TF_FLOAT}, "twice", "halve", {.output_shapes = {{4}}})',
        'ops.if_(False, [v], ["float32"], "twice", "halve", [[4]])',
    ),
    Call(
        'case_(1, {v}, {TF_FLOAT}, {"twice", "halve"})',
        'ops.case(1, [v], ["float32"], ["twice", "halve"])',
    ),
    # Lists of inputs
    Call("add_n({m, m, m})", "ops.add_n([m, m, m])"),
    Call("concat({m, m}, 1)", "ops.concat([m, m], 1)"),
    Call("stack({v, v}, {.axis = 1})", "ops.stack([v, v], axis=1)"),
    Call('string_join({"a", "b"}, {.separator = "-"})', 'ops.string_join(["a", "b"], "-")'),
    Call("dynamic_stitch({1, 0}, {5.0f, 6.0f})", "ops.dynamic_stitch([1, 0], [5.0, 6.0])"),
    Call('string_format({}, {.template_ = "none"})', 'ops.string_format([], template="none")'),
    # Lists of outputs, several outputs, and none
    Call('identity_n({v, "a", 1})', 'ops.identity_n([v, "a", 1])'),
    Call("shape_n({v, m})", "ops.shape_n([v, m])"),
    Call('decode_csv("1,x", {{0}, {std::string()}})', 'ops.decode_csv("1,x", [[0], [""]])'),
    same("unique_with_counts(v)", "y idx count"),
    same("svd(m)", "s u v"),
    Call("merge({v})", "ops.merge([v])", "output value_index"),
    Call(
        'parse_single_example("", {{1.5f}}, 1, {"a"}, {"b"}, {TF_INT64}, {{1}})',
        'ops.parse_single_example("", [[1.5]], 1, ["a"], ["b"], ["int64"], [[1]])',
        "sparse_indices sparse_values sparse_shapes dense_values",
    ),
    Call(
        'parse_single_example("", {}, 0, {}, {}, {}, {})',
        'ops.parse_single_example("", [], 0, [], [], [], [])',
        "sparse_indices sparse_values sparse_shapes dense_values",
    ),
    Call("(no_op(), assert_(true, {v}), v)", "ops.no_op() or ops.assert_(True, [v]) or v"),
    # Resources and variants
    Call(
        "[] { auto r = var_handle_op(TF_FLOAT, {4}); assign_variable_op(r, v);"
        " assign_add_variable_op(r, v); return read_variable_op(r, TF_FLOAT); }()",
        "ops.assign_variable_op(r := ops.var_handle_op('float32', [4]), v)"
        " or ops.assign_add_variable_op(r, v) or ops.read_variable_op(r, 'float32')",
    ),
    Call(
        "tensor_list_length(tensor_list_from_tensor(m, -1))",
        "ops.tensor_list_length(ops.tensor_list_from_tensor(m, -1))",
    ),
    # The overrides
    Call("math::subtract_from(3, 5)", "ops.math.subtract_from(3, 5)"),
    same("leaky_relu(v)"),
    Call("leaky_relu(v, {.new_ = 0.25})", "ops.leaky_relu(v, new=0.25)"),
    same("cumsum(v, 0)"),
    Call("mirror_pad(v, reshape({1, 2}, {1, 2}))", "ops.mirror_pad(v, [[1, 2]])"),
    Call("top_k(v, 2, {.options = true})", "ops.top_k(v, 2, options=True)", "values indices"),
    same("unique(v)", "errno_ idx"),
    same("unstack(m)"),
    same("split(v, 0, 2)"),
    Call("internal::square(v)", "ops._internal.square(v)"),
    Call("std_::delete_(v)", "ops.std.delete(v)"),
    # The tutorial's op
    Call("acme_blend({v, v}, {.lambda = 0.5})", "ops.acme_blend([v, v], 0.5)", "blend peak"),
]

#: These give NodeDefs, whose attrs must be equal.
ECHOES = [
    Call(
        'echo_attrs({.s = "", .i = 1LL << 40, .f = -0.0, .b = true, .t = TF_BOOL, .shape = {},'
        ' .func = "halve", .strings = {"", "x"}, .ints = {1, -2}, .floats = {0.1},'
        " .bools = {false, true, true}, .types = {TF_INT8}, .shapes = {{2, 3}, {0}},"
        ' .funcs = {"twice", "halve"}})',
        'ops.echo_attrs("", 1 << 40, -0.0, True, "bool", [], "halve", ["", "x"], [1, -2], [0.1],'
        ' [False, True, True], ["int8"], [[2, 3], [0]], ["twice", "halve"])',
    ),
    Call(
        "echo_attrs({.strings = {}, .ints = {}, .floats = {}, .bools = {}, .types = {},"
        " .shapes = {}, .funcs = {}})",
        "ops.echo_attrs(strings=[], ints=[], floats=[], bools=[], types=[], shapes=[], funcs=[])",
    ),
]

#: Each with a part of its error's message.
FAILURES = {
    "mat_mul(m, reshape(v, {4, 1}))": "Matrix size-incompatible: In[0]: [2,2], In[1]: [4,1]",
    "add_v2(m, 1)": "was expected to be a float tensor but is a int32 tensor",
    "add_n({m, 1})": "was expected to be a float tensor but is a int32 tensor",
    "add_n({})": "'T'",
    "dynamic_stitch({0, 1, 2}, {1})": "the lists that share 'N' must be equally long",
    'mirror_pad(v, v, {.mode = "WRAP"})': "not in the list of allowed values",
    "split(v, 0, -1)": "Split: 'num_split' cannot be -1",
    "split(v, 0, 3)": "should evenly divide",
    f'(assert_(false, {{"{LONG}"}}), v)': f"assertion failed: [{LONG}]",
    "[] { Tensor a = 1, b = std::move(a); return exp(a); }()": "this tensor was moved from",
    "Tensor(1) * 0.5": "cannot convert 0.500000 to TF_INT32",
    "Tensor(std::uint8_t{1}) + 256": "cannot convert 256 to TF_UINT8",
    "Tensor(1u) + -1": "cannot convert -1 to TF_UINT32",
    "Tensor(1) / 0": "division by zero",
    "(Variable(v).assign(m), v)": "the variable is TF_FLOAT [4], but the value is TF_FLOAT [2, 2]",
    "(Variable(1).assign_add(1.0), v)": "is TF_INT32 [], but the value is TF_DOUBLE []",
    "(Runtime::configure({.inter_op_threads = 7}), v)": "the runtime already has other settings",
    "(Runtime::configure({.intra_op_threads = -1}), v)": "cannot be negative",
    "Tensor(std::vector<int>{1, 2, 3}, {2, 2})": "room for 4 values, but 3 are given",
    "Tensor(std::vector<int>{1}, {-1, -1})": "cannot have a size of -1",
    "Tensor(std::vector<int>{}, {1LL << 62, 4, 0})": "cannot have a size of 4",
    "Tensor(std::vector<int>{1}, std::vector<std::int64_t>(300, 1))": "at most 254 dimensions",
    "v.to_vector<int>()": "the tensor holds TF_FLOAT, not TF_INT32",
    "v.item<float>()": "the tensor has 4 values, not 1",
    '(load_library("absent.so"), v)': "absent.so",
}


def two_resources(make, fill, read):
    """Return C++ that makes two resources, fills both differently, and reads the first."""
    steps = f"auto a = {make}, b = {make}; {fill % ('a', 1)}; {fill % ('b', 2)};"
    return f"[] {{ {steps} return {read}.item<int>(); }}()"


VARIABLE = "assign_variable_op(%s, %d)", "read_variable_op(a, TF_INT32)"
TABLE = "lookup_table_insert(%s, {7}, {%d})", "lookup_table_find(a, {7}, 0)"
QUEUE = "queue_enqueue(%s, {%d})", "queue_size(a)"

#: Expressions about tensors and resources, each with its value.
OWNERSHIP = {
    "[] { Tensor a = 7, b; b = a; a = 8; return b.item<int>(); }()": 7,
    "[] { Tensor a = 7; Tensor b = std::move(a); a = b; return a.item<int>(); }()": 7,
    f'[] {{ Tensor a; {{ a = identity("{LONG}"); }} return a.item<std::string>(); }}()': LONG,
    "[] { Tensor a; std::thread([&] { a = add_v2(1, 2); }).join(); return a.item<int>(); }()": 3,
    "Tensor(0).shape()": [],
    two_resources("var_handle_op(TF_INT32, {})", *VARIABLE): 1,
    two_resources('var_handle_op(TF_INT32, {}, {.shared_name = "w"})', *VARIABLE): 2,
    two_resources("mutable_hash_table(TF_INT32, TF_INT32)", *TABLE): 1,
    two_resources(
        "mutable_hash_table(TF_INT32, TF_INT32, {.use_node_name_sharing = true})", *TABLE
    ): 2,
    two_resources("fifo_queue({TF_INT32})", *QUEUE): 1,
}

#: Values, each with what `<<` writes for it.
PRINTED = {
    "m / 8": "TF_FLOAT [2, 2] [[0.125, 0.25], [0.375, 0.5]]",
    "Variable(true)": "TF_BOOL [] true",
    "Tensor{std::int8_t{65}}": "TF_INT8 [1] [65]",
    "cast(v, TF_HALF)": "TF_HALF [4] [3, -1, 2, 2]",
    "Tensor(std::complex<float>(1, 2))": "TF_COMPLEX64 [] (1,2)",
    r'Tensor{"a\"\n\377"}': r'TF_STRING [1] ["a\"\x0a\xff"]',
    "Tensor(std::string(61, 'x'))": f'TF_STRING [] "{"x" * 60}"...',
    "Tensor(std::vector<int>{}, {1 << 30, 0})": "TF_INT32 [1073741824, 0] []",
    "Variable(1).resource()": "TF_RESOURCE []",
    "reshape(range(0, 202, 1), {2, -1})": (
        "TF_INT32 [2, 101] [[0, 1, 2, ..., 98, 99, 100], [101, 102, 103, ..., 199, 200, 201]]"
    ),
    "Tensor(printed(fill(std::vector<int>(20, 2), 0)).size() < 700)": "TF_BOOL [] true",
}
