"""Loads the two sides of a change from git."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from apidefgen.config.settings import Settings, find_config
from apidefgen.diagnostics import first_few
from apidefgen.errors import RunError
from apidefgen.git import Repository
from apidefgen.load.files import DISK
from apidefgen.project.comparison.common import (
    Comparison,
    Request,
    earlier_settings,
    load_both,
    read_base_settings,
)
from apidefgen.project.comparison.moves import Moves
from apidefgen.project.comparison.other_sources import edited_in_git
from apidefgen.project.loading import load_what_exists, read_config_file, with_library_files
from apidefgen.project.revision import Revision
from apidefgen.project.work_tree import WorkTree
from apidefgen.source import relative_path


def from_git(request: Request, base: str, head: str | None) -> Comparison:
    """Load `head`, or else the work tree, and its merge base with `base`.

    Raises InputError if the head's config has errors.
    """
    folders = request.config_file.parents if request.config_file else ()
    repository = Repository(next((each for each in folders if each.is_dir()), Path()))
    base_files = Revision(repository, repository.merge_base(base, head or "HEAD"))
    head_files = Revision(repository, repository.commit(head)) if head else WorkTree(base_files)
    moves = Moves(base_files, head_files)

    head_config = request.config_file or find_config(has_file=head_files.has_file)
    on_disk = request.config_file or find_config()
    is_committed = head_config and head_files.has_file(head_config)
    predates_config = bool(head and on_disk and not (is_committed or base_files.has_file(on_disk)))
    head_config = on_disk if predates_config else head_config
    written = request.with_flags(
        read_config_file(head_config, DISK if predates_config else head_files)
    )
    # Where to look for the C++ and the package of a revision that has no config.
    is_inside = written.folder.resolve().is_relative_to(repository.root)
    search = written.folder if head_config and is_inside and not request.flags.op_sources else None
    if predates_config and (written.op_sources or written.python.source):
        today = load_what_exists(replace(written, layers=(), targets={}))
        written = earlier_settings(written, head_files, today, search)
    new = (
        head_files.with_libraries(written)
        if isinstance(head_files, Revision)
        else with_library_files(written)
    )
    base_config = _base_config(request, head_config, base_files, moves)
    read = read_base_settings(request, base_config, base_files, written)
    old = _before_moves(read.settings, moves)
    try:
        old, library_problem = base_files.with_libraries(old), ""
    except RunError as error:
        old, library_problem = replace(old, libraries=()), error.message

    is_first_config = bool(head_config and not base_config and base_files.could_have(head_config))
    if is_first_config:  # Like any other edit of the config, it cannot loosen its own review.
        old = replace(old, review=replace(old.review, fail_on=request.flags.review.fail_on))

    loaded = load_both(old, base_files, new, head_files, None if read.are_own else search)
    comparison = loaded.reconciled(*edited_in_git(loaded.base, loaded.head, base_files))
    is_from_own_config = read.are_own and not (request.flags.ops or request.flags.libraries)
    comparison.base_problem = (
        read.problem
        or library_problem
        or comparison.base_problem
        or _lost_ops(comparison, moves)
        or _uncommitted_ops(comparison, base_files, is_from_own_config)
    )
    inputs = [*((*written.ops, *written.op_sources) or written.libraries), *written.layers]
    _require_history(comparison, inputs, base_files)
    if predates_config:
        comparison.remarks.append("Neither revision has a config, so the work tree's is used.")
    elif head_config and not base_config:
        comparison.remarks.append("The base has no config, so it is read with the head's.")
    for path in sorted(base_files.read_from_disk):
        comparison.remarks.append(
            f"Git keeps no history of {path}: both sides use the copy on disk."
        )
    if isinstance(head_files, WorkTree):
        comparison.remarks += _remarks_on_ignored_files(inputs, base_files, head_files)
    return comparison


def _require_history(comparison: Comparison, inputs: list[Path], base: Revision) -> None:
    """Raise RunError if both sides read only the same files on the disk, so nothing can differ."""
    registries = comparison.base.inputs.registry, comparison.head.inputs.registry
    has_edited_cpp = any(each.registrations and not each.units for each in registries)
    if has_edited_cpp or comparison.head.settings.python.source:
        return
    if all(str(path) in base.read_from_disk for path in inputs):
        raise RunError(
            f"git keeps no history of the inputs in {base.repository.root}",
            "run it in their own repository, or compare two folders with --base-dir",
        )


def _remarks_on_ignored_files(inputs: list[Path], base: Revision, head: WorkTree) -> Iterator[str]:
    """Yield a remark for the inputs that are on the disk, but that no commit would include."""
    if skipped := sorted(path for path in head.skipped_files if path.suffix == ".pbtxt"):
        names = first_few([str(relative_path(path)) for path in skipped], 3)
        yield f"Git ignores {names}, which the review therefore skips."
    for path in inputs:
        if base.has_file(path) and not base.could_have(path):
            yield (
                f"Git now ignores {path}. The review uses the file on the disk, "
                "which would not be committed."
            )


def _base_config(
    request: Request, head_config: Path | None, base: Revision, moves: Moves
) -> Path | None:
    if head_config and base.has_file(head_config):
        return head_config
    if head_config and (former := moves.former_config(head_config)):
        return former
    return None if request.config_file else find_config(has_file=base.has_file)


def _before_moves(settings: Settings, moves: Moves) -> Settings:
    """Return the settings with each moved input at the path that it had in the base.

    Flags give the head's paths, and so does the head's config if the base has no config.
    """
    # Files that came from another input are an edit of that input, and not a move.
    inputs = {
        os.path.realpath(path) for path in (*settings.ops, *settings.op_sources, *settings.layers)
    }

    def former(path: Path) -> Path:
        found = moves.former_path(path)
        return path if found is None or os.path.realpath(found) in inputs else found

    return settings.with_input_paths(former)


def _lost_ops(comparison: Comparison, moves: Moves) -> str:
    """Return an error message if the base's ops are in a deleted file that was not read.

    Return "" otherwise.
    """
    base = comparison.base
    op_lists = [str(path) for path in base.settings.ops]
    has_all = bool(base.inputs.ops) and not set(op_lists) & set(base.inputs.missing)
    deleted = None if has_all else moves.deleted_source_of_ops(unless_among=base.settings.ops)
    if deleted is None:
        return ""
    return f"it lacks the head's ops, but it has {deleted}, which this change deletes"


def _uncommitted_ops(comparison: Comparison, files: Revision, is_from_own_config: bool) -> str:
    """Return an error message if the base used an OpList or library that it did not commit.

    Return "" otherwise. Such a base must not be mistaken for one from before the project existed.
    """
    base, head = comparison.base.inputs, comparison.head.inputs
    op_lists = map(str, comparison.base.settings.ops)
    absent = [path for path in op_lists if path in base.missing] or files.missing_libraries
    if not absent:
        return ""
    described = {api_def.op_name for layer in base.layers for api_def in layer.api_defs}
    if is_from_own_config:
        evidence = "its config names it"
    elif orphans := described & (head.ops.keys() - base.ops.keys()):
        evidence = f"it has an ApiDef for {min(orphans)}"
    else:
        return ""
    return (
        f"it lacks {absent[0]}, although {evidence}. "
        "If a build makes that file, have git ignore it, and both sides use the copy on disk"
    )
