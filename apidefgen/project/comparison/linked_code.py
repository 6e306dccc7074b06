"""Finds edits to the functions and constants that registrations use from other C++ files."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from apidefgen.load.inputs import Registration
from apidefgen.project.comparison.registrations import LinkedEdits
from apidefgen.project.loading import Project

if TYPE_CHECKING:
    from apidefgen.load.registrations.dependencies import Definition

#: How many calls from file to file are followed. Beyond that lies most of a large program.
_MAX_DEPTH = 3
#: If more files have the names, only the edited ones are read.
_MAX_FILES = 200
#: A line that may start a definition. It saves parsing the files that only use a name.
_DEFINITION = r"^[ \t]*(?:#[ \t]*define[ \t]+|(?!return\b)[\w:<>,*& \t]*[\s*&:])?(?:{})\b"


@dataclass
class CppFiles:
    """The C++ of one side of a change."""

    project: Project
    #: The paths of the files that differ from the other side's.
    edited: Sequence[str]
    #: Returns the paths of the files that have any of some words.
    search: Callable[[Collection[str]], list[str]]
    _definitions: "dict[tuple[str, bool], list[Definition]]" = field(default_factory=dict)

    def definitions(self, names: Collection[str], *, only_edited: bool) -> "list[Definition]":
        """Return the definitions of some names, in all files or only in the edited ones."""
        if new := [name for name in names if (name, only_edited) not in self._definitions]:
            self._definitions |= {(name, only_edited): [] for name in new}
            found = [] if only_edited else self.search(new)
            paths = [*self.edited, *(found if len(found) <= _MAX_FILES else ())]
            for each in self._read_definitions(new, list(dict.fromkeys(paths))):
                self._definitions[each.name, only_edited].append(each)
        return [each for name in sorted(names) for each in self._definitions[name, only_edited]]

    def _read_definitions(self, names: list[str], paths: list[str]) -> "list[Definition]":
        from apidefgen.load.registrations.units import read_definitions  # Few changes need it.

        start = re.compile(_DEFINITION.format("|".join(names)).encode(), re.MULTILINE)
        files, words = self.project.files, [name.encode() for name in names]
        likely = [
            path
            for path, content in zip(paths, files.read(paths), strict=True)
            if content and any(word in content for word in words) and start.search(content)
        ]
        return read_definitions(names, likely, self.project.settings.folder, files)


def linked_edits(
    registrations: Iterable[Registration], old: CppFiles, new: CppFiles
) -> LinkedEdits:
    """Return the edited definitions on which the head's registrations depend."""
    users: dict[frozenset[str], list[Registration]] = {}
    for each in registrations:
        if each.external_names:
            users.setdefault(each.external_names, []).append(each)
    edits = {names: _first_edit(names, group, old, new) for names, group in users.items()}
    return {names: (edit.name, edit.location) for names, edit in edits.items() if edit}


def _first_edit(
    names: frozenset[str], users: list[Registration], old: CppFiles, new: CppFiles
) -> "Definition | None":
    """Return an edited definition of one of the names, or of what those definitions use."""
    # A readable registration only uses TensorFlow's helpers, which return plain strings.
    only_edited = all(each.op for each in users)
    owners = {""}.union(*(each.words for each in users))
    seen = set(names)
    for _ in range(_MAX_DEPTH):
        before, after = (
            {
                (each.name, each.digest): each
                for each in side.definitions(names, only_edited=only_edited)
                if each.owner in owners
            }
            for side in (old, new)
        )
        for key, definition in (*after.items(), *before.items()):
            if key not in before or key not in after:
                return definition
        names = frozenset(name for each in after.values() for name in each.external_names) - seen
        seen |= names
    return None
