"""What every target of a project has, whatever its language."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Diagnostics
from apidefgen.load.files import Files, files_under
from apidefgen.load.inputs import Inputs
from apidefgen.model import Visibility
from apidefgen.resolve import ResolvedApi, ResolvedOp
from apidefgen.rules import Severity
from apidefgen.source import Location, Source
from apidefgen.targets.api import Api
from apidefgen.targets.selection import Selection


class TemplateFile(NamedTuple):
    """A user's file that shapes the generated code in ways that `Target.api` does not show."""

    location: Location
    #: Equal for two versions of the file that generate the same code.
    content: object


class OutputFiles(NamedTuple):
    """The files that one template generates."""

    #: The template for their paths, and where it is written.
    pattern: str
    location: Location
    #: Each file's path, by what the file is for, such as "the namespace math".
    paths: dict[str, str]


@dataclass(frozen=True, eq=False)
class Target(ABC):
    """One language for which a project makes bindings.

    A target builds the language's `Api` from the resolved ops, spells its names and calls, and
    renders its files. A `Project` has one for Python, and one for each entry of `targets` in the
    config. Its properties are computed on first use, so a command pays only for what it reads.

    For example, the target `cpp` gives `MatMul` the function `tfops::mat_mul`, and its `render()`
    returns `tfops/tfops.h` and the other headers.
    """

    #: Its name in the config's `targets`. Empty for the Python package.
    name: str
    settings: Settings
    files: Files
    #: The project's OpLists, with the layers that apply to this target.
    inputs: Inputs
    resolved: ResolvedApi

    @property
    @abstractmethod
    def api(self) -> Api:
        """Return what callers see. Raises InputError if the target's manifest has errors."""

    @property
    @abstractmethod
    def diagnostics(self) -> Diagnostics:
        """Return the input errors and warnings, plus the names that the language cannot use."""

    @abstractmethod
    def render(self, *, libraries: Sequence[str] = (), sandboxed: bool = False) -> dict[str, bytes]:
        """Return the generated files by relative path. Raises InputError if a template fails.

        `libraries` are the op libraries for the code to load, if the language does that. With
        `sandboxed`, no template can run code, as is needed to check an untrusted change.
        """

    @abstractmethod
    def glob_names(self, op: ResolvedOp) -> list[str]:
        """Return the names by which a glob can select an op, starting with its graph name."""

    @abstractmethod
    def template_files(self) -> dict[str, TemplateFile]:
        """Return the user's templates for this target, by relative path."""

    def output_files(self) -> dict[str, OutputFiles]:
        """Return the files that callers name by path, as in an `#include`, by template."""
        return {}

    @property
    def exists(self) -> bool:
        """Return False if the config names a folder of templates that has no manifest."""
        return True

    @property
    def is_generated(self) -> bool:
        """Return False for Python if the project only documents it."""
        return True

    @property
    def all_glob_names(self) -> Iterator[str]:
        """Yield the names by which globs can select any op."""
        return (name for op in self.resolved.ops.values() for name in self.glob_names(op))

    def select(self, selection: Selection) -> dict[str, ResolvedOp]:
        """Return the ops that pass a filter, by graph name."""
        ops = self.resolved.ops
        if selection.keeps_all:
            return ops
        return {name: op for name, op in ops.items() if selection.keeps(self.glob_names(op))}

    @cached_property
    def selected_ops(self) -> dict[str, ResolvedOp]:
        """Return the ops that the settings' `only` and `exclude` keep, by graph name."""
        return self.select(self._selection)

    @cached_property
    def input_diagnostics(self) -> Diagnostics:
        """Return the errors and warnings of the OpLists and the layers.

        An error in an op that is skipped or not selected stops nothing, so it becomes a warning.
        """
        return Diagnostics(
            replace(found, severity=Severity.WARNING)
            if found.severity is Severity.ERROR and found.op and self._is_unused(found.op)
            else found
            for found in self.resolved.diagnostics
        )

    def _read_templates(self, folder: Path | None) -> dict[str, TemplateFile]:
        names = files_under(folder, self.files) if folder else None
        if not (folder and names):
            return {}
        contents = self.files.read([str(folder / name) for name in names])
        return {
            name: TemplateFile(Location(Source(str(folder / name))), (content or b"").splitlines())
            for name, content in zip(names, contents, strict=True)
        }

    @cached_property
    def _selection(self) -> Selection:
        return Selection(self.settings.only, self.settings.exclude)

    def _is_unused(self, name: str) -> bool:
        op = self.resolved.ops.get(name) or self.resolved.invalid_ops.get(name)
        if op is None:
            return False
        return op.visibility is Visibility.SKIP or not self._selection.keeps(self.glob_names(op))
