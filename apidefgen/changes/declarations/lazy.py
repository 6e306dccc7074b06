"""Changes to the private definitions that a module's `__getattr__` imports by their names."""

import re
from collections.abc import Iterator

from apidefgen.changes.declarations.change import DeclarationChanged, differences
from apidefgen.changes.pairs import ApiPair
from apidefgen.pysource.definitions import Class, Function, Module
from apidefgen.pysource.normalized import Code, Normalizer


def lazy_import_changes(apis: ApiPair) -> Iterator[DeclarationChanged]:
    """Yield a change for each such definition that both versions have, and that differs."""
    old, new = apis.normalizers
    if not (old and new):
        return
    before, after = dict(_lazy_definitions(old)), dict(_lazy_definitions(new))
    for path in sorted(before.keys() & after.keys()):
        for change in list(differences("code", [before[path]], [after[path]]))[:1]:
            phrase = "a module's __getattr__ may give {}, which has changed"
            name = f"{new.package.name}.{path}"
            yield change._replace(phrase=phrase, values=(name,), subject=path, dependency="")


def _lazy_definitions(normalizer: Normalizer) -> Iterator[tuple[str, Code]]:
    """Yield the path and code of each private definition whose module and name a hook mentions."""
    package = normalizer.package
    for module in package.modules.values():
        if not isinstance(hook := module.members.get("__getattr__"), Function):
            continue
        words = _words(normalizer, module, hook)
        sources = (each for each in package.modules.values() if each.name.split(".")[-1] in words)
        for each in (member for source in sources for member in source.members.values()):
            is_private = each not in normalizer.public
            if isinstance(each, Function | Class) and is_private and each.short_name in words:
                yield each.path, normalizer.code(each.parent, each.statements, each.short_name)


def _words(normalizer: Normalizer, module: Module, hook: Function) -> set[str]:
    """Return the parts of the names and strings in a hook, in its tables, and in `__all__`."""
    code = normalizer.code(module, hook.statements, hook.short_name, is_called=True)
    return {*re.findall(r"\w+", code.full_text), *(module.listed_names or ())}
