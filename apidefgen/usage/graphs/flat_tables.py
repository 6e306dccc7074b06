"""Reads the tables of a FlatBuffer by slot, with the checks that the library leaves out."""

import struct
from collections.abc import Iterator
from typing import Any

from flatbuffers import number_types  # type: ignore[import-untyped]
from flatbuffers.table import Table  # type: ignore[import-untyped]

INT8, INT32, INT64 = number_types.Int8Flags, number_types.Int32Flags, number_types.Int64Flags
#: What reading raises where an offset or a length points outside the buffer.
READ_ERRORS = (struct.error, TypeError, ValueError)

_OFFSET = number_types.UOffsetTFlags


class FlatBuffer:
    """A file's content, with a limit on how many bytes may be read from it in total."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        # Many offsets may point at one long vector. In a real file, each byte is read about once.
        self._bytes_left_to_read = 4 * len(content)

    def root(self) -> "FlatTable":
        return FlatTable(self, Table(self.content, 0).Indirect(0))

    def check_range(self, start: int, size: int) -> None:
        """Raise ValueError if the range ends outside the file."""
        if start + size > len(self.content):
            raise ValueError("a vector runs past the end of the file")

    def count_read(self, size: int) -> None:
        """Count bytes that are about to be read. Raise ValueError once there are too many."""
        self._bytes_left_to_read -= size
        if self._bytes_left_to_read < 0:
            raise ValueError("its parts overlap")


class FlatTable:
    """A table. An absent field reads as zero, or as empty."""

    def __init__(self, buffer: FlatBuffer, position: int) -> None:
        self._buffer = buffer
        self._table = Table(buffer.content, position)

    def has(self, slot: int) -> bool:
        return self._offset(slot) != 0

    def number(self, slot: int, kind: Any) -> int:
        offset = self._offset(slot)
        return int(self._table.Get(kind, self._table.Pos + offset)) if offset else 0

    def string(self, slot: int) -> str:
        offset = self._offset(slot)
        return self._string_at(self._table.Pos + offset) if offset else ""

    def table(self, slot: int) -> "FlatTable | None":
        offset = self._offset(slot)
        return self._table_at(self._table.Pos + offset) if offset else None

    def length(self, slot: int, item_size: int) -> int:
        """Return the length of a vector. Raise ValueError if it ends outside the file."""
        offset = self._offset(slot)
        if not offset:
            return 0
        length = int(self._table.VectorLen(offset))
        self._buffer.check_range(self._table.Vector(offset), length * item_size)
        return length

    def numbers(self, slot: int, kind: Any) -> list[int]:
        return [self._table.Get(kind, position) for position in self._items(slot, kind.bytewidth)]

    def strings(self, slot: int) -> list[str]:
        return [self._string_at(position) for position in self._items(slot, _OFFSET.bytewidth)]

    def tables(self, slot: int) -> list["FlatTable"]:
        return [self._table_at(position) for position in self._items(slot, _OFFSET.bytewidth)]

    def _offset(self, slot: int) -> int:
        # A vtable starts with its own size and its table's, and then has two bytes for each slot.
        return int(self._table.Offset(4 + 2 * slot))

    def _items(self, slot: int, item_size: int) -> Iterator[int]:
        """Return the position of each item of a vector."""
        size = self.length(slot, item_size) * item_size
        self._buffer.count_read(size)
        start = self._table.Vector(self._offset(slot)) if size else 0
        return iter(range(start, start + size, item_size))

    def _table_at(self, position: int) -> "FlatTable":
        return FlatTable(self._buffer, self._table.Indirect(position))

    def _string_at(self, position: int) -> str:
        start = self._table.Indirect(position)
        size = self._table.Get(_OFFSET, start)
        self._buffer.check_range(start + _OFFSET.bytewidth, size)
        self._buffer.count_read(size)
        return bytes(self._table.String(position)).decode(errors="backslashreplace")
