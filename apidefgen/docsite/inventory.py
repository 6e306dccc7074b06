"""`objects.inv`, through which Sphinx and mkdocstrings sites link to ours."""

import zlib

from apidefgen.docsite.addresses import Links, python_folder
from apidefgen.docsite.indexes import Indexes

_HEADER_LINES = 4


def inventory(indexes: Indexes, links: Links) -> bytes:
    modules = (
        f"{indexes.dotted(path)} py:module 1 {links.to(python_folder(path))} -\n"
        for path in indexes.namespaces
    )
    functions = (
        f"{indexes.dotted(name.path)} py:function 1 {links.to_op(op)} -\n"
        for name, op in indexes.functions
    )
    header = (
        f"# Sphinx inventory version 2\n# Project: {indexes.package}\n# Version: \n"
        "# The remainder of this file is compressed using zlib.\n"
    )
    return header.encode() + zlib.compress("".join([*modules, *functions]).encode())


def merge_inventories(first: bytes, second: bytes) -> bytes:
    """The first inventory, with those entries of the second whose names it lacks.

    Raises `zlib.error` if either is not an inventory of version 2.
    """
    *header, body = first.split(b"\n", _HEADER_LINES)
    entries = zlib.decompress(body).splitlines()
    names = {entry.partition(b" ")[0] for entry in entries}
    others = zlib.decompress(second.split(b"\n", _HEADER_LINES)[-1]).splitlines()
    entries += [entry for entry in others if entry.partition(b" ")[0] not in names]
    return b"\n".join([*header, zlib.compress(b"".join(entry + b"\n" for entry in entries))])
