"""The released wheels that the table of runtimes is made from, and how to install them."""

import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

NEWEST_MINOR = 22
RELEASES = [f"1.{minor}" for minor in range(12, 16)]
RELEASES += [f"2.{minor}" for minor in range(NEWEST_MINOR + 1)]


class OpPackage(NamedTuple):
    """A package of op libraries, and a release of TensorFlow that can load them."""

    name: str
    #: Empty if TensorFlow's own wheel contains it.
    version: str
    #: The name to import.
    module: str
    release: str
    #: Its folder in site-packages, if that is not `module`.
    folder: str = ""
    #: Whether its libraries load only with CUDA's runtime library. That needs no GPU.
    needs_cuda: bool = False


OP_PACKAGES = [
    OpPackage("tensorflow-text", "2.21.1", "tensorflow_text", "2.21"),
    OpPackage("struct2tensor", "0.42.0", "struct2tensor", "2.10"),
    OpPackage("scann", "1.4.2", "scann", "2.20"),
    OpPackage("tensorflow-decision-forests", "1.12.0", "tensorflow_decision_forests", "2.19"),
    OpPackage("tensorflow-quantum", "0.7.6", "tensorflow_quantum", "2.18"),
    OpPackage("tensorflow-io", "0.37.1", "tensorflow_io", "2.16"),
    OpPackage("tensorflow-recommenders-addons", "0.8.1", "tensorflow_recommenders_addons", "2.16"),
    OpPackage("tensorflow-addons", "0.20.0", "tensorflow_addons", "2.12", needs_cuda=True),
    OpPackage("tensorflow-compression", "2.14.1", "tensorflow_compression", "2.14"),
    OpPackage("tf.contrib", "", "tensorflow.contrib", "1.15", "tensorflow_core/contrib"),
]


def install_release(release: str, folder: Path) -> Path:
    """Install the last patch of a release in a new environment, and return its Python."""
    number = tuple(map(int, release.split(".")))
    version = "3.6" if number < (2, 0) else "3.7" if number < (2, 12) else "3.11"
    base_python = shutil.which(f"python{version}")
    if base_python is None:
        raise SystemExit(f"TensorFlow {release} needs python{version} on the PATH.")
    subprocess.run([base_python, "-m", "venv", "--clear", folder], check=True)
    python = folder / "bin" / "python"
    if version == "3.6":
        pip_install(python, "pip==21.3.1")  # Its own pip cannot read manylinux2010 wheels.
    wheel = "tensorflow" if number < (2, 1) else "tensorflow-cpu"
    # Old releases do not limit protobuf, and cannot be imported with version 4.
    pip_install(python, f"{wheel}=={release}.*", *(["protobuf<3.20"] if number < (2, 12) else []))
    return python


def pip_install(python: Path, *arguments: str) -> None:
    options = ["--quiet", "--no-compile", "--no-cache-dir", "--prefer-binary"]
    subprocess.run([python, "-m", "pip", "install", *options, *arguments], check=True)
