"""Builds the last section of an op's page, which says which layer set what."""

import html
import re
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import lru_cache

from markupsafe import Markup

from apidefgen.docsite.languages import Binding
from apidefgen.docsite.mentions import unlinked_html
from apidefgen.docsite.sources import Sources
from apidefgen.docsite.variants import EVERY_LANGUAGE, Variants, group_equal, only_in, respell
from apidefgen.docsite.views import FieldView, ValueView
from apidefgen.markup.repair import repair
from apidefgen.model import (
    Assignment,
    AttrDef,
    Endpoint,
    Field,
    FieldKey,
    Group,
    Member,
    Visibility,
)
from apidefgen.resolve import ResolvedOp
from apidefgen.targets.origins import FieldOrigin, Step, field_origin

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
_FIELDS_WITH_NAMES = {Field.RENAME_TO, Field.ENDPOINT}
_OP_KEYS = [FieldKey(field) for field in Field]
_SHOWN_FROM_OP_DEF = {Field.VISIBILITY, Field.ENDPOINT, Field.SUMMARY, Field.DESCRIPTION}
_END_OF_OPENING = re.compile(r"(?<=[a-z`)][.!?])\s|(?<=:)\n|\n(?=\s*(?:\n|```|>>> |\$\$|[-*] ))")
_NAME_IN_BACKTICKS = re.compile(r"`(\w+)`")
_MAX_EXCERPT = 300

_Layered = dict[FieldKey, list[Assignment]]


class Origins:
    """Builds the views of the values that layers gave to an op's fields."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources

    def fields(
        self, bindings: Sequence[Binding], spellings: Mapping[str, str]
    ) -> Variants[FieldView]:
        """Return the fields of all languages, without repeats."""
        first = bindings[0]
        names = first.member_names
        layered = [_assignments_by_key(each.resolved) for each in bindings]
        shown = []
        for key in _keys_with_a_value(first.resolved, set().union(*layered)):
            for same in _with_same_history(key, bindings, layered):
                if field := field_origin(same[0].resolved, key):
                    view = self._field_view(field, same[0], names, spellings)
                    if len(same) < len(bindings):
                        shown.append((only_in(tuple(each.language.label for each in same)), view))
                    else:
                        shown.append((EVERY_LANGUAGE, view))
        return shown

    def _field_view(
        self,
        field: FieldOrigin,
        binding: Binding,
        names: Mapping[Member, str],
        spellings: Mapping[str, str],
    ) -> FieldView:
        key, api = field.key, binding.language.api
        # The values of these fields are names themselves, which must stay as they are written.
        in_values = {} if key.field in _FIELDS_WITH_NAMES else spellings
        values = [
            ValueView(
                respell(_value_html(step, names), in_values),
                self._sources.layer_name(api, step.assignment.layer),
                self._sources.link(step.assignment.location),
                step.is_overridden,
            )
            for step in field.steps
        ]
        title = _title_html(key, names.get(key.member) if key.member else None)
        return FieldView(respell(title, spellings), values)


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
    key: FieldKey, bindings: Sequence[Binding], layered: Sequence[_Layered]
) -> Sequence[Sequence[Binding]]:
    """Group the languages by the lines that set a field. Skip those with nothing to show."""
    histories = [assignments.get(key) for assignments in layered]
    if (histories[0] or key.member) and histories.count(histories[0]) == len(histories):
        return [bindings]
    shown = (
        (binding, history)
        for binding, history in zip(bindings, histories, strict=True)
        if history or _is_worth_showing_unset(key.field, binding)
    )
    return [same for same, _ in group_equal(shown)]


def _is_worth_showing_unset(field: Field, binding: Binding) -> bool:
    """Return False for a field that tells a reader nothing unless a layer sets it."""
    return not (field is Field.ARG_ORDER or (field is Field.ENDPOINT and binding.symbol.is_hidden))


@lru_cache(maxsize=4096)  # Ops share most of these.
def _title_html(key: FieldKey, name: str | None) -> Markup:
    """Return a field's title. `name` is the language's name for the field's member, if any."""
    if key.member is None:
        return Markup(_TITLES[key.field])
    code = _code(name or key.member.name)
    return Markup(f"{_TITLES[key.field]} of the {key.member.group.noun} {code}")


def _value_html(step: Step, names: Mapping[Member, str]) -> str:
    field, value = step.assignment.key.field, step.assignment.value
    if isinstance(value, Visibility):
        return _VISIBILITIES[value]
    if isinstance(value, tuple):
        return ", ".join(
            _endpoint(item)
            if isinstance(item, Endpoint)
            else _code(names[Member(Group.INPUT, item)])
            for item in value
        )
    if isinstance(value, str) and field is not Field.RENAME_TO:
        return _excerpt(_with_renames(value, names))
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
def _excerpt(text: str) -> Markup:
    """Render the first sentence, which is enough to tell one layer's text from another's."""
    text = repair(text)
    opening = _END_OF_OPENING.split(text, maxsplit=1)[0]
    if opening.startswith(("```", "~~~", ">>> ")):
        return Markup("<em>an example</em> …")
    if opening.startswith("@compatibility"):
        return Markup("<em>a note</em> …")
    if len(opening) > _MAX_EXCERPT:
        opening = opening[:_MAX_EXCERPT].rpartition(" ")[0]
    shown = unlinked_html(" ".join(opening.lstrip("# ").split()))
    return shown if opening == text else Markup(f"{shown} …")
