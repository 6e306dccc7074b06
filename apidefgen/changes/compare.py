"""Compares two projects: finds each change, decides whom it breaks, and describes it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from typing_extensions import assert_never

from apidefgen.changes import (
    declarations,
    docs,
    kernels,
    kinds,
    names,
    op_defs,
    package,
    signatures,
    whole_ops,
)
from apidefgen.changes.docs import DocsEdited, docs_changes
from apidefgen.changes.finding import (
    Finding,
    SharedChange,
    TargetChange,
)
from apidefgen.changes.grouping import one_for_each_edit
from apidefgen.changes.kernels import KernelsChanged, kernel_changes
from apidefgen.changes.pairs import ApiPair, OpDefPair, SymbolPair, op_defs_differ
from apidefgen.changes.plan.promises import can_migrate
from apidefgen.changes.results import result_changes
from apidefgen.changes.whole_ops import OpAdded, OpRemoved
from apidefgen.changes.wording import Wording, sample_call
from apidefgen.diagnostics import InputError
from apidefgen.errors import RunError
from apidefgen.project.comparison import Comparison
from apidefgen.project.loading import Project
from apidefgen.resolve import ResolvedOp
from apidefgen.targets.target import Target


@dataclass(frozen=True, eq=False)
class Changes:
    """The differences between two projects. Each property is computed on first use."""

    base: Project
    head: Project

    @property
    def hidden_is_public(self) -> bool:
        """Return whether either version's settings count hidden functions as public API."""
        return any(side.settings.review.hidden_is_public for side in (self.base, self.head))

    @property
    def base_targets(self) -> list[Target]:
        """Return the targets of the base whose API can be read."""
        return self._readable_targets[0]

    @property
    def base_problem(self) -> str:
        """Return why one of the base's targets cannot be read, or "" if all can."""
        return self._readable_targets[1]

    @cached_property
    def api_pairs(self) -> list[ApiPair]:
        """Return both versions of each target that remains."""
        remaining = {target.name: target for target in self.head.targets}
        return [
            ApiPair(old, remaining[old.name], self.hidden_is_public)
            for old in self.base_targets
            if old.name in remaining and not self._is_removed(old)
        ]

    @cached_property
    def removed_targets(self) -> list[ApiPair]:
        """Return each target that is no longer generated, as a pair with its old API twice."""
        removed = filter(self._is_removed, self.base_targets)
        return [ApiPair(old, old, self.hidden_is_public) for old in removed]

    @cached_property
    def findings(self) -> list[Finding]:
        """Return a finding for every change. Raises InputError if a new manifest has errors."""
        found: list[Finding] = []
        for apis in self.removed_targets:
            found += _target_findings([package.TargetRemoved(apis.old.package)], apis.whole_package)
        for apis in self.api_pairs:
            found += _target_findings(package.package_changes(apis), apis.whole_package)
        for name in sorted(self.selected_in_base | self._selected_in_head):
            found += self._op_findings(name)
        for apis in self.api_pairs:
            found += _target_findings(declarations.module_changes(apis), apis.whole_package)
            pairs = apis.other_pairs()
            found += one_for_each_edit(
                [each for pair in pairs for each in _target_findings(_code_changes(pair), pair)]
            )
        return found

    @cached_property
    def _readable_targets(self) -> tuple[list[Target], str]:
        readable, problem = [], ""
        for target in self.base.targets:
            try:
                # A base without a config is read with the head's, whose targets it may not have.
                if target.exists and target.api:
                    readable.append(target)
            except (InputError, RunError) as error:
                problem = str(error).partition("\n")[0]
        return readable, problem

    def _is_removed(self, old: Target) -> bool:
        remaining = (new for new in self.head.targets if new.name == old.name)
        return old.is_generated and not any(new.is_generated for new in remaining)

    @cached_property
    def selected_in_base(self) -> set[str]:
        """Return the names of the ops that any target of the base selects."""
        targets = self.base_targets or [self.base.python]
        return {name for target in targets for name in target.selected_ops}

    @cached_property
    def _selected_in_head(self) -> set[str]:
        return {name for target in self.head.targets for name in target.selected_ops}

    def _op_findings(self, name: str) -> list[Finding]:
        """Return the findings about one op, for stored graphs and for every target."""
        if name not in self.selected_in_base:
            return list(self._shared_findings([OpAdded(self.head.inputs.ops[name])], name))
        own: list[Finding] = []
        for apis in self.api_pairs:
            pair, called = apis.op_pair(name), apis.callers_pair(name)
            if name in apis.edited_ops or name not in apis.new.ops:
                own += _target_findings(_name_changes(pair), pair)
                own += _target_findings(_function_changes(called), called)
        shared = self._shared_findings(self._shared_changes(name), name)
        if name not in self._selected_in_head:
            # An op that is left out is only ignored from the next change on.
            shared = (finding for finding in shared if finding.breaks_graphs)
        private = {
            apis.new.language for apis in self.api_pairs if apis.callers_pair(name).is_private
        }
        return [_noting_hidden(finding, private) for finding in _merged([*own, *shared])]

    def _shared_changes(self, name: str) -> Iterator[SharedChange]:
        old, new = self.base.resolved.ops[name], self.head.resolved.ops.get(name)
        if new is None:
            yield OpRemoved(old.op_def)
            return
        if op_defs_differ(old.op_def, new.op_def):
            yield from op_defs.op_def_changes(OpDefPair(old.op_def, new.op_def))
        if old.kernel_list is not new.kernel_list and old.kernels and new.kernels:
            yield from kernel_changes(old.kernels, new.kernels)

    def _shared_findings(self, changes: Iterable[SharedChange], name: str) -> Iterator[Finding]:
        old, new = self.base.resolved.ops.get(name), self.head.resolved.ops.get(name)
        for change in changes:
            pairs = [apis.callers_pair(name) for apis in self.api_pairs]
            definitions = OpDefPair(old.op_def, new.op_def) if old and new else None
            breaks_graphs = _breaks_stored_graphs(change, definitions)
            broken = [pair for pair in pairs if _breaks_callers(change, pair)]
            words = _shared_wording(change, old, new, pairs, breaks_graphs or bool(broken))
            if words is None:
                continue
            if words.kind in kinds.REPORTED_FOR_EACH_TARGET:
                for pair in filter(lambda pair: pair.apis.new.has_manifest, broken):
                    finding = _finding(words, name, pair.apis.new.target, [pair], [pair])
                    yield replace(finding, shared_change=change)
                broken = [pair for pair in broken if not pair.apis.new.has_manifest]
            shown = [] if isinstance(change, KernelsChanged) else broken or pairs
            finding = _finding(words, name, "", shown, broken, breaks_graphs)
            if finding.is_worth_reporting:
                yield replace(finding, shared_change=change)


