"""Describes which layer set each field of an op, for `explain`, the site and review."""

from collections.abc import Iterator
from typing import NamedTuple

from apidefgen.model import Assignment, AttrValue, Endpoint, Field, FieldKey, Visibility
from apidefgen.resolve import ResolvedOp
from apidefgen.targets.python.literals import string_literal, value_literal

_MAX_TEXT = 70


class Step(NamedTuple):
    """One value that a layer or the OpDef gave to a field."""

    assignment: Assignment
    is_overridden: bool

    @property
    def value(self) -> str:
        return show(self.assignment.value)


class FieldOrigin(NamedTuple):
    """A field with all the values that it was given."""

    key: FieldKey
    #: The latest first.
    steps: list[Step]

    @property
    def value(self) -> str:
        return " + ".join(step.value for step in self.steps if not step.is_overridden) or "nothing"


def field_origins(op: ResolvedOp) -> Iterator[FieldOrigin]:
    """Yield every field that has a value, except for names that no layer changes."""
    for key in op.field_keys():
        inherited, *layered = op.history(key)
        if inherited.value and (layered or key.field is not Field.RENAME_TO):
            layered.insert(0, inherited)
        if layered:
            steps = [Step(each, op.overridden_by(each) is not None) for each in reversed(layered)]
            yield FieldOrigin(key, steps)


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
