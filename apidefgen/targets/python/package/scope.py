"""Keeps the names that a generated module imports from clashing with those that it defines."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from apidefgen.targets.literals import value_literal
from apidefgen.targets.python.annotations import PythonType, spell_type
from apidefgen.targets.python.names import RUNTIME_TYPES
from apidefgen.targets.python.signature import Parameter

_STANDARD_NAMES = {
    **dict.fromkeys(("bool", "bytes", "float", "int", "list", "str"), "builtins"),
    **dict.fromkeys(("Literal", "NamedTuple", "overload"), "typing"),
    "Sequence": "collections.abc",
}


class Scope:
    """A writer of one module's types and values, which records the imports that they need.

    If the module has a function called `list`, for example, the type is imported as `_list_`.
    """

    def __init__(self, dots: str, defined: Collection[str], result_classes: Collection[str] = ()):
        self._modules = {
            **_STANDARD_NAMES,
            **dict.fromkeys(RUNTIME_TYPES, f"{dots}_runtime"),
            **dict.fromkeys(result_classes, f"{dots}_results"),
        }
        self._shadowed = self._modules.keys() & defined
        #: Equal for two scopes that write everything in the same way.
        self.key = frozenset(self._shadowed)
        self._exported = set(result_classes)
        self._used: set[str] = set()
        self._types: dict[PythonType, tuple[str, set[str]]] = {}

    @contextmanager
    def recording(self) -> Iterator[set[str]]:
        """Collect the type names that the block uses in a set, without importing them.

        Pass the set to `use` to import them.
        """
        outer, self._used = self._used, set()
        try:
            yield self._used
        finally:
            self._used = outer

    def use(self, names: Collection[str]) -> None:
        """Import names that `recording` collected, perhaps in another process or run."""
        self._used.update(names)

    def export(self, names: Collection[str]) -> None:
        """Let callers import these names from the module."""
        self._exported.update(names)
        self._used.update(names)

    def name(self, name: str) -> str:
        """Return the module's local name for a type, and record that it needs importing."""
        if name in self._modules:
            self._used.add(name)
        return f"_{name}_" if name in self._shadowed else name

    def type(self, python_type: PythonType) -> str:
        """Return a type as source code."""
        if python_type not in self._types:
            with self.recording() as names:
                self._types[python_type] = spell_type(python_type, self.name), names
        text, names = self._types[python_type]
        self._used |= names
        return text

    def default(self, parameter: Parameter) -> str:
        """Return a parameter's default as source code."""
        if parameter.default and "float" in self._shadowed:
            return value_literal(parameter.default, self.name("float"))
        return parameter.default_source

    def imports(self) -> Mapping[str, list[str]]:
        """Return the names to import, by module, for everything written so far."""
        imports: dict[str, list[str]] = {}
        for name in sorted(self._used):
            module = self._modules[name]
            if name in self._shadowed:
                imports.setdefault(module, []).append(f"{name} as _{name}_")
            elif name in self._exported:
                # Type checkers treat `import a as a` as an export.
                imports.setdefault(module, []).append(f"{name} as {name}")
            elif module != "builtins":
                imports.setdefault(module, []).append(name)
        return dict(sorted(imports.items()))
