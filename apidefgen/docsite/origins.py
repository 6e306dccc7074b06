"""Builds the last section of an op's page, which says which layer set what."""

import html
import re
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import lru_cache

from markupsafe import Markup

from apidefgen.docsite.language_groups import LanguageGroup
from apidefgen.docsite.languages import Language, OpSymbols
from apidefgen.docsite.op_members import value_text
from apidefgen.docsite.sources import Sources
from apidefgen.docsite.variants import (
    EVERY_LANGUAGE,
    Variants,
    group_equal,
    inline,
    only_in,
    spelled_line,
)
from apidefgen.docsite.views import FieldView, ValueView
from apidefgen.markup.renderer import render_inline, with_code_spans
from apidefgen.markup.repair import repair
from apidefgen.model import (
    Assignment,
    AttrDef,
    AttrValue,
    Endpoint,
    Field,
    FieldKey,
    Group,
    Member,
    Visibility,
)
from apidefgen.resolve import ResolvedOp
from apidefgen.targets.api import Symbol
from apidefgen.targets.origins import Step, field_origin

_TITLES = {
    Field.VISIBILITY: "Visibility",
    Field.ENDPOINT: "Endpoints",
    Field.ARG_ORDER: "Order of the inputs",
    Field.DEPRECATION_MESSAGE: "Deprecation message",
    Field.DEPRECATION_VERSION: "First API version without it",
    Field.SUMMARY: "Summary",
    Field.DESCRIPTION: "Description",
    Field.DESCRIPTION_PREFIX: "Text before the description",
    Field.DESCRIPTION_SUFFIX: "Text after the description",
    Field.RENAME_TO: "Name",
    Field.DEFAULT_VALUE: "Default",
}
_VISIBILITIES = {
    Visibility.VISIBLE: Markup("public"),
    Visibility.HIDDEN: Markup("hidden"),
    Visibility.SKIP: Markup("skipped"),
}
_MEMBER_FIELDS = (Field.RENAME_TO, Field.DEFAULT_VALUE, Field.DESCRIPTION)
_OP_KEYS = [FieldKey(field) for field in Field]
_SHOWN_FROM_OP_DEF = {Field.VISIBILITY, Field.ENDPOINT, Field.SUMMARY, Field.DESCRIPTION}
_END_OF_OPENING = re.compile(r"(?<=[a-z`)][.!?])\s|(?<=:)\n|\n(?=\s*(?:\n|```|>>> |\$\$|[-*] ))")
_NAME_IN_BACKTICKS = re.compile(r"`(\w+)`")
_MAX_EXCERPT = 300

_Layered = dict[FieldKey, list[Assignment]]


def field_views(group: LanguageGroup, sources: Sources) -> Variants[FieldView]:
    """Return an op's fields with the values that layers gave them, without repeats."""
    symbols, spellings = group.symbols, group.context.spellings
    names = {member: each.name for member, each in group.first.op_members.items()}
    layered = [_assignments_by_key(each.op) for each in symbols.values()]
    shown = []
    for key in _keys_with_a_value(group.first.op, set().union(*layered)):
        for same in _with_same_history(key, symbols, layered):
            field = field_origin(symbols[same[0]].op, key)
            if field is None:
                continue
            values = [
                ValueView(
                    Markup(_value_html(step, same, names, spellings)),
                    sources.layer_name(same[0].api, step.assignment.layer),
                    sources.link(step.assignment.location),
                    step.is_overridden,
                )
                for step in field.steps
            ]
            title = _title(key, names.get(key.member) if key.member else None)
            is_shared = len(same) == len(symbols)
            only = EVERY_LANGUAGE if is_shared else only_in(tuple(each.label for each in same))
            shown.append((only, FieldView(spelled_line(with_code_spans, title, spellings), values)))
    return shown


def _assignments_by_key(op: ResolvedOp) -> _Layered:
    grouped: _Layered = {}
    for assignment in op.assignments:
        grouped.setdefault(assignment.key, []).append(assignment)
    return grouped


