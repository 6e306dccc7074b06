"""Compares two resolved APIs."""

from collections.abc import Iterator

from apidefgen.diagnostics import quoted, suggester
from apidefgen.load.inputs import Inputs
from apidefgen.model import ApiDef
from apidefgen.review import kinds
from apidefgen.review.attrs import compare_attrs
from apidefgen.review.change import Change, Hurts, new_change
from apidefgen.review.docs import compare_docs
from apidefgen.review.names import compare_names, listed
from apidefgen.review.no_effect import report_idle_settings
from apidefgen.review.pair import OpPair, Where, brief, sample_call, soften_if_hidden
from apidefgen.review.parameters import compare_parameters
from apidefgen.review.tensors import compare_tensors
from apidefgen.targets.python import PythonApi, PythonOp


def compare_ops(
    old: PythonApi, new: PythonApi, new_inputs: Inputs, *, hidden_is_public: bool
) -> Iterator[Change]:
    yield from _retargeted_names(old, new, hidden_is_public)
    for name in sorted(old.ops.keys() | new.ops.keys()):
        if name not in old.ops:
            yield _added(new, new.ops[name])
        elif name not in new.ops:
            yield from _removed(old, new, old.ops[name], name in new_inputs.ops, hidden_is_public)
        elif not _is_untouched(old, new, name):
            yield from _compare_pair(
                OpPair(old, new, old.ops[name], new.ops[name], hidden_is_public)
            )


def _is_untouched(old: PythonApi, new: PythonApi, name: str) -> bool:
    """A short cut past nearly every op of a large project."""

    def essence(api: PythonApi) -> object:
        op = api.ops[name]
        settings = [
            (each.key, each.value, api.origin(each.layer)) for each in op.resolved.assignments
        ]
        op_def = op.resolved.op_def
        return op_def, list(op_def.attrs), settings, list(map(str, op.names))

    return essence(old) == essence(new)


def _compare_pair(pair: OpPair) -> list[Change]:
    compare_names(pair)
    compare_parameters(pair)
    compare_attrs(pair)
    compare_tensors(pair)
    op_def = pair.new.resolved.op_def
    if op_def.is_stateful != pair.old.resolved.op_def.is_stateful:
        message = f"the op is {'now' if op_def.is_stateful else 'no longer'} stateful"
        pair.report(kinds.STATEFULNESS_CHANGED, Where(op_def.place), "", message, Hurts.NOBODY)
    compare_docs(pair)
    report_idle_settings(pair)
    return pair.changes


def _added(api: PythonApi, op: PythonOp) -> Change:
    message = (
        f"the op is new, at {listed(api, op.names)}" if op.names else "the op is new, and skipped"
    )
    return new_change(
        kinds.OP_ADDED, op.resolved.op_def.place, message, op=op.name, after=brief(api, op)
    )


def _removed(
    old: PythonApi, new: PythonApi, op: PythonOp, is_only_deselected: bool, hidden_is_public: bool
) -> Iterator[Change]:
    hurts = Hurts.PYTHON.only_if(op.names) | Hurts.GRAPHS.only_if(not is_only_deselected)
    if not hurts:
        return
    lost = [name for name in op.names if str(name) not in new.by_python_name]
    message = (
        "'only' or 'exclude' now leaves the op out" if is_only_deselected else "the op is gone"
    )
    change = new_change(
        kinds.OP_SKIPPED if is_only_deselected else kinds.OP_REMOVED,
        op.resolved.op_def.place,
        f"{message}, which removes {listed(old, lost)}" if lost else message,
        op=op.name,
        hurts=hurts,
        is_in_base=True,
        before=brief(old, op),
        call=sample_call(old, op) if op.names else "",
    )
    yield soften_if_hidden(change, op, hidden_is_public)


def _retargeted_names(old: PythonApi, new: PythonApi, hidden_is_public: bool) -> Iterator[Change]:
    for op in new.ops.values():
        for name in op.names:
            former = old.by_python_name.get(str(name))
            if former and former.name != op.name and new.by_python_name[str(name)] is op:
                change = new_change(
                    kinds.NAME_RETARGETED,
                    name.place,
                    f"{new.package}.{name} now calls {op.name} instead of {former.name}",
                    op=former.name,
                    subject=str(name),
                    hurts=Hurts.PYTHON,
                    before=former.signature.brief(f"{old.package}.{name}"),
                    after=op.signature.brief(f"{new.package}.{name}"),
                    call=sample_call(old, former, name),
                )
                yield soften_if_hidden(change, former, hidden_is_public)


def waiting_api_defs(old: Inputs, new: Inputs) -> Iterator[Change]:
    """TensorFlow regenerates its OpList after a merge, so an ApiDef can come before its op."""

    def essence(api_def: ApiDef) -> object:
        return api_def.op_name, tuple((each.key, each.value) for each in api_def.assignments)

    def waiting(inputs: Inputs) -> list[ApiDef]:
        api_defs = (api_def for layer in inputs.layers for api_def in layer.api_defs)
        return [each for each in api_defs if each.op_name not in new.ops]

    suggest = suggester(new.ops)
    known = set(map(essence, waiting(old)))
    for api_def in waiting(new):
        if essence(api_def) not in known:
            nearest = suggest(api_def.op_name)
            yield new_change(
                kinds.API_DEF_WITHOUT_OP,
                api_def.place,
                f"no OpList has an op {quoted(api_def.op_name)} yet, so this ApiDef is left out",
                op=api_def.op_name,
                subject=new.layers[api_def.layer].name,
                suggestion=nearest if nearest.endswith("?") else kinds.API_DEF_WITHOUT_OP.advice,
            )


def uncovered_ops(old: PythonApi, new: PythonApi) -> Iterator[Change]:
    # The first of several layers is common to all languages.
    first_language_layer = min(len(new.layers) - 1, 1)
    for op in new.ops.values():
        is_covered = any(each.layer >= first_language_layer for each in op.resolved.api_defs)
        if op.name not in old.ops and not is_covered:
            message = "no language layer has an ApiDef for this new op"
            yield new_change(kinds.OP_UNCOVERED, op.resolved.op_def.place, message, op=op.name)
