"""`.apidefgen.json`, which lists the files that we wrote in a folder, and for which product."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from apidefgen.errors import RunError

RECORD = ".apidefgen.json"

# A product's name stands in records, and in messages after "the".
PACKAGE = "package"
SITE = "site"


class Record(NamedTuple):
    product: str
    #: Relative to the folder, with forward slashes.
    files: frozenset[str]

    def encode(self) -> bytes:
        content = {"format": 1, "product": self.product, "files": sorted(self.files)}
        return f"{json.dumps(content, indent=1)}\n".encode()


def read_record(folder: Path) -> Record | None:
    """The folder's record, or None if it has none."""
    path = folder / RECORD
    try:
        content = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    with suppress(ValueError, RecursionError):
        match json.loads(content):
            case {"format": 1, "files": list(names), **others} if all(map(_is_file_name, names)):
                product = others.get("product") or _product_of(names)
                return Record(str(product), frozenset(names))
    raise RunError(
        f"{path} is damaged, or is from a newer apidefgen",
        "restore it, or delete the generated files along with it",
    )


def _product_of(names: list[str]) -> str:
    """The product of a record from version 0.1.0, which names none, and had only these two."""
    return SITE if "objects.inv" in names else PACKAGE


def _is_file_name(name: object) -> bool:
    """Raises ValueError for text that no file system could hold."""
    return isinstance(name, str) and b"\0" not in name.encode(errors="surrogateescape")
