"""The history of the releases that the config lists, for the site."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from apidefgen.changes.changelog import release_notes
from apidefgen.changes.compare import compare
from apidefgen.changes.notes import UNRELEASED, Entry, History, Release, ReleaseNotes
from apidefgen.changes.pairs import ApiPair
from apidefgen.config import settings as config
from apidefgen.diagnostics import InputError, quoted
from apidefgen.errors import RunError
from apidefgen.git import Repository
from apidefgen.model import Member
from apidefgen.project.comparison import Comparison, earlier_settings
from apidefgen.project.loading import Project, load_what_exists, read_config_file, require_files
from apidefgen.project.revision import Revision
from apidefgen.targets.api import Api

#: The settings that shape the API, and that flags can replace.
_SET_BY_FLAGS = ("package", "api_version", "prefixes", "only", "exclude")


def load_histories(project: Project) -> dict[str, History]:
    """Return what each release changed, for each of the project's targets, by `Api.language`."""
    listed = project.settings.releases
    histories = {target.api.language: History() for target in project.targets}
    if not listed:
        return histories
    versions = {release.name: _load_release(release, project) for release in listed}
    histories = dict.fromkeys(histories, History([Release(listed[0].name, None)]))
    for (_, old), (name, new) in pairwise([*versions.items(), (UNRELEASED, project)]):
        changes = compare(Comparison(old, new).reconciled())
        notes = release_notes(changes)
        pairs = {apis.new.language: apis for apis in changes.api_pairs}
        for language, history in histories.items():
            if language in pairs:
                histories[language] = _extended(history, name, notes[language], pairs[language])
            else:  # The target is new in this release, or comes later.
                histories[language] = History([Release(name, None)])
    return histories


def _load_release(release: config.Release, project: Project) -> Project:
    settings, files = project.settings, project.files
    try:
        if release.tag:
            settings, files = _at_revision(release.tag, project)
        if release.ops:  # Today's layers apply. Today's accepted changes are not for this release.
            review = replace(settings.review, accept=())
            settings = replace(
                settings, ops=release.ops, op_sources=(), kernels=None, review=review
            )
        loaded = load_what_exists(settings, files, previous=project)
        if release.ops:
            require_files(loaded.missing_paths)
        if cause := loaded.unreadable_part or (not loaded.inputs.ops and "it has no ops"):
            raise RunError(cause)
    except (InputError, RunError) as error:
        raise RunError(f"cannot read the release {quoted(release.name)}: {error}") from None
    return loaded


def _at_revision(tag: str, project: Project) -> tuple[config.Settings, Revision]:
    """Return the project's settings and files at a tag. Without a config there, use today's."""
    settings = today = project.settings
    repository = Repository(today.folder)
    files = Revision(repository, repository.commit(tag))
    search: Path | None = today.folder
    if today.config_file and files.has_file(today.config_file):
        search = None
        # A flag applies to every release. Otherwise `--only` would look like the removal of ops.
        written = read_config_file(today.config_file, project.files)
        flagged = [key for key in _SET_BY_FLAGS if getattr(today, key) != getattr(written, key)]
        settings = read_config_file(today.config_file, files)
        settings = replace(settings, **{key: getattr(today, key) for key in flagged})
    settings = earlier_settings(settings, files, project, search)
    return files.with_libraries(settings), files


def _extended(history: History, release: str, notes: ReleaseNotes, apis: ApiPair) -> History:
    """Return a copy of a target's history with one more release added."""
    op_since: dict[str, str] = {}
    parameter_since: dict[tuple[str, Member], str] = {}
    for name in (name for name, op in apis.new.ops.items() if op.names):
        pair = apis.op_pair(name)
        if not pair.old.names or (pair.old.is_hidden and not pair.new.is_hidden):
            op_since[name] = release
            continue
        if name in history.op_since:
            op_since[name] = history.op_since[name]
        successors = pair.op_defs.successors
        former = {
            successors.get(each.member): each.member for each in pair.old.parameters if each.member
        }
        for member in (each.member for each in pair.new.parameters if each.member):
            earlier = former.get(member)
            if since := history.parameter_since.get((name, earlier)) if earlier else release:
                parameter_since[name, member] = since
    is_listed = notes.sections or release != UNRELEASED
    releases = [Release(release, notes), *history.releases] if is_listed else history.releases
    return History(releases, op_since, parameter_since, *_removed(history, release, notes, apis))


def _removed(
    history: History, release: str, notes: ReleaseNotes, apis: ApiPair
) -> tuple[dict[tuple[str, ...], tuple[str, Entry]], dict[str, tuple[str, Entry]]]:
    """Return the names and the ops that are gone after one more release, with their notes."""
    old, new = apis.old, apis.new
    entries = [entry for section in notes.sections.values() for entry in section]
    by_path = {tuple(entry.path.split(".")): entry for entry in entries if entry.path}
    by_op = {entry.op: entry for entry in entries if entry.op and not entry.path}
    names = {path: note for path, note in history.removed.items() if path not in new.by_path}
    for path in old.by_path.keys() - new.by_path.keys():
        # The notes may mention only its main name, or only the class or module that held it.
        paths = path, old.main_paths.get(path, path)
        told = (by_path.get(each[:end]) for end in range(len(path), 0, -1) for each in paths)
        op = old.by_path[path].resolved
        if entry := next(filter(None, told), None) or (op and by_op.get(op.name)):
            names[path] = release, entry
    ops = {name: note for name, note in history.removed_ops.items() if not _has_op(new, name)}
    for name, entry in by_op.items():
        if _has_op(old, name) and not _has_op(new, name):
            ops[name] = release, entry
    return names, ops


def _has_op(api: Api, name: str) -> bool:
    """Return whether callers can reach an op, by a name or through `tf.load_op_library`."""
    op = api.ops.get(name)
    if op is None or not op.is_selected:
        return False
    return bool(op.names) or not (op.is_skipped or op.expired_names)
