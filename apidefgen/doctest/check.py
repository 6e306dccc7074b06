"""Runs ops' examples, and reports those that do not do what the docs show."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from apidefgen import rules
from apidefgen.diagnostics import Diagnostic, Diagnostics, in_file_order
from apidefgen.doctest.compare import outputs_match
from apidefgen.doctest.find import Example, find_examples
from apidefgen.doctest.runner import Environment, GroupRun, Result, run_groups
from apidefgen.load.inputs import Inputs
from apidefgen.resolve import ResolvedOp

#: How much of an output or an error a message quotes.
_QUOTE_LENGTH = 300


class Outcome(NamedTuple):
    findings: list[Diagnostic]
    examples_run: int
    ops_with_examples: int


def check_examples(ops: Iterable[ResolvedOp], inputs: Inputs, environment: Environment) -> Outcome:
    findings = Diagnostics()
    by_op = {op.name: found for op in ops if (found := find_examples(op, inputs, findings))}
    runs = run_groups(list(by_op.values()), environment)
    for (name, examples), run in zip(by_op.items(), runs, strict=True):
        for example, problem in _problems(examples, run):
            findings.report(
                rules.EXAMPLE_FAILED,
                example.location,
                f"{name}: the example {problem}",
                op=name,
                subject=example.source.partition("\n")[0],
            )
    return Outcome(in_file_order(findings), sum(len(run.results) for run in runs), len(by_op))


def _problems(examples: Sequence[Example], run: GroupRun) -> Iterator[tuple[Example, str]]:
    for example, result in zip(examples, run.results, strict=False):
        if problem := _problem(example, result):
            yield example, problem
    if run.abrupt_end:
        yield examples[min(len(run.results), len(examples) - 1)], run.abrupt_end


def _problem(example: Example, result: Result) -> str:
    """What is wrong, to complete "the example". Empty if nothing is."""
    if result.raised != example.raises:
        # Only the class is compared: TensorFlow rewords its errors, and names the device in them.
        error = f"{result.raised}: {_quote(result.message)}" if result.raised else "nothing"
        return f"raises {error}" + (example.raises and f", but the docs show {example.raises}")
    if example.raises or not example.shown or outputs_match(example.shown, result.printed):
        return ""
    printed, shown = _one_line(result.printed), _one_line(example.shown)
    # A long output is quoted from shortly before the first difference.
    pairs = enumerate(zip_longest(printed, shown))
    first_difference = next((index for index, (ours, theirs) in pairs if ours != theirs), 0)
    start = max(0, first_difference - _QUOTE_LENGTH // 2)
    return (
        f"gives {_quote(printed, start) or 'no output'}, but the docs show {_quote(shown, start)}"
    )


def _one_line(text: str) -> str:
    return " ".join(line.strip() for line in text.strip().splitlines())


def _quote(text: str, start: int = 0) -> str:
    line, end = _one_line(text), start + _QUOTE_LENGTH
    return f"{'...' if start else ''}{line[start:end]}{'...' if len(line) > end else ''}"
