"""Users' Markdown as comments in source code. Whatever a text holds, it stays in its comment."""

import re
import textwrap
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

#: Control characters, and those that change the direction of text. Compilers warn of them.
_UNSAFE_CHARACTER = re.compile("[\0-\x1f\x7f-\x9f\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
#: Java expands `\u` even in comments, and refuses a malformed one. Those beyond ASCII are harmless.
_JAVA_ESCAPE = re.compile(r"(?<!\\)((?:\\\\)*\\)(?=u(?!(?!00[0-7])[0-9a-fA-F]{4}))")
#: Between the two characters of `/*` or `*/`, and inside the trigraph `??/`.
_INSIDE_DELIMITER = re.compile(r"(?<=/)(?=\*)|(?<=\*)(?=/)|(?<=\?\?)(?=/)")
_CODE_SPAN = r"(?<!`)(?P<ticks>`+)(?P<code>[^`].*?)(?<!`)(?P=ticks)(?!`)"
#: Text without any of these has no block of code, and need not be parsed.
_MAY_HAVE_CODE = re.compile(r"```|~~~|    ")


def one_line(text: str) -> str:
    """The text with each run of spaces and line breaks as one space."""
    return " ".join(" ".join(_lines(text)).split())


def line_comment(text: str, marker: str = "//") -> str:
    """Each line after the marker."""
    lines = [f"{marker} {line}".rstrip() for line in _comment_lines(text)]
    # In C, a final backslash would make the next line a part of the comment.
    return "\n".join(f"{line} {marker}" if line.endswith(("\\", "??/")) else line for line in lines)


def block_comment(text: str) -> str:
    """The text between `/**` and `*/`. Empty if the text is."""
    lines = [_INSIDE_DELIMITER.sub(r"\\", line) for line in _comment_lines(text)]
    if len(lines) <= 1:
        return f"/** {lines[0]} */" if lines else ""
    return "\n".join(["/**", *(f" * {line}".rstrip() for line in lines), " */"])


def wrap(text: str, width: int = 80) -> str:
    """Breaks the lines of paragraphs that are wider than `width`. Code and tables stay whole."""
    lines = _lines(text)
    if all(len(line) <= width for line in lines):
        return "\n".join(lines)
    for number in _line_numbers(_parse(lines), "paragraph_open"):
        line = lines[number]
        if len(line) > width:
            lines[number] = textwrap.fill(
                line,
                width,
                subsequent_indent=line.removesuffix(line.lstrip()),
                break_long_words=False,
                break_on_hyphens=False,
            )
    return "\n".join(lines)


def escape_prose(text: str, characters: str) -> str:
    """Puts a backslash before these characters, except in code, and closes an open code fence.

    Doxygen, JSDoc and the like would otherwise take a user's `@` or `\\` for a command.
    """
    lines = _lines(text)
    tokens = _parse(lines) if _MAY_HAVE_CODE.search("\n".join(lines)) else []
    code = _line_numbers(tokens, "fence", "code_block")
    special = re.compile(f"{_CODE_SPAN}|```+|~~~+|[{re.escape(characters)}]")
    escaped = [line if n in code else special.sub(_escape, line) for n, line in enumerate(lines)]
    if tokens and _is_open_fence(tokens[-1]):
        escaped.append(tokens[-1].markup)
    return "\n".join(escaped)


def enclose(items: Sequence[str], opening: str, closing: str, width: int = 80) -> str:
    """The items between brackets, with commas: on one line if they fit, or else on a line each."""
    line = f"{opening}{', '.join(items)}{closing}"
    if len(line) <= width or not items:
        return line
    return f"{opening}\n    " + ",\n    ".join(items) + closing


def _escape(found: re.Match[str]) -> str:
    # Doxygen takes three backticks for a fence even where Markdown sees a span, or mere text.
    if not found["ticks"]:
        return "".join(f"\\{character}" for character in found[0])
    if len(found["ticks"]) < 3:
        return found[0]
    return "`" + found["code"].replace("`", "'").strip() + "`"


def _lines(text: str) -> list[str]:
    """Splits at all that any language takes for a line break, and drops blank lines at the ends."""
    lines = (_UNSAFE_CHARACTER.sub("", line).rstrip() for line in text.expandtabs(4).splitlines())
    return "\n".join(lines).strip("\n").splitlines()


def _comment_lines(text: str) -> list[str]:
    return [_JAVA_ESCAPE.sub(r"\1\\", line) for line in _lines(text)]


def _parse(lines: list[str]) -> "list[Token]":
    return _block_parser().parse("".join(f"{line}\n" for line in lines))


@cache
def _block_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # Only a target that asks for it pays for the import.

    return MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")


def _line_numbers(tokens: "list[Token]", *kinds: str) -> set[int]:
    blocks = (token.map for token in tokens if token.type in kinds and token.map)
    return {number for first, end in blocks for number in range(first, end)}


def _is_open_fence(token: "Token") -> bool:
    if token.type != "fence" or not token.map:
        return False
    first, end = token.map
    return end - first == token.content.count("\n") + 1  # A closed one has two more lines.
