"""The record, `.apidefgen.json`, which lists the files that apidefgen wrote in a folder."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from apidefgen.errors import RunError
from apidefgen.source import relative_path

RECORD = ".apidefgen.json"

# Names of products, as records and messages give them.
PACKAGE = "package"
SITE = "site"
_WHEEL_PROJECT = "wheel project"


class Record(NamedTuple):
    """The product that a folder holds, and the files that apidefgen wrote for it."""

    product: str
    #: Relative to the folder, with forward slashes.
    files: frozenset[str]
    #: The path from the folder to the config that named the product, or "" if none did.
    config: str = ""

    def encode(self) -> bytes:
        """Return the content of the record file."""
        config = {"config": self.config} if self.config else {}
        content = {"format": 1, "product": self.product, **config, "files": sorted(self.files)}
        return f"{json.dumps(content, indent=1)}\n".encode()


def config_in_record(config: Path | None, folder: Path) -> str:
    """Return how a folder's record names a config. It is the same in every checkout."""
    return relative_path(config.resolve(), folder.resolve()).as_posix() if config else ""


def read_record(folder: Path) -> Record | None:
    """Return the folder's record, or None if it has none. Raise RunError if it is damaged."""
    path = folder / RECORD
    if not path.is_file():
        return None
    content = path.read_bytes()
    with suppress(ValueError, RecursionError):
        match json.loads(content):
            case {"format": 1, "files": list(names), **others} if all(map(_is_file_name, names)):
                product = str(others.get("product") or _product_of(names))
                # Released versions listed the README.md beside a package even if a user wrote it.
                not_ours = {"README.md"} if product.startswith(_WHEEL_PROJECT) else set()
                return Record(product, frozenset(names) - not_ours, str(others.get("config", "")))
    raise RunError(
        f"{path} is damaged, or is from a newer apidefgen",
        "restore it, or delete the generated files along with it",
    )


def _product_of(names: list[str]) -> str:
    """Infer the product of a record from version 0.1.0, which names none, from its files."""
    return SITE if "objects.inv" in names else PACKAGE


def _is_file_name(name: object) -> bool:
    """Return whether a JSON value can be a file name. Raise ValueError for a lone surrogate."""
    return isinstance(name, str) and b"\0" not in name.encode(errors="surrogateescape")
