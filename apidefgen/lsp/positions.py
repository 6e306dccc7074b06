"""Converts between our locations and the protocol's URIs, positions and edits."""

import codecs
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path

from apidefgen.diagnostics import Edit
from apidefgen.load.overlay import full_path
from apidefgen.source import Location, Source
from apidefgen.syntax.edits import with_line_ends_of_file


def path_of(uri: str) -> Path | None:
    """Return a URI's `full_path`, or None if it names no file, as for an unnamed buffer."""
    try:
        path = to_fs_path(uri)
        return full_path(path) if path and "\0" not in path else None
    except ValueError:
        return None


class Positions:
    """Describes locations in the editor's terms: its spelling of URIs, and its column units."""

    def __init__(self) -> None:
        self.encoding: str = types.PositionEncodingKind.Utf16
        #: Whether the editor accepts edits that name the version of the text they apply to.
        self.accepts_versions = False
        #: How the editor last spelled each file that it has opened, even if it is closed now.
        self.uris: dict[Path, str] = {}
        #: The version of each open file's text.
        self.versions: dict[Path, int | None] = {}

    def uri(self, path: Path) -> str:
        return self.uris.get(path) or path.as_uri()

    def offset(self, source: Source, position: types.Position) -> int:
        """Return a position's offset in the text, clamped to the end of its line or the text."""
        text = source.text or ""
        if position.line >= len(source.line_starts):
            return len(text)
        offset, column = source.line_starts[position.line], self._bom_width(source, position.line)
        while column < position.character and text[offset : offset + 1] not in ("\n", ""):
            column += self._width(text[offset])
            offset += 1
        return offset

    def range(self, location: Location) -> types.Range:
        return types.Range(self._position(location), self._position(location.end))

    def location(self, location: Location) -> types.Location:
        return types.Location(self.uri(full_path(location.path)), self.range(location))

    def text_edit(self, edit: Edit) -> types.TextEdit:
        return types.TextEdit(self.range(edit.location), with_line_ends_of_file(edit))

    def workspace_edit(self, edits: Iterable[Edit]) -> types.WorkspaceEdit:
        """Group edits by file. With versions, the editor rejects them if the text has changed."""
        by_path: dict[Path, list[types.TextEdit]] = defaultdict(list)
        for edit in edits:
            by_path[full_path(edit.location.path)].append(self.text_edit(edit))
        if not self.accepts_versions:
            return types.WorkspaceEdit({self.uri(path): own for path, own in by_path.items()})
        identifier = types.OptionalVersionedTextDocumentIdentifier
        changes = [
            types.TextDocumentEdit(identifier(self.uri(path), self.versions.get(path)), own)
            for path, own in by_path.items()
        ]
        return types.WorkspaceEdit(document_changes=changes)

    def _width(self, text: str) -> int:
        """Count columns as pygls' `PositionCodec` does, but fast enough for a very long line."""
        if text.isascii() or self.encoding == types.PositionEncodingKind.Utf32:
            return len(text)
        if self.encoding == types.PositionEncodingKind.Utf8:
            return len(text.encode())
        return len(text.encode("utf-16-le")) // 2

    def _position(self, location: Location) -> types.Position:
        source, line = location.source, location.line - 1
        before = (source.text or "")[source.line_starts[line] : location.offset]
        return types.Position(line, self._bom_width(source, line) + self._width(before))

    def _bom_width(self, source: Source, line: int) -> int:
        """Return the width of the line's byte order mark. It counts only if the editor sent it."""
        has_mark = line == 0 and source.content.startswith(codecs.BOM_UTF8)
        is_sent = has_mark and full_path(source.path) in self.versions
        return self._width("\ufeff") if is_sent else 0
