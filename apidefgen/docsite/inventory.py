"""`objects.inv`, through which Sphinx and mkdocstrings sites link to ours."""

import zlib

from apidefgen.docsite.addresses import Links, op_folder, python_folder
from apidefgen.docsite.indexes import Indexes


def inventory(package: str, indexes: Indexes, links: Links) -> bytes:
    entries = [
        *((indexes.dotted(path), "py:module", python_folder(path)) for path in indexes.namespaces),
        *((indexes.dotted(n.path), "py:function", op_folder(op)) for n, op in indexes.functions),
    ]
    header = (
        f"# Sphinx inventory version 2\n# Project: {package}\n# Version: \n"
        "# The remainder of this file is compressed using zlib.\n"
    )
    body = "".join(f"{name} {role} 1 {links.to(folder)} -\n" for name, role, folder in entries)
    return header.encode() + zlib.compress(body.encode())
