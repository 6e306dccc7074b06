"""Finds the `>>>` examples in an op's resolved docs, and where each one is written."""

import doctest
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics
from apidefgen.load.inputs import Inputs
from apidefgen.model import Assignment, Field
from apidefgen.resolve import ResolvedOp
from apidefgen.source import Location

_PROMPT = ">>>"
# A prompt in a file, with the rest of its line, which in a quoted string ends at a `\n`.
_WRITTEN_PROMPT = re.compile(r'>>>(?:(?!>>>|\\n|"$).)*', re.MULTILINE)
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


class _Text(NamedTuple):
    """A text as its readers get it, and the assignments whose lines it is made of."""

    content: str
    parts: list[Assignment]


def find_examples(op: ResolvedOp, inputs: Inputs, diagnostics: Diagnostics) -> list[Example]:
    """The op's examples in reading order, without those marked `# doctest: +SKIP`."""
    examples = []
    for text in _texts(op):
        if _PROMPT not in text.content:
            continue
        try:
            # doctest would take a closing fence for part of the output.
            parsed = doctest.DocTestParser().get_examples(_FENCE.sub("", text.content), "op")
        except ValueError as error:
            known = _PARSER_ERROR.match(str(error))
            line, problem = (int(known[1]) - 1, f"it {known[2]}") if known else (0, str(error))
            message = f"{op.name}: the example cannot be read: {problem}"
            location = _location_of(text, line, inputs)
            diagnostics.report(rules.EXAMPLE_FAILED, location, message, op=op.name)
            continue
        examples += [
            Example(each.source, each.want, _raises(each), _location_of(text, each.lineno, inputs))
            for each in parsed
            if not each.options.get(doctest.SKIP)
        ]
    return examples


def _texts(op: ResolvedOp) -> Iterator[_Text]:
    yield _Text(op.summary, [op.final(Field.SUMMARY)])
    yield _Text(op.description, op.description_parts)
    for member in op.members:
        yield _Text(op.description_of(member), [op.final(Field.DESCRIPTION, member)])


def _raises(example: doctest.Example) -> str:
    return (example.exc_msg or "").partition(":")[0].strip().rpartition(".")[2]


def _location_of(text: _Text, line: int, inputs: Inputs) -> Location:
    """Where the last prompt at or before a line of the text is written."""
    for part in text.parts:
        lines = part.text.split("\n")
        if line < len(lines):
            break
        line -= len(lines)
    # Counting prompts works for heredocs and quoted strings alike, whatever else is escaped.
    earlier = sum(each.count(_PROMPT) for each in lines[:line])
    index = earlier if _PROMPT in lines[line] else max(earlier - 1, 0)
    written = _written_at(part, inputs)
    prompts = _WRITTEN_PROMPT.finditer(
        written.source.text or "", written.offset, written.end.offset
    )
    prompt = next(islice(prompts, index, None), None)
    return Location(written.source, prompt.start(), len(prompt[0])) if prompt else written


def _written_at(part: Assignment, inputs: Inputs) -> Location:
    """A range that holds this text and no other. An OpDef knows only the place of its name."""
    op_list = inputs.registry.files.get(part.location.path)
    if part.layer is not None or part.key.member or not (op_list and op_list.document):
        return part.location
    op_node = op_list.document.nodes_at(part.location.offset)[1]
    return (op_node.block.first(part.key.field) or op_node).location(op_list.source)
