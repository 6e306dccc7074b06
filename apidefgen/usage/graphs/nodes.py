"""Converts the protobuf messages of graphs into `Graph`s."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from apidefgen.model import AttrValue, DType, Shape, Tensor
from apidefgen.usage.graphs.formats import MAX_STRING_ATTR_BYTES, MAX_STRING_TENSOR_BYTES
from apidefgen.usage.graphs.meta_graphs import read_meta_info
from apidefgen.usage.graphs.model import Annotations, Graph, LibraryFunction, Node, Versions
from apidefgen.usage.graphs.records import Dims, Handle
from apidefgen.usage.graphs.values import dtype_name, read_dims, read_dtype, read_value

_VARIABLE_OPS = {"VarHandleOp", "Variable", "VariableV2", "TemporaryVariable"}
_UNREAD_TENSOR = AttrValue((Tensor(b""),))
_TRUE = AttrValue((True,))
_STRING = AttrValue((DType("DT_STRING"),))
#: The attrs that start with `_` and that we read.
_ANNOTATIONS = {
    "_class",
    "_disable_call_shape_inference",
    "_handle_dtypes",
    "_handle_shapes",
    "_output_shapes",
    "_XlaMustCompile",
}


class _Attrs(NamedTuple):
    values: dict[str, AttrValue]
    calls: dict[str, tuple[str, ...]]


class GraphReader:
    """A reader for the graphs of one file, which also collects their handles.

    A large graph has few distinct attr values, so each is converted once and then shared.
    """

    def __init__(self) -> None:
        self._handles: dict[Handle, None] = {}
        self._values: dict[bytes, AttrValue] = {}
        self._attrs: dict[tuple[tuple[str, int], ...], _Attrs] = {}
        self._annotations: dict[tuple[tuple[str, int], ...], Annotations] = {}

    @property
    def handles(self) -> list[Handle]:
        """Return the distinct handles. Drop one without a dtype if another graph describes it."""
        described = {(each.name, each.function) for each in self._handles if each.dtype}
        return [
            each
            for each in self._handles
            if each.dtype or (each.name, each.function) not in described
        ]

    def read_meta_graph(self, message: Any, *, is_saved_model: bool = False) -> Graph:
        defaults = {
            (op.name, attr.name): self._value(attr.default_value)
            for op in message.meta_info_def.stripped_op_list.op
            for attr in op.attr
            if attr.HasField("default_value")
        }
        graph = self.read_graph(message.graph_def)
        meta = read_meta_info(message, is_saved_model=is_saved_model)
        return replace(graph, meta=meta, producer_defaults=defaults)

    def read_graph(self, message: Any, *, is_from_run: bool = False) -> Graph:
        nodes = [self._node(node, "") for node in message.node]
        functions: dict[str, LibraryFunction] = {}
        redefined = []
        for each in message.library.function:
            # The name "" means the main graph.
            name = each.signature.name = each.signature.name or "(unnamed)"
            function = self._function(each)
            if functions.setdefault(name, function) != function:
                redefined.append(name)
        stamp = message.versions
        versions = Versions(stamp.producer, stamp.min_consumer, tuple(stamp.bad_consumers))
        return Graph(nodes, functions, versions, redefined, is_from_run)

    def _function(self, message: Any) -> LibraryFunction:
        signature = message.signature
        for arg in signature.input_arg:
            described = [(read_dtype(it.dtype), read_dims(it.shape)) for it in arg.handle_data]
            if described or read_dtype(arg.type) == "DT_RESOURCE":
                self._add_argument(arg.name, signature.name, described)
        return LibraryFunction(
            args=_fixed_dtypes(signature.input_arg),
            results=_fixed_dtypes(signature.output_arg),
            returns={entry.key: entry.value for entry in message.ret},
            control_returns=tuple(sorted(entry.value for entry in message.control_ret)),
            must_compile=any(it.key == "_XlaMustCompile" and it.value.b for it in message.attr),
            nodes=[self._node(node, signature.name) for node in message.node_def],
        )

    def _node(self, message: Any, function: str) -> Node:
        entries = [(entry.key, entry.value) for entry in message.attr]
        attrs = self._shared_attrs({key: value for key, value in entries if key[:1] != "_"})
        notes = {key: self._value(value) for key, value in entries if key in _ANNOTATIONS}
        node = Node(
            message.name,
            message.op,
            tuple(message.input),
            message.device,
            attrs.values,
            attrs.calls,
            self._shared_annotations(notes),
            function,
        )
        if node.op == "Const" and node.attrs.get("dtype") == _STRING:
            return node._replace(string_tensor=_small_tensor(dict(entries).get("value")))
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
        key = _identity(values)
        if key not in self._attrs:
            calls = {name: tuple(_function_names(message)) for name, message in messages.items()}
            self._attrs[key] = _Attrs(values, {name: calls[name] for name in calls if calls[name]})
        return self._attrs[key]

    def _shared_annotations(self, values: dict[str, AttrValue]) -> Annotations:
        key = _identity(values)
        if key not in self._annotations:
            self._annotations[key] = _read_annotations(values)
        return self._annotations[key]

    def _value(self, message: Any) -> AttrValue:
        kind = message.WhichOneof("value")
        if kind == "tensor":
            return _UNREAD_TENSOR
        if kind == "s":
            message.s = message.s[:MAX_STRING_ATTR_BYTES]
        key = message.SerializeToString(deterministic=True)
        if key not in self._values:
            self._values[key] = read_value(message)
        return self._values[key]

    def _add_variable(self, node: Node) -> None:
        dtype = next(iter(_dtypes(node.attrs.get("dtype"))), None)
        shape = next(iter(_shapes(node.attrs.get("shape"))), None)
        handle = Handle(node.name, dtype_name(dtype), shape, "variable", node.function or None)
        self._handles[handle] = None

    def _add_argument(
        self, name: str, function: str, described: Sequence[tuple[DType | None, Dims]]
    ) -> None:
        for dtype, shape in described or [(None, None)]:
            handle = Handle(name, dtype_name(dtype), shape, "argument", function or None)
            self._handles[handle] = None


def _small_tensor(value: Any) -> bytes:
    """Return the serialized tensor of an attr, or nothing if it is absent or too large to keep."""
    serialized: bytes = value.tensor.SerializeToString() if value else b""
    return serialized if len(serialized) <= MAX_STRING_TENSOR_BYTES else b""


def _identity(values: dict[str, AttrValue]) -> tuple[tuple[str, int], ...]:
    """Return a key for some attrs. Equal values are one object, and ids compare much faster."""
    return tuple([(name, id(value)) for name, value in values.items()])


def _read_annotations(values: dict[str, AttrValue]) -> Annotations:
    recorded, groups = values.get("_output_shapes"), values.get("_class", AttrValue(()))
    # TensorFlow ignores `_output_shapes` unless it is a list of shapes.
    has_shapes = recorded and recorded.is_list and len(_shapes(recorded)) == len(recorded.items)
    names = (item.decode(errors="replace") for item in groups.items if isinstance(item, bytes))
    return Annotations(
        output_shapes=_shapes(recorded) if has_shapes else None,
        colocated_with=tuple(it.removeprefix("loc:@") for it in names if it.startswith("loc:@")),
        must_compile=values.get("_XlaMustCompile") == _TRUE,
        skips_shape_inference=values.get("_disable_call_shape_inference") == _TRUE,
    )


def _fixed_dtypes(args: Any) -> dict[str, DType | None]:
    """Return the dtype of each of a function's args, or None where it is not one fixed dtype."""
    return {arg.name: None if arg.number_attr else read_dtype(arg.type) for arg in args}


def _shapes(value: AttrValue | None) -> tuple[Dims, ...]:
    return tuple(item.dims for item in value.items if isinstance(item, Shape)) if value else ()


def _dtypes(value: AttrValue | None) -> tuple[DType, ...]:
    return tuple(item for item in value.items if isinstance(item, DType)) if value else ()


def _function_names(value: Any) -> Iterator[str]:
    """Yield the functions that an attr names, and those that their own attrs name."""
    for function in [value.func] if value.HasField("func") else value.list.func:
        if function.name:
            yield function.name
        for inner in function.attr.values():
            yield from _function_names(inner)
