"""Applies lint's fixes in memory, and lints again, until none is left."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from apidefgen.diagnostics import Diagnostic, Edit, Fix
from apidefgen.load.overlay import Overlay, full_path
from apidefgen.output import EditedFile
from apidefgen.project.loading import Project, load_what_exists
from apidefgen.source import Source
from apidefgen.syntax.edits import apply_edits

#: The reader reports one syntax error in an op at a time, so each may take a pass of its own.
_MAX_PASSES = 100


class Fixed(NamedTuple):
    """The result of fixing a project in memory."""

    fix_count: int
    files: list[EditedFile]
    #: The findings of the project after the fixes.
    remaining: list[Diagnostic]


def fix_project(
    project: Project, findings_of: Callable[[Project], list[Diagnostic]], *, unsafe: bool
) -> Fixed:
    """Fix the findings that `findings_of` returns for the project, without writing any file."""
    overlay, count = Overlay(project.files), 0
    before: dict[str, bytes] = {}
    findings = findings_of(project)
    for _ in range(_MAX_PASSES):
        fixes = fixes_to_apply(findings, unsafe=unsafe)
        if not fixes:
            break
        count += len(fixes)
        edits: dict[Source, list[Edit]] = defaultdict(list)
        for edit in (edit for fix in fixes for edit in fix.edits):
            edits[edit.location.source].append(edit)
        for source, of_source in edits.items():
            before.setdefault(source.path, source.content)
            overlay.unsaved[full_path(source.path)] = apply_edits(source, of_source)
        project = load_what_exists(project.settings, overlay, previous=project)
        findings = findings_of(project)
    files = [
        EditedFile(path, before[path], overlay.unsaved[full_path(path)]) for path in sorted(before)
    ]
    return Fixed(count, files, findings)


def fixes_to_apply(findings: Iterable[Diagnostic], *, unsafe: bool) -> list[Fix]:
    """Return the findings' fixes that can be applied together. Others need another pass."""
    fixes = [found.fix for found in findings if found.fix and (unsafe or found.fix.is_safe)]
    # Guesses come first: an override may only look redundant because of an earlier typo.
    guesses = [fix for fix in fixes if not fix.is_safe]
    return list(_without_overlaps(guesses or fixes))


def _without_overlaps(fixes: Iterable[Fix]) -> Iterator[Fix]:
    """Yield each fix that edits no text that an earlier one edits."""
    taken: set[tuple[str, int]] = set()
    for fix in fixes:
        characters = {
            (location.path, location.offset + index)
            for location, _ in fix.edits
            for index in range(location.length or 1)
        }
        if taken.isdisjoint(characters):
            taken |= characters
            yield fix
