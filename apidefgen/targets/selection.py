"""Chooses ops by globs, which match graph names and function names alike."""

import fnmatch
import re
from collections.abc import Collection, Iterable, Sequence

from apidefgen.diagnostics import did_you_mean, quoted
from apidefgen.errors import RunError


def is_pattern(glob: str) -> bool:
    """Return whether a glob has a wildcard, and so is not a plain name."""
    return any(mark in glob for mark in "*?[")


class Globs:
    """A set of globs that are matched together. Thousands of plain names cost one lookup."""

    def __init__(self, globs: Iterable[str]) -> None:
        self._names = set(globs)
        patterns = [fnmatch.translate(glob) for glob in self._names if is_pattern(glob)]
        self._pattern = re.compile("|".join(patterns)) if patterns else None

    def match(self, names: Iterable[str]) -> bool:
        """Return whether any glob matches any of the names."""
        return any(
            name in self._names or (self._pattern and self._pattern.match(name)) for name in names
        )


class Selection:
    """The filter that a list of `only` globs and a list of `exclude` globs describe."""

    def __init__(self, only: Sequence[str], exclude: Sequence[str] = ()) -> None:
        self._only = Globs(only) if only else None
        self._exclude = Globs(exclude) if exclude else None
        self.keeps_all = not (only or exclude)

    def keeps(self, names: Collection[str]) -> bool:
        """Return whether the op that has these names passes the filter."""
        is_wanted = self._only is None or self._only.match(names)
        return is_wanted and not (self._exclude and self._exclude.match(names))


def require_matches(globs: Sequence[str], names: Iterable[str]) -> None:
    """Raise RunError for the first glob that matches no name, since it is probably misspelled."""
    known = dict.fromkeys(names) if globs else {}
    for glob in globs:
        if glob not in known and not any(fnmatch.fnmatchcase(name, glob) for name in known):
            raise RunError(f"no op matches {quoted(glob)}", did_you_mean(glob, known))
