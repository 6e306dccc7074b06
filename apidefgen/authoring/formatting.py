"""Formats ApiDef files in memory, for `fmt`."""

from collections.abc import Sequence
from pathlib import Path

from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Diagnostics
from apidefgen.errors import RunError
from apidefgen.load.api_defs import read_api_defs_document
from apidefgen.load.files import DISK, layer_files
from apidefgen.load.loader import report_empty_layer
from apidefgen.load.overlay import full_path
from apidefgen.output import EditedFile
from apidefgen.syntax.printer import print_document


def all_layers(settings: Settings) -> list[Path]:
    """Return the project's layers and those of its targets, each once."""
    of_targets = (layer for target in settings.targets.values() for layer in target.layers)
    return list(dict.fromkeys([*settings.layers, *of_targets]))


def api_def_files_under(folder: Path, settings: Settings) -> list[Path]:
    """Return a folder's own ApiDef files, and those of the project's layers below it."""
    below = [each for each in all_layers(settings) if folder.resolve() in each.resolve().parents]
    not_api_defs = {path.resolve() for path in (*settings.ops, settings.kernels) if path}
    files = (Path(file) for layer in (folder, *below) for file in layer_files(layer, DISK))
    by_full_path = {full_path(file): file for file in files if file.resolve() not in not_api_defs}
    return list(by_full_path.values())


def format_layers(layers: Sequence[Path], diagnostics: Diagnostics) -> list[EditedFile]:
    """Format the layers' files in memory. A file with errors is reported and skipped."""
    paths = []
    for layer in layers:
        if not (files := layer_files(layer, DISK)):
            report_empty_layer(layer, diagnostics)
        paths += files
    formatted = []
    for path, content in dict(zip(paths, DISK.read(paths), strict=True)).items():
        if content is None:
            raise RunError(f"no such file or folder: {path}")
        if (after := format_file(path, content, diagnostics)) is not None:
            formatted.append(EditedFile(path, content, after))
    return formatted


def format_file(path: str, content: bytes, diagnostics: Diagnostics) -> bytes | None:
    """Return an ApiDef file's content in canonical form, or report its errors and return None."""
    found = Diagnostics()
    document = read_api_defs_document(path, content, found)
    diagnostics += found
    if document is None or found.errors():
        return None
    formatted = print_document(document).encode()
    # Line ends are kept, or every file of a Windows checkout would change.
    return formatted.replace(b"\n", b"\r\n") if b"\r\n" in content else formatted
