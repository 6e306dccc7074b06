"""Collects the problems of one model, and reports the nodes that share a problem together."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import IntEnum, auto
from typing import NamedTuple

from apidefgen.diagnostics import Diagnostic, counted, quoted
from apidefgen.rules import Rule, Severity
from apidefgen.source import Location
from apidefgen.usage import rules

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

    #: It is in a function that is never built or called.
    UNREACHABLE = auto()
    HARMLESS = auto()
    LOADS_ONLY_IN_PYTHON = auto()
    #: Whether the model runs depends on how the runtime is set up.
    MAY_PREVENT_RUNNING = auto()
    #: A part of the model could not be checked at all.
    PREVENTS_CHECKING = auto()
    PREVENTS_RUNNING = auto()
    PREVENTS_LOADING = auto()

    @property
    def is_error(self) -> bool:
        return self >= Effect.PREVENTS_CHECKING


class Problems:
    """The distinct problems of one model, each with its most severe effect and its nodes."""

    def __init__(self) -> None:
        self.effects: dict[Problem, Effect] = {}
        self._nodes: dict[Problem, dict[str, None]] = defaultdict(dict)
        self._ops_with_bad_attrs: set[str] = set()

    def add(self, problem: Problem, effect: Effect, nodes: Iterable[str] = ()) -> None:
        self.effects[problem] = max(effect, self.effects.get(problem, effect))
        self._nodes[problem].update(dict.fromkeys(nodes))
        if problem.rule in (rules.MISSING_ATTR, rules.INVALID_ATTR) and effect.is_error:
            self._ops_with_bad_attrs.add(problem.op)

    def update(self, other: "Problems") -> None:
        """Add all the problems of another collection."""
        for problem, effect in other.effects.items():
            self.add(problem, effect, other._nodes[problem])

    def with_effect(self, effect: Effect) -> list[Problem]:
        return [problem for problem in self.effects if self.effects[problem] is effect]

    def has_error_in_attrs(self, op: str) -> bool:
        """Return whether a node of the op has a missing or invalid attr."""
        return op in self._ops_with_bad_attrs

    def in_order(self) -> list[Problem]:
        """Return the problems sorted by op. Those about the whole model come first."""
        return sorted(self.effects, key=lambda each: (each.op, each.rule.id, each.subject))

    def finding(self, problem: Problem, location: Location, suggestion: str) -> Diagnostic:
        """Return the finding for one of the problems, naming its first nodes."""
        effect, message = self.effects[problem], problem.message
        if nodes := list(self._nodes[problem]):
            message += f", in {_describe_nodes(nodes)}"
        if effect is Effect.UNREACHABLE:
            message += ", in functions that the graph never calls"
        if effect is Effect.LOADS_ONLY_IN_PYTHON:
            message += "; Python accepts that, but C++ loaders such as TensorFlow Serving do not"
        severity = Severity.ERROR if effect.is_error else Severity.WARNING
        details = problem.op or None, problem.subject, suggestion
        return Diagnostic(problem.rule.id, severity, message, location, *details)


def _describe_nodes(nodes: Sequence[str]) -> str:
    more = ", ..." if len(nodes) > NAMES_SHOWN else ""
    return f"{counted(len(nodes), 'node')} ({', '.join(map(quoted, nodes[:NAMES_SHOWN]))}{more})"
