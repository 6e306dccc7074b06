"""Keeps the names that a generated module imports from clashing with those that it defines."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache

from apidefgen.targets.python.names import RUNTIME_TYPES

_STANDARD_NAMES = {
    **dict.fromkeys(("bool", "bytes", "float", "int", "list", "str"), "builtins"),
    **dict.fromkeys(("Literal", "NamedTuple", "overload"), "typing"),
    "Sequence": "collections.abc",
}
#: A string literal, or a dotted name outside of one.
_STRING_OR_NAME = re.compile(r"""b?"(?:[^"\\]|\\.)*"|b?'(?:[^'\\]|\\.)*'|[\w.]+""")


class Scope:
    """The names by which one module refers to types.

    If the module has a function called `list`, for example, the type is imported as `_list_`.
    """

    def __init__(self, dots: str, defined: Collection[str], result_classes: Collection[str] = ()):
        self._modules = {
            **_STANDARD_NAMES,
            **dict.fromkeys(RUNTIME_TYPES, f"{dots}_runtime"),
            **dict.fromkeys(result_classes, f"{dots}_results"),
        }
        #: The types whose names the module uses for something else.
        self.shadowed = frozenset(self._modules.keys() & defined)

    def spell(self, source: str) -> str:
        """Return an annotation or a default with the module's own names for the types in it."""
        return _respell(source, self.shadowed) if self.shadowed else source

    def imports(self, sources: Iterable[str], exported: Collection[str]) -> Mapping[str, list[str]]:
        """Return the names to import, by module, for some annotations and defaults.

        Callers can import the `exported` names from the module.
        """
        used = {name for source in set(sources) for name in _STRING_OR_NAME.findall(source)}
        imports: dict[str, list[str]] = {}
        for name in sorted(self._modules.keys() & {*used, *exported}):
            module = self._modules[name]
            if name in self.shadowed:
                imports.setdefault(module, []).append(f"{name} as _{name}_")
            elif name in exported:
                # Type checkers treat `import a as a` as an export.
                imports.setdefault(module, []).append(f"{name} as {name}")
            elif module != "builtins":
                imports.setdefault(module, []).append(name)
        return dict(sorted(imports.items()))


@lru_cache(maxsize=1024)
def _respell(source: str, shadowed: frozenset[str]) -> str:
    return _STRING_OR_NAME.sub(lambda at: f"_{at[0]}_" if at[0] in shadowed else at[0], source)
