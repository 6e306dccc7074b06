"""A change as review and the release notes report it, with its severity."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

from apidefgen.changes.declarations import DeclarationChanged
from apidefgen.changes.docs import DocsEdited
from apidefgen.changes.kernels import KernelsChanged
from apidefgen.changes.kinds import KINDS, NOT_COMPARED
from apidefgen.changes.names import NameChange, VisibilityChanged
from apidefgen.changes.op_defs import OpDefChange
from apidefgen.changes.package import KeywordOnlySwitched, LibraryRemoved, PackageChange
from apidefgen.changes.pairs import SymbolPair
from apidefgen.changes.signatures import ParameterRemoved, ParameterRenamed, SignatureChange
from apidefgen.changes.text_diff import TextDiff
from apidefgen.changes.whole_ops import OpAdded, OpRemoved
from apidefgen.changes.wording import Wording
from apidefgen.config.settings import Acceptance
from apidefgen.diagnostics import Diagnostic, counted, did_you_mean, listed, quoted
from apidefgen.rules import Severity
from apidefgen.targets.api import PYTHON

#: A change to the OpLists or the kernels, which all targets and all stored graphs share.
SharedChange: TypeAlias = OpAdded | OpRemoved | OpDefChange | KernelsChanged
#: A change to the API of one target.
TargetChange: TypeAlias = (
    PackageChange | NameChange | SignatureChange | DeclarationChanged | DocsEdited
)
Change: TypeAlias = SharedChange | TargetChange


class ModelHit(NamedTuple):
    """The nodes of one model that a change breaks."""

    path: str
    nodes: int
    #: From 0 to 1. None if no recorded run gives their time.
    share_of_time: float | None

    def __str__(self) -> str:
        share = "" if self.share_of_time is None else f", {self.share_of_time:.1%} of its time"
        return f"{self.path} ({counted(self.nodes, 'node')}{share})"


@dataclass(frozen=True)
class Finding(Diagnostic):
    """One reported change, or a note about the edit, or an error in the inputs.

    `Changes` makes one from the `Wording` of each change, and review adds its own. Review, the
    release notes and the site read them. Nobody sets the severity of a change: it follows from the
    other fields. For example, a `parameter-renamed` that breaks Python callers is an error, and
    `replace(finding, waiver_reason="the base cannot be read")` is a warning.
    """

    #: The change to one target's API, and the symbol that it is about.
    change: TargetChange | None = None
    pair: SymbolPair | None = None
    #: The change to the OpLists or the kernels. One finding has both if they are of the same kind.
    shared_change: SharedChange | None = None
    #: The languages whose callers it breaks.
    broken_languages: tuple[str, ...] = ()
    breaks_graphs: bool = False
    #: The config's name for the target that it is about. Empty for Python, and if it is shared.
    target: str = ""
    #: Whether old calls still run, but give another result.
    is_silent: bool = False
    #: Whether `migrate` can update the Python calls that it affects.
    is_migratable: bool = False
    is_in_base: bool = False
    #: The signatures. Each is empty if that version has no function.
    before: str = ""
    after: str = ""
    #: A Python call that worked, and now fails or does something else.
    call: str = ""
    text_diff: TextDiff | None = None
    #: The other names that the same edit affects, such as aliases and subclasses.
    also: tuple[str, ...] = ()
    #: The config's reason for an intended break.
    accepted: str = ""
    #: Why it does not fail the review, although nobody accepted it.
    waiver_reason: str = ""
    #: Whether its op was already hidden in every language whose callers it breaks.
    was_hidden: bool = False
    #: Whether it is an edit of the docs that lint warns about.
    adds_lint_warning: bool = False
    #: The models that it breaks. None if no models were searched.
    models: tuple[ModelHit, ...] | None = None

    def __post_init__(self) -> None:
        if self.rule in KINDS:  # An error in the inputs keeps its own severity.
            object.__setattr__(self, "severity", _severity(self))
            if self.was_hidden or self.waiver_reason:
                object.__setattr__(self, "is_silent", False)

    @classmethod
    def of(cls, words: Wording, op: str | None, target: str = "") -> "Finding":
        """Return a finding that breaks nobody. A target's name goes in its message and subject."""
        return cls(
            rule=words.kind.id,
            severity=words.kind.severity,
            message=f"in {target}, {words.message}" if target else words.message,
            location=words.where.location,
            op=op,
            subject=": ".join(filter(None, [target, words.subject])),
            suggestion=words.suggestion or words.kind.advice,
            other_location=words.other_location,
            target=target,
            is_silent=words.kind.is_silent if words.is_silent is None else words.is_silent,
            is_in_base=words.where.is_in_base,
            text_diff=words.text_diff,
        )

    def waived(self, reason: str) -> "Finding":
        """Return the finding as one that cannot fail the review."""
        return self if self.severity is Severity.NOTE else replace(self, waiver_reason=reason)

    @property
    def is_worth_reporting(self) -> bool:
        """Return False for a kind of break that, in this case, affects nobody at all."""
        if self.may_break or KINDS[self.rule].severity is not Severity.ERROR:
            return True
        match self.change:
            case ParameterRenamed() | ParameterRemoved() | KeywordOnlySwitched() | LibraryRemoved():
                return True
            case VisibilityChanged() if self.pair:
                return self.change.keeps_its_endpoints(self.pair)
        return False

    @property
    def hurts(self) -> list[str]:
        """Return whom it breaks, as JSON lists them: the languages, and then `graphs`."""
        return [*self.broken_languages, *(["graphs"] if self.breaks_graphs else [])]

    @property
    def may_break(self) -> bool:
        """Return whether it breaks someone, or nobody can tell whether it does."""
        return bool(self.hurts) or self.rule == NOT_COMPARED.id

    @property
    def whom_it_hurts(self) -> str:
        """Return whom it breaks in words, such as "Python callers and stored graphs"."""
        languages = ("Python" if each == PYTHON else each for each in self.broken_languages)
        callers = [f"{language} callers" for language in languages]
        return listed([*callers, *(["stored graphs"] if self.breaks_graphs else [])], "and")

    @property
    def own_subject(self) -> str:
        """Return `subject` without the target's name in front of it."""
        return self.subject.removeprefix(self.target).removeprefix(": ")

    @property
    def models_in_words(self) -> str:
        """Return the models that it breaks in words, or "" if no models were searched."""
        if self.models is None:
            return ""
        return ", ".join(map(str, self.models)) or "none of the models"

    @property
    def shown_signatures(self) -> tuple[str, str]:
        """Return the old and new signatures, or two empty strings if they are not affected."""
        is_unaffected = self.text_diff or (self.before == self.after and not self.hurts)
        return ("", "") if is_unaffected else (self.before, self.after)


def _severity(finding: Finding) -> Severity:
    """Decide how severe a change is, from its kind, whom it breaks and the circumstances."""
    severity = KINDS[finding.rule].severity
    if finding.adds_lint_warning:
        return Severity.WARNING
    if severity is not Severity.ERROR:
        return severity
    if finding.may_break or finding.change is None:
        return Severity.WARNING if finding.was_hidden or finding.waiver_reason else Severity.ERROR
    match finding.change:  # This kind of change is usually a break, but every call still works.
        case ParameterRenamed(has_alias=False) | KeywordOnlySwitched(new=True):
            return Severity.NOTE
    return Severity.WARNING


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
