"""Gathers the problems of a model's nodes, and makes one finding of those that are alike."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from apidefgen.diagnostics import Diagnostic, counted, quoted
from apidefgen.rules import Rule, Severity
from apidefgen.source import Location

NAMES_SHOWN = 3


class Problem(NamedTuple):
    rule: Rule
    op: str
    #: The attr or input that it is about, if any.
    subject: str
    message: str
    suggestion: str = ""


class Problems:
    def __init__(self) -> None:
        self._reachable: dict[Problem, list[str]] = defaultdict(list)
        self._unreachable: dict[Problem, list[str]] = defaultdict(list)

    def add(self, problem: Problem, nodes: Iterable[str], *, is_reachable: bool = True) -> None:
        (self._reachable if is_reachable else self._unreachable)[problem] += nodes

    def findings(self, location: Location) -> Iterator[Diagnostic]:
        """In the order of their ops. A problem only in uncalled functions is a warning."""
        problems = {**self._reachable, **self._unreachable}
        for problem in sorted(problems, key=lambda each: (each.op, each.rule.id, each.subject)):
            nodes = [*self._reachable.get(problem, ()), *self._unreachable.get(problem, ())]
            severity, message = problem.rule.severity, f"{problem.message}, in {_listed(nodes)}"
            if problem not in self._reachable:
                severity = Severity.WARNING
                message += ", in functions that the graph never calls"
            yield Diagnostic(
                problem.rule.id,
                severity,
                message,
                location,
                problem.op or None,
                problem.subject,
                problem.suggestion,
            )


def _listed(nodes: Sequence[str]) -> str:
    more = ", ..." if len(nodes) > NAMES_SHOWN else ""
    return f"{counted(len(nodes), 'node')} ({', '.join(map(quoted, nodes[:NAMES_SHOWN]))}{more})"
