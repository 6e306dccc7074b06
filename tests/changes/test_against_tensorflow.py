"""Verdicts on random OpDefs and edits of them, held to those of TensorFlow's own C++."""

import ctypes
import inspect
import random
from collections import Counter
from copy import deepcopy
from pathlib import Path

import pytest

from apidefgen.config.settings import Settings
from apidefgen.lint.run import lint_project
from apidefgen.model import GRAPH_VERSION
from apidefgen.project.comparison import Comparison
from apidefgen.project.loading import load_project
from apidefgen.review.run import review_change
from tests.oracle import parse_op_list
from tests.support import ROOT, MemoryFiles, api_def, op

ATTRS = {
    "T": ["type", "type in type: [DT_FLOAT]", "type in type: [DT_FLOAT, DT_INT32]"],
    "U": ["type", "type = type: DT_FLOAT", "type = type: DT_INT32"],
    "N": ["int >= 0", "int >= 1", "int >= 1 = i: 1", "int >= 1 = i: 2", "int >= 0 = i: 0"],
    "Ts": ["list(type)", "list(type) >= 1", "list(type) = list { type: [DT_FLOAT, DT_FLOAT] }"],
    "k": ["int", "int >= -1", "int >= 2", "int = i: 2", "int = i: 3", "float", "list(int)"],
    "s": ["string", "string in s: ['a']", "string in s: ['b', 'a']", "string in s: ['a'] = s: 'a'"],
}
TYPES = ["float", "int32", "T", "U", "N * float", "N * T", "*Ts", "ref float"]


@pytest.fixture(scope="module")
def objection(compile_library):
    """Calls a function of tensorflow_checks.cc with OpLists of one op each."""
    checks = ctypes.CDLL(str(compile_library((ROOT / "tests/tensorflow_checks.cc").read_text())))

    def call(name, *op_lists):
        function = getattr(checks, name)
        function.restype = ctypes.c_char_p
        serialized = [parse_op_list(text).op[0].SerializeToString() for text in op_lists]
        arguments = [part for each in serialized for part in (each, len(each))]
        return function(*arguments, *[GRAPH_VERSION] * (name == "Compare")).decode()

    return call


def project_of(ops):
    return load_project(Settings(ops=(Path("ops.pbtxt"),)), MemoryFiles({"ops.pbtxt": ops}))


def random_op(rng):
    def args(*names):
        return [[name, rng.choice(TYPES)] for name in names[: rng.randint(0, 2)]]

    attrs = {name: rng.choice(forms) for name, forms in ATTRS.items()}
    kept = {name for name in ATTRS if rng.random() < 0.3}
    return {"in": args("a", "b"), "out": args("y", "z"), "attrs": attrs, "kept": kept, "extra": ""}


def edited(spec, rng):
    spec = deepcopy(spec)
    for _ in range(rng.randint(1, 2)):
        args, attr = spec[rng.choice(["in", "out"])], rng.choice(list(ATTRS))
        match rng.randrange(12):
            case 0:
                args.insert(
                    rng.randint(0, len(args)), [f"new{rng.randrange(999)}", rng.choice(TYPES)]
                )
            case 1 if args:
                args.remove(rng.choice(args))
            case 2 | 3 if args:
                rng.choice(args)[1] = rng.choice(TYPES)
            case 4 if args:
                rng.choice(args)[0] += "2"
            case 5:
                args.reverse()
            case 6 | 7:
                spec["kept"] ^= {attr}
            case 8:
                spec["extra"] = f"deprecation {{ version: {GRAPH_VERSION + rng.randint(-1, 1)} }}"
            case _:
                spec["attrs"][attr] = rng.choice(ATTRS[attr])
    return spec


def as_text(spec):
    words = {word.strip("*") for _, kind in spec["in"] + spec["out"] for word in kind.split()}
    attrs = [
        f"{name}: {form}" for name, form in spec["attrs"].items() if name in words | spec["kept"]
    ]
    inputs, outputs = (", ".join(map(": ".join, spec[group])) for group in ("in", "out"))
    return op("A", inputs, outputs, *attrs, extra=spec["extra"])


def test_stored_graphs_are_hurt_exactly_when_tensorflow_says_so(objection):
    rng, verdicts = random.Random(1), Counter()
    for _ in range(3000):
        spec = random_op(rng)
        old, new = as_text(spec), as_text(edited(spec, rng))
        findings = review_change(Comparison(project_of(old), project_of(new))).findings
        ours = {each.rule for each in findings if each.breaks_graphs}
        theirs = objection("Compare", old, new)
        if ours == {"parameter-moved"} and not theirs:
            # TensorFlow compares inputs by type alone. To swap two of one type is worse, not safe.
            verdicts["swapped"] += 1
            continue
        assert bool(ours) == bool(theirs), f"{old}\n{new}\n{ours}\n{theirs}"
        verdicts[bool(ours)] += 1
    assert min(verdicts[True], verdicts[False]) > 1000
    assert verdicts["swapped"] < 30


@pytest.mark.parametrize(
    "text",
    [
        op("lower"),
        op("_lower"),
        op("A>b"),
        op("A>B_2"),
        op("A", "x: float", "x: float"),
        op("A", "", "k: float", "k: int"),
        op("A", "x: N * float", "", "N: int"),
        op("A", "x: N * float", "", "N: int >= -1"),
        op("A", "x: N * float", "", "N: int >= 0"),
        op("A", "x: N * *Ts", "", "N: int >= 0", "Ts: list(type)"),
        op("A", extra='input_arg { name: "x" type: DT_FLOAT_REF }'),
        op("A", extra='attr { name: "k" type: "int" minimum: 1 }'),
        *(op("A", "", "", f"k: {form}") for form in ("float >= 1", "list(int) >= -1", "int >= -1")),
        *(
            op("A", "", "", f"{name}: int")
            for name in (
                "float",
                "half",
                "float16",
                "string",
                "int32_ref",
                "variant",
                "invalid",
                "int",
            )
        ),
    ],
)
def test_lint_warns_of_exactly_the_op_defs_that_tensorflow_would_not_register(objection, text):
    rules = {found.rule for found in lint_project(project_of(text))}
    assert "invalid-op" not in rules
    assert ("unregistrable-op" in rules) == bool(objection("Validate", text))


def test_tensorflows_whole_registry_is_accepted(workspace, tf):
    from tensorflow.python.client import pywrap_tf_session as session

    workspace.write("all.pb", session.TF_GetBuffer(session.TF_GetAllOpList()))
    assert tf.version.GRAPH_DEF_VERSION >= GRAPH_VERSION
    rules = {each["rule"] for each in workspace.findings("lint", "--ops", "all.pb", code=None)}
    assert not rules & {"invalid-op", "unregistrable-op", "invalid-name"}
    workspace.write("hide.pbtxt", api_def("_Send", "visibility: HIDDEN"))
    package = workspace.package("--ops", "all.pb", "--layer", "hide.pbtxt", "--only", "_Send")

    class Sender:
        send = package._internal._send  # Python would look `__send` up as `_Sender__send`.

    assert "tensor_name" in inspect.signature(Sender.send).parameters
