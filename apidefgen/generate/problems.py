"""Finds the errors that `generate` would report outside the ops and layers, for lint and review.

It writes nothing, and runs none of the project's code. It ignores problems that a build or a
clean-up fixes: a library that does not exist yet, and the contents of the output folders.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics, InputError
from apidefgen.errors import RunError
from apidefgen.generate import folders as output_folders
from apidefgen.load.libraries import expand_libraries
from apidefgen.output import PACKAGE, SITE
from apidefgen.project.loading import Project
from apidefgen.source import Location


def generate_problems(project: Project) -> Diagnostics:
    """Return the errors in the templates, the wheel's metadata and the choice of folders."""
    settings, found = project.settings, Diagnostics()
    if "stubs" in settings.products:
        with _reporting(found, settings.location_of("stubs", "modules")):
            output_folders.check_modules_folder(settings)
        with _reporting(found, settings.location_of("libraries")):
            _check_library_names(project)
        with _reporting(found, settings.location_of("stubs", "distribution")):
            _check_distribution(project)
    with _reporting(
        found, settings.location_of("docs" if "docs" in settings.products else "targets")
    ):
        output_folders.check_folders_differ(_folders_of_products(project))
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
    from apidefgen.generate.distribution import check_metadata

    check_metadata(settings, project.files)
    if section.version:
        output_folders.check_wheel_gets_libraries(settings)


def _folders_of_products(project: Project) -> list[tuple[str, Path]]:
    settings = project.settings
    folders = []
    if "stubs" in settings.products:
        folders.append((PACKAGE, output_folders.package_folder(settings)))
        if settings.stubs.distribution.version:
            folders.append((output_folders.wheel_product(settings), settings.stubs.out))
    if "docs" in settings.products:
        folders.append((SITE, settings.docs.out))
    folders += [
        (output_folders.target_product(each), each.out) for each in project.templated_targets
    ]
    return folders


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
