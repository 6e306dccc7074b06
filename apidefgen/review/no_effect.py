"""Edits that leave the API as it was, and why they do."""

from collections.abc import Collection, Iterator
from os.path import basename
from typing import NamedTuple

from apidefgen.load.inputs import LayerFile
from apidefgen.model import Assignment, Field, FieldKey
from apidefgen.review import kinds
from apidefgen.review.edits import is_in_base, is_in_head
from apidefgen.review.finding import Finding, Where, Wording
from apidefgen.review.wording.calls import brief
from apidefgen.source import Location
from apidefgen.targets.python import PythonApi, PythonOp
from apidefgen.targets.python.changes.pair import FunctionPair
from apidefgen.targets.python.origins import show


class _Reason(NamedTuple):
    text: str
    #: The assignment that masks the edit, if one does.
    location: Location | None = None


class _FileName(NamedTuple):
    """What identifies a file in two copies of a project."""

    layer: str
    name: str


def ineffective_assignments(pair: FunctionPair, *, has_other_findings: bool) -> Iterator[Finding]:
    """The assignments that were added to an op or removed from it, and changed nothing."""
    edits = {
        each.key: (each, True)
        for each in pair.old.resolved.assignments
        if not is_in_head(pair, each)
    }
    edits |= {
        each.key: (each, False)
        for each in pair.new.resolved.assignments
        if not is_in_base(pair, each)
    }
    is_renamed = [name.path for name in pair.old.names] != [name.path for name in pair.new.names]
    for key, (assignment, is_removed) in edits.items():
        if key.member and pair.op_defs.successors.get(key.member) != key.member:
            continue
        reason = _why_no_effect(pair, assignment, is_removed)
        if not (reason or has_other_findings or is_renamed):
            reason = _Reason("Python callers see the same")
        if reason:
            layer = (pair.old_api if is_removed else pair.new_api).origin(assignment.layer)
            edit = f"{'removing' if is_removed else 'setting'} {key} in {layer}"
            yield Wording(
                kinds.NO_EFFECT,
                Where(assignment.location, is_in_base=is_removed),
                f"{edit} has no effect: {reason.text}",
                str(key),
                other_location=reason.location,
            ).finding(pair.old.name, before=brief(pair.old), after=brief(pair.new))


def _why_no_effect(pair: FunctionPair, edited: Assignment, is_removed: bool) -> _Reason | None:
    old, new, key = pair.old.resolved, pair.new.resolved, edited.key
    if key.field.is_additive or key == FieldKey(Field.DESCRIPTION):
        is_same = old.written_description == new.written_description
    else:
        is_same = old.final(*key).value == new.final(*key).value
    if is_same:
        base, head = (pair.old_api, old), (pair.new_api, new)
        (api, op), (other_api, other_op) = (base, head) if is_removed else (head, base)
        if mask := op.overridden_by(edited):
            return _Reason(f"{api.origin(mask.layer)} masks it", mask.location)
        if key.field.is_additive:
            return _Reason("the description is the same")
        source = other_api.origin(other_op.final(*key).layer)
        return _Reason(f"it {'is' if is_removed else 'was'} {show(edited.value)} from {source}")
    if _is_out_of_sight(pair.old, key) and _is_out_of_sight(pair.new, key):
        visibility = new.final(Field.VISIBILITY)
        layer = pair.new_api.origin(visibility.layer)
        return _Reason(f"{layer} makes the op {show(visibility.value)}", visibility.location)
    return None


def _is_out_of_sight(op: PythonOp, key: FieldKey) -> bool:
    return op.is_skipped or (op.is_hidden and key.field is Field.ENDPOINT)


def ineffective_files(
    old: PythonApi, new: PythonApi, explained: Collection[str | None]
) -> Iterator[Finding]:
    """The files that differ, although none of their ops is among those `explained`."""
    old_files, new_files = _files(old), _files(new)
    former_homes = {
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
        if op and op not in new.ops:
            reason = f"{op} is not in the package"
        elif op and not before and (name.layer, op) in former_homes:
            reason = f"its ApiDef only moved here from {former_homes[name.layer, op]}"
        else:
            reason = "no field changes its value"
        location = file.api_defs[0].location if file.api_defs else Location(file.source)
        where = Where(location, is_in_base=name not in new_files)
        message = f"the change to {name.name} has no effect: {reason}"
        yield Wording(kinds.NO_EFFECT, where, message, name.name).finding(op)


def _files(api: PythonApi) -> dict[_FileName, LayerFile]:
    return {
        _FileName(layer.name, basename(path)): file
        for layer in api.layers
        for path, file in layer.files.items()
    }
