"""The file that `extract --kernels` writes: a KernelList, with a note of which build it is from."""

import json
from typing import NamedTuple

from apidefgen.extract import Extraction
from apidefgen.schema import new_message

NOTE_PREFIX = "# apidefgen build: "


class BuildNote(NamedTuple):
    """The build that a KernelList was extracted from, which the message has no fields for."""

    tensorflow: str
    has_gpu: bool
    #: The files' names. Empty for TensorFlow's own ops.
    libraries: list[str]
    ops_without_kernels: list[str]


def encode_kernel_list(extraction: Extraction, *, binary: bool) -> bytes:
    """Return the content of a kernels file. Text has one kernel per line, for short diffs."""
    from google.protobuf import text_format  # It is slow to import, and only writing needs it.

    message = new_message("KernelList")
    message.ParseFromString(extraction.kernel_list)
    with_kernels = {kernel.op for kernel in message.kernel}
    note = BuildNote(
        extraction.tensorflow_version,
        extraction.has_gpu,
        [library.name for library in extraction.libraries],
        [name for name in extraction.op_names if name not in with_kernels],
    )
    if binary:
        message.apidefgen_build = json.dumps(note._asdict())
        return bytes(message.SerializeToString())
    kernels = (text_format.MessageToString(each, as_one_line=True) for each in message.kernel)
    lines = [NOTE_PREFIX + json.dumps(note._asdict()), *(f"kernel {{ {k} }}" for k in kernels)]
    return "".join(f"{line}\n" for line in lines).encode()


def read_note(text: str) -> BuildNote:
    """Parse the JSON of a build note. Raise ValueError, KeyError or TypeError if it is damaged."""
    fields = json.loads(text)
    return BuildNote(
        str(fields["tensorflow"]),
        bool(fields["has_gpu"]),
        list(map(str, fields["libraries"])),
        list(map(str, fields["ops_without_kernels"])),
    )
