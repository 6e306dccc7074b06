"""Decides which findings count against a change."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from apidefgen.config.settings import Acceptance, FailOn, ReviewSettings
from apidefgen.diagnostics import did_you_mean, quoted
from apidefgen.errors import RunError
from apidefgen.review.finding import Finding
from apidefgen.review.kinds import KINDS
from apidefgen.rules import Severity

_FROM_LAXEST: tuple[FailOn, ...] = ("never", "error", "warning", "note")


class UnreadableBaseError(RunError):
    """The base could not be read whole, so nothing can be promised about the change."""

    def __init__(self, cause: str) -> None:
        super().__init__(
            f"cannot read the base: {cause}",
            "if this change mends that, pass --allow-unreadable-base",
        )


@dataclass(frozen=True)
class Gate:
    """The stricter of the two sides' settings, so that no change can loosen its own review."""

    fail_on: FailOn
    hidden_is_public: bool
    remarks: tuple[str, ...]

    @classmethod
    def between(cls, base: ReviewSettings, head: ReviewSettings) -> "Gate":
        fail_on = max(base.fail_on, head.fail_on, key=_FROM_LAXEST.index)
        hidden_is_public = base.hidden_is_public or head.hidden_is_public
        loosened = {
            "fail_on": fail_on != head.fail_on,
            "hidden_is_public": hidden_is_public != head.hidden_is_public,
        }
        remarks = tuple(
            f"This change loosens review.{key}, which applies from the next change on."
            for key, is_loosened in loosened.items()
            if is_loosened
        )
        return cls(fail_on, hidden_is_public, remarks)


def waived(finding: Finding, reason: str) -> Finding:
    """The finding as a notice that fails nothing."""
    if finding.severity is Severity.NOTE:
        return finding
    return replace(finding, severity=Severity.WARNING, is_silent=False, waiver_reason=reason)


def accept(
    findings: Sequence[Finding], entries: Sequence[Acceptance], base_entries: Sequence[Acceptance]
) -> tuple[list[Finding], list[str]]:
    """The findings with their reasons, and remarks on the entries that cover none.

    An entry covers one finding, in the change that adds the entry. It is no standing permission.
    """
    findings, remarks = list(findings), []
    unaccepted: dict[tuple[str, str], list[int]] = defaultdict(list)
    for position, finding in enumerate(findings):
        unaccepted[finding.rule, finding.op or ""].append(position)
    spent, spent_entries = Counter(base_entries), []
    # Entries that name a subject choose first.
    for entry in sorted(entries, key=lambda entry: not entry.subject):
        candidates = unaccepted[entry.rule, entry.op]
        index = next((i for i in candidates if entry.subject in ("", findings[i].subject)), None)
        if spent[entry]:
            spent[entry] -= 1
            spent_entries.append(entry)
        elif index is None:
            remarks.append(_unmatched(entry, [findings[each].subject for each in candidates]))
        else:
            candidates.remove(index)
            findings[index] = replace(findings[index], accepted=entry.reason)
    remarks += [
        f"{entry.location}: this entry accepted an earlier change. A new one needs its own entry."
        for entry in spent_entries
        if unaccepted[entry.rule, entry.op]
    ]
    return findings, remarks


def _unmatched(entry: Acceptance, subjects: list[str]) -> str:
    if entry.rule not in KINDS:
        problem = f"{quoted(entry.rule)} is no kind of change; {did_you_mean(entry.rule, KINDS)}"
        return f"{entry.location}: {problem.removesuffix('; ')}"
    choices = f" Its subject can be {', '.join(map(quoted, subjects))}." if subjects else ""
    return f"{entry.location}: this entry matches no finding.{choices}"
