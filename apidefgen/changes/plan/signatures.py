"""Translates the two versions of one function into a plan's `Signatures`."""

from dataclasses import replace

from apidefgen.changes import op_defs
from apidefgen.changes.pairs import SymbolPair
from apidefgen.changes.plan.constants import as_constant
from apidefgen.changes.plan.model import Kind, OldOutput, OldParameter, Parameter, Signatures
from apidefgen.model import Member
from apidefgen.targets import api
from apidefgen.targets.literals import item_literal

_KINDS: dict[api.Passing, Kind] = {
    api.Passing.BY_POSITION: "positional_only",
    api.Passing.EITHER: "positional_or_keyword",
    api.Passing.EXTRA_POSITIONS: "var_positional",
    api.Passing.BY_NAME: "keyword_only",
    api.Passing.EXTRA_NAMES: "var_keyword",
}


def signatures_of(pair: SymbolPair) -> Signatures | None:
    """Return both signatures of a function, or None if no call of it has to change."""
    if not (pair.old.signature and pair.new.signature):
        return None
    warns = pair.apis.new.keyword_only == "warn" and pair.new.resolved is not None
    has_aliases = any(parameter.former_names for parameter in pair.new.parameters)
    if pair.old.signature == pair.new.signature and not (warns or has_aliases):
        return None  # This skips nearly all of a large project.
    changes = list(op_defs.op_def_changes(pair.op_defs)) if pair.has_ops else []
    retyped = {
        change.member
        for change in changes
        if isinstance(change, op_defs.AttrRetyped | op_defs.ArgRetyped)
        and op_defs.breaks_callers(change, pair.op_defs)
    }
    removed_values: dict[Member | None, tuple[str, ...]] = {
        change.member: tuple(filter(None, map(as_constant, map(item_literal, change.lost))))
        for change in changes
        if isinstance(change, op_defs.ValuesNarrowed)
    }
    old_parameters = tuple(
        _old_parameter(old, pair, old.member in retyped, removed_values.get(old.member, ()))
        for old in pair.old.parameters
    )
    new_parameters = tuple(_parameter(new, warns) for new in pair.new.parameters)
    outputs = _outputs(pair, retyped)
    return _unless_unchanged(
        Signatures(old_parameters, new_parameters, *outputs, pair.old.resolved is not None)
    )


def _unless_unchanged(signatures: Signatures) -> Signatures | None:
    """Return the signatures, or None if they are equal and no way to call them is deprecated."""
    new = signatures.new_parameters
    same = tuple(OldParameter(each.name, each.kind, each.optional, (), each.name) for each in new)
    is_current = not any(each.aliases or each.kind == "keyword_preferred" for each in new)
    if is_current and signatures.old_parameters == same and not signatures.old_outputs:
        return None
    return signatures


def for_raw_ops(signatures: Signatures | None, is_still_raw: bool) -> Signatures | None:
    """Return an op's signatures for its function in `raw_ops`, which takes only keywords."""
    if signatures is None:
        return None
    old = tuple(replace(each, kind="keyword_only") for each in signatures.old_parameters)
    new = signatures.new_parameters
    if is_still_raw:
        new = tuple(replace(each, kind="keyword_only") for each in new)
    return _unless_unchanged(replace(signatures, old_parameters=old, new_parameters=new))


def for_result_class(signatures: Signatures | None) -> Signatures | None:
    """Return the signatures of the named tuple that an op returns. Its fields are parameters."""
    if not (signatures and signatures.old_outputs):
        return None
    old = tuple(OldParameter(each.name, new_name=each.new_name) for each in signatures.old_outputs)
    new = tuple(map(Parameter, signatures.new_outputs))
    return Signatures(old, new, signatures.old_outputs, signatures.new_outputs)


def _parameter(parameter: api.Parameter, warns_about_positions: bool = False) -> Parameter:
    kind = _KINDS[parameter.passing]
    if warns_about_positions and parameter.default:
        kind = "keyword_preferred"
    return Parameter(parameter.name, kind, bool(parameter.default), parameter.former_names)


def _old_parameter(
    old: api.Parameter, pair: SymbolPair, is_retyped: bool, removed_values: tuple[str, ...]
) -> OldParameter:
    new = None if is_retyped else pair.successors.get(old.name)
    default_changed = bool(old.default) and (old.default != new.default if new else is_retyped)
    if (
        new
        and not pair.has_ops
        and old.name != new.name
        and old.passing.allows_name
        and (old.default != new.default or len({old.annotation, new.annotation} - {""}) == 2)
    ):
        new = None
    return OldParameter(
        **vars(_parameter(old)),
        new_name=new.name if new else None,
        default_changed=default_changed,
        default=_old_default(old, pair) if default_changed else None,
        removed_values=removed_values,
    )


def _old_default(old: api.Parameter, pair: SymbolPair) -> str | None:
    """Return the literal that gives a parameter its old default, or None if there is none."""
    # A shape's default can be `None`, for an unknown shape. Passing that selects the new default.
    if pair.new.resolved and old.default == "None":
        return None
    return as_constant(old.default)


def _outputs(
    pair: SymbolPair, retyped: set[Member]
) -> tuple[tuple[OldOutput, ...], tuple[str, ...]]:
    """Return the old and the new outputs, or none if callers cannot notice a difference."""
    if not (pair.has_ops and pair.old.outputs):
        return (), ()
    new_names = {output.member: output.name for output in pair.new.outputs}
    successors = {
        old: new_names[new]
        for old, new in pair.op_defs.successors.items()
        if new in new_names and old not in retyped
    }
    old = tuple(OldOutput(each.name, successors.get(each.member)) for each in pair.old.outputs)
    new = tuple(new_names.values())
    has_same_order = tuple(output.new_name for output in old) == new
    # The name of a single output is not visible to callers.
    has_same_fields = len(old) == 1 or all(output.name == output.new_name for output in old)
    return ((), ()) if has_same_order and has_same_fields else (old, new)
