"""The contents of a model file: its graphs, its profile and its handles."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from apidefgen.model import ArgDef, AttrDef, AttrValue, DType, Item, OpDef, Placeholder
from apidefgen.model.kernels import OpKernels
from apidefgen.usage.graphs.formats import Format
from apidefgen.usage.graphs.records import Dims, FlatGraph, Handle, NodeCost, RanAs, Signature


def is_internal_op(name: str) -> bool:
    """Return whether an op's name marks it as one that only TensorFlow's own rewrites create."""
    return name.startswith("_")


def items_of(attrs: Mapping[str, AttrValue], name: str) -> tuple[Item, ...]:
    """Return the items of an attr that a node sets, or none if it leaves the attr out."""
    return attrs[name].items if name in attrs else ()


class Annotations(NamedTuple):
    """What a node's attrs that start with `_` say. Any op may have those attrs."""

    #: None unless the producer recorded them.
    output_shapes: tuple[Dims, ...] | None = None
    #: The nodes that must be on the same device.
    colocated_with: tuple[str, ...] = ()
    #: Whether XLA must compile the function that the node calls.
    must_compile: bool = False
    #: Whether the importer is told not to look into the function that the node calls.
    skips_shape_inference: bool = False


class Node(NamedTuple):
    """A node of a graph or of a function."""

    name: str
    #: The name of an op, or of a function in the graph's library.
    op: str
    inputs: tuple[str, ...]
    device: str
    #: The attrs that do not start with `_`, without the contents of tensors. Nodes with equal
    #: attrs share one mapping.
    attrs: Mapping[str, AttrValue]
    #: By attr, the functions that it names, such as the body of a loop.
    calls: Mapping[str, tuple[str, ...]]
    annotations: Annotations
    #: The function that it is in. Empty for a node of the main graph.
    function: str
    #: The serialized `TensorProto` of a `Const` of strings, unless it is very large.
    string_tensor: bytes = b""

    @property
    def full_name(self) -> str:
        """Return the node's name, followed by `@function` if it is in one."""
        return f"{self.name}@{self.function}" if self.function else self.name


class LibraryFunction(NamedTuple):
    """A function in a graph's library."""

    #: The dtype of each argument and result. None if it is a list, or an attr decides it.
    args: Mapping[str, DType | None]
    results: Mapping[str, DType | None]
    #: The tensor that each result returns, written like a node's input.
    returns: Mapping[str, str]
    #: The nodes that must run although no result needs them.
    control_returns: tuple[str, ...]
    #: Whether XLA must compile it, as `jit_compile=True` requests.
    must_compile: bool
    nodes: Sequence[Node]


class NodeGroup(NamedTuple):
    """Nodes that have the same op and attrs, and so can be checked together."""

    op: str
    attrs: Mapping[str, AttrValue]
    #: Either all of them are in functions, or none is.
    nodes: Sequence[Node]

    @property
    def is_in_function(self) -> bool:
        return bool(self.nodes[0].function)

    @property
    def has_placeholder(self) -> bool:
        """Return whether the caller of the enclosing function supplies the value of an attr."""
        items = (item for value in self.attrs.values() for item in value.items)
        return any(isinstance(item, Placeholder) for item in items)

    def value_of(self, attr: AttrDef) -> AttrValue | None:
        """Return the nodes' value for an attr, or its default. Return None if there is neither."""
        value = self.attrs.get(attr.name)
        # In the main graph, TensorFlow's importer treats an empty value as an absent one.
        if value and value.is_blank and attr.default and not self.is_in_function:
            return attr.default
        return value or attr.default

    def tensors_of(self, arg: ArgDef, op: OpDef) -> list[tuple[DType, int]] | None:
        """Return an arg's dtypes in order, each with its repeat count, or None if attrs lack them.

        The repeats are not expanded, because the count comes from a file and may be huge.
        """

        def items(attr_name: str) -> tuple[Item, ...] | tuple[None]:
            value = self.value_of(op.attrs[attr_name])
            return value.items if value else (None,)

        type_attr = arg.type_attr or arg.type_list_attr
        length = next(iter(items(arg.number_attr)), None) if arg.number_attr else 1
        tensors = []
        for dtype, repeats in groupby(items(type_attr) if type_attr else [arg.dtype]):
            if not (isinstance(dtype, DType) and isinstance(length, int)):
                return None
            tensors.append((dtype, max(length, 0) * len(list(repeats))))
        return tensors

    def has_kernel(self, kernels: OpKernels, device: str) -> bool:
        """Return whether the device has a kernel that accepts the nodes' attrs."""
        values = {name: self.value_of(attr) for name, attr in kernels.op_def.attrs.items()}
        items = {name: set(value.items if value else ()) for name, value in values.items()}
        return any(
            all(items[name].issubset(allowed) for name, allowed in kernel.constraints.items())
            for kernel in kernels.on(device)
        )


