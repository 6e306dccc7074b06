"""Chooses ops by globs, which match graph names and Python names alike."""

import fnmatch
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from apidefgen.diagnostics import did_you_mean, quoted
from apidefgen.errors import RunError
from apidefgen.targets.python.functions import PythonApi, PythonOp


def is_pattern(glob: str) -> bool:
    return any(mark in glob for mark in "*?[")


class Globs:
    """Matches many globs at once. Plain names, which may be thousands, are only looked up."""

    def __init__(self, globs: Iterable[str]) -> None:
        self._names = set(globs)
        patterns = [fnmatch.translate(glob) for glob in self._names if is_pattern(glob)]
        self._pattern = re.compile("|".join(patterns)) if patterns else None

    def match(self, op: PythonOp) -> bool:
        return any(
            name in self._names or (self._pattern and self._pattern.match(name))
            for name in (op.name, *map(str, op.names))
        )


class Selection:
    """The ops that `only` and `exclude` leave."""

    def __init__(self, only: Sequence[str], exclude: Sequence[str] = ()) -> None:
        self._only = Globs(only) if only else None
        self._exclude = Globs(exclude) if exclude else None

    def __contains__(self, op: PythonOp) -> bool:
        is_wanted = self._only is None or self._only.match(op)
        return is_wanted and not (self._exclude and self._exclude.match(op))

    def of(self, api: PythonApi) -> PythonApi:
        if not (self._only or self._exclude):
            return api
        return replace(api, ops={name: op for name, op in api.ops.items() if op in self})


def require_matches(api: PythonApi, globs: Sequence[str]) -> None:
    """Raises RunError for the first glob that matches no op, since it is probably misspelt."""
    names = {**api.ops, **api.by_python_name} if globs else {}
    for glob in globs:
        if glob not in names and not any(fnmatch.fnmatchcase(name, glob) for name in names):
            raise RunError(f"no op matches {quoted(glob)}", did_you_mean(glob, names))
