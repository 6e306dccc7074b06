"""Writes `objects.inv`, through which Sphinx and mkdocstrings sites link to ours."""

import zlib
from collections.abc import Iterator

from apidefgen.docsite.addresses import Links
from apidefgen.docsite.languages import Entry, Language, Languages, is_value

_HEADER_LINES = 4


def inventory(languages: Languages, links: Links) -> bytes:
    """Return an inventory of version 2. A target's name is its domain, as in `cpp:function`."""
    header = (
        f"# Sphinx inventory version 2\n# Project: {languages.all[0].api.package}\n# Version: \n"
        "# The remainder of this file is compressed using zlib.\n"
    )
    lines = (
        f"{name} {'py' if language.api.has_modules else language.api.language}:{role} 1 {url} -\n"
        for language in reversed(languages.all)  # Readers that ignore domains keep the last.
        for name, role, url in _objects(language, links)
    )
    return header.encode() + zlib.compress("".join(lines).encode())


def _objects(language: Language, links: Links) -> Iterator[tuple[str, str, str]]:
    """Yield the full name, the role and the address of everything in one language."""
    if language.api.has_modules:
        for path in language.namespaces:
            yield language.spell(path), "module", links.to(language.namespace_folder(path))
    for path, entry in language.by_path.items():
        yield language.spell(path), _role(language, entry), entry.url(links)


def _role(language: Language, entry: Entry) -> str:
    if entry.is_class:
        return "class"
    if not language.owner_of(entry):
        return "data" if is_value(entry.symbol) else "function"
    if is_value(entry.symbol):
        return "attribute"
    return "property" if entry.symbol.kind.endswith("property") else "method"


def merge_inventories(first: bytes, second: bytes) -> bytes:
    """Return the first inventory, plus the entries of the second whose names it does not have.

    Raises `zlib.error` if either is not an inventory of version 2.
    """
    *header, body = first.split(b"\n", _HEADER_LINES)
    entries = zlib.decompress(body).splitlines()
    names = {entry.partition(b" ")[0] for entry in entries}
    others = zlib.decompress(second.split(b"\n", _HEADER_LINES)[-1]).splitlines()
    entries += [entry for entry in others if entry.partition(b" ")[0] not in names]
    return b"\n".join([*header, zlib.compress(b"".join(entry + b"\n" for entry in entries))])
