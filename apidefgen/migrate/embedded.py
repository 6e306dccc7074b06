"""Migrates code that is written inside the strings of another file format."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from apidefgen.diagnostics import Diagnostic, Edit
from apidefgen.migrate import rules
from apidefgen.migrate.caller import Caller, Migration
from apidefgen.migrate.parsed import ParsedCode
from apidefgen.migrate.rewrite import Rewrite, rewrite_module
from apidefgen.migrate.tree import check_syntax
from apidefgen.source import Location, Source


@dataclass(frozen=True)
class Excerpt:
    """Decoded text from a file, and where each of its characters is written."""

    text: str = ""
    #: The file offset of each character.
    offsets: Sequence[int] = ()

    def __getitem__(self, part: slice) -> "Excerpt":
        return Excerpt(self.text[part], self.offsets[part])


def join_excerpts(excerpts: Iterable[Excerpt]) -> Excerpt:
    parts = list(excerpts)
    offsets = [offset for part in parts for offset in part.offsets]
    return Excerpt("".join(part.text for part in parts), offsets)


def decode_string(
    text: str, start: int, end: int, escape: re.Pattern[str], unescape: Callable[[str], str]
) -> Excerpt:
    """Return the value of the inside of a quoted string, without carriage returns."""
    parts, done = [], start
    for found in escape.finditer(text, start, end):
        value = unescape(found[0]).replace("\r", "")
        parts.append(Excerpt(text[done : found.start()], range(done, found.start())))
        parts.append(Excerpt(value, [found.start()] * len(value)))
        done = found.end()
    return join_excerpts([*parts, Excerpt(text[done:end], range(done, end))])


def with_line_end(excerpt: Excerpt, end: int) -> Excerpt:
    """Return the excerpt with two line ends appended, which both map to the file offset `end`."""
    # With two of them, an edit that includes the first still ends inside this excerpt.
    return join_excerpts([excerpt, Excerpt("\n\n", [end, end])])


class Snippet(NamedTuple):
    """One notebook cell or example."""

    #: It ends with `with_line_end`.
    code: Excerpt
    #: What messages call it, such as `cell 3`.
    name: str
    #: Writes new code as the file's format needs it.
    escape: Callable[[str], str]


def rewrite_snippets(
    source: Source,
    snippets: Sequence[Snippet],
    migration: Migration,
    *,
    prelude: str = "",
    can_add_lines: bool = True,
) -> Rewrite:
    """Return the edits and findings for snippets that run in order, after the code `prelude`."""
    result, valid = Rewrite(), []
    for snippet in snippets:
        try:
            check_syntax(snippet.code.text)
            valid.append(snippet)
        except SyntaxError as error:
            offset = syntax_error_location(Source("", snippet.code.text), error).offset
            location = Location(
                source, snippet.code.offsets[min(offset, len(snippet.code.text) - 1)]
            )
            message = f"{snippet.name} is not valid Python: {error.msg}"
            result.findings.report(rules.UNREADABLE_CODE, location, message)
    joined = join_excerpts(snippet.code for snippet in valid)
    owners = [snippet for snippet in valid for _ in snippet.code.text]

    def in_file(location: Location) -> Location:
        start = joined.offsets[location.offset - len(prelude)]
        return Location(source, start, joined.offsets[location.end.offset - len(prelude)] - start)

    def owner(item: Edit | Diagnostic) -> Snippet:
        return owners[item.location.offset - len(prelude)]

    code = ParsedCode(Source(source.path, prelude + joined.text), can_add_lines=can_add_lines)
    rewrite = rewrite_module(Caller(code, migration))
    result.hands_out_objects = rewrite.hands_out_objects
    for edit in rewrite.edits:
        if edit.location.offset >= len(prelude):
            result.edits.append(Edit(in_file(edit.location), owner(edit).escape(edit.text)))
    for found in rewrite.findings:
        if found.location.offset >= len(prelude):
            message = f"{found.message}, in {owner(found).name}"
            result.findings.append(
                replace(found, location=in_file(found.location), message=message)
            )
    return result


def syntax_error_location(source: Source, error: SyntaxError) -> Location:
    """Return where in a text Python found a syntax error."""
    line = source.start_of_line(error.lineno or 1).offset
    return Location(source, min(line + max((error.offset or 1) - 1, 0), len(source.text or "")))
