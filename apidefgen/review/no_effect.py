"""Reports the edits that leave the API unchanged, and says why they do."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from os.path import basename
from typing import NamedTuple

from apidefgen.changes import kinds
from apidefgen.changes.compare import Changes
from apidefgen.changes.finding import Finding
from apidefgen.changes.pairs import ApiPair, SymbolPair
from apidefgen.changes.wording import Where, Wording, is_in_base, is_in_head
from apidefgen.load.inputs import LayerFile
from apidefgen.model import Assignment, Field, FieldKey, Visibility
from apidefgen.source import Location
from apidefgen.targets.api import Api, Symbol
from apidefgen.targets.origins import show


class _Reason(NamedTuple):
    """Why an edit has no effect."""

    text: str
    #: The assignment that masks the edit, if there is one.
    location: Location | None = None


class _FileName(NamedTuple):
    """What identifies a layer's file in two copies of a project."""

    layer: str
    name: str


def ineffective_edits(changes: Changes, findings: Sequence[Finding]) -> list[Finding]:
    """Return a note for each edited field or file that changes no target's API."""
    notes: dict[tuple[str | None, str, Location], Finding] = {}
    changed_ops = {finding.op for finding in findings}
    for apis in changes.api_pairs:
        # Targets share layers, so an edit that does nothing here may have changed another target.
        elsewhere = {each.op for each in findings if each.pair and each.pair.apis is not apis}
        here = {each.op for each in findings if each.pair and each.pair.apis is apis}
        for name, pair in apis.edited_ops.items():
            if pair.old.is_selected and pair.new.is_selected and name not in elsewhere - here:
                for note in _ineffective_assignments(pair, has_findings=name in changed_ops):
                    notes.setdefault((name, note.subject, note.location), note)
    found = list(notes.values())
    for apis in changes.api_pairs:
        found += _ineffective_files(apis, changed_ops | {note.op for note in found})
    return list(dict.fromkeys(found))


def _ineffective_assignments(pair: SymbolPair, *, has_findings: bool) -> Iterator[Finding]:
    """Yield a note for each assignment that was added to an op or removed, and changed nothing."""
    apis = pair.apis
    removed = (each for each in pair.old_op.assignments if not is_in_head(pair, each))
    added = (each for each in pair.new_op.assignments if not is_in_base(pair, each))
    edits = {each.key: (each, True) for each in removed} | {
        each.key: (each, False) for each in added
    }
    is_renamed = [name.path for name in pair.old.names] != [name.path for name in pair.new.names]
    for key, (assignment, is_removed) in edits.items():
        if key.member and pair.op_defs.successors.get(key.member) != key.member:
            continue
        reason = _why_no_effect(pair, assignment, is_removed)
        if not (reason or has_findings or is_renamed):
            reason = _Reason("callers see the same")
        if reason:
            layer = (apis.old if is_removed else apis.new).origin(assignment.layer)
            edit = f"{'removing' if is_removed else 'setting'} {key} in {layer}"
            note = Finding.of(
                Wording(
                    kinds.NO_EFFECT,
                    Where(assignment.location, is_in_base=is_removed),
                    f"{edit} has no effect: {reason.text}",
                    str(key),
                    other_location=reason.location,
                ),
                pair.title,
            )
            yield replace(note, before=apis.old.brief(pair.old), after=apis.new.brief(pair.new))


def _why_no_effect(pair: SymbolPair, edited: Assignment, is_removed: bool) -> _Reason | None:
    old, new, key = pair.old_op, pair.new_op, edited.key
    if key.field.is_additive or key == FieldKey(Field.DESCRIPTION):
        is_same = old.written_description == new.written_description
    else:
        is_same = old.final(*key).value == new.final(*key).value
    if is_same:
        base, head = (pair.apis.old, old), (pair.apis.new, new)
        (api, op), (other_api, other_op) = (base, head) if is_removed else (head, base)
        if mask := op.overridden_by(edited):
            return _Reason(f"{api.origin(mask.layer)} masks it", mask.location)
        if key.field.is_additive:
            return _Reason("the description is the same")
        source = other_api.origin(other_op.final(*key).layer)
        return _Reason(f"it {'is' if is_removed else 'was'} {show(edited.value)} from {source}")
    if _is_unused(pair.old, key) and _is_unused(pair.new, key):
        visibility = new.final(Field.VISIBILITY)
        layer = pair.apis.new.origin(visibility.layer)
        return _Reason(f"{layer} makes the op {show(visibility.value)}", visibility.location)
    return None


def _is_unused(symbol: Symbol, key: FieldKey) -> bool:
    """Return whether an op's visibility keeps one of its fields from reaching callers."""
    is_skipped = symbol.resolved is not None and symbol.resolved.visibility is Visibility.SKIP
    return is_skipped or (symbol.is_hidden and key.field is Field.ENDPOINT)


def _ineffective_files(apis: ApiPair, explained: Collection[str | None]) -> Iterator[Finding]:
    """Yield a note for each file that differs, unless a finding about its ops explains it."""
    old_files, new_files = _files(apis.old), _files(apis.new)
    former_files = {
        (name.layer, api_def.op_name): name.name
        for name, file in old_files.items()
        for api_def in file.api_defs
    }
    done = set(explained)
    for name, file in (old_files | new_files).items():
        before = old_files.get(name)
        if name in new_files and before and before.source.text == file.source.text:
            continue
        op_names = [each.op_name for each in (*file.api_defs, *(before.api_defs if before else ()))]
        if done.intersection(op_names):
            continue
        done.update(op_names)
        op = op_names[0] if op_names else None
        if op and op not in apis.new_target.selected_ops:
            reason = f"{op} is not in the package"
        elif op and not before and (name.layer, op) in former_files:
            reason = f"its ApiDef only moved here from {former_files[name.layer, op]}"
        else:
            reason = "no field changes its value"
        location = file.api_defs[0].location if file.api_defs else Location(file.source)
        where = Where(location, is_in_base=name not in new_files)
        message = f"the change to {name.name} has no effect: {reason}"
        yield Finding.of(Wording(kinds.NO_EFFECT, where, message, name.name), op)


def _files(api: Api) -> dict[_FileName, LayerFile]:
    return {
        _FileName(layer.name, basename(path)): file
        for layer in api.layers
        for path, file in layer.files.items()
    }
