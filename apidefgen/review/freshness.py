"""The comparisons of `extract --check`: between stored files, compiled libraries and C++."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from apidefgen.changes.pairs import op_defs_differ
from apidefgen.changes.staleness import find_drift
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Diagnostics, first_few
from apidefgen.errors import RunError
from apidefgen.extract import Extraction, run_extraction
from apidefgen.git import Repository, repository_root
from apidefgen.load.source_files import CPP_SUFFIXES, is_op_source, registering_files, source_root
from apidefgen.project.comparison import Comparison
from apidefgen.project.loading import Project, load_project, load_what_exists
from apidefgen.source import relative_path


class Check(NamedTuple):
    """The result of comparing a copy of the ops or kernels with what it was made from."""

    #: From the copy to the original.
    comparison: Comparison
    is_stale: bool
    verdict: str


def check_freshness(
    settings: Settings, libraries: Sequence[Path] | None, *, python: str | None, timeout: float
) -> list[Check]:
    """Compare the libraries with the C++, and the stored files with the libraries or the C++."""
    stored = _load(replace(settings, op_sources=()) if settings.ops else settings)
    source = _load(replace(settings, ops=())) if settings.ops and settings.op_sources else stored
    if libraries is None:
        if not settings.ops:
            advice = "name an OpList with --out, or a library with --library"
            raise RunError("there is nothing to compare the C++ with", advice)
        op_lists = ", ".join(map(str, settings.ops))
        elsewhere = _registered_elsewhere(stored.inputs.ops.keys(), source)
        # Extracting from `op_sources` would drop the ops that are registered elsewhere.
        advice = "update it from a build" if elsewhere else "extract it again with --out"
        return [_against_source(stored, source, op_lists, advice, elsewhere)]
    extraction = run_extraction(libraries, python=python, timeout=timeout)
    checks = _stored_files(stored, extraction)
    if settings.op_sources:
        alone = replace(settings, ops=(), op_sources=())
        built = load_what_exists(alone, previous=source, extracted={"<built>": extraction.op_list})
        advice = "build again, and if that does not help, the C++ is misread"
        supplied = stored.inputs.registry.listed_ops.keys() - source.inputs.ops.keys()
        checks.insert(0, _against_source(built, source, "The build", advice, [*supplied]))
    return checks


def _load(settings: Settings) -> Project:
    """Load a project, and raise the errors that could hide a difference. Lint has the others."""
    project = load_project(settings)
    registry, kernel_file = project.inputs.registry, project.inputs.kernel_file
    problems = [*registry.diagnostics, *(kernel_file.diagnostics if kernel_file else ())]
    Diagnostics(found for found in problems if registry.units or not found.op).raise_errors()
    return project


def _registered_elsewhere(names: Collection[str], source: Project) -> list[str]:
    """Return the ops that `op_sources` lacks, and that other C++ in its repository registers."""
    from apidefgen.load.registrations.units import read_units  # Libraries alone need no reader.

    settings = source.settings
    missing = set(names) - source.inputs.registry.registered.keys()
    root = repository_root(source_root(settings.op_sources[0]))
    if not (missing and (root / ".git").exists()):
        return []
    repository = Repository(root)

    def search(words: Collection[str]) -> list[str]:
        found = repository.files_with(words, None, CPP_SUFFIXES)
        return [str(relative_path(root / each)) for each in found if is_op_source(each)]

    paths = registering_files(search, source.files)
    units = read_units(paths, root, settings.runtime, source.files, source.inputs.registry.units)
    return [each.name for unit in units for each in unit.registrations if each.name in missing]


def _stored_files(stored: Project, extraction: Extraction) -> list[Check]:
    drift = find_drift(stored, extraction)

    def check(files: str, flag: str, stale: list[str]) -> Check:
        state = (
            f"stale in {first_few(stale)}: extract it again with {flag}" if stale else "up to date"
        )
        return Check(Comparison(stored, drift.fresh), bool(stale), f"{files} is {state}.")

    checks = []
    if stored.settings.ops:
        checks.append(check(", ".join(map(str, drift.op_lists)), "--out", drift.stale_ops))
    if stored.settings.kernels:
        checks.append(check(str(stored.settings.kernels), "--kernels", drift.stale_kernels))
    return checks


def _against_source(
    copy: Project, source: Project, what: str, advice: str, from_elsewhere: Sequence[str] = ()
) -> Check:
    """Compare the ops of an OpList or a build with the C++, as far as that can be read."""
    registry = source.inputs.registry
    unread = set(registry.invalid_ops)
    if not registry.is_complete:
        unread |= copy.inputs.ops.keys() - registry.ops.keys()
    skipped = {*unread, *from_elsewhere}
    kept = {
        n: op for n, op in copy.inputs.ops.items() if n not in skipped and not n.startswith("_")
    }
    # A build may leave out all the ops that are inside an `#if`.
    built = {
        frozenset(),
        *(each.conditions for each in registry.registrations if each.name in kept),
    }
    optional = {
        each.name for each in registry.registrations if each.op and each.conditions not in built
    }
    readable = tuple(
        each for each in registry.registrations if each.op and each.name not in optional
    )
    ops = {name: op for name, op in registry.ops.items() if name not in optional}
    comparison = Comparison(
        copy.with_registry(replace(copy.inputs.registry, ops=kept)),
        source.with_registry(replace(registry, registrations=readable, ops=ops)),
    ).reconciled()
    old, new = comparison.base.inputs.ops, comparison.head.inputs.ops
    stale = [name for name in sorted(old | new) if op_defs_differ(old.get(name), new.get(name))]
    state = f"differs from the C++ in {first_few(stale)}: {advice}" if stale else "matches the C++"
    rest = f" The C++ of {first_few(sorted(unread))} cannot be read." if unread else ""
    if optional:
        rest += f" It lacks {first_few(sorted(optional))}, which only some builds compile."
    return Check(comparison, bool(stale), f"{what} {state}.{rest}")
