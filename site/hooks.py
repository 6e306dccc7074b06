"""MkDocs hooks for this manual. Sites that apidefgen generates do not use them."""

import re

from mkdocs.structure.nav import Navigation

_FILE_MARKER = re.compile(r"<!-- file: (\S+) -->")


def on_page_content(html: str, **_: object) -> str:
    """Turn each example's `<!-- file: PATH -->` comment into a caption that shows the path."""
    return _FILE_MARKER.sub(r'<p class="file-name">\1</p>', html)


def on_nav(nav: Navigation, **_: object) -> None:
    """Rename the section that the apidefgen plugin adds, as the manual has its own "Reference"."""
    nav.items[-1].title = "Example site"
