"""Tells from their wording and layout whether the lines of a docstring are prose or code."""

import re
import textwrap

from apidefgen.markup.paragraphs import brackets_opened, is_prose, starts_statement
from apidefgen.markup.repair import indentation

_PYTHON_STATEMENT = re.compile(
    r"""import\ [\w.]+(?:\ as\ \w+|,\ [\w.]+)*$ | from\ [\w.]+\ import\ [\w*(]
      | (?:async\ )?def\ \w+\( | class\ \w+(?:\(.*\))?:$ | @[\w.]+(?:\(|$)
      | with\ [\w.]+\(.*:$ | for\ \w+(?:,\ \w+)*\ in\ [\w.]+(?:[(\[].*)?:$
      | [A-Z]\w*(?:\.\w+)*\(\S.*\)$ | [\w.]*[({\[]+$ | "\w+":\ [{\[]$""",
    re.VERBOSE,
)
_STRING = re.compile(r"""'[^']*'|"[^"]*"|# .*""")
_MARKUP = re.compile(r"`|\$|://|\]\(")
# Signs of pseudocode or a diagram: an operator, the end of a statement, or aligned columns.
_SYMBOLS = re.compile(r" [-+*/:~]?= |<-|->|[;{]$|\S {3,}\S|^[|+]-|^\$ ")
_SENTENCE = re.compile(r"(?:\b[A-Za-z]+,? ){4}[A-Za-z]+\b")
_SENTENCE_END = re.compile(r"""[.!?][)"'*]*$""")
_ABBREVIATION = re.compile(
    r"(?i:\b(?:e\.g|i\.e|cf|vs|et al|w\.r\.t|a\.k\.a|approx|resp|eq|fig))\.$"
)


def dedented(lines: list[str]) -> list[str]:
    """Return the lines without their common indentation."""
    return textwrap.dedent("\n".join(lines)).split("\n") if lines else []


def next_text(lines: list[str], start: int) -> int:
    """Return the position of the first line from `start` on that is not blank, or the end."""
    return next((number for number in range(start, len(lines)) if lines[number]), len(lines))


def ends_sentence(line: str) -> bool:
    """Return whether a line ends with a period that is not that of "e.g." or the like."""
    end = line[-20:]
    return _SENTENCE_END.search(end) is not None and not _ABBREVIATION.search(end)


def toggles_code_span(line: str) -> bool:
    """Return whether a line opens a code span that it does not close, or the other way round."""
    return line.replace("``", "`").count("`") % 2 == 1


def is_statement(line: str) -> bool:
    """Return whether a line starts a statement of Python or of pseudocode."""
    line = line.strip()
    if _MARKUP.search(_STRING.sub("0", line)) or ends_sentence(_STRING.sub("0", line)):
        return False
    return _PYTHON_STATEMENT.match(line) is not None or starts_statement(line)


def end_of_statements(lines: list[str], start: int) -> int:
    """Return the position after the code that begins at `start`, or `start` if there is none.

    This is for code that is not indented, so it must begin with a statement or with comments on
    one. What it prints may follow, and it goes on after a blank line if another statement does.
    """
    end = position = start
    while _starts_with_statement(lines, position):
        depth = 0
        while position < len(lines) and lines[position]:
            line = lines[position]
            if depth <= 0 and not line.startswith(" ") and _ends_statements(line):
                return position
            depth += brackets_opened(_STRING.sub("0", line))
            end = position = position + 1
        position = next_text(lines, position)
        while position < len(lines) and lines[position].startswith(" "):  # The rest of a body.
            end = position + 1
            position = next_text(lines, end)
    return end


def end_of_indented_code(lines: list[str], start: int, in_example: bool) -> int:
    """Return the position after the indented code at `start`, or `start` if that is prose."""
    end = position = start
    margin = indentation(lines[start])
    while position < len(lines) and indentation(lines[position]) >= margin:
        after = position + 1
        while after < len(lines) and lines[after].startswith(" "):
            if indentation(lines[after]) < margin and is_sentence(lines[after]):
                break
            after += 1
        is_body = indentation(lines[position]) > margin
        if not (is_body or _is_code(lines[position:after], in_example)):
            break
        end, position = after, next_text(lines, after)
    return end


def _starts_with_statement(lines: list[str], start: int) -> bool:
    for number in range(start, len(lines)):
        if not lines[number].lstrip().startswith("# "):
            return is_statement(lines[number])
    return False


def _ends_statements(line: str) -> bool:
    if line.startswith((">>>", "```", "- ", "* ")):
        return True
    is_output = line.startswith("<") or ": <" in line
    has_words = is_prose(line) or "`" in _STRING.sub("0", line) or line[:-1].isalpha()
    return has_words and not (is_output or is_statement(line) or line in ("else:", "try:"))


def _is_code(lines: list[str], in_example: bool) -> bool:
    if _starts_with_statement(lines, 0):
        return True
    code = [_STRING.sub("0", line.strip()) for line in lines if not line.lstrip().startswith("# ")]
    if not code:
        return in_example
    if code[0].startswith("$ "):
        return True
    if _MARKUP.search(code[0]) or is_sentence(code[0]) or ends_sentence(code[0]):
        return False
    if is_prose(code[0]) and not _SYMBOLS.search(code[0]) and not in_example:
        return False
    has_symbols = 2 * sum(_SYMBOLS.search(line) is not None for line in code) >= len(code)
    return has_symbols or (in_example and not code[0].endswith(":") and not code[0][0].isupper())


def is_sentence(line: str) -> bool:
    """Return whether a line has five plain words in a row."""
    return _SENTENCE.search(line[:200]) is not None
