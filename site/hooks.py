"""MkDocs hooks for this manual. Sites that apidefgen generates do not use them."""

import re

_FILE_MARKER = re.compile(r"<!-- file: (\S+) -->")


def on_page_content(html: str, **_: object) -> str:
    """Turn each example's `<!-- file: PATH -->` comment into a caption that shows the path."""
    return _FILE_MARKER.sub(r'<p class="file-name">\1</p>', html)
