"""Reads nd4j's FlatGraph, in the current layout and in that of 2018."""

from collections import Counter
from enum import IntEnum

from apidefgen.usage.graphs import nd4j_ops
from apidefgen.usage.graphs.flat_tables import (
    INT8,
    INT32,
    INT64,
    READ_ERRORS,
    FlatBuffer,
    FlatTable,
)
from apidefgen.usage.graphs.formats import Format, UnreadableError
from apidefgen.usage.graphs.model import FlatOp, Model
from apidefgen.usage.graphs.records import Dims, FlatGraph, FlatVariable


# The slots of the fields that we read. The suffix marks those of the layout of 2018.
class _Graph(IntEnum):
    VARIABLES = 1
    NODES = 2
    PLACEHOLDERS = 5
    LOSS_VARIABLES = 6
    TRAINING_CONFIG = 7
    UPDATER_STATE = 8


class _Node(IntEnum):
    OP_TYPE = 2
    OP_NUMBER = 3
    SCOPE_NAME_2018 = 15
    OP_NAME = 16


class _Variable(IntEnum):
    NAME = 1
    DTYPE = 2
    SHAPE = 3
    ARRAY_2018 = 3
    ARRAY = 4
    KIND = 6


class _Array(IntEnum):
    SHAPE_INFO = 0
    BUFFER = 1
    DTYPE = 2


class _UpdaterState(IntEnum):
    PARAMETER = 0
    KEYS = 1
    VALUES = 2


_VARIABLE_KINDS = dict(enumerate(["variable", "constant", "array", "placeholder", "sequence"]))
_DTYPES = {
    1: "bool", 2: "float8", 3: "float16", 5: "float32", 6: "float64", 17: "bfloat16",
    7: "int8", 8: "int16", 9: "int32", 10: "int64", 15: "qint8", 16: "qint16",
    11: "uint8", 12: "uint16", 13: "uint32", 14: "uint64", 50: "string", 51: "string", 52: "string",
}  # fmt: skip


def read_flat_graph(path: str, content: bytes) -> Model:
    """Return the model in a FlatGraph file's content. Raise UnreadableError."""
    try:
        graph, ops = _read(FlatBuffer(content).root())
    except READ_ERRORS:
        message = "this file is truncated, damaged or not a FlatGraph: its offsets are invalid"
        suggestion = "if it is TensorFlow's, say which kind, as in --as GraphDef"
        raise UnreadableError(message, suggestion) from None
    return Model(path, Format.FLAT_GRAPH, flat_graph=graph, flat_ops=ops)


def _read(graph: FlatTable) -> tuple[FlatGraph, Counter[FlatOp]]:
    """Return a graph's contents, and how many of its nodes have each op."""
    nodes, variables = graph.tables(_Graph.NODES), graph.tables(_Graph.VARIABLES)
    if graph.has(_Graph.PLACEHOLDERS) or any(node.has(_Node.OP_NAME) for node in nodes):
        contents = FlatGraph(
            "current",
            tuple(map(_variable, variables)),
            tuple(graph.strings(_Graph.PLACEHOLDERS)),
            tuple(graph.strings(_Graph.LOSS_VARIABLES)),
            bool(graph.string(_Graph.TRAINING_CONFIG)),
            dict(map(_updater_state, graph.tables(_Graph.UPDATER_STATE))),
        )
        return contents, Counter(map(_op, nodes))
    if nodes and all(node.has(_Node.SCOPE_NAME_2018) for node in nodes):
        ops = Counter(
            nd4j_ops.op_of_2018(
                node.number(_Node.OP_TYPE, INT8), node.number(_Node.OP_NUMBER, INT64)
            )
            for node in nodes
        )
        return FlatGraph("2018", tuple(map(_variable_of_2018, variables)), (), (), False, {}), ops
    if not (nodes or variables):
        raise UnreadableError("this file is not a FlatGraph, or is an empty one")
    raise UnreadableError(
        "this FlatGraph has the layout of 2017, whose ops would be misread",
        "export it again with a newer nd4j",
    )


def _op(node: FlatTable) -> FlatOp:
    return nd4j_ops.current_op(
        node.string(_Node.OP_NAME),
        node.number(_Node.OP_TYPE, INT8),
        node.number(_Node.OP_NUMBER, INT64),
    )


def _variable(variable: FlatTable) -> FlatVariable:
    # Placeholders have a shape of their own, and weights have that of their array.
    dims = (
        tuple(variable.numbers(_Variable.SHAPE, INT64)) if variable.has(_Variable.SHAPE) else None
    )
    array = variable.table(_Variable.ARRAY)
    return FlatVariable(
        variable.string(_Variable.NAME),
        _DTYPES.get(variable.number(_Variable.DTYPE, INT8)),
        _shape_of(array) if array else dims,
        _VARIABLE_KINDS.get(variable.number(_Variable.KIND, INT8)),
    )


def _variable_of_2018(variable: FlatTable) -> FlatVariable:
    name, array = variable.string(_Variable.NAME), variable.table(_Variable.ARRAY_2018)
    if array is None:
        return FlatVariable(name, None, None, None)
    return FlatVariable(name, _DTYPES.get(array.number(_Array.DTYPE, INT8)), _shape_of(array), None)


def _updater_state(state: FlatTable) -> tuple[str, tuple[str, ...]]:
    for array in state.tables(_UpdaterState.VALUES):
        _check_is_whole(array)
    return state.string(_UpdaterState.PARAMETER), tuple(state.strings(_UpdaterState.KEYS))


def _shape_of(array: FlatTable) -> Dims:
    """Return an array's shape. The file has its rank, dims, strides and three more numbers."""
    _check_is_whole(array)
    # Until May 2018, the numbers had 32 bits.
    for kind in (INT64, INT32):
        try:
            numbers = array.numbers(_Array.SHAPE_INFO, kind)
        except ValueError:
            continue
        if numbers and len(numbers) == 2 * numbers[0] + 4:
            return tuple(numbers[1 : 1 + numbers[0]])
    return None


def _check_is_whole(array: FlatTable) -> None:
    """Raise ValueError if an array is cut off. Arrays come last, so this detects truncation."""
    array.length(_Array.BUFFER, 1)
