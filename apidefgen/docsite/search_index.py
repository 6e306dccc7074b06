"""Writes the index that the theme's `search.js` ranks."""

import html
import json
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Literal, NamedTuple

_WORD = re.compile(r"[^\W_]{2,40}")
_OP_NAME = re.compile(r"[A-Z][\w>]*")
_TAG = re.compile(r"<[^>]*>")
_MAX_SUMMARY = 160


class SearchEntry(NamedTuple):
    """A page, or a section of one, that a search can find."""

    #: A member is in a class. A removed name leads to its release note.
    kind: Literal["op", "function", "class", "member", "namespace", "removed", "section"]
    #: An op's graph name, a section's heading, or else the full name.
    name: str
    #: Relative to the reference's root.
    url: str
    #: Shown after the name. By default, the one of `names` that matched.
    detail: str = ""
    #: Plain text.
    summary: str = ""
    #: All its other docs. Each word of them finds it.
    text: str = ""
    #: Its full names in each language, the canonical one first.
    names: Mapping[str, Sequence[str]] = MappingProxyType({})
    #: Names that find it but cannot be called, such as the endpoints of a hidden op.
    aliases: Sequence[str] = ()
    #: "hidden", "deprecated", "removed" or "" for each language that has the entry.
    badges: Mapping[str, str] = MappingProxyType({})
    #: Whether it is a member that its class inherits. Only its own name finds it then.
    is_inherited: bool = False
    #: For a removed op, a text that names the op to use instead.
    replaced_by: str = ""


def search_index(packages: Mapping[str, str], entries: Iterable[SearchEntry]) -> bytes:
    """Return the index as a script, because a page on `file://` may not fetch JSON.

    `packages` has the package of each language, as its names begin with it.
    """
    entries = list(entries)
    op_names = {entry.name for entry in entries if entry.kind == "op"}
    positions_by_word = defaultdict(list)
    for position, entry in enumerate(entries):
        if entry.is_inherited:
            continue
        # A namespace's summary only lists its functions, which are entries themselves.
        summary = "" if entry.kind == "namespace" else entry.summary
        for word in set(_WORD.findall(f"{summary} {entry.text}".lower())):
            positions_by_word[word].append(position)
    index = {
        "languages": list(packages.items()),
        "entries": [_record(entry, packages, op_names) for entry in entries],
        "words": sorted(positions_by_word.items()),
    }
    return f"window.apidefgenIndex={json.dumps(index, separators=(',', ':'))};\n".encode()


def plain_text(markup: str) -> str:
    """Return the text of HTML in which every `<` that starts no tag is escaped."""
    return " ".join(html.unescape(_TAG.sub("", markup)).split())


def _record(
    entry: SearchEntry, packages: Mapping[str, str], op_names: Container[str]
) -> dict[str, object]:
    """Return what the index stores for an entry. What is empty or repeated is left out."""
    mentioned = (name for name in _OP_NAME.findall(entry.replaced_by) if name != entry.name)
    names = [
        [name.removeprefix(package) for name in entry.names.get(language, ())]
        for language, package in packages.items()
    ]
    badge = "removed" if entry.kind == "removed" else next(iter(entry.badges.values()), "")
    first_name = next((name for each in packages for name in entry.names.get(each, ())), "")
    record = {
        "kind": entry.kind,
        "name": entry.name if entry.name != first_name else "",
        "url": entry.url,
        "detail": entry.detail,
        "summary": shortened(entry.summary),
        "names": names if any(names) else None,
        "aliases": entry.aliases,
        "badge": badge,
        "badges": {language: each for language, each in entry.badges.items() if each != badge},
        "inherited": entry.is_inherited,
        "replacement": next((name for name in mentioned if name in op_names), ""),
    }
    return {key: value for key, value in record.items() if value}


def shortened(text: str) -> str:
    return text if len(text) <= _MAX_SUMMARY else f"{text[:_MAX_SUMMARY]}…"
