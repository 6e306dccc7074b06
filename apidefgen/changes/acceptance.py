"""Matches the config's `review.accept` entries to findings."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from apidefgen.changes.finding import Finding
from apidefgen.changes.kinds import KINDS
from apidefgen.config.settings import Acceptance
from apidefgen.diagnostics import did_you_mean, quoted


def accept(
    findings: Sequence[Finding], entries: Sequence[Acceptance], base_entries: Sequence[Acceptance]
) -> tuple[list[Finding], list[str]]:
    """Mark the findings that `review.accept` entries cover, by adding each entry's reason.

    Return all the findings, and remarks on the entries that match none. An entry covers one
    finding, and only in the change that adds the entry.
    """
    findings, remarks = list(findings), []
    unaccepted: dict[tuple[str, str], list[int]] = defaultdict(list)
    for position, finding in enumerate(findings):
        unaccepted[finding.rule, finding.op or ""].append(position)
    in_base, old_entries = Counter(base_entries), []
    # Entries that name a subject choose first.
    for entry in sorted(entries, key=lambda entry: not entry.subject):
        candidates = unaccepted[entry.rule, entry.op]
        index = next((i for i in candidates if entry.subject in ("", findings[i].subject)), None)
        if in_base[entry]:
            in_base[entry] -= 1
            old_entries.append(entry)
        elif index is None:
            remarks.append(_why_unmatched(entry, [findings[each].subject for each in candidates]))
        else:
            candidates.remove(index)
            findings[index] = replace(findings[index], accepted=entry.reason)
    remarks += [
        f"{entry.location}: this entry accepted an earlier change. A new one needs its own entry."
        for entry in old_entries
        if unaccepted[entry.rule, entry.op]
    ]
    return findings, remarks


def _why_unmatched(entry: Acceptance, subjects: list[str]) -> str:
    if entry.rule not in KINDS:
        problem = f"{quoted(entry.rule)} is not a kind of change; {did_you_mean(entry.rule, KINDS)}"
        return f"{entry.location}: {problem.removesuffix('; ')}"
    choices = f" Its subject can be {', '.join(map(quoted, subjects))}." if subjects else ""
    return f"{entry.location}: this entry matches no finding.{choices}"
