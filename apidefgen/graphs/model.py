"""What a model's file says: its nodes, what they cost, and what is behind its handles."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Literal, NamedTuple

from apidefgen.graphs.formats import Format
from apidefgen.model import ArgDef, AttrDef, AttrValue, DType, Item, OpDef, Shape


def is_runtime_op(name: str) -> bool:
    """Whether the op is one of the runtime's own, which TensorFlow's `ops.pbtxt` leaves out."""
    return name.startswith("_")


class Node(NamedTuple):
    name: str
    #: The name of an op, or of a function in the graph's library.
    op: str
    inputs: tuple[str, ...]
    #: Without those that start with `_`, which any op may have. Tensors' contents are left out.
    #: Nodes with equal attrs share one mapping.
    attrs: Mapping[str, AttrValue]
    #: The functions that its attrs name, such as the body of a loop.
    calls: tuple[str, ...]
    #: Empty unless the producer recorded them.
    output_shapes: tuple[Shape, ...]
    #: The function that it is in. Empty for a node of the graph itself.
    function: str

    @property
    def full_name(self) -> str:
        return f"{self.name}@{self.function}" if self.function else self.name


class LibraryFunction(NamedTuple):
    #: The dtype of each argument and result. None where it is a list, or an attr decides it.
    args: Mapping[str, DType | None]
    results: Mapping[str, DType | None]
    #: For each result, the tensor that it is, named as a node's input would be.
    returns: Mapping[str, str]
    nodes: Sequence[Node]


class NodeGroup(NamedTuple):
    """Nodes of one op with the same attrs. What holds for one of them holds for all."""

    op: str
    attrs: Mapping[str, AttrValue]
    #: False for nodes in functions that the graph never calls.
    is_reachable: bool
    nodes: Sequence[Node]

    @property
    def is_in_function(self) -> bool:
        return bool(self.nodes[0].function)

    def value_of(self, attr: AttrDef) -> AttrValue | None:
        """The value that a runtime with this definition gives the attr. None if it has none."""
        value = self.attrs.get(attr.name)
        # In the graph itself, TensorFlow's importer takes an empty value for an absent one.
        if value and value.is_blank and attr.default and not self.is_in_function:
            return attr.default
        return value or attr.default

    def tensors_of(self, arg: ArgDef, op: OpDef) -> list[tuple[DType, int]] | None:
        """The arg's dtypes in order, each with how often it repeats. None if attrs do not say.

        The repeats stay a number, since that comes from a file and may be huge.
        """

        def items(attr_name: str) -> tuple[Item, ...] | tuple[None]:
            value = self.value_of(op.attrs[attr_name])
            return value.items if value else (None,)

        type_attr = arg.type_attr or arg.type_list_attr
        length = next(iter(items(arg.number_attr)), None) if arg.number_attr else 1
        tensors = []
        for dtype, alike in groupby(items(type_attr) if type_attr else [arg.dtype]):
            if not (isinstance(dtype, DType) and isinstance(length, int)):
                return None
            tensors.append((dtype, max(length, 0) * len(list(alike))))
        return tensors


class Versions(NamedTuple):
    producer: int
    min_consumer: int
    bad_consumers: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Graph:
    nodes: Sequence[Node]
    functions: Mapping[str, LibraryFunction]
    versions: Versions
    #: Whether the runtime made it for a run, so that it is never loaded.
    is_from_run: bool = False
    tags: tuple[str, ...] = ()
    #: The default of each (op, attr) where the graph was made, as far as the file records them.
    producer_defaults: Mapping[tuple[str, str], AttrValue] = field(default_factory=dict)

    def all_nodes(self) -> Iterator[Node]:
        yield from self.nodes
        for function in self.functions.values():
            yield from function.nodes

    @cached_property
    def called_functions(self) -> set[str]:
        """The functions that the graph's nodes call, directly or through other functions."""
        called: set[str] = set()
        pending = list(self.nodes)
        while pending:
            node = pending.pop()
            for name in (node.op, *node.calls):
                if name in self.functions and name not in called:
                    called.add(name)
                    pending += self.functions[name].nodes
        return called

    def is_reachable(self, node: Node) -> bool:
        return not node.function or node.function in self.called_functions

    @cached_property
    def groups(self) -> Mapping[str, Sequence[NodeGroup]]:
        """The nodes of each op, by their attrs. A call of a function by its name is no op."""
        alike: dict[tuple[str, int, bool, bool], list[Node]] = defaultdict(list)
        for node in self.all_nodes():
            if node.op not in self.functions:
                key = node.op, id(node.attrs), bool(node.function), self.is_reachable(node)
                alike[key].append(node)
        groups: dict[str, list[NodeGroup]] = {}
        for (op, _, _, is_reachable), nodes in alike.items():
            groups.setdefault(op, []).append(NodeGroup(op, nodes[0].attrs, is_reachable, nodes))
        return groups


class NodeCost(NamedTuple):
    """What one node took in a run."""

    #: The op that it ran as. Empty where that is not known.
    op: str
    microseconds: int
    #: Of its outputs, and of its temporary and persistent memory.
    bytes: int
    output_shapes: tuple[Shape, ...]


class Substitution(NamedTuple):
    """A node that the runtime ran as another op, having fused, folded or specialized it."""

    node: str
    stored_op: str
    ran_as: str
    microseconds: int


@dataclass(frozen=True)
class Profile:
    """What the nodes of one run took."""

    #: Where the figures come from, such as "cost graph".
    source: str
    #: By the name of the node.
    costs: Mapping[str, NodeCost]
    #: Empty unless the stored graph is known too.
    substitutions: Sequence[Substitution] = ()

    @cached_property
    def microseconds(self) -> int:
        return sum(cost.microseconds for cost in self.costs.values())


class Handle(NamedTuple):
    """The tensor behind a variable or a resource handle."""

    name: str
    kind: Literal["variable", "argument", "handle"]
    #: None where the file does not say.
    dtype: DType | None
    shape: Shape
    #: The function whose node or argument it is.
    function: str = ""


class FlatOp(NamedTuple):
    #: As nd4j calls it.
    name: str
    #: A guess. None if there is none.
    tensorflow_op: str | None


class FlatVariable(NamedTuple):
    name: str
    #: `variable`, `constant`, `array` or `placeholder`. The layout of 2018 does not say.
    kind: str | None
    dtype: str | None
    shape: Shape


@dataclass(frozen=True)
class FlatGraph:
    """A graph of nd4j's SameDiff."""

    layout: Literal["current", "2018"]
    op_counts: Mapping[FlatOp, int]
    variables: Sequence[FlatVariable]
    placeholders: Sequence[str]
    loss_variables: Sequence[str]
    has_training_config: bool
    #: The keys of the updater's state for each parameter.
    updater_state: Mapping[str, Sequence[str]]


@dataclass(frozen=True, eq=False)
class Model:
    """One file. Which parts it has depends on its format."""

    #: As it was given. For a SavedModel, that is usually its folder.
    path: str
    format: Format
    graphs: Sequence[Graph] = ()
    profile: Profile | None = None
    handles: Sequence[Handle] = ()
    #: The shape in a `CppShapeInferenceResult`.
    shape: Shape | None = None
    flat_graph: FlatGraph | None = None
    #: Whether it is a run whose graph another of the models holds.
    is_joined_run: bool = False

    @property
    def has_stored_graph(self) -> bool:
        """Whether it has a graph that a runtime could be asked to load."""
        return any(not graph.is_from_run for graph in self.graphs)
