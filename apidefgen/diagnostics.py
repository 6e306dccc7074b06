"""Findings about the inputs, and helpers for their messages.

Findings are collected instead of raised, so that one run can report all of them.
"""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from apidefgen.errors import ApiDefGenError
from apidefgen.rules import Rule, Severity
from apidefgen.source import Location

_MAX_SUGGESTIONS = 200


class Edit(NamedTuple):
    """Replacement text for a range of a file."""

    location: Location
    text: str


class Fix(NamedTuple):
    """The edits that fix a finding."""

    title: str
    edits: tuple[Edit, ...]
    #: True if every target resolves the same afterwards. A fix that guesses is not safe.
    is_safe: bool


@dataclass(frozen=True)
class Diagnostic:
    """One problem in the inputs, at a location.

    Readers and checks report these instead of raising, so one run finds all of them. `lint`, the
    editor and every output format print the same objects. A change to the API is a `Finding`
    instead, which also says whom it breaks.

    For example, a misspelled op gives the rule `unknown-op`, the location of the name, and the
    suggestion "did you mean 'MatMul'?".
    """

    rule: str
    severity: Severity
    message: str
    location: Location
    #: The graph op name, where the finding is about one op.
    op: str | None = None
    #: What in the op it is about. With the rule and op, it identifies the finding without a line.
    subject: str = ""
    suggestion: str = ""
    #: The second location of a conflict, such as the earlier of two duplicates.
    other_location: Location | None = None
    fix: Fix | None = None

    def __str__(self) -> str:
        return f"{self.location}: {self.severity}: {self.message} [{self.rule}]"


class InputError(ApiDefGenError):
    """The inputs have errors. `diagnostics` holds all the errors and warnings."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__("\n".join(map(str, self.diagnostics)))


class Diagnostics(list[Diagnostic]):
    """A list that collects findings."""

    def report(
        self,
        rule: Rule,
        location: Location,
        message: str,
        *,
        op: str | None = None,
        subject: str = "",
        suggestion: str = "",
        other_location: Location | None = None,
        fix: Fix | None = None,
    ) -> None:
        """Add a finding of the rule, with the rule's default severity."""
        details = op, subject, suggestion, other_location, fix
        self.append(Diagnostic(rule.id, rule.severity, message, location, *details))

    def errors(self) -> list[Diagnostic]:
        return [found for found in self if found.severity is Severity.ERROR]

    def raise_errors(self) -> None:
        """Raise InputError with all the findings if any of them is an error."""
        if self.errors():
            raise InputError(in_file_order(self))


def in_file_order(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Return the findings sorted by path, then by position in the file."""
    return sorted(diagnostics, key=lambda found: (found.location.path, found.location.offset))


def unmatched(
    findings: Iterable[Diagnostic],
    others: Iterable[Diagnostic],
    key: Callable[[Diagnostic], Hashable],
) -> list[Diagnostic]:
    """Return `findings` minus `others`: each of `others` cancels one finding with the same key."""
    matches = Counter(map(key, others))
    left = []
    for found in findings:
        matches[key(found)] -= 1
        if matches[key(found)] < 0:
            left.append(found)
    return left


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """Return the choice that is most similar to a misspelled word, or None if none is close."""
    from rapidfuzz import fuzz, process  # Only runs with a mistake pay for the import.

    found = process.extractOne(
        word[:200], list(choices), scorer=fuzz.ratio, processor=str.lower, score_cutoff=70
    )
    return found[0] if found else None


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """Return a hint that names the closest choice, or lists a few choices, or else is ""."""
    names = list(choices)
    if name := nearest(word, names):
        return f"did you mean '{name}'?"
    return f"choose from {', '.join(names)}" if 0 < len(names) <= 15 else ""


def suggester(choices: Collection[str]) -> Callable[[str], str]:
    """Return a `did_you_mean` for these choices. To bound the time, it only answers early calls."""
    asked = count()
    return lambda word: did_you_mean(word, choices) if next(asked) < _MAX_SUGGESTIONS else ""


def quoted(text: str) -> str:
    """Put a user's text in quotes for a message, and shorten it if it is long."""
    return f"'{text}'" if len(text) <= 80 else f"'{text[:77]}...'"


def counted(number: int, noun: str) -> str:
    """Return a number with its noun, such as "1 op" or "1,200 ops"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(words: Iterable[str], conjunction: str) -> str:
    """Join words as in "a, b or c". Return "" if there are none."""
    *others, last = list(words) or [""]
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def as_sentence(text: str) -> str:
    """Add a full stop unless the text already ends with `.`, `!` or `?`."""
    return text if text.endswith((".", "!", "?")) else f"{text}."


def first_few(words: Sequence[str], limit: int = 5) -> str:
    """Join the first `limit` words and count the rest, as in "a, b and 3 more"."""
    more = f" and {len(words) - limit:,} more" if len(words) > limit else ""
    return ", ".join(words[:limit]) + more
