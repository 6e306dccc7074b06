"""Builds the hover text: the op's signature in each target, its docs, and who sets the field."""

import os
from collections.abc import Iterator
from contextlib import suppress

from apidefgen.diagnostics import InputError
from apidefgen.lsp.cursor import Cursor
from apidefgen.lsp.field_docs import field_doc
from apidefgen.markup.repair import tidy
from apidefgen.model import Assignment, Field, FieldKey, Member
from apidefgen.report import markdown
from apidefgen.resolve import ResolvedApi, ResolvedOp
from apidefgen.targets.api import Api, Symbol
from apidefgen.targets.docs import member_docs, op_docs, whole_docs
from apidefgen.targets.origins import field_origins
from apidefgen.targets.target import Target


def hover_text(cursor: Cursor) -> str:
    """Return the Markdown to show at a position, or "" if there is nothing to show."""
    parent, node = [cursor.nodes[0], *cursor.nodes][-2:]
    meaning = "" if cursor.is_in_op_list else field_doc(parent.name, node.name)
    op = cursor.op
    if op is None:
        return meaning
    first = cursor.targets[0]
    functions: list[str] = []
    for target in cursor.targets:
        with suppress(InputError):  # The errors in its manifest are shown as findings.
            functions += _function(target, op.name)
    docs = _neutral_docs(op, cursor.member)
    with suppress(InputError):
        if first.api.has_annotations:
            docs = _typed_docs(first.api.ops[op.name], cursor.member)
    # The docs come last, because they may be long or leave a code fence open.
    sections = functions, list(_origins(cursor, op, first.resolved, meaning)), docs
    return "\n\n---\n\n".join(filter(None, ("\n\n".join(filter(None, each)) for each in sections)))


def _function(target: Target, op_name: str) -> Iterator[str]:
    """Yield paragraphs with an op's signature in one target, and with its other names there."""
    api = target.api
    symbol = api.ops[op_name]
    if not symbol.names:
        yield f"Not in {markdown.text(api.title)}: {markdown.text(symbol.why_absent)}."
        return
    canonical = symbol.names[0]
    yield _fenced(api.spelling.signature(symbol, canonical, in_full=True), api)
    for name in symbol.names:
        shown = markdown.code(api.spell(name))
        if symbol.is_deprecated(name):
            status = "removed" if symbol.is_removed else "deprecated"
            yield f"{shown} is {status}. {api.deprecation_advice(symbol, name)}".rstrip()
        elif name is not canonical:
            yield f"Also available as {shown}."


def _typed_docs(symbol: Symbol, member: Member | None) -> list[str]:
    """Return the paragraphs that describe an op, or one of its args or attrs with its type."""
    if member is None:
        return list(op_docs(symbol))
    if named := symbol.op_members.get(member):
        type_sentence, description = member_docs(symbol, named)
        return [f"{markdown.code(named.name)}: {type_sentence}", description]
    inferred = f"{markdown.code(member.name)} is not a parameter: it is inferred from the inputs."
    return [inferred, tidy(symbol.op.description_of(member))]


def _neutral_docs(op: ResolvedOp, member: Member | None) -> list[str]:
    """Return the paragraphs that describe an op, or one of its args or attrs, in any language."""
    if member is None:
        return list(whole_docs(op))
    return [markdown.code(op.name_of(member)), tidy(op.description_of(member))]


def _origins(cursor: Cursor, op: ResolvedOp, api: ResolvedApi, meaning: str) -> Iterator[str]:
    """Yield the history of the field at the cursor, or else of the nearby fields that are set."""
    key = cursor.key
    if key:
        yield meaning
    for field in field_origins(op):
        is_set = any(step.assignment.layer is not None for step in field.steps)
        is_nearby = is_set and field.key.member == cursor.member and not field.key.field.is_docs
        if _is_part_of(field.key, key) if key else is_nearby:
            lines = [f"**{markdown.text(field.key)}** = {markdown.code(field.value)}", ""]
            for step in field.steps:
                origin = _origin(step.assignment, api)
                overridden = f"overrides {markdown.code(step.value)} from {origin}"
                lines.append(f"- {overridden if step.is_overridden else f'set by {origin}'}")
            yield "\n".join(lines)


def _is_part_of(other: FieldKey, key: FieldKey) -> bool:
    """Return whether `other` is the field `key`, or a prefix or suffix that is added to it."""
    return other == key or (key == FieldKey(Field.DESCRIPTION) and other.field.is_additive)


def _origin(assignment: Assignment, api: ResolvedApi) -> str:
    location = assignment.location
    line = "" if location.source.text is None else f":{location.line}"
    where = markdown.code(os.path.basename(location.path) + line)
    return f"{markdown.text(api.origin(assignment.layer))}, {where}"


def _fenced(code: str, api: Api) -> str:
    fence = markdown.fence_around(code)
    return f"{fence}{api.lexer or api.language}\n{code}\n{fence}"
