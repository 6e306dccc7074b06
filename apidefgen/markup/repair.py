"""Fixes the mistakes in a text that have only one sensible fix, for docstrings and pages."""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from apidefgen import rules

_FENCE = re.compile(r"^([ \t]*(?:(?:[-*+]|\d+\.)[ \t]+)?)(`{3,}(?=[^`\n]*$)|~{3,})(.*)", re.M)
_CODE_SPAN = r"(?<!`)(?P<ticks>`{1,3})(?!`)(?:[^\n]|\n(?!\n)){1,300}?(?<!`)(?P=ticks)(?!`)"
_EXAMPLE = r"^[ \t]*>>>.*(?:\n.+)*"
_CODE = re.compile(f"{_CODE_SPAN}|{_EXAMPLE}", re.MULTILINE)

_WORDS = r"(?P<words>[^\[\]()]{1,300})"
_ADDRESS = r"(?P<address>https?://[^\s()\[\]]{1,2000})"
_MALFORMED_LINKS = {
    rf"\({_WORDS}\)\[{_ADDRESS}\]": "has its brackets the wrong way round",
    rf"\[{_ADDRESS}\]\((?!https?:){_WORDS}\)": "has its text and its address swapped",
    rf"\[{_WORDS}\]\s{{1,40}}\({_ADDRESS}\)": "has a gap between ']' and '('",
    rf"""\[{_WORDS}\]\({_ADDRESS}(?=\Z|\s+(?![\s"'()]))""": "has no closing ')'",
}
# Nearly all links are well formed, and are recognised far faster than the patterns above fail.
_WELL_FORMED_LINK = re.compile(r"\]\(https?://[^\s()]*\)")


class TextFinding(NamedTuple):
    """A part of a text that is not shown as its author intended."""

    rule: rules.Rule
    start: int
    end: int
    message: str
    suggestion: str
    #: The corrected text of the part, if it is known.
    replacement: str | None = None


class Fence(NamedTuple):
    """A fenced block of code, from the start of its first line to the end of its last."""

    opening: re.Match[str]
    end: int
    is_closed: bool


def repair(text: str) -> str:
    """Return the text tidied, with its links fixed and its last fence closed.

    An open fence would turn all that follows it in a docstring into code.
    """
    text = with_links_fixed(tidy(text))
    for fence in fences(text):
        if not fence.is_closed:
            lead, marker, language = fence.opening.groups()
            if not text[fence.opening.end() :].strip() and " " not in language.strip():
                return text[: fence.opening.start()].rstrip()
            return f"{text}\n{' ' * len(lead)}{marker}"
    return text


def with_links_fixed(text: str) -> str:
    """Return the text with each malformed link replaced by the intended one."""
    if "://" in text:
        for link in sorted(malformed_links(text), key=lambda link: -link.start):
            text = f"{text[: link.start]}{link.replacement}{text[link.end :]}"
    return text


def tidy(text: str) -> str:
    """Return the text without common indentation, trailing spaces or surrounding blank lines."""
    if "\n" not in text:
        return text.strip()
    text = "\n".join([line.rstrip() for line in text.expandtabs(4).split("\n")]).strip("\n")
    return textwrap.dedent(text) if text.startswith(" ") else text


def indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def end_of_block(lines: list[str], start: int) -> int:
    """Return the position after the lines that are indented under the one at `start`."""
    end = start + 1
    for position in range(end, len(lines)):
        if lines[position]:
            if indentation(lines[position]) <= indentation(lines[start]):
                break
            end = position + 1
    return end


def fences(text: str) -> Iterator[Fence]:
    """Yield the fenced blocks of a text. Only the last one can be unclosed."""
    if "```" not in text and "~~~" not in text:
        return
    opening: re.Match[str] | None = None
    for line in _FENCE.finditer(text):
        if opening is None:
            opening = line
        elif line[2].startswith(opening[2]) and not line[3].strip():
            yield Fence(opening, line.end(), is_closed=True)
            opening = None
    if opening:
        yield Fence(opening, len(text), is_closed=False)


def without_fences(text: str) -> str:
    """Return the text with each fenced block replaced by underscores, which keeps all offsets."""
    parts, done = [], 0
    for fence in fences(text):
        start = fence.opening.start()
        parts += [text[done:start], re.sub(r"\S", "_", text[start : fence.end])]
        done = fence.end
    return "".join(parts) + text[done:]


def without_code(text: str) -> str:
    """Return the text with underscores for its fenced blocks, examples and code spans."""
    return _CODE.sub(lambda code: "_" * len(code[0]), without_fences(text))


def unclosed_fence_finding(fence: Fence) -> TextFinding:
    return TextFinding(
        rules.UNCLOSED_FENCE,
        *fence.opening.span(2),
        "this fence is never closed",
        f"close it with {fence.opening[2][:10]} on a line of its own, or remove it",
    )


def malformed_links(text: str) -> list[TextFinding]:
    """Return a finding, with the corrected link, for each malformed link outside code."""
    if text.count("://") == len(_WELL_FORMED_LINK.findall(text)):
        return []
    prose = without_code(text)
    findings: list[TextFinding] = []
    taken: set[int] = set()
    for pattern, problem in _MALFORMED_LINKS.items():
        for link in re.finditer(pattern, prose):
            span = range(*link.span())
            if taken.isdisjoint(span):
                taken.update(span)
                words, address = (text[slice(*link.span(part))] for part in ("words", "address"))
                findings.append(
                    TextFinding(
                        rules.MALFORMED_LINK,
                        *link.span(),
                        f"this link {problem}",
                        "write [text](address)",
                        f"[{words}]({address})",
                    )
                )
    return findings
