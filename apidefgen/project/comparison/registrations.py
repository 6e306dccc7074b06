"""Decides what the C++ registrations mean for a comparison, beyond what each side says alone.

An OpList is often updated only after a change is merged, and a registration may be unreadable. So
the two sides' ops have to be chosen together.
"""

import os
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from apidefgen.diagnostics import counted, first_few, quoted
from apidefgen.load.inputs import OpRegistry, Registration, TranslationUnit, name_only
from apidefgen.load.registry import merged_registrations, registry_of, with_dtypes_of
from apidefgen.model import OpDef
from apidefgen.project.loading import Project
from apidefgen.source import Location

Units = Sequence[TranslationUnit]
#: For a registration's `external_names`, one whose definition the change edits, and where.
LinkedEdits = Mapping[frozenset[str], tuple[str, Location]]

#: A shorter string could be part of an op's name by chance.
_MIN_NAME_PART = 3


def reconcile(
    base: Project, head: Project, other_old: Units, other_new: Units, linked_edits: LinkedEdits
) -> tuple[Project, Project, list[str]]:
    """Return the two projects with the ops by which to compare them, and remarks for the reader.

    `other_old` and `other_new` are each side's C++ files outside `op_sources`. An edit to those
    counts if it is about an op of the project, and the OpList does not show it.
    """
    old, new = base.inputs.registry, head.inputs.registry
    if not (old.registrations or new.registrations or other_old or other_new):
        return base, head, []
    before, after = map(merged_registrations, _without_namesakes(old, other_old, other_new))
    earlier = {each.name: each for each in (*before, *old.registrations)}
    after, covered = (
        [_with_indirect_edits(each, earlier, linked_edits) for each in registrations]
        for registrations in (after, new.registrations)
    )
    old_edits, new_edits = _edits_to_judge(before, after, old, head)
    remarks = _remarks(old_edits, new_edits, before, after, head)
    if old_edits or new_edits or covered != list(new.registrations):
        # If the base's registration has errors, its OpList is the better guide.
        usable = [each for each in old_edits if each.op or each.is_unreadable]
        old = registry_of(old.files.values(), old.units, [*old.registrations, *usable])
        new = registry_of(new.files.values(), new.units, [*covered, *new_edits])
    old_ops, new_ops = _aligned_ops(old, new), _aligned_ops(new, old)
    for name, registration in new.registered.items():
        if registration.is_unreadable and name in old.listed_ops.keys() & new.ops.keys():
            old_ops[name] = old.listed_ops[name]  # So that like is compared with like.
    # The head's source has deleted these, unless it may have moved them to where we do not see.
    candidates = old.registered if head.settings.op_sources else {e.name: e for e in old_edits}
    if not _added(old.registrations, [each for each in new.registrations if not each.name]):
        for name in candidates.keys() - new.registered.keys() - {each.name for each in after}:
            new_ops.pop(name, None)
    return _with_ops(base, old, old_ops), _with_ops(head, new, new_ops), remarks


def _without_namesakes(old: OpRegistry, other_old: Units, other_new: Units) -> tuple[Units, Units]:
    """Drop the registrations that only share a name with the project's, as an example's may.

    Such a one is in another file than the project's own, and defined something else in the base.
    """
    by_name: dict[str, list[Registration]] = defaultdict(list)
    for each in (each for unit in other_old for each in unit.registrations if each.name):
        by_name[each.name].append(each)
    strangers = set()
    for name, variants in by_name.items():
        listed = (each for each in variants if _is_shown(each, old.listed_ops.get(name)))
        if own := old.registered.get(name) or next(listed, None):
            different = {_place(each) for each in variants if each.meaning != own.meaning}
            strangers |= different - {_place(own)}

    def without(unit: TranslationUnit) -> TranslationUnit:
        kept = tuple(each for each in unit.registrations if _place(each) not in strangers)
        return replace(unit, registrations=kept)

    return list(map(without, other_old)), list(map(without, other_new))


def _place(registration: Registration) -> tuple[str, ...]:
    """Return its name and the end of its path, which are the same in a copy of the project."""
    return registration.name, *registration.location.path.split(os.sep)[-2:]


def _with_indirect_edits(
    registration: Registration, earlier: Mapping[str, Registration], linked_edits: LinkedEdits
) -> Registration:
    """Return the head's registration, made unreadable if code around it may have changed its op."""
    name, location = registration.name, registration.location
    if not (name in earlier and (registration.op or registration.is_unreadable)):
        return registration
    if registration.external_names in linked_edits:
        used, cause = linked_edits[registration.external_names]
        reason = f"it uses {quoted(used)}, whose definition in another file is edited"
    elif name and registration.conditions not in (frozenset(), earlier[name].conditions):
        cause, reason = location, "it depends on an '#if' that is new or edited"
    else:
        return registration
    unknown = Registration.unreadable(name, location, cause, reason, (reason, registration.meaning))
    return replace(unknown, words=registration.words)


