"""The text edits of a rename: to an ApiDef's names and docs, and to the config's aliases."""

import re
from collections.abc import Iterator

from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Edit
from apidefgen.errors import RunError
from apidefgen.lsp.yaml_edits import YamlEditor
from apidefgen.model import ApiDef, Member
from apidefgen.source import Location, Source
from apidefgen.syntax.edits import remove_fields
from apidefgen.syntax.printer import quoted_string
from apidefgen.syntax.tree import Document, Node

_CODE_SPAN = re.compile(r"(?<!`)`([^`\n]+)`(?!`)")


def endpoint_edits(document: Document, api_def: Node, old: Node, new_name: str) -> Iterator[Edit]:
    """Yield edits that add the endpoint `new_name` before `old`, and deprecate `old`.

    So the canonical name, which is the first, changes only if it is the one being renamed.
    """
    endpoints = api_def.block.each("endpoint")
    existing = [each for each in endpoints if each.block.text("name") == new_name]
    if existing and old is not endpoints[0]:
        block = existing[0].block
        deprecation = *block.each("deprecated"), *block.each("deprecation_version")
        yield from remove_fields(document, deprecation)
    elif any(document.whole_field(each) is not each for each in existing):
        raise RunError("cannot move an endpoint out of a [...] list", "format the file first")
    else:
        yield _insert_endpoint(document, api_def, old, new_name)
        yield from remove_fields(document, existing)
    if flag := old.block.first("deprecated"):
        yield Edit(flag.value_location(document.source), "true")
    elif not old.block.integer("deprecation_version"):
        yield _append_field(document.source, old, "deprecated: true")


def _insert_endpoint(document: Document, api_def: Node, other: Node, name: str) -> Edit:
    """Insert an endpoint before another one and its comments, in the same layout."""
    field, start = f"name: {quoted_string(name)}", document.whole_field(other).start
    if any(start < each.start < other.start for each in api_def.block.each("endpoint")):
        before = Location(document.source, other.start)  # It is in the middle of a list.
        return Edit(before, f"{{ {field} }},{_gap_before(before)}")
    comments = document.comments.get(other)
    if comments and comments.above:
        start = min(start, comments.above[0].offset)
    before = Location(document.source, start)
    gap = _gap_before(before)
    is_on_one_line = _is_on_one_line(other.location(document.source))
    body = f" {field} " if is_on_one_line or gap == " " else f"{gap}  {field}{gap}"
    return Edit(before, f"endpoint {{{body}}}{gap}")


def member_edits(
    document: Document, api_def: Node, member: Member, new_name: str | None
) -> Iterator[Edit]:
    """Yield edits that set the `rename_to` of an arg or attr in an ApiDef. None removes it."""
    source, entries = document.source, api_def.block.each(member.group)
    entries = [each for each in entries if each.block.text("name") == member.name]
    written = [node for entry in entries for node in entry.block.each("rename_to")]
    if new_name is None:
        yield from remove_fields(document, written)
        return
    value = quoted_string(new_name)
    if written:
        yield Edit(written[-1].value_location(source), value)
    elif entries:
        yield _append_field(source, entries[-1], f"rename_to: {value}")
    else:  # Only `arg_order` names it.
        before = Location(source, document.whole_field(api_def.block.each("arg_order")[0]).start)
        gap, fields = _gap_before(before), (f'name: "{member.name}"', f"rename_to: {value}")
        inner = gap if gap == " " else f"{gap}  "
        yield Edit(before, f"{member.group} {{{inner}{inner.join(fields)}{gap}}}{gap}")


def docs_edits(api_def: ApiDef, old: str, new: str) -> Iterator[Edit]:
    """Yield edits that replace a name in the code spans of an ApiDef's docs, as in `old > 0`."""
    name = re.compile(rf"(?<![\w.]){re.escape(old)}(?!\w)")
    for source, start, length in (
        each.location for each in api_def.assignments if each.key.field.is_docs
    ):
        for span in _CODE_SPAN.finditer(source.text or "", start, start + length):
            # In a call or a string, the word may belong to something else.
            if set(span[1]).isdisjoint("(\"'"):
                for found in name.finditer(span.string, *span.span(1)):
                    yield Edit(Location(source, found.start(), len(old)), new)


def _append_field(source: Source, entry: Node, field: str) -> Edit:
    """Add a field after the `name` in a block, on a new line if the name has its own line."""
    name = entry.block.each("name")[0].location(source)
    gap = _gap_before(name)
    if gap == " " or name.end.line == entry.location(source).end.line:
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
