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
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    config = ROOT / "site/mkdocs.yml"
    run_process(sys.executable, "-m", "mkdocs", "build", "--strict", "-f", config, "-d", folder)
    return folder


def read_page(site, name):
    return (site / ("" if name == "index" else name) / "index.html").read_text("utf-8")


def built(site, page):
    return Page(re.search(r"(?s)<main .*?>(.*?)<(?:nav|/main)", read_page(site, page.stem))[1])


@pytest.mark.parametrize("page", PAGES[1:], ids=lambda page: page.name)
def test_a_built_page_has_no_leftover_markup(page, site):
    assert re.findall(r"```|\*\*|\]\(|\||<!--|^#+ ", built(site, page).prose, re.MULTILINE) == []


@pytest.mark.parametrize("page", PAGES[1:], ids=lambda page: page.name)
def test_a_built_page_reads_as_on_github_and_names_its_example_files(page, site):
    # MkDocs does not follow CommonMark: it garbles a fence in a list, and `\|` in a table's code.
    source = re.sub(r"<!-- file: (\S+) -->", r"`\1`", page.read_text("utf-8"))
    expected, actual = Page(MarkdownIt().enable("table").render(source)), built(site, page)
    assert actual.text.split() == expected.text.split()
    assert actual.blocks == expected.blocks


def test_the_navigation_has_distinct_groups_and_uses_the_titles_of_the_pages(site):
    navigation = re.search(r'(?s)<nav class="site-nav".*?</nav>', read_page(site, "index"))[0]
    groups = re.findall("<span>(.*?)</span>", navigation)
    assert groups == ["Tutorials", "Guides", "Reference", "Example site"]
    titles = {page.read_text("utf-8").splitlines()[0].removeprefix("# ") for page in PAGES[1:]}
    assert titles <= set(re.findall("<a .*?>(.*?)</a>", navigation))


def test_the_list_of_commands_cuts_no_summary_short(workspace):
    commands = workspace.run("--help").stdout.partition("Commands:")[2]
    assert "review" in commands
    assert "..." not in commands
