"""Changes to what hand-written code declares, beyond its names and signatures.

A difference is either explained by one of the rules here, or reported as `not-compared`.
"""

import ast
import builtins
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from apidefgen.changes import kinds, signatures
from apidefgen.changes.pairs import ApiPair, SymbolPair
from apidefgen.changes.text_diff import text_diff
from apidefgen.changes.wording import Where, Wording, sample_call
from apidefgen.diagnostics import quoted
from apidefgen.pysource.bodies import ExtraArguments, Received, body_of
from apidefgen.pysource.declarations import Declaration
from apidefgen.pysource.definitions import Class, Definition, External, Function, Module, Value
from apidefgen.pysource.effects import effects_of
from apidefgen.pysource.normalized import Code, are_same
from apidefgen.pysource.package import LibraryFunction, Target
from apidefgen.pysource.signatures import signature_of
from apidefgen.report.markdown import code
from apidefgen.rules import Severity
from apidefgen.source import Location
from apidefgen.targets.api import Api

#: Bases whose only effects have rules of their own.
_PLAIN_BASES = {"abc.ABC", "typing.Generic", "typing.Protocol"}
_MAX_VALUE_LENGTH = 60


class DeclarationChanged(NamedTuple):
    """One difference between two declarations of a name."""

    kind: kinds.Kind
    #: What changed, with `{}` for each of `values`. Review and the release notes both say this.
    phrase: str
    values: tuple[str, ...] = ()
    subject: str = ""
    #: The edit, if that is not the definition of the name.
    where: Where | None = None
    #: The old and new code, if no rule explains the difference.
    texts: tuple[str, str] | None = None
    #: The function whose parameter it is about, if `**kwargs` passes the argument on to that.
    receiver: Function | None = None
    #: The full name of the definition that changed, if the name's own code only uses it.
    dependency: str = ""

    @property
    def message(self) -> str:
        """Return the phrase as plain text."""
        return self.phrase.format(*map(quoted, self.values))


def breaks_callers(change: DeclarationChanged) -> bool:
    """Return whether a change is known to make working code fail or behave differently."""
    return change.kind.severity is Severity.ERROR and change.kind is not kinds.NOT_COMPARED


def declaration_changes(pair: SymbolPair) -> Iterator[DeclarationChanged]:
    """Yield the differences between two declarations of a name that both versions have."""
    old, new = pair.declarations
    if not (pair.old.names and pair.new.names and (old or new)):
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
    if old.call_style != new.call_style:
        phrase = f"it was {old.call_style}, and is now {new.call_style}"
        yield DeclarationChanged(kinds.KIND_CHANGED, phrase)
    yield from _value_changes(pair, old, new)
    if isinstance(old.target, Class) and isinstance(new.target, Class):
        yield from _base_changes(pair.apis, old, new)
        yield from _class_changes(old, new)
    yield from _default_changes(pair, old, new)
    yield from _forwarding_changes(pair)
    yield from _annotation_changes(pair, old, new)
    yield from import_changes(pair)
    for label in old.parts | new.parts:
        yield from _differences(label, old.parts.get(label, []), new.parts.get(label, []))


def import_changes(pair: SymbolPair) -> Iterator[DeclarationChanged]:
    """Yield a change if the imports that lead to a name differ in a way that was not followed."""
    old, new = pair.declarations
    if old and new:
        yield from _differences("its import", old.imports, new.imports)


def effect_changes(apis: ApiPair) -> Iterator[DeclarationChanged]:
    """Yield a change for each module whose statements may now define or patch other names."""
    old, new = apis.normalizers
    if not (old and new):
        return
    before, after = ({m.path: m for m in side.package.modules.values()} for side in (old, new))
    for path in sorted(before | after):
        is_in_both = path in before and path in after
        old_code, new_code = (
            [each.code for each in effects_of(side, module) if is_in_both or not each.is_local]
            if module
            else []
            for side, module in ((old, before.get(path)), (new, after.get(path)))
        )
        for change in _differences("code", old_code, new_code):
            phrase = "code in {} that can define or replace names has changed"
            module_name = (after.get(path) or before[path]).name
            yield change._replace(phrase=phrase, values=(module_name,), subject=path, dependency="")


