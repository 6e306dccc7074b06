"""`target.yaml`. This is the one description of its keys."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Literal

from apidefgen.config import checks
from apidefgen.config.keys import Rejection, key, not_empty
from apidefgen.source import Location

MANIFEST_NAME = "target.yaml"

Style = Literal["as_written", "snake_case", "camelCase", "PascalCase", "UPPER_CASE"]
Passing = Literal["by_position", "by_name", "by_name_in_order", "either"]


def _regular_expression(pattern: str) -> Rejection | None:
    try:
        re.compile(pattern)
    except (re.error, OverflowError) as error:
        return Rejection(f"this is not a regular expression: {error}")
    return None


@dataclass(frozen=True)
class FileRule:
    location: Location = field(compare=False)
    template: Annotated[str, not_empty] = key("A template in the target's folder.")
    path: Annotated[str, not_empty] = key("Where to write it, within `out`. It is a template too.")
    each: Literal["once", "namespace", "op"] = key(
        "Writes it `once`, or for each `namespace` or `op`.", "once"
    )


@dataclass(frozen=True)
class Names:
    namespaces: Style = key("The style of an endpoint's parts before the last.", "as_written")
    functions: Style = key("The style of an endpoint's last part.", "as_written")
    parameters: Style = key("The style of inputs, attrs and outputs.", "as_written")
    hidden_namespace: Annotated[str, checks.namespace] = key(
        "Where hidden ops stand, under their op names. Without it, they have no function.", ""
    )


@dataclass(frozen=True)
class Reserved:
    words: tuple[str, ...] = key(
        "Names that get a trailing underscore: a list, or text with spaces between them.", ()
    )
    pattern: Annotated[str, _regular_expression] = key(
        "A regular expression for more such names.", ""
    )
    functions: tuple[str, ...] = key(
        "More such names for functions and namespaces alone, such as those of your own code.", ()
    )

    def has(self, name: str) -> bool:
        return name in self._words or bool(self.pattern and re.fullmatch(self.pattern, name))

    def identifier(self, name: str) -> str:
        """The name, respelt if it is reserved."""
        return f"{name}_" if self.has(name) else name

    def function_identifier(self, name: str) -> str:
        return f"{name}_" if name in self._functions else self.identifier(name)

    @cached_property
    def _words(self) -> set[str]:
        return set(" ".join(self.words).split())

    @cached_property
    def _functions(self) -> set[str]:
        return set(" ".join(self.functions).split())


@dataclass(frozen=True)
class Calls:
    required: Passing = key(
        "How callers pass inputs and attrs with no default: `by_position`, `by_name`, "
        "`by_name_in_order` or `either`. Review judges renames and moves by it.",
        "either",
    )
    optional: Passing = key("The same for attrs with a default.", "either")


@dataclass(frozen=True)
class LeaveOutRule:
    location: Location = field(compare=False)
    when: Annotated[str, not_empty] = key("A Jinja expression about `op`.")
    reason: Annotated[str, not_empty] = key("Why such an op has no function.")


@dataclass(frozen=True)
class Manifest:
    files: tuple[FileRule, ...] = key("What to write: each with `template`, `path` and `each`.")
    names: Names = key("How names are spelt.", Names())
    reserved: Reserved = key("The names that the language keeps for itself.", Reserved())
    types: Mapping[str, str] = key("The table in which the filter `type` looks.", {})
    calls: Calls = key("How functions are called.", Calls())
    leave_out: tuple[LeaveOutRule, ...] = key(
        "The ops that the target cannot offer: each with `when` and `reason`.", ()
    )
