"""The names that a generated module needs, kept apart from the names that it defines."""

import re
from collections.abc import Collection, Mapping

_RUNTIME_TYPES = (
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
    "Sequence": "collections.abc",
    "Literal": "typing",
    "NamedTuple": "typing",
}
_STRING_OR_NAME = re.compile(r"""b?"(?:[^"\\]|\\.)*"|b?'(?:[^'\\]|\\.)*'|\w+""")


class Scope:
    """Ops are called `list` and `float` too. Where one is, the type is imported as `_list_`."""

    def __init__(self, dots: str, defined: Collection[str], result_classes: Collection[str] = ()):
        self._modules = {
            **_STANDARD_NAMES,
            **dict.fromkeys(_RUNTIME_TYPES, f"{dots}_runtime"),
            **dict.fromkeys(result_classes, f"{dots}_results"),
        }
        self._shadowed = self._modules.keys() & defined
        self._used: set[str] = set()
        self._spellings: dict[str, str] = {}

    def spell(self, source: str) -> str:
        """An annotation or a literal as this module must write it."""
        if source not in self._spellings:
            self._spellings[source] = _STRING_OR_NAME.sub(self._spell_name, source)
        return self._spellings[source]

    def _spell_name(self, token: re.Match[str]) -> str:
        name = token[0]
        if name in self._modules:
            self._used.add(name)
        return f"_{name}_" if name in self._shadowed else name

    def imports(self) -> Mapping[str, list[str]]:
        """What to import from which module, for all that has been spelt."""
        imports: dict[str, list[str]] = {}
        for name in sorted(self._used):
            module = self._modules[name]
            if name in self._shadowed:
                imports.setdefault(module, []).append(f"{name} as _{name}_")
            elif module.endswith("_results"):
                # The repeated name re-exports the class, for callers' own annotations.
                imports.setdefault(module, []).append(f"{name} as {name}")
            elif module != "builtins":
                imports.setdefault(module, []).append(name)
        return dict(sorted(imports.items()))
