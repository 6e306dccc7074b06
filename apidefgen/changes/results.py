"""Changes to the private classes whose objects a public function returns."""

from collections.abc import Callable, Iterator

from apidefgen.changes import kinds
from apidefgen.changes.declarations import DeclarationChanged
from apidefgen.changes.pairs import ABSENT, SymbolPair
from apidefgen.pysource.declarations import Declaration
from apidefgen.pysource.definitions import CALL, Class, Function, reference_to
from apidefgen.pysource.package import Instance
from apidefgen.targets.api import Api, Symbol


def result_changes(
    pair: SymbolPair, is_broken: Callable[[SymbolPair], bool]
) -> Iterator[DeclarationChanged]:
    """Yield a change for each such class that lost a member, or has one that `is_broken`."""
    old, new = pair.declarations
    if not (old and new):
        return
    before = [each for each in _returned_classes(old) if each not in old.normalizer.public]
    after = {each.short_name: each for each in _returned_classes(new)} if before else {}
    for cls in before:
        is_replaced = len(before) == len(after) == 1
        successor = next(iter(after.values())) if is_replaced else after.get(cls.short_name)
        if successor is None or _source(old, cls) == _source(new, successor):
            continue
        members = _symbol(pair.apis.new, successor).members
        for name, member in _symbol(pair.apis.old, cls).members.items():
            both = SymbolPair(pair.apis, member, members.get(name, ABSENT))
            if both.new is ABSENT or is_broken(both.with_former_names()):
                phrase = "it may return a {}, whose {} "
                phrase += "is gone" if both.new is ABSENT else "has changed"
                values, subject = (cls.short_name, name), f"{cls.short_name}.{name}"
                yield DeclarationChanged(
                    kinds.NOT_COMPARED, phrase, values, subject, dependency=f"{cls.name}.{name}"
                )


def _returned_classes(declaration: Declaration) -> list[Class]:
    function, package = declaration.target, declaration.package
    if not isinstance(function, Function):
        return []
    reference = reference_to(function) if function.is_property else (*reference_to(function), CALL)
    results = package.evaluate(package.objects(reference))
    return [each.class_ for each in results if isinstance(each, Instance)]


def _source(declaration: Declaration, cls: Class) -> list[str | None]:
    """Return the text of the files that define a class and its bases."""
    ancestors = declaration.package.ancestors(cls)
    return [each.module.source.text for each in ancestors if isinstance(each, Class)]


def _symbol(api: Api, cls: Class) -> Symbol:
    assert api.code
    return api.code.importable.get(tuple(cls.path.split(".")), ABSENT)
