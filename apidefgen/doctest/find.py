"""Finds the `>>>` examples in ops' docs and in hand-written docstrings, with their locations."""

import doctest
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics
from apidefgen.load.inputs import Inputs
from apidefgen.model import Assignment, Field
from apidefgen.resolve import ResolvedOp
from apidefgen.source import Location
from apidefgen.targets.api import Api, Docstring
from apidefgen.targets.selection import Selection, require_matches
from apidefgen.targets.target import Target

_PROMPT = ">>>"
# A prompt in a file, with the rest of its line, which in a quoted string ends at a `\n`.
_WRITTEN_PROMPT = re.compile(r'>>>(?:(?!>>>|\\n|"+$).)*', re.MULTILINE)
_FENCE = re.compile(r"^[ \t]*(?:```|~~~).*", re.MULTILINE)
_PARSER_ERROR = re.compile(r"line (\d+) of the \w+ for \w+ (.*?):", re.DOTALL)


class Example(NamedTuple):
    """One `>>>` statement."""

    source: str
    #: The output that the docs show. It may be empty.
    shown: str
    #: The class of the exception that the docs show, without its module. Empty for most.
    raises: str
    location: Location


class Group(NamedTuple):
    """Examples that share their variables: those of one op, or of one hand-written docstring."""

    #: The op's name, or the dotted name of what the docstring documents.
    name: str
    #: The full name of the module whose globals the examples can use. None for an op.
    module: str | None
    examples: list[Example]

    def report(self, location: Location, problem: str, source: str, found: Diagnostics) -> None:
        """Report a failed example. `problem` completes a sentence that starts "the example"."""
        is_op = self.module is None
        is_undefined = problem.startswith("raises NameError")
        first_line = source.partition("\n")[0]
        found.report(
            rules.EXAMPLE_FAILED,
            location,
            f"{self.name}: the example {problem}",
            op=self.name if is_op else None,
            subject=first_line if is_op else f"{self.name}: {first_line}",
            suggestion="if many examples use it, define it in 'doctest.setup'"
            if is_undefined
            else "",
        )


class _Text(NamedTuple):
    """An op's final summary or description, and the assignments that it is joined from."""

    content: str
    parts: list[Assignment]


def find_examples(
    target: Target, only: Sequence[str], exclude: Sequence[str], diagnostics: Diagnostics
) -> list[Group]:
    """Return the examples of the ops and docstrings that the globs select. Report malformed ones.

    Raise RunError if one of the `only` globs matches nothing.
    """
    api, selection = target.api, Selection(only, exclude)
    docstrings = api.code.docstrings if api.code else ()
    names = _glob_names(api, docstrings)
    require_matches(only, chain(target.all_glob_names, *names.values()))
    callable_ops = {symbol.op.name for symbol in api.by_path.values() if symbol.resolved}
    groups = [
        _examples_of_op(op, target.inputs, diagnostics)
        for name, op in target.select(selection).items()
        if name in callable_ops
    ]
    groups += (
        _examples_of_docstring(docstring, diagnostics)
        for docstring in docstrings
        if selection.keeps(names[docstring.owner])
    )
    return [group for group in groups if group.examples]


def _glob_names(api: Api, docstrings: Sequence[Docstring]) -> dict[str, list[str]]:
    """Map the path of each documented definition to that path and its public paths."""
    names = {docstring.owner: [docstring.owner] for docstring in docstrings}
    for path, symbol in api.others.items():
        if symbol.defined_as in names:
            names[symbol.defined_as].append(path)
        if (constructor := f"{symbol.defined_as}.__init__") in names:
            names[constructor] += [path, f"{path}.__init__"]
    return names


def _examples_of_op(op: ResolvedOp, inputs: Inputs, diagnostics: Diagnostics) -> Group:
    """Return the examples in an op's docs, in reading order. Report malformed ones."""
    group = Group(op.name, None, [])
    for text in _texts(op):
        _add_examples(group, text.content, partial(_location_in_op, op, text, inputs), diagnostics)
    return group


