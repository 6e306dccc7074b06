"""Describes which layer set each field of an op, for `explain`, the site and review."""

from collections.abc import Iterator
from typing import NamedTuple

from apidefgen.model import Assignment, AttrValue, Endpoint, Field, FieldKey, Visibility
from apidefgen.resolve import ResolvedOp
from apidefgen.targets.literals import string_literal, value_literal

_MAX_TEXT = 70


class Step(NamedTuple):
    """One value that a layer or the OpDef gave to a field."""

    assignment: Assignment
    is_overridden: bool

    @property
    def value(self) -> str:
        """Return the value as one short line."""
        return show(self.assignment.value)


class FieldOrigin(NamedTuple):
    """A field with all the values that it was given."""

    key: FieldKey
    #: The latest first.
    steps: list[Step]

    @property
    def value(self) -> str:
        """Return the values that still apply, as one short line."""
        return " + ".join(step.value for step in self.steps if not step.is_overridden) or "nothing"


def field_origins(op: ResolvedOp) -> Iterator[FieldOrigin]:
    """Yield every field that has a value, except for names that no layer changes."""
    return filter(None, (field_origin(op, key) for key in op.field_keys()))


def field_origin(op: ResolvedOp, key: FieldKey) -> FieldOrigin | None:
    """Return a field's values. Return None if it has none, or is a name that no layer changes."""
    inherited, *layered = op.history(key)
    if not layered:
        has_value = inherited.value and key.field is not Field.RENAME_TO
        return FieldOrigin(key, [Step(inherited, False)]) if has_value else None
    if inherited.value:
        layered.insert(0, inherited)
    if key.field.is_additive:
        steps = [Step(each, op.overridden_by(each) is not None) for each in reversed(layered)]
    else:
        steps = [Step(each, each is not layered[-1]) for each in reversed(layered)]
    return FieldOrigin(key, steps)


def show(value: object) -> str:
    """Format a field's value as one short line."""
    match value:
        case Visibility():
            return value.value
        case AttrValue():
            return value_literal(value)
        case Endpoint(name, _, version) if version:
            return f"{name} (deprecated, version {version})"
        case Endpoint(name, deprecated):
            return f"{name} (deprecated)" if deprecated else name
        case tuple():
            return ", ".join(item if isinstance(item, str) else show(item) for item in value)
        case str() if len(value) > _MAX_TEXT:
            return f"{string_literal(value[:_MAX_TEXT])}..."
        case str():
            return string_literal(value)
    return str(value)
