"""Works out which TensorFlow and which platform a wheel needs, and whether it will load."""

from collections.abc import Callable, Iterable
from pathlib import Path

from apidefgen.config.settings import Settings
from apidefgen.errors import RunError
from apidefgen.generate.binaries import dependencies_of
from apidefgen.generate.distribution import (
    distribution_files,
    given_requirement,
    release_requirement,
)
from apidefgen.generate.libraries import ShippedLibraries
from apidefgen.generate.wheel_tags import wheel_tag
from apidefgen.load.libraries import LIBRARY_NAME

#: The requirement of a package that has no library of its own, and so works with any release.
_ANY_TENSORFLOW = "tensorflow>=2.16"


def wheel_project_files(
    settings: Settings,
    module_files: Iterable[str],
    libraries: ShippedLibraries | None,
    warn: Callable[[str], None],
) -> dict[str, bytes]:
    """Return the files from which `pip wheel` builds the package.

    `module_files` are the relative paths of the files in `stubs.modules`.
    """
    if given := settings.stubs.distribution.tensorflow:
        requirement = given_requirement(given)
    elif libraries and libraries.references:
        requirement = _requirement_of(libraries)
    else:
        requirement = _ANY_TENSORFLOW
    binaries = list(libraries.files) if libraries else []
    missing = list(libraries.missing) if libraries else []
    if folder := settings.stubs.modules:
        others = set(module_files).difference(libraries.among_modules if libraries else ())
        compiled = [folder / name for name in sorted(others) if _is_compiled(Path(name))]
        binaries += compiled
        missing += [
            dependency
            for path in compiled
            for dependency in dependencies_of(path)
            if not dependency.is_within(folder.resolve())
        ]
    for name, needed_by in dict.fromkeys((each.name, each.needed_by.name) for each in missing):
        warn(
            f"{needed_by} needs {name}, which is not in the wheel, so users must install it. "
            "To ship it, put it beside that file, and link with -rpath '$ORIGIN' "
            "(@loader_path on macOS)."
        )
    tag = wheel_tag(binaries) if binaries else None
    return distribution_files(settings, tensorflow=requirement, tag=tag)


def _is_compiled(path: Path) -> bool:
    return path.suffix == ".pyd" or LIBRARY_NAME.fullmatch(path.name) is not None


def _requirement_of(libraries: ShippedLibraries) -> str:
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
