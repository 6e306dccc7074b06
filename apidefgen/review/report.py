"""A whole review: its findings, in the order in which to read them, and its verdict."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple

from apidefgen.changes import kinds
from apidefgen.changes.finding import Finding
from apidefgen.config.settings import FailOn
from apidefgen.diagnostics import Diagnostic, counted, in_file_order
from apidefgen.rules import Severity


class Section(NamedTuple):
    """A group of findings in the report."""

    #: What JSON calls its findings.
    level: str
    title: str
    #: For the counts, as in "2 notices".
    noun: str
    #: Whether Markdown shows it unfolded.
    is_urgent: bool = False


INVALID = Section("invalid", "Errors in the inputs", "error", is_urgent=True)
SILENT = Section("silent", "Breaking, silently", "silent break", is_urgent=True)
BREAKING = Section("breaking", "Breaking", "break", is_urgent=True)
NOT_COMPARED = Section("breaking", "Not compared", "uncompared change", is_urgent=True)
UNCLASSIFIED = Section("safe", "New ops that nobody has classified", "unclassified op", True)
ACCEPTED = Section("accepted", "Accepted", "accepted change")
NOTICE = Section("notice", "Notices", "notice")
SAFE = Section("safe", "Safe", "safe change")
NO_EFFECT = Section("no-effect", "No effect", "ineffective edit")
SECTIONS = (
    INVALID,
    SILENT,
    BREAKING,
    NOT_COMPARED,
    UNCLASSIFIED,
    ACCEPTED,
    NOTICE,
    SAFE,
    NO_EFFECT,
)


def section_of(finding: Finding) -> Section:
    """Return the section of the report that a finding belongs to."""
    if finding.rule not in kinds.KINDS:
        return INVALID
    if finding.accepted:
        return ACCEPTED
    if finding.severity is Severity.ERROR:
        if finding.rule == kinds.NOT_COMPARED.id:
            return NOT_COMPARED
        return SILENT if finding.is_silent else BREAKING
    if finding.severity is Severity.WARNING:
        return NOTICE
    return {kinds.NO_EFFECT.id: NO_EFFECT, kinds.OP_UNCOVERED.id: UNCLASSIFIED}.get(
        finding.rule, SAFE
    )


@dataclass(frozen=True)
class Review:
    """The result of a review."""

    findings: Sequence[Finding]
    #: What a reader should know about the comparison itself.
    remarks: Sequence[str] = ()
    fail_on: FailOn = "error"

    @cached_property
    def sections(self) -> dict[Section, list[Finding]]:
        """Return the findings by section. An unclassified op is not also listed as added."""
        unclassified = {each.op for each in self.findings if each.rule == kinds.OP_UNCOVERED.id}
        grouped: dict[Section, list[Finding]] = {section: [] for section in SECTIONS}
        for finding in self.findings:
            if not (finding.rule == kinds.OP_ADDED.id and finding.op in unclassified):
                grouped[section_of(finding)].append(finding)
        return {section: findings for section, findings in grouped.items() if findings}

    @property
    def verdict(self) -> str:
        """Return one sentence that sums up the review, without its full stop."""
        sections = self.sections
        if INVALID in sections:
            return "The inputs have errors"
        if SILENT in sections or BREAKING in sections:
            return "This change breaks the API"
        if NOT_COMPARED in sections:
            return "This change may break the API"
        if any(each.hurts and each.severity is Severity.ERROR for each in self.findings):
            return "This change breaks the API, as intended"
        if sections.keys() - {NO_EFFECT}:
            return "This change is not breaking"
        return "This change has no effect on the API" if sections else "No changes to the API"

    @property
    def counts(self) -> str:
        """Return the number of findings in each section, such as "1 break, 2 notices"."""
        return ", ".join(
            counted(len(found), section.noun) for section, found in self.sections.items()
        )

    @property
    def fails(self) -> bool:
        """Return whether any finding is severe enough to fail the review. Input errors are."""
        threshold = -1 if self.fail_on == "never" else Severity(self.fail_on).rank
        return INVALID in self.sections or any(
            finding.severity.rank <= threshold and not (finding.accepted or finding.waiver_reason)
            for finding in self.findings
        )


def review_of_errors(errors: Iterable[Diagnostic], remarks: Sequence[str] = ()) -> Review:
    """Return a review whose only findings are these errors in the inputs."""
    names = [each.name for each in fields(Diagnostic)]
    findings = [
        Finding(**{name: getattr(error, name) for name in names}) for error in in_file_order(errors)
    ]
    return Review(findings, remarks)
