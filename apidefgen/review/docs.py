"""Changes to the resolved text."""

from collections.abc import Iterator

from apidefgen.model import Field, FieldKey, Member
from apidefgen.resolve import ResolvedOp
from apidefgen.review import kinds
from apidefgen.review.change import Hurts
from apidefgen.review.pair import OpPair, Where
from apidefgen.review.word_diff import word_diff


def compare_docs(pair: OpPair) -> None:
    if not pair.new.names:
        return
    for key, (old_written, old_shown), (new_written, new_shown) in _texts(pair):
        # Text that differs only by following a rename is part of that rename.
        if old_written != new_written and old_shown != new_shown:
            spans = word_diff(old_shown, new_shown)
            what = f"the description of '{key.member.name}'" if key.member else f"the {key.field}"
            message = f"{what} is edited{'' if spans else ', in white space only'}"
            pair.report_always(
                kinds.DOCS_EDITED,
                _where(pair, key),
                str(key),
                message,
                Hurts.NOBODY,
                word_diff=spans,
            )


def _texts(pair: OpPair) -> Iterator[tuple[FieldKey, tuple[str, str], tuple[str, str]]]:
    """Each text on both sides, as it is written and as it is shown."""
    old, new = pair.old.resolved, pair.new.resolved
    yield FieldKey(Field.SUMMARY), _summary(old), _summary(new)
    yield FieldKey(Field.DESCRIPTION), _description(old), _description(new)
    for before, after in pair.successors.items():
        yield FieldKey(Field.DESCRIPTION, before), _of_member(old, before), _of_member(new, after)
    before_reason, after_reason = pair.old.deprecation, pair.new.deprecation
    if before_reason is not None and after_reason is not None:
        key = FieldKey(Field.DEPRECATION_MESSAGE)
        yield key, (before_reason, before_reason), (after_reason, after_reason)


def _summary(op: ResolvedOp) -> tuple[str, str]:
    return op.final(Field.SUMMARY).text, op.summary


def _description(op: ResolvedOp) -> tuple[str, str]:
    return op.written_description, op.description


def _of_member(op: ResolvedOp, member: Member) -> tuple[str, str]:
    return op.final(Field.DESCRIPTION, member).text, op.description_of(member)


def _where(pair: OpPair, key: FieldKey) -> Where:
    old, new = pair.old.resolved, pair.new.resolved
    if key == FieldKey(Field.DESCRIPTION) and old.final(*key).value == new.final(*key).value:
        for setting in new.assignments:
            if setting.key.field.is_additive and not pair.old_has(setting):
                return Where(setting.place)
        for setting in old.assignments:
            if setting.key.field.is_additive and not pair.new_has(setting):
                return Where(setting.place, is_in_base=True)
    return pair.where(*key)
