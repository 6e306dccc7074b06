"""Compares the resolved docs of two versions of an op."""

from collections.abc import Iterator, Mapping

from apidefgen.diff.changes import DocsEdited
from apidefgen.model import Field, FieldKey, Member
from apidefgen.resolve import ResolvedOp


def docs_changes(
    old: ResolvedOp, new: ResolvedOp, successors: Mapping[Member, Member]
) -> Iterator[DocsEdited]:
    """The texts that differ. One that only follows a rename is part of that rename."""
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
