"""Sorts the breaks that review finds in hand-written declarations by the uses that they affect.

A break that no rule here recognizes affects every use. So a new kind of break needs no change here.
"""

import builtins
import re
from dataclasses import dataclass, field
from functools import lru_cache

from apidefgen.changes import kinds
from apidefgen.changes.declarations import (
    DeclarationChanged,
    declaration_changes,
    effect_changes,
    import_changes,
)
from apidefgen.changes.pairs import ApiPair, SymbolPair
from apidefgen.pysource.definitions import Class, find_decorator
from apidefgen.rules import Severity
from apidefgen.targets.api import Passing

_DECORATED_LINE = re.compile(r"(?:^ *@.*\n)*^.+", re.MULTILINE)


@dataclass
class DeclaredBreaks:
    """The breaks of one symbol that its two signatures do not show."""

    #: The first one that may affect any use, or "".
    of_every_use: str = ""
    #: Whether that one may also affect the objects of a class, and not only its constructor.
    affects_objects: bool = False
    #: The message for each abstract method that subclasses have to add or change.
    abstract_methods: dict[str, str] = field(default_factory=dict)
    #: The message for each special member that is new, and that only some uses of objects reach.
    special_members: dict[str, str] = field(default_factory=dict)
    #: The parameters whose default reads the same, but may have another value.
    defaults: set[str] = field(default_factory=set)
    #: The changed parameters of the functions to which it passes its `**kwargs`.
    forwarded: list[str] = field(default_factory=list)
    #: The full names of its former bases, if only `isinstance` and `except` notice their loss.
    lost_bases: list[str] = field(default_factory=list)


def declared_breaks(pair: SymbolPair) -> DeclaredBreaks:
    if pair.apis.old_target is pair.apis.new_target:  # A plan of deprecations has one version.
        return DeclaredBreaks()
    old, new = pair.old.definition, pair.new.definition
    if not (old and new) or any(import_changes(pair)):
        return _sorted_breaks(pair)
    known = _breaks_by_definitions(pair.apis)
    if (old, new) not in known:
        known[old, new] = _sorted_breaks(pair)
    return known[old, new]


@lru_cache(maxsize=1)
def _breaks_by_definitions(apis: ApiPair) -> dict[tuple[object, object], DeclaredBreaks]:
    """Return the cache for one comparison. A definition has many paths, and comparing is slow."""
    return {}


def _sorted_breaks(pair: SymbolPair) -> DeclaredBreaks:
    breaks = DeclaredBreaks()
    changes = [each for each in declaration_changes(pair) if each.kind.severity is Severity.ERROR]
    for change in (*changes, *_patches_of(pair)):
        name = change.subject
        if change.kind is kinds.ABSTRACT_METHOD_CHANGED:
            breaks.abstract_methods[name] = change.message
            if _is_checked_by_members(pair):
                breaks.of_every_use = breaks.of_every_use or change.message
        elif name in ("__len__", "__dataclass_fields__"):
            breaks.special_members[name] = change.message
        elif _is_about_a_default(change, pair):
            breaks.defaults.add(name)
            if all(each.name != name for each in pair.old.parameters):
                breaks.forwarded.append(name)
        elif change.receiver and _forwards_only_keywords(pair):
            breaks.forwarded.append(name)
        elif change.kind is kinds.BASE_REMOVED and _adds_no_members(name, pair):
            breaks.lost_bases.append(name)
        else:
            breaks.of_every_use = breaks.of_every_use or change.message
            is_constructor = change.receiver or "constructor" in name or "extra arguments" in name
            breaks.affects_objects |= not is_constructor
    return breaks


def _is_checked_by_members(pair: SymbolPair) -> bool:
    """Return whether a class is a protocol, which `isinstance` compares with an object."""
    cls = pair.old.definition
    return isinstance(cls, Class) and find_decorator(cls, "runtime_checkable") is not None


def _adds_no_members(base: str, pair: SymbolPair) -> bool:
    """Return whether a class got nothing from a base, apart from members that are compared."""
    is_exception = BaseException in getattr(getattr(builtins, base, None), "__mro__", ())
    return is_exception or base.startswith(f"{pair.apis.old.package}.")


def _is_about_a_default(change: DeclarationChanged, pair: SymbolPair) -> bool:
    if change.kind is not kinds.NOT_COMPARED or change.values[:1] != (change.subject,):
        return False
    if any(each.name == change.subject and each.default for each in pair.old.parameters):
        return True
    return _forwards_only_keywords(pair) and change.subject in pair.extra_arguments[0].by_name


def _forwards_only_keywords(pair: SymbolPair) -> bool:
    parameters = *pair.old.parameters, *pair.new.parameters
    return all(each.passing is not Passing.EXTRA_POSITIONS for each in parameters)


def _patches_of(pair: SymbolPair) -> list[DeclarationChanged]:
    """Return the changed statements that may patch a symbol's definition, or one of its bases."""
    patches, declaration = _patches(pair.apis), pair.declarations[0]
    if not (patches and declaration and pair.old.definition):
        return []
    definitions = [pair.old.definition, *(declaration.classes if pair.old.kind == "class" else ())]
    return [patches[each.name] for each in definitions if each.name in patches]


@lru_cache(maxsize=1)
def _patches(apis: ApiPair) -> dict[str, DeclarationChanged]:
    """Return the changed statements of modules, by each full name that they mention."""
    found = {}
    for change in effect_changes(apis):
        # A line stays with the decorators above it, since they may name what it patches.
        before, after = (set(_DECORATED_LINE.findall(text)) for text in change.texts or ("", ""))
        module = change.values[0]
        for word in re.findall(r"[\w.]+", "\n".join(before ^ after)):
            # A plain word may be a name of that module, as in `globals()["name"]`.
            name = word if "." in word else f"{module}.{word}"
            found[name] = found[name.removesuffix(".register")] = change
    return found
