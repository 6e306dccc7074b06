"""Which layer set what, in plain words and Python names."""

import html
import re
from functools import lru_cache

from markupsafe import Markup

from apidefgen.config.settings import Settings
from apidefgen.docsite.sources import Sources
from apidefgen.docsite.views import FieldView, StepView, ValueView
from apidefgen.markup.renderer import Context, render_inline, with_code_spans
from apidefgen.markup.repair import repair
from apidefgen.model import Endpoint, Field, FieldKey, Group, Member, Visibility
from apidefgen.targets.python import PythonApi, PythonOp
from apidefgen.targets.python.names import endpoint_path
from apidefgen.targets.python.origins import Step, field_origins

_TITLES = {
    Field.VISIBILITY: "Visibility",
    Field.ENDPOINT: "Python names",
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
    Visibility.SKIP: "left out",
}
_END_OF_OPENING = re.compile(r"(?<=[a-z`)][.!?])\s|(?<=:)\n|\n(?=\s*(?:\n|```|>>> |\$\$|[-*] ))")
_NAME_IN_BACKTICKS = re.compile(r"`(\w+)`")
_MAX_EXCERPT = 300


class Origins:
    def __init__(self, api: PythonApi, settings: Settings) -> None:
        self._api = api
        self._sources = Sources(settings)

    def fields(self, op: PythonOp) -> list[FieldView]:
        python_names = {each.member: each.name for each in op.signature.members}
        return [
            FieldView(
                _title(field.key, op, python_names),
                [self._value_view(step, python_names) for step in field.steps],
            )
            for field in field_origins(op.resolved)
            if _is_worth_showing(field.key, field.steps, op)
        ]

    def steps(self, op: PythonOp) -> dict[str, list[StepView]]:
        """Every field by its name in an ApiDef, with values as `explain` prints them."""
        return {
            str(field.key): [
                StepView(
                    step.value,
                    self._api.origin(step.assignment.layer),
                    self._sources.link(step.assignment.location),
                    step.is_overridden,
                )
                for step in field.steps
            ]
            for field in field_origins(op.resolved)
        }

    def _value_view(self, step: Step, python_names: dict[Member, str]) -> ValueView:
        return ValueView(
            Markup(self._value(step, python_names)),
            self._api.origin(step.assignment.layer),
            self._sources.link(step.assignment.location),
            step.is_overridden,
        )

    def _value(self, step: Step, python_names: dict[Member, str]) -> str:
        field, value = step.assignment.key.field, step.assignment.value
        if isinstance(value, Visibility):
            return _VISIBILITIES[value]
        if isinstance(value, tuple):
            items = (
                self._endpoint(item)
                if isinstance(item, Endpoint)
                else f"`{python_names[Member(Group.INPUT, item)]}`"
                for item in value
            )
            return with_code_spans(", ".join(items))
        if isinstance(value, str) and field is not Field.RENAME_TO:
            return _excerpt(_with_python_names(value, python_names))
        return f"<code>{html.escape(value if isinstance(value, str) else step.value)}</code>"

    def _endpoint(self, endpoint: Endpoint) -> str:
        name = ".".join(endpoint_path(endpoint.name, self._api.options.prefixes))
        if endpoint.deprecation_version:
            return f"`{name}` (left out from API version {endpoint.deprecation_version})"
        return f"`{name}` (deprecated)" if endpoint.deprecated else f"`{name}`"


def _is_worth_showing(key: FieldKey, steps: list[Step], op: PythonOp) -> bool:
    """False for what holds of any op until a layer says otherwise, and says nothing here."""
    is_implied = steps[0].assignment.layer is None
    says_nothing = key.field is Field.ARG_ORDER or (key.field is Field.ENDPOINT and op.is_hidden)
    return not (is_implied and says_nothing)


def _title(key: FieldKey, op: PythonOp, python_names: dict[Member, str]) -> Markup:
    title = _TITLES[key.field]
    if key.member:
        name = html.escape(python_names.get(key.member, key.member.name))
        return Markup(f"{title} of the {key.member.group.noun} <code>{name}</code>")
    if key.field is Field.ENDPOINT and op.is_hidden:
        return Markup(f"{title}, were it not hidden")
    return Markup(title)


def _with_python_names(text: str, python_names: dict[Member, str]) -> str:
    if "`" not in text:
        return text
    # An output may share an input's name, and then the input is meant.
    renames = {member.name: name for member, name in reversed(python_names.items())}
    return _NAME_IN_BACKTICKS.sub(lambda name: f"`{renames.get(name[1], name[1])}`", text)


@lru_cache(maxsize=4096)  # Related ops share most of their texts.
def _excerpt(text: str) -> str:
    """HTML for the first sentence, which is enough to tell one layer's text from another's."""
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
