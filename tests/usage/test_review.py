"""Which models a change hits."""

import json

import pytest

from tests.extract.kernel_lists import kernel, note
from tests.support import op
from tests.usage.graphs import FLOAT, function, library, node

INT = "type: DT_INT32"
TYPES = "T: type in type: [DT_FLOAT, DT_INT32] = type: DT_FLOAT"
K = "k: int >= 1 = i: 1"
MODELS = {
    "stripped": node("a", "A") + "versions { producer: 10 }",
    "floats": node("a", "A", T=FLOAT, k="i: 1") + "versions { producer: 20 }",
    "ints": node("a", "A", T=INT, k="i: 5") + "versions { producer: 30 }",
    "in_function": library(function("f", node("a", "A", T=INT, k="i: 5"))),
    "unrelated": node("b", "B"),
}
USERS = {"stripped", "floats", "ints", "in_function"}


def changed(inputs="x: T", outputs="y: T", *attrs, extra=""):
    return op("A", inputs, outputs, *(attrs or (TYPES, K)), extra=extra)


@pytest.fixture
def review(workspace):
    for name, text in MODELS.items():
        workspace.write(f"models/{name}", text)
    workspace.project(changed() + op("B"), at="before")

    def run(ops, *flags, config="", code=1):
        workspace.project(ops + op("B"), config=config)
        return workspace.run("review", "--base-dir", "before", *flags, code=code)

    return run


@pytest.mark.parametrize(
    ("ops", "hit"),
    [
        ("", USERS),
        (changed("x: T, z: T"), USERS),
        (
            changed("x: T", "y: T", "T: type in type: DT_FLOAT = type: DT_FLOAT", K),
            {"ints", "in_function"},
        ),
        (changed("x: T", "y: T", TYPES, "k: int >= 1 = i: 2"), {"stripped"}),
        (changed("x: T", "y: T", TYPES, "k: int >= 1"), {"stripped"}),
        (changed("x: T", "y: T", TYPES, "k: int >= 2 = i: 2"), {"stripped", "floats"}),
        (changed("x: T", "y: T", TYPES), USERS - {"stripped"}),
        (changed("x: T", "y: T", TYPES, "k: float = f: 1"), USERS - {"stripped"}),
        (changed("x: T", "y: T", TYPES, "k: float = f: 2"), USERS),
        (changed("x: T", "y: T", TYPES, K, "new: int"), USERS),
        (changed("x: float"), {"ints", "in_function"}),
        (changed("x: T", "y: int32"), {"stripped", "floats"}),
        (changed("x: k * T"), {"ints", "in_function"}),
        (changed("x: T", "z: T"), {"in_function"}),
        (changed(extra="deprecation { version: 20 }"), {"floats", "ints"}),
        (changed(extra="deprecation { version: 40 }"), set()),
    ],
)
def test_a_finding_names_the_models_that_it_hits(ops, hit, review):
    findings = json.loads(review(ops, "--model", "models", "--format", "json").stdout)["findings"]
    assert any("graphs" in found["hurts"] for found in findings)
    assert {path for found in findings for path in found["models"]} == {f"models/{n}" for n in hit}
    assert not any(found["models"] for found in findings if "graphs" not in found["hurts"])


@pytest.mark.parametrize(
    ("kernels", "hit"),
    [
        (kernel("A", "CPU", T="DT_FLOAT") + kernel("A", "GPU"), {"ints", "in_function"}),
        (kernel("A", "CPU", T="DT_INT32") + kernel("A", "GPU"), {"stripped", "floats"}),
        (kernel("A", "CPU"), {"stripped", "floats"}),  # The GPU never ran ints.
    ],
)
def test_a_lost_kernel_hits_the_nodes_that_it_ran(kernels, hit, review, workspace):
    build, config = note(libraries=["a.so"]), "kernels: k.pbtxt"
    workspace.project(changed() + op("B"), config=config, at="before")
    workspace.write("before/k.pbtxt", build + kernel("A", "CPU") + kernel("A", "GPU", T="DT_FLOAT"))
    workspace.write("k.pbtxt", build + kernels)
    shown = review(changed(), "--model", "models", "--format", "json", config=config).stdout
    (found,) = (each for each in json.loads(shown)["findings"] if each["rule"] == "kernel-removed")
    assert set(found["models"]) == {f"models/{name}" for name in hit}


@pytest.mark.parametrize("format", ["text", "markdown", "github"])
def test_counts_and_shares_of_time_are_shown(format, review, workspace):
    workspace.write("graph", node("a", "A") + node("b", "A") + node("c", "A", k="i: 3"))
    costs = (
        f'node {{ name: "{name}" compute_cost: {n} }}'
        for name, n in zip("abc", (1, 2, 5), strict=True)
    )
    workspace.write("costs", " ".join(costs))
    ops = changed("x: T", "y: T", TYPES, "k: int >= 1 = i: 2")
    shown = review(ops, "--format", format, config="models: [graph, costs, models/stripped]").stdout
    assert "graph (2 nodes, 37.5% of its time), models/stripped (1 node)" in shown.replace(
        "%25", "%"
    )
    assert "costs" not in shown


def test_the_verdict_stays_when_no_model_is_hit(review):
    shown = review("", "--model", "models/unrelated", config="models: [models]").stdout
    assert "hits: none of the models" in shown
    assert "hits" not in review("").stdout


def test_a_model_that_cannot_be_read_is_never_said_to_be_safe(review, workspace):
    workspace.write("cut", MODELS["floats"][:20])
    shown = review("", "--model", "cut").stdout
    assert "was not searched: this file is truncated" in shown
    assert "hits" not in shown
    assert "no such model: gone" in review(changed(), "--model", "gone", code=2).stderr
