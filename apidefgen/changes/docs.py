"""Changes to the resolved docs of an op."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from apidefgen.changes import kinds
from apidefgen.changes.pairs import SymbolPair
from apidefgen.changes.text_diff import text_diff
from apidefgen.changes.wording import Wording, edit_of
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


def wording(change: DocsEdited, pair: SymbolPair) -> Wording:
    """Describe an edit of an op's docs for its reviewer, with a diff of the text."""
    key, diff = change.key, text_diff(change.old, change.new)
    what = f"the description of '{key.member.name}'" if key.member else f"the {key.field}"
    message = f"{what} is edited{'' if diff.words else ', in white space only'}"
    return Wording(kinds.DOCS_EDITED, edit_of(pair, *key), message, str(key), text_diff=diff)
