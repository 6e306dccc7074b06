"""What the input files say, with a place on everything. It knows no target language."""

from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Literal, NamedTuple, TypeAlias

from apidefgen.source import Place, Source

#: An enum name such as `DT_FLOAT`, or the number of a dtype that is newer than our schema.
DType: TypeAlias = str | int
#: The sizes, with -1 for an unknown one. None is an unknown rank.
Shape: TypeAlias = tuple[int, ...] | None

ATTR_KINDS = ("string", "int", "float", "bool", "type", "shape", "tensor", "func")


class AttrType(NamedTuple):
    kind: str
    is_list: bool = False

    def __str__(self) -> str:
        return f"list({self.kind})" if self.is_list else self.kind


@dataclass(frozen=True, slots=True, eq=False)
class AttrValue:
    """A default, or a set of allowed values. Two are equal when they mean the same."""

    #: The kind is "" for an empty list, which fits every list type.
    type: AttrType
    #: One item unless it is a list. Strings are bytes; tensors and funcs are serialized messages.
    items: tuple[Any, ...]
    #: The message as it was written, for writing it out again.
    written: Any = field(default=None, repr=False)

    def __eq__(self, other: object) -> bool:
        # By spelling, so that 0.0 differs from -0.0, and NaN equals itself.
        return self is other or (isinstance(other, AttrValue) and repr(self) == repr(other))

    def __hash__(self) -> int:
        return hash(repr(self))


@dataclass(frozen=True, slots=True)
class ArgDef:
    name: str
    description: str
    dtype: DType | None
    type_attr: str
    number_attr: str
    type_list_attr: str
    is_ref: bool
    place: Place = field(compare=False)

    @property
    def is_list(self) -> bool:
        return bool(self.number_attr or self.type_list_attr)

    @property
    def attr_names(self) -> tuple[str, ...]:
        """The attrs that give this arg's dtype and length."""
        return tuple(filter(None, (self.type_attr, self.number_attr, self.type_list_attr)))


@dataclass(frozen=True, slots=True)
class AttrDef:
    name: str
    description: str
    type: AttrType
    default: AttrValue | None
    #: Empty when any value is allowed.
    allowed: tuple[Any, ...]
    #: The least value of an int, or the least length of a list.
    minimum: int | None
    place: Place = field(compare=False)


@dataclass(frozen=True, slots=True)
class OpDef:
    """An op's wire contract."""

    name: str
    inputs: tuple[ArgDef, ...]
    outputs: tuple[ArgDef, ...]
    attrs: dict[str, AttrDef]
    summary: str
    description: str
    #: The explanation. None when the op is not deprecated.
    deprecation: str | None
    is_stateful: bool
    place: Place = field(compare=False)

    @property
    def inferred_attrs(self) -> set[str]:
        """The attrs whose values the inputs determine."""
        return {name for arg in self.inputs for name in arg.attr_names}

    @property
    def needs_graph(self) -> bool:
        """Reference tensors do not exist in eager mode."""
        return any(arg.is_ref for arg in (*self.inputs, *self.outputs))


class Visibility(str, Enum):
    VISIBLE = "VISIBLE"
    SKIP = "SKIP"
    HIDDEN = "HIDDEN"


@dataclass(frozen=True, slots=True)
class Endpoint:
    name: str
    deprecated: bool
    deprecation_version: int
    place: Place = field(compare=False)

    @property
    def is_deprecated(self) -> bool:
        return self.deprecated or self.deprecation_version != 0


Group: TypeAlias = Literal["in_arg", "out_arg", "attr"]
GROUPS: tuple[Group, ...] = ("in_arg", "out_arg", "attr")


class Member(NamedTuple):
    """An op's input, output or attr, by its name in the OpDef."""

    group: Group
    name: str

    def __str__(self) -> str:
        return f"{self.group} {self.name}"


class FieldKey(NamedTuple):
    """Something that an ApiDef can set: the op's `summary`, an attr's `default_value`."""

    field: str
    member: Member | None = None

    def __str__(self) -> str:
        return f"{self.member}.{self.field}" if self.member else self.field


class Setting(NamedTuple):
    """One value given to one field, and by whom."""

    key: FieldKey
    value: Any
    place: Place
    #: The layer's position. None for what the OpDef implies.
    layer: int | None


@dataclass(frozen=True, slots=True)
class ApiDef:
    """One `op { ... }` of a layer. Empty strings and the like set nothing, and are not here."""

    op_name: str
    settings: tuple[Setting, ...]
    #: Every arg and attr that it names, even those for which it sets nothing.
    members: tuple[tuple[Member, Place], ...]
    place: Place
    layer: int


@dataclass(frozen=True)
class Layer:
    #: The last part of its path, such as `python_api`.
    name: str
    path: str
    sources: tuple[Source, ...]
    api_defs: tuple[ApiDef, ...]


@dataclass(frozen=True)
class Inputs:
    ops: dict[str, OpDef]
    layers: tuple[Layer, ...]
    #: False when an OpList has errors, so that an op's absence proves nothing.
    has_all_ops: bool = True
    #: The paths that do not exist, where that is allowed.
    missing: tuple[str, ...] = ()
