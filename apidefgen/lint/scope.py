"""Filters findings to those about some files, some ops or a change.

Lint still checks the whole project, because a collision involves two ops. An error that stops other
checks, such as an unreadable OpList, is always kept.
"""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from pathlib import Path

from apidefgen import rules
from apidefgen.diagnostics import Diagnostic, unmatched
from apidefgen.load.inputs import InputFile, OpListFile
from apidefgen.rules import RULES
from apidefgen.source import Location
from apidefgen.syntax.tree import Block


def in_paths(
    findings: Iterable[Diagnostic], paths: Sequence[Path], files: Mapping[str, InputFile]
) -> list[Diagnostic]:
    """Return the findings located in these files or folders. `files` has all the inputs."""
    wanted = {path.resolve() for path in paths}
    return [
        found
        for found in findings
        if any(wanted & real_paths(location.path) for location in _locations(found))
        or _hides_ops(found, files)
    ]


def real_paths(file: str | Path) -> set[Path]:
    """Return the resolved paths of a file and of every folder that contains it."""
    real, folder = Path(file).resolve(), Path(file).parent.resolve()
    return {real, *real.parents, folder, *folder.parents}


def about_ops(
    findings: Iterable[Diagnostic], op_names: Collection[str], files: Mapping[str, InputFile]
) -> list[Diagnostic]:
    """Return the findings about these ops, and the parse errors whose op is unknown."""

    def concerns(found: Diagnostic) -> bool:
        ops = {found.op, *(_op_at(location, files) for location in _locations(found))} - {None}
        if not ops:
            return not RULES[found.rule].adjustable
        return any(op in op_names for op in ops) or _hides_ops(found, files)

    return list(filter(concerns, findings))


def not_in_base(findings: Iterable[Diagnostic], base: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Return the findings that are not in `base`. A finding that only moved is not new."""
    new = list(findings)
    # A file that cannot be read completely may hide what the change did, so it is always reported.
    old = [found for found in base if RULES[found.rule].adjustable]
    # Among findings that are alike, the one on the same line of text is the old one.
    for key in (_identity_and_line, _identity):
        new, old = unmatched(new, old, key), unmatched(old, new, key)
    return new


def _identity(found: Diagnostic) -> Hashable:
    """Return a key that identifies a finding wherever it is located."""
    return found.rule, found.severity, found.op, found.subject, found.message


def _identity_and_line(found: Diagnostic) -> Hashable:
    """Return a key that identifies a finding together with its file and its line's text."""
    return _identity(found), found.location.path, found.location.excerpt()


def _locations(found: Diagnostic) -> list[Location]:
    return [found.location, found.other_location] if found.other_location else [found.location]


def _hides_ops(found: Diagnostic, files: Mapping[str, InputFile]) -> bool:
    """Return whether a finding is an error in the config or an OpList that stops other checks."""
    is_in_op_list = isinstance(files.get(found.location.path), OpListFile)
    is_in_config = found.rule == rules.INVALID_CONFIG.id
    return is_in_config or (is_in_op_list and not RULES[found.rule].adjustable)


def _op_at(location: Location, files: Mapping[str, InputFile]) -> str | None:
    """Return the name of the op whose ApiDef or OpDef contains the location, if any."""
    file = files.get(location.path)
    op = file.document.nodes_at(location.offset)[1:2] if file and file.document else []
    if not (op and isinstance(op[0].value, Block)):
        return None
    return op[0].block.text("name" if isinstance(file, OpListFile) else "graph_op_name") or None
