"""A whole review: its findings, in the order in which to read them, and its verdict."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import NamedTuple, Protocol

from apidefgen import rules
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Diagnostic, Diagnostics, counted, in_file_order
from apidefgen.load.inputs import Inputs
from apidefgen.review import kinds
from apidefgen.review.change import Change, Hurts, new_change
from apidefgen.review.compare import compare_ops, uncovered_ops, waiting_api_defs
from apidefgen.review.gate import accept, excused, ops_in_doubt
from apidefgen.review.no_effect import idle_files
from apidefgen.rules import RULES, Severity
from apidefgen.source import Place, Source
from apidefgen.targets.python import PythonApi


class Side(Protocol):
    @property
    def settings(self) -> Settings: ...
    @property
    def inputs(self) -> Inputs: ...
    @property
    def python(self) -> PythonApi: ...
    @property
    def python_diagnostics(self) -> Diagnostics: ...


class Section(NamedTuple):
    id: str
    title: str
    #: For the counts, as in "2 notices".
    noun: str
    is_urgent: bool = False


INVALID = Section("invalid", "Errors in the inputs", "error", is_urgent=True)
SILENT = Section("silent", "Breaking, silently", "silent break", is_urgent=True)
BREAKING = Section("breaking", "Breaking", "break", is_urgent=True)
ACCEPTED = Section("accepted", "Accepted", "accepted change")
NOTICE = Section("notice", "Notices", "notice")
SAFE = Section("safe", "Safe", "safe change")
IDLE = Section("no-effect", "No effect", "ineffective edit")
SECTIONS = (INVALID, SILENT, BREAKING, ACCEPTED, NOTICE, SAFE, IDLE)


def section_of(change: Change) -> Section:
    if change.rule not in kinds.KINDS:
        return INVALID
    if change.accepted:
        return ACCEPTED
    if change.severity is Severity.ERROR:
        return SILENT if change.is_silent else BREAKING
    if change.severity is Severity.WARNING:
        return NOTICE
    return IDLE if change.rule == kinds.NO_EFFECT.id else SAFE


@dataclass(frozen=True)
class Review:
    changes: Sequence[Change]
    #: What a reader should know about the comparison itself.
    remarks: Sequence[str] = ()

    @cached_property
    def sections(self) -> dict[Section, list[Change]]:
        grouped: dict[Section, list[Change]] = {section: [] for section in SECTIONS}
        for change in self.changes:
            grouped[section_of(change)].append(change)
        return {section: changes for section, changes in grouped.items() if changes}

    @property
    def verdict(self) -> str:
        sections = self.sections
        if INVALID in sections:
            return "The inputs have errors"
        if SILENT in sections or BREAKING in sections:
            return "This change breaks the API"
        if any(change.severity is Severity.ERROR for change in self.changes):
            return "This change breaks the API, as intended"
        if sections.keys() - {IDLE}:
            return "This change is not breaking"
        return "This change has no effect on the API" if sections else "No changes to the API"

    @property
    def counts(self) -> str:
        return ", ".join(
            counted(len(found), section.noun) for section, found in self.sections.items()
        )

    def fails(self, fail_on: str) -> bool:
        """Errors in the inputs always do."""
        threshold = -1 if fail_on == "never" else Severity(fail_on).rank
        return INVALID in self.sections or any(
            change.severity.rank <= threshold and not (change.accepted or change.excuse)
            for change in self.changes
        )


def review_of_errors(errors: Iterable[Diagnostic], remarks: Sequence[str] = ()) -> Review:
    names = [each.name for each in fields(Diagnostic)]
    changes = [
        Change(**{name: getattr(error, name) for name in names}) for error in in_file_order(errors)
    ]
    return Review(changes, remarks)


def review(
    base: Side,
    head: Side,
    *,
    remarks: Sequence[str] = (),
    excuse: str = "",
    list_uncovered: bool = False,
) -> Review:
    """`excuse` says why no break counts against this base."""
    head_errors, base_errors = head.python_diagnostics.errors(), base.python_diagnostics.errors()
    if any(not RULES[e.rule].adjustable or e.rule == rules.INVALID_OP.id for e in head_errors):
        return review_of_errors(head_errors, ["Nothing is compared until every file can be read."])
    changes, remarks = _changes(base, head, list_uncovered), list(remarks)
    if head_errors:
        # An override that is refused is left out, which would look like a further change.
        refused = ops_in_doubt(head_errors, head.python, head.python)
        changes = [change for change in changes if change.op not in refused]
    if excuse:
        remarks.append(f"No break counts, because {excuse}.")
        changes = [excused(change, excuse) for change in changes]
    elif base_errors:
        remarks.append(
            f"The base has {counted(len(base_errors), 'error')}, first at {base_errors[0].place}. "
            "No break counts for the ops that they touch."
        )
        doubtful = ops_in_doubt(base_errors, base.python, head.python)
        changes = [
            excused(change, "the base has errors here") if change.op in doubtful else change
            for change in changes
        ]
    changes, on_entries = accept(changes, head.settings.review.accept, base.settings.review.accept)
    changes.sort(key=lambda change: (SECTIONS.index(section_of(change)), change.op or ""))
    return Review([*review_of_errors(head_errors).changes, *changes], [*remarks, *on_entries])


def _changes(base: Side, head: Side, list_uncovered: bool) -> list[Change]:
    hidden_is_public = head.settings.review.hidden_is_public
    old = _with_layer_names_of(head.python, base.python)
    changes = [
        *_package_changes(base.settings, head.settings),
        *compare_ops(old, head.python, head.inputs, hidden_is_public=hidden_is_public),
        *waiting_api_defs(base.inputs, head.inputs),
        *(uncovered_ops(base.python, head.python) if list_uncovered else ()),
    ]
    return [*changes, *idle_files(old, head.python, {change.op for change in changes})]


def _with_layer_names_of(new: PythonApi, old: PythonApi) -> PythonApi:
    """Layers are matched by name, and a new name in an old one's position is the same layer."""
    old_names, new_names = ({layer.name for layer in api.layers} for api in (old, new))
    layers = list(old.layers)
    for position, (before, after) in enumerate(zip(old.layers, new.layers, strict=False)):
        if before.name not in new_names and after.name not in old_names:
            layers[position] = replace(before, name=after.name)
    return replace(old, layers=tuple(layers))


def _package_changes(old: Settings, new: Settings) -> list[Change]:
    place = Place(Source(str(new.config_file or new.folder)))
    lost = {}
    if old.package != new.package:
        lost[old.package] = kinds.PACKAGE_RENAMED, f"the package {old.package} is now {new.package}"
    if old.stubs.raw_ops and not new.stubs.raw_ops:
        lost[f"{old.package}.raw_ops"] = kinds.RAW_OPS_REMOVED, "the module raw_ops is gone"
    return [
        new_change(
            kind, place, message, op=old.package, hurts=Hurts.PYTHON, call=f"import {module}"
        )
        for module, (kind, message) in lost.items()
    ]
