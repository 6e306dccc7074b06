"""Changes to what hand-written code declares, beyond its names and signatures.

A difference is either explained by one of the rules here, or reported as `not-compared`.
"""

import ast
from collections.abc import Iterator
from itertools import islice

from apidefgen.changes import kinds, signatures
from apidefgen.changes.declarations.change import (
    DeclarationChanged,
    default_difference,
    differences,
    parameter_place,
)
from apidefgen.changes.declarations.classes import (
    base_changes,
    class_changes,
    dropped_override,
    override_changes,
)
from apidefgen.changes.declarations.forwarding import forwarding_changes
from apidefgen.changes.declarations.lazy import lazy_import_changes
from apidefgen.changes.declarations.ops import library_changes, wrapped_op_changes
from apidefgen.changes.pairs import ApiPair, SymbolPair
from apidefgen.changes.text_diff import text_diff
from apidefgen.changes.wording import Where, Wording, sample_call
from apidefgen.pysource.bodies import body_of
from apidefgen.pysource.declarations import PLAIN_FUNCTION, Declaration
from apidefgen.pysource.definitions import Class, Definition, External, Function, Module, Value
from apidefgen.pysource.effects import (
    Effect,
    effects_of,
    is_imported_by_its_parent,
    is_imported_with_its_parent,
)
from apidefgen.pysource.import_order import lost_imports
from apidefgen.pysource.normalized import Code, are_same, without_marks
from apidefgen.pysource.package import Package, Target
from apidefgen.report.markdown import code
from apidefgen.rules import Severity

__all__ = [
    "DeclarationChanged",
    "breaks_callers",
    "declaration_changes",
    "effect_changes",
    "import_changes",
    "module_changes",
    "release_note",
    "wording",
]

_MAX_VALUE_LENGTH = 60


def breaks_callers(change: DeclarationChanged) -> bool:
    """Return whether a change is known to make working code fail or behave differently."""
    return change.kind.severity is Severity.ERROR and change.kind is not kinds.NOT_COMPARED


def declaration_changes(pair: SymbolPair) -> Iterator[DeclarationChanged]:
    """Yield the differences between two declarations of a name that both versions have."""
    if pair.old.names and not pair.new.names:
        yield from dropped_override(pair)
        return
    old, new = pair.declarations
    if not (pair.old.names and (old or new)):
        return
    if not (old and new):
        yield from _generated_or_not(old, new)
        return
    if unreadable := _unreadable_change(pair, old, new):
        yield unreadable
        return
    if _is_retargeted(old, new):
        phrase, names = "it now refers to {}, not {}", (new.target.name, old.target.name)
        yield DeclarationChanged(kinds.DEFINITION_REPLACED, phrase, names)
    else:
        yield from override_changes(old, new)
    if old.call_style != new.call_style:
        phrase = f"it was {old.call_style}, and is now {new.call_style}"
        yield DeclarationChanged(kinds.KIND_CHANGED, phrase)
    yield from _value_changes(pair, old, new)
    yield from wrapped_op_changes(pair)
    if isinstance(old.target, Class) and isinstance(new.target, Class):
        yield from base_changes(pair.apis, old, new)
        yield from class_changes(old, new)
    yield from _default_changes(pair, old, new)
    yield from forwarding_changes(pair)
    yield from _annotation_changes(pair, old, new)
    yield from import_changes(pair)
    if old.own_deprecator and new.own_deprecator:
        yield from differences("its decorators", [old.own_deprecator], [new.own_deprecator])
    for label in old.parts | new.parts:
        yield from differences(label, old.parts.get(label, []), new.parts.get(label, []))


def import_changes(pair: SymbolPair) -> Iterator[DeclarationChanged]:
    """Yield a change if the imports that lead to a name differ in a way that was not followed."""
    old, new = pair.declarations
    if not (old and new):
        return
    if not isinstance(new.target, External):  # Otherwise its value includes them.
        yield from differences("its import", old.imports, new.imports)
    before, after = old.target, new.target
    if not (isinstance(before, Module) and isinstance(after, Module) and after.name == new.name):
        return
    was_imported = is_imported_by_its_parent(old.package, before)
    if was_imported and not is_imported_with_its_parent(new.package, after):
        yield DeclarationChanged(kinds.KIND_CHANGED, "importing its package no longer imports it")


def module_changes(apis: ApiPair) -> Iterator[DeclarationChanged]:
    """Yield the changes to the names that modules make at run time, which have no symbols."""
    yield from effect_changes(apis)
    yield from lazy_import_changes(apis)
    yield from library_changes(apis)


