"""Decides whether an example printed what its docs show.

Both texts are split into tokens, so spaces and line breaks only matter inside quotes. Floats may
differ a little, and `...` matches anything.
"""

import math
import re
from collections.abc import Sequence

RELATIVE_TOLERANCE = 1e-5
ABSOLUTE_TOLERANCE = 1e-6

_ELLIPSIS = "..."
_TOKEN = re.compile(
    r"""(?<![\w\\])b?(?: '(?:[^'\\\n]|\\.)*' | "(?:[^"\\\n]|\\.)*" )  # A string.
      | -?\d+\.\d+\.\.\.                                           # A float's first digits.
      | \.\.\.
      | [-+]?\d+(?:\.(?!\.\.)\d*)?(?:e[-+]?\d+)?                   # A number.
      | \w+ | \S""",
    re.VERBOSE,
)
_FLOAT = re.compile(r"[-+]?\d+(?:\.\d*(?:e[-+]?\d+)?|e[-+]?\d+)", re.ASCII)
# NumPy 2 prints `np.float32(1.5)` where NumPy 1 printed `1.5`.
_NUMPY_SCALAR = re.compile(r"\bnp\.(?:(?:float|u?int)\d+\(([^()]*)\)|(True|False)_)")
_ADDRESS = re.compile(r"(?<= at )0x[0-9a-fA-F]+(?=>)")


def outputs_match(shown: str, printed: str) -> bool:
    """Return whether what an example printed matches the output that its docs show."""
    wanted, found = _tokens(shown.replace("<BLANKLINE>", "")), _tokens(printed)
    first, *later = _split_at_ellipses(wanted)
    if not later:
        return len(first) == len(found) and _matches_at(first, found, 0)
    *middle, last = later
    start, end = len(first), len(found) - len(last)
    if start > end or not (_matches_at(first, found, 0) and _matches_at(last, found, end)):
        return False
    for run in middle:
        # The earliest match leaves the most room for the runs after it.
        starts = range(start, end - len(run) + 1)
        position = next((at for at in starts if _matches_at(run, found, at)), None)
        if position is None:
            return False
        start = position + len(run)
    return True


def _tokens(text: str) -> list[str]:
    """Split an output into tokens, without NumPy's scalar types or objects' addresses."""
    text = _NUMPY_SCALAR.sub(lambda scalar: scalar[1] or scalar[2] or "", text)
    return _TOKEN.findall(_ADDRESS.sub("0x0", text))


def _split_at_ellipses(tokens: Sequence[str]) -> list[list[str]]:
    """Return the runs of tokens before, between and after the ellipses."""
    runs: list[list[str]] = [[]]
    for token in tokens:
        if token != _ELLIPSIS:
            runs[-1].append(token)
        if token.endswith(_ELLIPSIS):
            runs.append([])
    return runs


def _matches_at(wanted: Sequence[str], found: Sequence[str], start: int) -> bool:
    """Return whether the tokens of `found` from `start` on begin with those of `wanted`."""
    return all(_same_token(token, found[start + index]) for index, token in enumerate(wanted))


def _same_token(wanted: str, found: str) -> bool:
    """Return whether two tokens match, allowing for ellipses in `wanted` and for rounding."""
    if wanted == found:
        return True
    if _ELLIPSIS in wanted:
        return _matches_with_ellipses(wanted, found)
    if _FLOAT.fullmatch(wanted) and _FLOAT.fullmatch(found):
        return math.isclose(
            float(wanted), float(found), rel_tol=RELATIVE_TOLERANCE, abs_tol=ABSOLUTE_TOLERANCE
        )
    return False


def _matches_with_ellipses(wanted: str, found: str) -> bool:
    """Return whether `found` equals `wanted`, in which each `...` matches any characters."""
    # A regular expression would backtrack for minutes on a long string with several ellipses.
    first, *middle, last = wanted.split(_ELLIPSIS)
    start, end = len(first), len(found) - len(last)
    if start > end or not (found.startswith(first) and found.endswith(last)):
        return False
    for piece in middle:
        position = found.find(piece, start, end)
        if position < 0:
            return False
        start = position + len(piece)
    return True
