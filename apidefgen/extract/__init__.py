"""Asks TensorFlow for the ops and kernels of op libraries, or for its own."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from apidefgen.errors import RunError
from apidefgen.extract.records import (
    LibraryRecord,
    as_comments,
    digest,
    encode_runtime_record,
    read_runtime_record,
)
from apidefgen.extract.symbols import missing_symbol_error
from apidefgen.processes import ChildResult, run_child, temporary_folder

DEFAULT_TIMEOUT_SECONDS = 300

_CHILD_SCRIPT = Path(__file__).with_name("child.py")
#: The first bytes of a shared library on Linux, Windows and macOS.
_MAGIC_NUMBERS = (b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


@dataclass(frozen=True)
class Extraction:
    """The ops and kernels that one TensorFlow reported for some libraries, or for itself."""

    #: The content of an OpList file, sorted by name.
    op_list: bytes
    op_names: tuple[str, ...]
    #: A serialized `KernelList` with the kernels of those ops.
    kernel_list: bytes
    libraries: tuple[LibraryRecord, ...]
    tensorflow_version: str
    #: Whether that TensorFlow was built with CUDA or ROCm.
    has_gpu: bool


def run_extraction(
    libraries: Sequence[Path],
    *,
    python: str | None = None,
    binary: bool = False,
    timeout: float = DEFAULT_TIMEOUT_SECONDS,
) -> Extraction:
    """Load the libraries and return their ops. Without libraries, return TensorFlow's own ops.

    This uses a child process, because a library can crash or hang, and one that is already loaded
    reports no ops. Raise RunError if it fails.
    """
    distinct = {str(library.resolve()): library for library in libraries}
    for library in distinct.values():
        _check_is_library(library)
    python = python or sys.executable
    with temporary_folder() as folder:
        encoding = "binary" if binary else "text"
        child = run_child([python, _CHILD_SCRIPT, folder, encoding, *distinct], timeout=timeout)
        status_file = folder / "status"
        status = json.loads(status_file.read_bytes()) if status_file.exists() else {}
        if status.get("step") != "done":
            library_at_error = distinct.get(status.get("library", ""))
            if child.timed_out:
                raise _timeout_error(status, python, library_at_error, timeout)
            raise _child_error(status, child, python, library_at_error)
        op_list, kernel_list = ((folder / name).read_bytes() for name in ("ops", "kernels"))
    if not status["op_names"]:
        raise _no_ops_error(list(distinct.values()))
    version = status["version"]
    records = tuple(
        LibraryRecord(path.name, version, digest(path), tuple(status["names_by_library"][key]))
        for key, path in distinct.items()
    )
    if not libraries:
        runtime = read_runtime_record(json.dumps(status["runtime"]))
        op_list = encode_runtime_record(runtime, binary=binary) + op_list
    return Extraction(
        op_list=op_list if binary else as_comments(records) + op_list,
        op_names=tuple(status["op_names"]),
        kernel_list=kernel_list,
        libraries=records,
        tensorflow_version=version,
        has_gpu=status["has_gpu"],
    )


def extract_op_list(
    libraries: Sequence[Path], *, python: str | None = None, binary: bool = False
) -> bytes:
    """Return the content of an OpList file with the libraries' ops."""
    return run_extraction(libraries, python=python, binary=binary).op_list


def _check_is_library(library: Path) -> None:
    if not library.is_file():
        raise RunError(f"no such library: {library}")
    with library.open("rb") as file:
        if not file.read(4).startswith(_MAGIC_NUMBERS):
            raise RunError(f"{library} is not a shared library", "give the .so that you compiled")


def _no_ops_error(libraries: Sequence[Path]) -> RunError:
    if len(libraries) == 1:
        message = f"{libraries[0]} registers no ops"
    else:
        message = f"none of the {len(libraries)} libraries registers an op"
    return RunError(message, "it needs a REGISTER_OP, in a library that TensorFlow has not loaded")


def _timeout_error(
    status: dict[str, Any], python: str, library: Path | None, timeout: float
) -> RunError:
    activity = f"loading {library}" if status.get("step") == "load" else f"running {python}"
    return RunError(
        f"{activity} did not finish within {timeout:g} seconds",
        "if it is only slow, use 'apidefgen extract --timeout SECONDS'",
    )


def _child_error(
    status: dict[str, Any], child: ChildResult, python: str, library: Path | None
) -> RunError:
    """Return an error that says at which step the child process failed, and why."""
    step, error, last_line = status.get("step"), status.get("error"), child.last_line()
    cause = error or last_line or child.describe_exit()
    tensorflow = f"TensorFlow {status.get('version')}"
    if step is None:
        return RunError(
            f"{python} could not start the extraction: {cause}", "it needs Python 3.6 or later"
        )
    if step == "missing":
        return RunError(
            f"extracting ops needs TensorFlow, and {python} has none",
            "pip install tensorflow, or name another environment with --python",
        )
    if step == "import":
        return RunError(f"{python} could not import TensorFlow: {cause}")
    if step == "list":
        return RunError(f"{tensorflow} could not list its ops and kernels: {cause}")
    if error is None:
        return RunError(
            f"{library} crashed while {tensorflow} loaded it ({child.describe_exit()})",
            last_line and f"its last output was: {last_line}",
        )
    missing_symbol = missing_symbol_error(library, tensorflow, error, status["has_gpu"])
    return missing_symbol or RunError(f"{tensorflow} cannot load {library}: {error}")
