"""Decides whether an example printed what its docs show.

Both texts are cut into tokens, so spaces and line breaks count only inside quotes. Floats may
differ a little, and `...` stands for anything.
"""

import math
import re
from collections.abc import Sequence

RELATIVE_TOLERANCE = 1e-5
ABSOLUTE_TOLERANCE = 1e-6

_ANYTHING = "..."
_TOKEN = re.compile(
    r"""(?<!\w)b?(?: '(?:[^'\\\n]|\\.)*' | "(?:[^"\\\n]|\\.)*" )  # A string.
      | -?\d+\.\d+\.\.\.                                       # A float's first digits.
      | \.\.\.
      | [-+]?\d+(?:\.(?!\.\.)\d*)?(?:e[-+]?\d+)?               # A number.
      | \w+ | \S""",
    re.VERBOSE,
)
_FLOAT = re.compile(r"[-+]?\d+(?:\.\d*(?:e[-+]?\d+)?|e[-+]?\d+)", re.ASCII)
# NumPy 2 prints `np.float32(1.5)` where NumPy 1 printed `1.5`.
_NUMPY_SCALAR = re.compile(r"\bnp\.(?:(?:float|u?int)\d+\(([^()]*)\)|(True|False)_)")
_ADDRESS = re.compile(r"(?<= at )0x[0-9a-fA-F]+(?=>)")


def outputs_match(shown: str, printed: str) -> bool:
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
    text = _NUMPY_SCALAR.sub(lambda scalar: scalar[1] or scalar[2] or "", text)
    return _TOKEN.findall(_ADDRESS.sub("0x0", text))


def _split_at_ellipses(tokens: Sequence[str]) -> list[list[str]]:
    runs: list[list[str]] = [[]]
    for token in tokens:
        if token != _ANYTHING:
            runs[-1].append(token)
        if token.endswith(_ANYTHING):
            runs.append([])
    return runs


def _matches_at(wanted: Sequence[str], found: Sequence[str], start: int) -> bool:
    return all(_same_token(token, found[start + index]) for index, token in enumerate(wanted))


def _same_token(wanted: str, found: str) -> bool:
    if wanted == found:
        return True
    if _ANYTHING in wanted:
        return re.fullmatch(".*".join(map(re.escape, wanted.split(_ANYTHING))), found) is not None
    if _FLOAT.fullmatch(wanted) and _FLOAT.fullmatch(found):
        return math.isclose(
            float(wanted), float(found), rel_tol=RELATIVE_TOLERANCE, abs_tol=ABSOLUTE_TOLERANCE
        )
    return False
