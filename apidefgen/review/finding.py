"""One finding of a review."""

from dataclasses import dataclass, replace
from enum import Flag, auto
from typing import NamedTuple

from apidefgen.diagnostics import Diagnostic, counted
from apidefgen.diff.changes import AnyChange
from apidefgen.review.kinds import Kind
from apidefgen.review.text_diff import TextDiff
from apidefgen.rules import Severity
from apidefgen.source import Location


class Hurts(Flag):
    NOBODY = 0
    PYTHON = auto()
    GRAPHS = auto()
    #: The callers of the target that the finding names.
    TARGET = auto()

    def only_if(self, condition: object) -> "Hurts":
        return self if condition else Hurts.NOBODY


class Where(NamedTuple):
    location: Location
    #: Whether the place is in the base, as for a deletion.
    is_in_base: bool = False


class ModelHit(NamedTuple):
    """The nodes of one model that a change hurts."""

    path: str
    nodes: int
    #: From 0 to 1. None where no run gives their time.
    share_of_time: float | None

    def __str__(self) -> str:
        share = "" if self.share_of_time is None else f", {self.share_of_time:.1%} of its time"
        return f"{self.path} ({counted(self.nodes, 'node')}{share})"


@dataclass(frozen=True)
class Finding(Diagnostic):
    #: What it is about. None for an edit with no effect, and for a fault of the inputs.
    change: AnyChange | None = None
    #: The change of the OpDef that hurts stored graphs, if one does.
    graph_change: AnyChange | None = None
    hurts: Hurts = Hurts.NOBODY
    #: The target whose bindings it is about, if it is about one.
    target: str = ""
    #: Whether old calls go on running, with another result.
    is_silent: bool = False
    is_in_base: bool = False
    #: The signatures. Empty on a side that has no function.
    before: str = ""
    after: str = ""
    #: A call that worked, and now fails or does something else.
    call: str = ""
    text_diff: TextDiff | None = None
    #: The reason given in the config for an intended break.
    accepted: str = ""
    #: Why it is not held against the change, although nobody accepted it.
    waiver_reason: str = ""
    #: The models that `graph_change` hits. None if none were searched.
    models: tuple[ModelHit, ...] | None = None

    def of_a_hidden_op(self) -> "Finding":
        """The break as a notice, since the op's callers were never promised it."""
        message = f"{self.message}; the op was hidden already"
        return replace(self, severity=Severity.WARNING, is_silent=False, message=message)

    @property
    def models_in_words(self) -> str:
        if self.models is None:
            return ""
        return ", ".join(map(str, self.models)) or "none of the models"

    @property
    def whom_it_hurts(self) -> str:
        audiences = {
            Hurts.PYTHON: "Python callers",
            Hurts.TARGET: f"{self.target} callers",
            Hurts.GRAPHS: "stored graphs",
        }
        return " and ".join(words for who, words in audiences.items() if who in self.hurts)

    @property
    def shown_signatures(self) -> tuple[str, str]:
        """The old and new signatures, or two empty strings if the change leaves them alone."""
        is_unaffected = self.text_diff or (self.before == self.after and not self.hurts)
        return ("", "") if is_unaffected else (self.before, self.after)


class Wording(NamedTuple):
    """How to tell a reviewer about a change."""

    kind: Kind
    where: Where
    message: str
    #: What in the op it is about. With the kind and op, it identifies the finding.
    subject: str = ""
    #: A call that the change breaks. By default, the plainest call.
    call: str = ""
    #: By default, the kind's advice and its severity.
    suggestion: str = ""
    severity: Severity | None = None
    other_location: Location | None = None
    text_diff: TextDiff | None = None

    def finding(
        self,
        op: str | None,
        change: AnyChange | None = None,
        hurts: Hurts = Hurts.NOBODY,
        *,
        before: str = "",
        after: str = "",
    ) -> Finding:
        return Finding(
            rule=self.kind.id,
            severity=self.severity or self.kind.severity,
            message=self.message,
            location=self.where.location,
            op=op,
            subject=self.subject,
            suggestion=self.suggestion or self.kind.advice,
            other_location=self.other_location,
            change=change,
            graph_change=change if Hurts.GRAPHS in hurts else None,
            hurts=hurts,
            is_silent=self.kind.is_silent,
            is_in_base=self.where.is_in_base,
            before=before,
            after=after,
            call=self.call if Hurts.PYTHON in hurts else "",
            text_diff=self.text_diff,
        )
