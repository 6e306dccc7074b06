"""MkDocs hooks for this manual. Sites that apidefgen generates do not use them."""

import re

from mkdocs.plugins import event_priority
from mkdocs.structure.nav import Navigation

from apidefgen.changes.kinds import KINDS
from apidefgen.rules import RULES

_FILE_MARKER = re.compile(r"<!-- file: (\S+) -->")
# The generated tables are matched only so that they are skipped.
_ROW = re.compile(r"<!-- table: .*?<!-- end -->|<tr>(?=\s*<td[^>]*><code>([\w-]+)<)", re.DOTALL)


@event_priority(50)  # Before the plugin adds the page to the search.
def on_page_content(html: str, **_: object) -> str:
    """Turn each example's `<!-- file: PATH -->` comment into a caption that shows the path.

    Also mark the rows that only mention a rule. The plugin takes a plain row for the definition
    of the name that it starts with, and a rule is defined in a generated table.
    """

    def marked(row: re.Match[str]) -> str:
        return '<tr class="mention">' if row[1] in RULES or row[1] in KINDS else row[0]

    return _FILE_MARKER.sub(r'<p class="file-name">\1</p>', _ROW.sub(marked, html))


def on_nav(nav: Navigation, **_: object) -> None:
    """Rename the section that the apidefgen plugin adds, as the manual has its own "Reference"."""
    nav.items[-1].title = "Example site"
