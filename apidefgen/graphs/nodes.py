"""Turns GraphDef and MetaGraphDef messages into graphs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from apidefgen.graphs.formats import MAX_STRING_ATTR_BYTES
from apidefgen.graphs.model import Graph, Handle, LibraryFunction, Node, Versions
from apidefgen.load.values import read_attr_value
from apidefgen.model import AttrValue, DType, Shape, Tensor
from apidefgen.syntax.fields import fields_of
from apidefgen.syntax.messages import from_message

UNKNOWN_SHAPE = Shape(None)

_VARIABLE_OPS = {"VarHandleOp", "Variable", "VariableV2", "TemporaryVariable"}
_SOME_TENSOR = AttrValue((Tensor(b""),))
#: The attrs that start with `_` and that we read.
_ANNOTATIONS = {"_output_shapes", "_handle_dtypes", "_handle_shapes"}


def read_dtype(number: int) -> DType | None:
    """None for `DT_INVALID`, which stands for no dtype."""
    return DType(fields_of("AttrValue")["type"].enum_name(number)) if number else None


def read_shape(message: Any) -> Shape:
    return UNKNOWN_SHAPE if message.unknown_rank else Shape(tuple(dim.size for dim in message.dim))


class _Attrs(NamedTuple):
    values: dict[str, AttrValue]
    calls: tuple[str, ...]


class GraphReader:
    """Reads the graphs of one file, and gathers the handles that it meets.

    A large graph has few distinct attr values, so each is converted once and then shared.
    """

    def __init__(self) -> None:
        self._handles: dict[Handle, None] = {}
        self._values: dict[bytes, AttrValue] = {}
        self._attrs: dict[tuple[tuple[str, int], ...], _Attrs] = {}

    @property
    def handles(self) -> list[Handle]:
        """Each once. One that a graph leaves open is dropped if another graph describes it."""
        described = {(each.name, each.function) for each in self._handles if each.dtype}
        return [
            each
            for each in self._handles
            if each.dtype or (each.name, each.function) not in described
        ]

    def meta_graph(self, message: Any) -> Graph:
        info = message.meta_info_def
        defaults = {
            (op.name, attr.name): self._value(attr.default_value)
            for op in info.stripped_op_list.op
            for attr in op.attr
            if attr.HasField("default_value")
        }
        graph = self.graph(message.graph_def)
        return replace(graph, tags=tuple(info.tags), producer_defaults=defaults)

    def graph(self, message: Any, *, is_from_run: bool = False) -> Graph:
        nodes = [self._node(node, "") for node in message.node]
        functions = {each.signature.name: self._function(each) for each in message.library.function}
        stamp = message.versions
        versions = Versions(stamp.producer, stamp.min_consumer, tuple(stamp.bad_consumers))
        return Graph(nodes, functions, versions, is_from_run)

    def _function(self, message: Any) -> LibraryFunction:
        signature = message.signature
        for arg in signature.input_arg:
            described = [(read_dtype(it.dtype), read_shape(it.shape)) for it in arg.handle_data]
            if described or read_dtype(arg.type) == "DT_RESOURCE":
                self._add_argument(arg.name, signature.name, described)
        return LibraryFunction(
            _fixed_dtypes(signature.input_arg),
            _fixed_dtypes(signature.output_arg),
            {entry.key: entry.value for entry in message.ret},
            [self._node(node, signature.name) for node in message.node_def],
        )

    def _node(self, message: Any, function: str) -> Node:
        entries = [(entry.key, entry.value) for entry in message.attr]
        attrs = self._shared_attrs({key: value for key, value in entries if key[:1] != "_"})
        notes = {key: self._value(value) for key, value in entries if key in _ANNOTATIONS}
        node = Node(
            message.name,
            message.op,
            tuple(message.input),
            attrs.values,
            attrs.calls,
            _shapes(notes.get("_output_shapes")),
            function,
        )
        if node.op in _VARIABLE_OPS:
            self._add_variable(node)
        elif node.op == "_Arg":
            dtypes, shapes = notes.get("_handle_dtypes"), notes.get("_handle_shapes")
            described = list(zip(_dtypes(dtypes), _shapes(shapes), strict=False))
            if described or "DT_RESOURCE" in _dtypes(node.attrs.get("T")):
                self._add_argument(node.name, function, described)
        return node

    def _shared_attrs(self, messages: dict[str, Any]) -> _Attrs:
        values = {name: self._value(messages[name]) for name in sorted(messages)}
        # Equal values are one object, and comparing those is much faster than comparing values.
        key = tuple((name, id(value)) for name, value in values.items())
        if key not in self._attrs:
            calls = [name for message in messages.values() for name in _function_names(message)]
            self._attrs[key] = _Attrs(values, tuple(calls))
        return self._attrs[key]

    def _value(self, message: Any) -> AttrValue:
        kind = message.WhichOneof("value")
        if kind == "tensor":
            return _SOME_TENSOR
        if kind == "s":
            message.s = message.s[:MAX_STRING_ATTR_BYTES]
        key = message.SerializeToString(deterministic=True)
        if key not in self._values:
            self._values[key] = read_attr_value(from_message(message, fields_of("AttrValue")))
        return self._values[key]

    def _add_variable(self, node: Node) -> None:
        dtype = next(iter(_dtypes(node.attrs.get("dtype"))), None)
        shape = next(iter(_shapes(node.attrs.get("shape"))), UNKNOWN_SHAPE)
        self._handles[Handle(node.name, "variable", dtype, shape, node.function)] = None

    def _add_argument(
        self, name: str, function: str, described: Sequence[tuple[DType | None, Shape]]
    ) -> None:
        for dtype, shape in described or [(None, UNKNOWN_SHAPE)]:
            self._handles[Handle(name, "argument", dtype, shape, function)] = None


def _fixed_dtypes(args: Any) -> dict[str, DType | None]:
    return {arg.name: None if arg.number_attr else read_dtype(arg.type) for arg in args}


def _shapes(value: AttrValue | None) -> tuple[Shape, ...]:
    return tuple(item for item in value.items if isinstance(item, Shape)) if value else ()


def _dtypes(value: AttrValue | None) -> tuple[DType, ...]:
    return tuple(item for item in value.items if isinstance(item, DType)) if value else ()


def _function_names(value: Any) -> Iterator[str]:
    """The functions that an attr names, and those that their own attrs name."""
    for function in [value.func] if value.HasField("func") else value.list.func:
        yield function.name
        for inner in function.attr.values():
            yield from _function_names(inner)
