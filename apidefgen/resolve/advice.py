"""Guesses which name was meant in place of a wrong one, and builds a hint and a fix."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from apidefgen.diagnostics import Edit, Fix, did_you_mean, nearest
from apidefgen.load.inputs import Inputs, Layer, OpRegistry
from apidefgen.memo import once_per_object
from apidefgen.model import ApiDef, Assignment, Field, Group, Member, OpDef
from apidefgen.source import Location
from apidefgen.syntax.edits import guess
from apidefgen.syntax.printer import quoted_string
from apidefgen.syntax.tree import Document

#: Each search goes through the names of all ops.
_MAX_SEARCHES = 200


class Advice(NamedTuple):
    """A hint for a finding, and an unsafe fix if there is a good guess."""

    suggestion: str
    fix: Fix | None = None


def advise_on_op_names(api_defs: Sequence[ApiDef], inputs: Inputs) -> Iterator[Advice]:
    """Yield the closest existing op name as advice for each ApiDef of an unknown op."""
    search = _op_name_search(inputs.registry)
    guessed: set[tuple[int, str | None]] = set()
    for position, api_def in enumerate(api_defs):
        suggestion, meant = search(api_def.op_name) if position < _MAX_SEARCHES else ("", None)
        if meant is None or (api_def.layer, meant) in guessed:
            yield Advice(suggestion)
        else:
            guessed.add((api_def.layer, meant))
            yield Advice(suggestion, fix_op_name(api_def, meant, inputs.layers[api_def.layer]))


@once_per_object
def _op_name_search(registry: OpRegistry) -> Callable[[str], tuple[str, str | None]]:
    """Return a cached function from a wrong op name to a hint and the closest op name."""
    names = list(registry.ops)

    @lru_cache(maxsize=1000)
    def search(name: str) -> tuple[str, str | None]:
        meant = nearest(name, names)
        return did_you_mean(name, [meant] if meant else names), meant

    return search


def fix_op_name(api_def: ApiDef, op_name: str, layer: Layer) -> Fix | None:
    """Return a fix that sets `graph_op_name`, or None if the layer already has that op."""
    if op_name in _op_names(layer):
        return None
    document = layer.files[api_def.location.path].document
    assert document
    return _other_name(api_def.location, document, op_name)


@once_per_object
def _op_names(layer: Layer) -> set[str]:
    return {api_def.op_name for api_def in layer.api_defs}


def advise_on_member(
    unknown: Member,
    location: Location,
    document: Document,
    op_def: OpDef,
    earlier: Sequence[Assignment],
) -> Advice:
    """Return advice for an arg or attr that an ApiDef names but the op does not have.

    `earlier` holds the assignments applied so far, in case the name comes from a `rename_to`.
    """
    members = op_def.members()
    if renamed := _renamed_to(unknown.name, earlier):
        suggestion = f"that is a rename; use the OpDef's name, '{renamed.name}'"
        return Advice(suggestion, _other_name(location, document, renamed.name))
    for group in Group:
        if Member(group, unknown.name) in members:
            entry, _ = document.field_at(location)
            is_in_list = document.whole_field(entry) is not entry
            fix = None if is_in_list else guess(entry.name_location(document.source), group.value)
            return Advice(f"it is an {group.noun}: write {group} instead of {unknown.group}", fix)
    names = [each.name for each in members if each.group is unknown.group]
    meant = nearest(unknown.name, names) if unknown.name else None
    fix = _other_name(location, document, meant) if meant else None
    return Advice(did_you_mean(unknown.name, names), fix)


def fix_arg_order(
    location: Location, document: Document, op_def: OpDef, earlier: Sequence[Assignment]
) -> Fix | None:
    """Return a fix that corrects renamed or misspelled names in `arg_order`.

    Return None if the order would still not list each input once.
    """
    op, _ = document.field_at(location)
    inputs = [arg.name for arg in op_def.inputs]
    order, edits = [], []
    for node in op.block.each("arg_order"):
        name = str(node.value)
        if name not in inputs:
            member = _renamed_to(name, earlier)
            name = member.name if member else nearest(name, inputs) or name
            edits.append(Edit(node.value_location(document.source), quoted_string(name)))
        order.append(name)
    if sorted(order) != sorted(inputs):
        return None
    return Fix(f"Order them {', '.join(order)}", tuple(edits), is_safe=False)


def _renamed_to(name: str, assignments: Sequence[Assignment]) -> Member | None:
    """Return the member that one of the assignments renames to `name`, if any."""
    renames = (each for each in assignments if each.key.field is Field.RENAME_TO)
    return next((each.key.member for each in renames if each.value == name), None)


def _other_name(field: Location, document: Document, name: str) -> Fix:
    """Return an unsafe fix that sets the string field at a location to `name`."""
    _, node = document.field_at(field)
    return guess(node.value_location(document.source), quoted_string(name))
