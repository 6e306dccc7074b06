"""Fuzzes the readers of models with atheris.

Usage: python -m scripts.fuzz_models flat_graph|events|index|any [libFuzzer's flags and folders].
Any input must give a report in every format, or an error that becomes a finding.
"""

import struct
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from unittest import mock

import atheris

with atheris.instrument_imports(include=["apidefgen.usage", "flatbuffers"]):
    from apidefgen.project.loading import load_project, read_settings
    from apidefgen.usage import formats
    from apidefgen.usage.context import build_context
    from apidefgen.usage.graphs import checkpoints
    from apidefgen.usage.graphs import events as event_files
    from apidefgen.usage.graphs import flat_graph as _  # noqa: F401  It is otherwise imported lazily.
    from apidefgen.usage.graphs.formats import UnreadableError
    from apidefgen.usage.options import UsageOptions
    from apidefgen.usage.report import build_report

_PROJECT = load_project(read_settings(Path(__file__).parents[1] / "apidefgen.yaml"))
_OPTIONS = UsageOptions(with_shapes=True, release="2.8")
_CONTEXT = build_context(_PROJECT, _OPTIONS)
_FOLDER = tempfile.TemporaryDirectory()


def _report(name: str, content: bytes) -> None:
    file = Path(_FOLDER.name, name)
    file.write_bytes(content)
    report = build_report([file], _CONTEXT, _OPTIONS)
    assert report.models or report.findings
    formats.as_json(report)
    assert "\x1b]" not in formats.as_text(report, with_shapes=True)


def flat_graph(data: bytes) -> None:
    _report("model.fb", data)


def events(data: bytes) -> None:
    """Read the file as it is, and again with correct checksums, so that damage gets past them."""
    _report("events.tfevents", data)
    repaired = b""
    while len(data) >= 12:
        record = data[12 : 12 + struct.unpack_from("<Q", data)[0]]
        for part in (struct.pack("<Q", len(record)), record):
            repaired += part + event_files.checksum(part)
        data = data[16 + len(record) :]
    _report("events.tfevents", repaired)


def index(data: bytes) -> None:
    """Read a checkpoint's index. Every checksum counts as right, so that damage gets past them."""
    with (
        mock.patch.object(checkpoints, "checksum", return_value=mock.ANY),
        suppress(UnreadableError),
    ):
        checkpoints.read_index(data)


def any_file(data: bytes) -> None:
    _report("model.pb", data)


if __name__ == "__main__":
    target = {"flat_graph": flat_graph, "events": events, "index": index, "any": any_file}[
        sys.argv[1]
    ]
    atheris.Setup([sys.argv[0], *sys.argv[2:]], target)
    atheris.Fuzz()
