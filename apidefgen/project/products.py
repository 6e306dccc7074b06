"""Renders a project's package and site to memory, and plans their writing."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Diagnostics
from apidefgen.errors import RunError
from apidefgen.load.libraries import LIBRARY_NAME
from apidefgen.output import PACKAGE, SITE, OutputPlan, check_is_ours, plan_output, read_record
from apidefgen.project.loading import Project
from apidefgen.targets.python.package import render_package
from apidefgen.targets.python.package.hand_written import HandWritten, read_hand_written
from apidefgen.targets.python.package.namespaces import check_hand_written
from apidefgen.targets.python.package.shadowing import check_no_module_is_shadowed

if TYPE_CHECKING:
    from apidefgen.project.shipped_libraries import ShippedLibraries

#: What a package needs when it has no library of its own to tie it to one release.
_ANY_TENSORFLOW = "tensorflow>=2.16"

_Warn = Callable[[str], None]


def _ignore(_: str) -> None:
    pass


def package_folder(settings: Settings) -> Path:
    return settings.stubs.out.joinpath(*settings.package.split("."))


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
    product = f"wheel project of {settings.package}"
    out, inputs = settings.stubs.out, input_paths(settings)
    if settings.stubs.distribution.version:
        project_files = _distribution_files(settings, files, libraries)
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


def load_hand_written(project: Project, diagnostics: Diagnostics) -> HandWritten:
    """The modules that `stubs.modules` names. It reports what keeps them from joining."""
    folder = project.settings.stubs.modules
    if folder is None:
        return HandWritten()
    if package_folder(project.settings).resolve().is_relative_to(folder.resolve()):
        raise RunError(
            f"the package is written inside {folder}, from which 'stubs.modules' copies into it",
            "keep your modules in a folder of their own",
        )
    hand_written = read_hand_written(folder, diagnostics)
    check_hand_written(project.python, hand_written, diagnostics)
    return hand_written


def _shipped_libraries(project: Project, warn: _Warn) -> "ShippedLibraries | None":
    if not project.settings.libraries:
        return None
    from apidefgen.project.shipped_libraries import ShippedLibraries

    return ShippedLibraries(project, package_folder(project.settings), warn)


def _package_files(project: Project, libraries: "ShippedLibraries | None") -> dict[str, bytes]:
    diagnostics = Diagnostics()
    hand_written = load_hand_written(project, diagnostics)
    diagnostics.raise_errors()
    files = render_package(
        project.python,
        templates=project.settings.templates,
        libraries=libraries.references if libraries else (),
        hand_written=hand_written,
    )
    return files | libraries.copies if libraries else files


def _plan_package(settings: Settings, files: dict[str, bytes]) -> OutputPlan:
    inputs = input_paths(settings)
    plan = plan_output(package_folder(settings), files, product=PACKAGE, inputs=inputs)
    check_no_module_is_shadowed(plan)
    return plan


def _distribution_files(
    settings: Settings, package: dict[str, bytes], libraries: "ShippedLibraries | None"
) -> dict[str, bytes]:
    from apidefgen.targets.python.package import distribution

    references = libraries.references if libraries else []
    if outside := [path for path in references if path.startswith("../")]:
        raise RunError(
            f"a wheel would lack {Path(outside[0]).name}, which is outside the package",
            "let it be copied: leave out --no-copy-libraries and 'stubs.copy_libraries'",
        )
    if given := settings.stubs.distribution.tensorflow:
        requirement = distribution.given_requirement(given)
    elif libraries and references:
        requirement = _requirement_of(libraries)
    else:
        requirement = _ANY_TENSORFLOW
    has_binaries = bool(references) or any(map(LIBRARY_NAME.fullmatch, package))
    return distribution.distribution_files(
        settings.stubs.distribution,
        settings.package,
        tensorflow=requirement,
        has_binaries=has_binaries,
    )


def _requirement_of(libraries: "ShippedLibraries") -> str:
    from apidefgen.targets.python.package.distribution import release_requirement

    advice = "name the release in 'stubs.distribution.tensorflow', such as 2.21"
    try:
        requirements = sorted(set(map(release_requirement, libraries.tensorflow_versions())))
    except RunError as error:
        message = f"cannot tell which TensorFlow the libraries were built for: {error.message}"
        raise RunError(message, advice) from None
    if len(requirements) > 1:
        message = f"the libraries were extracted with both {' and '.join(requirements[:2])}"
        raise RunError(message, f"extract them again, or {advice}")
    return requirements[0]
