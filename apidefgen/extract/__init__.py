"""Asks TensorFlow for the OpList of op libraries, or of TensorFlow itself."""

import json
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from apidefgen.errors import RunError

_MAGIC_NUMBERS = (b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


def extract_op_list(
    libraries: Sequence[Path], *, python: str | None = None, binary: bool = False
) -> bytes:
    """The libraries' ops, sorted. Without libraries, TensorFlow's own.

    It runs in a child process: a library can crash, and one that is already loaded yields no ops.
    """
    distinct = {library.resolve(): library for library in libraries}
    for library in distinct.values():
        _check_is_library(library)
    python = python or sys.executable
    with tempfile.TemporaryDirectory() as folder:
        status_file, result_file = Path(folder, "status"), Path(folder, "result")
        script, encoding = Path(__file__).with_name("child.py"), "binary" if binary else "text"
        try:
            child = subprocess.run(
                [python, script, status_file, result_file, encoding, *distinct], capture_output=True
            )
        except OSError as error:
            raise RunError(f"cannot run {python}: {error.strerror}") from None
        status = json.loads(status_file.read_bytes()) if status_file.exists() else {}
        if status.get("step") == "done":
            return result_file.read_bytes()
    library_name = str(distinct.get(Path(status.get("library", "")), ""))
    raise _failure(status, child, python, library_name)


def _check_is_library(library: Path) -> None:
    if not library.is_file():
        raise RunError(f"no such library: {library}")
    with library.open("rb") as file:
        if not file.read(4).startswith(_MAGIC_NUMBERS):
            raise RunError(f"{library} is not a shared library", "give the .so that you compiled")


def _failure(
    status: dict[str, str], child: subprocess.CompletedProcess[bytes], python: str, library: str
) -> RunError:
    last_words = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    step, error = status.get("step"), status.get("error")
    tensorflow = f"TensorFlow {status.get('version')}"
    if step == "missing":
        return RunError(
            f"extracting ops needs TensorFlow, and {python} has none",
            "pip install tensorflow, or name another environment with --python",
        )
    if step == "empty":
        return RunError(
            f"{library} registers no ops",
            "it needs a REGISTER_OP; or TensorFlow or an earlier library has already loaded it",
        )
    if step != "load":
        return RunError(f"{python} could not import TensorFlow: {error or last_words}")
    if error is None:
        code = child.returncode
        cause = (signal.strsignal(-code) or f"signal {-code}") if code < 0 else f"exit {code}"
        return RunError(
            f"{library} crashed while {tensorflow} loaded it ({cause})",
            last_words and f"its last output was: {last_words}",
        )
    if "undefined symbol" in error or "Symbol not found" in error:
        return RunError(
            f"{library} was built for another ABI than that of {tensorflow}: {error}",
            "rebuild it with the flags from this TensorFlow's tf.sysconfig, or use --python",
        )
    return RunError(f"{tensorflow} cannot load {library}: {error}")
