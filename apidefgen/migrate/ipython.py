"""Finds the Python code in a notebook cell, by IPython's rules.

IPython's own reader turns a magic into a call with a string, and keeps no positions. So it could
neither show the code after `%time` nor say where to edit it.
"""

import re
from typing import NamedTuple

from apidefgen.migrate.embedded import Excerpt, join_excerpts
from apidefgen.migrate.tree import check_syntax

#: The options of the magics that run Python code. Some take a value.
_OPTIONS = r"(?:[ \t]+(?:-[lnprsvDT][ \t]*\S+|--?[A-Za-z][\w-]*))*"
_RUNS_PYTHON = re.compile(rf"%(?:timeit|time|prun|debug){_OPTIONS}[ \t]+(?=\S)")
_CELL_MAGIC = re.compile(rf"%%(\w*){_OPTIONS}[ \t]*(.*)")
#: The cell magics whose body is Python. For some, the rest of their own line is too.
_PYTHON_CELLS = {"capture", "debug", "prun", "time", "timeit"}
_WITH_SETUP_CODE = {"debug", "prun", "timeit"}

_BLANK_LINES = re.compile(r"(?:[ \t]*\n)*")
_BLANKS = re.compile(r"[ \t]*")
_PROMPT = re.compile(r"^(?:(?:>>>|\.\.\.)(?: |$)|In \[\d+\]: |[ \t]*\.{3,}: ?)", re.MULTILINE)
_REST_OF_COMMAND = re.compile(r"(?:.*\\\n)*.*")
#: A magic, a shell command, a request for help, or a call without parentheses.
_ESCAPES = tuple("%!?,;/")
#: A cell of one line can be a magic without its `%`, as in `pip install numpy`.
_AUTOMAGIC = re.compile(r"([A-Za-z_]\w*)(?:[ \t]+[^\s=(].*)?\s*")
_MAGICS = {
    *("alias", "autoreload", "cat", "cd", "clear", "conda", "config", "cp", "debug", "env"),
    *("hist", "history", "less", "ll", "load", "load_ext", "ls", "lsmagic", "mamba", "man"),
    *("matplotlib", "micromamba", "mkdir", "more", "mv", "pdb", "pinfo", "pip", "precision"),
    *("prun", "pwd", "pycat", "pylab", "reload_ext", "reset", "rm", "rmdir", "run", "set_env"),
    *("store", "sx", "system", "tensorboard", "time", "timeit", "uv", "who", "whos", "xmode"),
}
#: What decides where a statement ends: strings, comments, brackets and line ends. Also each `=`.
_TOKEN = re.compile(
    r"""(?s:'''(?:\\.|[^\\])*?'''|\"\"\"(?:\\.|[^\\])*?\"\"\")"""
    r"""|'(?:\\.|\\\n|[^\\'\n])*'|"(?:\\.|\\\n|[^\\"\n])*"|#.*|\\\n|[-+*/%&|^@<>!:=]=|[=()\[\]{}\n]"""
)


class Cell(NamedTuple):
    """A cell, divided into Python and the rest."""

    #: Each IPython command is replaced by the Python code that it runs, or else by `0`.
    python: Excerpt
    commands: list[Excerpt]
    #: The indentation that IPython removes from each line, and that a new line needs.
    indent: str = ""


def read_cell(cell: Excerpt) -> Cell:
    """Return the Python code of a cell, and the commands that are something else."""
    cell = cell[_end_of(_BLANK_LINES, cell.text, 0) :]
    indent = cell.text[: _end_of(_BLANKS, cell.text, 0)]
    if indent:
        cell = _without(re.compile(f"^{indent}", re.MULTILINE), cell)
    if _PROMPT.match(cell.text):
        cell = _without(_PROMPT, cell)
    if magic := _CELL_MAGIC.match(cell.text):
        if magic[1] not in _PYTHON_CELLS:
            return Cell(Excerpt(), [cell])
        start = magic.start(2) if magic[1] in _WITH_SETUP_CODE else magic.end()
        body = read_cell(cell[start:])
        return body._replace(indent=indent + body.indent)
    if _is_automagic(cell.text):
        cell = join_excerpts([Excerpt("%", cell.offsets[:1]), cell])
    return _read_lines(cell)._replace(indent=indent)


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start


def _without(pattern: re.Pattern[str], cell: Excerpt) -> Excerpt:
    parts, done = [], 0
    for found in pattern.finditer(cell.text):
        parts.append(cell[done : found.start()])
        done = found.end()
    return join_excerpts([*parts, cell[done:]])


def _is_automagic(text: str) -> bool:
    found = _AUTOMAGIC.fullmatch(text)
    if not (found and found[1] in _MAGICS):
        return False
    try:
        check_syntax(text)
    except SyntaxError:
        return True
    return False  # As Python, `ls -l` does no harm.


def _read_lines(cell: Excerpt) -> Cell:
    text, python, commands = cell.text, [], []
    done = position = 0
    while position < len(text):
        start, position = _find_command(text, _end_of(_BLANKS, text, position))
        if start is None:
            continue
        python.append(cell[done:start])
        if timing := _RUNS_PYTHON.match(text, start):
            done = position = timing.end()
        else:
            done = _end_of(_REST_OF_COMMAND, text, start)
            python.append(Excerpt("0", [cell.offsets[start]]))
            commands.append(cell[start:done])
            position = done + 1
    return Cell(join_excerpts([*python, cell[done:]]), commands)


def _find_command(text: str, start: int) -> tuple[int | None, int]:
    """Return where a statement's IPython command starts, if it has one, and where the next does."""
    if text.startswith(_ESCAPES, start):
        return start, start
    depth, end = 0, len(text)
    for token in _TOKEN.finditer(text, start):
        if token[0] == "\n" and depth <= 0:
            end = token.start()
            break
        if token[0].startswith("#") and depth <= 0:
            return None, token.end() + 1
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if token[0] == "=" and depth == 0:
            value = _end_of(_BLANKS, text, token.end())
            if text.startswith(("%", "!"), value):
                return value, value
    return (start if text[start:end].rstrip().endswith("?") else None), end + 1
