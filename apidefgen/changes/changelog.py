"""Turns the changes between two projects into release notes for each target's users."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple, TypeGuard

from typing_extensions import assert_never

from apidefgen.changes import (
    declarations,
    kernels,
    kinds,
    names,
    op_defs,
    package,
    signatures,
    whole_ops,
)
from apidefgen.changes.compare import Changes
from apidefgen.changes.docs import DocsEdited
from apidefgen.changes.finding import Change, Finding, accept
from apidefgen.changes.notes import HEADINGS, Entry, Heading, ReleaseNotes, VersionPart
from apidefgen.changes.pairs import ApiPair, SymbolPair
from apidefgen.changes.plan.derive import entries_of
from apidefgen.changes.signatures import ParameterAdded, ParameterRemoved
from apidefgen.diagnostics import as_sentence, first_few
from apidefgen.report.markdown import code, codes, prose
from apidefgen.rules import Severity
from apidefgen.targets.api import Symbol

_LONG_SIGNATURE = 120
_DEPRECATIONS = {kinds.DEPRECATED.id, kinds.REMOVAL_BROUGHT_FORWARD.id}
#: These are deprecations if the old calls still work, with a warning.
_SOFTENED_BREAKS = {kinds.PARAMETER_RENAMED.id, kinds.MADE_KEYWORD_ONLY.id}
_ADDITIONS = {
    kind.id
    for kind in (kinds.OP_ADDED, kinds.OP_MADE_VISIBLE, kinds.ENDPOINT_ADDED, kinds.EXPORT_ADDED)
}


class _Item(NamedTuple):
    """A change as it concerns the users of one target."""

    change: Change
    pair: SymbolPair
    finding: Finding
    #: The name that is new or gone, if the entry of its class or module (`pair`) lists it.
    member: str = ""

    @property
    def heading(self) -> Heading:
        """Return the heading under which the change belongs."""
        rule, severity = self.finding.rule, self.finding.severity
        if severity is Severity.ERROR:
            return "Possibly breaking" if rule == kinds.NOT_COMPARED.id else "Breaking"
        if rule in _DEPRECATIONS or (rule in _SOFTENED_BREAKS and severity is Severity.WARNING):
            return "Deprecated"
        return "Added" if rule in _ADDITIONS else "Changed"


def release_notes(changes: Changes) -> dict[str, ReleaseNotes]:
    """Return the notes of each target of either version, by `Api.language`."""
    accepted = (side.settings.review.accept for side in (changes.head, changes.base))
    findings, _ = accept(changes.findings, *accepted)
    notes = {
        apis.old.language: _notes(apis, list(_items(findings, apis, changes)))
        for apis in (*changes.api_pairs, *changes.removed_targets)
    }
    for api in (target.api for target in changes.head.targets):
        entry = Entry(api.package, None, (f"The {prose(api.title)} package is new.",), "", "")
        notes.setdefault(api.language, ReleaseNotes(api.title, {"Added": [entry]}, "minor"))
    return notes


def _items(findings: Sequence[Finding], apis: ApiPair, changes: Changes) -> Iterator[_Item]:
    """Yield the changes that concern one target. Skip OpDef changes that a signature shows."""
    language = apis.new.language
    told = set()
    own_first = sorted(findings, key=lambda each: each.target != apis.new.target or not each.change)
    for finding in own_first:
        key = finding.rule, finding.op, finding.own_subject
        if finding.change and finding.pair and finding.pair.apis is apis:
            told.add(key)
            yield _Item(finding.change, finding.pair, finding)
        elif finding.shared_change and finding.op and apis in changes.api_pairs:
            breaks_only_others = finding.hurts and not {language, "graphs"} & set(finding.hurts)
            if not (key in told or breaks_only_others):
                told.update([key] if finding.target else [])
                yield _Item(finding.shared_change, apis.callers_pair(finding.op), finding)


def _notes(apis: ApiPair, items: Sequence[_Item]) -> ReleaseNotes:
    """Give each symbol one entry, under the most severe heading that any of its changes has."""
    by_symbol: dict[str, list[_Item]] = defaultdict(list)
    for item in _folded(apis, list(filter(_concerns_users, items))):
        by_symbol[item.pair.title].append(item)
    entries: dict[Heading, list[Entry]] = {heading: [] for heading in HEADINGS}
    mentioned: list[_Item] = []
    for own in by_symbol.values():
        own.sort(key=lambda item: HEADINGS.index(item.heading))
        if sentences := _sentences(own):
            entries[own[0].heading].append(_entry(own, sentences))
            mentioned += own
    sections = {
        heading: sorted(found, key=lambda entry: (bool(entry.op or entry.path), entry.title))
        for heading, found in entries.items()
        if found
    }
    return ReleaseNotes(apis.new.title, sections, _version_part(mentioned))


def _folded(apis: ApiPair, items: Sequence[_Item]) -> Iterator[_Item]:
    """Move minor additions and removals to the entries of their classes and modules."""
    pairs = {(each.old.names or each.new.names)[0].path: each for each in apis.other_pairs()}
    added = [item.change.name.path for item in items if isinstance(item.change, names.ExportAdded)]
    parents = {path[:-1] for path in added if pairs[path].new.kind != "module"}
    for item in items:
        if not isinstance(item.change, names.ExportAdded | names.ExportRemoved):
            yield item
            continue
        path = item.change.name.path
        symbol = item.pair.new if item.pair.new.names else item.pair.old
        parent = pairs.get(path[:-1])
        if symbol.kind == "module":
            # A new module is of no interest if its names are at shorter paths too.
            if path in parents or isinstance(item.change, names.ExportRemoved):
                yield item
        elif parent and parent.new.names and (not parent.old.names or _is_minor(symbol)):
            yield item._replace(pair=parent, member=path[-1])
        else:
            yield item


def _is_minor(symbol: Symbol) -> bool:
    """Return whether there is nothing to say about a symbol but its name."""
    return not (symbol.signature or symbol.docstring or symbol.deprecation)


def _concerns_users(item: _Item) -> bool:
    """Return False for a change that only affects an op that is hidden or has no function."""
    pair = item.pair
    symbols = [each for each in (pair.old, pair.new) if each.resolved or each.names]
    is_public = any(s.names and (pair.apis.hidden_is_public or not s.is_hidden) for s in symbols)
    return is_public or not symbols or item.finding.breaks_graphs


def _sentences(items: Sequence[_Item]) -> list[str]:
    """Return the sentences about one symbol. Parameters and members are listed together."""
    pair, own = items[0].pair, [item for item in items if not item.member]
    added = [item.change for item in own if isinstance(item.change, ParameterAdded)]
    removed = [item.change for item in own if _is_plain_removal(item.change)]
    listed = [*added, *(removed if len(removed) > 1 else [])]
    others = [item for item in own if not any(item.change is each for each in listed)]
    sentences = [_release_note(item.change, item.pair) for item in others]
    if len(removed) > 1:
        sentences.append(f"The parameters {codes(each.old.name for each in removed)} are removed.")
    sentences += _new_parameters(added, pair)
    sentences += _members([item for item in items if item.member], pair)
    if any(item.finding.rule == kinds.NOT_COMPARED.id for item in items):
        sentences.append("Existing code may be affected.")
    if any(item.finding.breaks_graphs for item in items):
        sentences.append("Saved models that use it may be affected.")
    also = (name for item in own if item.heading != "Added" for name in item.finding.also)
    if affected := list(dict.fromkeys(map(code, also))):
        sentences.append(f"Also affected: {first_few(affected)}.")
    return list(filter(None, sentences))


def _members(items: Sequence[_Item], pair: SymbolPair) -> Iterator[str]:
    """Yield the sentences about the names that a class or module has lost and gained."""
    gone = [item.member for item in items if item.heading != "Added"]
    new = [item.member for item in items if item.heading == "Added"]
    for verb, members in (("no longer has", gone), ("now has" if pair.old.names else "has", new)):
        noun = f"the attribute{'s' * (len(members) > 1)} " if pair.new.kind == "class" else ""
        if members:
            yield f"It {verb} {noun}{codes(members)}."


def _is_plain_removal(change: Change) -> TypeGuard[ParameterRemoved]:
    return isinstance(change, ParameterRemoved) and not (change.is_absorbed or change.replacement)


def _new_parameters(added: Sequence[ParameterAdded], pair: SymbolPair) -> Iterator[str]:
    for kind, is_required in (("required", True), ("optional", False)):
        group = [change for change in added if change.new.is_required == is_required]
        if len(group) > 1:
            yield f"It has the new {kind} parameters {codes(each.new.name for each in group)}."
        elif group:
            yield _release_note(group[0], pair)
    shifted = (each for change in added if change.new.default for each in change.shifted)
    if listed := codes(dict.fromkeys(each.name for each in shifted if each.passing.allows_name)):
        yield f"Pass {listed} by keyword."


def _release_note(change: Change, pair: SymbolPair) -> str:
    """Describe a change for users, in Markdown. Return "" if they are not affected."""
    if isinstance(change, package.PackageChange):
        return package.release_note(change)
    if isinstance(change, names.ExportRemoved):
        entry = next(entries_of(pair), None)
        if new_name := getattr(entry, "new_name", None):
            return f"Removed. Use {code(new_name)} instead."
    if isinstance(change, names.NameChange):
        return names.release_note(change, pair)
    if isinstance(change, signatures.SignatureChange):
        return signatures.release_note(change)
    if isinstance(change, declarations.DeclarationChanged):
        return declarations.release_note(change)
    if isinstance(change, op_defs.OpDefChange):
        return op_defs.release_note(change, pair)
    if isinstance(change, whole_ops.OpAdded):
        return whole_ops.introduction(pair)
    if isinstance(change, whole_ops.OpRemoved):
        return whole_ops.removal(pair)
    if isinstance(change, kernels.KernelsChanged):
        return kernels.release_note(change)
    if isinstance(change, DocsEdited):
        return "Its documentation is revised."
    assert_never(change)


def _entry(items: Sequence[_Item], sentences: list[str]) -> Entry:
    findings = [item.finding for item in items]
    reasons = (" ".join(each.accepted.split()) for each in findings if each.accepted)
    sentences = [*sentences, *(f"Reason: {prose(as_sentence(reason))}" for reason in reasons)]
    pair = items[0].pair
    op = pair.old.resolved or pair.new.resolved
    paths = pair.new.names or pair.old.names
    before, after = _signatures(pair)
    language = pair.apis.new.language
    breaks = [
        each for each in findings if language in each.hurts or each.rule == kinds.NOT_COMPARED.id
    ]
    is_silent = bool(breaks) and all(each.is_silent for each in breaks)
    if not is_silent and any(each.is_silent for each in breaks):
        sentences.append("Calls that still run can give another result.")
    return Entry(
        title=_title(pair),
        op=op.name if op else None,
        sentences=tuple(dict.fromkeys(sentences)),
        before="" if before == after else before,
        after="" if before == after else after,
        path=str(paths[0]) if paths and not op else "",
        is_silent=is_silent,
        is_migratable=any(each.is_migratable for each in findings),
    )


def _title(pair: SymbolPair) -> str:
    """Return the name by which users know a symbol. A public name is better than a hidden one."""
    versions = [(pair.apis.new, pair.new), (pair.apis.old, pair.old)]
    for api, symbol in sorted(versions, key=lambda version: version[1].is_hidden):
        if symbol.names:
            return api.spell(symbol.names[0])
    return pair.title if pair.old.resolved or pair.new.resolved else pair.apis.new.package


def _signatures(pair: SymbolPair) -> tuple[str, str]:
    """Return the old and new signatures as users see them. Long ones keep only what differs."""
    old, new, apis = pair.old, pair.new, pair.apis
    before, after = apis.old.brief(old), apis.new.brief(new)
    if not (before and after):
        return before, after
    if old.is_hidden != new.is_hidden:  # To users, the function is new or gone.
        return ("", after) if old.is_hidden else (before, "")
    if max(len(before), len(after)) <= _LONG_SIGNATURE or apis.new.has_manifest:
        return before, after
    assert old.signature
    assert new.signature
    old_parts, new_parts = old.signature.declarations, new.signature.declarations
    groups = list(SequenceMatcher(None, old_parts, new_parts, False).get_grouped_opcodes(1))
    if not groups:
        return before, after
    (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = groups[0][0], groups[-1][-1]
    return (
        _excerpt(apis.old.spell(old.names[0]), old_parts, old_start, old_end),
        _excerpt(apis.new.spell(new.names[0]), new_parts, new_start, new_end),
    )


def _excerpt(name: str, declarations: list[str], start: int, end: int) -> str:
    shown = ["..."] * (start > 0) + declarations[start:end] + ["..."] * (end < len(declarations))
    return f"{name}({', '.join(shown)})"


def _version_part(items: Sequence[_Item]) -> VersionPart | None:
    if any(item.finding.severity is Severity.ERROR for item in items):
        return "major"
    if any(not isinstance(item.change, DocsEdited) for item in items):
        return "minor"
    return "patch" if items else None
