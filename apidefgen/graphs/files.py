"""Reads one file as a model, going by its content."""

import codecs
import gzip
import os
import re
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, TypeAlias

from apidefgen.diagnostics import Diagnostics, InputError
from apidefgen.graphs import binary, events, text
from apidefgen.graphs.formats import (
    MAX_FILE_BYTES,
    MAX_UNPACKED_BYTES,
    Cause,
    Format,
    UnreadableError,
)
from apidefgen.graphs.messages import model_of
from apidefgen.graphs.model import Model
from apidefgen.graphs.other_files import refuse_other_file
from apidefgen.syntax.fields import fields_of
from apidefgen.syntax.text_files import decode

#: Is given a text's path and length. While its context lasts, it is told of each length read.
Progress: TypeAlias = Callable[[str, int], AbstractContextManager[Callable[[int], object]]]

_SAMPLE_BYTES = 4096
_GZIP_MAGIC = b"\x1f\x8b"
_CONTROL_CHARACTER = re.compile(rb"[\x00-\x08\x0e-\x1a]")
#: Each of our messages starts with a number in field 1, or with a message in fields 1 to 5.
_FIRST_BYTES = b"\x08\x0a\x12\x1a\x22\x2a"


def no_progress(path: str, length: int) -> AbstractContextManager[Callable[[int], object]]:
    return nullcontext(lambda _: None)


def read_model(
    file: Path,
    diagnostics: Diagnostics,
    format: Format | None = None,
    progress: Progress = no_progress,
) -> Model:
    """The file's model. Raises UnreadableError, InputError for a fault in text, or OSError."""
    path = str(file)
    is_flat_graph = file.name.lower().endswith((".fb", ".fb.gz"))
    # A FlatGraph has no mark of its own, and only its name says what it is.
    format = format or (Format.FLAT_GRAPH if is_flat_graph else None)
    content = _read_bytes(file, format)
    if format is Format.FLAT_GRAPH:
        # The flatbuffers library imports NumPy, if that is there.
        from apidefgen.graphs.flat_graph import read_flat_graph

        return Model(path, format, flat_graph=read_flat_graph(content))
    if format is Format.EVENTS or (not format and events.starts_with_record(content)):
        return events.read_events(path, content)
    if _is_text(content[:_SAMPLE_BYTES]):
        format, message = _read_text(path, content, format, diagnostics, progress)
    else:
        format = format or binary.identify(content)
        message = binary.parse(format, content)
        if not binary.HAS_CONTENT[format](message):
            raise UnreadableError(f"this file holds no {format}, or an empty one")
    del content  # The message has its own copy of the weights.
    return model_of(path, format, message)


def _read_text(
    path: str, content: bytes, format: Format | None, diagnostics: Diagnostics, progress: Progress
) -> tuple[Format, Any]:
    errors = Diagnostics()
    source = decode(path, content, errors, max_bytes=MAX_FILE_BYTES)
    if source is None or source.text is None:
        raise InputError(errors)
    if format is None:
        format = text.identify(source.text)
    elif text.first_field(source.text) not in fields_of(format):
        raise UnreadableError(f"this text holds no {format}")
    with progress(path, len(source.text)) as advance:
        return format, text.read_text(source, format, diagnostics, advance)


def _is_text(head: bytes) -> bool:
    is_utf16 = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return is_utf16 or not _CONTROL_CHARACTER.search(head)


def _read_bytes(file: Path, format: Format | None) -> bytes:
    """The file's content, unpacked. What is plainly no model is refused before it is read whole."""
    if not file.is_file():
        raise UnreadableError("this is a pipe or a device, not a file", "save it to a file first")
    with file.open("rb") as stream:
        size = os.fstat(stream.fileno()).st_size
        head = stream.read(_SAMPLE_BYTES)
        stream.seek(max(size - _SAMPLE_BYTES, 0))
        tail = stream.read(_SAMPLE_BYTES)
    # The length that an event file starts with can look like gzip's mark.
    if head.startswith(_GZIP_MAGIC) and not events.starts_with_record(head):
        return _unpack(file, format)
    _check_start(file, head, tail, format)
    if size > MAX_FILE_BYTES:
        message = f"this file is larger than the limit of {MAX_FILE_BYTES // 2**30} GiB"
        raise UnreadableError(message, "", Cause.UNRECOGNIZED)
    return file.read_bytes()


def _unpack(file: Path, format: Format | None) -> bytes:
    try:
        with gzip.open(file) as stream:
            _check_start(file, stream.read(_SAMPLE_BYTES), b"", format)
            # Measured first, so that a small file cannot claim more memory than the limit allows.
            size = stream.seek(MAX_UNPACKED_BYTES + 1)
            if size > MAX_UNPACKED_BYTES:
                limit = f"{MAX_UNPACKED_BYTES // 2**30} GiB"
                message = f"this file unpacks to more than the limit of {limit}"
                raise UnreadableError(message, "", Cause.UNRECOGNIZED)
            stream.seek(0)
            return stream.read(size)
    except EOFError:
        raise UnreadableError("this gzip file is truncated", "", Cause.UNRECOGNIZED) from None
    except (gzip.BadGzipFile, zlib.error) as error:
        message = f"this gzip file is damaged: {error}"
        raise UnreadableError(message, "", Cause.UNRECOGNIZED) from None


def _check_start(file: Path, head: bytes, tail: bytes, format: Format | None) -> None:
    refuse_other_file(file, head, tail)
    if format or events.starts_with_record(head):
        return
    if "tfevents" in file.name and not _is_text(head):
        raise UnreadableError("this event file is truncated or damaged in its first record")
    if not _is_text(head) and head[0] not in _FIRST_BYTES:
        raise UnreadableError(
            "this file is no model of a known format",
            "if it is nd4j's, pass --as FlatGraph",
            Cause.UNRECOGNIZED,
        )
