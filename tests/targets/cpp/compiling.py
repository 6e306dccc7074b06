"""Compiles C++ against the generated headers and the installed TensorFlow wheel."""

import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.support import run_process

WHEEL = Path(find_spec("tensorflow").origin).parent
LINK = [f"-L{WHEEL}", f"-Wl,-rpath,{WHEEL}"]
LINK += ["-l:libtensorflow_cc.so.2", "-l:libtensorflow_framework.so.2"]


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def build_program(source, headers, *more_flags):
    """Build a program in the folder of the generated headers, and return its path."""
    program = headers / source.stem
    flags = "-std=c++20", "-Wall", "-Wextra", "-Werror", f"-I{headers}", f"-I{WHEEL}/include"
    run_process("g++", *flags, *more_flags, source, "-o", program, *LINK)
    return program
