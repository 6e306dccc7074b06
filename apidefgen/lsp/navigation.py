"""Goes to an op's OpDef, finds its ApiDefs, and searches ops by name."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from apidefgen.lsp.cursor import Cursor
from apidefgen.project.loading import Project
from apidefgen.source import Location


class Symbol(NamedTuple):
    name: str
    #: The op's name of the other kind: its Python name for a graph name, and the reverse.
    other_name: str
    location: Location
    is_deprecated: bool


def definition(cursor: Cursor) -> Location | None:
    """Where the OpDef has the arg or attr at the position, or else the op's name."""
    if cursor.op is None:
        return None
    location = (cursor.op.members[cursor.member] if cursor.member else cursor.op.op_def).location
    return location if _can_be_opened(location) else None


def references(cursor: Cursor, versions: Sequence[Project]) -> list[Location]:
    """The op's ApiDefs in all layers. On an arg or attr, their entries for it."""
    if cursor.op is None:
        return []
    locations = []
    for project in versions:
        for api_def in project.resolved.ops[cursor.op.name].api_defs:
            entries = [location for member, location in api_def.members if member == cursor.member]
            locations += entries if cursor.member else [api_def.location]
    return list(dict.fromkeys(locations))  # Languages share layers.


def search(project: Project, query: str) -> list[Symbol]:
    """The graph names and Python names that hold the query, in any case. The closest come first."""
    api = project.python.all_bindings
    wanted = _folded(query.strip().removeprefix(f"{api.package}."))
    found = [
        symbol
        for symbol in _symbols(project)
        if wanted in _folded(symbol.name) and _can_be_opened(symbol.location)
    ]
    return sorted(found, key=lambda symbol: (len(symbol.name.rpartition(".")[2]), symbol.name))


def _symbols(project: Project) -> Iterator[Symbol]:
    """A graph name leads to the op's last ApiDef, and a Python name to what gives it."""
    api = project.python.all_bindings
    for op in api.ops.values():
        resolved = op.resolved
        location = (resolved.api_defs[-1] if resolved.api_defs else resolved.op_def).location
        python_name = f"{api.package}.{op.names[0]}" if op.names else ""
        yield Symbol(op.name, python_name, location, op.deprecation is not None)
        for name in op.names:
            named_at = location if name.location == resolved.op_def.location else name.location
            yield Symbol(str(name), op.name, named_at, op.is_deprecated(name))


def _folded(name: str) -> str:
    return name.lower().replace("_", "")


def _can_be_opened(location: Location) -> bool:
    """Not a binary OpList, nor the ops that were extracted from a library on the fly."""
    return not os.path.basename(location.path).startswith("<") and location.source.text is not None
