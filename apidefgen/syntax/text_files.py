"""Turns a file's bytes into a Source, or says why they are not text that we can read."""

import codecs
import re

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics
from apidefgen.source import Location, Source

MAX_FILE_BYTES = 64 * 2**20
#: How the small file starts that git keeps in place of one in Git LFS.
LFS_POINTER = b"version https://git-lfs."
#: Used as the content of a FIFO, socket or device, because reading one may never end.
NOT_A_REGULAR_FILE = b"\0not a regular file"

_CONFLICT_MARKER = re.compile(r"^<{7}(?: |$)", re.MULTILINE)


def check_is_usable(
    path: str, content: bytes, diagnostics: Diagnostics, max_bytes: int = MAX_FILE_BYTES
) -> bool:
    """Reports a file, text or binary, that is too large or is only a pointer to its content."""
    if len(content) > max_bytes:
        message = f"this file is larger than the limit of {max_bytes // 2**20} MiB"
        suggestion = ""
    elif content.startswith(LFS_POINTER):
        message, suggestion = "this file is a Git LFS pointer", "fetch it with 'git lfs pull'"
    elif content == NOT_A_REGULAR_FILE:
        message, suggestion = "this is a FIFO, a socket or a device, not a regular file", ""
    else:
        return True
    diagnostics.report(
        rules.UNREADABLE_FILE, Location(Source(path)), message, suggestion=suggestion
    )
    return False


def decode(
    path: str, content: bytes, diagnostics: Diagnostics, *, max_bytes: int = MAX_FILE_BYTES
) -> Source | None:
    """The file's text. None, with a finding, if it has none that we can read."""
    if not check_is_usable(path, content, diagnostics, max_bytes):
        return None

    def refuse(location: Location, message: str, suggestion: str = "save it as UTF-8") -> None:
        diagnostics.report(rules.UNREADABLE_FILE, location, message, suggestion=suggestion)

    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in content[:4]:
        refuse(Location(Source(path)), "this file is UTF-16 or binary, not UTF-8 text")
        return None
    try:
        text = _with_lf(content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        readable = _with_lf(error.object[: error.start].decode())
        shown = Source(path, _with_lf(error.object.decode(errors="replace")))
        location = Location(shown, len(readable), 1)
        refuse(location, f"byte 0x{error.object[error.start]:02X} is not UTF-8; is this Latin-1?")
        return None
    source = Source(path, text, content)
    if marker := "<<<<<<<" in text and _CONFLICT_MARKER.search(text):
        location = Location(source, marker.start(), len(marker[0]))
        advice = "resolve the conflict and remove the markers"
        refuse(location, "this file has a merge conflict marker", advice)
        return None
    return source


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
