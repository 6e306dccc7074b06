"""Damages a graph at random, and compares our verdict with TensorFlow's."""

import re
from collections import Counter

import apidefgen

_OTHER_OPS = ["NoSuchOp", "Relu", "AddV2", "Identity", "NoOp", "Inv", "TopK", "Split", "BatchFFT"]
#: How TensorFlow words the failure of an op's shape function, which is C++ and in no OpList.
_SHAPE_ERROR = re.compile(r"with input shapes|[Ss]hapes? must be|inconsistent with the GraphDef")
_DEVICES = [
    "cpu zero", "/cpu:0", "/CPU", "/device:CPU", "/device:GPU:*", "/job:a/task:x",
    "/gpu:0/cpu:0", "gpu:1", "/device:XLA_CPU:0", "/cpu:a", "/tpu:0", "/job:a:b", "/task:*",
]  # fmt: skip


def damage(graph, random):
    """Make one change, and return a description of it."""
    in_functions = [node for each in graph.library.function for node in each.node_def]
    node = random.choice([*graph.node, *in_functions])
    names = sorted(name for name in node.attr if not name.startswith("_"))
    kinds = ["op", "add", "version", "device", "name", "colocation", "shapes"]
    kinds += ["drop", "retype", "value", "value"] * bool(names) + ["input"] * 3 * bool(node.input)
    kind = random.choice(kinds)
    if kind == "op":
        node.op = random.choice(_OTHER_OPS)
    elif kind == "add":
        node.attr[random.choice(["extra", "_extra"])].i = 1
    elif kind == "version":
        setattr(
            graph.versions, random.choice(["producer", "min_consumer"]), random.choice([30, 9999])
        )
    elif kind == "device":
        node.device = random.choice(_DEVICES)
    elif kind == "name":
        node.name = random.choice(["", "a b", "_a", ".a", "a>b", random.choice(graph.node).name])
    elif kind == "colocation":
        other = random.choice(["gone", random.choice(graph.node).name])
        node.attr["_class"].list.s[:] = [f"loc:@{other}".encode()]
    elif kind == "shapes":
        shapes = node.attr["_output_shapes"].list
        shapes.Clear()
        for _ in range(random.randrange(3)):
            shapes.shape.add(unknown_rank=True)
    elif kind == "input":
        _change_inputs(node.input, random.choice(graph.node).name, random)
    elif kind == "drop":
        del node.attr[random.choice(names)]
    elif kind == "retype":
        value = node.attr[random.choice(names)]
        value.Clear()
        if field := random.choice(["i", "f", "b", "type", ""]):
            setattr(value, field, 1)
    else:
        _change_value(node.attr[random.choice(names)], random)
    return f"{kind}{' in a function' * any(node is each for each in in_functions)}: {node}"[:900]


def _change_inputs(inputs, other_node, random):
    first, *rest = inputs
    inputs[:] = random.choice(
        [
            rest,
            [first, first, *rest],
            [f"^{other_node}", first, *rest],
            [first, *rest, f"^{other_node}"],
            [other_node, *rest],
            [f"{first}:{random.randrange(3)}", *rest],
            ["gone", *rest],
        ]
    )


def _change_value(value, random):
    dtype = random.choice([0, 1, 2, 3, 7, 9, 10, 20, 101])
    match value.WhichOneof("value"):
        case "type":
            value.type = dtype
        case "s":
            value.s = random.choice([b"", b"NCHW", b"SYMMETRIC", b"nonsense"])
        case "i":
            # Not below 0: TensorFlow runs out of memory on a negative length in a function.
            value.i = random.randrange(4)
        case "b":
            value.b = not value.b
        case "list" if value.list.type:
            value.list.type[:] = [dtype] * random.randrange(3)


def compare_verdicts(graph, release, random, rounds, folder):
    """Count the outcomes. A disagreement that we cannot explain is counted under its own text."""
    import tensorflow as tf

    outcomes = Counter()
    for _ in range(rounds):
        damaged = type(graph).FromString(graph.SerializeToString())
        change = damage(damaged, random)
        (folder / "graph").write_bytes(damaged.SerializeToString())
        ours = apidefgen.model_usage(folder / "graph", runtime=release)
        try:
            with tf.Graph().as_default():
                tf.import_graph_def(damaged, name="")
            rejection = ""
        except (ValueError, tf.errors.OpError) as error:
            rejection = str(error)
        if ours.models[0].loads == (not rejection):
            outcomes["both reject" if rejection else "both load"] += 1
        elif _SHAPE_ERROR.search(rejection):
            outcomes["shapes"] += 1
        else:
            outcomes[f"{change}\nTensorFlow: {rejection or 'loads'}\nOurs: {ours.findings}"] += 1
    return outcomes
