"""Every path at which Python finds something in one version of the package, public or not."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property, lru_cache

from apidefgen.pysource.definitions import Alias
from apidefgen.pysource.public import module_path
from apidefgen.targets.api import Api, Path, Symbol


def identity_of(symbol: Symbol) -> Hashable:
    """Return a value that is equal for the symbols of all the paths to one object."""
    if symbol.resolved:  # An op can also have a function that takes only keywords.
        return symbol.resolved.name, tuple(each.passing for each in symbol.parameters)
    return symbol.definition or symbol.names[0].path


class Paths:
    """Callers also import private modules, so a plan has to cover more than the public API."""

    def __init__(self, api: Api) -> None:
        self._api = api

    @cached_property
    def symbols(self) -> dict[Path, Symbol]:
        """Return each name of a module, and each nested class, as a symbol with only that name."""
        found = {**(self._api.code.importable if self._api.code else {}), **self._api.by_path}
        members = {
            member.names[0].path
            for symbol in found.values()
            for member in symbol.members.values()
            if member.kind != "class"
        }
        symbols = {path: _at(each, path) for path, each in found.items() if path not in members}
        self._add_reexports(symbols)
        by_module = defaultdict(list)
        for path, symbol in symbols.items():
            if symbol.kind != "module":
                by_module[".".join(path[:-1])].append(symbol)
        for alias in filter(_is_module_alias, list(symbols.values())):
            for symbol in by_module[alias.defined_as]:
                path = *alias.names[0].path, symbol.names[0].function
                symbols.setdefault(path, _at(symbol, path))
        return symbols

    def _add_reexports(self, symbols: dict[Path, Symbol]) -> None:
        """Add the further paths to the names that a module passes on from another library."""
        if self._api.code is None:
            return
        package = self._api.code.package
        for module in package.modules.values():
            for name, member in package.names.namespace(module).items():
                path = *module_path(module), name
                if path in symbols or not isinstance(member, Alias):
                    continue
                source = package.modules.get(member.target[0])
                symbol = source and symbols.get((*module_path(source), *member.target[1:]))
                if symbol and symbol.kind == "unknown":
                    symbols[path] = _at(symbol, path)

    @cached_property
    def raw_paths(self) -> set[Path]:
        """Return the paths of the functions in `raw_ops`."""
        return {op.raw_name.path for op in self._api.ops.values() if op.raw_name}

    @cached_property
    def modules(self) -> set[Path]:
        """Return the path of every module, apart from the package itself."""
        paths = *self.symbols, *self.raw_paths
        parents = {path[:depth] for path in paths for depth in range(1, len(path))}
        named = {path for path, symbol in self.symbols.items() if symbol.kind == "module"}
        nested = {path for path, symbol in self.symbols.items() if symbol.members}
        return named | (parents - nested)

    @cached_property
    def separate_modules(self) -> set[Path]:
        """Return the modules that importing their parent does not import."""
        if self._api.code is None:
            return set()
        modules, separate = self._api.code.package.modules, set()
        for path, symbol in self.symbols.items():
            if symbol.kind == "module" and symbol.definition and not _is_module_alias(symbol):
                parent = modules.get(".".join([self._api.package, *path[:-1]]))
                if not parent or path[-1] not in parent.members or path[-1] in parent.ambiguous:
                    separate.add(path)
        return separate

    @cached_property
    def _by_identity(self) -> dict[Hashable, list[Path]]:
        found = defaultdict(list)
        for path, symbol in self.symbols.items():
            found[identity_of(symbol)].append(path)
        return found

    @cached_property
    def definitions(self) -> dict[str, list[Symbol]]:
        """Return one symbol for each hand-written definition, by the last word of its name."""
        found = defaultdict(list)
        for first, *_ in self._by_identity.values():
            if (symbol := self.symbols[first]).defined_as:
                found[symbol.defined_as.rpartition(".")[2]].append(symbol)
        return found

    def is_incidental(self, path: Path) -> bool:
        """Return whether a path is no API, and not the plain name of a definition either."""
        symbol = self.symbols.get(path)
        if symbol is None or path in self._api.by_path:
            return False
        return path[-1].startswith("_") or symbol.defined_as not in ("", ".".join(path))

    def paths_to(self, symbol: Symbol) -> list[Path]:
        """Return all the paths to an object. The best one to write comes first."""

        def badness(path: Path) -> tuple[object, ...]:
            parent = self.symbols.get(path[:-1])
            is_shadowed = parent is not None and parent.kind not in ("module", "class")
            is_imported = ".".join(path) != symbol.defined_as
            is_private = path not in self._api.by_path
            return is_private, is_shadowed, is_private and is_imported, len(path), path

        return sorted(self._by_identity[identity_of(symbol)], key=badness)


@lru_cache(maxsize=2)  # A comparison asks for both of its versions many times.
def paths_of(api: Api) -> Paths:
    return Paths(api)


def _at(symbol: Symbol, path: Path) -> Symbol:
    """Return a symbol with only one name."""
    name = next((each for each in symbol.names if each.path == path), None)
    if name and len(symbol.names) == 1:
        return symbol
    return replace(symbol, names=(name or replace(symbol.names[0], path=path),))


def _is_module_alias(symbol: Symbol) -> bool:
    is_module = symbol.kind == "module" and bool(symbol.defined_as)
    return is_module and symbol.defined_as != str(symbol.names[0])
