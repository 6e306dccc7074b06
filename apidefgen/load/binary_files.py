"""Parses the inputs that are in protobuf's binary format."""

from typing import Any

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics
from apidefgen.schema import new_message
from apidefgen.source import Location, Source
from apidefgen.syntax.text_files import check_is_usable


def parse_binary(path: str, content: bytes, message_name: str, diagnostics: Diagnostics) -> Any:
    """Parse a binary file as the named message, or report an error and return None."""
    from google.protobuf.message import DecodeError

    if not check_is_usable(path, content, diagnostics):
        return None
    try:
        return new_message(message_name).FromString(content)
    except (DecodeError, UnicodeDecodeError):  # The latter is from pure-Python protobuf.
        diagnostics.report(
            rules.UNREADABLE_FILE,
            Location(Source(path)),
            f"this file is not a binary {message_name}",
            suggestion="'.pb' means binary; if it is text, name it '.pbtxt'",
        )
        return None
