"""The rules for naming an op's functions, which all languages share."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from apidefgen.model import Field, Visibility
from apidefgen.resolve import ResolvedOp
from apidefgen.source import Location

# Before a capital that follows or precedes a lower-case letter.
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[^>])(?=[A-Z][a-z])")


@dataclass(frozen=True, slots=True)
class FunctionName:
    """The name of one function in a package."""

    path: tuple[str, ...]
    #: The endpoint or visibility that gives the function this name.
    location: Location
    #: Whether this endpoint itself is deprecated. Its op may be deprecated too.
    is_deprecated: bool = False
    #: The first API version that leaves it out, or 0.
    removed_in: int = 0
    #: The endpoint as it is written. Empty for a name in the namespace of hidden ops.
    endpoint: str = ""

    @property
    def module(self) -> tuple[str, ...]:
        return self.path[:-1]

    @property
    def function(self) -> str:
        return self.path[-1]

    def __str__(self) -> str:
        return ".".join(self.path)


class OpNames(NamedTuple):
    """All the names of one op."""

    #: The names that are generated, with the canonical one first.
    live: tuple[FunctionName, ...]
    #: The names that the API version leaves out.
    expired: tuple[FunctionName, ...]


def snake_case(name: str) -> str:
    return _WORD_START.sub("_", name).replace(">", "_").lower()


def type_names(op_names: Iterable[str], suffix: str = "") -> dict[str, str]:
    """Give each op a unique name for its types, even if `Acme>Foo` and `AcmeFoo` both exist."""
    owners: dict[str, str] = {}
    for op_name in op_names:
        name = op_name.replace(">", "").lstrip("_") + suffix
        while name in owners:
            name += "_"
        owners[name] = op_name
    return {op_name: name for name, op_name in owners.items()}


def apply_prefixes(endpoint: str, prefixes: Mapping[str, str]) -> str:
    """Replace a prefix, such as the `IO` of `IO>Read`, with the namespace that it maps to."""
    if ">" not in endpoint:
        return endpoint
    prefix = max((p for p in prefixes if endpoint.startswith(f"{p}>")), key=len, default=None)
    if prefix is None:
        return endpoint
    return f"{prefixes[prefix]}.{endpoint[len(prefix) + 1 :]}".removeprefix(".")


def name_op(
    op: ResolvedOp,
    endpoint_path: Callable[[str], tuple[str, ...]],
    hidden_path: Callable[[str], tuple[str, ...]] | None,
    api_version: int | None,
    *,
    hidden_keeps_endpoints: bool = False,
) -> OpNames:
    """Return the op's names in one language.

    `endpoint_path` spells an endpoint, and `hidden_path` spells the name of a hidden op. Without
    `hidden_path` or `hidden_keeps_endpoints`, a hidden op has no name.
    """
    names = []
    is_hidden = op.visibility is Visibility.HIDDEN
    if op.visibility is Visibility.VISIBLE or (is_hidden and hidden_keeps_endpoints):
        for each in op.endpoints:
            removed_in = _earliest(op.deprecation_version, each.deprecation_version)
            path = endpoint_path(each.name)
            names.append(
                FunctionName(path, each.location, each.is_deprecated, removed_in, each.name)
            )
    elif is_hidden and hidden_path:
        location = op.final(Field.VISIBILITY).location
        removed_in = _earliest(op.deprecation_version)
        names.append(FunctionName(hidden_path(op.name), location, removed_in=removed_in))
    live = _merge_spellings(name for name in names if not 0 < name.removed_in <= (api_version or 0))
    live_paths = {name.path for name in live}
    return OpNames(live, _merge_spellings(name for name in names if name.path not in live_paths))


def _earliest(*versions: int) -> int:
    return min((version for version in versions if version > 0), default=0)


def _merge_spellings(names: Iterable[FunctionName]) -> tuple[FunctionName, ...]:
    """Keep one name for each path, and prefer one that is not deprecated.

    For example, the endpoints `ScatterAdd` and `scatter_add` have the same path in Python.
    """
    merged: dict[tuple[str, ...], FunctionName] = {}
    for name in names:
        earlier = merged.get(name.path)
        if earlier is None or (earlier.is_deprecated and not name.is_deprecated):
            merged[name.path] = name
    return tuple(merged.values())
