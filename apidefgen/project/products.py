"""Renders a project's package and site to memory, and plans their writing."""

import os
from collections.abc import Callable
from pathlib import Path

from apidefgen.config.settings import Settings
from apidefgen.errors import RunError
from apidefgen.output import PACKAGE, SITE, OutputPlan, check_is_ours, plan_output
from apidefgen.project.loading import Project
from apidefgen.targets.python.package import render_package
from apidefgen.targets.python.package.shadowing import check_no_module_is_shadowed


def package_files(project: Project) -> dict[str, bytes]:
    settings = project.settings
    copies: dict[str, bytes] = {}
    references = []
    package_folder = (settings.stubs.out / settings.package).resolve()
    for library in dict.fromkeys(settings.libraries):
        if not library.is_file():
            raise RunError(f"no such library: {library}")
        location = library.parent.resolve() / library.name
        if settings.stubs.copy_libraries and not location.is_relative_to(package_folder):
            name = f"_libraries/{library.name}"
            if name in copies:
                raise RunError(f"two libraries are called {library.name}", "rename one of them")
            copies[name] = library.read_bytes()
            references.append(name)
        else:
            references.append(Path(os.path.relpath(location, package_folder)).as_posix())
    return copies | render_package(
        project.python,
        templates=settings.templates,
        raw_ops=settings.stubs.raw_ops,
        libraries=references,
    )


def plan_package(project: Project) -> OutputPlan:
    folder = project.settings.stubs.out / project.settings.package
    inputs = input_paths(project.settings)
    plan = plan_output(folder, package_files(project), product=PACKAGE, inputs=inputs)
    check_no_module_is_shadowed(plan)
    return plan


def plan_site(project: Project, on_page: Callable[[int], None] | None = None) -> OutputPlan:
    """`on_page` is called after each page, with the number of pages in all."""
    from apidefgen.docsite.standalone import render_site  # MkDocs is slow to import.

    check_is_ours(project.settings.docs.out)
    files = render_site(project.python, project.settings, on_page)
    inputs = input_paths(project.settings)
    return plan_output(project.settings.docs.out, files, product=SITE, inputs=inputs)


def input_paths(settings: Settings) -> list[Path]:
    """The files and folders that generating reads."""
    return [*settings.watched_paths, *settings.libraries]