def _edits_to_judge(
    before: list[Registration], after: list[Registration], old: OpRegistry, head: Project
) -> tuple[list[Registration], list[Registration]]:
    """Return both versions of the edited registrations of ops that come from an OpList."""
    new = head.inputs.registry
    listed = old.listed_ops.keys() | new.listed_ops.keys()
    # A new op is the project's if it is next to others that are, or if it has an ApiDef.
    folders = {_folder(each) for each in (*before, *after) if each.name in listed}
    layers = (layer for each in head.resolutions.values() for layer in each.inputs.layers)
    described = {api_def.op_name for layer in layers for api_def in layer.api_defs}
    earlier = {each.name for each in before if each.name}
    final = {each.name: each for each in after}
    unexplained = listed - earlier - old.registered.keys()

    def counts(registration: Registration) -> bool:
        name = registration.name
        if name in new.registered or (
            name in old.registered and registration is not final.get(name)
        ):
            return False
        if not name and may_register(registration, unexplained):
            return True
        if name in listed:
            return not _is_shown(final.get(name), new.listed_ops.get(name))
        return name not in earlier and (name in described or _folder(registration) in folders)

    removed, added = _added(after, before), _added(before, after)
    return list(filter(counts, removed)), list(filter(counts, added))


def may_register(registration: Registration, op_names: Collection[str]) -> bool:
    """Return whether unreadable code has a string with which the name of one of the ops starts."""
    parts = (word.strip('"') for word in registration.words if word.startswith('"'))
    starts = tuple(part for part in parts if len(part) >= _MIN_NAME_PART)
    return any(name.startswith(starts) or name in registration.words for name in op_names)


def _added(before: Sequence[Registration], after: Sequence[Registration]) -> list[Registration]:
    """Return the registrations of `after` that are new or edited."""
    named = {each.name: each.meaning for each in before if each.name}
    unnamed = {str(each.meaning) for each in before if not each.name}
    return [
        each
        for each in after
        if (each.meaning != named.get(each.name) if each.name else str(each.meaning) not in unnamed)
    ]


def edited_unreadable(old: OpRegistry, new: OpRegistry) -> list[tuple[Registration, bool]]:
    """Return the unreadable registrations whose edits no OpList shows, and whether each is old."""
    added = [each for each in _added(old.registrations, new.registrations) if each.is_unreadable]
    removed = [each for each in _added(new.registrations, old.registrations) if each.is_unreadable]
    reported = {each.name for each in added}
    unregistered = (old.listed_ops.keys() | new.listed_ops.keys()) - {
        name for name, each in new.registered.items() if name in old.registered
    }

    def is_shown(name: str) -> bool:
        names = [name] if name else unregistered  # It may be about any op that is in no other.
        return any(old.listed_ops.get(each) != new.listed_ops.get(each) for each in names)

    return [
        # Of an op that is still registered, an OpList that has dropped it shows nothing.
        *(
            (each, False)
            for each in added
            if not is_shown(each.name) or each.name in new.invalid_ops
        ),
        *(
            (each, True)
            for each in removed
            # If the base's OpList has the op, that is what the head is compared with.
            if each.name not in reported and each.name not in old.ops and not is_shown(each.name)
        ),
    ]


def _is_shown(registration: Registration | None, listed: OpDef | None) -> bool:
    """Return whether an OpList has an op as it is registered, or lacks one that is gone."""
    if not (registration and listed):
        return not (registration or listed)
    listed = with_dtypes_of(registration, listed)
    return registration.meaning == (listed, list(listed.attrs))


def _folder(registration: Registration) -> str:
    return os.path.dirname(registration.location.path)


def _aligned_ops(own: OpRegistry, other: OpRegistry) -> dict[str, OpDef]:
    """Return one side's ops, without the differences that only come from how each side is read."""
    ops = dict(own.ops)
    for name in other.registered.keys() & ops.keys():
        registration = other.registered[name]
        if registration.is_unreadable and name not in other.ops:
            del ops[name]  # It is unknown there, which is not the same as added or removed.
        elif ops[name] is own.listed_ops.get(name):
            ops[name] = with_dtypes_of(registration, ops[name])
    return ops


def _with_ops(project: Project, registry: OpRegistry, ops: Mapping[str, OpDef]) -> Project:
    if any(op is not ops.get(name) for name, op in registry.ops.items()):
        unknown = (op for name, op in registry.ops.items() if name in registry.registered)
        left_out = {
            op.name: name_only(op.name, op.location) for op in unknown if op.name not in ops
        }
        registry = replace(registry, ops=dict(ops), invalid_ops=registry.invalid_ops | left_out)
    return project if registry is project.inputs.registry else project.with_registry(registry)


def _remarks(
    old_edits: list[Registration],
    new_edits: list[Registration],
    before: list[Registration],
    after: list[Registration],
    head: Project,
) -> list[str]:
    remarks = []
    if names := sorted({each.name for each in chain(old_edits, new_edits) if each.op}):
        remarks.append(
            f"The OpList does not show the edit to {counted(len(names), 'op')}, so the C++ is "
            f"compared instead: {first_few(names)}."
        )
    known = head.inputs.registry.listed_ops.keys() | {each.name for each in new_edits}
    paths = {each.location.path for each in _added(before, after) if each.name not in known}
    if paths and head.settings.op_sources:
        remarks.append(
            f"The edited registrations in {first_few(sorted(paths), 3)} are not reviewed, "
            "because 'op_sources' does not cover them."
        )
    return remarks
