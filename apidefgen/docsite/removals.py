"""Finds the names that no longer exist, so that their addresses and search still lead somewhere."""

from collections.abc import Iterator
from typing import NamedTuple

from apidefgen.docsite.addresses import DEPRECATED
from apidefgen.docsite.changes import Changes
from apidefgen.docsite.languages import Language, Languages, NamePath


class Removal(NamedTuple):
    """A removed name or op, and the place that says what to use instead."""

    language: Language
    #: Empty for an op's graph name.
    path: NamePath
    #: The full name, or the op's graph name.
    name: str
    #: Markdown.
    note: str
    folder: str
    anchor: str


def removals(languages: Languages, changes: Changes) -> list[Removal]:
    """Return the removed names and ops. Each leads to its release note, if it has one."""
    found = {}
    for language in reversed(languages.all):  # So that an op leads to the first language's note.
        for removal in (*expired_names(language), *_in_notes(language, languages, changes)):
            found[removal.name] = removal
    return sorted(found.values(), key=lambda removal: removal.name)


def expired_names(language: Language) -> Iterator[Removal]:
    """Yield the names that the API version leaves out. The page of deprecated names lists them."""
    for symbol in language.api.ops.values():
        for name in symbol.expired_names:
            if symbol.is_selected and name.path not in language.by_path:
                note = language.api.deprecation_advice(symbol, name)
                anchor = f"removed-{language.api.language}-{name}"
                yield Removal(
                    language, name.path, language.spell(name.path), note, DEPRECATED, anchor
                )


def _in_notes(language: Language, languages: Languages, changes: Changes) -> Iterator[Removal]:
    history = changes.history(language)
    named = [(path, language.spell(path), note) for path, note in history.removed.items()]
    named += [
        ((), op_name, note)
        for op_name, note in history.removed_ops.items()
        if op_name not in languages.op_folders
    ]
    for path, name, (release, entry) in named:
        place = changes.folder(release), changes.anchor(language, entry)
        yield Removal(language, path, name, " ".join(entry.sentences), *place)
