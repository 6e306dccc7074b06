"""What one module's source says, before any name in it is followed into another module."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from apidefgen.diagnostics import Diagnostic
from apidefgen.source import Location
from apidefgen.targets.python.modules.model import (
    Docstring,
    Function,
    Parameter,
    Property,
    Registration,
    Unreadable,
    Value,
)
from apidefgen.targets.python.modules.scanning import DottedName, Use


class Alias(NamedTuple):
    """A name for something that is defined elsewhere: an import, or an assignment like `a = b`."""

    #: From the top-level package.
    target: DottedName
    location: Location
    is_import: bool


class ParsedBase(NamedTuple):
    """A base class, as a class statement names it."""

    #: From the top-level package. Empty if the base is computed.
    target: DottedName
    source: str


@dataclass(frozen=True, eq=False)
class ParsedClass:
    """A class with only the members that its own body defines."""

    path: str
    location: Location
    bases: tuple[ParsedBase, ...]
    members: Mapping[str, Function | Property | Value]
    #: The annotated names, as parameters. None marks one that the constructor does not take.
    fields: Mapping[str, Parameter | None]
    is_dataclass: bool
    #: Whether `@dataclass` writes its constructor.
    has_generated_init: bool
    docstring: Docstring | None
    deprecation: str | None
    unreadable: str


Member: TypeAlias = Function | ParsedClass | Value | Alias


@dataclass(frozen=True, eq=False)
class ParsedModule:
    """One hand-written Python file."""

    #: Its dotted name inside the package. An `__init__.py` has the name of its folder.
    path: DottedName
    is_package: bool
    location: Location
    #: The names in `__all__`. None if the module has no `__all__`.
    listed_names: Mapping[str, Location] | None = None
    #: The parts of `__all__` that are not names in quotes.
    computed_exports: tuple[Location, ...] = ()
    members: Mapping[str, Member] = field(default_factory=dict)
    #: The modules from which it imports `*`.
    star_imports: tuple[Alias, ...] = ()
    #: By the path of the function, class or module whose code has them.
    uses: Mapping[str, tuple[Use, ...]] = field(default_factory=dict)
    docstring: Docstring | None = None
    docstrings: tuple[Docstring, ...] = ()
    registers_gradients: bool = False
    gradients: Mapping[str, Registration] = field(default_factory=dict)
    keras_names: Mapping[str, Registration] = field(default_factory=dict)
    #: The registrations whose name is computed.
    computed_registrations: tuple[Unreadable, ...] = ()
    #: Why it may define other names than `members`.
    unreadable: str = ""
    syntax_error: Diagnostic | None = None

    @property
    def exports(self) -> Mapping[str, Location]:
        """Return the names in `__all__`, which are none if it is absent."""
        return self.listed_names or {}
