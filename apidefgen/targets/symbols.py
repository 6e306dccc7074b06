"""The things that callers use by name, in a form that is the same for every language."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from apidefgen.model import Member, Visibility
from apidefgen.model.signatures import Docstring, Output, Parameter, Signature
from apidefgen.resolve import ResolvedOp
from apidefgen.source import Location
from apidefgen.targets.naming import FunctionName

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
    #: The op that it runs. None for hand-written code.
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

    #: The first line of its docstring.
    summary: str = ""
    docstring: Docstring | None = None
    #: Its dotted path in the module that defines it, which may be private.
    defined_as: str = ""
    defined_at: Location | None = None
    #: The public methods, properties and attributes of a class, including inherited ones.
    members: Mapping[str, "Symbol"] = field(default_factory=dict)
    #: The graph names of the ops that it calls, directly or through the package's other code.
    called_ops: tuple[str, ...] = ()
    #: Why running the code may show more than this symbol has. Empty if it is certain.
    unreadable: str = ""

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


class Unreadable(NamedTuple):
    """A part of the hand-written API that only running the code would show."""

    path: str
    reason: str
    location: Location
