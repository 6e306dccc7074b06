"""Tells `generate` whether the OpLists are stale, without TensorFlow where it can."""

from pathlib import Path
from typing import NamedTuple

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics, first_few
from apidefgen.errors import RunError
from apidefgen.extract import Extraction, run_extraction
from apidefgen.extract.records import LibraryRecord, records_in
from apidefgen.load.op_lists import read_op_list
from apidefgen.model.kernels import KernelList
from apidefgen.project.drift import fresh_kernels, kernels_by_op, op_defs_differ
from apidefgen.project.loading import Project
from apidefgen.source import Location, Source


class Staleness(NamedTuple):
    warnings: Diagnostics
    #: Whether TensorFlow has confirmed it. A library that was only rebuilt makes nothing stale.
    is_certain: bool = False


def check_op_lists(project: Project) -> Staleness:
    """What `generate` can tell about whether the OpLists still match the libraries.

    It costs a hash of each library. Only if one has changed is TensorFlow asked, which takes
    seconds. Where no hash is recorded, a library that is newer than the OpLists may have changed.
    """
    settings, warnings = project.settings, Diagnostics()
    if not (settings.ops and settings.libraries):
        return Staleness(warnings)
    op_lists = project.inputs.registry.files.values()
    records = [record for file in op_lists for record in records_in(file.content)]
    changed = [each for each in settings.libraries if _may_have_changed(each, records, project)]
    if not changed:
        return Staleness(warnings)
    try:
        # All of them, since one library may need another to be loaded first.
        extraction = run_extraction(settings.libraries)
    except RunError as error:
        for library in changed:
            if any(record.name == library.name for record in records):
                _warn_of_doubt(library, error, warnings)
        return Staleness(warnings)
    _warn_of_differences(project, extraction, records, warnings)
    if kernel_list := project.inputs.kernel_list:
        _warn_of_other_kernels(kernel_list, extraction, warnings)
    return Staleness(warnings, is_certain=bool(warnings))


def _may_have_changed(library: Path, records: list[LibraryRecord], project: Project) -> bool:
    if not library.is_file():
        return False  # Whatever needs it reports that.
    if own := [record for record in records if record.name == library.name]:
        return not any(record.describes(library) for record in own)
    return all(library.stat().st_mtime > path.stat().st_mtime for path in project.settings.ops)


def _warn_of_doubt(library: Path, error: RunError, warnings: Diagnostics) -> None:
    warnings.report(
        rules.STALE_OP_LIST,
        Location(Source(str(library))),
        "the OpList may be stale: this library has changed since it was extracted, and could not "
        f"be compared with it, because {error.message}",
        subject=library.name,
        suggestion="run 'apidefgen extract --check' where TensorFlow can load it",
    )


def _warn_of_differences(
    project: Project, extraction: Extraction, records: list[LibraryRecord], warnings: Diagnostics
) -> None:
    stored = project.inputs.ops
    fresh = {op.name: op for op in read_op_list("<extracted ops>", extraction.op_list).ops}
    for library in extraction.libraries:
        recorded = [name for each in records if each.name == library.name for name in each.ops]
        # An OpList without a record may hold only some of the library's ops, on purpose.
        names = {*recorded, *library.ops} if recorded else stored.keys() & library.ops
        stale = [
            name for name in sorted(names) if op_defs_differ(stored.get(name), fresh.get(name))
        ]
        if not stale:
            continue
        locations = (stored[name].location for name in (*stale, *recorded) if name in stored)
        location = next(locations, Location(Source(str(project.settings.ops[0]))))
        warnings.report(
            rules.STALE_OP_LIST,
            location,
            f"the OpList is stale: it differs from {library.name} in {first_few(stale)}",
            subject=library.name,
            suggestion="'apidefgen extract --check' shows how; mend it with "
            f"'apidefgen extract --out {location.path}'",
        )


def _warn_of_other_kernels(
    kernel_list: KernelList, extraction: Extraction, warnings: Diagnostics
) -> None:
    stored, fresh = map(kernels_by_op, (kernel_list, fresh_kernels(extraction).kernel_list))
    known = (name for name in extraction.op_names if name in kernel_list.kernels)
    if stale := [name for name in known if stored.get(name) != fresh.get(name)]:
        warnings.report(
            rules.STALE_OP_LIST,
            kernel_list.location,
            f"the kernel list is stale: it differs from the libraries in {first_few(stale)}",
            suggestion=f"mend it with 'apidefgen extract --kernels {kernel_list.location.path}'",
        )
