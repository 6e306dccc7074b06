import re
import sys
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from scripts.manual import PAGES, TUTORIAL, refreshed
from tests.support import ROOT, run_process


# The tutorial has a test of its own, in tests/doctest.
@pytest.mark.parametrize("page", [p for p in PAGES if p != TUTORIAL], ids=lambda page: page.name)
def test_tables_and_outputs_are_current(page, tmp_path):
    assert refreshed(page, tmp_path) == page.read_text("utf-8"), "run: make refresh-manual"


def test_the_readme_links_to_every_page_and_to_nothing_missing():
    targets = set(re.findall(r"\]\(([^)#]+)", (ROOT / "README.md").read_text("utf-8")))
    assert {ROOT / target for target in targets} >= set(PAGES[1:])
    assert [target for target in targets if not (ROOT / target).exists()] == []


class Page(HTMLParser):
    """The words of some HTML, its text outside code, and its blocks in order."""

    def __init__(self, html):
        super().__init__()
        self.text, self.prose, self.blocks, self.code_depth = "", "", [], 0
        self.feed(html)

    def handle_starttag(self, tag, _):
        self.code_depth += tag == "code"
        if tag in ("h1", "h2", "h3", "h4", "pre", "ul", "ol", "li", "table", "tr", "td"):
            self.blocks.append(tag)

    def handle_endtag(self, tag):
        self.code_depth -= tag == "code"

    def handle_data(self, data):
        self.text += data
        self.prose += " " if self.code_depth else data


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The content of each page of the built manual, as HTML."""
    folder = tmp_path_factory.mktemp("manual")
    config = ROOT / "site/mkdocs.yml"
    run_process(sys.executable, "-m", "mkdocs", "build", "--strict", "-f", config, "-d", folder)

    def content(page):
        path = folder / ("" if page.stem == "index" else page.stem) / "index.html"
        return re.search(r"(?s)<main .*?>(.*?)<(?:nav|/main)", path.read_text("utf-8"))[1]

    return {page: content(page) for page in PAGES[1:]}


@pytest.mark.parametrize("page", PAGES[1:], ids=lambda page: page.name)
def test_a_built_page_has_no_leftover_markup(page, built):
    assert re.findall(r"```|\*\*|\]\(|\||<!--|^#+ ", Page(built[page]).prose, re.MULTILINE) == []


@pytest.mark.parametrize("page", PAGES[1:], ids=lambda page: page.name)
def test_a_built_page_reads_as_on_github_and_names_its_example_files(page, built):
    # MkDocs does not follow CommonMark: it garbles a fence in a list, and `\|` in a table's code.
    source = re.sub(r"<!-- file: (\S+) -->", r"`\1`", page.read_text("utf-8"))
    expected, actual = Page(MarkdownIt().enable("table").render(source)), Page(built[page])
    assert actual.text.split() == expected.text.split()
    assert actual.blocks == expected.blocks
