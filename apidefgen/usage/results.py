"""What `usage` says about a model, as plain data. The JSON and the Python API are these fields."""

from dataclasses import dataclass
from typing import TypeAlias

#: The sizes, with -1 for an unknown one. None is an unknown rank.
Dims: TypeAlias = tuple[int, ...] | None


@dataclass(frozen=True)
class OpUsage:
    """How one model uses one op."""

    name: str
    #: Its nodes in the graph and in the graph's functions.
    count: int
    #: The values of its attrs that are dtypes, by NumPy's names.
    dtypes: tuple[str, ...] = ()
    #: What its nodes took in a run. None without one.
    microseconds: int | None = None
    bytes: int | None = None
    #: The distinct shapes of its outputs, the most common first. None unless they are asked for.
    shapes: tuple[Dims, ...] | None = None
    #: These four come from the project. They are None without one, or if it does not say.
    python_name: str | None = None
    deprecated: bool | None = None
    op_list: str | None = None
    library: str | None = None
    #: For an op of nd4j, TensorFlow's probable counterpart.
    tensorflow_op: str | None = None


@dataclass(frozen=True)
class HandleUsage:
    """The tensor behind a variable or a resource handle."""

    name: str
    #: None where the file does not say.
    dtype: str | None
    shape: Dims
    #: `variable`, `argument`, or `handle` for an entry of a `HandleData`.
    kind: str
    #: The function whose node or argument it is.
    function: str | None


@dataclass(frozen=True)
class RanAs:
    """Nodes of one op that the runtime ran as another."""

    op: str
    ran_as: str
    nodes: tuple[str, ...]
    microseconds: int


@dataclass(frozen=True)
class NodeUsage:
    name: str
    op: str | None
    microseconds: int
    bytes: int


@dataclass(frozen=True)
class Cost:
    """What one run took. Each op has its own share."""

    #: Such as "cost graph" or "step stats".
    source: str
    #: Of all nodes, with those whose op is not known.
    microseconds: int
    bytes: int
    slowest_nodes: tuple[NodeUsage, ...]
    ran_as: tuple[RanAs, ...]


@dataclass(frozen=True)
class FlatVariableUsage:
    name: str
    dtype: str | None
    shape: Dims
    #: `variable`, `constant`, `array` or `placeholder`. None in the layout of 2018.
    kind: str | None


@dataclass(frozen=True)
class FlatGraphUsage:
    """What only a graph of nd4j has."""

    #: `current` or `2018`.
    layout: str
    variables: tuple[FlatVariableUsage, ...]
    placeholders: tuple[str, ...]
    loss_variables: tuple[str, ...]
    has_training_config: bool
    #: The keys of the updater's state for each parameter.
    updater_state: dict[str, tuple[str, ...]]


@dataclass(frozen=True)
class ModelUsage:
    """One model, trace or graph of nd4j."""

    path: str
    #: Such as `SavedModel`.
    format: str
    #: Whether the check found no error. None without a check, and for what is never loaded.
    loads: bool | None
    #: The most used first.
    ops: tuple[OpUsage, ...]
    #: How many functions its library has.
    functions: int
    handles: tuple[HandleUsage, ...]
    #: The shape in a `CppShapeInferenceResult`.
    shape: Dims
    cost: Cost | None
    flat_graph: FlatGraphUsage | None


@dataclass(frozen=True)
class Finding:
    """Something that is wrong with a model, or with a file that was taken for one."""

    rule: str
    #: `error` or `warning`.
    severity: str
    path: str
    op: str | None
    #: The attr or input that it is about, if any.
    subject: str
    message: str
    suggestion: str


@dataclass(frozen=True)
class Usage:
    """What `apidefgen usage` reports."""

    models: tuple[ModelUsage, ...]
    findings: tuple[Finding, ...]
