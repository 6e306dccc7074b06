"""Recognizes the files that are often mistaken for models."""

import os
import re
from pathlib import Path

from apidefgen.syntax.text_files import LFS_POINTER
from apidefgen.usage.graphs.checkpoints import TABLE_MAGIC
from apidefgen.usage.graphs.formats import Cause, UnreadableError

_EXPORT = "export it as a SavedModel, with model.export(folder)"
_NO_GRAPH = "give the SavedModel, or the .meta file next to it"
#: A checkpoint's data is raw numbers, so only its name identifies it.
_CHECKPOINT_DATA = re.compile(r"\.data-\d{5}-of-\d{5}$")
_CHECKPOINT_STATE = (b"model_checkpoint_path", b"all_model_checkpoint")
_SAVED_MODEL_SIDE_FILES = ("fingerprint.pb", "keras_metadata.pb")
#: The summaries that the profiler wrote next to its trace in older releases.
_PROFILER_SUMMARY = re.compile(
    r"\.(input_pipeline|kernel_stats|overview_page|tensorflow_stats)\.pb$"
)
_TAIL_BYTES = 4096


def _tail(path: Path) -> bytes:
    with path.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
        return file.read()


def reject_other_file(path: Path, head: bytes) -> None:
    """Raise UnreadableError if the file, which starts with `head`, is of a known other kind."""
    if _PROFILER_SUMMARY.search(path.name):
        message = "this is one of the profiler's summaries, which holds no nodes"
        raise UnreadableError(message, "give the .xplane.pb next to it", Cause.UNRELATED)
    if not head:
        raise UnreadableError("this file is empty", "", Cause.UNRECOGNIZED)
    if head.startswith(LFS_POINTER):
        message, suggestion = "this file is a Git LFS pointer", "fetch it with 'git lfs pull'"
        raise UnreadableError(message, suggestion, Cause.UNRECOGNIZED)
    if (
        _tail(path).endswith(TABLE_MAGIC)
        or head.startswith(_CHECKPOINT_STATE)
        or _CHECKPOINT_DATA.search(path.name)
    ):
        message = "this is part of a checkpoint, which holds weights and no graph"
        raise UnreadableError(message, _NO_GRAPH, Cause.UNRELATED)
    if path.name in _SAVED_MODEL_SIDE_FILES:
        message = "this is a SavedModel's side file, which holds no graph"
        raise UnreadableError(message, "give its folder", Cause.UNRELATED)
    if path.suffix == ".cpb":
        message = "this is a chunked SavedModel (.cpb), whose format is not supported"
        suggestion = "save it without experimental_image_format, if it is smaller than 2 GiB"
        raise UnreadableError(message, suggestion, Cause.UNSUPPORTED)
    if head[4:8] == b"TFL3":
        suggestion = "give the TensorFlow model that it was converted from"
        message = "this is a TensorFlow Lite model (.tflite), which has ops of its own"
        raise UnreadableError(message, suggestion, Cause.UNSUPPORTED)
    if head.startswith(b"\x89HDF"):
        message = "this is an HDF5 file, such as a Keras .h5 model, which holds no graph"
        raise UnreadableError(message, _EXPORT, Cause.UNSUPPORTED)
    if head.startswith(b"SDNB"):
        message = "this is nd4j's SDNB container, not a plain FlatGraph"
        raise UnreadableError(message, "save it with SameDiff.asFlatFile", Cause.UNSUPPORTED)
    if head.startswith(b"PK\x03\x04"):
        # A zip archive lists its files' names at its end.
        if b"config.json" in head + _tail(path) or path.suffix == ".keras":
            message = "this is a Keras archive (.keras), which holds layers and no graph"
            raise UnreadableError(message, _EXPORT, Cause.UNSUPPORTED)
        raise UnreadableError("this is a zip archive", "unpack it first", Cause.UNRECOGNIZED)
    if head[257:262] == b"ustar":
        raise UnreadableError("this is a tar archive", "unpack it first", Cause.UNRECOGNIZED)
