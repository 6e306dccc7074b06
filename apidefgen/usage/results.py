"""The result of `usage`, as plain data. The JSON report and the Python API have these fields."""

from dataclasses import dataclass

from apidefgen.usage.graphs.records import Dims, FlatGraph, Handle, NodeCost, RanAs, Signature


@dataclass(frozen=True)
class OpUsage:
    """How one model uses one op."""

    name: str
    #: The number of its nodes, in the graph and in the graph's functions.
    count: int
    #: The values of its attrs that are dtypes, by NumPy's names.
    dtypes: tuple[str, ...] = ()
    #: The time and memory that its nodes used. None without a run.
    microseconds: int | None = None
    bytes: int | None = None
    #: The distinct shapes of its outputs, the most common first. None unless they are asked for.
    shapes: tuple[Dims, ...] | None = None
    #: These four come from the project. They are None without one, or if it does not say.
    python_name: str | None = None
    deprecated: bool | None = None
    op_list: str | None = None
    library: str | None = None
    #: For an nd4j op, TensorFlow's probable equivalent.
    tensorflow_op: str | None = None
    #: Whether the runtime has it. None if that is unknown.
    in_runtime: bool | None = None


@dataclass(frozen=True)
class Cost:
    """The time and memory that one run used."""

    #: Such as "cost graph" or "step stats".
    source: str
    #: The totals of all nodes, including those whose op is unknown.
    microseconds: int
    bytes: int
    slowest_nodes: tuple[NodeCost, ...]
    ran_as: tuple[RanAs, ...]


@dataclass(frozen=True)
class LoaderVerdict:
    """Whether a SavedModel would load and run with one loader. None is unknown."""

    #: `python` or `cpp`.
    name: str
    loads: bool | None
    runs: bool | None


@dataclass(frozen=True)
class ModelUsage:
    """The report on one model, profile or nd4j graph."""

    path: str
    #: Such as `SavedModel`.
    format: str
    #: None if it could not be checked, and for a file that no runtime loads, such as a profile.
    loads: bool | None
    #: The most used first.
    ops: tuple[OpUsage, ...]
    #: How many functions its library has.
    functions: int
    handles: tuple[Handle, ...]
    #: The shape in a `CppShapeInferenceResult`.
    shape: Dims
    cost: Cost | None
    flat_graph: FlatGraph | None
    #: None if that is unknown, for example because the kernels are.
    runs: bool | None = None
    #: The release that it was checked against. None if that is unknown.
    runtime: str | None = None
    #: What `loads` and `runs` do not cover, such as "shapes".
    not_checked: tuple[str, ...] = ()
    #: The release that wrote it, such as `2.14`.
    produced_by: str | None = None
    #: The oldest built-in release that loads it. None if none does.
    needs_tensorflow: str | None = None
    #: What keeps the release before that one from loading it.
    needs_tensorflow_because: str | None = None
    #: The last release that loads it. None if the newest one does.
    last_tensorflow: str | None = None
    #: The tags of each graph of a SavedModel.
    tags: tuple[tuple[str, ...], ...] = ()
    #: Those of the graph that was checked.
    signatures: tuple[Signature, ...] = ()
    #: For a SavedModel, the verdict of each loader that was asked about. `loads` and `runs` are
    #: true only if they are true for all of these.
    loaders: tuple[LoaderVerdict, ...] = ()


@dataclass(frozen=True)
class Finding:
    """A problem in a model, or in a file that could not be read as one."""

    rule: str
    #: `error`, `warning` or `note`.
    severity: str
    path: str
    op: str | None
    #: The attr or input that it is about, if any.
    subject: str
    message: str
    suggestion: str


@dataclass(frozen=True)
class Usage:
    """The models that `apidefgen usage` read, and its findings."""

    models: tuple[ModelUsage, ...]
    findings: tuple[Finding, ...]
