"""Changes to a class as a whole: its bases, its options, and what subclasses must define."""

import ast
import builtins
from collections.abc import Iterator

from apidefgen.changes import kinds
from apidefgen.changes.declarations.change import DeclarationChanged, differences
from apidefgen.changes.names import overrides_outside
from apidefgen.changes.pairs import ApiPair, SymbolPair
from apidefgen.changes.wording import Where
from apidefgen.pysource.bodies import body_of
from apidefgen.pysource.declarations import Declaration
from apidefgen.pysource.definitions import Class, External, Function, find_decorator, last_name
from apidefgen.pysource.normalized import are_same, without_docstring
from apidefgen.pysource.signatures import signature_of

#: Bases whose only effects have rules of their own.
_PLAIN_BASES = {"abc.ABC", "typing.Generic", "typing.Protocol"}


def base_changes(apis: ApiPair, old: Declaration, new: Declaration) -> Iterator[DeclarationChanged]:
    before, after = _outside_bases(old), _outside_bases(new)
    lost = [name for name in before if name not in after]
    # A further base may override what callers use, or make another `except` catch the class.
    others = [name for name in after if name not in before]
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
    if not others and any(map(_is_exception, before)):
        yield from _gained_exceptions(apis, old, new)


def _gained_exceptions(
    apis: ApiPair, old: Declaration, new: Declaration
) -> Iterator[DeclarationChanged]:
    """Yield each new base of an exception that callers could catch before."""
    for cls, path in apis.old_paths.items():
        is_other = isinstance(cls, Class) and cls not in old.classes
        if is_other and apis.new_symbol(path).definition in new.classes[1:]:
            name, where = ".".join([apis.old.package, *path]), _edit_of_bases(old, new)
            phrase = "a handler for {} now catches it"
            yield DeclarationChanged(kinds.NOT_COMPARED, phrase, (name,), name, where)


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
    yield from _unsafe_additions(old, new)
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


def _unsafe_additions(old: Declaration, new: Declaration) -> Iterator[DeclarationChanged]:
    """Yield the new members that change what existing code does, under their special names."""
    before, after = (each.package.members(each.classes[0]) for each in (old, new))
    if "__len__" in after and not ("__len__" in before or "__bool__" in after):
        phrase, where = "it now has {}, so an empty object is false", after["__len__"].location
        yield DeclarationChanged(kinds.NOT_COMPARED, phrase, ("__len__",), "__len__", Where(where))
    added = [each for name, each in new.fields.items() if name not in old.fields]
    is_dataclass = any(find_decorator(each, "dataclass") for each in old.classes)
    if is_dataclass and added and list(new.fields)[: len(old.fields)] == list(old.fields):
        phrase = "its new field {} comes before those of subclasses, and is part of asdict()"
        values, where = (added[0].short_name,), added[0].location
        yield DeclarationChanged(
            kinds.NOT_COMPARED, phrase, values, "__dataclass_fields__", Where(where)
        )


def override_changes(old: Declaration, new: Declaration) -> Iterator[DeclarationChanged]:
    """Yield a change if a method or constructor is now the one that it used to override."""
    before, after = old.function, new.function
    if not (before and after and isinstance(before.parent, Class)):
        return
    ancestors = old.package.ancestors(before.parent)
    overridden = (
        each.members.get(before.short_name) for each in ancestors[1:] if isinstance(each, Class)
    )
    if not any(isinstance(each, Function) and each.path == after.path for each in overridden):
        return
    if not (_only_calls_super(before) or body_of(before).text == body_of(after).text):
        phrase, values = "it no longer overrides {}", (after.name,)
        where = Where(before.location, is_in_base=True)
        yield DeclarationChanged(kinds.NOT_COMPARED, phrase, values, "override", where)


def dropped_override(pair: SymbolPair) -> Iterator[DeclarationChanged]:
    """Yield a change if a removed method is now inherited from a class of another library."""
    method = pair.old.definition
    if not (isinstance(method, Function) and overrides_outside(pair.old, pair.apis.new)):
        return
    if not _only_calls_super(method):
        phrase, values = "it no longer overrides its base's {}", (method.short_name,)
        where = Where(method.location, is_in_base=True)
        yield DeclarationChanged(kinds.NOT_COMPARED, phrase, values, "override", where)


def _only_calls_super(method: Function) -> bool:
    """Return whether a method does nothing but pass its arguments to the one that it overrides."""
    match without_docstring(method.node.body):
        case [ast.Expr(ast.Call() as call) | ast.Return(ast.Call() as call)]:
            arguments = [*call.args, *(each.value for each in call.keywords)]
            values = (each.value if isinstance(each, ast.Starred) else each for each in arguments)
            is_same = last_name(call.func) == method.short_name
            return is_same and all(isinstance(each, ast.Name) for each in values)
    return False
