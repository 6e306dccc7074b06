"""The keys of a target's manifest, `target.yaml`. The reader and the JSON Schema follow them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Literal

from apidefgen.config import checks
from apidefgen.config.keys import Rejection, key, not_empty
from apidefgen.source import Location

MANIFEST_NAME = "target.yaml"

Style = Literal["as_written", "snake_case", "camelCase", "PascalCase", "UPPER_CASE", "lowerFirst"]
Passing = Literal["by_position", "by_name", "by_name_in_order", "either"]


def _regular_expression(pattern: str) -> Rejection | None:
    try:
        re.compile(pattern)
    except (re.error, OverflowError) as error:
        return Rejection(f"this is not a regular expression: {error}")
    return None


def _escape_pattern(pattern: str) -> Rejection | None:
    if pattern != "{}" and re.fullmatch(r"[^\s{}.]*\{\}[^\s{}.]*", pattern):
        return None
    return Rejection("this needs one {} for the name, with a prefix or a suffix", 'try "{}Op"')


@dataclass(frozen=True)
class FileRule:
    """One entry of `files`: a template, and the files that are rendered from it."""

    location: Location = field(compare=False)
    template: Annotated[str, not_empty] = key("A template in the target's folder.")
    path: Annotated[str, not_empty] = key("Where to write it, within `out`. It is a template too.")
    each: Literal["once", "namespace", "op", "function"] = key(
        "Writes it `once`, or for each `namespace`, `op` or `function`.", "once"
    )


@dataclass(frozen=True)
class Names:
    """How the target spells names, and which namespace an op goes in."""

    namespaces: Style = key("The style of an endpoint's parts before the last.", "as_written")
    functions: Style = key("The style of an endpoint's last part.", "as_written")
    parameters: Style = key("The style of inputs, attrs and outputs.", "as_written")
    separator: Annotated[str, not_empty] = key(
        "The text between the parts of a full name, such as `::`.", "."
    )
    default_namespace: Annotated[str, checks.namespace] = key(
        "The namespace of an endpoint that has none.", ""
    )
    hidden_namespace: Annotated[str, checks.namespace] = key(
        "The namespace in which hidden ops get a function, under their op names.", ""
    )
    hidden_keep_endpoints: bool = key(
        "Gives hidden ops their functions at their endpoints. Without this or `hidden_namespace`, "
        "they have none.",
        False,
    )


@dataclass(frozen=True)
class Reserved:
    """The names that generated code cannot use, and how they are escaped."""

    words: tuple[str, ...] = key(
        "Names that must be escaped: a list, or text with spaces between them.", ()
    )
    pattern: Annotated[str, _regular_expression] = key(
        "A regular expression for more names that must be escaped.", ""
    )
    functions: tuple[str, ...] = key(
        "Names that are escaped only for functions and namespaces, such as your own code's.", ()
    )
    escape: Annotated[str, _escape_pattern] = key(
        "How to escape a reserved name, which replaces the `{}`. For example, `{}Op` or `r#{}`.",
        "{}_",
    )
    packages: tuple[str, ...] = key(
        "Names that the package cannot start with, such as the globals of the C library.", ()
    )
    package_pattern: Annotated[str, _regular_expression] = key(
        "A regular expression for more packages to reject. It must match the whole name.", ""
    )

    def has(self, name: str) -> bool:
        """Return whether the name is reserved for every kind of identifier."""
        return name in self._words or bool(self._pattern and self._pattern.fullmatch(name))

    def identifier(self, name: str) -> str:
        """Return the name, escaped if it is reserved."""
        return self.escape.format(name) if self.has(name) else name

    def function_identifier(self, name: str) -> str:
        """Return the name of a function or namespace, escaped if it is reserved."""
        return self.escape.format(name) if name in self._functions else self.identifier(name)

    def unescape(self, name: str) -> str:
        """Undo `identifier`: return the name without the escape, if it has one."""
        prefix, _, suffix = self.escape.partition("{}")
        bare = name.removeprefix(prefix).removesuffix(suffix)
        return bare if self.identifier(bare) == name else name

    def in_package(self, package: str) -> str | None:
        """Return the reserved name that makes a dotted package name unusable, or None."""
        parts = package.split(".")
        if parts[0] in _word_set(self.packages):
            return parts[0]
        if self.package_pattern and re.fullmatch(self.package_pattern, package):
            return package
        return next(filter(self.has, parts), None)

    @cached_property
    def _pattern(self) -> re.Pattern[str] | None:
        return re.compile(self.pattern) if self.pattern else None

    @cached_property
    def _words(self) -> set[str]:
        return _word_set(self.words)

    @cached_property
    def _functions(self) -> set[str]:
        return _word_set(self.functions)


def _word_set(texts: tuple[str, ...]) -> set[str]:
    return set(" ".join(texts).split())


@dataclass(frozen=True)
class Calls:
    """How callers pass arguments in the target's language."""

    required: Passing = key(
        "How callers pass inputs and attrs with no default: `by_position`, `by_name`, "
        "`by_name_in_order` or `either`. Review uses it to judge renames and moves.",
        "either",
    )
    optional: Passing = key("How callers pass attrs that have a default.", "either")


@dataclass(frozen=True)
class LeaveOutRule:
    """One entry of `leave_out`: a condition under which an op gets no function."""

    location: Location = field(compare=False)
    when: Annotated[str, not_empty] = key("A Jinja expression about `op`.")
    reason: Annotated[str, not_empty] = key("Why such an op has no function.")


@dataclass(frozen=True)
class Manifest:
    """The content of `target.yaml`."""

    files: tuple[FileRule, ...] = key(
        "The files to write. An entry has `template`, `path` and `each`."
    )
    language: str = key(
        "The language's name for readers, such as `C++`. Without it, the target's name is used.", ""
    )
    signature: str = key(
        "A template for one function's signature, or the name of a file that holds one. "
        "The site, review, the changelog and hover show it.",
        "",
    )
    import_line: str = key(
        "A template, like `signature`, for the line that imports a function. The site shows it.",
        "",
    )
    call: str = key(
        "A template, like `signature`, for a call that readers of the site can copy and fill in.",
        "",
    )
    names: Names = key("How names are spelled.", Names())
    reserved: Reserved = key("The names that generated code cannot use.", Reserved())
    types: Mapping[str, str] = key("The table that the filter `type` reads.", {})
    calls: Calls = key("How functions are called.", Calls())
    leave_out: tuple[LeaveOutRule, ...] = key(
        "The ops that get no function. An entry has `when` and `reason`.", ()
    )