def effect_changes(apis: ApiPair) -> Iterator[DeclarationChanged]:
    """Yield a change for each module whose statements may now define or patch other names."""
    old, new = apis.normalizers
    if not (old and new):
        return
    for name, location in dict(lost_imports(old.package, new.package)).items():
        phrase = "the package still imports {}, whose source is gone"
        yield DeclarationChanged(kinds.NOT_COMPARED, phrase, (name,), name, Where(location))
    before, after = ({m.path: m for m in side.package.modules.values()} for side in (old, new))
    for path in sorted(before | after):
        is_in_both = path in before and path in after
        old_effects, new_effects = (
            [each for each in effects_of(side, module) if is_in_both or not each.is_local]
            if module
            else []
            for side, module in ((old, before.get(path)), (new, after.get(path)))
        )
        for change in _effect_differences(old_effects, new_effects):
            phrase = "code in {} that can define or replace names has changed"
            module_name = (after.get(path) or before[path]).name
            yield change._replace(phrase=phrase, values=(module_name,), subject=path, dependency="")


def _effect_differences(old: list[Effect], new: list[Effect]) -> Iterator[DeclarationChanged]:
    """Yield at most one change, unless the only difference is that more is registered."""
    before = [each.code for each in old]
    known = [
        each.code for each in new if not each.is_registration or any(map(each.code.is_same, before))
    ]
    if not are_same(before, known):
        yield from islice(differences("code", before, [each.code for each in new]), 1)


def _generated_or_not(
    old: Declaration | None, new: Declaration | None
) -> Iterator[DeclarationChanged]:
    """Compare hand-written code with the op's function that it replaces, or that replaces it."""
    own = old or new
    assert own
    if not isinstance(own.target, Function | Class):
        phrase = f"its value {'was' if old else 'is now'} only known at run time"
        yield DeclarationChanged(kinds.NOT_COMPARED, phrase, subject="definition")
    elif own.call_style != PLAIN_FUNCTION:
        phrase = f"it is {'no longer' if old else 'now'} {own.call_style}"
        yield DeclarationChanged(kinds.KIND_CHANGED, phrase)
    for label, part in own.parts.items():
        yield from differences(label, part if old else [], part if new else [])


def _unreadable_change(
    pair: SymbolPair, old: Declaration, new: Declaration
) -> DeclarationChanged | None:
    """Return a change if a name now comes from elsewhere, and one of the two cannot be read."""
    if isinstance(old.target, Value) and isinstance(new.target, Value):
        return None
    has_no_source = pair.old.definition is None or pair.new.definition is None
    if not (has_no_source or "unknown" in (pair.old.kind, pair.new.kind)):
        return None
    before, after = map(_origin, (old, new))
    if before == after or (old.value and new.value and old.value.is_same(new.value)):
        return None
    if old.is_plain_data and new.is_plain_data:
        return _value_changed(kinds.VALUE_CHANGED, before, after)
    phrase = "its definition has changed"
    change = DeclarationChanged(kinds.NOT_COMPARED, phrase, (), "definition", texts=(before, after))
    if old.value and new.value:
        change = next(differences("its definition", [old.value], [new.value]), change)
    if change.dependency == new.name:
        return change._replace(phrase=phrase, values=())
    return change


def _origin(declaration: Declaration) -> str:
    """Return what a name refers to, as code."""
    target = declaration.target
    if declaration.value:
        return declaration.value.full_text
    if isinstance(target, Function | Class):
        return declaration.normalizer.code(target.parent, [target.node], target.short_name).text
    return target.name


def _is_retargeted(old: Declaration, new: Declaration) -> bool:
    """Return whether a name now leads to another definition, while the old one is still there."""
    before, after = old.target, new.target
    if isinstance(before, Value) or before.name == after.name:
        return False
    # A new definition in the name's own module or class is like an edit of the body.
    is_imported = isinstance(after, Function) and after.parent is after.module
    is_imported = is_imported and not new.name.startswith(f"{after.name.rpartition('.')[0]}.")
    if not (_defines(new.package, before) and (is_imported or _defines(old.package, after))):
        return False
    if isinstance(before, Function) and isinstance(after, Function):
        return body_of(before).text != body_of(after).text
    return True


def _defines(package: Package, target: Target) -> bool:
    """Return whether a package has its own version of another version's definition."""
    found = package.find(target.name)
    return isinstance(found, Definition | Module) and found.name == target.name


