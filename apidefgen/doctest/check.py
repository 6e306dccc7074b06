"""Runs examples, and reports those that do not do what the docs show."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from apidefgen.diagnostics import Diagnostics
from apidefgen.doctest.compare import outputs_match
from apidefgen.doctest.find import Example, Group
from apidefgen.doctest.runner import Environment, GroupRun, Result, run_groups

#: How much of an output or an error a message quotes.
_QUOTE_LENGTH = 300


def check_examples(groups: Sequence[Group], environment: Environment, found: Diagnostics) -> int:
    """Run the examples, report those that fail, and return how many were run."""
    runs = run_groups(groups, environment)
    for group, run in zip(groups, runs, strict=True):
        for example, problem in _problems(group.examples, run):
            group.report(example.location, problem, example.source, found)
    return sum(len(run.results) for run in runs)


def _problems(examples: Sequence[Example], run: GroupRun) -> Iterator[tuple[Example, str]]:
    """Yield each example that failed in the run, with what went wrong."""
    for example, result in zip(examples, run.results, strict=False):
        if problem := _problem(example, result):
            yield example, problem
    if run.abrupt_end:
        yield examples[min(len(run.results), len(examples) - 1)], run.abrupt_end


def _problem(example: Example, result: Result) -> str:
    """Return how an example failed, as a phrase to follow "the example", or "" if it passed."""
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
    """Return a short part of the text from `start` on, as one line with `...` where it is cut."""
    line, end = _one_line(text), start + _QUOTE_LENGTH
    return f"{'...' if start else ''}{line[start:end]}{'...' if len(line) > end else ''}"
