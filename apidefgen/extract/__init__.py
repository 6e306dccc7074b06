"""Asks TensorFlow for the ops and kernels of op libraries, or for its own."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from apidefgen.errors import RunError
from apidefgen.extract.processes import describe_exit, last_line
from apidefgen.extract.records import LibraryRecord, as_comments, digest

_MAGIC_NUMBERS = (b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


@dataclass(frozen=True)
class Extraction:
    """What one TensorFlow said about some libraries, or about itself."""

    #: The content of an OpList file, sorted by name.
    op_list: bytes
    op_names: tuple[str, ...]
    #: A serialized `KernelList`, of those ops alone.
    kernel_list: bytes
    libraries: tuple[LibraryRecord, ...]
    tensorflow_version: str
    #: Whether that TensorFlow was built with CUDA or ROCm.
    has_gpu: bool


def run_extraction(
    libraries: Sequence[Path], *, python: str | None = None, binary: bool = False
) -> Extraction:
    """Loads the libraries. Without any, the result is about TensorFlow's own ops.

    It runs in a child process: a library can crash, and one that is already loaded yields no ops.
    """
    distinct = {str(library.resolve()): library for library in libraries}
    for library in distinct.values():
        _check_is_library(library)
    python = python or sys.executable
    with tempfile.TemporaryDirectory() as folder:
        script, encoding = Path(__file__).with_name("child.py"), "binary" if binary else "text"
        try:
            child = subprocess.run(
                [python, script, folder, encoding, *distinct], capture_output=True
            )
        except OSError as error:
            raise RunError(f"cannot run {python}: {error.strerror}") from None
        status_file = Path(folder, "status")
        status = json.loads(status_file.read_bytes()) if status_file.exists() else {}
        if status.get("step") != "done":
            raise _failure(status, child, python, distinct.get(status.get("library", "")))
        op_list, kernel_list = (Path(folder, name).read_bytes() for name in ("ops", "kernels"))
    if not status["op_names"]:
        raise _no_ops(list(distinct.values()))
    version = status["version"]
    records = tuple(
        LibraryRecord(path.name, version, digest(path), tuple(status["names_by_library"][key]))
        for key, path in distinct.items()
    )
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
    return run_extraction(libraries, python=python, binary=binary).op_list


def _check_is_library(library: Path) -> None:
    if not library.is_file():
        raise RunError(f"no such library: {library}")
    with library.open("rb") as file:
        if not file.read(4).startswith(_MAGIC_NUMBERS):
            raise RunError(f"{library} is not a shared library", "give the .so that you compiled")


def _no_ops(libraries: Sequence[Path]) -> RunError:
    if len(libraries) == 1:
        message = f"{libraries[0]} registers no ops"
    else:
        message = f"none of the {len(libraries)} libraries registers an op"
    return RunError(message, "it takes a REGISTER_OP, in a library that TensorFlow has not loaded")


def _failure(
    status: dict[str, Any],
    child: subprocess.CompletedProcess[bytes],
    python: str,
    library: Path | None,
) -> RunError:
    last_words = last_line(child.stderr)
    step, error = status.get("step"), status.get("error")
    tensorflow = f"TensorFlow {status.get('version')}"
    if step == "missing":
        return RunError(
            f"extracting ops needs TensorFlow, and {python} has none",
            "pip install tensorflow, or name another environment with --python",
        )
    if step == "list":
        return RunError(f"{tensorflow} could not list its ops and kernels: {error or last_words}")
    if step != "load":
        return RunError(f"{python} could not import TensorFlow: {error or last_words}")
    if error is None:
        return RunError(
            f"{library} crashed while {tensorflow} loaded it ({describe_exit(child.returncode)})",
            last_words and f"its last output was: {last_words}",
        )
    if "undefined symbol" in error or "Symbol not found" in error:
        return RunError(
            f"{library} was built for another ABI than that of {tensorflow}: {error}",
            "rebuild it with the flags from this TensorFlow's tf.sysconfig, or use --python",
        )
    return RunError(f"{tensorflow} cannot load {library}: {error}")
