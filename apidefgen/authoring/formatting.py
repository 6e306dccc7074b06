"""Works out what `fmt` would change."""

import io
from collections.abc import Iterator, Sequence
from difflib import unified_diff
from pathlib import Path
from typing import NamedTuple

from apidefgen.diagnostics import Diagnostics
from apidefgen.errors import RunError
from apidefgen.load.api_defs import read_api_defs_document
from apidefgen.load.files import Disk, layer_files
from apidefgen.load.loader import report_empty_layer
from apidefgen.syntax.printer import print_document


class FormattedFile(NamedTuple):
    path: str
    before: bytes
    after: bytes

    def diff(self) -> Iterator[str]:
        before, after = (
            io.StringIO(content.decode(), newline="\n").readlines()
            for content in (self.before, self.after)
        )
        for line in unified_diff(before, after, self.path, self.path):
            yield line.removesuffix("\n")
            if not line.endswith("\n"):
                yield "\\ No newline at end of file"


def format_layers(layers: Sequence[Path], diagnostics: Diagnostics) -> list[FormattedFile]:
    """Formats every file of the layers that has no errors, in memory."""
    disk = Disk()
    paths = []
    for layer in layers:
        if not (files := layer_files(layer, disk)):
            report_empty_layer(layer, diagnostics)
        paths += files
    formatted = []
    for path, content in dict(zip(paths, disk.read(paths), strict=True)).items():
        if content is None:
            raise RunError(f"no such file or folder: {path}")
        if (after := format_file(path, content, diagnostics)) is not None:
            formatted.append(FormattedFile(path, content, after))
    return formatted


def format_file(path: str, content: bytes, diagnostics: Diagnostics) -> bytes | None:
    """The file in canonical form. None if it has errors."""
    found = Diagnostics()
    document = read_api_defs_document(path, content, found)
    diagnostics += found
    if document is None or found.errors():
        return None
    formatted = print_document(document).encode()
    # Line ends are the checkout's choice: every file of a Windows one would otherwise differ.
    return formatted.replace(b"\n", b"\r\n") if b"\r\n" in content else formatted
