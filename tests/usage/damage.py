"""Damages a graph or a SavedModel at random, and compares our verdict with TensorFlow's."""

import re
from collections import Counter

import apidefgen

_OTHER_OPS = ["NoSuchOp", "Relu", "AddV2", "Identity", "NoOp", "Inv", "TopK", "Split", "BatchFFT"]
#: How TensorFlow words the failure of an op's shape function, which is C++ and in no OpList.
SHAPE_ERROR = re.compile(r"with input shapes|[Ss]hapes? must be|inconsistent with the GraphDef")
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
        elif SHAPE_ERROR.search(rejection):
            outcomes["shapes"] += 1
        else:
            outcomes[f"{change}\nTensorFlow: {rejection or 'loads'}\nOurs: {ours.findings}"] += 1
    return outcomes


def damage_saved_model(folder, random):
    """Make one change to a SavedModel's files, graph or MetaGraphDef, and describe it."""
    from tests.usage.exports import edited

    files = sorted(path for path in folder.glob("*/*") if path.is_file())
    kind = random.choice(["graph", "meta", "meta", "input", "input"] + ["file"] * bool(files))
    if kind == "file":
        return _damage_file(random.choice(files), random)
    with edited(folder) as meta:
        if kind == "graph":
            return damage(meta.graph_def, random)
        return _damage_meta(meta, random) if kind == "meta" else _rewire(meta.graph_def, random)


def _damage_file(file, random):
    content, kind = bytearray(file.read_bytes()), random.choice(["delete", "cut", "flip"])
    if kind == "delete" or file.parent.name == "assets":
        file.unlink()
        return f"delete {file.name}"
    position = random.randrange(len(content))
    if kind == "flip" and file.suffix == ".index":  # In a data file, it would change a weight.
        content[position] ^= 1 << random.randrange(8)
    else:
        del content[position:]
    file.write_bytes(content)
    return f"{kind} {file.name} at {position}"


def _damage_meta(meta, random):
    node = random.choice(meta.graph_def.node).name
    signature = meta.signature_def["serving_default"]
    kind = random.choice(["init", "no init", "restore", "filename", "no input", "output", "assets"])
    if kind in ("init", "no init"):
        meta.signature_def.pop("__saved_model_init_op", None)
        for name in ("saved_model_main_op", "legacy_init_op"):
            meta.collection_def.pop(name, None)
        if kind == "init":
            meta.collection_def["saved_model_main_op"].node_list.value.append(node)
    elif kind == "restore" and meta.HasField("saver_def"):
        meta.saver_def.restore_op_name = node
    elif kind == "filename" and meta.HasField("saver_def"):
        meta.saver_def.filename_tensor_name = "gone:0"
    elif kind == "no input":
        signature.inputs.clear()
    elif kind == "output":
        signature.outputs["extra"].name = f"{node}:0"
    else:
        meta.ClearField("asset_file_def")
        meta.collection_def.pop("saved_model_assets", None)
    return f"{kind}: {node}"


def _rewire(graph, random):
    """Drop a control input, or give some state another name."""
    waiting = [node for node in graph.node if node.input and node.input[-1].startswith("^")]
    named = [node for node in graph.node if "shared_name" in node.attr]
    node = random.choice(waiting + named or graph.node)
    if node in named:
        node.attr["shared_name"].s += b"renamed"
    elif node in waiting:
        del node.input[random.choice([i for i, it in enumerate(node.input) if it[0] == "^"])]
    return f"rewire: {node}"[:900]
