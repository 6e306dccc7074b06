"""What an extracted OpList says about the libraries that it came from.

The facts stand in comments at its top, a library to a line, so the file stays a plain OpList for
every other reader. A binary OpList has no comments, and so no records.
"""

import hashlib
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_PREFIX = "# apidefgen library: "
_RECORD_LINE = re.compile(f"^(?:\ufeff)?{_PREFIX}(.*)".encode(), re.MULTILINE)


class LibraryRecord(NamedTuple):
    #: The file's name, without its folder.
    name: str
    #: The release of TensorFlow that loaded it, such as `2.21.0`.
    tensorflow: str
    sha256: str
    #: Empty for a library that holds only kernels, or code that the others need.
    ops: tuple[str, ...]

    def describes(self, library: Path) -> bool:
        """Whether the file is, byte for byte, the one that was recorded."""
        return self.sha256 == digest(library)


def digest(library: Path) -> str:
    return hashlib.sha256(library.read_bytes()).hexdigest()


def as_comments(records: Iterable[LibraryRecord]) -> bytes:
    return "".join(f"{_PREFIX}{json.dumps(record._asdict())}\n" for record in records).encode()


def records_in(op_list: bytes) -> list[LibraryRecord]:
    """The records in an OpList file's content. One that an edit has damaged counts as absent."""
    records = []
    for line in _RECORD_LINE.findall(op_list) if _PREFIX.encode() in op_list else ():
        with suppress(ValueError, KeyError, TypeError, RecursionError):
            fields = json.loads(line)
            name, version, sha256 = (str(fields[key]) for key in ("name", "tensorflow", "sha256"))
            records.append(LibraryRecord(name, version, sha256, tuple(map(str, fields["ops"]))))
    return records
