"""Builds TensorFlow's C++ generator against the installed wheel."""

import subprocess
import sysconfig
from pathlib import Path

from benchmarks.cpp import LINK, WHEEL


def build(folder: Path) -> Path:
    """Compile the program, and return its path. It needs a Python with a shared library."""
    source, program = Path(__file__).with_suffix(".cc"), folder / "tensorflow_generator"
    libpython = Path(*sysconfig.get_config_vars("LIBDIR", "LDLIBRARY"))
    wrappers = WHEEL / "python/lib_pywrap_tensorflow_common.so"
    others = [
        flag
        for library in (wrappers, libpython)
        for flag in (f"-L{library.parent}", f"-Wl,-rpath,{library.parent}", f"-l:{library.name}")
    ]
    flags = ["-std=c++17", "-O2", "-DNDEBUG", "-w", f"-I{WHEEL}/include"]
    subprocess.run(["g++", *flags, source, "-o", program, *others, *LINK], check=True)
    return program
