"""Decodes a file's bytes into a Source, or reports why they are not readable text."""

import codecs
import re

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics
from apidefgen.source import Location, Source

MAX_FILE_BYTES = 64 * 2**20
#: The start of a Git LFS pointer file.
LFS_POINTER = b"version https://git-lfs."
#: Used as the content of a FIFO, socket or device, because reading one may never end.
NOT_A_REGULAR_FILE = b"\0not a regular file"
#: The language server uses this, followed by the error, as the content of a file it cannot read.
READ_ERROR = b"\0read error: "

_CONFLICT_MARKER = re.compile(r"^<{7}(?: |$)", re.MULTILINE)


def check_is_usable(
    path: str, content: bytes, diagnostics: Diagnostics, max_bytes: int = MAX_FILE_BYTES
) -> bool:
    """Report a file that is too large, an LFS pointer or not a regular file, and return False.

    Return True for any other file.
    """
    if len(content) > max_bytes:
        message = f"this file is larger than the limit of {max_bytes // 2**20} MiB"
        suggestion = ""
    elif content.startswith(LFS_POINTER):
        message, suggestion = "this file is a Git LFS pointer", "fetch it with 'git lfs pull'"
    elif content == NOT_A_REGULAR_FILE:
        message, suggestion = "this is a FIFO, a socket or a device, not a regular file", ""
    elif content.startswith(READ_ERROR):
        message, suggestion = content.removeprefix(READ_ERROR).decode(errors="replace"), ""
    else:
        return True
    diagnostics.report(
        rules.UNREADABLE_FILE, Location(Source(path)), message, suggestion=suggestion
    )
    return False


def decode(
    path: str, content: bytes, diagnostics: Diagnostics, *, max_bytes: int = MAX_FILE_BYTES
) -> Source | None:
    """Decode a file as UTF-8 with LF line ends, or report why not and return None."""
    if not check_is_usable(path, content, diagnostics, max_bytes):
        return None

    def reject(location: Location, message: str, suggestion: str = "save it as UTF-8") -> None:
        diagnostics.report(rules.UNREADABLE_FILE, location, message, suggestion=suggestion)

    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in content[:4]:
        reject(Location(Source(path)), "this file is UTF-16 or binary, not UTF-8 text")
        return None
    try:
        text = _with_lf(content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        readable = _with_lf(error.object[: error.start].decode())
        shown = Source(path, _with_lf(error.object.decode(errors="replace")))
        location = Location(shown, len(readable), 1)
        reject(location, f"byte 0x{error.object[error.start]:02X} is not UTF-8; is this Latin-1?")
        return None
    source = Source(path, text, content)
    if marker := "<<<<<<<" in text and _CONFLICT_MARKER.search(text):
        location = Location(source, marker.start(), len(marker[0]))
        advice = "resolve the conflict and remove the markers"
        reject(location, "this file has a merge conflict marker", advice)
        return None
    return source


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
