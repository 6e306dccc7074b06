"""What to show for a position: the resulting signature and docs, and which layer set the field."""

import os
from collections.abc import Iterator

from apidefgen.lsp.cursor import Cursor
from apidefgen.lsp.field_docs import field_doc
from apidefgen.markup.repair import tidy
from apidefgen.model import Assignment, Field, FieldKey, Member
from apidefgen.report import markdown
from apidefgen.resolve import ResolvedApi, ResolvedOp
from apidefgen.targets.python import PythonApi, PythonOp
from apidefgen.targets.python.docs import member_docs, op_docs
from apidefgen.targets.python.origins import field_origins


def hover_text(cursor: Cursor) -> str:
    """Markdown. It is empty if there is nothing to say."""
    parent, node = [cursor.nodes[0], *cursor.nodes][-2:]
    meaning = "" if cursor.is_in_op_list else field_doc(parent.name, node.name)
    op, project = cursor.op, cursor.project
    if not (op and project):
        return meaning
    if project.settings.products:
        python = project.python.all_bindings
        head, docs = _python_sections(python.ops[op.name], python, cursor.member)
    else:
        head, docs = _neutral_sections(op, cursor.member)
    # The docs come last, since they may be long, or leave a fence open.
    sections = head, list(_origins(cursor, op, project.resolved, meaning)), docs
    return "\n\n---\n\n".join(filter(None, ("\n\n".join(filter(None, each)) for each in sections)))


def _python_sections(
    op: PythonOp, api: PythonApi, member: Member | None
) -> tuple[list[str], list[str]]:
    name = f"{api.package}.{op.names[0]}" if op.names else op.name
    head = [_fenced(op.signature.format(f"def {name}", width=80)), *_other_names(op, api)]
    if member is None:
        return head, list(op_docs(op))
    for each in op.signature.members:
        if each.member == member:
            type_sentence, description = member_docs(op, each)
            return head, [f"{markdown.code(each.name)}: {type_sentence}", description]
    inferred = f"{markdown.code(member.name)} is no parameter: the inputs determine it."
    return head, [inferred, tidy(op.resolved.description_of(member))]


def _other_names(op: PythonOp, api: PythonApi) -> Iterator[str]:
    if not op.names:
        reason = "it is skipped" if op.is_skipped else "the API version leaves it out"
        yield f"Not in the package: {reason}."
    for name in op.names:
        shown = markdown.code(f"{api.package}.{name}")
        if op.is_deprecated(name):
            yield f"{shown} is {op.status}. {api.deprecation_advice(op, name)}".rstrip()
        elif name is not op.names[0]:
            yield f"Also at {shown}."


def _neutral_sections(op: ResolvedOp, member: Member | None) -> tuple[list[str], list[str]]:
    """For the layer of another language, whose signature only its templates know."""
    names = ", ".join(markdown.code(endpoint.name) for endpoint in op.endpoints)
    head = [f"{markdown.code(op.name)} is {op.visibility}, with the endpoints {names}."]
    if member:
        return head, [markdown.code(op.name_of(member)), tidy(op.description_of(member))]
    return head, [tidy(op.summary), tidy(op.description)]


def _origins(cursor: Cursor, op: ResolvedOp, api: ResolvedApi, meaning: str) -> Iterator[str]:
    """The history of the field at the position. Off a field, those that any layer sets."""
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
    """Whether `other` is the field, or a prefix or suffix that joins it."""
    return other == key or (key == FieldKey(Field.DESCRIPTION) and other.field.is_additive)


def _origin(assignment: Assignment, api: ResolvedApi) -> str:
    location = assignment.location
    line = "" if location.source.text is None else f":{location.line}"
    where = markdown.code(os.path.basename(location.path) + line)
    return f"{markdown.text(api.origin(assignment.layer))}, {where}"


def _fenced(code: str) -> str:
    fence = markdown.fence_around(code)
    return f"{fence}python\n{code}\n{fence}"
