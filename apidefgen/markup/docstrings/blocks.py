"""Finds the blocks of a docstring's text, as tokens whose inline content is not parsed yet.

CommonMark's block rules do not fit. In a docstring, four spaces may be a hanging indent, a line
at the margin ends a list, and `# text` is more often a comment than a heading. Here a block holds
the lines that are indented under its first, by any amount.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from markdown_it.token import Token

from apidefgen.markup.block_rules import CALL_OUT, END_OF_CALL_OUT, formulas_of_directive
from apidefgen.markup.docstrings.lines import (
    dedented,
    end_of_indented_code,
    end_of_statements,
    ends_sentence,
    is_statement,
    next_text,
    toggles_code_span,
)
from apidefgen.markup.docstrings.links import CITATION, citation_anchor
from apidefgen.markup.line_breaks import SHORT_LINE, with_line_breaks
from apidefgen.markup.paragraphs import brackets_opened
from apidefgen.markup.repair import end_of_block, indentation

#: Blocks that are nested deeper than this are shown as they are written.
_MAX_DEPTH = 12

UNDERLINE = re.compile(r"([-=~^])\1{2,}")
_FENCE = re.compile(r"(`{3,}(?=[^`]*$)|~{3,}(?=\w*$))(.*)")
_PROMPT = re.compile(r">>>(?: |$)")
_HEADING = re.compile(r"(#{1,6}) +(\S.*)")
_DIRECTIVE = re.compile(r"\.\. ([\w-]+)::(?: +(.*))?")
_OPTION = re.compile(r":[\w-]+:(?: |$)")
_MARKER = re.compile(r"(?:[-*+•]|(\d{1,3})[.)]) +(?=\S)")
_LABEL = re.compile(r"""(?:[`"']*[\w$.*-]{1,40}[`"']*(?: \([^()]{1,40}\))?:|\[\d+\])(?: |$)""")
_REMARK = re.compile(r"(?:Note|Default|Warning|[A-Z]{4,}):")
_TITLE = re.compile(
    r"""(?P<example>(?:Usage\ |Code\ )?examples?(?:\ (?:of\ )?usage)?|Usage)
      | (?:Input|Output)\ shapes? | Call\ arg(?:ument)?s | Notes? | References? | See\ also
      | Todo | Warnings? | Warns""",
    re.VERBOSE | re.IGNORECASE,
)
_TABLE_BORDER = re.compile(r"[-=+|: ]*[-=]{2}[-=+|: ]*")
_SIMPLE_TABLE_BORDER = re.compile(r"={2,}(?: +={2,})+")
_CODE_DIRECTIVES = {"code", "code-block", "sourcecode", "doctest", "testcode", "testoutput"}
_DIRECTIVE_TITLES = {
    "seealso": "See also",
    "deprecated": "Deprecated since",
    "versionadded": "Added in",
    "versionchanged": "Changed in",
}


class _Block(NamedTuple):
    """What a rule has found."""

    tokens: list[Token]
    #: The position of the first line after it.
    end: int


_Found: TypeAlias = _Block | None


def block_tokens(text: str) -> list[Token]:
    """Return the tokens of a description."""
    return _Reader(text.split("\n")).tokens()


def first_paragraph(lines: list[str]) -> list[str]:
    """Return the lines of the paragraph that a text starts with. There may be none."""
    reader = _Reader(lines)
    return [] if not lines or reader.marked_block(0) else lines[: reader.end_of_paragraph(0)]


def inline_token(text: str) -> Token:
    return Token("inline", "", 0, content=text, children=[])


class _Reader:
    """Reads lines that start at one margin. Each rule returns the block at a line, or None."""

    def __init__(self, lines: list[str], depth: int = 0, in_example: bool = False) -> None:
        self._lines = lines
        self._depth = depth
        #: Whether the last title was "Example", or one like it.
        self._in_example = in_example

    def tokens(self, is_item: bool = False) -> list[Token]:
        """Return the tokens of all lines. The label of a list's item does not start a new list."""
        if self._depth > _MAX_DEPTH:
            return [_code(self._lines)]
        tokens: list[Token] = []
        position = 0
        while (position := next_text(self._lines, position)) < len(self._lines):
            block = (
                self._indented(position)
                or self.marked_block(position)
                or self._statements(position)
                or (None if is_item and position == 0 else self._labelled_lines(position))
                or self._paragraph(position)
            )
            tokens += block.tokens
            position = block.end
        return tokens

    def marked_block(self, start: int) -> _Found:
        """Return the block at a line, if that line has the syntax of one."""
        return (
            self._fence(start)
            or self._doctest(start)
            or self._formula(start)
            or self._directive(start)
            or self._citation(start)
            or self._call_out(start)
            or self._table(start)
            or self._heading(start)
            or self._titled_section(start)
            or self._quote(start)
            or self._list(start)
        )

    def _line(self, number: int) -> str:
        return self._lines[number] if 0 <= number < len(self._lines) else ""

    def _end_of_run(self, start: int, prefix: str | tuple[str, ...] = "") -> int:
        """Return the position after the lines from `start` on that have text with this prefix."""
        while self._line(start) and self._lines[start].lstrip().startswith(prefix):
            start += 1
        return start

    def _nested(self, lines: list[str]) -> list[Token]:
        return _Reader(lines, self._depth + 1, self._in_example).tokens()

    def _fence(self, start: int) -> _Found:
        opening = _FENCE.fullmatch(self._lines[start])
        if not opening:
            return None
        for end in range(start + 1, len(self._lines)):
            closing = _FENCE.fullmatch(self._lines[end].lstrip())
            if closing and closing[1].startswith(opening[1]) and not closing[2]:
                return _Block([_code(self._lines[start + 1 : end], opening[2])], end + 1)
        return _Block([_code(self._lines[start + 1 :], opening[2])], len(self._lines))

    def _doctest(self, start: int) -> _Found:
        """Read a `>>>` example. It goes on after a blank line if another prompt follows."""
        end = position = start
        while _PROMPT.match(self._line(self._end_of_run(position, "# ")).lstrip()):
            while self._line(position) and not _FENCE.fullmatch(self._lines[position].lstrip()):
                end = position = position + 1
            position = next_text(self._lines, position)
        lines = [line.replace("<BLANKLINE>", "") for line in self._lines[start:end]]
        return _Block([_code(lines, "pycon")], end) if lines else None

    def _formula(self, start: int) -> _Found:
        """Read the lines between `$$`, even if they look like a list or like code."""
        if not self._lines[start].startswith("$$"):
            return None
        for end in range(start, len(self._lines)):
            if "$$" in self._lines[end][2 if end == start else 0 :]:
                tex, _, rest = "\n".join(self._lines[start : end + 1])[2:].partition("$$")
                if tex.strip() and not rest:
                    return _Block([Token("displayed_formula", "", 0, content=tex)], end + 1)
                break
        return None

    def _directive(self, start: int) -> _Found:
        """Read one of reST's directives, such as `.. note::`."""
        directive = _DIRECTIVE.fullmatch(self._lines[start])
        if not directive:
            return None
        name, argument = directive.groups("")
        end = end_of_block(self._lines, start)
        body = dedented(self._lines[start + 1 : end])
        if name == "math":
            formulas = formulas_of_directive("\n".join([argument, *map(str.strip, body)]))
            tokens = [Token("displayed_formula", "", 0, content=tex) for tex in formulas]
            return _Block(tokens or [_code([argument, *body])], end)
        if name in _CODE_DIRECTIVES:
            options = next((n for n, line in enumerate(body) if not _OPTION.match(line)), len(body))
            return _Block([_code(body[options:], argument.partition(" ")[0])], end)
        if name in _DIRECTIVE_TITLES and name != "seealso":
            version, _, argument = argument.partition(" ")
            title = f"{_DIRECTIVE_TITLES[name]} {version}" if version else name.capitalize()
        else:
            title = _DIRECTIVE_TITLES.get(name, name.capitalize())
        content = [*_title(title), *self._nested([argument, *body])]
        return _Block(_element("aside", content, {"class": "adg-call-out"}), end)

    def _citation(self, start: int) -> _Found:
        """Read a citation or a footnote, such as `.. [1] Author, title`."""
        citation = CITATION.fullmatch(self._lines[start])
        if not citation:
            return None
        end = end_of_block(self._lines, start)
        text = "\n".join(self._lines[start:end]).removeprefix(".. ")
        anchor = Token("citation", "p", 1, content=citation_anchor(citation))
        return _Block([anchor, inline_token(text), Token("paragraph_close", "p", -1)], end)

    def _call_out(self, start: int) -> _Found:
        """Read TensorFlow's `@compatibility(numpy)` to `@end_compatibility`."""
        opening = CALL_OUT.match(self._lines[start])
        if not opening:
            return None
        closings = (n for n in range(start, len(self._lines)) if END_OF_CALL_OUT in self._lines[n])
        end = next(closings, len(self._lines)) + 1
        body = "\n".join(self._lines[start:end])[opening.end() :].replace(END_OF_CALL_OUT, "")
        children = self._nested(dedented(body.split("\n")))
        label = Token("call_out_open", "aside", 1, info=opening[1])
        return _Block([label, *children, Token("aside_close", "aside", -1)], end)

    def _table(self, start: int) -> _Found:
        """Read a table of Markdown or of reST. One with uneven rows is shown as written."""
        first, second = self._lines[start], self._line(start + 1)
        is_grid = first.startswith("+-") and _TABLE_BORDER.fullmatch(first)
        has_pipes = "|" in first and "|" in second and _TABLE_BORDER.fullmatch(second)
        if not (is_grid or has_pipes or _SIMPLE_TABLE_BORDER.fullmatch(first)):
            return None
        end = self._end_of_run(start)
        rows = list(_rows(self._lines[start:end]))
        if len({len(row) for row in rows}) != 1 or not all(rows):
            return _Block([_code(self._lines[start:end])], end)
        tokens = []
        for number, row in enumerate(rows):
            cells = (_element("td" if number else "th", [inline_token(cell)]) for cell in row)
            tokens += _element("tr", [token for cell in cells for token in cell])
        return _Block(_element("table", tokens), end)

    def _heading(self, start: int) -> _Found:
        """Read a heading that is underlined, or that starts with `#` and is not a comment."""
        line = self._lines[start]
        if UNDERLINE.fullmatch(line):
            return _Block([], start + 1)  # An overline, or a rule between two parts.
        marked = _HEADING.fullmatch(line)
        if UNDERLINE.fullmatch(self._line(start + 1)):
            level, text, end = 2, line, start + 2
        elif marked and end_of_statements(self._lines, start) == start:
            level, end = len(marked[1]), self._end_of_run(start, f"{marked[1]} ")
            text = " ".join(each.strip().lstrip("# ") for each in self._lines[start:end])
        else:
            return None
        self._in_example = text.lower().startswith(("example", "usage"))
        return _Block(_element(f"h{level}", [inline_token(text.removesuffix(":"))]), end)

    def _titled_section(self, start: int) -> _Found:
        """Read a title such as `Example:`, and the lines that are indented under it."""
        line = self._lines[start]
        title = _TITLE.fullmatch(line.removesuffix(":"))
        if not (title and line[0].isupper()):
            return None
        if not (line.endswith(":") or self._line(start + 1).startswith(" ")):
            return None
        self._in_example = title["example"] is not None
        end = end_of_block(self._lines, start)
        body = self._lines[start + 1 : end]
        # Only an example's own indentation can mark it as code.
        content = self._nested(body if self._in_example else dedented(body))
        return _Block([*_title(title[0]), *content], end)

    def _quote(self, start: int) -> _Found:
        if not self._lines[start].startswith("> "):
            return None
        end = self._end_of_run(start, ">")
        lines = [line.lstrip()[1:] for line in self._lines[start:end]]
        return _Block(_element("blockquote", self._nested(dedented(lines))), end)

    def _list(self, start: int) -> _Found:
        first = _MARKER.match(self._lines[start])
        if not first:
            return None
        items, end, position = [], start, start
        while (marker := _MARKER.match(self._line(position))) and bool(marker[1]) == bool(first[1]):
            end = self._end_of_item(position)
            rest = dedented(self._lines[position + 1 : end])
            items.append([self._lines[position][marker.end() :], *rest])
            position = next_text(self._lines, end)
        attributes = {"start": first[1]} if first[1] not in (None, "1") else {}
        return _Block(_element("ol" if first[1] else "ul", self._items(items), attributes), end)

    def _labelled_lines(self, start: int) -> _Found:
        """Read two or more entries of the form `name: text` as a list."""
        items, end, position = [], start, start
        while _LABEL.match(line := self._line(position)):
            is_lead_in = line.endswith(":") and end_of_block(self._lines, position) == position + 1
            if is_lead_in or _REMARK.match(line) or self._starts_block(position):
                break
            end = self._end_of_item(position)
            items.append([line, *dedented(self._lines[position + 1 : end])])
            position = next_text(self._lines, end)
        return _Block(_element("ul", self._items(items)), end) if len(items) > 1 else None

    def _end_of_item(self, start: int) -> int:
        """Return the position after an item, whose lines may also wrap without indentation."""
        end = end_of_block(self._lines, start)
        if end > start + 1:
            return end
        while (line := self._line(end)) and not (self._starts_block(end) or _LABEL.match(line)):
            before = self._lines[end - 1]
            may_be_wrapped = len(before) >= SHORT_LINE and not ends_sentence(before)
            if end == start + 1 and line[0].isupper() and not may_be_wrapped:
                break
            end = end_of_block(self._lines, end)
        return end

    def _items(self, items: list[list[str]]) -> list[Token]:
        tokens = []
        for lines in items:
            content = _Reader(lines, self._depth + 1).tokens(is_item=True)
            if content and content[0].type == "paragraph_open":
                content[0].hidden = content[2].hidden = True
            tokens += _element("li", content)
        return tokens

    def _indented(self, start: int) -> _Found:
        """Read lines that are indented, which are code or else blocks of their own."""
        first = self._lines[start]
        if not first.startswith(" "):
            return None
        is_marked = self._starts_block(start) and not first.lstrip().startswith("# ")
        end = start if is_marked else end_of_indented_code(self._lines, start, self._in_example)
        if end > start and not any(_PROMPT.match(line.lstrip()) for line in self._lines[start:end]):
            return _Block([_code(self._lines[start:end], self._language)], end)
        end = start
        while self._line(following := next_text(self._lines, end)).startswith(" "):
            end = following + 1
        # The first line sets the margin, even if a later one is indented less.
        margin = indentation(first)
        lines = [line[min(margin, indentation(line)) :] for line in self._lines[start:end]]
        tokens = self._nested(lines)
        follows_text = self._line(start - 1) and not _HEADING.fullmatch(self._lines[start - 1])
        if follows_text and tokens and tokens[0].type == "paragraph_open":
            tokens = _element("blockquote", tokens, {"class": "adg-indent"})
        return _Block(tokens, end)

    def _statements(self, start: int) -> _Found:
        """Read code that has no prompt, no fence and no indentation."""
        end = end_of_statements(self._lines, start)
        if end == start or (end == start + 1 and self._line(end)[:1].islower()):
            return None  # A sentence can begin like code.
        # So can the description of a parameter or an item, as in `[batch, length]`.
        if start == 0 and not self._in_example and (end == 1 or self._lines[0].startswith("[")):
            return None
        return _Block([_code(self._lines[start:end], self._language)], end)

    @property
    def _language(self) -> str:
        return "python" if self._in_example else ""

    def _paragraph(self, start: int) -> _Block:
        """Read a paragraph, and the literal block after it if it ends with `::`."""
        end = self.end_of_paragraph(start)
        lines = [line.strip().replace("<br />", "<br>") for line in self._lines[start:end]]
        literal = []
        if lines[-1].endswith("::") and (after := end_of_block(self._lines, end - 1)) > end:
            literal, end = [_code(self._lines[end:after], self._language)], after
            lines[-1] = without_literal_marker(lines[-1])
        text = with_line_breaks(lines)
        return _Block([*(_element("p", [inline_token(text)]) if text else ()), *literal], end)

    def end_of_paragraph(self, start: int) -> int:
        """Return the position after a paragraph, which may have a hanging indent."""
        end = start + 1
        is_in_code = toggles_code_span(self._lines[start])
        while line := self._line(end):
            toggles = toggles_code_span(line) and not _FENCE.fullmatch(line.lstrip())
            if not (is_in_code and toggles) and self._ends_paragraph(start, end):
                break
            is_in_code ^= toggles
            end += 1
        return end

    def _ends_paragraph(self, start: int, number: int) -> bool:
        before, line = self._lines[number - 1], self._lines[number]
        text, step = line.lstrip(), indentation(line) - indentation(before)
        if _FENCE.fullmatch(text) or _PROMPT.match(text):
            return True
        if brackets_opened(before) > 0 and not before.endswith(":"):
            return False
        if marker := _MARKER.match(text):
            # A wrapped line may begin with a number or a plus sign.
            is_usual = marker[0].strip() in ("-", "*", "•", "1.", "1)")
            return is_usual or before.endswith(":") or ends_sentence(before)
        if self._starts_block(number):
            return step > 0 or not text.startswith("# ") or before.endswith((":", "."))
        if before.endswith(":"):
            return step > 0 or is_statement(text)
        if step > 0:
            is_term = number == start + 1 and len(before) < SHORT_LINE and text[0].isupper()
            return is_term or (is_statement(text) and " = " in text)
        if step < 0:  # A hanging indent has ended.
            return bool(text[0].isupper() or ends_sentence(before) or _LABEL.match(text))
        return ends_sentence(before) and _LABEL.match(text) is not None

    def _starts_block(self, number: int) -> bool:
        """Return whether a line has the syntax of the start of a block."""
        text = self._lines[number].lstrip()
        patterns = _FENCE, _PROMPT, _HEADING, _DIRECTIVE, CITATION, CALL_OUT, _MARKER
        return bool(
            any(pattern.match(text) for pattern in patterns)
            or text.startswith(("> ", "+--"))
            or text == "$$"
            or (text.endswith(":") and text[0].isupper() and _TITLE.fullmatch(text[:-1]))
            or _TABLE_BORDER.fullmatch(self._line(number + 1).lstrip()[:200])
        )


def without_literal_marker(line: str) -> str:
    """Return a line as reST shows it: `text::` ends with one colon, and `text ::` with none."""
    text = line.removesuffix("::")
    return f"{text}:" if text != line and text[-1:].strip() else text.rstrip()


def _rows(lines: list[str]) -> Iterator[list[str]]:
    """Yield the cells of each row of a table."""
    is_simple = _SIMPLE_TABLE_BORDER.fullmatch(lines[0])
    starts = [column.start() for column in re.finditer("=+", lines[0])] if is_simple else []
    for line in lines:
        if _TABLE_BORDER.fullmatch(line[:200]):
            continue
        if any(line[start - 1 : start].strip() for start in starts[1:]):
            yield []  # Its text crosses the border of a column.
        elif is_simple:
            yield [line[start:end].strip() for start, end in pairwise([*starts, None])]
        else:
            yield [cell.strip() for cell in re.split(r"(?<!\\)\|", line.strip().strip("|"))]


def _code(lines: list[str], language: str = "") -> Token:
    return Token("fence", "code", 0, content="\n".join(lines), info=language)


def _title(text: str) -> list[Token]:
    return [Token("title", "", 0, content=text)]


def _element(
    tag: str, content: list[Token], attributes: dict[str, str] | None = None
) -> list[Token]:
    kind = "paragraph" if tag == "p" else "heading" if tag.startswith("h") else tag
    opening = Token(f"{kind}_open", tag, 1, attrs=dict(attributes or {}), block=True)
    return [opening, *content, Token(f"{kind}_close", tag, -1, block=True)]
