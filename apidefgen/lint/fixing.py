"""Applies lint's fixes in memory, and lints again, until none is left."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from apidefgen.authoring.formatting import FormattedFile
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Diagnostic, Edit, Fix
from apidefgen.errors import RunError
from apidefgen.git import Repository
from apidefgen.lint.run import unfixable_if_redundant
from apidefgen.load.files import DISK
from apidefgen.load.overlay import Overlay, full_path
from apidefgen.project.loading import Project, load_what_exists, read_config_file
from apidefgen.source import Source
from apidefgen.syntax.edits import apply_edits

#: The reader reports one syntax error in an op at a time, so each may take a pass of its own.
_MAX_PASSES = 100


class Fixed(NamedTuple):
    fix_count: int
    files: list[FormattedFile]
    #: The findings of the project as it is afterwards.
    remaining: list[Diagnostic]


def fix_project(
    project: Project, findings_of: Callable[[Project], list[Diagnostic]], *, unsafe: bool
) -> Fixed:
    """Mends what `findings_of` reports in the project. It writes nothing."""
    overlay, count = Overlay(project.files), 0
    before: dict[str, bytes] = {}
    findings = findings_of(project)
    sees_only_a_part = _has_part_of_its_layers(project.settings)
    for _ in range(_MAX_PASSES):
        if sees_only_a_part:  # What seems redundant may undo an override that is out of sight.
            findings = list(map(unfixable_if_redundant, findings))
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
        FormattedFile(path, before[path], overlay.unsaved[full_path(path)])
        for path in sorted(before)
    ]
    return Fixed(count, files, findings)


def _has_part_of_its_layers(settings: Settings) -> bool:
    """Whether flags leave out some of the config's layers, or a sparse checkout some files."""
    layers = [layer.resolve() for listed in settings.layer_lists for layer in listed]
    configured = [each.resolve() for each in read_config_file(settings.config_file, DISK).layers]
    if set(configured) & set(layers) and configured != layers[: len(configured)]:
        return True
    try:
        left_out = Repository(settings.folder).files_not_checked_out()
    except RunError:  # Without a repository there is no sparse checkout.
        return False
    return any(path.is_relative_to(layer) for path in left_out for layer in layers)


def fixes_to_apply(findings: Iterable[Diagnostic], *, unsafe: bool) -> list[Fix]:
    """Those of the findings' fixes that can apply together. The others wait for the next pass."""
    fixes = [found.fix for found in findings if found.fix and (unsafe or found.fix.is_safe)]
    # Guesses come first: what seems redundant may only be so while an earlier typo is there.
    guesses = [fix for fix in fixes if not fix.is_safe]
    return list(_without_overlaps(guesses or fixes))


def _without_overlaps(fixes: Iterable[Fix]) -> Iterator[Fix]:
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
