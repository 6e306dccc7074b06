"""The things that callers use by name, in a form that is the same for every language."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from apidefgen.model import Member, Visibility
from apidefgen.model.signatures import Docstring, Output, Parameter, Signature
from apidefgen.resolve import ResolvedOp
from apidefgen.source import Location
from apidefgen.targets.naming import FunctionName

if TYPE_CHECKING:  # A project without Python of its own does not pay for these imports.
    from apidefgen.pysource.definitions import Class, Function, Module, Value
    from apidefgen.pysource.package import Package

#: An `unknown` name has a value that only running the code would show, and may be callable.
SymbolKind: TypeAlias = Literal[
    "function",
    "class",
    "method",
    "static method",
    "class method",
    "property",
    "read-only property",
    "module",
    "value",
    "unknown",
]


class Base(NamedTuple):
    """A direct base class."""

    #: Its `defined_as` if the package defines it, and otherwise its full name or its source.
    name: str
    is_in_package: bool


class Factory(NamedTuple):
    """A function of the package that makes a class or function at run time."""

    defined_as: str
    location: Location


@dataclass(frozen=True, eq=False)
class Symbol:
    """Something that callers use by name: an op's function, or a piece of hand-written code.

    Each target makes one for every op, and Python also for every public function, class, member
    and value of the package's own code. The generated files, the pages, the editor and the
    comparison are all made from symbols. A symbol is immutable, and an edit replaces only the
    symbols that it touches, so results can be cached for each.

    For example, Python's symbol for `MatMul` has the names `linalg.matmul` and `matmul`, a
    signature that starts with `a` and `b`, and the op in `resolved`.
    """

    #: The canonical name first. Empty for an op that has no function in this target.
    names: tuple[FunctionName, ...]
    #: For a class, that of its constructor. None if it cannot be called, or is not known.
    signature: Signature | None
    kind: SymbolKind = "function"
    #: Why all of its names are deprecated, which may be "". None if they are not.
    deprecation: str | None = None
    #: The op whose function it is. None for hand-written code, even if that calls an op.
    resolved: ResolvedOp | None = None
    #: Whether its op is hidden, and its names are therefore not public API.
    is_hidden: bool = False
    #: The names that the API version leaves out.
    expired_names: tuple[FunctionName, ...] = ()
    #: Its keyword-only function in `raw_ops`, if the package has that module.
    raw_name: FunctionName | None = None
    #: Whether `only` and `exclude` keep its op.
    is_selected: bool = True
    #: The manifest's reason for giving its op no function, if it has one.
    left_out: str = ""

    # The remaining fields describe hand-written code.

    docstring: Docstring | None = None
    #: Whether `docstring` is that of the method that it overrides.
    has_inherited_docstring: bool = False
    #: For a class, the docstring of its `__init__`, which may be inherited.
    constructor_docstring: Docstring | None = None
    #: Its dotted path in the module that defines it, which may be private.
    defined_as: str = ""
    defined_at: Location | None = None
    #: How many of the modules at the end of its path are only attributes, and cannot be imported.
    attribute_modules: int = 0
    #: What `pysource` read, with its syntax tree.
    definition: "Module | Function | Class | Value | None" = None
    #: The public members of a class, its own first and then the inherited ones.
    members: Mapping[str, "Symbol"] = field(default_factory=dict)
    bases: tuple[Base, ...] = ()
    is_async: bool = False
    #: The type of a value or property, as source code.
    annotation: str = ""
    #: The source of a value. Empty unless users always find that value there.
    value: str = ""
    #: The function that made it, as in `Conv2D = _make_conv(2)`.
    factory: Factory | None = None
    #: Why running the code may show more than this symbol has. Empty if it is certain.
    unreadable: str = ""
    #: False if a decorator or an unknown base class may make it take other arguments.
    is_signature_certain: bool = True
    #: Computes `wrapped_ops` for True and `called_ops` for False. Only the site needs them.
    find_ops: Callable[[bool], tuple[str, ...]] | None = None

    @property
    def summary(self) -> str:
        """Return the first line of its docstring."""
        return self.docstring.text.partition("\n")[0] if self.docstring else ""

    @cached_property
    def called_ops(self) -> tuple[str, ...]:
        """Return the graph names of the ops that it calls, at any depth."""
        return self.find_ops(False) if self.find_ops else ()

    @cached_property
    def wrapped_ops(self) -> tuple[str, ...]:
        """Return the ops that it calls without going through another public function or class."""
        return self.find_ops(True) if self.find_ops else ()

    @property
    def op(self) -> ResolvedOp:
        """Return the op, for a symbol that is known to have one."""
        assert self.resolved
        return self.resolved

    @property
    def location(self) -> Location:
        """Return where its op or its code is defined."""
        if self.resolved:
            return self.resolved.op_def.location
        return self.defined_at or self.names[0].location

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        """Return the parameters, or none if it cannot be called."""
        return self.signature.parameters if self.signature else ()

    @property
    def outputs(self) -> tuple[Output, ...]:
        """Return the results of an op's function."""
        return self.signature.outputs if self.signature else ()

    @property
    def type_name(self) -> str:
        """Return the name of the types that are generated for it. Empty if there are none."""
        return self.signature.type_name if self.signature else ""

    @cached_property
    def op_members(self) -> dict[Member, Parameter | Output]:
        """Return the parameters and then the results, by the op's input, attr or output."""
        named: tuple[Parameter | Output, ...] = *self.parameters, *self.outputs
        return {each.member: each for each in named if each.member}

    @property
    def is_skipped(self) -> bool:
        """Return whether its op has the visibility SKIP."""
        return self.resolved is not None and self.resolved.visibility is Visibility.SKIP

    @property
    def why_absent(self) -> str:
        """Return why an op has no function, such as "it is skipped"."""
        if not self.is_selected:
            return "'only' or 'exclude' leaves it out"
        if self.expired_names:
            return "the API version leaves it out"
        return self.left_out.rstrip(".") or f"it is {'hidden' if self.is_hidden else 'skipped'}"

    @property
    def is_removed(self) -> bool:
        """Return whether TensorFlow no longer runs its op."""
        return self.resolved is not None and self.resolved.op_def.is_removed

    def is_deprecated(self, name: FunctionName) -> bool:
        """Return whether one of its names is deprecated, by itself or with all the others."""
        return name.is_deprecated or self.deprecation is not None

    def replacement(self, name: FunctionName) -> FunctionName | None:
        """Return the name to use instead of a deprecated one, if there is one."""
        current = (other for other in self.names if not other.is_deprecated)
        return next(current, None) if name.is_deprecated else None


class Registration(NamedTuple):
    """A name that hand-written code registers with TensorFlow, and that saved models rely on."""

    kind: Literal["gradient", "no gradient", "Keras object"]
    name: str


@dataclass(frozen=True, eq=False)
class OwnCode:
    """What is known about a package's own Python, apart from its public names."""

    package: "Package"
    #: That of the package itself.
    docstring: Docstring | None
    #: Those of all modules, classes and functions, private ones included.
    docstrings: tuple[Docstring, ...]
    #: False if a gradient has a computed name, or a module could not be read.
    knows_all_gradients: bool
    find_importable: Callable[[], Mapping[tuple[str, ...], Symbol]]

    @cached_property
    def importable(self) -> Mapping[tuple[str, ...], Symbol]:
        """Return a symbol for every path that Python can import, including private ones."""
        return self.find_importable()
