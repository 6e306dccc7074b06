"""Compares a project's OpLists and kernel list with what its libraries contain now."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from apidefgen import rules
from apidefgen.changes.pairs import op_defs_differ
from apidefgen.diagnostics import Diagnostics, first_few
from apidefgen.errors import RunError
from apidefgen.extract import Extraction, run_extraction
from apidefgen.extract.kernel_file import encode_kernel_list
from apidefgen.extract.records import LibraryRecord, records_in
from apidefgen.load.inputs import OpListFile
from apidefgen.load.overlay import Overlay, full_path
from apidefgen.model.kernels import KernelList
from apidefgen.project.loading import Project, load_what_exists
from apidefgen.source import Location, Source


@dataclass(frozen=True)
class Drift:
    """A project as it is stored, and as it would be after extracting its ops again."""

    stored: Project
    fresh: Project
    #: The OpLists that extracting again would replace.
    op_lists: tuple[Path, ...]

    @cached_property
    def stale_ops(self) -> list[str]:
        """Return the names of the ops that are new, gone or defined differently."""
        stored, fresh = self.stored.inputs.ops, self.fresh.inputs.ops
        return [
            op for op in sorted(stored | fresh) if op_defs_differ(stored.get(op), fresh.get(op))
        ]

    @cached_property
    def stale_kernels(self) -> list[str]:
        """Return the names of the ops whose kernels differ."""
        stored, fresh = (
            _kernels_by_op(side.inputs.kernel_list) for side in (self.stored, self.fresh)
        )
        return [name for name in sorted(stored | fresh) if stored.get(name) != fresh.get(name)]


class Staleness(NamedTuple):
    """The result of the quick check that `generate` makes."""

    warnings: Diagnostics
    #: Whether TensorFlow has confirmed it. A library that was only rebuilt makes nothing stale.
    is_certain: bool = False


def find_drift(stored: Project, extraction: Extraction) -> Drift:
    """Compare a project with an extraction in text format. Unrelated OpLists stay as they are."""
    settings, op_lists = stored.settings, stored.inputs.registry.files
    replaced = [path for path in settings.ops if _is_from(op_lists[str(path)], extraction)]
    replaced = replaced or list(settings.ops)
    files = Overlay(stored.files)
    if kernels := settings.kernels:
        is_binary = kernels.suffix == ".pb"
        files.unsaved[full_path(kernels)] = encode_kernel_list(extraction, binary=is_binary)
    kept = replace(settings, ops=tuple(path for path in settings.ops if path not in replaced))
    fresh = load_what_exists(kept, files, stored, {"<extracted ops>": extraction.op_list})
    return Drift(stored, fresh, tuple(replaced))


def check_op_lists(project: Project) -> Staleness:
    """Warn if the OpLists no longer match the libraries, without TensorFlow where possible.

    This costs a hash of each library. TensorFlow, which takes seconds, only runs if one changed.
    """
    libraries, warnings = project.settings.libraries, Diagnostics()
    op_lists = project.inputs.registry.files.values()
    records = [record for file in op_lists for record in records_in(file.content)]
    changed = [each for each in libraries if _may_have_changed(each, records, project)]
    if not changed:
        return Staleness(warnings)
    try:
        extraction = run_extraction(libraries)  # One library may need another to be loaded first.
    except RunError as error:
        recorded = {record.name for record in records}
        for library in (each for each in changed if each.name in recorded):
            warnings.report(
                rules.STALE_OP_LIST,
                Location(Source(str(library))),
                "the OpList may be stale: this library has changed since it was extracted, and "
                f"could not be compared with it, because {error.message}",
                subject=library.name,
                suggestion="run 'apidefgen extract --check' where TensorFlow can load it",
            )
        return Staleness(warnings)
    drift = find_drift(project, extraction)
    for extracted in extraction.libraries:
        _warn_of_stale_ops(drift, extracted, records, warnings)
    if kernel_list := project.inputs.kernel_list:
        known = kernel_list.kernels.keys() & extraction.op_names
        if stale := [name for name in drift.stale_kernels if name in known]:
            warnings.report(
                rules.STALE_OP_LIST,
                kernel_list.location,
                f"the kernel list is stale: it differs from the libraries in {first_few(stale)}",
                suggestion=f"fix it with 'apidefgen extract --kernels {kernel_list.location.path}'",
            )
    return Staleness(warnings, is_certain=bool(warnings))


def _may_have_changed(library: Path, records: list[LibraryRecord], project: Project) -> bool:
    """Return whether a library differs from its record or, without one, is newer than the ops."""
    if not library.is_file():
        return False  # The step that needs it reports that.
    if own := [record for record in records if record.name == library.name]:
        return not any(record.describes(library) for record in own)
    return all(library.stat().st_mtime > path.stat().st_mtime for path in project.settings.ops)


def _warn_of_stale_ops(
    drift: Drift, library: LibraryRecord, records: list[LibraryRecord], warnings: Diagnostics
) -> None:
    stored = drift.stored.inputs.ops
    recorded = [name for each in records if each.name == library.name for name in each.ops]
    # An OpList without a record may hold only some of the library's ops, on purpose.
    names = {*recorded, *library.ops} if recorded else stored.keys() & library.ops
    if stale := [name for name in drift.stale_ops if name in names]:
        locations = (stored[name].location for name in (*stale, *recorded) if name in stored)
        location = next(locations, Location(Source(str(drift.op_lists[0]))))
        warnings.report(
            rules.STALE_OP_LIST,
            location,
            f"the OpList is stale: it differs from {library.name} in {first_few(stale)}",
            subject=library.name,
            suggestion="'apidefgen extract --check' shows how; fix it with "
            f"'apidefgen extract --out {location.path}'",
        )


def _is_from(op_list: OpListFile, extraction: Extraction) -> bool:
    """Return whether an OpList was extracted from the same libraries, or has any of their ops."""
    recorded = {record.name for record in records_in(op_list.content)}
    names = set(extraction.op_names)
    return any(op.name in names for op in op_list.ops) or any(
        library.name in recorded for library in extraction.libraries
    )


def _kernels_by_op(kernel_list: KernelList | None) -> dict[str, set[str]]:
    """Return each op's kernels, in a form that is equal whatever their order and location."""
    return {
        name: {repr((kernel.device, sorted(kernel.constraints.items()))) for kernel in kernels}
        for name, kernels in (kernel_list.kernels.items() if kernel_list else ())
        if kernels
    }
