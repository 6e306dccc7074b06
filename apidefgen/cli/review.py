"""`review`."""

from __future__ import annotations

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click
from typing_extensions import Unpack

from apidefgen.cli import options
from apidefgen.cli.console import FOUND_PROBLEMS
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import InputError

if TYPE_CHECKING:
    from apidefgen.review import Review

#: GitHub refuses a comment of more than 65,536 characters.
_COMMENT_SIZE = 65_000
#: GitHub drops a step summary of more than 1 MiB.
_SUMMARY_SIZE = 1_000_000


@click.command()
@click.option("--base", metavar="REF", help="Compare with the merge base of this git revision.")
@click.option("--head", metavar="REF", help="Review this revision, instead of the work tree.")
@click.option("--base-dir", type=options.FOLDER, help="Compare with another copy of the project.")
@options.input_options
@options.kernels_option
@options.naming_options
@options.format_option("text", "markdown", "json", "github")
@click.option(
    "--fail-on",
    type=click.Choice(["error", "warning", "note", "never"]),
    help="The mildest severity that gives exit 1. By default, error: a breaking change.",
)
@click.option(
    "--hidden-is-public/--no-hidden-is-public",
    default=None,
    help="Whether changes to the functions of hidden ops are breaking.",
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
    format: str,
    fail_on: str | None,
    hidden_is_public: bool | None,
    max_size: int,
    comment_file: Path | None,
    summary_file: Path | None,
    **flags: Unpack[options.ProjectFlags],
) -> None:
    """Show what a change does to the API."""
    from apidefgen.project.sides import Request, from_folder, from_git
    from apidefgen.review import review, review_of_errors

    if bool(base) == bool(base_dir):
        raise click.UsageError("give either --base REF or --base-dir DIR")
    if head and not base:
        raise click.UsageError("--head goes with --base")

    def with_flags(settings: Settings) -> Settings:
        section = options.with_given(
            settings.review, fail_on=fail_on, hidden_is_public=hidden_is_public
        )
        return replace(options.apply_flags(settings, flags), review=section)

    request = Request(flags["config"], with_flags)
    try:
        sides = from_folder(request, base_dir) if base_dir else from_git(request, base or "", head)
    except InputError as error:  # In the head's config.
        outcome, settings = review_of_errors(error.diagnostics), Settings()
    else:
        settings = sides.head.settings
        outcome = review(
            sides.base,
            sides.head,
            remarks=sides.remarks,
            excuse=sides.excuse,
            list_uncovered=bool(base_dir),
        )
    click.echo(_report(outcome, settings, format, max_size).rstrip("\n"))
    for path, size in {comment_file: max_size, summary_file: _SUMMARY_SIZE}.items():
        if path:
            markdown = _report(outcome, settings, "markdown", size)
            path.write_text(markdown, "utf-8", errors="backslashreplace")
    if outcome.fails(settings.review.fail_on):
        sys.exit(FOUND_PROBLEMS)


def _report(outcome: Review, settings: Settings, format: str, max_size: int) -> str:
    from apidefgen.git import repository_root
    from apidefgen.review import formats

    match format:
        case "markdown":
            from apidefgen.review.markdown import as_markdown

            return as_markdown(outcome, max_size)
        case "json":
            return formats.as_json(outcome, settings.review.fail_on)
        case "github":
            return "\n".join(formats.as_annotations(outcome, repository_root(settings.folder)))
    return formats.as_text(outcome)
