"""Explains why a library does not load, from the symbol that it lacks."""

import re
from pathlib import Path

from apidefgen.errors import RunError

_MISSING = re.compile(r"(?:undefined symbol:|Symbol not found:|flat namespace) '?([\w$.@]+)")
#: The libraries of CUDA and ROCm, by the start of their symbols.
_GPU_LIBRARIES = {
    re.compile(rf"_*{prefix}"): library
    for prefix, library in {
        "cuda[A-Z]": "libcudart",
        "cu[A-Z]": "libcuda",
        "cublasLt": "libcublasLt",
        "cublas": "libcublas",
        "cudnn": "libcudnn",
        "cufft": "libcufft",
        "curand": "libcurand",
        "cusolver": "libcusolver",
        "cusparse": "libcusparse",
        "nccl": "libnccl",
        "nvrtc": "libnvrtc",
        "hip[A-Z]": "libamdhip64",
    }.items()
}
# In a mangled C++ name, each part has its length before it, and the namespace comes first.
_OF_TENSORFLOW = re.compile(
    r"_*TF_|_+Z[A-Z]*(?:10tensorflow|3tsl|3xla|4absl|5Eigen|6google|15stream_executor|St|Ss)"
)
_FOR_GPU = re.compile(r"Gpu|GPU|[Cc]uda|3gpu")


def missing_symbol_error(
    library: Path | None, tensorflow: str, error: str, has_gpu: bool
) -> RunError | None:
    """Return the error for a library that needs a symbol, or None if that is not the cause.

    `error` is what the dynamic loader said. `has_gpu` is whether that TensorFlow is a GPU build.
    """
    found = _MISSING.search(error)
    if not found:
        return None
    symbol = found[1]
    needed = next((name for start, name in _GPU_LIBRARIES.items() if start.match(symbol)), None)
    if needed:
        return RunError(
            f"{library} needs {needed}, which it is not linked with: {symbol} is undefined",
            f"link it with -l{needed.removeprefix('lib')}, or read its C++ with --op-source",
        )
    if not _OF_TENSORFLOW.match(symbol):
        return RunError(
            f"{library} needs {symbol}, which none of the loaded libraries defines",
            "link it with the file or library that defines that symbol",
        )
    if _FOR_GPU.search(symbol) and not has_gpu:
        return RunError(
            f"{library} needs a GPU build of TensorFlow, and {tensorflow} is not one: {error}",
            "name one with --python, or read the C++ with --op-source",
        )
    return RunError(
        f"{library} was built for another ABI than that of {tensorflow}: {error}",
        "rebuild it with the flags from this TensorFlow's tf.sysconfig, or use --python",
    )
