"""The ways in which a package's names and signatures can change."""

from dataclasses import dataclass
from typing import TypeVar

from apidefgen.diff.changes import Change
from apidefgen.model import Visibility
from apidefgen.targets.python import Output, Parameter, PythonName, PythonOp

_Old = TypeVar("_Old")
_New = TypeVar("_New")

# The package as a whole


class PackageRenamed(Change[str, str]):
    """The package is imported by another name."""


class ExportRemoved(Change[str, None]):
    """A name that stands for no op, such as `raw_ops` or `load_libraries`, is gone."""


class KeywordOnlySwitched(Change[bool, bool]):
    """Optional attrs and `name` are now keyword-only, or no longer."""


# Where an op stands in it


class NameChange(Change[_Old, _New]):
    """A change to the names by which an op can be called."""


@dataclass(frozen=True)
class OpDeselected(NameChange[PythonOp, None]):
    """The op still exists, but `only` or `exclude` now leaves it out."""

    lost: tuple[PythonName, ...]


@dataclass(frozen=True)
class VisibilityChanged(NameChange[Visibility, Visibility]):
    """The op is more or less hidden. It says what happens to all of its names."""

    lost: tuple[PythonName, ...]

    @property
    def is_reduced(self) -> bool:
        return self.new is Visibility.SKIP or self.old is Visibility.VISIBLE


class NameAdded(NameChange[None, PythonName]):
    """The package has a function that it did not have."""


class NameRemoved(NameChange[PythonName, None]):
    """The package no longer has a function."""


@dataclass(frozen=True)
class NameRetargeted(NameChange[PythonOp, PythonOp]):
    """A function calls another op."""

    name: PythonName


class CanonicalNameChanged(NameChange[PythonName, PythonName]):
    """Another of the op's names comes first."""


class OpDeprecationChanged(NameChange[bool, bool]):
    """All the op's names now warn, or no longer do."""


class NameDeprecationChanged(NameChange[PythonName, PythonName]):
    """One name now warns or no longer does, or another API version leaves it out."""


# Its signature


@dataclass(frozen=True)
class ParameterAdded(Change[None, Parameter]):
    """There is a new parameter."""

    #: The parameters that could be passed by position, and are now one further on.
    shifted: tuple[str, ...]


class ParameterRemoved(Change[Parameter, None]):
    """A parameter is gone, along with its input or attr."""


class ParameterInferred(Change[Parameter, None]):
    """A parameter is gone, since an input now determines its attr."""


class ParameterRenamed(Change[Parameter, Parameter]):
    """A parameter has another name."""

    @property
    def has_alias(self) -> bool:
        return self.old.name in self.new.former_names


@dataclass(frozen=True)
class AliasRemoved(Change[str, None]):
    """A former keyword no longer stands for its parameter."""

    parameter: Parameter


class ParametersReordered(Change[tuple[Parameter, ...], tuple[Parameter, ...]]):
    """These parameters have changed places."""


class ParameterDefaultChanged(Change[Parameter, Parameter]):
    """A parameter that had a default has another, or none."""


@dataclass(frozen=True)
class ParameterMadeOptional(Change[Parameter, Parameter]):
    """A parameter has a default now, which puts it among the optional ones."""

    #: Whether that is behind parameters that used to follow it.
    has_moved: bool
    #: Whether `keyword_only` now applies to it.
    has_lost_position: bool


class ResultRenamed(Change[Output, Output]):
    """An output has another name in Python."""


class ResultClassRenamed(Change[str, str]):
    """The named tuple of an op's outputs has another name."""