def _differences(
    label: str, old: Sequence[Code], new: Sequence[Code]
) -> Iterator[DeclarationChanged]:
    """Yield `not-compared` changes, unless the two lists of code mean the same.

    `label` says what the code is, as in "its decorators".
    """
    if are_same(old, new):
        return
    kind, subject = kinds.NOT_COMPARED, label.removeprefix("its ")
    if [each.text for each in old] == [each.text for each in new]:
        if changes := list(_dependency_changes(old, new)):
            yield from changes
            return
    gone = [each for each in old if not any(map(each.is_same, new))]
    added = [each for each in new if not any(map(each.is_same, old))]
    where = Where(gone[0].location, is_in_base=True) if gone else None
    where = Where(added[0].location) if added else where
    values: tuple[str, ...] = ()
    if label.endswith("decorators") and len(gone) + len(added) == 1:
        owner = "its constructor" if "constructor" in label else "it"
        phrase = f"{owner} {'now has' if added else 'no longer has'} the decorator {{}}"
        values = ("@" + _as_written((added or gone)[0]).partition("(")[0],)
    elif subject.startswith("_"):
        phrase = f"its special member {{}} {'has changed' if old and new else 'is new' if new else 'is gone'}"
        values = (subject,)
    else:
        phrase = f"{label} ha{'ve' if label.endswith('s') else 's'} changed"
    before, after = ("\n".join(each.full_text for each in side) for side in (old, new))
    yield DeclarationChanged(kind, phrase, values, subject, where, (before, after))


def _dependency_changes(old: Sequence[Code], new: Sequence[Code]) -> Iterator[DeclarationChanged]:
    """Yield a change for each definition that both versions of some code use, and that differs."""
    before = {name: text for each in old for name, text in each.definitions.items()}
    after = {name: text for each in new for name, text in each.definitions.items()}
    for name in before:
        if before[name] != after.get(name, before[name]):
            found = new[0].normalizer.package.find(name)
            where = Where(found.location if isinstance(found, Definition) else new[0].location)
            phrase, texts = "it depends on {}, which has changed", (before[name], after[name])
            yield DeclarationChanged(
                kinds.NOT_COMPARED, phrase, (name,), name, where, texts, dependency=name
            )


def _as_written(code: Code) -> str:
    return ast.unparse(code.nodes[0])


def _generated_or_not(
    old: Declaration | None, new: Declaration | None
) -> Iterator[DeclarationChanged]:
    """Compare hand-written code with the op's function that it replaces, or that replaces it."""
    own = old or new
    assert own
    if not isinstance(own.target, Function | Class):
        phrase = f"its value {'was' if old else 'is now'} only known at run time"
        yield DeclarationChanged(kinds.NOT_COMPARED, phrase, subject="definition")
    elif own.call_style != "a plain function":
        phrase = f"it is {'no longer' if old else 'now'} {own.call_style}"
        yield DeclarationChanged(kinds.KIND_CHANGED, phrase)
    for label, part in own.parts.items():
        yield from _differences(label, part if old else [], part if new else [])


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
    if before == after:
        return None
    if old.is_plain_data and new.is_plain_data:
        return _value_changed(kinds.VALUE_CHANGED, before, after)
    phrase = "its definition has changed"
    return DeclarationChanged(kinds.NOT_COMPARED, phrase, (), "definition", texts=(before, after))


def _origin(declaration: Declaration) -> str:
    """Return what a name refers to, as code."""
    target = declaration.target
    if declaration.value:
        return declaration.value.full_text
    if isinstance(target, Function | Class):
        return declaration.normalizer.code(target.parent, [target.node], target.short_name).text
    # A name that its own module makes at run time. The module's effects are compared.
    is_dynamic = target.name.startswith(f"{declaration.package.name}.")
    return target.name.removeprefix(declaration.package.name) if is_dynamic else target.name


def _is_retargeted(old: Declaration, new: Declaration) -> bool:
    """Return whether a name has switched between two definitions that both versions have."""
    before, after = old.target, new.target
    if isinstance(before, Value) or before.name == after.name:
        return False
    for package, target in ((new.package, before), (old.package, after)):
        found = package.find(target.name)
        if not isinstance(found, Definition | Module) or found.name != target.name:
            return False
    if isinstance(before, Function) and isinstance(after, Function):
        return body_of(before).text != body_of(after).text
    return True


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
    if old.is_enum_member:
        yield _value_changed(kinds.ENUM_VALUE_CHANGED, old.value.full_text, new.value.full_text)
    elif not (old.is_plain_data and new.is_plain_data):
        yield from _differences("its value", [old.value], [new.value])
    elif not pair.new.names[0].function.startswith("__"):
        yield _value_changed(kinds.VALUE_CHANGED, old.value.full_text, new.value.full_text)


