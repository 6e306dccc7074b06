"""The `review` and `changelog` commands."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click
from typing_extensions import Unpack

from apidefgen.cli import options
from apidefgen.cli.console import FOUND_PROBLEMS, say
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import InputError, did_you_mean, quoted
from apidefgen.errors import RunError

if TYPE_CHECKING:
    from apidefgen.review.report import Review

#: GitHub rejects a comment of more than 65,536 characters.
_COMMENT_SIZE = 65_000
#: GitHub drops a step summary of more than 1 MiB.
_SUMMARY_SIZE = 1_000_000

_comparison_options = options.together(
    options.base_options,
    options.input_options,
    options.kernels_option,
    options.naming_options,
    click.option(
        "--hidden-is-public/--no-hidden-is-public",
        default=None,
        help="Whether changes to the functions of hidden ops are breaking.",
    ),
)


@click.command()
@_comparison_options
@options.format_option("text", "markdown", "json", "github")
@click.option(
    "--model",
    "models",
    type=options.ANY_PATH,
    multiple=True,
    help="A model, or a folder of them, to list under the changes that break it. Can be repeated.",
)
@click.option(
    "--fail-on",
    type=click.Choice(["error", "warning", "note", "never"]),
    help="The lowest severity that gives exit 1. By default, error: a breaking change.",
)
@click.option(
    "--allow-unreadable-base",
    is_flag=True,
    help="For a change that fixes the base: ignore breaks where the base cannot be read.",
)
@click.option(
    "--max-size",
    metavar="BYTES",
    type=click.IntRange(min=10_000),
    default=_COMMENT_SIZE,
    help="Keep Markdown below this size. By default, that of a GitHub comment.",
)
@click.option("--comment-file", type=options.FILE, help="Also write the Markdown to this file.")
@click.option(
    "--summary-file",
    type=options.FILE,
    help="Also write Markdown to this file, below the size of a GitHub step summary.",
)
def review(
    base: str | None,
    head: str | None,
    base_dir: Path | None,
    hidden_is_public: bool | None,
    format: str,
    fail_on: str | None,
    allow_unreadable_base: bool,
    max_size: int,
    comment_file: Path | None,
    summary_file: Path | None,
    **flags: Unpack[options.ProjectFlags],
) -> None:
    """Show what a change does to the API."""
    from apidefgen.review.report import review_of_errors
    from apidefgen.review.run import review_change

    with_flags = _applying(flags, fail_on=fail_on, hidden_is_public=hidden_is_public)
    try:
        comparison = options.compare_projects(base, head, base_dir, flags["config"], with_flags)
    except InputError as error:  # In the head's config.
        outcome, folder = review_of_errors(error.diagnostics), Path()
    else:
        outcome = review_change(comparison, allow_unreadable_base=allow_unreadable_base)
        folder = comparison.head.settings.folder
    click.echo(report(outcome, format, folder, max_size).rstrip("\n"))
    for path, size in {comment_file: max_size, summary_file: _SUMMARY_SIZE}.items():
        if path:
            markdown = report(outcome, "markdown", folder, size)
            path.write_text(markdown, "utf-8", errors="backslashreplace")
    if outcome.fails:
        sys.exit(FOUND_PROBLEMS)


@click.command()
@_comparison_options
@click.option("--target", metavar="NAME", help="Only this target: python, or a name in 'targets'.")
def changelog(
    base: str | None,
    head: str | None,
    base_dir: Path | None,
    hidden_is_public: bool | None,
    target: str | None,
    **flags: Unpack[options.ProjectFlags],
) -> None:
    """Write release notes in Markdown. Each target gets a section."""
    from apidefgen.changes.changelog import release_notes
    from apidefgen.changes.compare import compare
    from apidefgen.changes.notes import as_markdown

    with_flags = _applying(flags, hidden_is_public=hidden_is_public)
    comparison = options.compare_projects(base, head, base_dir, flags["config"], with_flags)
    notes = release_notes(compare(comparison))
    if target is not None and target not in notes:
        raise RunError(f"there is no target {quoted(target)}", did_you_mean(target, notes))
    click.echo(as_markdown([notes[target]] if target else list(notes.values())), nl=False)
    for remark in comparison.remarks:
        say(f"Note: {remark}")


def _applying(flags: options.ProjectFlags, **of_review: object) -> Callable[[Settings], Settings]:
    """Return a function that applies the command line to either side's settings."""

    def with_flags(settings: Settings) -> Settings:
        section = options.with_given(settings.review, **of_review)
        return replace(options.apply_flags(settings, flags), review=section)

    return with_flags


def report(outcome: Review, format: str, folder: Path, max_size: int = _COMMENT_SIZE) -> str:
    """Return a review in one of the output formats. `folder` is the project's folder."""
    from apidefgen.git import repository_root
    from apidefgen.review import formats

    match format:
        case "markdown":
            from apidefgen.review.markdown import as_markdown

            return as_markdown(outcome, max_size)
        case "json":
            return formats.as_json(outcome)
        case "github":
            return "\n".join(formats.as_annotations(outcome, repository_root(folder)))
    return formats.as_text(outcome)
