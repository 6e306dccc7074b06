"""`review`."""

from __future__ import annotations

import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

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
def review(**flags: Any) -> None:
    """Show what a change does to the API."""
    if bool(flags["base"]) == bool(flags["base_dir"]):
        raise click.UsageError("give either --base REF or --base-dir DIR")
    if flags["head"] and not flags["base"]:
        raise click.UsageError("--head goes with --base")
    outcome, settings = _compare(flags)
    click.echo(_report(outcome, settings, flags).rstrip("\n"))
    sizes = {flags["comment_file"]: flags["max_size"], flags["summary_file"]: _SUMMARY_SIZE}
    for path, size in sizes.items():
        if path:
            markdown = _report(outcome, settings, {"format": "markdown", "max_size": size})
            path.write_text(markdown, "utf-8", errors="backslashreplace")
    if outcome.fails(settings.review.fail_on):
        sys.exit(FOUND_PROBLEMS)


def _compare(flags: dict[str, Any]) -> tuple[Review, Settings]:
    from apidefgen.project.sides import Request, from_folder, from_git
    from apidefgen.review import review, review_of_errors

    def with_flags(settings: Settings) -> Settings:
        section = options.override(settings.review, flags)
        return replace(options.apply_flags(settings, flags), review=section)

    request = Request(flags["config"], with_flags)
    try:
        if flags["base_dir"]:
            sides = from_folder(request, flags["base_dir"])
        else:
            sides = from_git(request, flags["base"], flags["head"])
    except InputError as error:  # In the head's config.
        return review_of_errors(error.diagnostics), Settings()
    outcome = review(
        sides.base,
        sides.head,
        remarks=sides.remarks,
        excuse=sides.excuse,
        list_uncovered=bool(flags["base_dir"]),
    )
    return outcome, sides.head.settings


def _report(outcome: Review, settings: Settings, flags: dict[str, Any]) -> str:
    from apidefgen.git import repository_root
    from apidefgen.review import formats

    match flags["format"]:
        case "markdown":
            from apidefgen.review.markdown import as_markdown

            return as_markdown(outcome, flags["max_size"])
        case "json":
            return formats.as_json(outcome, settings.review.fail_on)
        case "github":
            return "\n".join(formats.as_annotations(outcome, repository_root(settings.folder)))
    return formats.as_text(outcome)
