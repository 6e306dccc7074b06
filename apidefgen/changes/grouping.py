"""Merges the findings that one edit of hand-written code causes in aliases and subclasses."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

from apidefgen.changes.declarations import DeclarationChanged
from apidefgen.changes.finding import Finding
from apidefgen.changes.names import ExportAdded, ExportRemoved
from apidefgen.changes.pairs import SymbolPair
from apidefgen.pysource.definitions import Class


def one_for_each_edit(findings: Sequence[Finding]) -> list[Finding]:
    """Return one finding for each edit, at the name closest to it, with the others in `also`."""
    # A change to a function also reaches those that pass their `**kwargs` on to it.
    direct: dict[tuple[object, str], Finding] = {
        (declaration.function or declaration.target, finding.subject): finding
        for finding in findings
        if finding.hurts and not _receiver(finding)
        for declaration in filter(None, _pair(finding).declarations)
    }
    groups: dict[Hashable, list[Finding]] = defaultdict(list)
    for finding in findings:
        groups[_edit(direct.get((_receiver(finding), finding.subject), finding))].append(finding)
    merged = []
    for group in groups.values():
        first, *others = sorted(group, key=_distance_from_edit)
        also = dict.fromkeys(_full_name(_pair(each)) for each in others)
        also.pop(_full_name(_pair(first)), None)
        merged.append(replace(first, also=tuple(also)) if also else first)
    return merged


def _edit(finding: Finding) -> Hashable:
    """Return a value that is equal for the findings that one edit causes."""
    pair, change = _pair(finding), finding.change
    if isinstance(change, ExportAdded | ExportRemoved):
        symbol = pair.new if isinstance(change, ExportAdded) else pair.old
        op = symbol.resolved and symbol.resolved.name
        return finding.rule, symbol.definition or op or finding.subject
    if isinstance(change, DeclarationChanged) and change.dependency:
        return change.dependency, change.texts
    return finding.rule, finding.message, finding.location


def _distance_from_edit(finding: Finding) -> tuple[bool, int, int]:
    """Sort a function before its callers, a base before its subclasses, and short paths first."""
    pair = _pair(finding)
    symbol, api = (pair.old, pair.apis.old) if pair.old.names else (pair.new, pair.apis.new)
    path = symbol.names[0].path
    owner = symbol if symbol.kind == "class" else api.by_path.get(path[:-1], symbol)
    ancestors = 0
    if api.code and isinstance(owner.definition, Class):
        ancestors = len(api.code.package.ancestors(owner.definition))
    return _receiver(finding) is not None, ancestors, len(path)


def _receiver(finding: Finding) -> object:
    return finding.change.receiver if isinstance(finding.change, DeclarationChanged) else None


def _pair(finding: Finding) -> SymbolPair:
    assert finding.pair
    return finding.pair


def _full_name(pair: SymbolPair) -> str:
    return pair.apis.old.spell((pair.old.names or pair.new.names)[0])
