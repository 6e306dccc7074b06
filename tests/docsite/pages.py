"""Parses built sites."""

from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.ids, self.links, self.resources, self.attributes = [], [], [], [], []
        #: All the text, and the part of it that is neither code nor folded away.
        self.text = self.prose = ""
        self._verbatim_depth = 0
        self.feed(html)

    @classmethod
    def at(cls, path):
        return cls(Path(path).read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes += attrs
        self._verbatim_depth += tag in ("code", "details")
        for name, value in attrs:
            if name == "id":
                self.ids.append(value)
            elif name in ("href", "src"):
                (self.links if tag == "a" else self.resources).append(value)

    def handle_endtag(self, tag):
        self._verbatim_depth -= tag in ("code", "details")

    def handle_data(self, data):
        self.text += data
        self.prose += " " if self._verbatim_depth else data


def words(path):
    return " ".join(Page.at(path).text.split())


def read_site(folder):
    return {path.resolve(): Page.at(path) for path in Path(folder).rglob("*.html")}


def broken_links(pages):
    """Return the links that lead nowhere, and whatever a page would load from another host."""
    broken = []
    for path, page in pages.items():
        # The links of 404.html are relative to the missing address.
        for link in {*page.resources, *(page.links if path.name != "404.html" else ())}:
            url = urlsplit(link)
            if url.scheme or url.netloc:
                broken += [(path, link)] if link in page.resources else []
                continue
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            target = target / "index.html" if target.is_dir() else target
            if not target.is_file() or (url.fragment and url.fragment not in pages[target].ids):
                broken.append((path, link))
    return broken
