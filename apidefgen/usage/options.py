"""The options of `usage`."""

from dataclasses import dataclass

from apidefgen.diagnostics import Diagnostic, quoted
from apidefgen.errors import RunError
from apidefgen.model.words import Word
from apidefgen.rules import Severity
from apidefgen.usage.graphs.formats import Format


class Loader(Word):
    """A program that loads SavedModels. The two do different things with the same folder."""

    #: `tf.saved_model.load`.
    PYTHON = "python"
    #: `LoadSavedModel`, which TensorFlow Serving and the C, Java and Go APIs use.
    CPP = "cpp"


@dataclass(frozen=True)
class UsageOptions:
    """How models are read and judged."""

    #: What every file is read as. By default, each file's content decides.
    format: Format | None = None
    with_shapes: bool = False
    #: Whether a warning counts as a failure too.
    strict: bool = False
    #: A built-in release, such as `2.8`. If it is None, the project's OpLists are the runtime.
    release: str | None = None
    #: Replaces the runtime's own graph version.
    graph_version: int | None = None
    #: `CPU` or `GPU`.
    device: str = "CPU"
    #: The tags of the graph that is judged in a SavedModel.
    tags: tuple[str, ...] = ("serve",)
    #: The loaders that a SavedModel must work with.
    loaders: tuple[Loader, ...] = tuple(Loader)

    def fails(self, found: Diagnostic) -> bool:
        """Return whether a finding makes the command fail."""
        return found.severity is Severity.ERROR or (
            self.strict and found.severity is Severity.WARNING
        )


def chosen_loaders(name: str | None) -> tuple[Loader, ...]:
    """Return the loader that has a name, or all loaders for None. Raise RunError."""
    loaders = tuple(loader for loader in Loader if name in (None, loader))
    if not loaders:
        raise RunError(f"unknown loader {quoted(str(name))}", "choose 'python' or 'cpp'")
    return loaders


def split_tags(tags: str) -> tuple[str, ...]:
    """Return the tags in a text such as `serve,gpu`."""
    return tuple(filter(None, map(str.strip, tags.split(","))))
