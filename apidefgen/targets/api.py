"""The API that a target gives its callers, in a form that is the same for every language.

Each target fills this model in. The comparison, the site, the editor and `migrate` read it.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from apidefgen.load.inputs import Layer
from apidefgen.model import ArgDef, AttrDef, Member
from apidefgen.resolve import ResolvedOp
from apidefgen.source import Location
from apidefgen.targets.deprecation import deprecation_advice
from apidefgen.targets.naming import FunctionName

PYTHON = "python"

_BREAK_AT_BRACKET = re.compile(r"(?<=[(\[{])\n *|\n *(?=[)\]}])")

Path: TypeAlias = tuple[str, ...]


class Passing(str, Enum):
    """How callers pass an argument. The first four values are also those of a manifest."""

    BY_POSITION = "by_position"
    BY_NAME = "by_name"
    #: Like the designated initializers of C++.
    BY_NAME_IN_ORDER = "by_name_in_order"
    EITHER = "either"
    #: Python's `*args` and `**kwargs`.
    EXTRA_POSITIONS = "*"
    EXTRA_NAMES = "**"

    @property
    def allows_position(self) -> bool:
        """Return whether the argument can be passed by its position."""
        return self in (Passing.BY_POSITION, Passing.EITHER)

    @property
    def allows_name(self) -> bool:
        """Return whether the argument can be passed by its name."""
        return self in (Passing.BY_NAME, Passing.BY_NAME_IN_ORDER, Passing.EITHER)

    @property
    def is_variadic(self) -> bool:
        """Return whether the parameter collects any number of extra arguments."""
        return self in (Passing.EXTRA_POSITIONS, Passing.EXTRA_NAMES)


class Parameter(NamedTuple):
    """One parameter of a function, in the target's spelling."""

    name: str
    passing: Passing
    #: As source code, in a normal form that can be compared. Empty if there is no default.
    default: str = ""
    #: The type as the language writes it. Empty if the target does not say.
    annotation: str = ""
    #: The op's input or attr. None in hand-written code, and for the node name.
    member: Member | None = None
    definition: ArgDef | AttrDef | None = None
    #: Keywords that it used to have, and still accepts with a warning.
    former_names: tuple[str, ...] = ()
    #: Whether it is the final `name` that every generated Python function has.
    is_node_name: bool = False

    @property
    def is_required(self) -> bool:
        """Return whether every call must pass this argument."""
        return not (self.default or self.passing.is_variadic)

    @property
    def declaration(self) -> str:
        """Return the parameter without its type, such as `axis=0` or `*args`."""
        if self.passing.is_variadic:
            return f"{self.passing.value}{self.name}"
        return f"{self.name}={self.default}" if self.default else self.name


class Output(NamedTuple):
    """One result of an op's function, in the target's spelling."""

    name: str
    member: Member
    definition: ArgDef
    annotation: str = ""


class Signature(NamedTuple):
    """The parameters and results of a function."""

    parameters: tuple[Parameter, ...]
    #: Empty in hand-written code, whose results are not known.
    outputs: tuple[Output, ...] = ()
    #: The name of the types that are generated for it, such as its named tuple. Empty if none are.
    type_name: str = ""
    #: The return type as the language writes it. Empty if the target does not say.
    returns: str = ""

    @property
    def declarations(self) -> list[str]:
        """Return each parameter without its type, with Python's `/` and `*` markers."""
        return self.with_markers(each.declaration for each in self.parameters)

    def with_markers(self, declarations: Iterable[str]) -> list[str]:
        """Return one text for each parameter, with Python's `/` and `*` markers between them."""
        shown, ways = list(declarations), [each.passing for each in self.parameters]
        if Passing.BY_NAME in ways and Passing.EXTRA_POSITIONS not in ways:
            shown.insert(ways.index(Passing.BY_NAME), "*")
        if positional_only := ways.count(Passing.BY_POSITION):
            shown.insert(positional_only, "/")
        return shown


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
    """Something that callers use by name: an op's function, or a piece of hand-written code."""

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
    #: The first line of a hand-written docstring.
    summary: str = ""

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        """Return the parameters, or none if it cannot be called."""
        return self.signature.parameters if self.signature else ()

    @property
    def outputs(self) -> tuple[Output, ...]:
        """Return the results of an op's function."""
        return self.signature.outputs if self.signature else ()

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


