"""What an extracted OpList records about the libraries or the TensorFlow that it came from.

In a text file, each record is a comment at the top, so the file stays a plain OpList for other
readers. A binary file has no library records, and holds its runtime record in an extra field.
"""

import hashlib
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from google.protobuf.message import DecodeError

from apidefgen.schema import new_message

_LIBRARY_PREFIX = "# apidefgen library: "
_RUNTIME_PREFIX = "# apidefgen runtime: "
#: What reading raises for a record that was damaged by an edit.
_DAMAGE = (ValueError, KeyError, TypeError, RecursionError, OverflowError)


class LibraryRecord(NamedTuple):
    """One op library, as it was when its ops were extracted."""

    #: The file's name, without its folder.
    name: str
    #: The release of TensorFlow that loaded it, such as `2.21.0`.
    tensorflow: str
    sha256: str
    #: Empty for a library that holds only kernels, or code that the others need.
    ops: tuple[str, ...]

    def describes(self, library: Path) -> bool:
        """Return whether the file has exactly the content that was recorded."""
        return self.sha256 == digest(library)


class RuntimeRecord(NamedTuple):
    """The facts about an installed TensorFlow, besides its ops, that decide what it loads."""

    #: Such as `2.21.0`.
    tensorflow: str
    graph_version: int
    ignores_unknown_attrs: bool
    #: The highest number of a `DataType` that it knows.
    last_dtype: int
    #: The newest version of `XlaCallModule` that it runs. Zero if that is unknown.
    xla_call_module_version: int
    #: The names of its ops that start with `_`, which the OpList leaves out.
    internal_ops: tuple[str, ...]


def digest(library: Path) -> str:
    """Return the SHA-256 of a file, in hexadecimal."""
    return hashlib.sha256(library.read_bytes()).hexdigest()


def as_comments(records: Iterable[LibraryRecord]) -> bytes:
    """Return the comment lines that record the libraries in a text OpList."""
    return "".join(f"{_LIBRARY_PREFIX}{json.dumps(each._asdict())}\n" for each in records).encode()


def encode_runtime_record(record: RuntimeRecord, *, binary: bool) -> bytes:
    """Return the bytes that add the record to an OpList file, when they are put before it."""
    text = json.dumps(record._asdict())
    if not binary:
        return f"{_RUNTIME_PREFIX}{text}\n".encode()
    message = new_message("OpList")
    message.apidefgen_runtime = text
    return bytes(message.SerializeToString())


def records_in(op_list: bytes) -> list[LibraryRecord]:
    """Return the library records in an OpList file's content. Skip those that are damaged."""
    records = []
    for line in _comments(op_list, _LIBRARY_PREFIX):
        with suppress(*_DAMAGE):
            fields = json.loads(line)
            name, version, sha256 = (str(fields[key]) for key in ("name", "tensorflow", "sha256"))
            records.append(LibraryRecord(name, version, sha256, tuple(map(str, fields["ops"]))))
    return records


def runtime_record_in(op_list: bytes, *, binary: bool) -> RuntimeRecord | None:
    """Return the runtime record in an OpList file's content, or None if it has no valid one."""
    with suppress(*_DAMAGE, IndexError, DecodeError):
        if binary:
            return read_runtime_record(new_message("OpList").FromString(op_list).apidefgen_runtime)
        return read_runtime_record(_comments(op_list, _RUNTIME_PREFIX)[0])
    return None


def read_runtime_record(text: str | bytes) -> RuntimeRecord:
    """Parse the JSON of a runtime record."""
    fields = json.loads(text)
    return RuntimeRecord(
        str(fields["tensorflow"]),
        int(fields["graph_version"]),
        bool(fields["ignores_unknown_attrs"]),
        int(fields["last_dtype"]),
        int(fields["xla_call_module_version"]),
        tuple(map(str, fields["internal_ops"])),
    )


def _comments(op_list: bytes, prefix: str) -> list[bytes]:
    """Return the rest of each line that starts with the prefix."""
    if prefix.encode() not in op_list:  # This test is much faster than the pattern.
        return []
    return re.findall(f"^(?:\ufeff)?{prefix}(.*)".encode(), op_list, re.MULTILINE)
