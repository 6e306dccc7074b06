"""Gathers all that differs between the two sides."""

from collections.abc import Iterator
from dataclasses import replace

from apidefgen.review import whole_ops
from apidefgen.review.compare import compare_op, graph_findings, may_differ, soften_if_hidden
from apidefgen.review.finding import Finding
from apidefgen.review.no_effect import ineffective_files
from apidefgen.review.side import Side
from apidefgen.targets.python import PythonApi, PythonOp
from apidefgen.targets.python.changes.names import retargeted_names
from apidefgen.targets.python.changes.pair import FunctionPair


def api_findings(base: Side, head: Side, *, hidden_is_public: bool) -> list[Finding]:
    """The findings about the OpDefs and the Python package, before any is waived or accepted."""
    old, new = _with_layer_names_of(head.python, base.python), head.python
    findings = list(whole_ops.package_findings(old, new, head.settings, hidden_is_public))
    for change in retargeted_names(old, new):
        findings.append(
            soften_if_hidden(whole_ops.name_retargeted(change), change.old, hidden_is_public)
        )
    for name in sorted(old.ops.keys() | new.ops.keys()):
        if name not in old.ops:
            findings += whole_ops.op_added(new.ops[name], len(new.layers))
        elif name not in new.ops:
            findings += _left_the_package(old.ops[name], old, head, hidden_is_public)
        elif may_differ(old, new, name):
            findings += compare_op(
                FunctionPair(old, new, old.ops[name], new.ops[name], hidden_is_public)
            )
    findings += whole_ops.api_defs_without_ops(base.inputs, head.inputs)
    return [*findings, *ineffective_files(old, new, {finding.op for finding in findings})]


def _left_the_package(
    op: PythonOp, old: PythonApi, head: Side, hidden_is_public: bool
) -> Iterator[Finding]:
    has_callers = bool(op.names) or (hidden_is_public and old.options.raw_ops and not op.is_skipped)
    remaining = head.unselected_python.ops.get(op.name)
    if remaining is None:
        yield whole_ops.op_removed(op, head.python, has_callers)
        return
    if has_callers:
        yield soften_if_hidden(whole_ops.op_deselected(op, head.python), op, hidden_is_public)
    # Leaving an op out takes it out of review only from the next change on.
    yield from graph_findings(FunctionPair(old, head.python, op, remaining, hidden_is_public))


def _with_layer_names_of(new: PythonApi, old: PythonApi) -> PythonApi:
    """The old API, with each layer that was only renamed under its new name."""
    old_names, new_names = ({layer.name for layer in api.layers} for api in (old, new))
    layers = list(old.layers)
    for position, (before, after) in enumerate(zip(old.layers, new.layers, strict=False)):
        if before.name not in new_names and after.name not in old_names:
            layers[position] = replace(before, name=after.name)
    return replace(old, layers=tuple(layers))
