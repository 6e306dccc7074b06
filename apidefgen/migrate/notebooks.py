"""Migrates the code cells of a Jupyter notebook, and leaves every other byte of it as it is."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from apidefgen.migrate import rules
from apidefgen.migrate.caller import Migration
from apidefgen.migrate.embedded import (
    Snippet,
    decode_string,
    join_excerpts,
    rewrite_snippets,
    with_line_end,
)
from apidefgen.migrate.ipython import read_cell
from apidefgen.migrate.rewrite import Rewrite
from apidefgen.source import Location, Source

_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"')
_ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u....|\\u....|\\.")


def rewrite_notebook(source: Source, migration: Migration) -> Rewrite:
    """Return the edits and findings for a notebook. Raise SyntaxError if it is not one."""
    snippets, skipped = [], []
    for number, strings in _code_cells(source):
        text = source.text or ""
        cell = join_excerpts(
            decode_string(text, string.start() + 1, string.end() - 1, _ESCAPE, _unescape)
            for string in strings
        )
        code, not_python, indent = read_cell(cell)
        skipped += not_python
        escape = partial(_escape, separator=_line_separator(text, strings[0]), indent=indent)
        snippets.append(
            Snippet(with_line_end(code, strings[-1].end() - 1), f"cell {number}", escape)
        )
    result = rewrite_snippets(source, snippets, migration)
    names = {function.name.rpartition(".")[2] for function in migration.plan.functions}
    names.update(migration.breaks.members)
    for excerpt in skipped:
        if called := names.intersection(re.findall(r"(\w+)\(", excerpt.text)):
            message = f"this IPython command was not migrated, and may call {min(called)}"
            result.findings.report(
                rules.UNREADABLE_CODE, Location(source, excerpt.offsets[0]), message
            )
    return result


def _code_cells(source: Source) -> Iterator[tuple[int, list[re.Match[str]]]]:
    """Yield the number of each Python cell, and the JSON strings that hold its code."""
    text = source.text or ""
    try:
        notebook = json.loads(text)
    except json.JSONDecodeError as error:
        raise SyntaxError(error.msg, ("", error.lineno, error.colno, "")) from None
    if not (isinstance(notebook, dict) and isinstance(notebook.get("cells"), list)):
        raise SyntaxError("it has no list of cells, as notebook format 4 does")
    match notebook.get("metadata"):
        case {"kernelspec": {"language": str(language)}} if "python" not in language.lower():
            return
    # The `json` module reports no offsets, so parse a copy whose strings are their own offsets.
    located = json.loads(_STRING.sub(_as_offset, text))
    for number, (cell, offsets) in enumerate(
        zip(notebook["cells"], located["cells"], strict=True), 1
    ):
        if isinstance(cell, dict) and cell.get("cell_type") == "code" and cell.get("source"):
            lines = offsets["source"] if isinstance(cell["source"], list) else [offsets["source"]]
            yield number, [_string_at(text, line) for line in lines]


def _as_offset(string: re.Match[str]) -> str:
    is_key = re.compile(r"\s*:").match(string.string, string.end())
    return string[0] if is_key else f'"{string.start()}"'


def _string_at(text: str, offset: Any) -> re.Match[str]:
    string = _STRING.match(text, int(offset)) if isinstance(offset, str) else None
    if string is None:
        raise SyntaxError("the source of a cell is not text")
    return string


def _unescape(escape: str) -> str:
    return str(json.loads(f'"{escape}"')).encode(errors="replace").decode()


def _line_separator(text: str, first_string: re.Match[str]) -> str:
    """Return the JSON between two lines of a cell. Jupyter writes each as an item of a list."""
    before = text[text.rfind("\n", 0, first_string.start()) + 1 : first_string.start()]
    return r"\n" if before.strip() else f'\\n",\n{before}"'


def _escape(code: str, separator: str, indent: str) -> str:
    lines = code.replace("\n", f"\n{indent}").split("\n")
    return separator.join(json.dumps(line)[1:-1] for line in lines)
