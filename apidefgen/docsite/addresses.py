"""The address of each page of the reference. Addresses are stable, because others link to them."""

from collections.abc import Iterable
from typing import NamedTuple
from zlib import crc32

from apidefgen.targets.naming import snake_case

ALL_OPS = "ops"
CHANGES = "changes"
DEPRECATED = "deprecated"
ASSETS = "assets/apidefgen"
#: What every page loads.
STYLE_SHEETS = (f"{ASSETS}/reference.css", f"{ASSETS}/search.css")
SCRIPTS = (f"{ASSETS}/reference.js", f"{ASSETS}/search-box.js")
SEARCH_INDEX = f"{ASSETS}/search-index.js"
INVENTORY = "objects.inv"
#: The top-level folders that a language's pages cannot have.
RESERVED_FOLDERS = frozenset({ALL_OPS, CHANGES, DEPRECATED, "assets", "reference"})


def op_folders(op_names: Iterable[str]) -> dict[str, str]:
    """Return the folder of each op's page, which is its name in snake_case.

    If ops share that spelling, the simplest name keeps it. Beside `ShopScale`, `Shop>Scale` gets
    `shop-scale`, which no op's name can produce. Any others get a checksum of their name.
    """
    owners: dict[str, str] = {}
    for name in sorted(op_names, key=lambda name: (name.count(">"), name)):
        folder = snake_case(name)
        if folder in owners:
            folder = "-".join(map(snake_case, name.split(">")))
        if folder in owners:
            folder = f"{folder}-{crc32(name.encode()):08x}"
        owners[folder] = name
    return {name: f"{ALL_OPS}/{folder}" for folder, name in owners.items()}


def index_file(folder: str, name: str = "index.html") -> str:
    """Return the file that holds the page of a folder."""
    return f"{folder}/{name}" if folder else name


def path_to_root(folder: str) -> str:
    """Return the relative path from a folder to the root. It is empty, or ends in a slash."""
    return "../" * (folder.count("/") + 1) if folder else ""


class Links(NamedTuple):
    """Makes relative links from one page, so that a site works under any path."""

    #: The path from the page to the reference's root.
    root: str
    #: `index.html` if no server will add it, and otherwise empty.
    index_name: str

    def to(self, folder: str, anchor: str = "") -> str:
        """Return the link to the page of a folder, or to an anchor on it."""
        if anchor:
            return f"{self.to(folder)}#{anchor}"
        if folder:
            return f"{self.root}{folder}/{self.index_name}"
        return self.root + self.index_name or "./"
