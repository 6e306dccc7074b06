"""The reader of a checkpoint's index, against TensorFlow's own."""

from contextlib import suppress
from unittest import mock

import pytest

from apidefgen.usage.graphs import checkpoints
from apidefgen.usage.graphs.events import checksum
from apidefgen.usage.graphs.formats import Cause, UnreadableError


def save(tf, folder, tensors):
    prefix = str(folder / "saved")
    slices = [""] * len(tensors)
    tf.raw_ops.SaveV2(
        prefix=prefix, tensor_names=[*tensors], shape_and_slices=slices, tensors=[*tensors.values()]
    )
    return (folder / "saved.index").read_bytes()


@pytest.fixture(scope="module")
def index(tf, tmp_path_factory):
    return save(tf, tmp_path_factory.mktemp("small"), {"a": [1.0], "ab": [["text"]]})


def test_an_index_of_several_blocks_gives_what_tensorflow_reads(tf, tmp_path):
    kinds = [tf.ones([2, 3]), tf.constant("text"), tf.zeros([0], tf.int64)]
    tensors = {f"layer/{number}/" + "é" * 500: kinds[number % 3] for number in range(600)}
    content = save(tf, tmp_path, tensors)
    assert len(content) > 2 * 2**18  # That is the size of a block.
    ours, theirs = checkpoints.read_index(content), tf.train.load_checkpoint(tmp_path / "saved")
    assert {key: list(it.shape) for key, it in ours.items()} == theirs.get_variable_to_shape_map()
    assert {key: it.dtype.name for key, it in ours.items()} == {
        key: dtype.name for key, dtype in theirs.get_variable_to_dtype_map().items()
    }
    suffix, end = max(extent for tensor in ours.values() for extent in tensor.extents)
    assert (tmp_path / f"saved{suffix}").stat().st_size == end


def damaged_copies(content):
    for position in range(len(content)):
        yield content[:position]
        for byte in (0x00, 0x7F, 0xFF):
            yield content[:position] + bytes([byte]) + content[position + 1 :]


def test_damage_is_an_error_or_changes_nothing(index):
    sound, errors = checkpoints.read_index(index), set()
    for content in damaged_copies(index):
        try:
            assert checkpoints.read_index(content) == sound
        except UnreadableError as error:
            errors.add(error.message)
    assert errors == {"a checksum is wrong", "it is truncated, or is not an index"}


def test_damage_with_right_checksums_raises_nothing_else(index):
    read = 0
    with mock.patch.object(checkpoints, "checksum", return_value=mock.ANY):
        for content in damaged_copies(index):
            with suppress(UnreadableError):
                read += bool(checkpoints.read_index(content))
    assert 0 < read < 3 * len(index)


def test_a_compressed_index_is_unsupported_and_not_damaged(index):
    end = next(n for n in range(len(index)) if checksum(index[: n + 1]) == index[n + 1 : n + 5])
    block = index[:end] + b"\x01"
    with pytest.raises(UnreadableError, match="compressed") as raised:
        checkpoints.read_index(block + checksum(block) + index[end + 5 :])
    assert raised.value.cause is Cause.UNSUPPORTED
