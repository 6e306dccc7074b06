"""Writes users' Markdown as comments in source code. No text can break out of its comment."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

#: Control characters, and those that change the direction of text. Compilers warn about them.
_UNSAFE_CHARACTER = re.compile("[\0-\x1f\x7f-\x9f\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
#: Java expands `\u` even in comments, and rejects a malformed one. Those beyond ASCII are harmless.
_JAVA_ESCAPE = re.compile(r"(?<!\\)((?:\\\\)*\\)(?=u(?!(?!00[0-7])[0-9a-fA-F]{4}))")
#: The position between the two characters of `/*` or `*/`, or inside the trigraph `??/`.
_INSIDE_DELIMITER = re.compile(r"(?<=/)(?=\*)|(?<=\*)(?=/)|(?<=\?\?)(?=/)")
_BACKTICKS = re.compile(r"(`+)")
#: Text without any of these has no code block, and need not be parsed.
_MAY_HAVE_CODE = re.compile(r"```|~~~|    ")


def clean_lines(text: str) -> list[str]:
    """Split at every kind of line break, and drop control characters and outer blank lines."""
    if text.replace("\n", "").isprintable():  # Most texts have nothing to drop or expand.
        return "\n".join(map(str.rstrip, text.split("\n"))).strip("\n").splitlines()
    lines = (_UNSAFE_CHARACTER.sub("", line).rstrip() for line in text.expandtabs(4).splitlines())
    return "\n".join(lines).strip("\n").splitlines()


def one_line(text: str) -> str:
    """Replace each run of spaces and line breaks with one space."""
    return " ".join(" ".join(clean_lines(text)).split())


def line_comment(text: str, marker: str = "//") -> str:
    """Put the comment marker before each line."""
    lines = [f"{marker} {line}".rstrip() for line in _comment_lines(text)]
    # In C, a final backslash would make the next line a part of the comment.
    return "\n".join(f"{line} {marker}" if line.endswith(("\\", "??/")) else line for line in lines)


def block_comment(text: str) -> str:
    """Put the text between `/**` and `*/`. Return "" for an empty text."""
    lines = _comment_lines(text)
    if "/" in text:
        lines = [_INSIDE_DELIMITER.sub(r"\\", line) for line in lines]
    if len(lines) <= 1:
        return f"/** {lines[0]} */" if lines else ""
    return "\n".join(["/**", *(f" * {line}".rstrip() for line in lines), " */"])


def wrap(text: str, width: int = 80) -> str:
    """Break the lines of paragraphs that are wider than `width`. Code and tables do not change."""
    lines = clean_lines(text)
    if all(len(line) <= width for line in lines):
        return "\n".join(lines)
    for number in _line_numbers(_parse(lines), "paragraph_open"):
        line = lines[number]
        if len(line) > width:
            lines[number] = textwrap.fill(
                line,
                width,
                subsequent_indent=line.removesuffix(line.lstrip())[:width],
                break_long_words=False,
                break_on_hyphens=False,
            )
    return "\n".join(lines)


def escape_prose(text: str, characters: str) -> str:
    """Put a backslash before these characters, except in code, and close an open code fence.

    Tools such as Doxygen and JSDoc would otherwise read a user's `@` or `\\` as a command.
    """
    lines, special = clean_lines(text), _special_in_prose(characters)
    if not any(map(special.search, lines)):
        return "\n".join(lines)
    tokens = _parse_if_code(lines)
    code = _line_numbers(tokens, "fence", "code_block")
    escaped = [line if n in code else _escape_line(line, special) for n, line in enumerate(lines)]
    if tokens and _is_open_fence(tokens[-1]):
        escaped.append(tokens[-1].markup)
    return "\n".join(escaped)


def tag_fences(text: str, language: str = "text") -> str:
    """Give a language to each code block that has none. Indented code becomes a fenced block.

    rustdoc would otherwise compile such a block as a test.
    """
    lines = clean_lines(text)
    for token in _parse_if_code(lines):
        first, end = token.map or (0, 0)
        if token.type == "fence" and not token.info.strip():
            lines[first] += language
        elif token.type == "code_block":
            lines[first:end] = _fenced(lines[first], token.content, language)
    return "\n".join(lines)


def enclose(items: Sequence[str], opening: str, closing: str, width: int = 80) -> str:
    """Join the items with commas between brackets: on one line if they fit, or one to a line."""
    line = f"{opening}{', '.join(items)}{closing}"
    if len(line) <= width or not items:
        return line
    return f"{opening}\n    " + ",\n    ".join(items) + closing


def _fenced(first_line: str, code: str, language: str) -> list[str]:
    """Return the lines of an indented code block. The fences join its first and last items."""
    code_lines = code.removesuffix("\n").split("\n")
    # The markers of the lists and quotes around the block. Only those of quotes are repeated.
    markers = first_line.removesuffix(code_lines[0]).removesuffix("    ")
    margin = re.sub(r"[^>]", " ", markers)
    fence = "`" * max([3, *(len(run) + 1 for run in _BACKTICKS.findall(code))])
    lines = [f"{margin}{line}".rstrip() for line in code_lines]
    lines[0] = f"{markers}{fence}{language}\n{lines[0]}"
    lines[-1] += f"\n{margin}{fence}"
    return lines


@lru_cache
def _special_in_prose(characters: str) -> re.Pattern[str]:
    return re.compile("|".join(["```+", "~~~+", *map(re.escape, characters)]))


def _escape_line(line: str, special: re.Pattern[str]) -> str:
    parts = []
    for backticks, text in _split_code_spans(line):
        if not backticks:
            parts.append(special.sub(lambda found: "\\" + "\\".join(found[0]), text))
        elif len(backticks) < 3:
            parts.append(f"{backticks}{text}{backticks}")
        else:  # Doxygen reads three backticks as a fence, even where Markdown sees a code span.
            parts.append("`" + text.replace("`", "'").strip() + "`")
    return "".join(parts)


def _split_code_spans(line: str) -> Iterator[tuple[str, str]]:
    """Yield a line's prose and code spans in order, each after its backticks: "" for prose."""
    parts = _BACKTICKS.split(line)  # The runs of backticks are at the odd positions.
    last_of = {parts[position]: position for position in range(1, len(parts), 2)}
    start, position = 0, 1
    while position < len(parts):
        backticks = parts[position]
        if position < last_of[backticks]:
            closing = parts.index(backticks, position + 1)
            yield "", "".join(parts[start:position])
            yield backticks, "".join(parts[position + 1 : closing])
            start, position = closing + 1, closing
        position += 2
    yield "", "".join(parts[start:])


def _comment_lines(text: str) -> list[str]:
    lines = clean_lines(text)
    return [_JAVA_ESCAPE.sub(r"\1\\", line) if "\\" in line else line for line in lines]


def _parse_if_code(lines: list[str]) -> "list[Token]":
    return _parse(lines) if any(map(_MAY_HAVE_CODE.search, lines)) else []


def _parse(lines: list[str]) -> "list[Token]":
    return _block_parser().parse("".join(f"{line}\n" for line in lines))


@cache
def _block_parser() -> "MarkdownIt":
    """Return a parser of plain CommonMark, which is how other languages' doc tools read text."""
    from markdown_it import MarkdownIt  # It is slow to import, and not every target needs it.

    return MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")


def _line_numbers(tokens: "list[Token]", *kinds: str) -> set[int]:
    blocks = (token.map for token in tokens if token.type in kinds and token.map)
    return {number for first, end in blocks for number in range(first, end)}


def _is_open_fence(token: "Token") -> bool:
    if token.type != "fence" or not token.map:
        return False
    first, end = token.map
    return end - first == token.content.count("\n") + 1  # A closed one has two more lines.
