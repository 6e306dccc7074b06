"""Adds the pages of a MkDocs site to the reference's search."""

import re
from collections.abc import Iterator

from apidefgen.docsite.search_index import SearchEntry, plain_text

_HEADING = re.compile(r'<h[1-6] id="([^"]+)"[^>]*>(.*?)</h[1-6]>', re.DOTALL)
# A row that starts with a name in code defines that name: a rule, an option or a key.
_DEFINING_ROW = re.compile(r"<tr>(\s*<td[^>]*><code>([\w.-]{2,80})</code>)")
_ANCHORED_ROW = re.compile(r'<tr id="([^"]+)">\s*<td[^>]*>(.*?)</td>(.*?)</tr>', re.DOTALL)
_ANCHOR = re.compile(r'<\w+ id="([^"]+)"')


def anchors_in(html: str) -> set[str]:
    """Return the ids of the elements in some HTML."""
    return set(_ANCHOR.findall(html))


def with_row_anchors(html: str) -> str:
    """Add an anchor to each table row that defines a name."""
    taken = anchors_in(html)

    def anchored(row: re.Match[str]) -> str:
        if row[2] in taken:
            return row[0]
        taken.add(row[2])
        return f'<tr id="{row[2]}">{row[1]}'

    return _DEFINING_ROW.sub(anchored, html)


def section_entries(html: str, url: str, page_title: str) -> Iterator[SearchEntry]:
    """Yield a search entry for each heading of a page, and for each table row with an anchor."""
    _, *parts = _HEADING.split(_ANCHORED_ROW.sub("", html))
    sections = zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    for anchor, title, body in (*sections, *_ANCHORED_ROW.findall(html)):
        text = plain_text(body)
        name = plain_text(title).removesuffix("¶")
        yield SearchEntry("section", name, f"{url}#{anchor}", page_title, summary=text)
