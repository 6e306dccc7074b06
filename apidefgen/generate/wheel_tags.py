"""Works out a wheel's tag from the compiled files in it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from apidefgen.errors import RunError
from apidefgen.generate.binaries import is_python_extension, read_binary

#: As in `a.cpython-311-x86_64-linux-gnu.so`, `a.cp313t-win_amd64.pyd` and `a.abi3.so`.
_EXTENSION_NAME = re.compile(r"[^.]+\.(?:(?:cpython-|cp)(?P<abi>\d+t?)-[\w-]+|abi3)\.(?:so|pyd)")


class WheelTag(NamedTuple):
    """A wheel's tag. A part that is None is that of the Python that builds the wheel."""

    #: The Python and ABI parts, such as `py3-none` or `cp311-cp311`.
    python: str | None
    platform: str | None


def wheel_tag(binaries: Sequence[Path]) -> WheelTag:
    """Return the tag for these files. Raise RunError if no one machine could load them all."""
    return WheelTag(_python_tag(binaries), _platform_tag(binaries))


def _python_tag(binaries: Sequence[Path]) -> str | None:
    #: For each extension module, the ABIs for which it is compiled.
    abis: dict[Path, set[str]] = defaultdict(set)
    has_stable_abi = has_unknown_abi = False
    for path in binaries:
        if name := _EXTENSION_NAME.fullmatch(path.name):
            if name["abi"]:
                abis[path.with_name(path.name.partition(".")[0])].add(f"cp{name['abi']}")
            has_stable_abi |= not name["abi"]
        else:
            has_unknown_abi |= is_python_extension(path)
    if abis:
        common = sorted(set.intersection(*abis.values()))
        if not common:
            versions = " and ".join(sorted(set.union(*abis.values())))
            message = f"the extension modules are for different versions of Python: {versions}"
            raise RunError(message, "build a wheel for each version")
        interpreters = dict.fromkeys(abi.removesuffix("t") for abi in common)
        return f"{'.'.join(interpreters)}-{'.'.join(common)}"
    if has_unknown_abi:
        return None
    return "cp310-abi3" if has_stable_abi else "py3-none"


def _platform_tag(paths: Sequence[Path]) -> str | None:
    binaries = {path: each for path in paths if (each := read_binary(path)) and each.architectures}
    if not binaries:
        return None
    first_path, first = next(iter(binaries.items()))
    architectures = first.architectures
    for path, binary in binaries.items():
        architectures &= binary.architectures
        if binary.system != first.system or not architectures:
            message = f"{first_path.name} and {path.name} are for different platforms"
            raise RunError(message, "build a wheel for each platform")
    architecture = "universal2" if len(architectures) > 1 else min(architectures)
    if first.system == "linux":
        return f"linux_{architecture}"
    oldest = (11, 0) if architecture == "arm64" else (10, 9)
    major, minor = max(oldest, *(each.minimum_version for each in binaries.values()))
    # From macOS 11 on, pip accepts only the first release of each major version.
    return f"macosx_{major}_{minor if major == 10 else 0}_{architecture}"
