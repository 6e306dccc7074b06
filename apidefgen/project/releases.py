"""Release notes for a change, and the history of the releases that the config lists."""

from dataclasses import replace
from itertools import pairwise

from apidefgen.config import settings as config
from apidefgen.diagnostics import InputError, quoted
from apidefgen.diff.op_defs import OpDefPair
from apidefgen.errors import RunError
from apidefgen.git import Repository
from apidefgen.model import Member
from apidefgen.project.comparison import Comparison
from apidefgen.project.loading import Project, load_what_exists, read_config_file, require_files
from apidefgen.project.revision import Revision
from apidefgen.report.release_notes import UNRELEASED, History, Release, ReleaseNotes
from apidefgen.review.changelog import release_notes_of
from apidefgen.review.gate import Gate, accept
from apidefgen.review.input_errors import stops_reading
from apidefgen.review.run import findings_for_python
from apidefgen.targets.python import PythonOp


def release_notes(comparison: Comparison) -> ReleaseNotes:
    """Raises InputError or RunError unless both sides could be read whole."""
    base, head = comparison.base, comparison.head
    if any(map(stops_reading, head.diagnostics.errors())):
        raise InputError(head.diagnostics.errors())
    if cause := comparison.base_problem or _unreadable_part(base):
        raise RunError(f"cannot read the base: {cause}")
    gate = Gate.between(base.settings.review, head.settings.review)
    findings = findings_for_python(base, head, gate)
    findings, _ = accept(findings, head.settings.review.accept, base.settings.review.accept)
    return release_notes_of(
        findings, base.python, head.python, hidden_is_public=gate.hidden_is_public
    )


def _unreadable_part(project: Project) -> str:
    errors = filter(stops_reading, project.diagnostics.errors())
    return next((f"{error.location}: {error.message}" for error in errors), "")


def load_history(project: Project) -> History:
    """What each release changed, and since when each op and parameter exists."""
    listed = project.settings.releases
    if not listed:
        return History()
    versions = {release.name: _load_release(release, project) for release in listed}
    releases = [Release(listed[0].name, None)]
    op_since: dict[str, str] = {}
    parameter_since: dict[tuple[str, Member], str] = {}
    for (_, old), (name, new) in pairwise([*versions.items(), (UNRELEASED, project)]):
        notes = release_notes(Comparison(old, new))
        if notes.sections or new is not project:
            releases.append(Release(name, notes))
        op_since, parameter_since = _carried_forward(op_since, parameter_since, old, new, name)
    return History(releases[::-1], op_since, parameter_since)


def _load_release(release: config.Release, project: Project) -> Project:
    settings, files = project.settings, project.files
    try:
        if release.tag:
            settings, files = _at_revision(release.tag, settings)
        if release.ops:  # Today's layers apply. Today's acceptances are not for this release.
            review = replace(settings.review, accept=())
            settings = replace(settings, ops=release.ops, kernels=None, review=review)
        loaded = load_what_exists(settings, files, previous=project)
        if release.ops:
            require_files(loaded.inputs)
        if cause := _unreadable_part(loaded) or (not loaded.inputs.ops and "it has no ops"):
            raise RunError(cause)
    except (InputError, RunError) as error:
        raise RunError(f"cannot read the release {quoted(release.name)}: {error}") from None
    return loaded


def _at_revision(tag: str, today: config.Settings) -> tuple[config.Settings, Revision]:
    """The project's settings and files at a tag. Today's settings serve if it had no config."""
    repository = Repository(today.folder)
    files = Revision(repository, repository.commit(tag))
    has_config = today.config_file and files.has_file(today.config_file)
    settings = read_config_file(today.config_file, files) if has_config else today
    # A flag that narrows today's site must not look like the removal of every other op.
    settings = replace(settings, only=today.only, exclude=today.exclude, package=today.package)
    return files.with_libraries(settings), files


def _carried_forward(
    op_since: dict[str, str],
    parameter_since: dict[tuple[str, Member], str],
    old: Project,
    new: Project,
    release: str,
) -> tuple[dict[str, str], dict[tuple[str, Member], str]]:
    """The two tables of `History`, as they are one release later."""
    ops, parameters = {}, {}
    for name, op in new.python.ops.items():
        earlier = old.python.ops.get(name)
        if not op.names:
            continue
        if earlier is None or not earlier.names or (earlier.is_hidden and not op.is_hidden):
            ops[name] = release
            continue
        if name in op_since:
            ops[name] = op_since[name]
        for member, former in _former_parameters(earlier, op).items():
            if since := release if former is None else parameter_since.get((name, former)):
                parameters[name, member] = since
    return ops, parameters


def _former_parameters(old: PythonOp, new: PythonOp) -> dict[Member, Member | None]:
    """Each of the op's parameters, and the one that it was before, if any."""
    successors = OpDefPair(old.resolved.op_def, new.resolved.op_def).successors
    formers = {successors.get(each.member): each.member for each in old.signature.parameters}
    return {each.member: formers.get(each.member) for each in new.signature.parameters}
