"""Runs a project's examples, and reports those that do not do what the docs show."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from apidefgen.diagnostics import Diagnostic, Diagnostics, counted, in_file_order
from apidefgen.doctest.compare import outputs_match
from apidefgen.doctest.find import Example, find_examples
from apidefgen.doctest.runner import Environment, GroupRun, Result, not_built_error, run_groups
from apidefgen.errors import RunError
from apidefgen.generate.folders import package_folder
from apidefgen.generate.package import plan_package
from apidefgen.project.loading import Project

#: How much of an output or an error a message quotes.
_QUOTE_LENGTH = 300


class Outcome(NamedTuple):
    """What `doctest` found."""

    findings: list[Diagnostic]
    #: How many examples ran, as a sentence.
    summary: str
    #: Why some examples could not run. The findings are then incomplete.
    error: RunError | None


def check_examples(
    project: Project, only: Sequence[str], exclude: Sequence[str], python: str, timeout: float
) -> Outcome:
    """Run the examples that the globs select, with the interpreter `python`.

    This writes the generated package, so the project's `stubs.out` should be a temporary folder.
    """
    found = Diagnostics()
    groups = find_examples(project.python, only, exclude, found)
    environment = Environment(python, _packages(project), project.settings.doctest.setup, timeout)
    runs = run_groups(groups, environment)
    for group, run in zip(groups, runs, strict=True):
        for example, problem in _problems(group.examples, run):
            group.report(example.location, problem, example.source, found)
    ops = sum(group.module is None for group in groups)
    count = sum(len(run.results) for run in runs)
    summary = f"Ran {counted(count, 'example')} of {counted(ops, 'op')}"
    if project.python.api.code:
        summary += f" and {counted(len(groups) - ops, 'docstring')}"
    error = None
    if unbuilt := [run.unbuilt for run in runs if run.unbuilt]:
        consequence = f"the examples of {counted(len(unbuilt), 'name')} could not finish"
        error = not_built_error(unbuilt[0], environment, consequence)
    return Outcome(in_file_order(found), f"{summary}.", error)


def _packages(project: Project) -> dict[str, Path]:
    """Return the folders of the packages to import. Write the generated one, if there is one."""
    settings, packages = project.settings, {}
    if source := settings.python.source:
        packages[project.python.api.package] = source.absolute()
    if project.python.is_generated or not source:
        # The package keeps all its ops, since one op's example may call another.
        plan_package(project).apply()
        packages[settings.package] = package_folder(settings)
    return packages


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
