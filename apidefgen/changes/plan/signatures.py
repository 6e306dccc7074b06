"""Translates the two versions of one function into a plan's `Signatures`."""

import builtins
from dataclasses import replace
from keyword import iskeyword

from apidefgen.changes import op_defs
from apidefgen.changes.pairs import SymbolPair, op_defs_differ
from apidefgen.changes.plan.constants import as_constant
from apidefgen.changes.plan.declared import DeclaredBreaks
from apidefgen.changes.plan.doubts import depends_on_identity
from apidefgen.changes.plan.model import (
    Kind,
    OldOutput,
    OldParameter,
    Parameter,
    Signatures,
    is_within,
)
from apidefgen.diagnostics import quoted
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


def signatures_of(pair: SymbolPair, breaks: DeclaredBreaks | None = None) -> Signatures | None:
    """Return both signatures of a function, or None if no call of it has to change."""
    if not (pair.old.signature and pair.new.signature):
        return None
    breaks = breaks or DeclaredBreaks()
    warns = pair.apis.new.keyword_only == "warn" and pair.new.resolved is not None
    has_aliases = any(parameter.former_names for parameter in pair.new.parameters)
    has_more = warns or has_aliases or breaks.defaults or breaks.forwarded
    if pair.old.signature == pair.new.signature and not has_more:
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
    old_parameters = []
    for old in pair.old.parameters:
        is_retyped = old.member in retyped
        new = None if is_retyped else pair.successors.get(old.name)
        is_same = not is_retyped and _keeps_default(old, new, pair)
        parameter = _old_parameter(old, new, is_same and old.name not in breaks.defaults, pair)
        old_parameters.append(replace(parameter, removed_values=removed_values.get(old.member, ())))
    new_parameters = [_parameter(new, warns) for new in pair.new.parameters]
    for name in dict.fromkeys(breaks.forwarded):
        _add_forwarded(name, pair, name in breaks.defaults, old_parameters, new_parameters)
    outputs = _outputs(pair, retyped)
    return _unless_unchanged(
        Signatures(
            tuple(old_parameters), tuple(new_parameters), *outputs, pair.old.resolved is not None
        )
    )


def other_op_change(pair: SymbolPair) -> str:
    """Return a change of an OpDef that breaks callers and that signatures do not show, or ""."""
    if not (pair.has_ops and op_defs_differ(pair.old_op.op_def, pair.new_op.op_def)):
        return ""
    for change in op_defs.op_def_changes(pair.op_defs):
        if not op_defs.breaks_callers(change, pair.op_defs) or _is_in_signatures(change, pair):
            continue
        member: Member | None = getattr(change, "member", None)
        if isinstance(change, op_defs.ValuesNarrowed | op_defs.MinimumChanged):
            return f"its op accepts fewer values for the attr {quoted(change.member.name)}"
        return f"{quoted(member.name)} of its op changed" if member else "its op changed"
    return ""


def _is_in_signatures(change: op_defs.OpDefChange, pair: SymbolPair) -> bool:
    """Return whether `Signatures` has all that callers need to know about a change."""
    match change:
        case op_defs.ValuesNarrowed():
            is_listed = change.lost and all(as_constant(item_literal(each)) for each in change.lost)
            return bool(is_listed) and change.member in pair.old.op_members
        case op_defs.AttrDefaultChanged() | op_defs.AttrRetyped():
            return change.member in pair.old.op_members
        case op_defs.MemberAdded() | op_defs.MemberRemoved() | op_defs.ArgsReordered():
            return True
    return isinstance(change, op_defs.ArgRenamed | op_defs.ArgRetyped | op_defs.DeprecationChanged)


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


def _keeps_default(old: api.Parameter, new: api.Parameter | None, pair: SymbolPair) -> bool:
    """Return whether a call that leaves out an argument still means the same."""
    if new:
        return pair.has_same_default(old, new)
    # A hand-written parameter may live on under another name, with another default.
    kept = {each.name for each in pair.successors.values()}
    added = {each.default for each in pair.new.parameters if each.name not in kept} - {""}
    return pair.has_ops or not added or old.default in added


def _old_parameter(
    old: api.Parameter, new: api.Parameter | None, keeps_default: bool, pair: SymbolPair
) -> OldParameter:
    parameter = OldParameter(**vars(_parameter(old)), new_name=new.name if new else None)
    if keeps_default or not old.default:
        return parameter
    if new and new.default == old.default:  # It reads the same, so passing it would not help.
        return replace(parameter, default_changed=True)
    return replace(
        parameter,
        default_changed=True,
        default=_old_default(old, pair),
        default_name=old.default if _is_known_name(old.default, pair) else None,
    )


def _add_forwarded(
    name: str,
    pair: SymbolPair,
    has_other_default: bool,
    old_parameters: list[OldParameter],
    new_parameters: list[Parameter],
) -> None:
    """Add a keyword that goes through `**kwargs` to both signatures, in front of that."""
    old, new = (
        each.by_name[name].parameter._replace(passing=api.Passing.BY_NAME)
        if name in each.by_name
        else None
        for each in pair.extra_arguments
    )
    own = next((each for each in pair.new.parameters if each.name == name), None)
    if new and not own:
        new_parameters.insert(-1, _parameter(new))
    if old and all(each.name != name for each in old_parameters):
        new = own or new
        is_same = not (has_other_default or (new and new.default != old.default))
        # The old default is not certain, since the body may put its own into `**kwargs`.
        parameter = _old_parameter(old, new, is_same, pair)
        old_parameters.insert(-1, replace(parameter, default=None, default_name=None))


def _is_known_name(default: str, pair: SymbolPair) -> bool:
    """Return whether a default is a name that means the same in the caller's code, at any time."""
    if not all(word.isidentifier() and not iskeyword(word) for word in default.split(".")):
        return False
    if "." not in default:
        return hasattr(builtins, default) and not default.startswith("_")
    # The package's own names may have changed too, and programs replace `sys.stdout`.
    return not (is_within(default, pair.apis.old.package) or is_within(default, "sys"))


def _old_default(old: api.Parameter, pair: SymbolPair) -> str | None:
    """Return the literal that gives a parameter its old default, or None if there is none."""
    # A shape's default can be `None`, for an unknown shape. Passing that selects the new default.
    if pair.new.resolved and old.default == "None":
        return None
    # All calls share a default list. A literal in the call would be another list each time.
    declaration = pair.declarations[0] if old.default.startswith(("[", "{")) else None
    if declaration and depends_on_identity(declaration, old.name):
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