@dataclass(frozen=True, eq=False)
class Api:
    """Everything that one target offers to its callers."""

    #: The target's name in the config. Empty for the Python package, which is not listed there.
    target: str
    #: The language's name for readers, such as `C++`.
    title: str
    package: str
    #: Every op by graph name, in name order. Those without a function have no names.
    ops: Mapping[str, Symbol]
    layers: tuple[Layer, ...]
    #: The public names that belong to no op, by dotted path. Each has one name.
    others: Mapping[str, Symbol] = field(default_factory=dict)
    #: For each further name of a hand-written function or class, the path of its main name.
    main_paths: Mapping[Path, Path] = field(default_factory=dict)
    #: What the language puts between the parts of a full name.
    separator: str = "."
    #: Formats a signature in the language's own syntax, perhaps on several lines. None for Python.
    format_signature: Callable[[Symbol, FunctionName], str] | None = None
    #: Formats the line that makes a function available, such as an `#include`. It may be empty.
    format_import: Callable[[Symbol, FunctionName], str] | None = None
    #: Python's `stubs.keyword_only`.
    keyword_only: bool | Literal["warn"] = False
    registrations: Mapping[Registration, Location] = field(default_factory=dict)
    unreadable: tuple[Unreadable, ...] = ()

    @property
    def language(self) -> str:
        """Return the name by which findings and flags refer to the target."""
        return self.target or PYTHON

    @cached_property
    def by_path(self) -> dict[Path, Symbol]:
        """Return every symbol under each of its names."""
        symbols = *self.others.values(), *self.ops.values()
        return {name.path: symbol for symbol in symbols for name in symbol.names}

    @cached_property
    def namespaces(self) -> set[Path]:
        """Return the paths that have a name somewhere below them."""
        return {path[:depth] for path in self.by_path for depth in range(1, len(path))}

    def origin(self, layer: int | None) -> str:
        """Return the name of the layer at a position, or `OpDef` for None."""
        return "OpDef" if layer is None else self.layers[layer].name

    def spell(self, name: FunctionName) -> str:
        """Return a name as callers write it, such as `tfops::math::add`."""
        return self.separator.join([*self.package.split("."), *name.path])

    def spell_all(self, names: Iterable[FunctionName]) -> str:
        """Return the names as callers write them, separated by commas."""
        return ", ".join(map(self.spell, names))

    def brief(self, symbol: Symbol, name: FunctionName | None = None) -> str:
        """Return a signature on one line, by default at the canonical name. "" if there is none."""
        if not (symbol.names and symbol.signature):
            return ""
        name = name or symbol.names[0]
        if self.format_signature:
            lines = _BREAK_AT_BRACKET.sub("", self.format_signature(symbol, name))
            return re.sub(r"\n *", " ", lines)
        return f"{self.spell(name)}({', '.join(symbol.signature.declarations)})"

    def deprecation_advice(self, symbol: Symbol, name: FunctionName) -> str:
        """Return Markdown that says what to use instead of a deprecated name. It may be empty."""
        if symbol.resolved is None:
            return symbol.deprecation or ""
        replacement = symbol.replacement(name)
        return deprecation_advice(
            symbol.resolved, name, self.spell(replacement) if replacement else "", self._spell_op
        )

    def _spell_op(self, op_name: str) -> str:
        """Return the best name by which to call an op, or "" if it has none."""
        symbol = self.ops.get(op_name)
        if not (symbol and symbol.names):
            return ""
        return self.spell(symbol.replacement(symbol.names[0]) or symbol.names[0])
