"""Sorts the errors of the two sides by what they mean for the comparison."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from apidefgen import rules
from apidefgen.diagnostics import Diagnostic
from apidefgen.review.finding import Finding, Hurts
from apidefgen.review.side import Side
from apidefgen.targets.python.changes.model import NameChange

_OP_NAME = re.compile(r"""graph_op_name\W*([\w>]+)""")
_RULES_OF_READING = {
    rule.id
    for rule in (
        rules.UNREADABLE_FILE,
        rules.SYNTAX,
        rules.UNKNOWN_FIELD,
        rules.INVALID_VALUE,
        rules.INVALID_OP,
    )
}


def stops_reading(error: Diagnostic) -> bool:
    """Whether a file or an OpDef is not all there, so that what is missing proves nothing."""
    return error.rule in _RULES_OF_READING


@dataclass(frozen=True)
class InputErrors:
    #: The head's errors that the base does not have. They are the change's fault.
    new: list[Diagnostic]
    #: Those that both sides have. Both then lack the same, so the comparison holds.
    shared: list[Diagnostic]
    #: The base's errors that the head does not have.
    mended: list[Diagnostic]


def sort_errors(
    base: Side, base_errors: Sequence[Diagnostic], head: Side, head_errors: Sequence[Diagnostic]
) -> InputErrors:
    unmatched: dict[object, list[Diagnostic]] = defaultdict(list)
    for error in base_errors:
        unmatched[_identity(error, base)].append(error)
    new, shared = [], []
    for error in head_errors:
        identity = _identity(error, head)
        if identity is not None and unmatched[identity]:
            unmatched[identity].pop()
            shared.append(error)
        else:
            new.append(error)
    return InputErrors(new, shared, [error for errors in unmatched.values() for error in errors])


def _identity(error: Diagnostic, side: Side) -> object:
    """What two errors share if they are the same one. None if no comparison can survive it."""
    if not stops_reading(error):
        return error.rule, error.op, error.subject, error.message
    if op_list := side.inputs.registry.files.get(error.location.path):
        # An edit to an op that could not be read would go unseen.
        return (error.message, op_list.source.text or op_list.content) if error.op else None
    text = error.location.source.text
    return (_tail(error.location.path), error.message, text) if text else None


class Doubts:
    """Tells which findings may follow from errors, rather than from a change of the API."""

    def __init__(self, errors: Iterable[Diagnostic], faulty: Side, other: Side) -> None:
        #: The ops of which nothing is certain, and those with doubtful names or signatures.
        self._whole_ops: set[str | None] = set()
        self._names: set[str | None] = set()
        self._signatures: set[str | None] = set()
        broken_files = set()
        for error in errors:
            if stops_reading(error):
                self._whole_ops.update(
                    [error.op] if error.op else _OP_NAME.findall(error.location.source.text or "")
                )
                broken_files.update([] if error.op else [_tail(error.location.path)])
            elif error.rule == rules.ENDPOINT_COLLISION.id or error.subject == "endpoint":
                locations = error.location, error.other_location
                ops = faulty.python.ops.values()
                self._names.update(
                    op.name for op in ops if any(n.location in locations for n in op.names)
                )
                self._names.add(error.op)
            else:
                self._signatures.add(error.op)
        for op in (*faulty.python.ops.values(), *other.python.ops.values()) if broken_files else ():
            locations_of_op = (
                op.resolved.op_def.location,
                *(each.location for each in op.resolved.api_defs),
            )
            if any(_tail(location.path) in broken_files for location in locations_of_op):
                self._whole_ops.add(op.name)

    def cover(self, finding: Finding) -> bool:
        if finding.op is None:
            return False
        if finding.op in self._whole_ops:
            return True
        if Hurts.GRAPHS in finding.hurts:
            return False  # No override has a say in that.
        if finding.change is None:
            return finding.op in self._names | self._signatures
        return finding.op in (
            self._names if isinstance(finding.change, NameChange) else self._signatures
        )


def _tail(path: str) -> tuple[str, ...]:
    """The file and its folder, which are the same in two copies of a project."""
    return tuple(os.path.normpath(path).split(os.sep)[-2:])
