"""Prints each op's parts of the package in parallel, and keeps them for as long as the op exists.

A workspace keeps the ops that an edit does not touch, so `generate --watch` prints only the rest.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from apidefgen.parallel import parallel_map
from apidefgen.targets.python import PythonOp
from apidefgen.targets.python.package.scope import Scope


class Piece(NamedTuple):
    """The source of one function or class, which is yet to be printed."""

    op: PythonOp
    scope: Scope
    #: All that the text depends on besides the op and the scope. It must not refer to the op.
    key: Hashable
    print: Callable[[], str]


#: For each op, the text of each piece and the names that its module must import for it.
_printed: WeakKeyDictionary[PythonOp, dict[Hashable, tuple[str, set[str]]]] = WeakKeyDictionary()


def print_pieces(pieces: Sequence[Piece]) -> dict[Scope, list[str]]:
    """Return the source of each function or class, in order, grouped by its module's scope.

    Each scope also records the imports that its pieces need.
    """
    keys = [(piece.key, piece.scope.key) for piece in pieces]
    known = [_printed.setdefault(piece.op, {}) for piece in pieces]
    new = [index for index, key in enumerate(keys) if key not in known[index]]
    results = parallel_map(_print, [pieces[index] for index in new])
    for index, result in zip(new, results, strict=True):
        known[index][keys[index]] = result
    texts: dict[Scope, list[str]] = {}
    for piece, key, of_op in zip(pieces, keys, known, strict=True):
        text, names = of_op[key]
        piece.scope.use(names)
        texts.setdefault(piece.scope, []).append(text)
    return texts


def _print(piece: Piece) -> tuple[str, set[str]]:
    with piece.scope.recording() as names:
        return piece.print(), names
