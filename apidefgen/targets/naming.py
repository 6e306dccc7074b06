"""Where an op's functions stand, by the rules that all languages share."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from apidefgen.model import Field, Visibility
from apidefgen.resolve import ResolvedOp
from apidefgen.source import Location

_Function = TypeVar("_Function")

# Before a capital that follows or precedes a lower-case letter.
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[^>])(?=[A-Z][a-z])")


@dataclass(frozen=True, slots=True)
class FunctionName:
    """One function in a package."""

    path: tuple[str, ...]
    #: The endpoint or visibility that puts it there.
    location: Location
    #: Whether this endpoint is deprecated in its own right, and not just through its op.
    is_deprecated: bool = False
    #: The first API version that leaves it out, or 0.
    removed_in: int = 0

    @property
    def module(self) -> tuple[str, ...]:
        return self.path[:-1]

    @property
    def function(self) -> str:
        return self.path[-1]

    def __str__(self) -> str:
        return ".".join(self.path)


class OpNames(NamedTuple):
    #: The canonical one first.
    live: tuple[FunctionName, ...]
    #: Those that the API version leaves out.
    expired: tuple[FunctionName, ...]


@dataclass(frozen=True)
class Clashes(Generic[_Function]):
    """The pairs of functions that one package cannot hold."""

    #: A function, and the earlier one at the same path.
    same_path: list[tuple[_Function, _Function]]
    #: A function, and one in a namespace that has its path.
    with_namespace: list[tuple[_Function, _Function]]


def find_clashes(functions: Iterable[tuple[tuple[str, ...], _Function]]) -> Clashes[_Function]:
    """Takes each function with its path."""
    same_path = []
    by_path: dict[tuple[str, ...], _Function] = {}
    by_namespace: dict[tuple[str, ...], _Function] = {}
    for path, function in functions:
        if (first := by_path.setdefault(path, function)) is not function:
            same_path.append((function, first))
        for depth in range(1, len(path)):
            by_namespace.setdefault(path[:depth], function)
    shared = sorted(by_path.keys() & by_namespace.keys())
    return Clashes(same_path, [(by_path[path], by_namespace[path]) for path in shared])


def snake_case(name: str) -> str:
    return _WORD_START.sub("_", name).replace(">", "_").lower()


def type_names(op_names: Iterable[str], suffix: str = "") -> dict[str, str]:
    """For each op, a name for its types that no other has, even `Acme>Foo` beside `AcmeFoo`."""
    owners: dict[str, str] = {}
    for op_name in op_names:
        name = op_name.replace(">", "").lstrip("_") + suffix
        while name in owners:
            name += "_"
        owners[name] = op_name
    return {op_name: name for name, op_name in owners.items()}


def apply_prefixes(endpoint: str, prefixes: Mapping[str, str]) -> str:
    """The endpoint with the `IO` of `IO>Read` replaced by the namespace that it maps to."""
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
) -> OpNames:
    """The op's names, as the two functions spell them. Without the second, a hidden op has none."""
    names = []
    if op.visibility is Visibility.VISIBLE:
        for each in op.endpoints:
            removed_in = _earliest(op.deprecation_version, each.deprecation_version)
            path = endpoint_path(each.name)
            names.append(FunctionName(path, each.location, each.is_deprecated, removed_in))
    elif op.visibility is Visibility.HIDDEN and hidden_path:
        location, removed_in = (
            op.final(Field.VISIBILITY).location,
            _earliest(op.deprecation_version),
        )
        names.append(FunctionName(hidden_path(op.name), location, removed_in=removed_in))
    live = _merge_spellings(name for name in names if not 0 < name.removed_in <= (api_version or 0))
    live_paths = {name.path for name in live}
    return OpNames(live, _merge_spellings(name for name in names if name.path not in live_paths))


def _earliest(*versions: int) -> int:
    return min((version for version in versions if version > 0), default=0)


def _merge_spellings(names: Iterable[FunctionName]) -> tuple[FunctionName, ...]:
    """One name for each path. `ScatterAdd` and `scatter_add` are one, and live if either is."""
    merged: dict[tuple[str, ...], FunctionName] = {}
    for name in names:
        earlier = merged.get(name.path)
        if earlier is None or (earlier.is_deprecated and not name.is_deprecated):
            merged[name.path] = name
    return tuple(merged.values())
