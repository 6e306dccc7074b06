"""What one file defines, before any name in it is followed into another file.

Every `name` is a full dotted name, such as `acme.layers.Dense.call`.
"""

import ast
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from apidefgen.diagnostics import Diagnostic
from apidefgen.model.signatures import Docstring
from apidefgen.source import Location, Source

#: How code reaches an object: the full name of a module, and then attributes and calls. In
#: `acme/nn.py`, `Loader().ops` is `("acme.nn", "Loader", CALL, "ops")`. In a method, a reference
#: can also start with SELF or SUPER. After CALL, a number takes one item of a returned tuple.
Reference: TypeAlias = tuple[str, ...]
CALL, SELF, SUPER = "()", "<self>", "<super>"

FunctionNode: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef


class Alias(NamedTuple):
    """A name for something that is defined elsewhere: an import, or an assignment like `a = b`."""

    target: Reference
    location: Location
    #: Whether it is a plain import. `import a as a` is not, since that is how to re-export `a`.
    is_import: bool = False


@dataclass(frozen=True)
class External:
    """Something whose source is not read: a part of another library, or a built file."""

    name: str


class Decorator(NamedTuple):
    """One decorator of a definition."""

    #: The last part of its name, as it was before an `import ... as` renamed it.
    name: str
    node: ast.expr

    @property
    def function(self) -> ast.expr:
        """Return the decorator without its arguments."""
        return self.node.func if isinstance(self.node, ast.Call) else self.node

    def argument(self, keyword: str, position: int | None = None) -> ast.expr | None:
        """Return the argument that is passed by this keyword or at this position."""
        if not isinstance(self.node, ast.Call):
            return None
        if position is not None and position < len(self.node.args):
            return self.node.args[position]
        return next((each.value for each in self.node.keywords if each.arg == keyword), None)

    def flag(self, keyword: str, *, default: bool) -> bool:
        """Return the value of an argument such as `init=False`."""
        value = self.argument(keyword)
        return bool(value.value) if isinstance(value, ast.Constant) else default


@dataclass(eq=False, repr=False, kw_only=True)
class Namespace:
    """The names that a module or the body of a class binds."""

    #: What each name refers to once the code has run, in source order.
    members: dict[str, "Member"] = field(default_factory=dict)
    #: For each name, the whole statements that bind, change or delete it. For a definition inside
    #: an `if`, that is the `if`.
    bindings: dict[str, list[ast.stmt]] = field(default_factory=dict)
    #: The names whose definition depends on which branch runs. `members` has the first one.
    ambiguous: set[str] = field(default_factory=set)


@dataclass(eq=False, repr=False)
class Module(Namespace):
    """One Python file, or a folder without an `__init__.py`."""

    name: str
    #: The name of the package that it is a part of.
    package: str
    source: Source
    is_package: bool
    #: None if there is no file, or if it is not valid Python.
    tree: ast.Module | None = None
    docstring: Docstring | None = None
    #: Its functions and classes outside function bodies, including those that are replaced later.
    definitions: list["Function | Class"] = field(default_factory=list)
    #: The modules from which it imports `*`, in order.
    star_imports: list[Alias] = field(default_factory=list)
    #: What it imports under `if TYPE_CHECKING:`, and therefore does not have.
    typing_imports: dict[str, Alias] = field(default_factory=dict)
    #: The names in `__all__`, or those that `remove_undocumented` keeps. None if it has neither.
    listed_names: dict[str, Location] | None = None
    #: The modules whose `__all__` it adds to its own.
    listed_modules: list[Reference] = field(default_factory=list)
    #: The parts of `__all__` that only running the code would show.
    computed_exports: list[Location] = field(default_factory=list)
    #: Why the file could not be read or parsed.
    syntax_error: Diagnostic | None = None

    @property
    def module(self) -> "Module":
        return self

    @property
    def location(self) -> Location:
        return Location(self.source)

    @property
    def has_all(self) -> bool:
        """Return whether `listed_names` comes from an `__all__`."""
        return "__all__" in self.bindings

    @property
    def path(self) -> str:
        """Return its dotted name inside the package, which is empty for the package itself."""
        return self.name[len(self.package) + 1 :]

    def locate(self, node: ast.stmt | ast.expr | ast.alias) -> Location:
        """Return where a node of this module starts."""
        return location_at(self.source, node.lineno, node.col_offset)


