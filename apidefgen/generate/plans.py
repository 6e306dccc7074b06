"""Renders a project's package and site to memory, and plans their writing."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Diagnostics
from apidefgen.generate.folders import (
    check_modules_folder,
    package_folder,
    wheel_product,
)
from apidefgen.generate.shadowing import check_no_module_is_shadowed
from apidefgen.output import PACKAGE, SITE, OutputPlan, check_is_ours, plan_output, read_record
from apidefgen.project.loading import Project
from apidefgen.targets.python.modules.loading import load_hand_written
from apidefgen.targets.python.modules.reading import HandWritten
from apidefgen.targets.python.package import FILTERS, render_package

if TYPE_CHECKING:
    from apidefgen.generate.libraries import ShippedLibraries

_Warn = Callable[[str], None]


def _ignore(_: str) -> None:
    pass


def package_files(project: Project) -> dict[str, bytes]:
    """The package's files by relative path, with its libraries and hand-written modules."""
    return _package_files(project, _shipped_libraries(project, _ignore))


def plan_package(project: Project) -> OutputPlan:
    """The plan for the package alone, whatever `stubs.distribution` says."""
    return _plan_package(project.settings, package_files(project))


def plan_stubs(project: Project, warn: _Warn = _ignore) -> list[OutputPlan]:
    """The plans for the package, and for the files beside it that make it a wheel."""
    settings = project.settings
    libraries = _shipped_libraries(project, warn)
    files = _package_files(project, libraries)
    plans = [_plan_package(settings, files)]
    product = wheel_product(settings)
    out, inputs = settings.stubs.out, input_paths(settings)
    if settings.stubs.distribution.version:
        from apidefgen.generate.wheel import wheel_project_files

        project_files = wheel_project_files(settings, files, libraries)
        plans.append(plan_output(out, project_files, product=product, inputs=inputs))
    elif (record := read_record(out)) and record.product == product:
        plans.append(plan_output(out, {}, product=product, inputs=inputs))
    return plans


def plan_site(project: Project, on_page: Callable[[int], None] | None = None) -> OutputPlan:
    """`on_page` is called after each page, with the number of pages in all."""
    from apidefgen.docsite.standalone import render_site  # Other products need no Markdown.

    check_is_ours(project.settings.docs.out)
    history = None
    if project.settings.releases:
        from apidefgen.project.releases import load_history  # It brings in all of review.

        history = load_history(project)
    files = render_site(project.python, project.settings, on_page, history)
    inputs = input_paths(project.settings)
    return plan_output(project.settings.docs.out, files, product=SITE, inputs=inputs)


def input_paths(settings: Settings) -> list[Path]:
    """The files and folders that generating reads."""
    of_stubs = [settings.stubs.modules, settings.stubs.distribution.readme]
    return [*settings.watched_paths, *settings.libraries, *filter(None, of_stubs)]


def _shipped_libraries(project: Project, warn: _Warn) -> "ShippedLibraries | None":
    if not project.settings.libraries:
        return None
    from apidefgen.generate.libraries import ShippedLibraries

    return ShippedLibraries(project, package_folder(project.settings), warn)


def _package_files(project: Project, libraries: "ShippedLibraries | None") -> dict[str, bytes]:
    settings = project.settings
    files = dict(libraries.copies) if libraries else {}
    hand_written = HandWritten()
    if folder := settings.stubs.modules:
        check_modules_folder(settings)
        diagnostics = Diagnostics()
        hand_written = load_hand_written(project, diagnostics)
        diagnostics.raise_errors()
        files |= {name: (folder / name).read_bytes() for name in hand_written.files}
    templates = None
    if settings.templates:
        from apidefgen.templating import Templates  # Jinja is slow to import.

        templates = Templates(settings.templates, FILTERS)
    return files | render_package(
        project.python,
        templates=templates,
        libraries=libraries.references if libraries else (),
        hand_written=hand_written,
    )


def _plan_package(settings: Settings, files: dict[str, bytes]) -> OutputPlan:
    inputs = input_paths(settings)
    plan = plan_output(package_folder(settings), files, product=PACKAGE, inputs=inputs)
    check_no_module_is_shadowed(plan)
    return plan
