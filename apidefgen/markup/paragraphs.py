"""Finds code inside a paragraph.

Op docs were written for a terminal. They put equations, arrays and lists of options on lines of
their own, with no fence and no blank line, and CommonMark would join those lines.
"""

import re
import textwrap
from collections.abc import Iterator

from markdown_it.rules_block import StateBlock, paragraph

from apidefgen.markup.line_breaks import with_line_breaks
from apidefgen.markup.repair import indentation

_ARGUMENTS = r"\((?:[^()=]|\([^()=]{0,80}\)){0,80}\)"
_TARGET = rf"[A-Za-z_*][\w.]*(?:\[[^\[\]=]{{0,80}}\]|{_ARGUMENTS}|\{{[^{{}}=]{{0,20}}\}})*"
_ASSIGNMENT = re.compile(rf"{_TARGET}(?:, ?{_TARGET}){{0,9}} *(?:<-|[-+*/:=]?=)")
_CALL = re.compile(r"[a-z_]\w*(?:\.\w+)*\((?!s\))")
_ARRAY = re.compile(r"(?:\w+ \+$|\[(?![^\]]*\]:))")
_MARKUP = re.compile(r"`|\$|\\\\?[(\[]|://|</\w+>|<br|\]\([^()\s]*[./#]\w")
_STRING_OR_COMMENT = re.compile(r"""'[^']*'|"[^"]*"|(?:#|//) .*""")
_WORD = r"(?!(?:if|else|for|in|and|or|not|lambda)\b)[A-Za-z]+"
_SENTENCE = re.compile(rf"\b{_WORD} {_WORD}\b|(?:^|[\])] )(?:and|or|for|if|in)\b.*[,.]$|\] [a-z]+ ")
# Lines up to a blank one. Each starts like prose, and is not a table row or a section's heading.
_SIMPLE_PARAGRAPH = re.compile(
    r"""(?:(?![A-Z][a-z]+(?: [a-z]+)?:\n)(?:[A-Za-z("']|`[^`\n|])[^\n|]*(?:\n|\Z))+(?=\n|\Z)"""
)
_MAX_STATEMENT_LINES = 40
_UNFINISHED = ("+", "-", "*", "/", "=", "\\")


def paragraph_with_lines(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse a CommonMark paragraph, and split it into prose and code."""
    paragraph(state, start, end, silent)
    content = state.tokens[-2].content
    del state.tokens[-3:]
    indent = " " * max(state.sCount[start] - state.blkIndent, 0)
    _push_parts(state, end, (indent + content).split("\n"))
    return True


def simple_paragraph(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse a paragraph in which no line can start another block.

    This is only for speed. Most paragraphs are like this, and markdown-it would try every block
    rule twice on each of their lines.
    """
    found = None if state.level else _SIMPLE_PARAGRAPH.match(state.src, state.bMarks[start])
    if found:
        lines = found[0].strip().split("\n")
        state.line = start + len(lines)
        _push_parts(state, end, lines)
    return found is not None


def _push_parts(state: StateBlock, end: int, lines: list[str]) -> None:
    parts = list(_parts(lines))
    ends_in_code, last_lines = parts[-1]
    if ends_in_code:
        last_lines += _rest_of_array(state, end, last_lines)
    for is_code, part in parts:
        if is_code:
            state.push("code_block", "code", 0).content = textwrap.dedent("\n".join(part))
        else:
            state.push("paragraph_open", "p", 1)
            text = state.push("inline", "", 0)
            text.content, text.children = with_line_breaks(part), []
            state.push("paragraph_close", "p", -1)


def _rest_of_array(state: StateBlock, end: int, code: list[str]) -> list[str]:
    """Consume and return the lines after a paragraph that close the brackets of its code."""
    depth = sum(map(brackets_opened, code))
    if depth <= 0:
        return []
    margin = state.blkIndent + indentation(code[0])
    rest: list[str] = []
    for number in range(state.line, min(end, state.line + _MAX_STATEMENT_LINES)):
        if not state.isEmpty(number) and state.sCount[number] <= margin:
            break
        rest.append(state.getLines(number, number + 1, state.blkIndent, False))
        depth += brackets_opened(rest[-1])
        if depth <= 0:
            state.line = number + 1
            return rest
    return []


def _parts(lines: list[str]) -> Iterator[tuple[bool, list[str]]]:
    """Yield each run of code or prose as `(is_code, lines)`."""
    done = position = 0
    is_in_markup = False
    while position < len(lines):
        is_apart = position == done or _is_separate(lines, position)
        end = _end_of_code(lines, position) if is_apart and not is_in_markup else position
        if end > position:
            if position > done:
                yield False, lines[done:position]
            yield True, lines[position:end]
            done = position = end
        else:
            line = lines[position]
            is_in_markup ^= (line.count("`") + line.count("$$")) % 2 == 1
            position += 1
    if done < len(lines):
        yield False, lines[done:]


def _is_separate(lines: list[str], position: int) -> bool:
    """Return whether a line is separate from the previous one, and not its wrapped remainder."""
    before = lines[position - 1]
    return before.endswith((":", ".")) or indentation(lines[position]) > indentation(before)


def _end_of_code(lines: list[str], start: int) -> int:
    """Return the position after the code that begins at `start`, or `start` if there is none."""
    end = start
    while end < len(lines) and starts_statement(lines[end].strip()):
        after = _end_of_statement(lines, end)
        if any(_MARKUP.search(line) for line in lines[end:after]):
            break
        end = after
    if end == start + 1 and not indentation(lines[start]):
        if len(lines) == 1 and not _ASSIGNMENT.match(lines[0]):
            return start  # The whole paragraph is one shape or call.
        if end < len(lines) and lines[end][:1].islower():
            return start  # A sentence that happens to begin like code.
    return end


def starts_statement(line: str) -> bool:
    """Return whether a line starts with an assignment, a call or an array, and is no sentence."""
    if not (_ASSIGNMENT.match(line) or _CALL.match(line) or _ARRAY.match(line)):
        return False
    return not is_prose(line)


def _end_of_statement(lines: list[str], start: int) -> int:
    depth = 0
    last = min(len(lines) - 1, start + _MAX_STATEMENT_LINES)
    for position in range(start, last):
        line, following = lines[position], lines[position + 1]
        depth += brackets_opened(line)
        continues = line.endswith(_UNFINISHED) or indentation(following) > indentation(lines[start])
        if depth <= 0 and (not continues or is_prose(following)):
            return position + 1
    return last + 1


def brackets_opened(line: str) -> int:
    return sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))


def is_prose(line: str) -> bool:
    """Return whether a line has words in a row, outside its strings and comments."""
    return _SENTENCE.search(_STRING_OR_COMMENT.sub("0", line)) is not None
