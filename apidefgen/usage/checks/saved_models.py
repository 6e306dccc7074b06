"""Checks a SavedModel as a whole: its file, its tags, and the files next to it."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from apidefgen.diagnostics import first_few, listed, quoted
from apidefgen.syntax.text_files import LFS_POINTER
from apidefgen.usage import rules
from apidefgen.usage.checks.problems import Problem
from apidefgen.usage.graphs.formats import Format
from apidefgen.usage.graphs.model import Graph, MetaInfo, Model
from apidefgen.usage.graphs.other_files import is_checkpoint_index
from apidefgen.usage.graphs.search import SAVED_MODEL_FILES

_DATA_FILE = re.compile(r"variables\.data-\d{5}-of-(\d{5})")
_COPY_AGAIN = "copy the SavedModel's whole folder again"


def graph_with_tags(model: Model, tags: Collection[str]) -> Graph | None:
    """Return the graph that a loader picks: the first that has exactly these tags."""
    return next((graph for graph in model.graphs if set(graph.meta.tags) == set(tags)), None)


def missing_tags(model: Model, tags: Collection[str]) -> Problem:
    """Return the problem for a SavedModel in which no graph has the tags."""
    message = f"no graph has exactly the tags {quoted(','.join(tags))}"
    choices = (f"--tags {quoted(','.join(graph.meta.tags))}" for graph in model.graphs)
    return Problem(rules.INVALID_SAVED_MODEL, "", "tags", message, f"pass {listed(choices, 'or')}")


def wrong_content(model: Model) -> Problem | None:
    """Return a problem if a file has a SavedModel's name, but no loader could parse it as one."""
    name = model.file.name
    if name not in SAVED_MODEL_FILES:
        return None
    if model.format is not Format.SAVED_MODEL:
        message = f"{name} holds a {model.format}, so it does not load as a SavedModel"
        suggestion = f"export it as a SavedModel, or pass --as {model.format} to check it as it is"
    elif model.is_text != (".pbtxt" in name):
        encoding, suffix = ("text", ".pbtxt") if model.is_text else ("binary", ".pb")
        message = f"{name} is {encoding}, but TensorFlow goes by its name"
        suggestion = f"rename it to saved_model{suffix}"
    else:
        return None
    return Problem(rules.INVALID_SAVED_MODEL, "", "", message, suggestion)


def missing_files(folder: Path, meta: MetaInfo) -> Iterator[Problem]:
    """Yield a problem if the folder lacks the variables, and one if it lacks any assets."""
    if meta.restore_op and (message := _variables_problem(folder / "variables", meta)):
        yield Problem(rules.MISSING_FILE, "", "variables", message, _COPY_AGAIN)
    assets = dict.fromkeys(f"assets/{name}" for name in meta.assets)
    if missing := [quoted(name) for name in assets if not _is_present(folder / name)]:
        message = f"assets are missing, or are Git LFS pointers: {first_few(missing)}"
        yield Problem(rules.MISSING_FILE, "", "assets", message, _COPY_AGAIN)


def _variables_problem(folder: Path, meta: MetaInfo) -> str | None:
    try:
        names = os.listdir(folder)
        if not meta.has_checkpoint_index:
            return None if names else "the folder 'variables' is empty"
        if not is_checkpoint_index(folder / "variables.index"):
            return "'variables/variables.index' is truncated, or is a Git LFS pointer"
    except OSError as error:
        name = Path(error.filename).relative_to(folder.parent).as_posix()
        return f"cannot read the variables in {quoted(name)}: {error.strerror}"
    # Each data file's name says how many there are.
    counts = [int(found[1]) for found in map(_DATA_FILE.fullmatch, names) if found] or [1]
    missing_by_count = (
        [name for name in _data_files(count) if not _is_present(folder / name)]
        for count in sorted(set(counts))
    )
    if missing := min(missing_by_count, key=len):
        return f"variables are missing, or are Git LFS pointers: {first_few(missing)}"
    return None


def _data_files(count: int) -> list[str]:
    return [f"variables.data-{index:05}-of-{count:05}" for index in range(count)]


def _is_present(path: Path) -> bool:
    """Return whether a file or folder exists, and is not a pointer to its content in Git LFS."""
    if not os.path.isfile(path):
        return os.path.isdir(path)
    try:
        with path.open("rb") as file:
            return file.read(len(LFS_POINTER)) != LFS_POINTER
    except OSError:
        return False