class Versions(NamedTuple):
    """The graph version that wrote a graph, and those that may read it."""

    producer: int
    min_consumer: int
    bad_consumers: tuple[int, ...]


class Asset(NamedTuple):
    """A file that a SavedModel needs."""

    #: Relative to the SavedModel's `assets` folder.
    filename: str
    #: The tensor that the loader feeds with the file's path.
    tensor: str


class MetaInfo(NamedTuple):
    """What a MetaGraphDef says about its graph. A bare graph has the defaults."""

    is_saved_model: bool = False
    tags: tuple[str, ...] = ()
    #: Such as `2.14.0`. Empty if it is not recorded.
    tensorflow_version: str = ""
    signatures: tuple[Signature, ...] = ()
    #: Whether `tf.saved_model.save` wrote it. Python then loads its functions, not its main graph.
    has_object_graph: bool = False
    #: What the loader runs after it has restored the variables. None if there is no init op.
    #: The loaders reject any number of nodes but one.
    init_ops: tuple[str, ...] | None = None
    #: The initializers of tables and local variables. Python runs them if there is no init op.
    default_init_ops: tuple[str, ...] = ()
    #: The saver's nodes. Empty if there is no saver.
    restore_op: str = ""
    save_tensor: str = ""
    #: The tensor that the loader feeds with the path of the variables.
    filename_tensor: str = ""
    #: Whether TensorFlow 1's collection lists variables. Python restores them even without a saver.
    lists_variables: bool = False
    assets: tuple[Asset, ...] = ()

    def python_reads(self, function: str) -> bool:
        """Return whether Python's loader reads a function, or the main graph for ""."""
        return bool(function) or not self.has_object_graph


