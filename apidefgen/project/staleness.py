"""Compares a project's OpLists and kernel list with what its libraries hold now."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics
from apidefgen.errors import RunError
from apidefgen.extract import Extraction, run_extraction
from apidefgen.extract.kernel_file import encode_kernel_list
from apidefgen.extract.records import LibraryRecord, records_in
from apidefgen.load.inputs import KernelListFile, OpListFile
from apidefgen.load.kernels import read_kernel_list
from apidefgen.load.loader import load_inputs
from apidefgen.load.op_lists import read_op_list
from apidefgen.model import OpDef
from apidefgen.model.kernels import KernelList
from apidefgen.project.loading import Project, build_project
from apidefgen.source import Place, Source

_MAX_NAMES_IN_MESSAGE = 5


@dataclass(frozen=True)
class Drift:
    """A project as it is stored, and as it would be after extracting again."""

    stored: Project
    fresh: Project
    #: The OpLists that extracting again would replace.
    op_lists: tuple[Path, ...]

    @cached_property
    def stale_ops(self) -> list[str]:
        """The ops that are new, gone or defined in another way."""
        stored, fresh = self.stored.inputs.ops, self.fresh.inputs.ops
        return [
            name for name in sorted(stored | fresh) if _differ(stored.get(name), fresh.get(name))
        ]

    @cached_property
    def stale_kernels(self) -> list[str]:
        """The ops whose kernels differ."""
        stored, fresh = (
            _kernels_by_op(side.inputs.kernel_list) for side in (self.stored, self.fresh)
        )
        return [name for name in sorted(stored | fresh) if stored.get(name) != fresh.get(name)]


def find_drift(stored: Project, extraction: Extraction) -> Drift:
    """The extraction must be text. OpLists that have nothing to do with it stay as they are."""
    settings = stored.settings
    replaced = [
        path
        for path in settings.ops
        if _is_from(stored.inputs.registry.files[str(path)], extraction)
    ] or list(settings.ops)
    inputs = load_inputs(
        [path for path in settings.ops if path not in replaced],
        settings.layers,
        stored.files,
        extracted={"<extracted ops>": extraction.op_list},
        previous=stored.inputs,
    )
    if settings.kernels:
        inputs = replace(inputs, kernel_file=_fresh_kernels(extraction))
    return Drift(stored, build_project(settings, stored.files, inputs, None), tuple(replaced))


def _is_from(op_list: OpListFile, extraction: Extraction) -> bool:
    recorded = {record.name for record in records_in(op_list.content)}
    names = set(extraction.op_names)
    return any(op.name in names for op in op_list.ops) or any(
        library.name in recorded for library in extraction.libraries
    )


def _differ(stored: OpDef | None, fresh: OpDef | None) -> bool:
    if stored is None or fresh is None:
        return stored is not fresh
    # The order of attrs is that of the parameters, and dicts are equal in any order.
    return stored != fresh or list(stored.attrs) != list(fresh.attrs)


def _fresh_kernels(extraction: Extraction) -> KernelListFile:
    return read_kernel_list("<extracted kernels>", encode_kernel_list(extraction, binary=False))


def _kernels_by_op(kernel_list: KernelList | None) -> dict[str, set[str]]:
    return {
        name: {repr((kernel.device, sorted(kernel.constraints.items()))) for kernel in kernels}
        for name, kernels in (kernel_list.kernels.items() if kernel_list else ())
        if kernels
    }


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
        Place(Source(str(library))),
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
        stale = [name for name in sorted(names) if _differ(stored.get(name), fresh.get(name))]
        if not stale:
            continue
        places = (stored[name].place for name in (*stale, *recorded) if name in stored)
        place = next(places, Place(Source(str(project.settings.ops[0]))))
        warnings.report(
            rules.STALE_OP_LIST,
            place,
            f"the OpList is stale: it differs from {library.name} in {some_of(stale)}",
            subject=library.name,
            suggestion="'apidefgen extract --check' shows how; mend it with "
            f"'apidefgen extract --out {place.path}'",
        )


def _warn_of_other_kernels(
    kernel_list: KernelList, extraction: Extraction, warnings: Diagnostics
) -> None:
    stored, fresh = map(_kernels_by_op, (kernel_list, _fresh_kernels(extraction).kernel_list))
    known = (name for name in extraction.op_names if name in kernel_list.kernels)
    if stale := [name for name in known if stored.get(name) != fresh.get(name)]:
        warnings.report(
            rules.STALE_OP_LIST,
            kernel_list.place,
            f"the kernel list is stale: it differs from the libraries in {some_of(stale)}",
            suggestion=f"mend it with 'apidefgen extract --kernels {kernel_list.place.path}'",
        )


def some_of(names: list[str]) -> str:
    shown, rest = names[:_MAX_NAMES_IN_MESSAGE], names[_MAX_NAMES_IN_MESSAGE:]
    return ", ".join(shown) + (f" and {len(rest):,} more" if rest else "")
