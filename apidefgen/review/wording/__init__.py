"""Puts a change into words for its reviewer, and names its kind."""

from apidefgen.diff.changes import AnyChange
from apidefgen.review.finding import Hurts, Wording
from apidefgen.review.wording.names import word_name_change
from apidefgen.review.wording.op_defs import word_op_def_change
from apidefgen.review.wording.signatures import word_signature_change
from apidefgen.targets.python.changes.model import NameChange
from apidefgen.targets.python.changes.pair import FunctionPair


def word(change: AnyChange, pair: FunctionPair, hurts: Hurts) -> Wording | None:
    """The words for a change to an op that both sides have. None if it needs no mention."""
    if isinstance(change, NameChange):
        return word_name_change(change, pair)
    return word_signature_change(change, pair) or word_op_def_change(change, pair, hurts)