def compare(comparison: Comparison) -> Changes:
    """Compare two projects. Raises InputError or RunError unless both can be read completely."""
    base, head = comparison.base, comparison.head
    if head.unreadable_beside(base):
        raise InputError(head.errors)
    changes = Changes(base, head)
    if cause := comparison.base_problem or base.unreadable_beside(head) or changes.base_problem:
        raise RunError(f"cannot read the base: {cause}")
    return changes


def _name_changes(pair: SymbolPair) -> Iterator[names.NameChange]:
    """Yield the changes to the names of an op's own function in one target."""
    yield from names.retargeted_names(pair)
    if pair.has_ops:
        yield from names.op_name_changes(pair)


def _function_changes(pair: SymbolPair) -> Iterator[TargetChange]:
    """Yield the changes to the signature and docs of the function by which callers use an op."""
    if pair.has_ops:
        yield from signatures.signature_changes(pair)
        if pair.new.names and pair.old.is_selected:
            yield from docs_changes(pair.old_op, pair.new_op, pair.op_defs.successors)


def _code_changes(pair: SymbolPair) -> Iterator[TargetChange]:
    """Yield the changes to a name that hand-written code defines or exports."""
    if pair.repeats_a_main_name:
        yield from declarations.import_changes(pair)
        return
    yield from _definition_changes(pair)
    yield from result_changes(pair, _has_a_break)


