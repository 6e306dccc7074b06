"""What a function takes and returns, and its docstring, for generated and hand-written code."""

import inspect
from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from apidefgen.model.op_defs import ArgDef, AttrDef, Member
from apidefgen.source import Location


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
    """One parameter of a function, in the spelling of the function's language.

    A target makes one for each input and attr that callers pass, and the reader of Python makes one
    for each parameter of a `def`. Templates, pages and the comparison all read the same objects.

    For example, `Range` has the input `limit`, which a layer renames. Its function then has
    `Parameter("stop", Passing.EITHER, member=Member(Group.INPUT, "limit"), ...)`.
    """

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
    #: The default as hand-written code has it, if that differs from the normal form.
    written_default: str = ""

    @property
    def is_required(self) -> bool:
        """Return whether every call must pass this argument."""
        return not (self.default or self.passing.is_variadic)

    @property
    def typed_declaration(self) -> str:
        """Return the parameter as a `def` declares it, such as `axis: int = 0`."""
        stars = self.passing.value if self.passing.is_variadic else ""
        default = self.written_default or self.default
        if not self.annotation:
            return f"{stars}{self.name}={default}" if default else f"{stars}{self.name}"
        return f"{stars}{self.name}: {self.annotation}{default and f' = {default}'}"

    @property
    def declaration(self) -> str:
        """Return the parameter without its type, such as `axis=0` or `*args`."""
        if self.passing.is_variadic:
            return f"{self.passing.value}{self.name}"
        return f"{self.name}={self.written_default or self.default}" if self.default else self.name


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


class Docstring(NamedTuple):
    """The docstring of a hand-written module, class, function, property or value."""

    #: The string's value, with its indentation, as `doctest` reads it.
    raw: str
    #: The opening quotes. The first line of `raw` is on that line.
    location: Location
    #: The dotted path of what it documents, inside the package. Empty for the package itself.
    owner: str
    #: The full name of the module that has it.
    module: str

    @property
    def text(self) -> str:
        """Return the docstring without its indentation."""
        return inspect.cleandoc(self.raw)