def _value_changed(kind: kinds.Kind, before: str, after: str) -> DeclarationChanged:
    if "\n" in before + after or max(len(before), len(after)) > _MAX_VALUE_LENGTH:
        return DeclarationChanged(kind, "its value has changed", texts=(before, after))
    return DeclarationChanged(kind, "its value is now {}, not {}", (after, before))


def _base_changes(
    apis: ApiPair, old: Declaration, new: Declaration
) -> Iterator[DeclarationChanged]:
    before, after = _outside_bases(old), _outside_bases(new)
    lost = [name for name in before if name not in after]
    # A further kind of exception is harmless. Any other class may override what callers use.
    others = [name for name in after if name not in before and not _is_exception(name)]
    is_reordered = [name for name in after if name in before] != before and not lost
    if not are_same(old.computed_bases, new.computed_bases) or others or is_reordered:
        yield from _replaced_bases(old, new)
        lost = []
    lost = lost[:1]  # The others are usually its own bases.
    for ancestor in old.classes[1:]:
        path = apis.old_paths.get(ancestor)
        if path and apis.new_symbol(path).definition not in (None, *new.classes):
            lost.append(".".join([apis.old.package, *path]))
    for name in lost:
        phrase, where = "it no longer inherits from {}", _edit_of_bases(old, new)
        yield DeclarationChanged(kinds.BASE_REMOVED, phrase, (name,), name, where)


def _replaced_bases(old: Declaration, new: Declaration) -> Iterator[DeclarationChanged]:
    """Yield the changes to the bases whose source is not read, such as those of other libraries."""
    before, after = (", ".join(map(ast.unparse, each.unread_bases)) for each in (old, new))
    if before == after and (
        changes := list(_differences("its bases", old.computed_bases, new.computed_bases))
    ):
        yield from changes
        return
    texts = ", ".join(_outside_bases(old)), ", ".join(_outside_bases(new))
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


def _class_changes(old: Declaration, new: Declaration) -> Iterator[DeclarationChanged]:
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
    for name, method in new.abstract_methods.items():
        kind, where = kinds.ABSTRACT_METHOD_CHANGED, Where(method.location)
        if name not in old.abstract_methods:
            yield DeclarationChanged(kind, "subclasses must now define {}", (name,), name, where)
            continue
        was = signature_of(old.package, old.abstract_methods[name]).parameters
        now = signature_of(new.package, method).parameters
        if len(now) > len(was):
            added = next(each.name for each in now if each.name not in {one.name for one in was})
            phrase = "subclasses must now accept {} in {}"
            yield DeclarationChanged(kind, phrase, (added, name), name, where)


def _default_changes(
    pair: SymbolPair, old: Declaration, new: Declaration
) -> Iterator[DeclarationChanged]:
    """Yield a change for each default that reads the same, but may have another value."""
    for before in pair.old.parameters:
        after = pair.successors.get(before.name)
        if after and before.default and before.default == after.default:
            codes = old.defaults.get(before.name), new.defaults.get(after.name)
            if codes[0] and codes[1]:
                yield from _default_difference(before.name, codes[0], codes[1])


def _default_difference(name: str, old: Code, new: Code) -> Iterator[DeclarationChanged]:
    for change in _differences("the default", [old], [new]):
        cause = "depends on {}, which has changed" if change.dependency else "has changed"
        phrase = f"the default of {{}} {cause}"
        yield change._replace(phrase=phrase, values=(name, *change.values), subject=name)


