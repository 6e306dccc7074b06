"""OpDefs: the inputs, outputs and attrs of an op, as graphs and kernels see them."""

from dataclasses import dataclass, field
from typing import NamedTuple

from apidefgen.model.values import AttrType, AttrValue, DType, Item
from apidefgen.model.words import Word
from apidefgen.source import Location

#: The version of the graphs that TensorFlow 2.21 produces and consumes.
GRAPH_VERSION = 2474


class Group(Word):
    """The three kinds of member, named as in an ApiDef."""

    INPUT = "in_arg"
    OUTPUT = "out_arg"
    ATTR = "attr"

    @property
    def noun(self) -> str:
        """Return the word for this group in messages: "input", "output" or "attr"."""
        return self.name.lower()


class Member(NamedTuple):
    """An op's input, output or attr, by its name in the OpDef."""

    group: Group
    name: str

    def __str__(self) -> str:
        return f"{self.group} {self.name}"


@dataclass(frozen=True)
class ArgDef:
    """An input or an output. Its dtype is fixed, or given by `type_attr` or `type_list_attr`."""

    name: str
    description: str
    dtype: DType | None
    type_attr: str
    number_attr: str
    type_list_attr: str
    is_ref: bool
    location: Location = field(compare=False)

    @property
    def is_list(self) -> bool:
        return bool(self.number_attr or self.type_list_attr)

    @property
    def attr_names(self) -> tuple[str, ...]:
        """Return the names of the attrs that determine this arg's dtype and length."""
        return tuple(filter(None, (self.type_attr, self.number_attr, self.type_list_attr)))

    def at(self, location: Location) -> "ArgDef":
        """Return a copy with another location, several times faster than `dataclasses.replace`."""
        typing = self.dtype, self.type_attr, self.number_attr, self.type_list_attr
        return ArgDef(self.name, self.description, *typing, self.is_ref, location)


@dataclass(frozen=True)
class AttrDef:
    """An attr of an op, with its type, default and constraints."""

    name: str
    description: str
    type: AttrType
    default: AttrValue | None
    #: Empty when any value is allowed.
    allowed: tuple[Item, ...]
    #: The smallest value of an int, or the smallest length of a list.
    minimum: int | None
    #: A `minimum` that was written without `has_minimum`, and so does not apply.
    unused_minimum: int = field(compare=False)
    location: Location = field(compare=False)

    def at(self, location: Location) -> "AttrDef":
        """Return a copy with another location."""
        limits = self.allowed, self.minimum, self.unused_minimum
        return AttrDef(self.name, self.description, self.type, self.default, *limits, location)


class Deprecation(NamedTuple):
    """An OpDef's own deprecation, as opposed to one from an ApiDef."""

    #: TensorFlow rejects the op in graphs that were produced at this version or later.
    version: int
    explanation: str


@dataclass(frozen=True)
class OpDef:
    """An op as TensorFlow registers it, before any ApiDef applies.

    It is the contract with stored graphs and kernels. `load` reads it from an OpList, a compiled
    library or a `REGISTER_OP`, and nothing above that needs to know which. Two are equal if they
    define the same op, wherever they are written.

    For example, `MatMul` has the inputs `a` and `b`, the output `product`, and attrs such as `T`
    and `transpose_a`.
    """

    name: str
    inputs: tuple[ArgDef, ...]
    outputs: tuple[ArgDef, ...]
    attrs: dict[str, AttrDef]
    summary: str
    description: str
    deprecation: Deprecation | None
    is_stateful: bool
    location: Location = field(compare=False)
    #: None if that is unknown, because the op is from an OpList and not from its C++ source.
    has_shape_function: bool | None = field(default=None, compare=False)
    #: The argument of `Doc` in the C++, which has the docs of the op and of all its members.
    doc_location: Location | None = field(default=None, compare=False)

    @property
    def inferred_attrs(self) -> set[str]:
        """Return the names of the attrs whose values the inputs determine."""
        return {name for arg in self.inputs for name in arg.attr_names}

    @property
    def needs_graph(self) -> bool:
        """Return whether the op uses reference tensors, which do not exist in eager mode."""
        return any(arg.is_ref for arg in (*self.inputs, *self.outputs))

    @property
    def is_removed(self) -> bool:
        """Return whether current TensorFlow rejects the op, so that only old graphs can use it."""
        return self.deprecation is not None and self.deprecation.version <= GRAPH_VERSION

    def members(self) -> dict[Member, ArgDef | AttrDef]:
        """Return the definitions of the inputs, the outputs and the attrs, in that order."""
        groups = (
            (Group.INPUT, self.inputs),
            (Group.OUTPUT, self.outputs),
            (Group.ATTR, self.attrs.values()),
        )
        return {Member(group, each.name): each for group, members in groups for each in members}

    def args(self, group: Group) -> tuple[ArgDef, ...]:
        """Return the inputs for `Group.INPUT`, and otherwise the outputs."""
        return self.inputs if group is Group.INPUT else self.outputs
