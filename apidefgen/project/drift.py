"""Compares a project's OpLists and kernel list with what its libraries hold now."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from apidefgen.extract import Extraction
from apidefgen.extract.kernel_file import encode_kernel_list
from apidefgen.extract.records import records_in
from apidefgen.load.inputs import KernelListFile, OpListFile
from apidefgen.load.kernels import read_kernel_list
from apidefgen.load.loader import load_inputs
from apidefgen.model import OpDef
from apidefgen.model.kernels import KernelList
from apidefgen.project.loading import Project, build_project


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
            name
            for name in sorted(stored | fresh)
            if op_defs_differ(stored.get(name), fresh.get(name))
        ]

    @cached_property
    def stale_kernels(self) -> list[str]:
        """The ops whose kernels differ."""
        stored, fresh = (
            kernels_by_op(side.inputs.kernel_list) for side in (self.stored, self.fresh)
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
        inputs = replace(inputs, kernel_file=fresh_kernels(extraction))
    return Drift(stored, build_project(settings, stored.files, inputs, None), tuple(replaced))


def _is_from(op_list: OpListFile, extraction: Extraction) -> bool:
    recorded = {record.name for record in records_in(op_list.content)}
    names = set(extraction.op_names)
    return any(op.name in names for op in op_list.ops) or any(
        library.name in recorded for library in extraction.libraries
    )


def op_defs_differ(stored: OpDef | None, fresh: OpDef | None) -> bool:
    """None stands for an op that is not there."""
    if stored is None or fresh is None:
        return stored is not fresh
    # The order of attrs is that of the parameters, and dicts are equal in any order.
    return stored != fresh or list(stored.attrs) != list(fresh.attrs)


def fresh_kernels(extraction: Extraction) -> KernelListFile:
    """The extraction's kernels, as if read from the file that `extract` would write."""
    return read_kernel_list("<extracted kernels>", encode_kernel_list(extraction, binary=False))


def kernels_by_op(kernel_list: KernelList | None) -> dict[str, set[str]]:
    """Each op's kernels, in a form that compares equal whatever their order and place."""
    return {
        name: {repr((kernel.device, sorted(kernel.constraints.items()))) for kernel in kernels}
        for name, kernels in (kernel_list.kernels.items() if kernel_list else ())
        if kernels
    }
