"""Finds the models that a change affects, from the attrs and dtypes of their nodes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from typing_extensions import assert_never

from apidefgen.changes import op_defs
from apidefgen.changes.finding import Finding, ModelHit, SharedChange
from apidefgen.changes.kernels import KernelsChanged
from apidefgen.changes.whole_ops import OpAdded, OpRemoved
from apidefgen.diagnostics import Diagnostics
from apidefgen.load.values import value_problem
from apidefgen.model import ArgDef, AttrDef, OpDef
from apidefgen.project.loading import Project
from apidefgen.review.report import Review
from apidefgen.usage.graphs.model import Graph, Model, Node, NodeGroup
from apidefgen.usage.graphs.search import read_models


def with_model_hits(review: Review, base: Project, head: Project) -> Review:
    """Return the review with the head's models named in each finding that breaks them."""
    unread = Diagnostics()
    models = read_models(head.settings.models, unread)
    # A run that was joined to its model has given that model its times.
    searched = [model for model in models if model.graphs and not model.is_joined_run]
    remarks = [f"{each.location} was not searched: {each.message}." for each in unread.errors()]
    remarks += [
        f"{model.path} was not searched: it holds no graph of TensorFlow's."
        for model in models
        if not (model.graphs or model.is_joined_run)
    ]

    def with_hits(finding: Finding) -> Finding:
        if not (finding.breaks_graphs and finding.shared_change and finding.op and searched):
            return finding
        old, new = base.inputs.ops[finding.op], head.inputs.ops.get(finding.op)
        hits = (_hit(model, finding.shared_change, old, new) for model in searched)
        return replace(finding, models=tuple(hit for hit in hits if hit.nodes))

    findings = list(map(with_hits, review.findings))
    return replace(review, findings=findings, remarks=[*review.remarks, *remarks])


def _hit(model: Model, change: SharedChange, old: OpDef, new: OpDef | None) -> ModelHit:
    nodes: list[Node] = []
    for graph in model.graphs:
        for group in graph.groups.get(old.name, ()):
            if new is None or _is_hit(group, graph, change, old, new):
                nodes += group.nodes
    return ModelHit(Path(model.path).as_posix(), len(nodes), _share_of_time(model, nodes))


def _share_of_time(model: Model, nodes: Sequence[Node]) -> float | None:
    """Return the share of the model's profile that the nodes used, or None if it is unknown."""
    profile = model.profile
    if not (profile and profile.microseconds):
        return None
    names = {node.full_name for node in nodes}
    costs = [profile.costs[name] for name in names if name in profile.costs]
    # Only a joined run has the times of the nodes in functions under their stored names.
    if not costs and any(node.function for node in nodes):
        return None
    return sum(cost.microseconds for cost in costs) / profile.microseconds


def _is_hit(group: NodeGroup, graph: Graph, change: SharedChange, old: OpDef, new: OpDef) -> bool:
    """Return whether a change makes these nodes fail, or mean something else."""
    match change:
        case op_defs.DeprecationChanged():
            return change.new is not None and graph.versions.producer >= change.new.version
        case op_defs.ValuesNarrowed():
            attr = old.attrs[change.member.name]
            return _is_rejected(group, replace(attr, allowed=change.allowed, minimum=None))
        case op_defs.MinimumChanged():
            attr = old.attrs[change.member.name]
            return _is_rejected(group, replace(attr, allowed=(), minimum=change.new))
        case op_defs.AttrRetyped():
            before, after = old.attrs[change.member.name], new.attrs[change.member.name]
            if change.member.name in group.attrs:
                return _is_rejected(group, after)
            # The nodes rely on the default, which may have the same value in the new type.
            return (
                not (before.default and after.default)
                or before.default.items != after.default.items
            )
        case op_defs.AttrDefaultChanged():
            return change.member.name not in group.attrs
        case op_defs.MemberAdded():
            return isinstance(change.new, ArgDef) or change.member.name not in group.attrs
        case op_defs.MemberRemoved():
            return isinstance(change.old, ArgDef) or change.member.name in group.attrs
        case op_defs.ArgRenamed():
            return group.is_in_function  # Only functions refer to outputs by name.
        case op_defs.ArgRetyped():
            tensors = group.tensors_of(change.old, old)
            return tensors is None or tensors != group.tensors_of(change.new, new)
        case KernelsChanged():
            return _loses_kernel(group, change)
        case OpRemoved() | op_defs.StatefulnessChanged() | op_defs.ArgsReordered():
            return True
        case op_defs.RefChanged():
            return True
        case OpAdded() | op_defs.ValuesWidened():
            return False
        case _:
            assert_never(change)


def _loses_kernel(group: NodeGroup, change: KernelsChanged) -> bool:
    """Return whether the nodes lose a kernel on the device, wherever they are placed."""
    # An attr that a function's caller sets may have any value.
    if group.has_placeholder:
        return True
    device = change.device
    return group.has_kernel(change.old, device) and not group.has_kernel(change.new, device)


def _is_rejected(group: NodeGroup, attr: AttrDef) -> bool:
    """Return whether an attr rejects the nodes' value. One that a caller sets always counts."""
    value = group.value_of(attr)
    return value is not None and value_problem(value, attr) is not None
