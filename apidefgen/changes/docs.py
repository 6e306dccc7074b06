"""Compares the resolved docs of two versions of an op."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from apidefgen.model import Field, FieldKey, Member
from apidefgen.resolve import ResolvedOp


class DocsEdited(NamedTuple):
    """One of an op's texts differs, after all layers are applied."""

    old: str
    new: str
    key: FieldKey


def docs_changes(
    old: ResolvedOp, new: ResolvedOp, successors: Mapping[Member, Member]
) -> Iterator[DocsEdited]:
    """Yield the texts that differ, except those that only follow the rename of a parameter."""
    keys = [(FieldKey(field), FieldKey(field)) for field in (Field.SUMMARY, Field.DESCRIPTION)]
    keys += [
        (FieldKey(Field.DESCRIPTION, before), FieldKey(Field.DESCRIPTION, after))
        for before, after in successors.items()
    ]
    for old_key, new_key in keys:
        before, after = _shown(old, old_key), _shown(new, new_key)
        if before != after and _written(old, old_key) != _written(new, new_key):
            yield DocsEdited(before, after, old_key)
    if None not in (old.deprecation, new.deprecation) and old.deprecation != new.deprecation:
        key = FieldKey(Field.DEPRECATION_MESSAGE)
        yield DocsEdited(old.deprecation or "", new.deprecation or "", key)


def _written(op: ResolvedOp, key: FieldKey) -> str:
    return op.written_description if key == FieldKey(Field.DESCRIPTION) else op.final(*key).text


def _shown(op: ResolvedOp, key: FieldKey) -> str:
    if key.member:
        return op.description_of(key.member)
    return op.summary if key.field is Field.SUMMARY else op.description
