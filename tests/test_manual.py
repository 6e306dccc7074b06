import re

import pytest

from scripts.manual import PAGES, TUTORIAL, refreshed
from tests.support import ROOT


# The tutorial has a test of its own, in tests/doctest.
@pytest.mark.parametrize("page", [p for p in PAGES if p != TUTORIAL], ids=lambda page: page.name)
def test_tables_and_outputs_are_current(page, tmp_path):
    assert refreshed(page, tmp_path) == page.read_text("utf-8"), "run: make refresh-manual"


def test_the_readme_links_to_every_page_and_to_nothing_missing():
    targets = set(re.findall(r"\]\(([^)#]+)", (ROOT / "README.md").read_text("utf-8")))
    assert {ROOT / target for target in targets} >= set(PAGES[1:])
    assert [target for target in targets if not (ROOT / target).exists()] == []