@dataclass(frozen=True, eq=False)
class Graph:
    """A GraphDef: the main graph's nodes, and a library of functions."""

    nodes: Sequence[Node]
    functions: Mapping[str, LibraryFunction]
    versions: Versions
    #: The names that the library gives to several different functions.
    redefined_functions: Sequence[str] = ()
    #: Whether the runtime built it for a run. Such a graph is never loaded.
    is_from_run: bool = False
    meta: MetaInfo = field(default_factory=MetaInfo)
    #: The default of each (op, attr) in the producer's TensorFlow, if the file records it.
    producer_defaults: Mapping[tuple[str, str], AttrValue] = field(default_factory=dict)

    def all_nodes(self) -> Iterator[Node]:
        """Yield the nodes of the main graph and of every function."""
        yield from self.nodes
        for function in self.functions.values():
            yield from function.nodes

    @cached_property
    def scopes(self) -> Mapping[str, Mapping[str, Node]]:
        """Return the nodes of each function by name. The key "" has those of the main graph."""
        bodies = {name: function.nodes for name, function in self.functions.items()}
        bodies[""] = self.nodes
        return {scope: {node.name: node for node in nodes} for scope, nodes in bodies.items()}

    def callees(self, node: Node) -> list[str]:
        """Return the library's functions that a node calls, as its op or through its attrs."""
        if not node.calls:
            return [node.op] if node.op in self.functions else []
        names = (node.op, *(name for names in node.calls.values() for name in names))
        return [name for name in names if name in self.functions]

    def functions_called_by(
        self, nodes: Iterable[Node], is_followed: Callable[[Node], bool] = lambda node: True
    ) -> set[str]:
        """Return the functions that some nodes reach, through the calls that pass a test."""
        called: set[str] = set()
        pending = list(nodes)
        while pending:
            node = pending.pop()
            if (node.calls or node.op in self.functions) and is_followed(node):
                for name in set(self.callees(node)) - called:
                    called.add(name)
                    pending += self.functions[name].nodes
        return called

    @cached_property
    def functions_in_call_order(self) -> Sequence[str]:
        """Return each function after all that it calls. Omit those that lead to a recursion."""
        order = TopologicalSorter(
            {
                name: {callee for node in function.nodes for callee in self.callees(node)}
                for name, function in self.functions.items()
            }
        )
        with suppress(CycleError):  # The sorter still yields what no cycle blocks.
            order.prepare()
        names: list[str] = []
        while ready := order.get_ready():
            names += ready
            order.done(*ready)
        return names

    @cached_property
    def groups(self) -> Mapping[str, Sequence[NodeGroup]]:
        """Return the nodes of each op, grouped by attrs, without the calls of functions."""
        similar: dict[tuple[str, int, bool], list[Node]] = defaultdict(list)
        for node in self.all_nodes():
            if node.op not in self.functions:
                similar[node.op, id(node.attrs), bool(node.function)].append(node)
        groups: dict[str, list[NodeGroup]] = {}
        for (op, _, _), nodes in similar.items():
            groups.setdefault(op, []).append(NodeGroup(op, nodes[0].attrs, nodes))
        return groups


@dataclass(frozen=True)
class Profile:
    """The time and memory that the nodes of one run used."""

    #: Where the figures come from, such as "cost graph".
    source: str
    #: By node name. Once joined to a stored graph, the key is the node's `full_name`.
    costs: Mapping[str, NodeCost]
    #: By node name, where the run recorded them.
    output_shapes: Mapping[str, tuple[Dims, ...]] = field(default_factory=dict)
    #: Empty unless the stored graph is known too.
    ran_as: Sequence[RanAs] = ()

    @cached_property
    def microseconds(self) -> int:
        return sum(cost.microseconds for cost in self.costs.values())


class FlatOp(NamedTuple):
    """An op of nd4j."""

    name: str
    #: TensorFlow's probable equivalent, if there is one.
    tensorflow_op: str | None


@dataclass(frozen=True, eq=False)
class Model:
    """The contents of one file. Its format decides which parts are filled."""

    #: As the user gave it. For a SavedModel, that is usually its folder.
    path: str
    format: Format
    graphs: Sequence[Graph] = ()
    profile: Profile | None = None
    handles: Sequence[Handle] = ()
    #: The shape in a `CppShapeInferenceResult`.
    shape: Dims = None
    flat_graph: FlatGraph | None = None
    #: How many nodes of an nd4j graph have each op.
    flat_ops: Mapping[FlatOp, int] = field(default_factory=dict)
    #: Whether it is a run whose graph is in another of the given models.
    is_joined_run: bool = False
    #: Whether the file is in protobuf's text format.
    is_text: bool = False
    #: TensorFlow reads no file that has either of these.
    is_gzipped: bool = False
    has_byte_order_mark: bool = False
    #: Whether its text has fields that our schema lacks. TensorFlow rejects those it does not know.
    has_unknown_fields: bool = False
    #: The name of the file that was read, if `path` is a SavedModel's folder.
    file_in_folder: str = ""

    @property
    def file(self) -> Path:
        """Return the file that was read."""
        return Path(self.path, self.file_in_folder)

    @property
    def has_stored_graph(self) -> bool:
        """Return whether it has a graph that a runtime could be asked to load."""
        return any(not graph.is_from_run for graph in self.graphs)
