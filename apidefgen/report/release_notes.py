"""Release notes and an API's history, as data for the changelog and the site."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from apidefgen.model import Member
from apidefgen.report import markdown

Heading = Literal["Breaking", "Deprecated", "Added", "Changed"]
HEADINGS: tuple[Heading, ...] = ("Breaking", "Deprecated", "Added", "Changed")


class Entry(NamedTuple):
    """All that changed about one op, or about the package itself."""

    #: Its Python name, with the package.
    title: str
    #: The graph name. None for the package.
    op: str | None
    #: In Markdown, with users' own text escaped.
    sentences: tuple[str, ...]
    #: The calls. Each is empty if there is no function, and both are if they are the same.
    before: str
    after: str


@dataclass(frozen=True)
class ReleaseNotes:
    #: Only the headings that have entries, in the order of `HEADINGS`.
    sections: Mapping[Heading, Sequence[Entry]]
    #: The part of a semantic version that has to rise. None if nothing changed.
    version_part: Literal["major", "minor", "patch"] | None


class Release(NamedTuple):
    name: str
    #: What changed since the release before. None for the first.
    notes: ReleaseNotes | None


@dataclass(frozen=True)
class History:
    """The releases that the config lists. What the first of them has already, has no `since`."""

    #: Newest first. The project as it is now comes first, as `UNRELEASED`, if it differs.
    releases: Sequence[Release] = ()
    #: By graph name: the release from which the op has had a function without a break.
    op_since: Mapping[str, str] = field(default_factory=dict)
    #: Likewise for each parameter that is newer than its op.
    parameter_since: Mapping[tuple[str, Member], str] = field(default_factory=dict)


UNRELEASED = "Unreleased"

_VERSION_ADVICE = {
    "major": "Some existing code or models stop working, so the major version has to rise.",
    "minor": "The API changes and nothing breaks, so the minor version has to rise.",
    "patch": "Only the documentation changes, so the patch version has to rise.",
    None: "The API is unchanged, so no part of the version has to rise.",
}


def as_markdown(notes: ReleaseNotes) -> str:
    """The notes without a title, since only their author knows the version's number."""
    blocks = [_VERSION_ADVICE[notes.version_part]]
    for heading, entries in notes.sections.items():
        blocks += [f"## {heading}", "\n".join(map(_item, entries))]
    return "\n\n".join(blocks) + "\n"


def _item(entry: Entry) -> str:
    lines = [f"- **{markdown.code(entry.title)}**: {' '.join(entry.sentences)}"]
    labels = ("Before", "After") if entry.before and entry.after else ("Was", "Call")
    calls = zip(labels, (entry.before, entry.after), strict=True)
    return "\n".join(
        [*lines, *(f"  - {label}: {markdown.code(call)}" for label, call in calls if call)]
    )
