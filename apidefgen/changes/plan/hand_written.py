"""The plan's entries for the package's own Python: its functions, classes, values and exports."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from apidefgen.changes.names import KindChanged, other_name_changes
from apidefgen.changes.pairs import ABSENT, ApiPair, SymbolPair
from apidefgen.changes.plan.arguments import is_called_the_same
from apidefgen.changes.plan.declared import DeclaredBreaks, declared_breaks
from apidefgen.changes.plan.doubts import why_calls_are_uncertain
from apidefgen.changes.plan.generated import entry_for, spell
from apidefgen.changes.plan.model import Function, Method
from apidefgen.changes.plan.paths import Paths, paths_of
from apidefgen.changes.plan.signatures import signatures_of
from apidefgen.pysource.definitions import find_decorator
from apidefgen.targets.api import Api, Path, Symbol


def hand_written_entries(apis: ApiPair, path: Path) -> Iterator[Function]:
    """Yield the entries for an old path, unless a generated function is there in both versions."""
    old, new = paths_of(apis.old).symbols[path], paths_of(apis.new).symbols.get(path, ABSENT)
    if old.kind == "module":
        return
    if _is_generated(apis.old, path):
        op = apis.new.ops.get(old.op.name, ABSENT)
        # The callers of an op that is still public follow it to its new name.
        if new is ABSENT or _is_generated(apis.new, path) or (op.names and not op.is_hidden):
            return
    if new is ABSENT or (old.resolved and new.resolved and old.op.name != new.op.name):
        new = _moved(old, paths_of(apis.old), paths_of(apis.new))
    yield from entries_for_pair(SymbolPair(apis, old, new).with_former_names())


def entries_for_pair(pair: SymbolPair) -> Iterator[Function]:
    """Yield the entries for a name whose new symbol is known, and for its static methods."""
    apis, old, new, path = pair.apis, pair.old, pair.new, pair.old.names[0].path
    if new is ABSENT or _has_other_kind(pair):
        yield entry_for(pair, path, None, None)
        return
    breaks = declared_breaks(pair)
    entry = entry_for(pair, path, new.names[0], signatures_of(pair, breaks))
    methods = _methods(pair, breaks) if old.kind == "class" else {}
    yield replace(
        entry,
        methods=tuple(methods.values()),
        other_change=entry.other_change or breaks.of_every_use or _doubt(pair, entry),
        lost_bases=tuple(name for base in breaks.lost_bases for name in _names_of(base, apis.old)),
    )
    # Unlike other methods, these are called through the class without passing `self`.
    for name, method in methods.items():
        member = _member_pair(pair, name)
        is_static = member.old.kind in ("static method", "class method")
        if is_static and method.signatures and not (method.other_change or breaks.of_every_use):
            new_name = replace(new.names[0], path=(*new.names[0].path, name))
            yield entry_for(member, (*path, name), new_name, method.signatures)


def _member_pair(cls: SymbolPair, name: str) -> SymbolPair:
    old, new = (each.members.get(name, ABSENT) for each in (cls.old, cls.new))
    return SymbolPair(cls.apis, old, new).with_former_names()


def _methods(cls: SymbolPair, breaks: DeclaredBreaks) -> dict[str, Method]:
    """Return the entries for the members of a class, by name."""
    entries = (member_entry(name, _member_pair(cls, name)) for name in cls.old.members)
    methods = {method.name: method for method in entries if method}
    declaration = cls.declarations[0]
    for name, message in breaks.abstract_methods.items():
        method = methods.get(name, Method(name))
        if declaration and name in declaration.abstract_methods and not method.signatures:
            method = replace(method, other_change=message)  # It is private, and has no signature.
        methods[name] = replace(method, subclass_change=message)
    if declaration and not methods.keys().isdisjoint(declaration.enum_members):
        methods["__new__"] = Method("__new__", other_change="its members have changed")
    for name, message in breaks.special_members.items():
        methods[name] = Method(name, other_change=message)
    for method in _field_uses(cls):
        methods.setdefault(method.name, method)
    return methods


def _field_uses(cls: SymbolPair) -> Iterator[Method]:
    """Yield the members through which a change to a dataclass or named tuple reaches objects."""
    old, new = cls.declarations
    if not (old and new and old.fields):
        return
    if new.dataclass_with("frozen") and not old.dataclass_with("frozen"):
        yield from (Method(name, read_only=True) for name in old.fields)
    before, after = list(old.fields), list(new.fields)
    if before == after or any(find_decorator(each, "dataclass") for each in old.classes):
        return
    names = ["_asdict", "_fields"]
    is_moved = any(name in after and after.index(name) != at for at, name in enumerate(before))
    if is_moved or len(before) != len(after):
        names += "__getitem__", "__iter__", "_make"
    change = f"its fields were ({', '.join(before)}), and are now ({', '.join(after)})"
    yield from (Method(name, other_change=change) for name in names)


def member_entry(name: str, pair: SymbolPair) -> Method | None:
    """Return the entry for an old member of a class, or None if no code has to change for it."""
    if pair.new is ABSENT:
        return Method(name, removed=True)
    is_read_only = _became_read_only(pair)
    if _has_other_kind(pair) and not is_read_only:
        return Method(name, other_change=f"it was a {pair.old.kind}, and is now a {pair.new.kind}")
    breaks = declared_breaks(pair)
    entry = Method(name, False, signatures_of(pair, breaks), is_read_only, breaks.of_every_use)
    entry = replace(entry, other_change=entry.other_change or _doubt(pair, entry))
    return entry if entry != Method(name) else None


def _doubt(pair: SymbolPair, entry: Function | Method) -> str:
    """Return why the calls that an entry would rewrite can only be reported, or ""."""
    return "" if is_called_the_same(entry) else why_calls_are_uncertain(pair)


def makers_of_changed_objects(apis: ApiPair) -> dict[Path, str]:
    """Return the functions and constants that may give an object whose class changed as a whole.

    Callers of these never name the class. Each path is mapped to the change.
    """
    old, new = paths_of(apis.old), paths_of(apis.new)
    changes: dict[str, str] = {}  # By the last word of a name, which is what a call shows.
    for word, symbols in old.definitions.items():
        for symbol in symbols:
            if symbol.kind == "class":
                successor = new.symbols.get(symbol.names[0].path) or _moved(symbol, old, new)
                breaks = declared_breaks(SymbolPair(apis, symbol, successor))
                if breaks.affects_objects:
                    changes[word] = f"it may give a {word}, which changed: {breaks.of_every_use}"
    makers: dict[Path, str] = {}
    pending = {
        symbol: _words_for_results(symbol)
        for symbols in (old.definitions.values() if changes else ())
        for symbol in symbols
    }
    while found := [symbol for symbol, words in pending.items() if words & changes.keys()]:
        for symbol in found:
            change = changes[min(pending.pop(symbol) & changes.keys())]
            changes.setdefault(symbol.defined_as.rpartition(".")[2], change)
            makers |= dict.fromkeys(old.paths_to(symbol), change)
    return makers


def _words_for_results(symbol: Symbol) -> set[str]:
    """Return the last words of what a function or constant calls, or is annotated to give."""
    definition = symbol.definition
    node = getattr(definition, "node", None) or getattr(definition, "expression", None)
    if node is None or symbol.kind == "class":
        return set()
    called = (each.func for each in ast.walk(node) if isinstance(each, ast.Call))
    words = {getattr(each, "attr", None) or getattr(each, "id", "") for each in called}
    return words.union(re.findall(r"\w+", symbol.signature.returns if symbol.signature else ""))


def _names_of(base: str, api: Api) -> list[str]:
    """Return all the full names of a class, which may be Python's or another library's."""
    paths = paths_of(api)
    if symbol := paths.symbols.get(tuple(base.removeprefix(f"{api.package}.").split("."))):
        return [spell(api, path) for path in paths.paths_to(symbol)]
    return [base if "." in base else f"builtins.{base}"]


def _is_generated(api: Api, path: Path) -> bool:
    return path in api.by_path and ".".join(path) not in api.others


def _became_read_only(pair: SymbolPair) -> bool:
    """Return whether an attribute of objects can now only be read."""
    is_attribute = getattr(pair.old.definition, "is_instance_attribute", False)
    return (is_attribute or pair.old.kind == "property") and pair.new.kind == "read-only property"


def _has_other_kind(pair: SymbolPair) -> bool:
    """Return whether a name is now used in another way, as when a method becomes a property."""
    return any(isinstance(change, KindChanged) for change in other_name_changes(pair))


def _moved(symbol: Symbol, old: Paths, new: Paths) -> Symbol:
    """Return the new symbol for an object that is no longer at one of its paths, or `ABSENT`.

    The evidence is another path to it that remains, or else the only new definition that matches.
    """
    remaining = (new.symbols[path] for path in old.paths_to(symbol) if path in new.symbols)
    found = next((each for each in remaining if _op_name(each) == _op_name(symbol)), None)
    if found is None:
        word = symbol.defined_as.rpartition(".")[2]
        known = {each.defined_as for each in old.definitions.get(word, ())}
        added = [each for each in new.definitions.get(word, ()) if each.defined_as not in known]
        matches = [each for each in added if _is_same_code(symbol, each)]
        found = matches[0] if len(matches) == 1 else None
    return new.symbols[new.paths_to(found)[0]] if found else ABSENT


def _op_name(symbol: Symbol) -> str | None:
    return symbol.resolved.name if symbol.resolved else None


def _is_same_code(old: Symbol, new: Symbol) -> bool:
    """Return whether two definitions have the same code, or the same parameters and summary."""
    old_node, new_node = (getattr(each.definition, "node", None) for each in (old, new))
    if not (old_node and new_node):
        return old.kind == new.kind and old.value == new.value != ""
    old_names, new_names = ([each.name for each in side.parameters] for side in (old, new))
    if old.kind == new.kind and old_names == new_names and old.summary == new.summary != "":
        return True
    return ast.dump(old_node) == ast.dump(new_node)
