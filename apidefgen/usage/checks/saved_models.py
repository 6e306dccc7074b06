"""Checks a SavedModel as a whole: its file, its tags, and the files next to it."""

import os
from collections.abc import Collection
from pathlib import Path

from apidefgen.diagnostics import first_few, listed, quoted
from apidefgen.syntax.text_files import LFS_POINTER
from apidefgen.usage import rules
from apidefgen.usage.checks.portability import reads_files
from apidefgen.usage.checks.problems import Effect, Problem, Problems
from apidefgen.usage.checks.reach import Execution, Reach
from apidefgen.usage.graphs.binary import parse
from apidefgen.usage.graphs.formats import Format, UnreadableError
from apidefgen.usage.graphs.model import Graph, MetaInfo, Model
from apidefgen.usage.graphs.search import SAVED_MODEL_FILES
from apidefgen.usage.runtimes import table

COPY_AGAIN = "copy the SavedModel's whole folder again"
_VOCABULARY_OPS = ("InitializeTableFromTextFile", "InitializeTableFromTextFileV2")
UNKNOWN_FIELDS = Problem(
    rules.INVALID_SAVED_MODEL, "", "", "a loader rejects the text unless it knows all its fields"
)
_DEBUG_INFO = "debug/saved_model_debug_info.pb"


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
    elif model.is_gzipped:
        message = f"{name} is gzipped, and neither loader unpacks it"
        suggestion = f"unpack it as saved_model{'.pbtxt' if model.is_text else '.pb'}"
    elif model.has_byte_order_mark:
        message = f"{name} starts with a byte order mark, which neither loader accepts"
        suggestion = "save it as plain UTF-8"
    elif model.is_text != (".pbtxt" in name):
        encoding, suffix = ("text", ".pbtxt") if model.is_text else ("binary", ".pb")
        message = f"{name} is {encoding}, but TensorFlow goes by its name"
        suggestion = f"rename it to saved_model{suffix}"
    elif name.endswith(".gz"):
        message, suggestion = f"neither loader looks for {name}", "remove the ending .gz"
    else:
        return None
    return Problem(rules.INVALID_SAVED_MODEL, "", "", message, suggestion)


def check_side_files(folder: Path, meta: MetaInfo, reach: Reach, problems: Problems) -> None:
    """Add the problems with a SavedModel's assets and debug info."""
    assets = dict.fromkeys(f"assets/{asset.filename}" for asset in meta.assets)
    if missing := [quoted(name) for name in assets if not is_present(folder / name)]:
        message = f"assets are missing, or are Git LFS pointers: {first_few(missing)}"
        effect = Effect.HARMLESS
        if _may_open_assets(reach.loading):
            effect = Effect.PREVENTS_LOADING
        elif _may_open_assets(reach.serving):
            effect = Effect.PREVENTS_RUNNING
        problems.add(Problem(rules.MISSING_FILE, "", "assets", message, COPY_AGAIN), effect)
    # Other assets may be empty, and which asset fills a table is not traced.
    if any(node.op in _VOCABULARY_OPS for node in reach.loading.nodes.values()):
        files = (name for name in assets if os.path.isfile(folder / name))
        if empty := [quoted(name) for name in files if not os.path.getsize(folder / name)]:
            message = f"assets are empty, which a vocabulary must not be: {first_few(empty)}"
            problem = Problem(rules.MISSING_FILE, "", "assets", message, COPY_AGAIN)
            problems.add(problem, Effect.MAY_PREVENT_LOADING)
    if os.path.isfile(folder / _DEBUG_INFO):
        try:
            parse("Unread", (folder / _DEBUG_INFO).read_bytes())
        except (OSError, UnreadableError):
            message = f"the loaders cannot read {quoted(_DEBUG_INFO)}"
            problem = Problem(rules.INVALID_SAVED_MODEL, "", "", message, "delete that file")
            problems.add(problem, Effect.PREVENTS_LOADING)


def _may_open_assets(execution: Execution) -> bool:
    ops = {node.op for node in execution.nodes.values()} - {"RestoreV2"}
    return any(reads_files(op) or not table.is_tensorflow_op(op) for op in ops)


def is_present(path: Path) -> bool:
    """Return whether a file or folder exists, and is not a pointer to its content in Git LFS."""
    if not os.path.isfile(path):
        return os.path.isdir(path)
    try:
        with path.open("rb") as file:
            return file.read(len(LFS_POINTER)) != LFS_POINTER
    except OSError:
        return False
