"""Where each page of the reference is. These addresses are stable, since others link to them."""

import posixpath
from dataclasses import dataclass

from apidefgen.targets.python import PythonOp
from apidefgen.targets.python.names import snake_case

ALL_OPS = "ops"
DEPRECATED = "deprecated"
ASSETS = "assets/apidefgen"


def op_folder(op: PythonOp) -> str:
    return f"{ALL_OPS}/{snake_case(op.name)}"


def python_folder(path: tuple[str, ...]) -> str:
    """A namespace's page, or the address of an endpoint."""
    return "/".join(["python", *path])


@dataclass(frozen=True)
class Links:
    """Makes relative links from one page, so that a site works under any path."""

    #: The page's own folder, within the reference. Every page is a folder's index.
    origin: str
    #: `index.html` where no server will add it, and otherwise empty.
    index_name: str

    @property
    def root(self) -> str:
        return "../" * (self.origin.count("/") + 1) if self.origin else ""

    def to(self, folder: str) -> str:
        return posixpath.join(self.root, folder, self.index_name) or "./"