def _forwarding_changes(pair: SymbolPair) -> Iterator[DeclarationChanged]:
    """Yield the changes to the arguments that `*args` and `**kwargs` pass on to other functions."""
    if not any(each.passing.is_variadic for each in pair.old.parameters):
        return
    if any(p.passing.is_variadic and p.name not in pair.successors for p in pair.old.parameters):
        return  # That is a break of its own.
    old, new = pair.extra_arguments
    assert pair.declarations[1]
    own = {each.name: Received(each, pair.declarations[1]) for each in pair.new.parameters}
    for name, before in old.by_name.items():
        if name not in old.read | new.read:
            yield from _received_changes(before, own.get(name) or new.by_name.get(name))
    after_by_position = dict(enumerate(new.by_position))
    for at, before in enumerate(old.by_position):
        after = after_by_position.get(at)
        is_same = after and after.parameter.name == before.parameter.name
        if not is_same or before.parameter.name not in old.by_name:
            yield from _received_changes(before, after if is_same else None)
    known = {each.parameter.name for each in (*old.by_name.values(), *old.by_position)}
    known |= {each.name for each in pair.old.parameters} | new.read
    for parameter, receiver in {e.parameter.name: e for e in _all_received(new)}.values():
        if parameter.is_required and parameter.name not in known:
            phrase, where = "it has a new required parameter, {}", _place(parameter.name, receiver)
            kind, name = kinds.REQUIRED_PARAMETER_ADDED, parameter.name
            yield DeclarationChanged(kind, phrase, (name,), name, where, receiver=receiver.function)
    yield from _differences("the receiver of its extra arguments", old.unknown, new.unknown)
    yield from _op_receiver_changes(pair, old, new)


def _all_received(arguments: ExtraArguments) -> list[Received]:
    return [*arguments.by_name.values(), *arguments.by_position]


def _place(parameter: str, declaration: Declaration, *, is_old: bool = False) -> Where | None:
    location: Location | None = declaration.location_of(parameter)
    return Where(location, is_old) if location else None


def _received_changes(old: Received, new: Received | None) -> Iterator[DeclarationChanged]:
    name, was = old.parameter.name, old.parameter.default
    if new is None:
        phrase = "it can no longer pass {} on to {}"
        values, where = (name, old.receiver.name), _place(name, old.receiver, is_old=True)
        yield DeclarationChanged(
            kinds.PARAMETER_REMOVED, phrase, values, name, where, receiver=old.receiver.function
        )
        return
    before, after = old.receiver.defaults.get(name), new.receiver.defaults.get(name)
    if not before or (after and before.is_same(after)):
        return
    now, where = new.parameter.default, _place(name, new.receiver)
    if after and was == now:
        yield from _default_difference(name, before, after)
        return
    kind, phrase = kinds.DEFAULT_CHANGED, "the default of {} is now {}, not {}"
    if not now:
        kind, phrase = kinds.DEFAULT_REMOVED, "{} is now required"
    yield DeclarationChanged(
        kind, phrase, (name, now, was), name, where, receiver=new.receiver.function
    )


def _op_receiver_changes(
    pair: SymbolPair, old: ExtraArguments, new: ExtraArguments
) -> Iterator[DeclarationChanged]:
    """Yield a change for each op that gets the extra arguments, and no longer takes the same."""
    apis = pair.apis
    kept = {_op_name(apis.new, each) for each in new.others}
    for name in sorted({_op_name(apis.old, each) for each in old.others} & kept - {""}):
        functions = apis.op_pair(name).as_if_public()
        changes = signatures.signature_changes(functions)
        if any(signatures.breaks_callers(change, functions) for change in changes):
            phrase = "it passes its extra arguments to the op {}, whose parameters have changed"
            texts = apis.old.brief(functions.old), apis.new.brief(functions.new)
            yield DeclarationChanged(kinds.NOT_COMPARED, phrase, (name,), name, texts=texts)


def _op_name(api: Api, target: Target) -> str:
    """Return the graph name of the op whose function a target is, or ""."""
    if isinstance(target, LibraryFunction):
        wanted = target.name.replace("_", "").lower()
        return next((op for op in api.ops if op.translate({95: "", 62: ""}).lower() == wanted), "")
    path = tuple(target.name.removeprefix(f"{api.package}.").split("."))
    symbol = api.by_path.get(path)
    return symbol.resolved.name if symbol and symbol.resolved else ""


def _annotation_changes(
    pair: SymbolPair, old: Declaration, new: Declaration
) -> Iterator[DeclarationChanged]:
    """Yield the annotations that differ. One that is new or gone changes nothing that was known."""
    for name, before in old.annotations.items():
        successor = pair.successors.get(name)
        after = new.annotations.get(successor.name if successor else name)
        if after and before.written != after.written and before.meaning != after.meaning:
            types = after.written, before.written
            if name:
                phrase = "the type of {} is now {}, not {}"
                where = _place(name, new)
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
