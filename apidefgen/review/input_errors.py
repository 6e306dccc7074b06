"""Sorts the errors in the two versions' inputs, and finds the changes that those errors explain."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from apidefgen import rules
from apidefgen.changes.compare import Changes
from apidefgen.changes.finding import Finding
from apidefgen.changes.names import NameChange
from apidefgen.diagnostics import Diagnostic
from apidefgen.project.loading import Project
from apidefgen.targets.target import Target

_OP_NAME = re.compile(r"""graph_op_name\W*([\w>]+)""")


@dataclass(frozen=True)
class InputErrors:
    """The input errors, grouped by whether the base, the head or both have them."""

    #: Only in the head, so the change causes them.
    new: list[Diagnostic]
    #: In both. Both versions then lack the same things, so the comparison is still valid.
    shared: list[Diagnostic]
    #: Only in the base.
    fixed: list[Diagnostic]


def sort_errors(
    base: Project,
    base_errors: Sequence[Diagnostic],
    head: Project,
    head_errors: Sequence[Diagnostic],
) -> InputErrors:
    """Match the errors of the base to those of the head."""
    unmatched: dict[object, list[Diagnostic]] = defaultdict(list)
    for error in base_errors:
        unmatched[_identity(error, base)].append(error)
    new, shared = [], []
    for error in head_errors:
        identity = _identity(error, head)
        if identity is not None and unmatched[identity]:
            unmatched[identity].pop()
            shared.append(error)
        else:
            new.append(error)
    return InputErrors(new, shared, [error for errors in unmatched.values() for error in errors])


def _identity(error: Diagnostic, project: Project) -> object:
    """Return a value that is equal for the same error in both versions, or None to match none."""
    if error.rule not in rules.STOP_READING:
        return error.rule, error.op, error.subject, error.message
    if op_list := project.inputs.registry.files.get(error.location.path):
        # An edit to an op that could not be read would go unnoticed.
        return (error.message, op_list.source.text or op_list.content) if error.op else None
    text = error.location.source.text
    return (_last_two_parts(error.location.path), error.message, text) if text else None


class ErrorEffects:
    """Decides which findings may result from some errors, and not from a change of the API.

    An error only affects the targets that have it. Only one in an OpDef affects stored graphs.
    """

    def __init__(self, errors: Sequence[Diagnostic], changes: Changes, *, in_base: bool) -> None:
        project = changes.base if in_base else changes.head
        op_files = project.inputs.registry.files.keys() | project.inputs.registry.source_paths
        self._for_graphs = _UncertainOps(
            (e for e in errors if e.rule in rules.STOP_READING and e.location.path in op_files),
            changes.base.targets[0],  # Every target has the same OpDefs.
            changes.head.targets[0],
        )
        self._by_language = {}
        for apis in changes.api_pairs:
            target, other = apis.old_target, apis.new_target
            if not in_base:
                target, other = other, target
            own = set(target.diagnostics)
            relevant = (error for error in errors if error in own)
            self._by_language[apis.new.language] = _UncertainOps(relevant, target, other)

    def may_explain(self, finding: Finding) -> bool:
        """Return whether the errors may cause a finding in every target or graph it concerns."""
        if finding.breaks_graphs:
            return finding.op in self._for_graphs.whole_ops
        own = [finding.pair.apis.new.language] if finding.pair else []
        if languages := finding.broken_languages or own:
            uncertain = [self._by_language.get(language) for language in languages]
            return all(each and each.may_explain(finding) for each in uncertain)
        return any(each.may_explain(finding) for each in self._by_language.values())


class _UncertainOps:
    """The ops of one target whose API is not fully known, because of errors in its inputs."""

    def __init__(self, errors: Iterable[Diagnostic], target: Target, other: Target) -> None:
        self.whole_ops: set[str | None] = set()
        self._names: set[str | None] = set()
        self._signatures: set[str | None] = set()
        self._modules: set[tuple[str, ...]] = set()
        unreadable_files = set()
        for error in errors:
            if error.rule in rules.STOP_READING:
                text = error.location.source.text or ""
                self.whole_ops.update([error.op] if error.op else _OP_NAME.findall(text))
                unreadable_files.update([] if error.op else [_last_two_parts(error.location.path)])
            elif error.rule == rules.ENDPOINT_COLLISION.id or error.subject == "endpoint":
                locations = error.location, error.other_location
                self._names.add(error.op)
                self._names.update(
                    name
                    for name, op in target.api.ops.items()
                    if any(each.location in locations for each in op.names)
                )
            elif error.rule == rules.INVALID_MODULE.id:
                self._modules.add(_last_two_parts(error.location.path))
            else:
                self._signatures.add(error.op)
        if not unreadable_files:
            return
        for op in (*target.resolved.ops.values(), *other.resolved.ops.values()):
            paths = op.op_def.location.path, *(each.location.path for each in op.api_defs)
            if unreadable_files.intersection(map(_last_two_parts, paths)):
                self.whole_ops.add(op.name)

    def may_explain(self, finding: Finding) -> bool:
        """Return whether the finding is about a part of the API that is not fully known."""
        if finding.op is None:
            return False
        if finding.op in self.whole_ops or _last_two_parts(finding.location.path) in self._modules:
            return True
        if finding.change is None and finding.shared_change is None:
            return finding.op in self._names | self._signatures
        is_about_names = isinstance(finding.change, NameChange)
        return finding.op in (self._names if is_about_names else self._signatures)


def _last_two_parts(path: str) -> tuple[str, ...]:
    """Return a file's folder name and its own, which are the same in two copies of a project."""
    return tuple(os.path.normpath(path).split(os.sep)[-2:])
