"""Findings about what a change leaves open: ops with no ApiDef, the reverse, and unreadable C++."""

import os
from collections.abc import Iterator
from dataclasses import replace

from apidefgen.changes import kinds
from apidefgen.changes.compare import Changes
from apidefgen.changes.finding import Finding
from apidefgen.changes.whole_ops import OpAdded
from apidefgen.changes.wording import Where, Wording
from apidefgen.diagnostics import quoted, suggester
from apidefgen.load.inputs import Layer
from apidefgen.model import ApiDef, Field
from apidefgen.project.comparison.registrations import edited_unreadable
from apidefgen.project.loading import Project
from apidefgen.targets.target import Target


def unclassified_ops(changes: Changes) -> Iterator[Finding]:
    """Yield a note for each new op for which some target's layers decide nothing."""
    for added in (each for each in changes.findings if isinstance(each.shared_change, OpAdded)):
        name = added.op or ""
        if target := next((t for t in changes.head.targets if _is_unclassified(name, t)), None):
            message = "no layer says how to offer this new op"
            words = Wording(kinds.OP_UNCOVERED, Where(added.location), message)
            after = target.api.brief(target.api.ops[name])
            yield replace(Finding.of(words, name, target.name), after=after)


def uses_layers(target: Target) -> bool:
    """Return whether ApiDefs name a target's functions. A library's own package names its own."""
    return target.is_generated or target.settings.python.source is None


def _is_unclassified(name: str, target: Target) -> bool:
    """Return whether a target's layers leave an op's visibility and names undecided.

    Any override in a language's layer counts as a decision, unless it only changes docs.
    """
    # A project that starts from C++ has no layers, and needs none.
    if not uses_layers(target) or (target.settings.op_sources and not target.resolved.layers):
        return False
    op = target.selected_ops.get(name)
    first_language_layer = min(
        len(target.resolved.layers) - 1, 1
    )  # The first of several is common.
    return op is not None and not any(
        key.field in (Field.VISIBILITY, Field.ENDPOINT)
        or (not key.field.is_docs and (layer or 0) >= first_language_layer)
        for key, _, _, layer in op.assignments
    )


def unreviewed_registrations(changes: Changes) -> Iterator[Finding]:
    """Yield an error for each edit to a registration that cannot be read, and so not judged."""
    old, new = changes.base.inputs.registry, changes.head.inputs.registry
    for registration, is_in_base in edited_unreadable(old, new):
        name, (cause,) = registration.name, registration.diagnostics
        message = f"{cause.message}, so the effect of this change is unknown"
        where = Where(registration.location, is_in_base)
        other = None if is_in_base or cause.location == where.location else cause.location
        words = Wording(kinds.UNREVIEWED_REGISTRATION, where, message, other_location=other)
        if is_in_base:  # Nobody can rewrite that one.
            words = words._replace(suggestion="check it yourself, and list it in 'review.accept'")
        # An entry of `review.accept` needs a name.
        finding = Finding.of(words, name or os.path.basename(registration.location.path))
        is_new = name and name not in old.registered and name not in old.ops
        yield finding.waived("the op is new") if is_new else finding


def api_defs_without_ops(changes: Changes) -> Iterator[Finding]:
    """Yield a notice for each new or edited ApiDef whose op is in no OpList.

    TensorFlow regenerates its OpList after a merge, so an ApiDef can come before its op.
    """
    registry = changes.head.inputs.registry
    known = registry.ops.keys() | registry.invalid_ops.keys()

    def content(api_def: ApiDef) -> object:
        return api_def.op_name, tuple((each.key, each.value) for each in api_def.assignments)

    def without_ops(project: Project) -> list[tuple[Layer, ApiDef]]:
        layers = {layer.path: layer for t in project.targets for layer in t.resolved.layers}
        pairs = ((layer, api_def) for layer in layers.values() for api_def in layer.api_defs)
        return [(layer, api_def) for layer, api_def in pairs if api_def.op_name not in known]

    suggest = suggester(registry.ops)
    unchanged = {content(api_def) for _, api_def in without_ops(changes.base)}
    for layer, api_def in without_ops(changes.head):
        if content(api_def) not in unchanged:
            nearest = suggest(api_def.op_name)
            words = Wording(
                kinds.API_DEF_WITHOUT_OP,
                Where(api_def.location),
                f"no OpList has an op {quoted(api_def.op_name)} yet, so this ApiDef is left out",
                layer.name,
                suggestion=nearest if nearest.endswith("?") else "",
            )
            yield Finding.of(words, api_def.op_name)
