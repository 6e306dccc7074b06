"""Where each page of the reference is. These addresses are stable, since others link to them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from zlib import crc32

from apidefgen.targets.naming import snake_case
from apidefgen.targets.python import PythonOp

ALL_OPS = "ops"
CHANGES = "changes"
DEPRECATED = "deprecated"
ASSETS = "assets/apidefgen"
#: What every page loads.
STYLE_SHEETS = (f"{ASSETS}/reference.css", f"{ASSETS}/search.css")
SCRIPTS = (f"{ASSETS}/reference.js", f"{ASSETS}/search-box.js")
SEARCH_INDEX = f"{ASSETS}/search-index.js"
INVENTORY = "objects.inv"


def op_folders(op_names: Iterable[str]) -> dict[str, str]:
    """The folder of each op's page: its name in snake_case.

    Where ops share that spelling, the plainest name keeps it. `Shop>Scale` beside `ShopScale`
    gets `shop-scale`, which no op's name can spell, and any others get a checksum of their name.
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


def python_folder(path: tuple[str, ...]) -> str:
    """A namespace's page, or the address of an endpoint."""
    return "/".join(["python", *path])


def index_file(folder: str, name: str = "index.html") -> str:
    """Every page is a folder's index."""
    return f"{folder}/{name}" if folder else name


def way_up(folder: str) -> str:
    """The way from a folder to the root: empty, or ending in a slash."""
    return "../" * (folder.count("/") + 1) if folder else ""


@dataclass(frozen=True)
class Links:
    """Makes relative links from one page, so that a site works under any path."""

    #: The way from the page to the reference's root.
    root: str
    #: `index.html` where no server will add it, and otherwise empty.
    index_name: str
    op_folders: Mapping[str, str]

    def to(self, folder: str) -> str:
        return self.root + index_file(folder, self.index_name) or "./"

    def to_op(self, op: PythonOp) -> str:
        return f"{self.root}{self.op_folders[op.name]}/{self.index_name}"
