"""Works out what a package's wheel needs: which TensorFlow, and whether a platform."""

from collections.abc import Iterable

from apidefgen.config.settings import Settings
from apidefgen.errors import RunError
from apidefgen.generate.distribution import (
    distribution_files,
    given_requirement,
    release_requirement,
)
from apidefgen.generate.folders import check_wheel_gets_libraries
from apidefgen.generate.libraries import ShippedLibraries
from apidefgen.load.libraries import LIBRARY_NAME

#: What a package needs when it has no library of its own to tie it to one release.
_ANY_TENSORFLOW = "tensorflow>=2.16"


def wheel_project_files(
    settings: Settings, package_files: Iterable[str], libraries: ShippedLibraries | None
) -> dict[str, bytes]:
    """The files beside the package that let `pip wheel` build it."""
    check_wheel_gets_libraries(settings)
    has_libraries = bool(libraries and libraries.references)
    if given := settings.stubs.distribution.tensorflow:
        requirement = given_requirement(given)
    elif libraries and has_libraries:
        requirement = _requirement_of(libraries)
    else:
        requirement = _ANY_TENSORFLOW
    return distribution_files(
        settings.stubs.distribution,
        settings.package,
        tensorflow=requirement,
        has_binaries=has_libraries or any(map(LIBRARY_NAME.fullmatch, package_files)),
    )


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
