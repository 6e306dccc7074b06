"""Plans the writes for the Python package, with its libraries and hand-written modules."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from apidefgen.errors import RunError
from apidefgen.generate.folders import input_paths, package_folder, wheel_product
from apidefgen.generate.renames import config_of_package, plan_removals
from apidefgen.output import PACKAGE, OutputPlan, plan_file, plan_output
from apidefgen.project.loading import Project

if TYPE_CHECKING:
    from apidefgen.generate.libraries import ShippedLibraries

_Warn = Callable[[str], None]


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
    if left_out := project.python.modules.left_out:
        warn(
            f"Git ignores these files of 'stubs.modules', so they are left out: "
            f"{', '.join(left_out)}. To ship one, add it to 'stubs.include'."
        )
    out, inputs = settings.stubs.out, input_paths(settings)
    removals = plan_removals(settings, config, inputs)
    plans = [*removals, _plan_package(project, files, config, removals)]
    if settings.stubs.distribution.version:
        from apidefgen.generate.wheel import wheel_project_files  # It imports `packaging`.

        project_files = wheel_project_files(settings, project.python.modules.files, libraries, warn)
        product = wheel_product(settings)
        plans.append(plan_output(out, project_files, product=product, inputs=inputs, config=config))
    return plans


def plan_ops_stub(project: Project, path: Path) -> OutputPlan:
    """Plan to write the types and docs of what `tf.load_op_library` returns."""
    from apidefgen.targets.python.package.ops_stub import (  # It imports Jinja.
        MARKER,
        render_ops_stub,
    )

    text = render_ops_stub(project.python.generated, project.settings, project.files)
    return plan_file(path, text.encode(), product="stub of the ops", marker=MARKER.encode())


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
    _check_no_module_is_shadowed(plan)
    return plan


def _check_no_module_is_shadowed(plan: OutputPlan) -> None:
    """Raise RunError if a file that will stay has the import name of one that we write."""
    ours = {*plan.files, *plan.to_remove, *plan.removed_earlier}
    for name in plan.files:
        if not name.endswith(".py"):
            continue
        for other in _files_of_module(plan, PurePosixPath(name)):
            if other not in ours:
                raise RunError(
                    f"{plan.folder / other} has the same import name as the generated {name}",
                    "Python would load only one of them: move or rename it",
                )


def _files_of_module(plan: OutputPlan, file: PurePosixPath) -> Iterator[str]:
    """Yield the existing files from which Python could import the module that a file defines."""
    module = file.parent if file.name == "__init__.py" else file.with_suffix("")
    if not (module.name and (plan.folder / module.parent).is_dir()):
        return
    if (plan.folder / module / "__init__.py").exists():
        yield f"{module}/__init__.py"
    for name in os.listdir(plan.folder / module.parent):
        if name.partition(".")[0] == module.name and name.endswith((".py", ".so", ".pyd")):
            yield str(module.with_name(name))
