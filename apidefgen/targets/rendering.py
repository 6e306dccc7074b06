"""The loop through which every target renders the text of its symbols: cached, and in parallel.

A workspace keeps the ops that an edit does not touch, so `generate --watch` and the editor render
only the others again.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from apidefgen.memo import once_per_object
from apidefgen.parallel import parallel_map
from apidefgen.resolve import ResolvedOp
from apidefgen.targets.api import Symbol


class Piece(NamedTuple):
    """A part of a generated file, such as one function, that is made from one op's symbol."""

    symbol: Symbol
    #: Which of the op's pieces it is, among those of all targets.
    name: Hashable
    #: Everything else that the text depends on, such as the template. It must not hold the op.
    inputs: object
    render: Callable[[], str]


def render_pieces(pieces: Sequence[Piece]) -> list[str]:
    """Return the text of each piece. Only those whose symbol or inputs are new are rendered."""
    stale = [piece for piece in pieces if not _is_current(piece)]
    # Asking for the number of cores takes longer than rendering one piece.
    texts = (parallel_map if len(stale) > 1 else map)(_render, stale)
    for piece, text in zip(stale, texts, strict=True):
        _rendered(piece.symbol.op)[piece.name] = _version(piece), text
    return [_rendered(piece.symbol.op)[piece.name][1] for piece in pieces]


def _render(piece: Piece) -> str:
    return piece.render()


def _version(piece: Piece) -> object:
    return piece.symbol.names, piece.symbol.signature, piece.inputs


def _is_current(piece: Piece) -> bool:
    known = _rendered(piece.symbol.op).get(piece.name)
    return known is not None and known[0] == _version(piece)


@once_per_object
def _rendered(op: ResolvedOp) -> dict[Hashable, tuple[object, str]]:
    """Return the version and the text of each piece of an op, as it was last rendered."""
    return {}
