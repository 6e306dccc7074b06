"""Matches the ApiDefs of all layers to their ops."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

from apidefgen import rules
from apidefgen.diagnostics import Diagnostic, Diagnostics, quoted
from apidefgen.load.inputs import Inputs, Layer
from apidefgen.model import ApiDef
from apidefgen.resolve.advice import advise_on_op_names
from apidefgen.resolve.merge import merge
from apidefgen.resolve.resolved import ResolvedOp


@dataclass(frozen=True, eq=False)
class ResolvedApi:
    """Every op with its overrides applied."""

    #: By graph name, in name order, skipped ops included.
    ops: dict[str, ResolvedOp]
    #: The ops whose OpDefs have errors. Only their visibility and endpoints are known.
    invalid_ops: dict[str, ResolvedOp]
    layers: tuple[Layer, ...]
    #: The findings from reading and resolving.
    diagnostics: tuple[Diagnostic, ...]

    @cached_property
    def layer_names(self) -> tuple[str, ...]:
        return tuple(layer.name for layer in self.layers)

    def origin(self, layer: int | None) -> str:
        """Return the name of the layer at a position, or "OpDef" for None."""
        return "OpDef" if layer is None else self.layers[layer].name


def resolve(inputs: Inputs, previous: ResolvedApi | None = None) -> ResolvedApi:
    """Apply the layers to every op. Ops whose definitions are unchanged come from `previous`."""
    api_defs: dict[str, tuple[ApiDef, ...]] = defaultdict(tuple)
    for layer in inputs.layers:
        for api_def in layer.api_defs:
            api_defs[api_def.op_name] += (api_def,)
    diagnostics = Diagnostics(inputs.diagnostics)
    known = previous.ops if previous else {}
    ops = {}
    for name, op_def in inputs.ops.items():
        own, op = api_defs.pop(name, ()), known.get(name)
        if not (op and op.op_def is op_def and op.api_defs == own):
            op = merge(op_def, own, inputs.layers)
        if op.kernel_list is not inputs.kernel_list:
            op = replace(op, kernel_list=inputs.kernel_list)
        ops[name] = op
        diagnostics += op.diagnostics
    invalid_ops = {
        name: merge(op_def, api_defs.pop(name, ()), inputs.layers)
        for name, op_def in inputs.registry.invalid_ops.items()
    }
    if inputs.registry.is_complete:
        _report_unknown_ops(
            [each for own in api_defs.values() for each in own], inputs, diagnostics
        )
    return ResolvedApi(ops, invalid_ops, inputs.layers, tuple(diagnostics))


def _report_unknown_ops(api_defs: list[ApiDef], inputs: Inputs, diagnostics: Diagnostics) -> None:
    advice = advise_on_op_names(api_defs, inputs)
    for api_def, (suggestion, fix) in zip(api_defs, advice, strict=True):
        diagnostics.report(
            rules.UNKNOWN_OP,
            api_def.location,
            f"no OpList has an op {quoted(api_def.op_name)}, so this ApiDef is ignored",
            op=api_def.op_name,
            suggestion=suggestion,
            fix=fix,
        )
