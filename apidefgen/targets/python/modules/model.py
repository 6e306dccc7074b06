"""The public API of the hand-written modules, as frozen data.

Every path is a dotted name inside the package, such as `layers.Dense` for `acme.layers.Dense`.
"""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple, TypeAlias

from apidefgen.model.signatures import Docstring as Docstring
from apidefgen.source import Location

ParameterKind: TypeAlias = inspect._ParameterKind


class Parameter(NamedTuple):
    """One parameter of a hand-written function. Its name has no stars."""

    name: str
    kind: ParameterKind
    #: Python source. Empty for a required parameter, for `*args` and for `**kwargs`.
    default: str = ""
    annotation: str = ""
    #: Like `default`, but the name of one of the package's constants is replaced by its value.
    default_value: str = ""


#: The parameters of a constructor that is inherited from outside the package.
ANY_ARGUMENTS = (
    Parameter("args", inspect.Parameter.VAR_POSITIONAL),
    Parameter("kwargs", inspect.Parameter.VAR_KEYWORD),
)


class FunctionKind(Enum):
    """How a function is called."""

    FUNCTION = "function"
    METHOD = "method"
    STATIC_METHOD = "static method"
    CLASS_METHOD = "class method"


@dataclass(frozen=True, slots=True)
class Function:
    """A function, method or constructor."""

    #: Where it is defined. For an inherited method, that is in the base class.
    path: str
    location: Location
    kind: FunctionKind
    #: What callers pass, so without `self` or `cls`.
    parameters: tuple[Parameter, ...]
    returns: str = ""
    docstring: Docstring | None = None
    #: The message of `@deprecated`, which may be "". None if it is not deprecated.
    deprecation: str | None = None
    #: The graph names of the ops that it calls, directly or through the package's other code.
    ops: tuple[str, ...] = ()
    #: Why the real signature may differ from `parameters`. Empty if the signature is certain.
    unreadable: str = ""


@dataclass(frozen=True, slots=True)
class Property:
    """A `property` or `cached_property` of a class."""

    path: str
    location: Location
    annotation: str = ""
    docstring: Docstring | None = None
    deprecation: str | None = None
    has_setter: bool = False


@dataclass(frozen=True, slots=True)
class Value:
    """Any other name: a constant, a field, an enum member, or something from another library."""

    path: str
    location: Location
    #: The assigned expression, or the full name of what is imported. It may be empty.
    source: str = ""
    annotation: str = ""
    #: Why we cannot tell whether it is callable, and how. Empty for plain data.
    unreadable: str = ""


class Base(NamedTuple):
    """A direct base class."""

    #: Its path if the package defines it, and otherwise its full name or its source.
    name: str
    is_in_package: bool


@dataclass(frozen=True, slots=True)
class Class:
    """A class with its public members, including those that it inherits inside the package."""

    path: str
    location: Location
    bases: tuple[Base, ...]
    #: From `__init__`, `__new__` or the fields. None for an enum, whose members are `attributes`.
    constructor: Function | None
    methods: Mapping[str, Function]
    properties: Mapping[str, Property]
    attributes: Mapping[str, Value]
    docstring: Docstring | None = None
    deprecation: str | None = None
    #: The graph names of the ops that any of its methods calls.
    ops: tuple[str, ...] = ()
    #: Why it may have other members than these. Empty if they are certain.
    unreadable: str = ""


@dataclass(frozen=True, slots=True)
class Module:
    """A module or folder that users can import."""

    path: str
    location: Location
    docstring: Docstring | None = None
    #: Why it may have other names than those that we found. Empty if they are certain.
    unreadable: str = ""


@dataclass(frozen=True, slots=True)
class GeneratedFunction:
    """A generated function that a hand-written module exports under another path."""

    path: str
    #: The graph name of its op.
    op: str


Definition: TypeAlias = Function | Class | Value | Module | GeneratedFunction


class PublicName(NamedTuple):
    """One path at which users can find a definition."""

    path: str
    #: All the public names of one definition share this object.
    definition: Definition
    #: The entry of `__all__`, the import or the definition that makes the name public.
    location: Location
    #: Whether this is the definition's main public path, which is the shortest.
    is_canonical: bool


class Registration(NamedTuple):
    """A gradient or a Keras object that the code registers under a name."""

    #: The module that registers the gradient, or the class or function that Keras gets.
    path: str
    location: Location
    #: False for `no_gradient`, which registers that the op has no gradient.
    has_gradient: bool = True


class Unreadable(NamedTuple):
    """Something that only running the code would show."""

    #: The public name or the module that it is about.
    path: str
    #: A phrase such as "it has the decorator @retry, which may change its signature".
    reason: str
    location: Location


@dataclass(frozen=True)
class ModulesApi:
    """Everything that the hand-written modules offer to users."""

    #: By public path, in path order. Generated namespaces are not among them.
    names: Mapping[str, PublicName] = field(default_factory=dict)
    #: By the graph name of the op.
    gradients: Mapping[str, Registration] = field(default_factory=dict)
    #: By registered name, such as `acme>Blend`. Private classes are included.
    keras_names: Mapping[str, Registration] = field(default_factory=dict)
    #: Those of all modules, classes and functions, private ones included.
    docstrings: tuple[Docstring, ...] = ()
    #: The `unreadable` reasons of the canonical names and their members, and of registrations.
    unreadable: tuple[Unreadable, ...] = ()
    #: The docstring of the top-level `__init__.py`.
    docstring: Docstring | None = None
