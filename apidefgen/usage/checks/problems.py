"""Collects the problems of one model, and reports the nodes that share a problem together."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import IntEnum, auto
from typing import NamedTuple

from apidefgen.diagnostics import Diagnostic, counted, quoted
from apidefgen.rules import Rule, Severity
from apidefgen.source import Location
from apidefgen.usage import rules
from apidefgen.usage.options import Loader

NAMES_SHOWN = 3


class Problem(NamedTuple):
    """Something that is wrong with a model, without the nodes that have it."""

    rule: Rule
    #: Empty if it is not about one op.
    op: str
    #: The attr or input that it is about, if any.
    subject: str
    message: str
    suggestion: str = ""


class Effect(IntEnum):
    """What a problem does to the verdict, from the least severe to the most."""

    #: The loader never meets it.
    NONE = auto()
    #: It is in a function that is never built or called.
    UNREACHABLE = auto()
    HARMLESS = auto()
    #: Whether the model runs, or loads, depends on something that the file does not show.
    MAY_PREVENT_RUNNING = auto()
    MAY_PREVENT_LOADING = auto()
    #: A part of the model could not be checked at all.
    PREVENTS_CHECKING = auto()
    PREVENTS_RUNNING = auto()
    PREVENTS_LOADING = auto()

    @property
    def is_error(self) -> bool:
        return self >= Effect.PREVENTS_CHECKING


class Effects(NamedTuple):
    """The effect of a problem with each loader. Only `python` counts outside SavedModels."""

    python: Effect = Effect.NONE
    cpp: Effect = Effect.NONE

    def of(self, loader: Loader) -> Effect:
        return self.python if loader is Loader.PYTHON else self.cpp

    def only_for(self, *loaders: Loader) -> "Effects":
        return Effects(*(self.of(each) if each in loaders else Effect.NONE for each in Loader))


class Problems:
    """The distinct problems of one model, each with its most severe effects and its nodes."""

    def __init__(self) -> None:
        self._effects: dict[Problem, Effects] = {}
        self._nodes: dict[Problem, dict[str, None]] = defaultdict(dict)
        self._ops_with_bad_attrs: set[str] = set()

    def add(self, problem: Problem, effect: Effect | Effects, nodes: Iterable[str] = ()) -> None:
        """Add a problem, or more nodes that have it. A single effect is that of both loaders."""
        new = effect if isinstance(effect, Effects) else Effects(effect, effect)
        if max(new) is Effect.NONE:
            return
        old = self._effects.get(problem, new)
        self._effects[problem] = Effects(max(old.python, new.python), max(old.cpp, new.cpp))
        self._nodes[problem].update(dict.fromkeys(nodes))
        if problem.rule in (rules.MISSING_ATTR, rules.INVALID_ATTR) and max(new).is_error:
            self._ops_with_bad_attrs.add(problem.op)

    def update(self, other: "Problems") -> None:
        """Add all the problems of another collection."""
        for problem, effects in other._effects.items():
            self.add(problem, effects, other._nodes[problem])

    def remove(self, problem: Problem) -> None:
        del self._effects[problem]

    def for_loaders(self, *loaders: Loader) -> dict[Problem, Effect]:
        """Return the problems that any of the loaders meets, each with its most severe effect.

        They are sorted by op, and those about the whole model come first.
        """
        ordered = sorted(self._effects, key=lambda each: (each.op, each.rule.id, each.subject))
        worst = {each: max(map(self._effects[each].of, loaders)) for each in ordered}
        return {problem: effect for problem, effect in worst.items() if effect is not Effect.NONE}

    def has_error_in_attrs(self, op: str) -> bool:
        """Return whether a node of the op has a missing or invalid attr."""
        return op in self._ops_with_bad_attrs

    def finding(
        self, problem: Problem, effect: Effect, location: Location, suggestion: str
    ) -> Diagnostic:
        """Return the finding for one of the problems, naming its first nodes."""
        message = problem.message
        if nodes := list(self._nodes[problem]):
            message += f", in {_describe_nodes(nodes)}"
        if effect is Effect.UNREACHABLE:
            message += ", in functions that the graph never calls"
        python, cpp = self._effects[problem]
        if cpp.is_error and python <= Effect.HARMLESS:
            message += "; Python accepts that, but C++ loaders such as TensorFlow Serving do not"
        elif python.is_error and cpp <= Effect.HARMLESS:
            message += "; C++ loaders accept that, but Python does not"
        severity = Severity.ERROR if effect.is_error else Severity.WARNING
        details = problem.op or None, problem.subject, suggestion
        return Diagnostic(problem.rule.id, severity, message, location, *details)


def _describe_nodes(nodes: Sequence[str]) -> str:
    more = ", ..." if len(nodes) > NAMES_SHOWN else ""
    return f"{counted(len(nodes), 'node')} ({', '.join(map(quoted, nodes[:NAMES_SHOWN]))}{more})"
