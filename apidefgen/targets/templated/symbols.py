"""Translates what a target's templates see into the API model that all targets share."""

from apidefgen.model import Group, Member, Visibility
from apidefgen.resolve import ResolvedOp
from apidefgen.targets.api import Output, Parameter, Passing, Signature, Symbol
from apidefgen.targets.neutral import ModelAttr
from apidefgen.targets.templated.build import TargetApi
from apidefgen.targets.templated.literals import json_literal
from apidefgen.targets.templated.manifest import Calls
from apidefgen.targets.templated.views import Op, member_of


def op_symbol(op: ResolvedOp, bindings: TargetApi) -> Symbol:
    """Return an op's function. An op that has none gets no names and no signature."""
    view, names = bindings.ops.get(op.name), bindings.names.get(op.name)
    manifest = bindings.folder.manifest
    is_left_out = view is None and names and names.live
    return Symbol(
        names.live if view and names else (),
        _signature(view, op, manifest.calls) if view else None,
        deprecation=op.deprecation,
        resolved=op,
        is_hidden=op.visibility is Visibility.HIDDEN and not manifest.names.hidden_keep_endpoints,
        expired_names=names.expired if names else (),
        is_selected=op.name in bindings.resolved,
        left_out=dict(bindings.left_out)[op.name] if is_left_out else "",
    )


def _signature(view: Op, op: ResolvedOp, calls: Calls) -> Signature:
    parameters = []
    for each in view.parameters:
        has_default = isinstance(each, ModelAttr) and each.has_default
        parameters.append(
            Parameter(
                each.name,
                Passing(calls.optional if has_default else calls.required),
                json_literal(each.default) if isinstance(each, ModelAttr) and has_default else "",
                member=member_of(each),
                definition=op.members[member_of(each)],
            )
        )
    outputs = [
        Output(each.name, Member(Group.OUTPUT, each.graph_name), op.op_def.outputs[each.index])
        for each in view.outputs
    ]
    has_types = view.optional_attrs or len(outputs) > 1
    return Signature(tuple(parameters), tuple(outputs), view.type_name if has_types else "")