@dataclass(eq=False, repr=False)
class Definition:
    """A function, class or value."""

    name: str
    parent: "Scope"
    location: Location
    docstring: Docstring | None = field(default=None, kw_only=True)

    @property
    def module(self) -> Module:
        return self.parent.module

    @property
    def path(self) -> str:
        """Return its dotted name inside the package."""
        return self.name[len(self.module.package) + 1 :]

    @property
    def short_name(self) -> str:
        """Return the last part of its name."""
        return self.name.rpartition(".")[2]

    @property
    def statements(self) -> list[ast.stmt]:
        """Return the statements that bind or change its name, in its module or class."""
        return self.parent.bindings.get(self.short_name, [])


@dataclass(eq=False, repr=False)
class Function(Definition):
    """A function, a method, or the getter of a property."""

    node: FunctionNode
    decorators: tuple[Decorator, ...]
    #: Whether it is a property that can be assigned.
    has_setter: bool = False

    @property
    def is_property(self) -> bool:
        return any(each.name in _PROPERTIES for each in self.decorators)

    @property
    def is_bound(self) -> bool:
        """Return whether Python passes its first argument, as `self` or `cls`."""
        return isinstance(self.parent, Class) and not find_decorator(self, "staticmethod")


@dataclass(eq=False, repr=False)
class Class(Definition, Namespace):
    """A class, with only the members that its own body and `__init__` define."""

    node: ast.ClassDef
    decorators: tuple[Decorator, ...]
    #: One for each of `node.bases`. It is empty for a base that is computed.
    bases: tuple[Reference, ...]
    #: The fields of a base such as `namedtuple("Point", "x y")`.
    tuple_fields: tuple[str, ...] = ()


@dataclass(eq=False, repr=False)
class Value(Definition):
    """Any other name: a constant, a field, an enum member or an attribute."""

    #: What is assigned to it. None if that is not one expression, as in `a, b = c`.
    expression: ast.expr | None = None
    annotation: ast.expr | None = None
    #: Whether its statement always runs. `Package.is_certain` also checks what else changes it.
    is_unconditional: bool = False
    #: Whether `__init__` assigns it, as in `self.size = 1`.
    is_instance_attribute: bool = False


Scope: TypeAlias = Module | Class
#: What has code of its own.
Body: TypeAlias = Module | Class | Function
Member: TypeAlias = Function | Class | Value | Alias | External

_PROPERTIES = {"property", "cached_property", "abstractproperty"}


def find_decorator(definition: Function | Class, name: str) -> Decorator | None:
    """Return the first decorator with this name."""
    return next((each for each in definition.decorators if each.name == name), None)


def location_at(source: Source, line: int, column: int) -> Location:
    """Return the location of a position whose column counts UTF-8 bytes, as `ast` does."""
    start = source.line_starts[line - 1]
    before = (source.text or "")[start : start + column]
    if not before.isascii():
        column = len(before.encode()[:column].decode(errors="ignore"))
    return Location(source, start + column)


def dotted_parts(node: ast.expr) -> tuple[str, ...]:
    """Return the parts of an expression like `a.b.c`, and () for any other expression."""
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return (node.id, *reversed(parts)) if isinstance(node, ast.Name) else ()


def last_name(node: ast.expr) -> str:
    """Return `c` for `a.b.c` or `c`, and "" for any other expression."""
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")


def reference_in(scope: Scope, node: ast.expr) -> Reference:
    """Return the reference for a dotted name in a module or class body, or () if it is not one."""
    parts = dotted_parts(node)
    if not parts:
        return ()
    if isinstance(scope, Class) and parts[0] in scope.bindings:
        first = scope.bindings[parts[0]][0]
        # In `size = size`, and in a default above the statement, the name is still the module's.
        if (first.end_lineno, first.end_col_offset) <= (node.lineno, node.col_offset):
            return (*reference_to(scope), *parts)
    return (scope.module.name, *parts)


def reference_to(definition: Scope | Definition) -> Reference:
    """Return the reference that leads to a definition from its own module."""
    module = definition.module.name
    return (module, *definition.name[len(module) :].split(".")[1:])


def source_text(module: Module, node: ast.expr | None) -> str:
    """Return an expression on one line, whatever its layout in the file. Return "" for None."""
    if node is None:
        return ""
    if isinstance(node, ast.Name):
        return node.id
    try:
        return ast.unparse(node)
    except (RecursionError, ValueError):  # A sum of hundreds of terms, or a huge integer.
        return " ".join((ast.get_source_segment(module.source.text or "", node) or "").split())
