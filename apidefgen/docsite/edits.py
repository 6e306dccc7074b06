"""Works out what an edit of the ops or ApiDefs changed, so that other pages can be reused."""

from typing import NamedTuple

from apidefgen.project.loading import Project
from apidefgen.targets.api import Symbol
from apidefgen.targets.docs import whole_docs
from apidefgen.targets.target import Target


class EditedOps(NamedTuple):
    """The graph names of the ops that an edit changed."""

    all: set[str]
    #: Those whose summary changed too. Indexes show it.
    with_new_summary: set[str]


def edited_ops(old: Project, new: Project) -> EditedOps | None:
    """Return the ops that differ between two projects, or None if any page may have changed.

    Only the projects' OpLists and ApiDefs may differ.
    """
    edited = EditedOps(set(), set())
    for before, after in zip(old.targets, new.targets, strict=True):
        if _layers_and_ops(before) != _layers_and_ops(after):
            return None
        for name, symbol in after.api.ops.items():
            earlier = before.api.ops[name]
            if earlier.resolved is not symbol.resolved:
                if _seen_by_other_pages(earlier) != _seen_by_other_pages(symbol):
                    return None
                edited.all.add(name)
                if _summary(earlier) != _summary(symbol):
                    edited.with_new_summary.add(name)
    return edited


def _layers_and_ops(target: Target) -> object:
    api = target.api
    calls = {path: symbol.called_ops for path, symbol in api.others.items()}
    return [layer.path for layer in api.layers], api.ops.keys(), calls


def _seen_by_other_pages(op: Symbol) -> object:
    """Return what sidebars, links and advice on any page may use of an op."""
    endpoints = op.resolved.endpoints if op.resolved else ()
    names = [(name.path, name.is_deprecated, name.removed_in) for name in op.names]
    return names, endpoints, op.is_hidden, op.is_selected, op.deprecation, op.is_removed


def _summary(op: Symbol) -> str:
    return whole_docs(op.resolved).summary if op.resolved else ""
