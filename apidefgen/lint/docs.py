"""Rules about summaries and descriptions."""

from collections.abc import Iterator

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics
from apidefgen.lint.markup import markup_faults
from apidefgen.model import Assignment, Field
from apidefgen.source import Place
from apidefgen.targets.python import PythonOp

#: More than a field's name and a heredoc's opening take.
_MAX_OPENING = 200


def check(op: PythonOp, found: Diagnostics) -> None:
    _check_summary(op, found)
    for text in _texts(op):
        for fault in markup_faults(text.text):
            found.report(
                fault.rule,
                _place_within(text, fault.offset),
                fault.message,
                op=op.name,
                subject=str(text.key),
                suggestion=fault.suggestion,
            )


def _check_summary(op: PythonOp, found: Diagnostics) -> None:
    summary = op.resolved.final(Field.SUMMARY)
    if "\n" in summary.text.strip():
        found.report(
            rules.MULTILINE_SUMMARY,
            summary.place,
            f"the summary of {op.name} runs over several lines",
            op=op.name,
            suggestion="keep one sentence on one line, and move the rest to the description",
        )
    elif not summary.text.strip() and op.names and not op.is_hidden:
        api_defs = op.resolved.api_defs
        found.report(
            rules.MISSING_SUMMARY,
            api_defs[0].place if api_defs else summary.place,
            f"{op.name} is visible, but has no summary",
            op=op.name,
            suggestion="add one" if api_defs else "start an ApiDef with 'apidefgen new'",
        )


def _texts(op: PythonOp) -> Iterator[Assignment]:
    """What every layer writes, and what stands of the OpDef's own docs."""
    resolved = op.resolved
    for assignment in resolved.assignments:
        if assignment.key.field.is_docs:
            yield assignment
    finals = [resolved.final(Field.SUMMARY), resolved.final(Field.DESCRIPTION)]
    finals += [
        resolved.final(Field.DESCRIPTION, member)
        for member, definition in resolved.members.items()
        if definition.description
    ]
    yield from (final for final in finals if final.layer is None and final.value)


def _place_within(text: Assignment, offset: int) -> Place:
    """The very character where the file has the text verbatim, and otherwise its field."""
    source, start, _ = text.place
    verbatim = (source.text or "").find(text.text, start, start + _MAX_OPENING + len(text.text))
    return text.place if verbatim < 0 else Place(source, verbatim + offset)
