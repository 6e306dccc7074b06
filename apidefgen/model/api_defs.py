"""ApiDefs: the names, defaults, docs and visibility that one layer gives one op."""

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from apidefgen.model.op_defs import Member
from apidefgen.model.values import AttrValue
from apidefgen.model.words import Word
from apidefgen.source import Location


class Visibility(Word):
    """Whether an op gets a public function, no function, or only an internal one."""

    VISIBLE = "VISIBLE"
    SKIP = "SKIP"
    HIDDEN = "HIDDEN"


@dataclass(frozen=True, slots=True)
class Endpoint:
    """One public name of an op, such as `math.add`."""

    name: str
    deprecated: bool
    deprecation_version: int
    location: Location = field(compare=False)

    @property
    def is_deprecated(self) -> bool:
        return self.deprecated or self.deprecation_version != 0


class Field(Word):
    """Something that an ApiDef can set, on the op or on one of its members."""

    VISIBILITY = "visibility"
    ENDPOINT = "endpoint"
    ARG_ORDER = "arg_order"
    DEPRECATION_MESSAGE = "deprecation_message"
    DEPRECATION_VERSION = "deprecation_version"
    SUMMARY = "summary"
    DESCRIPTION = "description"
    DESCRIPTION_PREFIX = "description_prefix"
    DESCRIPTION_SUFFIX = "description_suffix"
    RENAME_TO = "rename_to"
    DEFAULT_VALUE = "default_value"

    @property
    def is_additive(self) -> bool:
        """Return whether the field adds to the description, instead of replacing a value."""
        return self in (Field.DESCRIPTION_PREFIX, Field.DESCRIPTION_SUFFIX)

    @property
    def is_docs(self) -> bool:
        """Return whether the field is a summary, a description or a part of one."""
        return self in (Field.SUMMARY, Field.DESCRIPTION) or self.is_additive


class FieldKey(NamedTuple):
    """A field of the op, such as its `summary`, or of a member, such as an attr's default."""

    field: Field
    member: Member | None = None

    def __str__(self) -> str:
        return f"{self.member}.{self.field}" if self.member else str(self.field)


#: The tuple of strings is an `arg_order`, and None means that an attr has no default.
FieldValue: TypeAlias = (
    Visibility | tuple[Endpoint, ...] | tuple[str, ...] | AttrValue | str | int | None
)


class Assignment(NamedTuple):
    """A value that an ApiDef or the OpDef gives to one field, and where it is written."""

    key: FieldKey
    value: FieldValue
    location: Location
    #: The layer's position. None for what the OpDef implies.
    layer: int | None

    @property
    def text(self) -> str:
        """Return the value, which must be a string."""
        assert isinstance(self.value, str)
        return self.value


@dataclass(frozen=True, slots=True, eq=False)
class ApiDef:
    """One `op { ... }` of a layer."""

    op_name: str
    #: In the order in which they apply. Empty strings and the like set nothing, and are not here.
    assignments: tuple[Assignment, ...]
    #: Every arg and attr that it names, even those for which it sets nothing.
    members: tuple[tuple[Member, Location], ...]
    location: Location
    layer: int
