"""The settings of a run, from the config file and the command line."""

import keyword
import os
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from apidefgen.rules import Severity
from apidefgen.source import Place

CONFIG_NAME = "apidefgen.yaml"
SCHEMA_FILE = Path(__file__).with_name("schema.json")

_DOTTED_NAME = re.compile(r"[A-Za-z]\w*(?:\.[A-Za-z]\w*)*", re.ASCII)


@dataclass(frozen=True)
class StubsSettings:
    out: Path = Path("build/python")
    raw_ops: bool = False
    copy_libraries: bool = True


@dataclass(frozen=True)
class DocsSettings:
    out: Path = Path("build/site")
    title: str = ""
    hidden: bool = True
    repo_url: str = ""


@dataclass(frozen=True)
class LintSettings:
    #: None switches a rule off.
    rules: Mapping[str, Severity | None] = field(default_factory=dict)
    complete_layers: tuple[Path, ...] = ()
    baseline: Path | None = None


@dataclass(frozen=True)
class Acceptance:
    rule: str
    op: str
    reason: str
    place: Place = field(compare=False)
    subject: str = ""


@dataclass(frozen=True)
class ReviewSettings:
    fail_on: str = "error"
    hidden_is_public: bool = False
    accept: tuple[Acceptance, ...] = ()


@dataclass(frozen=True)
class Settings:
    """Paths are relative to the working folder, as messages show them, or absolute."""

    config_file: Path | None = None
    ops: tuple[Path, ...] = ()
    layers: tuple[Path, ...] = ()
    libraries: tuple[Path, ...] = ()
    package: str = "tfops"
    api_version: int | None = None
    prefixes: Mapping[str, str] = field(default_factory=dict)
    only: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    templates: Path | None = None
    #: What plain `generate` makes.
    products: tuple[str, ...] = ("stubs", "docs")
    stubs: StubsSettings = StubsSettings()
    docs: DocsSettings = DocsSettings()
    lint: LintSettings = field(default_factory=LintSettings)
    review: ReviewSettings = ReviewSettings()

    @property
    def folder(self) -> Path:
        """Where the project is."""
        return self.config_file.parent if self.config_file else Path()

    @property
    def watched_paths(self) -> list[Path]:
        """The files and folders on which a site depends."""
        paths = [self.config_file, *(self.ops or self.libraries), *self.layers, self.templates]
        return [path for path in paths if path]


def find_config(
    start: Path = Path(), has_file: Callable[[Path], bool] = Path.is_file
) -> Path | None:
    """The nearest config in the folder or above it."""
    for folder in (start.resolve(), *start.resolve().parents):
        if has_file(folder / CONFIG_NAME):
            return Path(os.path.relpath(folder / CONFIG_NAME))
    return None


def package_name_problem(name: str) -> str | None:
    if not (name.isascii() and name.isidentifier()) or keyword.iskeyword(name):
        return "a package name is one Python identifier, such as my_ops"
    is_taken = name == "tensorflow" or name in sys.stdlib_module_names
    return f"that name would clash with the module {name}" if is_taken else None


def namespace_problem(namespace: str) -> str | None:
    if namespace and not (len(namespace) < 100 and _DOTTED_NAME.fullmatch(namespace)):
        return "a namespace is a dotted name such as io.audio, or empty to strip the prefix"
    return None
