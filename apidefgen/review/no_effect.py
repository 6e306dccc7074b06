"""Edits that leave the API as it was, and why they do."""

import os
from collections.abc import Collection, Iterator

from apidefgen.model import ApiDef, Assignment, Field, FieldKey
from apidefgen.review import kinds
from apidefgen.review.change import Change, Hurts, new_change
from apidefgen.review.pair import OpPair, Where
from apidefgen.source import Place, Source
from apidefgen.targets.python import PythonApi, PythonOp
from apidefgen.targets.python.origins import show

_FileName = tuple[str, str]


def report_idle_settings(pair: OpPair) -> None:
    """Call it last: whether an edit did anything depends on what else was found."""
    edits: dict[FieldKey, tuple[Assignment, bool]] = {}
    for setting in pair.old.resolved.assignments:
        if not pair.new_has(setting):
            edits[setting.key] = setting, True
    for setting in pair.new.resolved.assignments:
        if not pair.old_has(setting):
            edits[setting.key] = setting, False
    is_renamed = list(map(str, pair.old.names)) != list(map(str, pair.new.names))
    has_changes = bool(pair.changes) or is_renamed
    for key, (setting, is_removed) in edits.items():
        if key.member and pair.successors.get(key.member) != key.member:
            continue
        if found := _why_idle(pair, setting, is_removed, has_changes):
            reason, other_place = found
            api = pair.old_api if is_removed else pair.new_api
            edit = f"{'removing' if is_removed else 'setting'} {key} in {api.origin(setting.layer)}"
            pair.report_always(
                kinds.NO_EFFECT,
                Where(setting.place, is_in_base=is_removed),
                str(key),
                f"{edit} has no effect: {reason}",
                Hurts.NOBODY,
                other_place=other_place,
            )


def _why_idle(
    pair: OpPair, setting: Assignment, is_removed: bool, has_changes: bool
) -> tuple[str, Place | None] | None:
    old, new = pair.old.resolved, pair.new.resolved
    api, op = (pair.old_api, old) if is_removed else (pair.new_api, new)
    if setting.key.field.is_additive or setting.key == FieldKey(Field.DESCRIPTION):
        is_same = old.written_description == new.written_description
    else:
        is_same = old.final(*setting.key).value == new.final(*setting.key).value
    if is_same:
        if mask := op.overridden_by(setting):
            return f"{api.origin(mask.layer)} masks it", mask.place
        if setting.key.field.is_additive:
            return "the description is the same", None
        other_api, other = (pair.new_api, new) if is_removed else (pair.old_api, old)
        source = other_api.origin(other.final(*setting.key).layer)
        return f"it {'is' if is_removed else 'was'} {show(setting.value)} from {source}", None
    if _is_out_of_sight(pair.old, setting) and _is_out_of_sight(pair.new, setting):
        visibility = new.final(Field.VISIBILITY)
        layer = pair.new_api.origin(visibility.layer)
        return f"{layer} makes the op {show(visibility.value)}", visibility.place
    return None if has_changes else ("Python callers see the same", None)


def _is_out_of_sight(op: PythonOp, setting: Assignment) -> bool:
    return op.is_skipped or (op.is_hidden and setting.key.field is Field.ENDPOINT)


def idle_files(
    old: PythonApi, new: PythonApi, explained: Collection[str | None]
) -> Iterator[Change]:
    """Files that differ, although nothing was found about any op in them."""
    old_files, new_files = _files(old), _files(new)
    old_names = {
        (name[0], api_def.op_name): name
        for name, (_, defs) in old_files.items()
        for api_def in defs
    }
    done = set(explained)
    for name in [*new_files, *(name for name in old_files if name not in new_files)]:
        source, api_defs = new_files.get(name) or old_files[name]
        old_source, old_api_defs = old_files.get(name, (None, []))
        if name in new_files and old_source and old_source.text == source.text:
            continue
        op_names = [api_def.op_name for api_def in (*api_defs, *old_api_defs)]
        if done.intersection(op_names):
            continue
        done.update(op_names)
        op = op_names[0] if op_names else None
        if op and op not in new.ops:
            reason = f"{op} is not in the package"
        elif op and not old_source and (name[0], op) in old_names:
            reason = f"its ApiDef only moved here from {old_names[name[0], op][1]}"
        else:
            reason = "no field changes its value"
        yield new_change(
            kinds.NO_EFFECT,
            api_defs[0].place if api_defs else Place(source),
            f"the change to {name[1]} has no effect: {reason}",
            op=op,
            subject=name[1],
            is_in_base=name not in new_files,
        )


def _files(api: PythonApi) -> dict[_FileName, tuple[Source, list[ApiDef]]]:
    files: dict[_FileName, tuple[Source, list[ApiDef]]] = {}
    for layer in api.layers:
        for path, file in layer.files.items():
            files[layer.name, os.path.basename(path)] = file.source, list(file.api_defs)
    return files
