"""Writes `objects.inv`, through which Sphinx and mkdocstrings sites link to ours."""

import zlib
from collections.abc import Iterator

from apidefgen.docsite.addresses import Links
from apidefgen.docsite.languages import Language, Languages
from apidefgen.targets.python.modules.model import Class

_HEADER_LINES = 4


def inventory(languages: Languages, links: Links) -> bytes:
    """Return an inventory of version 2. A target's name is its domain, as in `cpp:function`."""
    header = (
        f"# Sphinx inventory version 2\n# Project: {languages.all[0].api.package}\n# Version: \n"
        "# The remainder of this file is compressed using zlib.\n"
    )
    lines = (
        f"{name} {language.api.target or 'py'}:{role} 1 {url} -\n"
        for language in reversed(languages.all)  # Readers that ignore domains keep the last.
        for name, role, url in _objects(language, links)
    )
    return header.encode() + zlib.compress("".join(lines).encode())


def _objects(language: Language, links: Links) -> Iterator[tuple[str, str, str]]:
    """Yield the full name, the role and the address of everything in one language."""
    for path in language.namespaces if language.is_python else ():
        yield language.spell(path), "module", links.to(language.namespace_folder(path))
    for path in language.values:
        yield language.spell(path), "data", language.value_url(path, links)
    for path, folder, subject, *_ in language.entries:
        name, url = language.spell(path), links.to(folder)
        if not isinstance(subject, Class):
            yield name, "function", url
            continue
        yield name, "class", url
        yield from (
            (f"{name}.{each}", "method", f"{url}#member-{each}") for each in subject.methods
        )
        for each in subject.properties:
            yield f"{name}.{each}", "property", f"{url}#member-{each}"
        for each in subject.attributes:
            yield f"{name}.{each}", "attribute", f"{url}#value-{each}"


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
