"""Builds the last section of an op's page, which says which layer set what."""

import html
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from apidefgen.docsite.languages import Binding
from apidefgen.docsite.sources import Sources
from apidefgen.docsite.variants import EVERY_LANGUAGE, Variants, only_in, respell
from apidefgen.docsite.views import FieldView, StepView, ValueView
from apidefgen.markup.renderer import Context, render_inline, with_code_spans
from apidefgen.markup.repair import repair
from apidefgen.model import Endpoint, Field, FieldKey, Group, Member, Visibility
from apidefgen.targets.python.origins import FieldOrigin, Step, field_origins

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
    Visibility.VISIBLE: "public",
    Visibility.HIDDEN: "hidden",
    Visibility.SKIP: "skipped",
}
_END_OF_OPENING = re.compile(r"(?<=[a-z`)][.!?])\s|(?<=:)\n|\n(?=\s*(?:\n|```|>>> |\$\$|[-*] ))")
_NAME_IN_BACKTICKS = re.compile(r"`(\w+)`")
_MAX_EXCERPT = 300


class Origins:
    """Builds the views of the values that layers gave to an op's fields."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources

    def fields(
        self, bindings: Sequence[Binding], spellings: Mapping[str, str]
    ) -> tuple[list[FieldView], Variants[FieldView]]:
        """Return the first language's fields, and those of all languages without repeats."""
        names = bindings[0].member_names
        # Languages that share a layer have fields that come from the same lines.
        found: dict[object, tuple[list[str], FieldView]] = {}
        for binding in bindings:
            for field in field_origins(binding.resolved):
                if _is_worth_showing(field, binding):
                    lines = (step.assignment.location for step in field.steps)
                    key = field.key, *[(each.path, each.offset) for each in lines]
                    if key not in found:
                        found[key] = [], self._field_view(field, binding, names, spellings)
                    found[key][0].append(binding.language.label)
        first = bindings[0].language.label
        return [view for labels, view in found.values() if labels[0] == first], [
            (only_in(tuple(labels)) if len(labels) < len(bindings) else EVERY_LANGUAGE, view)
            for labels, view in found.values()
        ]

    def steps(self, binding: Binding) -> dict[str, list[StepView]]:
        """Return every field by its name in an ApiDef, with values as `explain` prints them."""
        return {
            str(field.key): [
                StepView(
                    step.value,
                    self._sources.layer_name(binding.language.api, step.assignment.layer),
                    self._sources.link(step.assignment.location),
                    step.is_overridden,
                )
                for step in field.steps
            ]
            for field in field_origins(binding.resolved)
        }

    def _field_view(
        self,
        field: FieldOrigin,
        binding: Binding,
        names: Mapping[Member, str],
        spellings: Mapping[str, str],
    ) -> FieldView:
        # The values of these fields are names themselves, which must stay as they are written.
        is_about_names = field.key.field in (Field.RENAME_TO, Field.ENDPOINT)
        values = [
            ValueView(
                respell(_value_html(step, names), {} if is_about_names else spellings),
                self._sources.layer_name(binding.language.api, step.assignment.layer),
                self._sources.link(step.assignment.location),
                step.is_overridden,
            )
            for step in field.steps
        ]
        return FieldView(respell(_title_html(field.key, names), spellings), values)


def _is_worth_showing(field: FieldOrigin, binding: Binding) -> bool:
    """Return False for a value that no layer set, and that tells a reader nothing."""
    if field.steps[0].assignment.layer is not None:
        return True
    kind = field.key.field
    return not (kind is Field.ARG_ORDER or (kind is Field.ENDPOINT and binding.symbol.is_hidden))


def _title_html(key: FieldKey, names: Mapping[Member, str]) -> str:
    if key.member is None:
        return _TITLES[key.field]
    name = html.escape(names.get(key.member, key.member.name))
    return f"{_TITLES[key.field]} of the {key.member.group.noun} <code>{name}</code>"


def _value_html(step: Step, names: Mapping[Member, str]) -> str:
    field, value = step.assignment.key.field, step.assignment.value
    if isinstance(value, Visibility):
        return _VISIBILITIES[value]
    if isinstance(value, tuple):
        items = (
            _endpoint(item)
            if isinstance(item, Endpoint)
            else f"`{names[Member(Group.INPUT, item)]}`"
            for item in value
        )
        return with_code_spans(", ".join(items))
    if isinstance(value, str) and field is not Field.RENAME_TO:
        return _excerpt(_with_renames(value, names))
    return f"<code>{html.escape(value if isinstance(value, str) else step.value)}</code>"


def _endpoint(endpoint: Endpoint) -> str:
    if endpoint.deprecation_version:
        return f"`{endpoint.name}` (not in API version {endpoint.deprecation_version} and later)"
    return f"`{endpoint.name}` (deprecated)" if endpoint.deprecated else f"`{endpoint.name}`"


def _with_renames(text: str, names: Mapping[Member, str]) -> str:
    """Replace each graph name in backticks with the parameter's name in the language."""
    if "`" not in text:
        return text
    # An output may have the name of an input. The input is then meant.
    renames = {member.name: name for member, name in reversed(list(names.items()))}
    return _NAME_IN_BACKTICKS.sub(lambda name: f"`{renames.get(name[1], name[1])}`", text)


@lru_cache(maxsize=4096)  # Related ops share most of their texts.
def _excerpt(text: str) -> str:
    """Render the first sentence, which is enough to tell one layer's text from another's."""
    text = repair(text)
    opening = _END_OF_OPENING.split(text, maxsplit=1)[0]
    if opening.startswith(("```", "~~~", ">>> ")):
        return "<em>an example</em> …"
    if opening.startswith("@compatibility"):
        return "<em>a note</em> …"
    if len(opening) > _MAX_EXCERPT:
        opening = opening[:_MAX_EXCERPT].rpartition(" ")[0]
    shown = render_inline(" ".join(opening.lstrip("# ").split()), Context())
    return shown if opening == text else f"{shown} …"
