"""The names that a generated module needs, kept apart from the names that it defines."""

from collections.abc import Collection, Mapping

from apidefgen.targets.python.annotations import PythonType, spell_type
from apidefgen.targets.python.literals import value_literal
from apidefgen.targets.python.signature import Parameter

#: The runtime's type aliases. The package exports them for its callers' annotations.
RUNTIME_TYPES = (
    "DTypeLike",
    "FunctionLike",
    "Operation",
    "ShapeLike",
    "Tensor",
    "TensorLike",
    "TensorValue",
)
_STANDARD_NAMES = {
    **dict.fromkeys(("bool", "bytes", "float", "int", "list", "str"), "builtins"),
    **dict.fromkeys(("Literal", "NamedTuple", "overload"), "typing"),
    "Sequence": "collections.abc",
}


class Scope:
    """Spells types and values for one module, and notes what it has to import for them.

    Ops are called `list` and `float` too. Where one is, the type is imported as `_list_`.
    """

    def __init__(self, dots: str, defined: Collection[str], result_classes: Collection[str] = ()):
        self._modules = {
            **_STANDARD_NAMES,
            **dict.fromkeys(RUNTIME_TYPES, f"{dots}_runtime"),
            **dict.fromkeys(result_classes, f"{dots}_results"),
        }
        self._shadowed = self._modules.keys() & defined
        self._exported = set(result_classes)
        self._used: set[str] = set()
        self._types: dict[PythonType, str] = {}

    def export(self, names: Collection[str]) -> None:
        """Lets callers import these names from the module."""
        self._exported.update(names)
        self._used.update(names)

    def name(self, name: str) -> str:
        if name in self._modules:
            self._used.add(name)
        return f"_{name}_" if name in self._shadowed else name

    def type(self, python_type: PythonType) -> str:
        if python_type not in self._types:
            self._types[python_type] = spell_type(python_type, self.name)
        return self._types[python_type]

    def default(self, parameter: Parameter) -> str:
        if parameter.default and "float" in self._shadowed:
            return value_literal(parameter.default, self.name("float"))
        return parameter.default_source

    def imports(self) -> Mapping[str, list[str]]:
        """What to import from which module, for all that has been spelt."""
        imports: dict[str, list[str]] = {}
        for name in sorted(self._used):
            module = self._modules[name]
            if name in self._shadowed:
                imports.setdefault(module, []).append(f"{name} as _{name}_")
            elif name in self._exported:
                # Type checkers take a repeated name for an export.
                imports.setdefault(module, []).append(f"{name} as {name}")
            elif module != "builtins":
                imports.setdefault(module, []).append(name)
        return dict(sorted(imports.items()))
