"""Changes to a class as a whole: its bases, its options, and what subclasses must define."""

import ast
import builtins
from collections.abc import Iterator

from apidefgen.changes import kinds
from apidefgen.changes.declarations.change import DeclarationChanged, differences
from apidefgen.changes.pairs import ApiPair
from apidefgen.changes.wording import Where
from apidefgen.pysource.declarations import Declaration
from apidefgen.pysource.definitions import Class, External
from apidefgen.pysource.normalized import are_same
from apidefgen.pysource.signatures import signature_of

#: Bases whose only effects have rules of their own.
_PLAIN_BASES = {"abc.ABC", "typing.Generic", "typing.Protocol"}


def base_changes(apis: ApiPair, old: Declaration, new: Declaration) -> Iterator[DeclarationChanged]:
    before, after = _outside_bases(old), _outside_bases(new)
    lost = [name for name in before if name not in after]
    # A further kind of exception is harmless. Any other class may override what callers use.
    others = [name for name in after if name not in before and not _is_exception(name)]
    is_reordered = [name for name in after if name in before] != before and not lost
    if not are_same(old.computed_bases, new.computed_bases) or others or is_reordered:
        yield from _replaced_bases(old, new)
        lost = []
    lost = lost[:1]  # The others are usually its own bases.
    if _is_generic(old) and not _is_generic(new):
        lost.append("typing.Generic")
    for ancestor in old.classes[1:]:
        path = apis.old_paths.get(ancestor)
        if path and apis.new_symbol(path).definition not in (None, *new.classes):
            lost.append(".".join([apis.old.package, *path]))
    for name in lost:
        phrase, where = "it no longer inherits from {}", _edit_of_bases(old, new)
        yield DeclarationChanged(kinds.BASE_REMOVED, phrase, (name,), name, where)


def _replaced_bases(old: Declaration, new: Declaration) -> Iterator[DeclarationChanged]:
    """Yield the changes to the bases whose source is not read, such as those of other libraries."""
    before, after = (", ".join(each.unread_bases) for each in (old, new))
    if before == after and (
        changes := list(differences("its bases", old.computed_bases, new.computed_bases))
    ):
        yield from changes
        return
    texts = ", ".join(_outside_bases(old)), ", ".join(_outside_bases(new))
    values: tuple[str, ...]
    phrase, values = "it now inherits from {}, and not from {}", (after, before or "object")
    if before == after or not after:
        phrase, values = "it no longer inherits from {}", (texts[0],)
    change = DeclarationChanged(kinds.NOT_COMPARED, phrase, values, "bases", texts=texts)
    # Classes that switch to the same base share a finding.
    yield change._replace(where=_edit_of_bases(old, new), dependency=after)


def _outside_bases(declaration: Declaration) -> list[str]:
    """Return the ancestors that the package does not define, with those of the builtin ones."""
    assert isinstance(declaration.target, Class)
    names = []
    for each in declaration.package.ancestors(declaration.target):
        if isinstance(each, External) and each.name not in _PLAIN_BASES:
            inherited = getattr(getattr(builtins, each.name, None), "__mro__", ())[1:-1]
            names += [each.name, *(base.__name__ for base in inherited)]
    return list(dict.fromkeys(reversed(names)))[::-1]


def _is_generic(declaration: Declaration) -> bool:
    bases = (base for each in declaration.classes for base in each.node.bases)
    return any(isinstance(base, ast.Subscript) for base in bases)


def _is_exception(name: str) -> bool:
    return BaseException in getattr(getattr(builtins, name, None), "__mro__", ())


def _edit_of_bases(old: Declaration, new: Declaration) -> Where:
    """Return the nearest class whose own bases differ, so that its subclasses share one finding."""
    bases = {each.name: [one.name for one in old.package.bases(each)] for each in old.classes}
    edited = (
        each
        for each in new.classes
        if bases.get(each.name) != [one.name for one in new.package.bases(each)]
    )
    return Where(next(edited, new.classes[0]).location)


def class_changes(old: Declaration, new: Declaration) -> Iterator[DeclarationChanged]:
    if (frozen := new.dataclass_with("frozen")) and not old.dataclass_with("frozen"):
        phrase = "it is now frozen, so its fields cannot be assigned"
        yield DeclarationChanged(kinds.KIND_CHANGED, phrase, (), "frozen", Where(frozen.location))
    for option, ability in (("frozen", "hashed"), ("order", "ordered")):
        if (class_ := old.dataclass_with(option)) and not new.dataclass_with(option):
            phrase = f"its objects can no longer be {ability}"
            where = Where(class_.location, is_in_base=True)
            yield DeclarationChanged(kinds.KIND_CHANGED, phrase, (), option, where)
    before, after = old.enum_members, new.enum_members
    if [name for name in before if name in after] != [name for name in after if name in before]:
        yield DeclarationChanged(kinds.ENUM_VALUE_CHANGED, "its members are in another order")
    is_newly_enforced = new.enforces_abstract_methods and not old.enforces_abstract_methods
    for name, method in new.abstract_methods.items():
        kind, where = kinds.ABSTRACT_METHOD_CHANGED, Where(method.location)
        if name not in old.abstract_methods or is_newly_enforced:
            yield DeclarationChanged(kind, "subclasses must now define {}", (name,), name, where)
            continue
        was = signature_of(old.package, old.abstract_methods[name]).parameters
        now = signature_of(new.package, method).parameters
        if len(now) > len(was):
            added = next(each.name for each in now if each.name not in {one.name for one in was})
            phrase = "subclasses must now accept {} in {}"
            yield DeclarationChanged(kind, phrase, (added, name), name, where)
