"""The parts of a model that `usage` reports exactly as they were read.

Their fields are public: they appear in the JSON report and in the result of `model_usage`.
"""

from dataclasses import dataclass
from typing import Literal, TypeAlias

#: The sizes, with -1 for an unknown one. None is an unknown rank.
Dims: TypeAlias = tuple[int, ...] | None


def describe_dims(dims: Dims) -> str:
    """Return a shape as it is shown to users, such as `[?, 8]`."""
    if dims is None:
        return "unknown"
    sizes = (str(size) if size >= 0 else "?" for size in dims)
    return f"[{', '.join(sizes)}]"


@dataclass(frozen=True)
class Handle:
    """The tensor that a variable or a resource handle refers to."""

    name: str
    #: As NumPy names it. None if the file does not say.
    dtype: str | None
    shape: Dims
    #: `handle` is an entry of a `HandleData`.
    kind: Literal["variable", "argument", "handle"]
    #: The function whose node or argument it is.
    function: str | None = None


@dataclass(frozen=True)
class SignatureValue:
    """An input or an output of a signature."""

    name: str
    #: The graph's tensors that hold it. A sparse or ragged value has several.
    tensors: tuple[str, ...]
    dtype: str | None
    shape: Dims


@dataclass(frozen=True)
class Signature:
    """An entry point of a SavedModel, such as `serving_default`."""

    name: str
    inputs: tuple[SignatureValue, ...]
    outputs: tuple[SignatureValue, ...]


@dataclass(frozen=True)
class NodeCost:
    """The time and memory that one node used in a run."""

    name: str
    #: None if it is unknown.
    op: str | None
    microseconds: int
    #: The size of its outputs, and of its temporary and persistent memory.
    bytes: int


@dataclass(frozen=True)
class RanAs:
    """Nodes of one op that the runtime fused, folded or specialized into another op."""

    op: str
    ran_as: str
    nodes: tuple[str, ...]
    microseconds: int


@dataclass(frozen=True)
class FlatVariable:
    """A variable of an nd4j graph."""

    name: str
    dtype: str | None
    shape: Dims
    #: `variable`, `constant`, `array`, `placeholder` or `sequence`. None in the layout of 2018.
    kind: str | None


@dataclass(frozen=True)
class FlatGraph:
    """The contents of an nd4j graph, apart from its ops."""

    layout: Literal["current", "2018"]
    variables: tuple[FlatVariable, ...]
    placeholders: tuple[str, ...]
    loss_variables: tuple[str, ...]
    has_training_config: bool
    #: The keys of the updater's state for each parameter.
    updater_state: dict[str, tuple[str, ...]]
