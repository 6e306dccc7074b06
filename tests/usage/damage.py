"""Damages a graph's ops and attrs at random, and compares our verdict with TensorFlow's."""

import re
from collections import Counter

import apidefgen

_OTHER_OPS = ["NoSuchOp", "Relu", "AddV2", "Identity", "NoOp", "Inv", "TopK", "Split", "BatchFFT"]
#: How TensorFlow words the failure of an op's shape function, which is C++ and in no OpList.
_SHAPE_ERROR = re.compile(r"with input shapes|_output_shapes|[Ss]hape must be|Shapes must be")


def damage(graph, random):
    """Makes one change. Returns whether it is in a function."""
    in_functions = [node for each in graph.library.function for node in each.node_def]
    node = random.choice([*graph.node, *in_functions])
    names = sorted(name for name in node.attr if not name.startswith("_"))
    kind = random.choice(
        ["op", "add", "version", *(["drop", "retype", "value", "value"] * bool(names))]
    )
    if kind == "op":
        node.op = random.choice(_OTHER_OPS)
    elif kind == "add":
        node.attr[random.choice(["extra", "_extra"])].i = 1
    elif kind == "version":
        setattr(
            graph.versions, random.choice(["producer", "min_consumer"]), random.choice([30, 9999])
        )
    elif kind == "drop":
        del node.attr[random.choice(names)]
    elif kind == "retype":
        value = node.attr[random.choice(names)]
        value.Clear()
        if field := random.choice(["i", "f", "b", "type", ""]):
            setattr(value, field, 1)
    else:
        _change_value(node.attr[random.choice(names)], random)
    return any(node is each for each in in_functions)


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


def compare_verdicts(graph, api, random, rounds, folder):
    """Counts the outcomes. A disagreement that we cannot explain is counted under its own text."""
    import tensorflow as tf

    outcomes = Counter()
    for _ in range(rounds):
        damaged = type(graph).FromString(graph.SerializeToString())
        is_in_function = damage(damaged, random)
        (folder / "graph").write_bytes(damaged.SerializeToString())
        version = tf.version.GRAPH_DEF_VERSION
        ours = apidefgen.model_usage(folder / "graph", api, graph_version=version)
        try:
            with tf.Graph().as_default():
                tf.import_graph_def(damaged, name="")
            rejection = ""
        except (ValueError, tf.errors.OpError) as error:
            rejection = str(error)
        if ours.models[0].loads == (not rejection):
            outcomes["both refuse" if rejection else "both load"] += 1
        elif _SHAPE_ERROR.search(rejection):
            outcomes["shapes"] += 1
        elif is_in_function and not rejection:
            # TensorFlow checks most of a function only when it first runs it.
            outcomes["fails when run"] += 1
        else:
            outcomes[f"TensorFlow: {rejection or 'loads'}; ours: {ours.findings}"] += 1
    return outcomes
