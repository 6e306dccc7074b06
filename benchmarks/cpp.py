"""Measures the C++ bindings: the cost of a call, and of including a header.

Usage: python -m benchmarks.cpp TENSORFLOW_CHECKOUT.
`benchmarks.run` calls `generate`, and then `compile_jobs` and `targets`.
"""

import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from benchmarks.measure import Job

HERE = Path(__file__).parent
WHEEL = Path(find_spec("tensorflow").origin).parent
FLAGS = ["-std=c++20", "-Wall", "-Wextra", "-Werror", f"-I{WHEEL}/include"]
LINK = [f"-L{WHEEL}", f"-Wl,-rpath,{WHEEL}"]
LINK += ["-l:libtensorflow_cc.so.2", "-l:libtensorflow_framework.so.2"]


def generate(checkout: Path, out: Path) -> Path:
    """Writes the bindings of TensorFlow's ops, under its Python layers, into `out`."""
    core = checkout / "tensorflow/core"
    layers = [f"--layer={core}/api_def/{name}" for name in ("base_api", "python_api")]
    command = ["generate", "cpp", f"--ops={core}/ops/ops.pbtxt", *layers, f"--out={out}"]
    subprocess.run([sys.executable, "-m", "apidefgen", *command], check=True, capture_output=True)
    return out


def targets(bindings: Path) -> list[tuple[str, float, float]]:
    """Times calls beside the same ones on the C API. Gives each name, ratio and limit."""
    program = bindings / "calls"
    source = HERE / "cpp_calls.cc"
    subprocess.run(
        ["g++", "-O2", *FLAGS, f"-I{bindings}", source, "-o", program, *LINK], check=True
    )
    lines = subprocess.check_output([program], stderr=subprocess.DEVNULL, text=True).splitlines()
    return [
        (f"C++ `{op}`: time, of the C API's", float(ratio), 1.1)
        for op, ratio in map(str.split, lines)
    ]


def compile_jobs(bindings: Path) -> dict[str, Job]:
    """Compiling a file that includes one namespace, and one that includes them all."""
    jobs = {}
    for header in ("math.h", "tfops.h"):
        source = f"uses_{header}.cc"
        (bindings / source).write_text(
            f'#include "tfops/{header}"\n'
            "int main() { return tfops::math::sin(1.5f).item<float>() > 1; }\n"
        )
        for compiler in ("g++", "clang++"):
            command = [compiler, "-O2", *FLAGS, "-I.", "-c", source]
            jobs[f"{compiler}, with {header}"] = Job(command, bindings)
    return jobs


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work:
        folder = generate(Path(sys.argv[1]), Path(work))
        for name, job in compile_jobs(folder).items():
            print(f"{name}: {job.run()[0].cpu_seconds:.2f} CPU seconds")
        for name, value, limit in targets(folder):
            print(f"{name}: {value:.3g}, of at most {limit}")
