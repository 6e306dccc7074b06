"""Renders a project's package, site and targets to memory, and plans what to write."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from apidefgen.config.settings import Settings
from apidefgen.generate.folders import package_folder, target_product, wheel_product
from apidefgen.generate.renames import config_of_package, plan_removals
from apidefgen.generate.shadowing import check_no_module_is_shadowed
from apidefgen.output import PACKAGE, SITE, OutputPlan, check_is_ours, plan_output
from apidefgen.project.loading import Project

if TYPE_CHECKING:
    from apidefgen.generate.libraries import ShippedLibraries
    from apidefgen.targets.templated.target import TemplatedTarget

_Warn = Callable[[str], None]


class EarlierRun(NamedTuple):
    """The project and plans of a previous `generate`, whose output can partly be reused.

    It had the same settings and templates.
    """

    project: Project
    plans: list[OutputPlan]


def _ignore(_: str) -> None:
    pass


def package_files(project: Project) -> dict[str, bytes]:
    """Return the package's files by relative path, with its libraries and hand-written modules."""
    return _package_files(project, _shipped_libraries(project, _ignore))


def plan_package(project: Project) -> OutputPlan:
    """Plan the writes for the Python package, without the files of `stubs.distribution`."""
    return _plan_package(project, package_files(project), config_of_package(project), [])


def plan_stubs(project: Project, warn: _Warn = _ignore) -> list[OutputPlan]:
    """Plan the writes for the Python package, and for the files that pip needs for a wheel."""
    settings, config = project.settings, config_of_package(project)
    libraries = _shipped_libraries(project, warn)
    files = _package_files(project, libraries)
    out, inputs = settings.stubs.out, input_paths(settings)
    removals = plan_removals(settings, config, inputs)
    plans = [*removals, _plan_package(project, files, config, removals)]
    if settings.stubs.distribution.version:
        from apidefgen.generate.wheel import wheel_project_files  # It imports `packaging`.

        project_files = wheel_project_files(settings, project.python.modules.files, libraries, warn)
        product = wheel_product(settings)
        plans.append(plan_output(out, project_files, product=product, inputs=inputs, config=config))
    return plans


def plan_site(
    project: Project,
    on_page: Callable[[int], None] | None = None,
    earlier: EarlierRun | None = None,
) -> OutputPlan:
    """Plan the writes for the site. `on_page` gets the number of pages after each page."""
    from apidefgen.docsite.standalone import render_site  # It imports the Markdown libraries.

    check_is_ours(project.settings.docs.out)
    histories = None
    if project.settings.releases:
        from apidefgen.changes.history import load_histories  # It imports the whole comparison.

        histories = load_histories(project)
    previous = None
    if earlier:
        previous = next((earlier.project, p.files) for p in earlier.plans if p.product == SITE)
    files = render_site(project, on_page, histories, previous)
    inputs = input_paths(project.settings)
    return plan_output(project.settings.docs.out, files, product=SITE, inputs=inputs)


def plan_target(target: "TemplatedTarget") -> OutputPlan:
    """Plan the writes for a templated target. Raises InputError if a template fails."""
    inputs = [*input_paths(target.settings), target.templates_folder]
    return plan_output(target.out, target.render(), product=target_product(target), inputs=inputs)


def input_paths(settings: Settings) -> list[Path]:
    """Return the files and folders that generating reads, and so must never overwrite."""
    of_stubs = [settings.stubs.modules, settings.stubs.distribution.readme]
    layers = [layer for listed in settings.layer_lists for layer in listed]
    return [*settings.watched_paths, *layers, *settings.libraries, *filter(None, of_stubs)]


def _shipped_libraries(project: Project, warn: _Warn) -> "ShippedLibraries | None":
    if not project.settings.libraries:
        return None
    from apidefgen.generate.libraries import ShippedLibraries  # It imports subprocess and hashlib.

    return ShippedLibraries(project, package_folder(project.settings), warn)


def _package_files(project: Project, libraries: "ShippedLibraries | None") -> dict[str, bytes]:
    settings, modules = project.settings, project.python.modules
    files = dict(libraries.copies) if libraries else {}
    if folder := settings.stubs.modules:
        files |= {name: (folder / name).read_bytes() for name in modules.files}
    return files | project.python.render(libraries=libraries.references if libraries else ())


def _plan_package(
    project: Project, files: dict[str, bytes], config: Path | None, removals: list[OutputPlan]
) -> OutputPlan:
    plan = plan_output(
        package_folder(project.settings),
        files,
        product=PACKAGE,
        inputs=input_paths(project.settings),
        # A hand-written `__init__.py` is merged with generated code.
        copied=[name for name in project.python.modules.files if name != "__init__.py"],
        config=config,
    ).after(removals)
    check_no_module_is_shadowed(plan)
    return plan
