"""The plan's entries for the package's own Python: its functions, classes, values and exports."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from apidefgen.changes.names import KindChanged, other_name_changes
from apidefgen.changes.pairs import ABSENT, ApiPair, SymbolPair
from apidefgen.changes.plan.generated import entry_for
from apidefgen.changes.plan.model import Function, Method
from apidefgen.changes.plan.paths import Paths, paths_of
from apidefgen.changes.plan.signatures import signatures_of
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
    pair = SymbolPair(apis, old, new)
    if _is_gone(pair):
        yield entry_for(pair, path, None, None)
        return
    entry = entry_for(pair, path, new.names[0], signatures_of(pair))
    other_change, subclass_change = _other_changes(pair)
    members = {
        name: SymbolPair(apis, old.members.get(name, ABSENT), new.members.get(name, ABSENT))
        for name in ({**old.members, **new.members} if old.kind == "class" else ())
    }
    methods = [method for name, member in members.items() if (method := member_entry(name, member))]
    yield replace(
        entry,
        methods=tuple(methods),
        other_change=entry.other_change or other_change,
        subclass_change=subclass_change,
    )
    # Unlike other methods, these are called through the class without passing `self`.
    for method in methods:
        member = members[method.name]
        is_static = member.old.kind in ("static method", "class method")
        if is_static and method.signatures and not (method.other_change or other_change):
            name = replace(new.names[0], path=(*new.names[0].path, method.name))
            yield entry_for(member, (*path, method.name), name, method.signatures)


def member_entry(name: str, pair: SymbolPair) -> Method | None:
    """Return the entry for a member of a class, or None if no code has to change for it."""
    if pair.old is not ABSENT and _is_gone(pair):
        return Method(name, removed=True)
    other_change, subclass_change = _other_changes(pair)
    entry = Method(
        name,
        signatures=signatures_of(pair),
        read_only=_became_read_only(pair),
        other_change=other_change,
        subclass_change=subclass_change,
    )
    return entry if entry != Method(name) else None


def _other_changes(pair: SymbolPair) -> tuple[str, str]:
    """Return a break of all users that the signatures do not show, and one of subclasses."""
    return "", ""


def _is_generated(api: Api, path: Path) -> bool:
    return path in api.by_path and ".".join(path) not in api.others


def _became_read_only(pair: SymbolPair) -> bool:
    return pair.old.kind in ("property", "value") and pair.new.kind == "read-only property"


def _is_gone(pair: SymbolPair) -> bool:
    """Return whether a hand-written name was removed, or is now used in another way."""
    if pair.new is ABSENT:
        return True
    has_other_kind = any(isinstance(change, KindChanged) for change in other_name_changes(pair))
    return has_other_kind and not _became_read_only(pair)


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
