"""Findings about the package as a whole, and about ops and names that come or go."""

from collections.abc import Iterator

from apidefgen.config.settings import Settings
from apidefgen.diagnostics import quoted, suggester
from apidefgen.diff.changes import OpAdded, OpRemoved
from apidefgen.load.inputs import Inputs
from apidefgen.model import ApiDef, Field
from apidefgen.resolve import ResolvedOp
from apidefgen.review import kinds
from apidefgen.review.finding import Finding, Hurts, Where, Wording
from apidefgen.review.wording.calls import brief, dotted, sample_call
from apidefgen.rules import Severity
from apidefgen.targets.python import PythonApi, PythonOp
from apidefgen.targets.python.changes import model
from apidefgen.targets.python.changes.names import lost_names, package_changes
from apidefgen.targets.python.names import RAW_MODULE


def package_findings(
    old: PythonApi, new: PythonApi, settings: Settings, hidden_is_public: bool
) -> Iterator[Finding]:
    """`settings` are the head's, whose config has the places."""
    package = old.package
    for change in package_changes(old, new):
        match change:
            case model.PackageRenamed():
                kind, keys = kinds.PACKAGE_RENAMED, ["package"]
                message, call = f"the package {package} is now {change.new}", f"import {package}"
            case model.ExportRemoved() if change.old == RAW_MODULE:
                kind, keys = kinds.RAW_OPS_REMOVED, ["stubs", "raw_ops"]
                message, call = "the module raw_ops is gone", f"import {package}.raw_ops"
            case model.ExportRemoved(old=name):
                yield export_removed(name, package, Where(settings.location_of()))
                continue
            case model.KeywordOnlySwitched(new=True):
                kind, keys = kinds.MADE_KEYWORD_ONLY, ["stubs", "keyword_only"]
                message = "optional attrs and 'name' are now keyword-only"
                call = _call_with_positional_option(old, hidden_is_public)
            case _:
                kind, keys = kinds.KEYWORD_ONLY_LIFTED, ["stubs", "keyword_only"]
                message, call = "optional attrs and 'name' can now be passed by position", ""
        severity = kind.severity if call else Severity.NOTE
        where = Where(settings.location_of(*keys))
        wording = Wording(kind, where, message, call=call, severity=severity)
        yield wording.finding(package, change, Hurts.PYTHON.only_if(call))


def export_removed(name: str, package: str, where: Where) -> Finding:
    """The finding for a public name that stood for no op."""
    module, _, last = f"{package}.{name}".rpartition(".")
    message, call = f"{package}.{name} is gone", f"from {module} import {last}"
    wording = Wording(kinds.EXPORT_REMOVED, where, message, name, call)
    return wording.finding(package, model.ExportRemoved(name, None), Hurts.PYTHON)


def _call_with_positional_option(api: PythonApi, hidden_is_public: bool) -> str:
    """Empty if the package has no public function."""
    public = (op for op in api.ops.values() if op.names and (hidden_is_public or not op.is_hidden))
    functions = sorted(public, key=lambda op: op.is_hidden)
    for op in functions:
        if option := next((each for each in op.signature.parameters if each.default), None):
            return sample_call(op, by_position=option)
    if not functions:
        return ""
    head, _, _ = sample_call(functions[0]).rpartition(")")
    return f"{head}{'' if head.endswith('(') else ', '}name)"


def op_added(op: PythonOp, layer_count: int) -> Iterator[Finding]:
    where, change = Where(op.resolved.op_def.location), OpAdded(None, op.resolved.op_def)
    whereabouts = f"at {dotted(op, op.names)}" if op.names else "and skipped"
    wording = Wording(kinds.OP_ADDED, where, f"the op is new, {whereabouts}")
    yield wording.finding(op.name, change, after=brief(op))
    if not is_classified(op.resolved, layer_count):
        wording = Wording(kinds.OP_UNCOVERED, where, "no layer says how to offer this new op")
        yield wording.finding(op.name, after=brief(op))


def is_classified(op: ResolvedOp, layer_count: int) -> bool:
    """Whether somebody has decided how to offer the op. Docs and blank files decide nothing."""
    first_language_layer = min(layer_count - 1, 1)  # The first of several is common to all.
    return any(
        key.field in (Field.VISIBILITY, Field.ENDPOINT)
        or (not key.field.is_docs and (layer or 0) >= first_language_layer)
        for key, _, _, layer in op.assignments
    )


def op_removed(op: PythonOp, new: PythonApi, has_callers: bool) -> Finding:
    hurts = Hurts.GRAPHS | Hurts.PYTHON.only_if(has_callers)
    wording = _left_package(kinds.OP_REMOVED, "the op is gone", op, new)
    return wording.finding(op.name, OpRemoved(op.resolved.op_def, None), hurts, before=brief(op))


def op_deselected(op: PythonOp, new: PythonApi) -> Finding:
    wording = _left_package(kinds.OP_SKIPPED, "'only' or 'exclude' now leaves the op out", op, new)
    change = model.OpDeselected(op, None, lost_names(op, new))
    return wording.finding(op.name, change, Hurts.PYTHON, before=brief(op))


def _left_package(kind: kinds.Kind, cause: str, op: PythonOp, new: PythonApi) -> Wording:
    lost = lost_names(op, new)
    message = f"{cause}, which removes {dotted(op, lost)}" if lost else cause
    where = Where(op.resolved.op_def.location, is_in_base=True)
    return Wording(kind, where, message, call=sample_call(op))


def name_retargeted(change: model.NameRetargeted) -> Finding:
    old, new, name = change.old, change.new, change.name
    message = f"{dotted(new, [name])} now calls {new.name} instead of {old.name}"
    call = sample_call(old, name)
    wording = Wording(kinds.NAME_RETARGETED, Where(name.location), message, str(name), call)
    before, after = brief(old, name), brief(new, name)
    return wording.finding(old.name, change, Hurts.PYTHON, before=before, after=after)


def api_defs_without_ops(old: Inputs, new: Inputs) -> Iterator[Finding]:
    """The new and edited ApiDefs whose ops no OpList has.

    TensorFlow regenerates its OpList after a merge, so an ApiDef can come before its op.
    """

    def essence(api_def: ApiDef) -> object:
        return api_def.op_name, tuple((each.key, each.value) for each in api_def.assignments)

    def without_ops(inputs: Inputs) -> list[ApiDef]:
        api_defs = (api_def for layer in inputs.layers for api_def in layer.api_defs)
        known = new.ops.keys() | new.registry.invalid_ops.keys()
        return [each for each in api_defs if each.op_name not in known]

    suggest = suggester(new.ops)
    unchanged = set(map(essence, without_ops(old)))
    for api_def in without_ops(new):
        if essence(api_def) not in unchanged:
            nearest = suggest(api_def.op_name)
            yield Wording(
                kinds.API_DEF_WITHOUT_OP,
                Where(api_def.location),
                f"no OpList has an op {quoted(api_def.op_name)} yet, so this ApiDef is left out",
                new.layers[api_def.layer].name,
                suggestion=nearest if nearest.endswith("?") else "",
            ).finding(api_def.op_name)