def _examples_of_docstring(docstring: Docstring, diagnostics: Diagnostics) -> Group:
    """Return the examples in a docstring. Report malformed ones."""
    group = Group(docstring.owner or docstring.module, docstring.module, [])
    start = docstring.location
    written = start._replace(length=len(start.source.text or "") - start.offset)
    locate = partial(_location_of_prompt, docstring.raw.split("\n"), written)
    _add_examples(group, docstring.raw, locate, diagnostics)
    return group


def _add_examples(
    group: Group, text: str, locate: Callable[[int], Location], diagnostics: Diagnostics
) -> None:
    """Add a text's examples to the group, except those marked `# doctest: +SKIP`.

    `locate` returns the location of the example at a line of the text, counting from 0.
    """
    if _PROMPT not in text:
        return
    try:
        # doctest would read a closing fence as part of the output.
        parsed = doctest.DocTestParser().get_examples(_FENCE.sub("", text), "text")
    except ValueError as error:
        known = _PARSER_ERROR.match(str(error))
        line, problem = (int(known[1]) - 1, f"it {known[2]}") if known else (0, str(error))
        group.report(locate(line), f"cannot be read: {problem}", "", diagnostics)
        return
    group.examples.extend(
        Example(each.source, each.want, _raises(each), locate(each.lineno))
        for each in parsed
        if not each.options.get(doctest.SKIP)
    )


def _texts(op: ResolvedOp) -> Iterator[_Text]:
    """Yield the op's summary, its description, and the description of each member."""
    yield _Text(op.summary, [op.final(Field.SUMMARY)])
    yield _Text(op.description, op.description_parts)
    for member in op.members:
        yield _Text(op.description_of(member), [op.final(Field.DESCRIPTION, member)])


def _raises(example: doctest.Example) -> str:
    """Return the name of the exception class that an example shows, or "" if it shows none."""
    return (example.exc_msg or "").partition(":")[0].strip().rpartition(".")[2]


def _location_in_op(op: ResolvedOp, text: _Text, inputs: Inputs, line: int) -> Location:
    """Return the location of the last `>>>` prompt at or before a line of an op's docs."""
    for part in text.parts:
        lines = part.text.split("\n")
        if line < len(lines):
            break
        line -= len(lines)
    if part.layer is None and (doc := op.op_def.doc_location):
        # One literal in the C++ has all of the op's texts.
        start = (doc.source.text or "").find(lines[0].strip(), doc.offset, doc.end.offset)
        start = max(start, doc.offset)
        return _location_of_prompt(lines, Location(doc.source, start, doc.end.offset - start), line)
    return _location_of_prompt(lines, _written_at(part, inputs), line)


def _location_of_prompt(lines: list[str], written: Location, line: int) -> Location:
    """Return the location of the last `>>>` prompt at or before `lines[line]`.

    `written` is the range of the file that holds those lines, perhaps with escapes.
    """
    # Counting prompts works for heredocs and quoted strings alike, whatever else is escaped.
    earlier = sum(each.count(_PROMPT) for each in lines[:line])
    index = earlier if _PROMPT in lines[line] else max(earlier - 1, 0)
    prompts = _WRITTEN_PROMPT.finditer(
        written.source.text or "", written.offset, written.end.offset
    )
    prompt = next(islice(prompts, index, None), None)
    return Location(written.source, prompt.start(), len(prompt[0])) if prompt else written


def _written_at(part: Assignment, inputs: Inputs) -> Location:
    """Return where an ApiDef or OpDef file sets one part of an op's summary or description.

    An assignment from an OpDef points only at the op's name, so its field is looked up in the
    OpList.
    """
    op_list = inputs.registry.files.get(part.location.path)
    if part.layer is not None or part.key.member or not (op_list and op_list.document):
        return part.location
    op_node = op_list.document.nodes_at(part.location.offset)[1]
    return (op_node.block.first(part.key.field) or op_node).location(op_list.source)
