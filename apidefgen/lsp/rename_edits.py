"""The text edits of a rename: to an ApiDef's endpoints, and to the config's keyword aliases."""

from collections.abc import Iterator

from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Edit
from apidefgen.errors import RunError
from apidefgen.lsp.yaml_edits import YamlEditor
from apidefgen.source import Location, Source
from apidefgen.syntax.edits import remove_fields
from apidefgen.syntax.printer import quoted_string
from apidefgen.syntax.tree import Document, Node


def endpoint_edits(document: Document, api_def: Node, old: Node, new_name: str) -> Iterator[Edit]:
    """Yield edits that make `new_name` the first endpoint, and deprecate the endpoint `old`."""
    first, *others = api_def.block.each("endpoint")
    moved = [each for each in others if each.block.text("name") == new_name]
    if any(document.whole_field(each) is not each for each in moved):
        raise RunError("cannot move an endpoint out of a [...] list", "format the file first")
    if first.block.text("name") == new_name:
        deprecation = *first.block.each("deprecated"), *first.block.each("deprecation_version")
        yield from remove_fields(document, deprecation)
    else:
        yield _insert_endpoint(document, first, new_name)
        yield from remove_fields(document, moved)
    if flag := old.block.first("deprecated"):
        yield Edit(flag.value_location(document.source), "true")
    elif not old.block.integer("deprecation_version"):
        yield _append_field(document.source, old, "deprecated: true")


def _insert_endpoint(document: Document, first: Node, name: str) -> Edit:
    """Insert an endpoint before the first one and its comments, in the same layout."""
    comments = document.comments.get(first)
    start = document.whole_field(first).start
    if comments and comments.above:
        start = min(start, comments.above[0].offset)
    before = Location(document.source, start)
    gap, field = _gap_before(before), f"name: {quoted_string(name)}"
    is_on_one_line = _is_on_one_line(first.location(document.source))
    body = f" {field} " if is_on_one_line or gap == " " else f"{gap}  {field}{gap}"
    return Edit(before, f"endpoint {{{body}}}{gap}")


def _append_field(source: Source, endpoint: Node, field: str) -> Edit:
    """Add a field after an endpoint's name, on a new line if the name has its own line."""
    name = endpoint.block.each("name")[0].location(source)
    gap = _gap_before(name)
    if gap == " " or name.end.line == endpoint.location(source).end.line:
        return Edit(name.end, f" {field}")
    return Edit(Location(source, source.line_starts[name.end.line] - 1), gap + field)


def _gap_before(location: Location) -> str:
    """Return the line break and indentation before a location, or a space if text precedes it."""
    before = location.excerpt()[0]
    return " " if before.strip() else f"\n{before}"


def _is_on_one_line(location: Location) -> bool:
    return location.line == location.end.line


def alias_edits(config: Source, settings: Settings, op: str, old: str, new: str) -> Iterator[Edit]:
    """Yield edits that keep the keyword `old`, and its own former names, working as `new`."""
    editor, path = YamlEditor(config), ("stubs", "keyword_aliases", op)
    aliases = settings.stubs.keyword_aliases.get(op, {})
    for former, current in aliases.items():
        if current == old:
            yield editor.replace_value((*path, former), new)
    if aliases.get(new) == old:  # An earlier rename is being undone.
        yield editor.replace_key((*path, new), old)
        return
    yield editor.add((*path, old), new)
    # Plain `generate` makes the site by default only while the config has no `stubs` key.
    if "docs" in settings.products and ("docs",) not in settings.locations:
        yield editor.add(["docs"], {})
