"""Turns a review's findings into release notes, for people who only call the package."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal

from apidefgen.diagnostics import as_sentence
from apidefgen.diff.changes import DocsEdited
from apidefgen.report import markdown
from apidefgen.report.release_notes import HEADINGS, Entry, Heading, ReleaseNotes
from apidefgen.review import kinds
from apidefgen.review.finding import Finding, Hurts
from apidefgen.review.wording.calls import brief, contrasted, dotted
from apidefgen.review.wording.for_users import Versions, sentences
from apidefgen.rules import Severity
from apidefgen.targets.python import PythonApi, PythonOp

_DEPRECATIONS = {kinds.DEPRECATED.id, kinds.REMOVAL_BROUGHT_FORWARD.id}
_ADDITIONS = {kinds.OP_ADDED.id, kinds.OP_MADE_VISIBLE.id, kinds.ENDPOINT_ADDED.id}


def release_notes_of(
    findings: Iterable[Finding], old: PythonApi, new: PythonApi, *, hidden_is_public: bool
) -> ReleaseNotes:
    """One entry for each op, under the gravest heading that any of its changes has."""
    by_op: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        if finding.change and finding.op and _concerns_users(finding, old, new, hidden_is_public):
            by_op[finding.op].append(finding)
    entries: dict[Heading, list[Entry]] = {heading: [] for heading in HEADINGS}
    mentioned: list[Finding] = []
    for name, own in by_op.items():
        versions = Versions(old, new, old.ops.get(name), new.ops.get(name))
        own.sort(key=lambda finding: HEADINGS.index(_heading(finding)))
        if entry := _entry(own, versions):
            entries[_heading(own[0])].append(entry)
            mentioned += own
    sections = {
        heading: sorted(found, key=lambda entry: (entry.op is not None, entry.title))
        for heading, found in entries.items()
        if found
    }
    return ReleaseNotes(sections, _version_part(mentioned))


def _concerns_users(
    finding: Finding, old: PythonApi, new: PythonApi, hidden_is_public: bool
) -> bool:
    ops = [api.ops[finding.op] for api in (old, new) if finding.op in api.ops]
    is_public = any(op.names and (hidden_is_public or not op.is_hidden) for op in ops)
    return is_public or not ops or Hurts.GRAPHS in finding.hurts


def _heading(finding: Finding) -> Heading:
    if finding.severity is Severity.ERROR:
        return "Breaking"
    has_alias = finding.rule == kinds.PARAMETER_RENAMED.id
    if finding.rule in _DEPRECATIONS or has_alias:
        return "Deprecated"
    return "Added" if finding.rule in _ADDITIONS else "Changed"


def _entry(findings: Sequence[Finding], versions: Versions) -> Entry | None:
    told = sentences([finding.change for finding in findings if finding.change], versions)
    if any(Hurts.GRAPHS in finding.hurts for finding in findings):
        told.append("Saved models that use it may be affected.")
    if not told:
        return None
    reasons = (" ".join(finding.accepted.split()) for finding in findings if finding.accepted)
    told += (f"Reason: {markdown.prose(as_sentence(reason))}" for reason in reasons)
    old, new = versions.old, versions.new
    before, after = brief(old) if old else "", brief(new) if new else ""
    if old and new and old.is_hidden == new.is_hidden:
        before, after = contrasted(old, new)
    public = [op for op in (new, old) if op and op.names and not op.is_hidden]
    before = "" if _is_new_to_users(old, new) else before
    return Entry(
        title=_title([*public, *filter(None, (new, old))], versions.new_api),
        op=findings[0].op if old or new else None,
        sentences=tuple(dict.fromkeys(told)),
        before="" if before == after else before,
        after="" if before == after or _is_gone_for_users(old, new) else after,
    )


def _is_new_to_users(old: PythonOp | None, new: PythonOp | None) -> bool:
    return bool(old and new and old.is_hidden and not new.is_hidden and new.names)


def _is_gone_for_users(old: PythonOp | None, new: PythonOp | None) -> bool:
    return _is_new_to_users(new, old)


def _title(ops: Sequence[PythonOp], api: PythonApi) -> str:
    """The first Python name that the ops have. Failing that the graph name, or the package's."""
    named = (dotted(op, op.names[:1]) for op in ops if op.names)
    return next(named, ops[0].name if ops else api.package)


def _version_part(findings: Sequence[Finding]) -> Literal["major", "minor", "patch"] | None:
    if any(finding.severity is Severity.ERROR for finding in findings):
        return "major"
    if any(not isinstance(finding.change, DocsEdited) for finding in findings):
        return "minor"
    return "patch" if findings else None
