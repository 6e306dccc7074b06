"""Finds an op's OpDef, its ApiDefs and its page on the site, and searches ops by name."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from apidefgen.diagnostics import InputError
from apidefgen.docsite.addresses import op_folders
from apidefgen.lsp.cursor import Cursor
from apidefgen.project.loading import Project
from apidefgen.source import Location
from apidefgen.targets.api import Api


class SearchResult(NamedTuple):
    """An op under its graph name, or under one of its names in a target."""

    name: str
    #: The op's graph name. If `name` is the graph name, this is its function's name instead.
    other_name: str
    location: Location
    is_deprecated: bool


def definition(cursor: Cursor) -> Location | None:
    """Return the location in the OpDef of the arg or attr at the cursor, or else of the op."""
    if cursor.op is None:
        return None
    location = (cursor.op.members[cursor.member] if cursor.member else cursor.op.op_def).location
    return location if _can_be_opened(location) else None


def references(cursor: Cursor, project: Project) -> list[Location]:
    """Return the op's ApiDefs in all layers, or their entries for the arg or attr at the cursor."""
    if cursor.op is None:
        return []
    locations = []
    for resolution in project.resolutions.values():
        for api_def in resolution.resolved.ops[cursor.op.name].api_defs:
            entries = [location for member, location in api_def.members if member == cursor.member]
            locations += entries if cursor.member else [api_def.location]
    return list(dict.fromkeys(locations))  # Targets share layers.


def page_address(project: Project, op_name: str) -> str | None:
    """Return the address of an op's page on a site that shows hidden ops, if it has a page."""
    ops = (item for api in _apis(project) for item in api.ops.items())
    folder = op_folders({name for name, op in ops if op.names and op.is_selected}).get(op_name)
    return folder and f"{folder}/"


def search(project: Project, query: str) -> list[SearchResult]:
    """Return the names that contain the query, ignoring case and underscores, shortest first."""
    found: dict[tuple[str, Location], SearchResult] = {}
    for position, api in enumerate(_apis(project)):
        package = api.separator.join([*api.package.split("."), ""])
        wanted = _normalized(query.strip().removeprefix(package))
        for each in _names(api, with_language=position > 0):
            if wanted in _normalized(each.name) and _can_be_opened(each.location):
                found.setdefault((each.name, each.location), each)
    return sorted(found.values(), key=lambda each: (len(each.name), each.name))


def _apis(project: Project) -> Iterator[Api]:
    """Yield the API of each target, except those whose manifest has errors."""
    for target in project.targets:
        with suppress(InputError):
            yield target.api


def _names(api: Api, *, with_language: bool) -> Iterator[SearchResult]:
    """Yield each graph name at the op's last ApiDef, and each function's name at its endpoint."""
    for op_name, symbol in api.ops.items():
        op = symbol.op
        location = (op.api_defs[-1] if op.api_defs else op.op_def).location
        function = api.spell_all(symbol.names[:1])
        yield SearchResult(op_name, function, location, symbol.deprecation is not None)
        for name in symbol.names:
            yield SearchResult(
                api.separator.join(name.path),
                f"{op_name} in {api.title}" if with_language else op_name,
                location if name.location == op.op_def.location else name.location,
                symbol.is_deprecated(name),
            )


def _normalized(name: str) -> str:
    return name.lower().replace("_", "")


def _can_be_opened(location: Location) -> bool:
    """Return False for a binary OpList, and for ops that were extracted from a library."""
    return not os.path.basename(location.path).startswith("<") and location.source.text is not None
