"""Converts between our places and the protocol's URIs, positions and edits."""

import codecs
from collections.abc import Iterable
from pathlib import Path

from lsprotocol import types

from apidefgen.diagnostics import Edit
from apidefgen.load.overlay import full_path
from apidefgen.source import Location, Source
from apidefgen.syntax.edits import with_line_ends_of_file


class Positions:
    """Counts columns in the units that the editor chose, which are usually UTF-16's."""

    def __init__(self) -> None:
        self.encoding: str = types.PositionEncodingKind.Utf16
        #: The open files, as the editor spells them.
        self.uris: dict[Path, str] = {}

    def uri(self, path: Path) -> str:
        return self.uris.get(path) or path.as_uri()

    def offset(self, source: Source, position: types.Position) -> int:
        """The offset in the source's text. A position beyond a line or the text is at its end."""
        text = source.text or ""
        if position.line >= len(source.line_starts):
            return len(text)
        offset, column = source.line_starts[position.line], self._indent(source, position.line)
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
        changes: dict[str, list[types.TextEdit]] = {}
        for edit in edits:
            uri = self.uri(full_path(edit.location.path))
            changes.setdefault(uri, []).append(self.text_edit(edit))
        return types.WorkspaceEdit(changes=changes)

    def _width(self, text: str) -> int:
        """As pygls' `PositionCodec` counts, but fast enough for a file that is one long line."""
        if text.isascii() or self.encoding == types.PositionEncodingKind.Utf32:
            return len(text)
        if self.encoding == types.PositionEncodingKind.Utf8:
            return len(text.encode())
        return len(text.encode("utf-16-le")) // 2

    def _position(self, location: Location) -> types.Position:
        source, line = location.source, location.line - 1
        before = (source.text or "")[source.line_starts[line] : location.offset]
        return types.Position(line, self._indent(source, line) + self._width(before))

    def _indent(self, source: Source, line: int) -> int:
        """The width of a byte order mark. Most editors hide it, but one that sends it counts it."""
        has_mark = line == 0 and source.content.startswith(codecs.BOM_UTF8)
        is_sent = has_mark and full_path(source.path) in self.uris
        return self._width("\ufeff") if is_sent else 0
