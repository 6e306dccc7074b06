"""One finding of a review."""

from dataclasses import dataclass
from enum import Flag, auto
from typing import Any

from apidefgen.diagnostics import Diagnostic
from apidefgen.review.kinds import Kind
from apidefgen.review.word_diff import Span
from apidefgen.source import Place


class Hurts(Flag):
    NOBODY = 0
    PYTHON = auto()
    GRAPHS = auto()
    BOTH = PYTHON | GRAPHS

    def only_if(self, condition: object) -> "Hurts":
        return self if condition else Hurts.NOBODY

    @property
    def in_words(self) -> str:
        audiences = {Hurts.PYTHON: "Python callers", Hurts.GRAPHS: "stored graphs"}
        return " and ".join(words for who, words in audiences.items() if who in self)


@dataclass(frozen=True)
class Change(Diagnostic):
    hurts: Hurts = Hurts.NOBODY
    is_silent: bool = False
    #: Whether `place` is in the base, as for a deletion.
    is_in_base: bool = False
    #: The signatures. Empty on a side that has no function.
    before: str = ""
    after: str = ""
    #: A call that worked, and now fails or does something else.
    call: str = ""
    word_diff: tuple[Span, ...] = ()
    #: The reason given in the config for an intended break.
    accepted: str = ""
    #: Why it is not held against the change, although nobody accepted it.
    excuse: str = ""

    @property
    def shown_signatures(self) -> tuple[str, str]:
        """People are spared them where they say nothing: unchanged, with nobody hurt."""
        is_idle = self.word_diff or (self.before == self.after and not self.hurts)
        return ("", "") if is_idle else (self.before, self.after)


def new_change(kind: Kind, place: Place, message: str, **details: Any) -> Change:
    defaults: dict[str, Any] = {
        "severity": kind.severity,
        "suggestion": kind.advice,
        "is_silent": kind.is_silent,
    }
    return Change(rule=kind.id, place=place, message=message, **defaults | details)
