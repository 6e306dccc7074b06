"""Reads one file as a model. The file's content decides its format."""

import codecs
import gzip
import os
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from io import BufferedIOBase
from pathlib import Path
from typing import Any, TypeAlias

from apidefgen import rules
from apidefgen.diagnostics import Diagnostic, Diagnostics, InputError
from apidefgen.rules import Severity
from apidefgen.source import Location, Source
from apidefgen.syntax.fields import fields_of
from apidefgen.syntax.text_files import decode
from apidefgen.usage.graphs import binary, events, text, xplanes
from apidefgen.usage.graphs.formats import (
    MAX_FILE_BYTES,
    MAX_UNPACKED_BYTES,
    Cause,
    Format,
    UnreadableError,
)
from apidefgen.usage.graphs.messages import model_of
from apidefgen.usage.graphs.model import Model
from apidefgen.usage.graphs.other_files import reject_other_file

#: Shows the progress of reading. It is given a description, such as "text in a.pbtxt", and the
#: total length. Its context yields a function that takes each newly read length.
Progress: TypeAlias = Callable[[str, int], AbstractContextManager[Callable[[int], object]]]

_SAMPLE_BYTES = 4096
_GZIP_MAGIC = b"\x1f\x8b"
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_CONTROL_CHARACTER = re.compile(rb"[\x00-\x08\x0e-\x1a]")
#: Each of our messages starts with a number in field 1, or with a message in fields 1 to 5.
_FIRST_BYTES = b"\x08\x0a\x12\x1a\x22\x2a"


def no_progress(what: str, length: int) -> AbstractContextManager[Callable[[int], object]]:
    """Return a `Progress` context that shows nothing."""
    return nullcontext(lambda _: None)


def read_model(
    file: Path,
    diagnostics: Diagnostics,
    format: Format | None = None,
    progress: Progress = no_progress,
) -> Model:
    """Return the model in a file. Raise UnreadableError, OSError, or InputError for bad text."""
    path = str(file)
    # A FlatGraph has no file signature, so only its name identifies it.
    if format is None and file.name.lower().endswith((".fb", ".fb.gz")):
        format = Format.FLAT_GRAPH
    with open_unpacked(file) as stream:
        head = stream.read(_SAMPLE_BYTES)
        _check_start(file, head, format)
        stream.seek(0)
        if format is Format.EVENTS or (not format and events.starts_with_record(head)):
            return _read_events(path, stream, diagnostics, progress)
        content = _read_within_limit(stream)
    if format is Format.FLAT_GRAPH:
        # The flatbuffers library is slow to import, because it imports NumPy.
        from apidefgen.usage.graphs.flat_graph import read_flat_graph

        return read_flat_graph(path, content)
    if format is Format.XSPACE or (not format and xplanes.starts_with_plane(head)):
        return model_of(path, Format.XSPACE, binary.parse(Format.XSPACE, content))
    known_findings = len(diagnostics)
    if _is_text(head):
        format, message = _read_text(path, content, format, diagnostics, progress)
    else:
        format = format or binary.identify(content)
        message = binary.parse(format, content)
        if not binary.HAS_CONTENT[format](message):
            raise UnreadableError(f"this file holds no {format}, or an empty one")
    del content  # The message has its own copy of the weights.
    return replace(
        model_of(path, format, message),
        is_text=_is_text(head),
        is_gzipped=isinstance(stream, gzip.GzipFile),
        has_byte_order_mark=head.startswith((codecs.BOM_UTF8, *_UTF16_MARKS)),
        has_unknown_fields=len(diagnostics) > known_findings,  # The only warning about text.
    )


@contextmanager
def open_unpacked(file: Path) -> Iterator[BufferedIOBase]:
    """Open a file for reading, through gzip if it is compressed."""
    if file.exists() and not file.is_file():
        raise UnreadableError("this is a pipe or a device, not a file", "save it to a file first")
    with file.open("rb") as stream:
        head = stream.peek(_SAMPLE_BYTES)
        # The length at the start of an event file can look like gzip's signature.
        if not head.startswith(_GZIP_MAGIC) or events.starts_with_record(head):
            yield stream
            return
        try:
            with gzip.GzipFile(fileobj=stream) as unpacked:
                yield unpacked
        except EOFError:
            raise UnreadableError("this gzip file is truncated", "", Cause.UNRECOGNIZED) from None
        except (gzip.BadGzipFile, zlib.error) as error:
            message = f"this gzip file is damaged: {error}"
            raise UnreadableError(message, "", Cause.UNRECOGNIZED) from None


def decode_text(path: str, content: bytes) -> Source:
    """Return the text of a model. Raise InputError if it is not UTF-8."""
    errors = Diagnostics()
    source = decode(path, content, errors, max_bytes=MAX_FILE_BYTES)
    if source is None:
        raise InputError(errors)
    return source


def _read_events(
    path: str, stream: BufferedIOBase, diagnostics: Diagnostics, progress: Progress
) -> Model:
    descriptor, reported = stream.fileno(), 0
    with progress(f"events in {path}", os.fstat(descriptor).st_size) as advance:

        def report_position() -> None:
            nonlocal reported
            position = os.lseek(descriptor, 0, os.SEEK_CUR)  # In the file, even if it is gzipped.
            advance(position - reported)
            reported = position

        model, warnings = events.read_events(path, stream, report_position)
        report_position()
    for message in warnings:
        location = Location(Source(path))
        diagnostics.append(
            Diagnostic(rules.UNREADABLE_FILE.id, Severity.WARNING, message, location)
        )
    return model


def _read_text(
    path: str, content: bytes, format: Format | None, diagnostics: Diagnostics, progress: Progress
) -> tuple[Format, Any]:
    source = decode_text(path, content)
    assert source.text is not None
    if format is None:
        format = text.identify(source.text)
    elif text.first_field(source.text) not in fields_of(format):
        raise UnreadableError(f"this text holds no {format}")
    with progress(f"text in {path}", len(source.text)) as advance:
        return format, text.read_text(source, format, diagnostics, advance)


def _is_text(head: bytes) -> bool:
    return head.startswith(_UTF16_MARKS) or not _CONTROL_CHARACTER.search(head)


def _read_within_limit(stream: BufferedIOBase) -> bytes:
    """Return a file's content. Its size is measured first, so that it cannot exhaust memory."""
    if isinstance(stream, gzip.GzipFile):
        size, limit = stream.seek(MAX_UNPACKED_BYTES + 1), MAX_UNPACKED_BYTES
        problem = "unpacks to more than"
    else:
        size, limit, problem = stream.seek(0, os.SEEK_END), MAX_FILE_BYTES, "is larger than"
    if size > limit:
        message = f"this file {problem} the limit of {limit // 2**30} GiB"
        raise UnreadableError(message, "", Cause.UNRECOGNIZED)
    stream.seek(0)
    return stream.read(size)


def _check_start(file: Path, head: bytes, format: Format | None) -> None:
    """Raise UnreadableError for a file that is clearly no model, before all of it is read."""
    reject_other_file(file, head)
    if format or events.starts_with_record(head):
        return
    if "tfevents" in file.name and not _is_text(head):
        raise UnreadableError("this event file is truncated or damaged in its first record")
    if not _is_text(head) and head[0] not in _FIRST_BYTES:
        raise UnreadableError(
            "this file is not a model of a known format",
            "if it is nd4j's, pass --as FlatGraph",
            Cause.UNRECOGNIZED,
        )
