"""Fuzzes the readers of models with atheris.

Usage: python -m scripts.fuzz_models flat_graph|events|any [libFuzzer's flags and folders].
Any input must give a report in every format, and never an exception.
"""

import struct
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["apidefgen.graphs", "apidefgen.usage", "flatbuffers"]):
    from apidefgen.graphs import events as event_files
    from apidefgen.graphs import flat_graph as _  # noqa: F401  It is otherwise imported late.
    from apidefgen.project.loading import load_project, read_settings
    from apidefgen.usage import formats
    from apidefgen.usage.report import UsageOptions, build_report
    from apidefgen.usage.summary import KnownOps

_PROJECT = load_project(read_settings(Path(__file__).parents[1] / "apidefgen.yaml"))
_KNOWN = KnownOps.of(_PROJECT.python.all_bindings, _PROJECT.inputs.registry)
_FOLDER = tempfile.TemporaryDirectory()


def _report(name: str, content: bytes) -> None:
    file = Path(_FOLDER.name, name)
    file.write_bytes(content)
    report = build_report([file], _KNOWN, UsageOptions(with_shapes=True))
    assert report.models or report.findings
    formats.as_json(report)
    assert "\x1b]" not in formats.as_text(report, with_shapes=True)


def flat_graph(data: bytes) -> None:
    _report("model.fb", data)


def events(data: bytes) -> None:
    """The file as it is, and with its checksums mended, so that damage gets past them."""
    _report("events.tfevents", data)
    mended = b""
    while len(data) >= 12:
        record = data[12 : 12 + struct.unpack_from("<Q", data)[0]]
        for part in (struct.pack("<Q", len(record)), record):
            mended += part + event_files.checksum(part)
        data = data[16 + len(record) :]
    _report("events.tfevents", mended)


def any_file(data: bytes) -> None:
    _report("model.pb", data)


if __name__ == "__main__":
    target = {"flat_graph": flat_graph, "events": events, "any": any_file}[sys.argv[1]]
    atheris.Setup([sys.argv[0], *sys.argv[2:]], target)
    atheris.Fuzz()
