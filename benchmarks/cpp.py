"""Measures the C++ bindings: the cost of calling an op or a model, and of including a header.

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
#: The model is tiny, so that the cost of the bindings is as large a share as it can be.
EXPORT_MODEL = """
import sys, keras
features = keras.Input((16,), name="features")
scores = keras.layers.Dense(4, activation="softmax")(features)
keras.Model(features, {"scores": scores}).export(sys.argv[1])
"""


def generate(checkout: Path, out: Path) -> Path:
    """Write the bindings of TensorFlow's ops, under its Python layers, into `out`."""
    core = checkout / "tensorflow/core"
    layers = [f"--layer={core}/api_def/{name}" for name in ("base_api", "python_api")]
    command = ["generate", "cpp", f"--ops={core}/ops/ops.pbtxt", *layers, f"--out={out}"]
    subprocess.run([sys.executable, "-m", "apidefgen", *command], check=True, capture_output=True)
    return out


def targets(bindings: Path) -> list[tuple[str, float, float]]:
    """Time calls against the same calls on the C API. Return each name, ratio and limit."""
    model = bindings / "model"
    subprocess.run([sys.executable, "-c", EXPORT_MODEL, model], check=True, capture_output=True)
    lines = [*_run("cpp_calls", bindings), *_run("cpp_model", bindings, model)]
    return [
        (f"C++ `{name}`: time, relative to the C API's", float(ratio), 1.1)
        for name, ratio in map(str.split, lines)
    ]


def _run(name: str, bindings: Path, *arguments: Path) -> list[str]:
    """Build and run one of the C++ programs beside this file, and return the lines it prints."""
    program, source = bindings / name, HERE / f"{name}.cc"
    subprocess.run(
        ["g++", "-O2", *FLAGS, f"-I{bindings}", source, "-o", program, *LINK], check=True
    )
    output = subprocess.check_output([program, *arguments], stderr=subprocess.DEVNULL, text=True)
    return output.splitlines()


def compile_jobs(bindings: Path) -> dict[str, Job]:
    """Return jobs that compile a file with one namespace, and a file with all of them."""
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
            print(f"{name}: {value:.3g}, at most {limit}")
