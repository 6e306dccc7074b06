"""Turns a file's bytes into a Source, or says why they are not text that we can read."""

import codecs
import io
import re

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics
from apidefgen.source import Place, Source

MAX_FILE_BYTES = 64 * 2**20

_CONFLICT_MARKER = re.compile(r"^<{7}(?: |$)", re.MULTILINE)


def is_within_limit(path: str, content: bytes, diagnostics: Diagnostics) -> bool:
    if len(content) > MAX_FILE_BYTES:
        message = f"this file is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB"
        diagnostics.report(rules.UNREADABLE_FILE, Place(Source(path)), message)
    return len(content) <= MAX_FILE_BYTES


def decode(path: str, content: bytes, diagnostics: Diagnostics) -> Source | None:
    if not is_within_limit(path, content, diagnostics):
        return None
    place, suggestion = Place(Source(path)), "save it as UTF-8"
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in content[:4]:
        message = "this file is UTF-16 or binary, not UTF-8 text"
    else:
        try:
            source = Source(path, io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read())
        except UnicodeDecodeError as error:
            readable = error.object[: error.start].decode()
            place = Place(Source(path, error.object.decode(errors="replace")), len(readable))
            message = f"byte 0x{error.object[error.start]:02X} is not UTF-8; is this Latin-1?"
        else:
            marker = b"<<<<<<<" in content and _CONFLICT_MARKER.search(source.text or "")
            if not marker:
                return source
            place = Place(source, marker.start())
            message = "this file has a merge conflict marker"
            suggestion = "resolve the conflict and remove the markers"
    diagnostics.report(rules.UNREADABLE_FILE, place, message, suggestion=suggestion)
    return None
