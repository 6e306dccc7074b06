"""Says what a change does to the names and parameters of a target, and to its docs."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from apidefgen.config.settings import Settings
from apidefgen.diff.docs import docs_changes
from apidefgen.review import kinds
from apidefgen.review.finding import Finding, Hurts, Where, Wording
from apidefgen.review.targets.names import name_changes
from apidefgen.review.targets.pair import OpPair
from apidefgen.review.targets.signatures import signature_changes
from apidefgen.review.text_diff import text_diff
from apidefgen.rules import Severity
from apidefgen.targets.templated import TargetApi


def target_findings(
    old: TargetApi,
    new: TargetApi,
    settings: Settings,
    remaining_ops: Collection[str],
    *,
    hidden_is_public: bool,
) -> Iterator[Finding]:
    """`settings` are the head's. An op that its OpLists lack has a finding of its own already."""
    target, package = old.options.name, old.options.package
    if package != new.options.package:
        keys = ("targets", target, "package") if settings.targets[target].package else ("package",)
        message = f"the package {package} is now {new.options.package}"
        wording = Wording(kinds.PACKAGE_RENAMED, Where(settings.location_of(*keys)), message)
        yield _finding(wording, target, package)
    in_config = Where(settings.location_of("targets", target))
    for name in old.resolved:
        if name not in remaining_ops:
            continue
        pair = OpPair(old, new, name, in_config)
        for wording in _changes(pair):
            found = _finding(wording, target, name)
            found = replace(found, before=pair.old_signature, after=pair.new_signature)
            if found.hurts and pair.was_hidden and not hidden_is_public:
                found = found.of_a_hidden_op()
            yield found


def target_removed(old: TargetApi, base: Settings) -> Finding:
    where = Where(base.location_of("targets", old.options.name), is_in_base=True)
    wording = Wording(kinds.TARGET_REMOVED, where, "nothing is generated any more")
    return _finding(wording, old.options.name, old.options.package)


def _changes(pair: OpPair) -> Iterator[Wording]:
    yield from name_changes(pair)
    if pair.old and pair.new and not pair.is_newly_hidden:
        yield from signature_changes(pair, pair.old, pair.new)
        for change in docs_changes(pair.old_resolved, pair.new_resolved, pair.successors):
            key, diff = change.key, text_diff(change.old, change.new)
            what = f"the description of '{key.member.name}'" if key.member else f"the {key.field}"
            where = pair.edit_of(*key)
            yield Wording(kinds.DOCS_EDITED, where, f"{what} is edited", str(key), text_diff=diff)


def _finding(wording: Wording, target: str, op: str) -> Finding:
    is_breaking = (wording.severity or wording.kind.severity) is Severity.ERROR
    wording = wording._replace(
        message=f"in {target}, {wording.message}",
        subject=f"{target}: {wording.subject}" if wording.subject else target,
    )
    found = wording.finding(op, hurts=Hurts.TARGET.only_if(is_breaking))
    # A wording that gives a severity says that this language differs from what its kind assumes.
    return replace(found, target=target, is_silent=found.is_silent and not wording.severity)
