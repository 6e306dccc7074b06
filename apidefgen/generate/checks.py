"""Checks that `generate` can make what the config asks for. Lint and review report the same.

The checks write nothing, and run none of the project's code. They ignore problems that a build or a
clean-up fixes: a library that does not exist yet, and the contents of the output folders.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics, InputError
from apidefgen.errors import RunError
from apidefgen.generate.folders import output_folders, package_folder
from apidefgen.load.libraries import expand_libraries
from apidefgen.project.loading import Project
from apidefgen.source import Location


def check_config(project: Project) -> None:
    """Raise RunError or InputError for the first setting that `generate` cannot follow."""
    for _, check in _config_checks(project):
        check(project)


def generate_problems(project: Project) -> Diagnostics:
    """Return all the errors that `check_config` and rendering the user's templates would raise."""
    settings, found = project.settings, Diagnostics()
    for keys, check in _config_checks(project):
        with _reporting(found, settings.location_of(*keys)):
            check(project)
    # Rendering needs a valid API. The errors of an invalid one are already reported.
    if settings.templates and settings.products and not project.python.diagnostics.errors():
        with _reporting(found, settings.location_of("templates")):
            _render_templates(project)
    for target in project.templated_targets:
        if not target.diagnostics.errors():
            with _reporting(found, settings.location_of("targets", target.name)):
                target.render()
    return found


@contextmanager
def _reporting(found: Diagnostics, location: Location) -> Iterator[None]:
    """Catch an InputError or RunError from the block, and add it to `found`.

    A RunError has no location of its own, so it gets `location`.
    """
    try:
        yield
    except RunError as error:
        found.report(rules.INVALID_CONFIG, location, error.message, suggestion=error.suggestion)
    except InputError as error:
        found += error.diagnostics


def _config_checks(project: Project) -> Iterator[tuple[tuple[str, ...], Callable[[Project], None]]]:
    """Yield each check that applies to the project, with the config key that it is about."""
    products = project.settings.products
    if "stubs" in products:
        yield ("stubs", "modules"), _check_modules_folder
        yield ("libraries",), _check_library_names
        yield ("stubs", "distribution"), _check_distribution
    yield ("docs" if "docs" in products else "targets",), _check_folders_differ


def _check_modules_folder(project: Project) -> None:
    folder = project.settings.stubs.modules
    if folder and package_folder(project.settings).resolve().is_relative_to(folder.resolve()):
        raise RunError(
            f"the package is written inside {folder}, from which 'stubs.modules' copies into it",
            "keep your modules in a folder of their own",
        )


def _check_library_names(project: Project) -> None:
    settings = project.settings
    if settings.stubs.copy_libraries and not (settings.only or settings.exclude):
        libraries = expand_libraries(settings.libraries)  # A git revision's are not expanded yet.
        distinct = {path.resolve(): path for path in libraries if path.is_file()}
        for name, count in Counter(path.name for path in distinct.values()).items():
            if count > 1:
                raise RunError(f"two libraries are called {name}", "rename one of them")


def _check_distribution(project: Project) -> None:
    settings = project.settings
    section = settings.stubs.distribution
    if section == type(section)():
        return
    from apidefgen.generate.distribution import check_metadata  # It imports `packaging`.

    check_metadata(settings, project.files)
    if not section.version or settings.stubs.copy_libraries:
        return
    inside = [each.resolve() for each in (package_folder(settings), settings.stubs.modules) if each]
    for library in settings.libraries:
        if not any(map(library.parent.resolve().is_relative_to, inside)):
            raise RunError(
                f"a wheel would lack {library.name}, which is outside the package",
                "let it be copied: leave out --no-copy-libraries and 'stubs.copy_libraries'",
            )


def _check_folders_differ(project: Project) -> None:
    products: dict[Path, str] = {}
    for product, folder in output_folders(project):
        if (other := products.setdefault(folder.resolve(), product)) != product:
            raise RunError(f"the {other} and the {product} are both in {folder}", "move one 'out'")


def _render_templates(project: Project) -> None:
    """Render each product for which the project overrides a template, in a sandbox."""
    from apidefgen.templating import Templates

    settings = project.settings
    templates = Templates(settings.templates, files=project.files, sandboxed=True)
    kinds = {name.partition("/")[0] for name in templates.overridden()}
    if "python" in kinds and "stubs" in settings.products:
        libraries = [library.name for library in settings.libraries]
        project.python.render(libraries=libraries, sandboxed=True)
    if "docs" in kinds and "docs" in settings.products:
        from apidefgen.docsite.standalone import Site

        site = Site(project, templates, {})
        for name in site.names:
            site.render(name)
