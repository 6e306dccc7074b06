"""Release notes and an API's history as data, and release notes as Markdown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from apidefgen.model import Member
from apidefgen.report import markdown

Heading = Literal["Breaking", "Possibly breaking", "Deprecated", "Added", "Changed"]
HEADINGS: tuple[Heading, ...] = ("Breaking", "Possibly breaking", "Deprecated", "Added", "Changed")
VersionPart = Literal["major", "minor", "patch"]
UNRELEASED = "Unreleased"

_UNCERTAIN_ADVICE = "Some existing code may stop working. If so, the major version has to rise."
_VERSION_ADVICE = {
    "major": "Some existing code or models stop working, so the major version has to rise.",
    "minor": "The API changes and nothing breaks, so the minor version has to rise.",
    "patch": "Only the documentation changes, so the patch version has to rise.",
    None: "The API is unchanged, so no part of the version has to rise.",
}


class Entry(NamedTuple):
    """Everything that changed about one function or other public name, or about the package."""

    #: Its full name in the target's spelling.
    title: str
    #: The op's graph name. None for hand-written code and for the package.
    op: str | None
    #: In Markdown, with users' own text escaped.
    sentences: tuple[str, ...]
    #: The signatures. Each is empty if there is no function, and both are if they are the same.
    before: str
    after: str
    #: The dotted path of hand-written code inside the package. Otherwise empty.
    path: str = ""
    #: Whether old calls still run, but can give another result.
    is_silent: bool = False
    #: Whether `migrate` can update the calls that it affects.
    is_migratable: bool = False


@dataclass(frozen=True)
class ReleaseNotes:
    """What changed for the users of one target."""

    #: The name of the target's language, such as `C++`.
    language: str
    #: Only the headings that have entries, in the order of `HEADINGS`.
    sections: Mapping[Heading, Sequence[Entry]]
    #: The part of a semantic version that has to rise. None if nothing changed.
    version_part: VersionPart | None


class Release(NamedTuple):
    """One release in a target's history."""

    name: str
    #: What changed since the release before. None for the first release that has the target.
    notes: ReleaseNotes | None


@dataclass(frozen=True)
class History:
    """The releases of one target, and the release that added each op and parameter.

    The ops and parameters of the first release do not count as added.
    """

    #: Newest first. The current project comes first, as `UNRELEASED`, if it differs.
    releases: Sequence[Release] = ()
    #: By graph name: the release since which the op has always had a function.
    op_since: Mapping[str, str] = field(default_factory=dict)
    #: The release that added each parameter that is newer than its op.
    parameter_since: Mapping[tuple[str, Member], str] = field(default_factory=dict)
    #: The names that no longer exist, each with the release and the entry that removed it.
    removed: Mapping[tuple[str, ...], tuple[str, Entry]] = field(default_factory=dict)
    #: The same for ops, by graph name.
    removed_ops: Mapping[str, tuple[str, Entry]] = field(default_factory=dict)


def as_markdown(targets: Sequence[ReleaseNotes]) -> str:
    """Return the notes as Markdown, with a section for each target if there are several.

    There is no title, because only the author knows the number of the version.
    """
    blocks = [] if targets else [_VERSION_ADVICE[None]]
    has_target_headings = len(targets) > 1
    for notes in targets:
        blocks += [f"## {markdown.text(notes.language)}"] if has_target_headings else []
        is_uncertain = notes.version_part == "major" and "Breaking" not in notes.sections
        blocks.append(_UNCERTAIN_ADVICE if is_uncertain else _VERSION_ADVICE[notes.version_part])
        for heading, entries in notes.sections.items():
            marker = "###" if has_target_headings else "##"
            blocks += [f"{marker} {heading}", "\n".join(map(_list_item, entries))]
    return "\n\n".join(blocks) + "\n"


def _list_item(entry: Entry) -> str:
    lines = [f"- **{markdown.code(entry.title)}**: {' '.join(entry.sentences)}"]
    labels = ("Before", "After") if entry.before and entry.after else ("Was", "Call")
    calls = zip(labels, (entry.before, entry.after), strict=True)
    lines += [f"  - {label}: {markdown.code(call)}" for label, call in calls if call]
    if entry.is_silent:
        lines.append("  - Existing calls still run, but can give another result.")
    if entry.is_migratable:
        lines.append("  - `apidefgen migrate` can update existing calls.")
    return "\n".join(lines)
