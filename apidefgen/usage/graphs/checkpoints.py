"""Reads the index of a checkpoint, which says where each tensor is in the data files.

The index is a sorted table in LevelDB's format: blocks of entries, a block that lists those
blocks, and a footer that locates the list. The data files are never opened here.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from apidefgen.model import DType
from apidefgen.usage.graphs.binary import parse, read_varint
from apidefgen.usage.graphs.events import checksum
from apidefgen.usage.graphs.formats import MAX_INDEX_BYTES, Cause, UnreadableError
from apidefgen.usage.graphs.records import Dims
from apidefgen.usage.graphs.values import read_dims, read_dtype

#: The last bytes of a table.
TABLE_MAGIC = (0xDB4775248B80FB57).to_bytes(8, "little")

_FOOTER_SIZE = 48
#: A block is followed by a byte that names its compression, and by a checksum.
_TRAILER_SIZE = 5
#: The key of a slice is its tensor's key between these marks, followed by its position.
_SLICE_START, _SLICE_NAME_END = b"\x00", b"\x00\x01"


class Extent(NamedTuple):
    """Where the bytes of a tensor, or of one slice of it, end."""

    #: The data file's name after the checkpoint's prefix, such as `.data-00000-of-00001`.
    suffix: str
    end: int


class StoredTensor(NamedTuple):
    """What a checkpoint's index says about one tensor."""

    dtype: DType | None
    shape: Dims
    extents: Sequence[Extent]


def read_index(content: bytes) -> dict[str, StoredTensor]:
    """Return the tensors of an index by their keys. Raise UnreadableError."""
    entries = dict(_table_entries(content))
    if b"" not in entries:
        raise UnreadableError("it has no header")
    shards = parse("BundleHeaderProto", entries.pop(b"")).num_shards
    tensors: dict[bytes, Any] = {}
    extents: dict[bytes, list[Extent]] = defaultdict(list)
    for key, value in entries.items():
        entry = parse("BundleEntryProto", value)
        if key.startswith(_SLICE_START):
            key = key.removeprefix(_SLICE_START).partition(_SLICE_NAME_END)[0]
        else:
            tensors[key] = entry
        if not entry.slices:
            suffix = f".data-{entry.shard_id:05}-of-{shards:05}"
            extents[key].append(Extent(suffix, entry.offset + entry.size))
    return {
        key.decode(errors="replace"): StoredTensor(
            read_dtype(entry.dtype), read_dims(entry.shape), extents[key]
        )
        for key, entry in tensors.items()
    }


def _table_entries(content: bytes) -> Iterator[tuple[bytes, bytes]]:
    if len(content) > MAX_INDEX_BYTES:
        raise _too_large()
    if len(content) < _FOOTER_SIZE or not content.endswith(TABLE_MAGIC):
        raise UnreadableError("it is truncated, or is not an index")
    footer = content[-_FOOTER_SIZE:]
    _, after_unused_block = _read_range(footer, 0)
    list_of_blocks, _ = _read_range(footer, after_unused_block)
    previous_end = 0
    budget = MAX_INDEX_BYTES  # Keys share their prefixes, so they can be far larger than the file.
    for last_key, location in _block_entries(content, list_of_blocks):
        block, _ = _read_range(location, 0)
        if block.start < previous_end:
            raise UnreadableError("its blocks overlap")
        previous_end = block.stop
        budget -= len(last_key)
        for key, value in _block_entries(content, block):
            budget -= len(key)
            if budget < 0:
                raise _too_large()
            yield key, value


def _read_range(content: bytes, offset: int) -> tuple[range, int]:
    """Return the range of a block, which is stored as its start and size, and the next offset."""
    start, offset = read_varint(content, offset)
    size, offset = read_varint(content, offset)
    return range(start, start + size), offset


def _block_entries(content: bytes, place: range) -> Iterator[tuple[bytes, bytes]]:
    block = content[place.start : place.stop]
    trailer = content[place.stop : place.stop + _TRAILER_SIZE]
    if not trailer or checksum(block + trailer[:1]) != trailer[1:]:
        raise UnreadableError("a checksum is wrong")
    if trailer[0]:
        raise UnreadableError("it is compressed", cause=Cause.UNSUPPORTED)
    # The block ends with some offsets that speed up a search, and then their number.
    end = len(block) - 4 * (int.from_bytes(block[-4:], "little") + 1)
    key, offset = b"", 0
    while offset < end:
        shared_size, offset = read_varint(block, offset)
        own_size, offset = read_varint(block, offset)
        value_size, key_start = read_varint(block, offset)
        value_start = key_start + own_size
        offset = value_start + value_size
        if shared_size > len(key) or offset > end:
            raise UnreadableError("an entry does not fit in its block")
        key = key[:shared_size] + block[key_start:value_start]
        yield key, block[value_start:offset]


def _too_large() -> UnreadableError:
    message = f"it is larger than the limit of {MAX_INDEX_BYTES // 2**20} MiB"
    return UnreadableError(message, cause=Cause.UNSUPPORTED)
