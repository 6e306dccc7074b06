"""What the checks of leftovers find."""

from typing import NamedTuple

import libcst as cst

from apidefgen.migrate import rules
from apidefgen.migrate.rules import CannotRewriteError


class Leftover(NamedTuple):
    """A use of something that changed, or a possible use, which can only be reported."""

    error: CannotRewriteError
    #: The full name of what changed.
    name: str
    node: cst.CSTNode


def possible(
    error: CannotRewriteError, advice: str = "if it is something else, annotate its variable"
) -> CannotRewriteError:
    """Return the error for code that may be a use of what changed, from that for a certain use."""
    problem = f"{error.message}, and this may be a use of it"
    suggestion = "; ".join(filter(None, [error.suggestion, advice]))
    return CannotRewriteError(rules.AMBIGUOUS_NAME, problem, suggestion)