def _has_a_break(member: SymbolPair) -> bool:
    return any(
        _breaks_callers(change, member) or getattr(change, "kind", None) is kinds.NOT_COMPARED
        for change in _definition_changes(member)
    )


def _definition_changes(pair: SymbolPair) -> Iterator[TargetChange]:
    name_changes = list(names.other_name_changes(pair))
    yield from name_changes
    if any(isinstance(each, names.KindChanged | names.NameRetargeted) for each in name_changes):
        return
    if not _repeats_its_op(pair):
        yield from signatures.signature_changes(pair)
    yield from declarations.declaration_changes(pair)


def _repeats_its_op(pair: SymbolPair) -> bool:
    """Return whether the findings about an op cover the signature of this exported function."""
    if not (pair.has_same_op and pair.title in pair.apis.edited_ops):
        return False
    called = pair.apis.callers_pair(pair.title)
    return (called.old.signature, called.new.signature) == (pair.old.signature, pair.new.signature)


def _breaks_stored_graphs(change: SharedChange, pair: OpDefPair | None) -> bool:
    if isinstance(change, OpAdded | OpRemoved):
        return isinstance(change, OpRemoved)
    if isinstance(change, KernelsChanged):
        return change.is_removal
    assert pair
    return op_defs.breaks_stored_graphs(change, pair)


def _breaks_callers(change: SharedChange | TargetChange, pair: SymbolPair) -> bool:
    """Return whether a change makes a working call in one target fail or behave differently."""
    if isinstance(change, OpAdded | DocsEdited):
        return False
    if isinstance(change, OpRemoved):
        return bool(pair.old.names) or pair.had_a_raw_function
    if isinstance(change, KernelsChanged):
        return change.is_removal and bool(pair.old.names) and not pair.old.is_removed
    if isinstance(change, op_defs.OpDefChange):
        return pair.keeps_a_function and op_defs.breaks_callers(change, pair.op_defs)
    if isinstance(change, package.PackageChange):
        return package.breaks_callers(change, pair)
    if isinstance(change, names.NameChange):
        return names.breaks_callers(change, pair)
    if isinstance(change, signatures.SignatureChange):
        return signatures.breaks_callers(change, pair)
    if isinstance(change, declarations.DeclarationChanged):
        return declarations.breaks_callers(change)
    assert_never(change)


def _shared_wording(
    change: SharedChange,
    old: ResolvedOp | None,
    new: ResolvedOp | None,
    pairs: Sequence[SymbolPair],
    is_breaking: bool,
) -> Wording | None:
    """Describe a change to the OpLists or kernels. Return None if it needs no mention.

    `old` and `new` are the op under the top-level layers. `pairs` has its function in each target.
    """
    if isinstance(change, OpAdded):
        return whole_ops.added_wording(change, pairs)
    if isinstance(change, OpRemoved):
        return whole_ops.removed_wording(change, pairs)
    if isinstance(change, KernelsChanged):
        return kernels.wording(change)
    assert old
    assert new
    words = op_defs.wording(change, old, new, is_breaking)
    if words and pairs:
        return words._replace(call=op_defs.broken_call(change, pairs[0]))
    return words


def _target_wording(change: TargetChange, pair: SymbolPair) -> Wording | None:
    """Describe a change to one target. Return None if it needs no mention."""
    if isinstance(change, package.PackageChange):
        return package.wording(change, pair)
    if isinstance(change, names.NameChange):
        return names.wording(change, pair)
    if isinstance(change, signatures.SignatureChange):
        return signatures.wording(change, pair)
    if isinstance(change, declarations.DeclarationChanged):
        return declarations.wording(change, pair)
    if isinstance(change, DocsEdited):
        return docs.wording(change, pair)
    assert_never(change)