def _value_changes(
    pair: SymbolPair, old: Declaration, new: Declaration
) -> Iterator[DeclarationChanged]:
    if old.value and isinstance(old.target, Value) and isinstance(old.target.parent, Class):
        is_instance_attribute = getattr(new.target, "is_instance_attribute", False)
        if is_instance_attribute or pair.new.kind == "property":
            phrase = "it can now be read only from an instance, and not from the class"
            yield DeclarationChanged(kinds.KIND_CHANGED, phrase)
    if not (old.value and new.value) or old.value.is_same(new.value):
        return
    if all(
        isinstance(each.target, Value) and each.package.is_op_library(each.target)
        for each in (old, new)
    ):
        return  # The ops are compared by themselves.
    if old.is_enum_member:
        yield _value_changed(kinds.ENUM_VALUE_CHANGED, old.value.full_text, new.value.full_text)
    elif not (old.is_plain_data and new.is_plain_data) or _has_changed_code(old.value, new.value):
        yield from differences("its value", [old.value], [new.value])
    elif not pair.new.names[0].function.startswith("__"):
        yield _value_changed(kinds.VALUE_CHANGED, old.value.full_text, new.value.full_text)


def _has_changed_code(old: Code, new: Code) -> bool:
    """Return whether data with functions in it has lost an entry, or one of them has changed."""
    package, (before, after) = old.normalizer.package, map(_leaves, (old, new))
    named = (package.find(each) for each in before if each.startswith(f"{package.name}."))
    if not before <= after and any(isinstance(each, Function) for each in named):
        return True
    changed = (
        name for name, text in old.definitions.items() if text != new.definitions.get(name, text)
    )
    return any(isinstance(new.normalizer.package.find(name), Function | Class) for name in changed)


def _leaves(data: Code) -> set[str]:
    """Return the names and strings in some code."""
    nodes = [node for tree in data.trees for node in ast.walk(tree)]
    names = {without_marks(node.id) for node in nodes if isinstance(node, ast.Name)}
    strings = (getattr(node, "value", None) for node in nodes)
    return names | {repr(each) for each in strings if isinstance(each, str)}


def _value_changed(kind: kinds.Kind, before: str, after: str) -> DeclarationChanged:
    if "\n" in before + after or max(len(before), len(after)) > _MAX_VALUE_LENGTH:
        return DeclarationChanged(kind, "its value has changed", texts=(before, after))
    return DeclarationChanged(kind, "its value is now {}, not {}", (after, before))


def _default_changes(
    pair: SymbolPair, old: Declaration, new: Declaration
) -> Iterator[DeclarationChanged]:
    """Yield a change for each default that reads the same, but may have another value."""
    for before in pair.old.parameters:
        after = pair.successors.get(before.name)
        if after and before.default and before.default == after.default:
            codes = old.defaults.get(before.name), new.defaults.get(after.name)
            if codes[0] and codes[1]:
                yield from default_difference(before.name, codes[0], codes[1])


def _annotation_changes(
    pair: SymbolPair, old: Declaration, new: Declaration
) -> Iterator[DeclarationChanged]:
    """Yield the annotations that differ. One that is new or gone changes nothing that was known."""
    for name, before in old.annotations.items():
        successor = pair.successors.get(name)
        after = new.annotations.get(successor.name if successor else name)
        if after and not before.is_same(after):
            types = after.written, before.written
            if name:
                phrase = "the type of {} is now {}, not {}"
                where = parameter_place(name, new)
                yield DeclarationChanged(
                    kinds.ANNOTATION_CHANGED, phrase, (name, *types), name, where
                )
            else:
                phrase = f"its {'return ' if pair.new.signature else ''}type is now {{}}, not {{}}"
                yield DeclarationChanged(kinds.ANNOTATION_CHANGED, phrase, types)


def wording(change: DeclarationChanged, pair: SymbolPair) -> Wording:
    """Describe a change of a declaration for its reviewer."""
    return Wording(
        change.kind,
        change.where or Where(pair.new.defined_at or pair.new.names[0].location),
        change.message,
        change.subject,
        _broken_call(change, pair),
        suggestion=signatures.HAND_WRITTEN_ADVICE.get(change.kind, ""),
        text_diff=text_diff(*change.texts, by_lines=True) if change.texts else None,
    )


def _broken_call(change: DeclarationChanged, pair: SymbolPair) -> str:
    """Return code that a change breaks, or "" if the simplest use will do."""
    if change.kind is kinds.ABSTRACT_METHOD_CHANGED:
        return f"class Mine({pair.title}): ..."
    if change.kind is kinds.BASE_REMOVED:
        return f"issubclass({pair.title}, {change.subject})"
    call = sample_call(pair)
    if change.kind is kinds.PARAMETER_REMOVED:
        return f"{call[:-1]}{'' if call.endswith('()') else ', '}{change.subject}=...)"
    return ""


def release_note(change: DeclarationChanged) -> str:
    """Describe a change of a declaration for its users."""
    note = change.phrase.format(*map(code, change.values))
    return f"{note[0].upper()}{note[1:]}."
