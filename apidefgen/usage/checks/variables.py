"""Compares a SavedModel's checkpoint with what its graph restores, without reading the weights."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from apidefgen.diagnostics import first_few, quoted
from apidefgen.model import DType, Item, Shape
from apidefgen.usage import rules
from apidefgen.usage.checks.problems import NAMES_SHOWN, Effect, Effects, Problem, Problems
from apidefgen.usage.checks.saved_models import COPY_AGAIN, is_present
from apidefgen.usage.checks.state import StateCheck
from apidefgen.usage.checks.tracing import Action, Source, Tracer, Use
from apidefgen.usage.graphs.checkpoints import StoredTensor, read_index
from apidefgen.usage.graphs.formats import MAX_INDEX_BYTES, Cause, UnreadableError
from apidefgen.usage.graphs.model import MetaInfo, Node, items_of
from apidefgen.usage.graphs.records import Dims, describe_dims
from apidefgen.usage.graphs.values import dtype_name, read_strings

_PREFIX = "variables/variables"
_INDEX = f"{_PREFIX}.index"
_FAILS = Effects(Effect.PREVENTS_LOADING, Effect.PREVENTS_LOADING)
_MAY_FAIL = Effects(Effect.MAY_PREVENT_LOADING, Effect.MAY_PREVENT_LOADING)
_EXPORT_AGAIN = "the variables may be another model's: export or copy the whole folder again"


class _Wanted(NamedTuple):
    """A tensor that the restore op asks the checkpoint for."""

    key: str
    dtype: Item
    #: The shape that the graph expects the stored tensor to have.
    shape: Dims
    #: Whether the restore op fails on another shape, instead of changing the variable's.
    checks_shape: bool


def check_variables(
    folder: Path, meta: MetaInfo, state: StateCheck, tracer: Tracer, problems: Problems
) -> None:
    """Add the problems with the files in a SavedModel's folder `variables`."""
    if not (meta.restore_op or meta.has_object_graph):
        if meta.lists_variables:
            problems.add(_unchecked("the graph has no saver"), Effects(Effect.MAY_PREVENT_LOADING))
    elif os.path.exists(folder / _INDEX):
        limit = _effect_of_failed_restore(meta, state.restoring)
        wanted = _wanted_tensors(state.restoring, tracer)
        for problem, effects in _checkpoint_problems(folder, wanted, meta):
            problems.add(problem, effects._replace(cpp=min(effects.cpp, limit)))
    elif os.path.isfile(folder / _PREFIX) and not meta.has_object_graph:
        message = "the variables are in a V1 checkpoint, which the C++ loader skips"
        problem = _invalid(message, "export the model with a Saver whose write_version is V2")
        problems.add(problem, Effects(Effect.MAY_PREVENT_LOADING, state.effect_of_not_restoring()))
    else:
        problem = _missing(f"the variables are missing: there is no {quoted(_INDEX)}")
        problems.add(problem, Effects(Effect.PREVENTS_LOADING, state.effect_of_not_restoring()))


def _effect_of_failed_restore(meta: MetaInfo, uses: Sequence[Use]) -> Effect:
    """Return what a bad checkpoint does to the C++ loader, which only runs the restore op."""
    if not meta.restore_op:
        return Effect.NONE
    # The optimizer may remove a restore op whose results nothing uses.
    is_used = any(use.action is Action.WRITE for use in uses)
    return Effect.PREVENTS_LOADING if is_used else Effect.MAY_PREVENT_LOADING


def _invalid(message: str, suggestion: str) -> Problem:
    return Problem(rules.INVALID_CHECKPOINT, "", "variables", message, suggestion)


def _missing(message: str) -> Problem:
    return Problem(rules.MISSING_FILE, "", "variables", message, COPY_AGAIN)


def _unchecked(reason: str) -> Problem:
    return _invalid(f"the variables were not compared with the graph: {reason}", "")


def _checkpoint_problems(
    folder: Path, wanted: Sequence[_Wanted] | None, meta: MetaInfo
) -> Iterator[tuple[Problem, Effects]]:
    try:
        stored = _read_index_file(folder / _INDEX)
    except UnreadableError as error:
        message = f"cannot read {quoted(_INDEX)}: {error.message}"
        if error.cause is Cause.UNSUPPORTED:
            yield _unchecked(message), _MAY_FAIL
        else:
            yield _invalid(message, COPY_AGAIN), _FAILS
        return
    if wanted is None:
        yield _unchecked("the graph does not list the keys that it restores"), _MAY_FAIL
        return
    yield from _differences(wanted, stored, meta)
    for problem in _shard_problems(folder, (stored[it.key] for it in wanted if it.key in stored)):
        yield problem, _FAILS


