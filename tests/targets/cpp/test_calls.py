"""Runs the generated C++ on TensorFlow, under LeakSanitizer, against the Python package."""

import copy
import json
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from tests.support import import_from, run_cli, run_process
from tests.targets.cpp.calls import (
    CALLS,
    ECHOES,
    FAILURES,
    ODD_DEFAULTS,
    OVERRIDES,
    OWNERSHIP,
    PRINTED,
    Call,
)
from tests.targets.cpp.compiling import build_program, needs

HERE = Path(__file__).parent

pytestmark = needs("g++")


def statement(call):
    if call.fields:
        fields = ", ".join(f"result.{field}" for field in call.fields.split())
        body = f"auto result = {call.cpp}; return list_of({fields});"
    else:
        body = f"return json({call.cpp});"
    # The standard library has these names too.
    body = re.sub(r"\b(abs|conj|div|exp|sqrt)\(", r"tfops::\1(", body)
    return f"print([] {{ using namespace tfops; {body} }});\n"


def as_printed(result):
    """Convert a result in Python to the form that the driver prints."""
    if isinstance(result, list | tuple):
        return [as_printed(item) for item in result]

    def plain(value):
        if isinstance(value, complex):
            return [value.real, value.imag]
        return value.decode("latin-1") if isinstance(value, bytes) else value

    values = list(map(plain, np.asarray(result).ravel().tolist()))
    if result.dtype.name == "float32":
        # Python may run an op on oneDNN's kernel, which rounds differently.
        values = pytest.approx(values, rel=2e-7)
    return {"dtype": result.dtype.as_datatype_enum, "shape": list(result.shape), "values": values}


@pytest.fixture(scope="module")
def built(tmp_path_factory, corpus, tf, compile_library, blend_library):
    """Generate both bindings, and run every call in C++."""
    from tensorflow.python.eager import context

    folder = tmp_path_factory.mktemp("cpp")
    echo_library = compile_library((HERE / "echo_op.cc").read_text())
    libraries = [blend_library, echo_library.rename(folder / "echo.so")]
    library_flags = [flag for library in libraries for flag in ("--library", library)]
    run_cli("extract", *library_flags, "--out", folder / "custom.pbtxt")
    (folder / "overrides.pbtxt").write_text(OVERRIDES)
    flags = ["--ops", corpus.ops, "--ops", folder / "custom.pbtxt", "--out", folder]
    flags += ["--layer", corpus.layer("base_api"), "--layer", folder / "overrides.pbtxt"]
    run_cli("generate", "cpp", *flags)
    # Among those are old ops such as TopK, whose Python names base_api gives to their successors.
    left_out = re.findall(r"`(\w+)`", (folder / "LEFT_OUT.md").read_text())
    flags += [f"--exclude={name}" for name in left_out]
    run_cli("generate", "stubs", *flags, *library_flags, "--package", "beside_cpp")

    arguments = list(libraries)
    for name, body in {"twice": lambda x: x * 2, "halve": lambda x: x / 2}.items():
        traced = tf.function(body, autograph=False).get_concrete_function(tf.TensorSpec([4]))
        definition = copy.deepcopy(traced.function_def)
        definition.signature.name = name
        arguments.append(folder / f"{name}.pb")
        arguments[-1].write_bytes(definition.SerializeToString())
        context.ensure_initialized()
        context.context().add_function_def(definition)

    only_cpp = ["echo_attrs()", *FAILURES, *OWNERSHIP, *(f"printed({cpp})" for cpp in PRINTED)]
    calls = [*CALLS, *ECHOES, *(Call(cpp, "") for cpp in only_cpp)]
    (folder / "calls.inc").write_text("".join(map(statement, calls)))
    driver = build_program(HERE / "driver.cc", folder, "-fsanitize=address")
    done = run_process(driver, *arguments, code=None, timeout=200)
    lines = done.stdout.splitlines()
    assert len(lines) == len(calls), done.stderr

    def in_graph(build):
        with tf.Graph().as_default(), tf.compat.v1.Session() as session:
            value = session.run(build())
        return tf.constant(value)

    names = {"tf": tf, "np": np, "ops": import_from(folder, "beside_cpp"), "in_graph": in_graph}
    names["m"] = tf.constant([[1.0, 2.0], [3.0, 4.0]])
    names["v"] = tf.constant([3.0, -1.0, 2.0, 2.0])
    names["image"] = tf.reshape(tf.range(1.0, 10.0), [1, 3, 3, 1])
    return SimpleNamespace(
        printed={call.cpp: json.loads(line) for call, line in zip(calls, lines, strict=True)},
        python=lambda source: eval(source, dict(names)),
        driver=driver,
        folder=folder,
        done=done,
    )


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.cpp[:40])
def test_a_call_gives_what_python_gives(built, call):
    assert built.printed[call.cpp] == as_printed(built.python(call.python))


@pytest.mark.parametrize(
    ("cpp", "values"),
    [
        ("math::subtract_from(3, 5)", [2]),
        ("leaky_relu(v)", [3, -0.5, 2, 2]),
        ("leaky_relu(v, {.new_ = 0.25})", [3, -0.25, 2, 2]),
        ("cumsum(v, 0)", [6, 3, 4, 2]),
    ],
)
def test_overrides_hold(built, cpp, values):
    assert built.printed[cpp]["values"] == values


def as_text(attrs):
    """Return attrs as text, so that -0.0 differs from 0.0. An empty list equals no value."""
    own = {name: value for name, value in attrs.items() if not name.startswith("_")}
    assert len(own) == 14
    return {name: str(value).replace("list {\n}\n", "") for name, value in own.items()}


def echoed(tf, printed):
    return as_text(tf.compat.v1.NodeDef.FromString(bytes(printed["values"])).attr)


@pytest.mark.parametrize("call", ECHOES, ids=["given", "empty"])
def test_the_kernel_sees_the_attrs_that_python_passes(built, tf, call):
    assert echoed(tf, built.printed[call.cpp]) == echoed(tf, as_printed(built.python(call.python)))


def test_defaults_reach_the_kernel_exactly(built, tf):
    from google.protobuf import text_format
    from tensorflow.core.framework.op_def_pb2 import OpList

    ops = text_format.Parse((built.folder / "custom.pbtxt").read_text(), OpList()).op
    (echo,) = (op for op in ops if op.name == "EchoAttrs")
    defaults = {attr.name: attr.default_value for attr in echo.attr}
    for name, text in ODD_DEFAULTS.items():
        defaults[name] = text_format.Parse(text, tf.compat.v1.AttrValue())
    assert echoed(tf, built.printed["echo_attrs()"]) == as_text(defaults)


@pytest.mark.parametrize(("cpp", "message"), FAILURES.items(), ids=lambda text: text[:30])
def test_a_failure_throws(built, cpp, message):
    assert message in built.printed[cpp]["error"]
    assert built.printed[cpp]["code"] != 0


@pytest.mark.parametrize(("cpp", "value"), OWNERSHIP.items(), ids=range(len(OWNERSHIP)))
def test_who_owns_a_handle_or_a_resource(built, cpp, value):
    assert built.printed[cpp] == value


@pytest.mark.parametrize(("cpp", "text"), PRINTED.items(), ids=lambda text: text[:30])
def test_printing(built, cpp, text):
    assert built.printed[f"printed({cpp})"] == text


def test_nothing_leaks(built):
    assert built.done.returncode == 0, built.done.stderr
    assert "detected memory leaks" in run_process(built.driver, "--leak", code=1).stderr