def _target_findings(changes: Iterable[TargetChange], pair: SymbolPair) -> Iterator[Finding]:
    api = pair.apis.new
    for change in changes:
        if words := _target_wording(change, pair):
            # Accepted changes name the package for a removed export, and the export as the subject.
            op = pair.apis.old.package if isinstance(change, names.ExportRemoved) else pair.title
            broken = [pair] if _breaks_callers(change, pair) else []
            finding = _finding(words, op, api.target, [pair], broken)
            if isinstance(change, names.NameRetargeted):
                before = pair.apis.old.brief(pair.old, change.name)
                finding = replace(
                    finding, before=before, after=api.brief(change.other, change.name)
                )
            finding = replace(finding, change=change, pair=pair)
            if finding.is_worth_reporting:
                is_migratable = (
                    api.can_migrate and _asks_for_new_calls(finding) and can_migrate(pair)
                )
                yield replace(finding, is_migratable=is_migratable)


def _asks_for_new_calls(finding: Finding) -> bool:
    """Return whether callers have to respond to a change by editing their calls, now or later."""
    match finding.change:
        case package.KeywordOnlySwitched(old, new):
            return bool(new) and old is not True
        case names.NameDeprecationChanged():
            return finding.rule == kinds.DEPRECATED.id
        case signatures.ParameterRenamed(old_parameter):
            return old_parameter.passing.allows_name
        case signatures.ParameterAdded(_, shifted):
            return bool(shifted)
        case declarations.DeclarationChanged():
            return False
    if isinstance(finding.change, package.PackageChange):
        return isinstance(finding.change, package.PackageRenamed)
    return bool(finding.hurts)


def _finding(
    words: Wording,
    op: str,
    target: str,
    shown: Sequence[SymbolPair],
    broken: Sequence[SymbolPair],
    breaks_graphs: bool = False,
) -> Finding:
    """Build the finding for a change from its wording.

    `broken` has the function in each target whose callers the change breaks. The finding shows the
    old and new signatures of the first function in `shown`.
    """
    finding = replace(
        Finding.of(words, op, target),
        broken_languages=tuple(pair.apis.new.language for pair in broken),
        breaks_graphs=breaks_graphs,
    )
    if shown:
        apis, old, new = shown[0].apis, shown[0].old, shown[0].new
        finding = replace(finding, before=apis.old.brief(old), after=apis.new.brief(new))
        if broken and not apis.new.has_manifest:
            finding = replace(finding, call=words.call or sample_call(shown[0]))
    return finding


def _noting_hidden(finding: Finding, hidden_in: set[str]) -> Finding:
    """Record that the op was already hidden, if that is so in every language that it breaks."""
    if not (finding.hurts and hidden_in.issuperset(finding.hurts)):
        return finding
    message = f"{finding.message}; the op was hidden already"
    return replace(finding, was_hidden=True, message=message)


def _merged(findings: Iterable[Finding]) -> list[Finding]:
    """Merge the findings about a signature and about the OpDef that describe the same edit."""
    merged: list[Finding] = []
    position_of: dict[tuple[str, str], int] = {}
    for finding in findings:
        key = finding.rule, finding.subject
        if finding.shared_change is None:
            position_of[key] = len(merged)
        elif key in position_of:
            first = merged[position := position_of.pop(key)]
            languages = dict.fromkeys((*first.broken_languages, *finding.broken_languages))
            merged[position] = replace(
                first,
                shared_change=finding.shared_change,
                broken_languages=tuple(languages),
                breaks_graphs=finding.breaks_graphs,
            )
            continue
        merged.append(finding)
    return merged