def _read_index_file(path: Path) -> Mapping[str, StoredTensor]:
    """Return the tensors that an index lists. Raise UnreadableError."""
    if not is_present(path):
        raise UnreadableError("it is a Git LFS pointer, or cannot be opened")
    try:
        with path.open("rb") as file:
            return read_index(file.read(min(path.stat().st_size, MAX_INDEX_BYTES + 1)))
    except OSError as error:
        raise UnreadableError(str(error.strerror)) from None


def _wanted_tensors(uses: Sequence[Use], tracer: Tracer) -> list[_Wanted] | None:
    """Return what the restore op reads from the checkpoint, or None if that is unknown."""
    writes = {use.value: use for use in uses if use.action is Action.WRITE}
    wanted = []
    for use in uses:
        if use.action is not Action.RESTORE:
            continue
        node, constants = tracer.node(use.user), map(tracer.node, (use.subject, use.value))
        keys, slices = (read_strings(each.string_tensor) if each else None for each in constants)
        if not node or node.op != "RestoreV2" or keys is None or slices is None:
            return None
        dtypes = items_of(node.attrs, "dtypes")
        if not len(keys) == len(slices) == len(dtypes):
            return None
        for index, (key, spec, dtype) in enumerate(zip(keys, slices, dtypes, strict=True)):
            shape, checks_shape = None, False
            if spec:  # Such as `4 2 0,2:-`, which is the whole shape and then the slice.
                sizes = (size for size in spec.split()[:-1] if size.isascii() and size.isdigit())
                shape, checks_shape = tuple(int(size[:19]) for size in sizes), True
            elif write := writes.get(Source(node.function, node.name, index)):
                shape = _shape_of(tracer.node(write.subject))
                checks_shape = _validates_shape(tracer.node(write.user))
            wanted.append(_Wanted(key, dtype, shape, checks_shape))
    return wanted


def _shape_of(variable: Node | None) -> Dims:
    match variable and items_of(variable.attrs, "shape"):
        # The oldest op writes an unknown shape like that of a scalar.
        case (Shape(dims=dims),) if variable and (dims or variable.op != "Variable"):
            return dims
    return None


def _validates_shape(assignment: Node | None) -> bool:
    if assignment is None:
        return False
    default = assignment.op == "Assign"
    return (items_of(assignment.attrs, "validate_shape") or (default,)) == (True,)


def _differences(
    wanted: Iterable[_Wanted], stored: Mapping[str, StoredTensor], meta: MetaInfo
) -> Iterator[tuple[Problem, Effects]]:
    """Yield a problem for each way in which the stored tensors differ from the wanted ones."""
    # A variable takes the stored shape unless something checks it, as Python's objects do.
    python = Effect.PREVENTS_LOADING if meta.has_object_graph else Effect.MAY_PREVENT_RUNNING
    reshapes = Effects(python, Effect.MAY_PREVENT_RUNNING)
    found: dict[tuple[str, Effects], dict[str, None]] = defaultdict(dict)
    for key, dtype, shape, checks_shape in wanted:
        tensor, name = stored.get(key), quoted(key.removesuffix("/.ATTRIBUTES/VARIABLE_VALUE"))
        if tensor is None:
            found["lacks what the graph restores", _FAILS][name] = None
        elif isinstance(dtype, DType) and tensor.dtype != dtype:
            detail = f"{name} is {dtype_name(tensor.dtype)} and not {dtype_name(dtype)}"
            found["has other dtypes than the graph", _FAILS][detail] = None
        elif not _fits(tensor.shape, shape):
            detail = f"{name} is {describe_dims(tensor.shape)} and not {describe_dims(shape)}"
            effects = _FAILS if checks_shape else reshapes
            found["has other shapes than the graph", effects][detail] = None
    for (predicate, effects), details in found.items():
        message = f"the checkpoint {predicate}: {first_few(list(details), NAMES_SHOWN)}"
        yield _invalid(message, _EXPORT_AGAIN), effects


def _fits(stored: Dims, wanted: Dims) -> bool:
    if stored is None or wanted is None:
        return True
    pairs = zip(stored, wanted, strict=False)
    return len(stored) == len(wanted) and all(size in (-1, given) for given, size in pairs)


def _shard_problems(folder: Path, tensors: Iterable[StoredTensor]) -> Iterator[Problem]:
    """Yield the problems with the data files that hold some tensors."""
    needed: dict[str, int] = defaultdict(int)
    for tensor in tensors:
        for suffix, end in tensor.extents:
            needed[_PREFIX + suffix] = max(needed[_PREFIX + suffix], end)
    missing, truncated = [], []
    for name in sorted(needed):
        if not is_present(folder / name):
            missing.append(quoted(name))
        elif (size := os.path.getsize(folder / name)) < needed[name]:
            truncated.append(f"{quoted(name)} has {size:,} of {needed[name]:,} bytes")
    if missing:
        yield _missing(f"variables are missing, or are Git LFS pointers: {first_few(missing)}")
    if truncated:
        yield _invalid(f"variables are truncated: {first_few(truncated, NAMES_SHOWN)}", COPY_AGAIN)