def _keys_with_a_value(op: ResolvedOp, layered: Container[FieldKey]) -> Iterator[FieldKey]:
    """Yield the fields that a layer sets, and those that the OpDef may give a useful value."""
    for key in _OP_KEYS:
        if key in layered or key.field in _SHOWN_FROM_OP_DEF:
            yield key
    for member, definition in op.members.items():
        name, default, description = _keys_of(member)
        if name in layered:
            yield name
        if default in layered or (isinstance(definition, AttrDef) and definition.default):
            yield default
        if description in layered or definition.description:
            yield description


@lru_cache(maxsize=4096)  # Ops share most of their members' names.
def _keys_of(member: Member) -> tuple[FieldKey, ...]:
    return tuple(FieldKey(field, member) for field in _MEMBER_FIELDS)


def _with_same_history(
    key: FieldKey, symbols: OpSymbols, layered: Sequence[_Layered]
) -> Sequence[Sequence[Language]]:
    """Group the languages by the lines that set a field. Skip those with nothing to show."""
    histories = [assignments.get(key) for assignments in layered]
    if (histories[0] or key.member) and histories.count(histories[0]) == len(histories):
        return [list(symbols)]
    shown = (
        (language, history)
        for (language, symbol), history in zip(symbols.items(), histories, strict=True)
        if history or _is_worth_showing_unset(key.field, language.api.ops[symbol.op.name])
    )
    return [same for same, _ in group_equal(shown)]


def _is_worth_showing_unset(field: Field, generated: Symbol) -> bool:
    """Return False for a field that tells a reader nothing unless a layer sets it."""
    if field is Field.VISIBILITY:
        return bool(generated.names)
    if field is Field.ENDPOINT:
        return bool(generated.names) and not generated.is_hidden
    return field is not Field.ARG_ORDER


def _title(key: FieldKey, name: str | None) -> str:
    """Return a field's title. `name` is the language's name for the field's member, if any."""
    if key.member is None:
        return _TITLES[key.field]
    return f"{_TITLES[key.field]} of the {key.member.group.noun} `{name or key.member.name}`"


def _value_html(
    step: Step,
    languages: Sequence[Language],
    names: Mapping[Member, str],
    spellings: Mapping[str, str],
) -> str:
    field, value = step.assignment.key.field, step.assignment.value
    if isinstance(value, Visibility):
        return _VISIBILITIES[value]
    if isinstance(value, AttrValue):
        texts = ((each.label, html.escape(value_text(value, each.api))) for each in languages)
        return f"<code>{inline(tuple(texts))}</code>"
    if isinstance(value, tuple):
        if field is Field.ENDPOINT:
            return ", ".join(_endpoint(each) for each in value if isinstance(each, Endpoint))
        order = ", ".join(f"`{names[Member(Group.INPUT, str(each))]}`" for each in value)
        return spelled_line(with_code_spans, order, spellings)
    if isinstance(value, str) and field is not Field.RENAME_TO:
        return spelled_line(render_inline, _excerpt(_with_renames(value, names)), spellings)
    return _code(value if isinstance(value, str) else step.value)


def _endpoint(endpoint: Endpoint) -> str:
    name = _code(endpoint.name)
    if endpoint.deprecation_version:
        return f"{name} (not in API version {endpoint.deprecation_version} and later)"
    return f"{name} (deprecated)" if endpoint.deprecated else name


def _code(text: str) -> str:
    return f"<code>{html.escape(text)}</code>"


def _with_renames(text: str, names: Mapping[Member, str]) -> str:
    """Replace each graph name in backticks with the parameter's name in the language."""
    if "`" not in text:
        return text
    # An output may have the name of an input. The input is then meant.
    renames = {member.name: name for member, name in reversed(list(names.items()))}
    return _NAME_IN_BACKTICKS.sub(lambda name: f"`{renames.get(name[1], name[1])}`", text)


@lru_cache(maxsize=4096)  # Related ops share most of their texts.
def _excerpt(text: str) -> str:
    """Return the first sentence, which is enough to tell one layer's text from another's."""
    text = repair(text)
    opening = _END_OF_OPENING.split(text, maxsplit=1)[0]
    if opening.startswith(("```", "~~~", ">>> ")):
        return "*an example* …"
    if opening.startswith("@compatibility"):
        return "*a note* …"
    if len(opening) > _MAX_EXCERPT:
        opening = opening[:_MAX_EXCERPT].rpartition(" ")[0]
    shown = " ".join(opening.lstrip("# ").split())
    return shown if opening == text else f"{shown} …"
