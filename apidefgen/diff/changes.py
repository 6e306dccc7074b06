"""The ways in which an op can change, whatever the language."""

from dataclasses import dataclass
from typing import Any, Generic, TypeAlias, TypeVar

from apidefgen.model import (
    GRAPH_VERSION,
    ArgDef,
    AttrDef,
    AttrType,
    AttrValue,
    Deprecation,
    FieldKey,
    Group,
    Item,
    Member,
    OpDef,
)

_Old = TypeVar("_Old")
_New = TypeVar("_New")


@dataclass(frozen=True)
class Change(Generic[_Old, _New]):
    """Something that had one value and has another. Its class says what that is."""

    old: _Old
    new: _New


AnyChange: TypeAlias = Change[Any, Any]


class OpDefChange(Change[_Old, _New]):
    """A change to the OpLists, which every language and every stored graph shares."""


class OpAdded(OpDefChange[None, OpDef]):
    """An OpList has an op that none had."""


class OpRemoved(OpDefChange[OpDef, None]):
    """No OpList has the op any more."""


class StatefulnessChanged(OpDefChange[bool, bool]):
    """The OpDef's `is_stateful` differs."""


class DeprecationChanged(OpDefChange[Deprecation | None, Deprecation | None]):
    """The graph version from which TensorFlow refuses the op differs."""

    @property
    def refuses_more_graphs(self) -> bool:
        """Whether today's TensorFlow refuses the op in graphs in which it took it before."""
        first_refused = min(self.old.version, GRAPH_VERSION + 1) if self.old else GRAPH_VERSION + 1
        return self.new is not None and self.new.version < first_refused


@dataclass(frozen=True)
class ArgsReordered(OpDefChange[tuple[ArgDef, ...], tuple[ArgDef, ...]]):
    """The inputs or outputs that both sides have are in another order."""

    group: Group


@dataclass(frozen=True)
class MemberChange(OpDefChange[_Old, _New]):
    """A change to one input, output or attr of the OpDef."""

    #: By its old name, unless it is new.
    member: Member


class MemberAdded(MemberChange[None, ArgDef | AttrDef]):
    """There is a new input, output or attr."""


class MemberRemoved(MemberChange[ArgDef | AttrDef, None]):
    """An input, output or attr is gone."""


class ArgRenamed(MemberChange[str, str]):
    """The arg at one position has another name in the OpDef."""


class ArgRetyped(MemberChange[ArgDef, ArgDef]):
    """An arg has another dtype, or other attrs give its dtype or length."""


class RefChanged(MemberChange[bool, bool]):
    """An arg is now a ref, or is no longer one."""


class AttrRetyped(MemberChange[AttrType, AttrType]):
    """An attr has another type. Nothing else about it is then compared."""


class DefaultChanged(MemberChange[AttrValue | None, AttrValue | None]):
    """An attr's default in the OpDef is new, gone or different."""


class ValuesNarrowed(MemberChange[tuple[Item, ...], tuple[Item, ...]]):
    """An attr refuses values that it allowed. An empty tuple allows any."""

    @property
    def lost(self) -> list[Item]:
        """Empty if any value was allowed."""
        return [item for item in dict.fromkeys(self.old) if item not in self.new]


class ValuesWidened(MemberChange[tuple[Item, ...], tuple[Item, ...]]):
    """An attr allows values that it refused. An empty tuple allows any."""

    @property
    def gained(self) -> list[Item]:
        """Empty if any value is allowed now."""
        return [item for item in dict.fromkeys(self.new) if item not in self.old]


class MinimumChanged(MemberChange[int | None, int | None]):
    """The least value of an int, or the least length of a list, differs."""

    @property
    def is_raised(self) -> bool:
        return self.new is not None and (self.old is None or self.new > self.old)


@dataclass(frozen=True)
class DocsEdited(Change[str, str]):
    """A resolved text differs."""

    key: FieldKey
