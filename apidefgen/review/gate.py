"""Decides which breaking changes count: not those that are accepted, or owed to a broken base."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from apidefgen.config.settings import Acceptance
from apidefgen.diagnostics import Diagnostic, did_you_mean, quoted
from apidefgen.review.change import Change
from apidefgen.review.kinds import KINDS
from apidefgen.rules import Severity
from apidefgen.source import Place
from apidefgen.targets.python import PythonApi

_OP_NAME = re.compile(r"""graph_op_name\W*([\w>]+)""")


def excused(change: Change, excuse: str) -> Change:
    if change.severity is not Severity.ERROR:
        return replace(change, excuse=excuse) if change.severity is Severity.WARNING else change
    return replace(change, severity=Severity.WARNING, is_silent=False, excuse=excuse)


def ops_in_doubt(errors: Iterable[Diagnostic], base: PythonApi, head: PythonApi) -> set[str]:
    """The ops of which the base's errors leave no true picture."""
    doubtful: set[str] = set()
    places: set[Place | None] = set()
    broken_files = set()
    for error in errors:
        if error.op is None:
            broken_files.add(_tail(error.place.path))
            doubtful.update(_OP_NAME.findall(error.place.source.text or ""))
        else:
            doubtful.add(error.op)
            places.update([error.place, error.other_place])
    for op in base.ops.values():
        if any(name.place in places for name in op.names):
            doubtful.add(op.name)
    for op in (*base.ops.values(), *head.ops.values()) if broken_files else ():
        definitions = (op.resolved.op_def.place, *(each.place for each in op.resolved.api_defs))
        if any(_tail(place.path) in broken_files for place in definitions):
            doubtful.add(op.name)
    return doubtful


def _tail(path: str) -> tuple[str, ...]:
    """The file and its folder, which are the same in two copies of a project."""
    return tuple(os.path.normpath(path).split(os.sep)[-2:])


def accept(
    changes: Sequence[Change], entries: Sequence[Acceptance], base_entries: Sequence[Acceptance]
) -> tuple[list[Change], list[str]]:
    """The changes with their reasons, and remarks on the entries that cover none.

    An entry covers one finding, in the change that adds the entry. It is no standing permission.
    """
    changes, remarks = list(changes), []
    open_findings: dict[tuple[str, str], list[int]] = defaultdict(list)
    for position, change in enumerate(changes):
        open_findings[change.rule, change.op or ""].append(position)
    spent, spent_keys = Counter(base_entries), []
    # Entries that name a subject choose first.
    for entry in sorted(entries, key=lambda entry: not entry.subject):
        candidates = open_findings[entry.rule, entry.op]
        index = next((i for i in candidates if entry.subject in ("", changes[i].subject)), None)
        if spent[entry]:
            spent[entry] -= 1
            spent_keys.append(entry)
        elif index is None:
            remarks.append(_unmatched(entry, [changes[each].subject for each in candidates]))
        else:
            candidates.remove(index)
            changes[index] = replace(changes[index], accepted=entry.reason)
    remarks += [
        f"{entry.place}: this entry accepted an earlier change. A new one needs its own entry."
        for entry in spent_keys
        if open_findings[entry.rule, entry.op]
    ]
    return changes, remarks


def _unmatched(entry: Acceptance, subjects: list[str]) -> str:
    if entry.rule not in KINDS:
        problem = f"{quoted(entry.rule)} is no kind of change; {did_you_mean(entry.rule, KINDS)}"
        return f"{entry.place}: {problem.removesuffix('; ')}"
    choices = f" Its subject can be {', '.join(map(quoted, subjects))}." if subjects else ""
    return f"{entry.place}: this entry matches no finding.{choices}"
