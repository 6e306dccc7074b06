"""A change as review and the release notes report it."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from apidefgen.changes.docs import DocsEdited
from apidefgen.changes.kernels import KernelsChanged
from apidefgen.changes.kinds import Kind
from apidefgen.changes.locations import Where
from apidefgen.changes.names import NameChange
from apidefgen.changes.op_defs import OpDefChange
from apidefgen.changes.package import PackageChange
from apidefgen.changes.pairs import SymbolPair
from apidefgen.changes.signatures import SignatureChange
from apidefgen.changes.text_diff import TextDiff
from apidefgen.diagnostics import Diagnostic, counted, listed
from apidefgen.model import OpDef
from apidefgen.rules import Severity
from apidefgen.source import Location
from apidefgen.targets.api import PYTHON


class OpAdded(NamedTuple):
    """The project has an op that it did not have."""

    op_def: OpDef


class OpRemoved(NamedTuple):
    """No OpList has the op any more."""

    op_def: OpDef


#: A change to the OpLists or the kernels, which all targets and all stored graphs share.
SharedChange: TypeAlias = OpAdded | OpRemoved | OpDefChange | KernelsChanged
#: A change to the API of one target.
TargetChange: TypeAlias = PackageChange | NameChange | SignatureChange | DocsEdited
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
    """One reported change, or a note about the edit, or an error in the inputs."""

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
    #: The config's reason for an intended break.
    accepted: str = ""
    #: Why it does not fail the review, although nobody accepted it.
    waiver_reason: str = ""
    #: The models that it breaks. None if no models were searched.
    models: tuple[ModelHit, ...] | None = None

    @property
    def hurts(self) -> list[str]:
        """Return whom it breaks, as JSON lists them: the languages, and then `graphs`."""
        return [*self.broken_languages, *(["graphs"] if self.breaks_graphs else [])]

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


class Wording(NamedTuple):
    """The description of a change for its reviewer."""

    kind: Kind
    where: Where
    message: str
    #: The part of the op that it is about. With the kind and the op, it identifies the finding.
    subject: str = ""
    #: A Python call that the change breaks. By default, the simplest call.
    call: str = ""
    #: These replace the kind's advice, severity and `is_silent`.
    suggestion: str = ""
    severity: Severity | None = None
    is_silent: bool | None = None
    other_location: Location | None = None
    text_diff: TextDiff | None = None

    def finding(self, op: str | None, target: str = "") -> Finding:
        """Return a finding that breaks nobody. A target's name goes in its message and subject."""
        return Finding(
            rule=self.kind.id,
            severity=self.severity or self.kind.severity,
            message=f"in {target}, {self.message}" if target else self.message,
            location=self.where.location,
            op=op,
            subject=": ".join(filter(None, [target, self.subject])),
            suggestion=self.suggestion or self.kind.advice,
            other_location=self.other_location,
            target=target,
            is_silent=self.kind.is_silent if self.is_silent is None else self.is_silent,
            is_in_base=self.where.is_in_base,
            text_diff=self.text_diff,
        )
