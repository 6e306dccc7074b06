"""The pages of hand-written functions and classes."""

import re
from pathlib import Path

import pytest
import sphobjinv

from apidefgen.docsite import languages
from tests import tensorflow_text
from tests.docsite.browsers import COPIED, LAYOUT_PROBLEMS, PHONE, names_found
from tests.docsite.pages import Page, broken_links, read_site, words
from tests.support import SUB, Workspace, api_def, op, read_tree, run_cli

INIT = '''
"""Tools for <b>signals."""
from .filters import Smoother, difference
from ._internal import sub as minus

__all__ = ["Smoother", "difference", "minus"]
'''
FILTERS = r'''
"""Filters over `Sub`."""
import enum
from typing_extensions import deprecated
from . import _internal

LIMIT = 3


def difference(x, /, y: float, *rest, scale=LIMIT, **options) -> float:
    r"""Subtracts, unlike `Smoother`.

    It computes :math:`x - y`. <script>alert(1)</script>

    Args:
      x: The first <value>.
      scale (int): How much.

    Returns:
      The difference.

    Raises:
      ValueError: If it cannot.
    """
    return _internal.sub(x, y)


@deprecated("Use `difference`.")
def diff(x):
    """Subtracts too.

    :param x: In Sphinx style.
    """
    return difference(x, 1)


class Base:
    """A filter.

    Attributes:
      rate: In hertz.
    """

    def __init__(self, rate):
        pass

    def reset(self, hard=False):
        """Forgets the past."""


class Smoother(Base, dict):
    """Smooths.

    Parameters
    ----------
    width : int
        In NumPy style.
    """

    def __init__(self, width, mode="same"):
        self._width = width

    def apply(self, x):
        """Applies it."""
        return _internal.sub(x, x)

    def _private(self):
        pass

    @property
    def width(self) -> int:
        """The window's width."""


class Mode(enum.Enum):
    FULL = 1
'''
SITE = Path("build/site")
CONFIG = "stubs: {modules: modules}"


@pytest.fixture(scope="module")
def site(tmp_path_factory, host):
    project = Workspace(tmp_path_factory.mktemp("hand_written"))
    project.write("modules/__init__.py", INIT)
    project.write("modules/filters.py", FILTERS)
    project.project(SUB + op("Other"), api_def("Sub", "visibility: HIDDEN"), config=CONFIG)
    run_cli("generate", "docs", "--config", project.path / "apidefgen.yaml")
    with host(project.path / SITE) as served:
        yield served


def test_a_functions_page(site):
    path = site.folder / "python/difference/index.html"
    for expected in [
        "def difference(x, /, y: float, *rest, scale=LIMIT, **options) -> float",
        "Also at tfops.filters.difference",
        "It calls the op Sub.",
        "x The first <value>.",
        "scaleint How much. The default is LIMIT.",
        "Returns The difference. Raises ValueError If it cannot.",
        "<script>alert(1)</script>",
        "Defined in filters.py:",
    ]:
        assert expected in words(path)
    page = Page.at(path)
    assert "math" in page.tags
    assert {"../../ops/sub/index.html", "../../python/Smoother/index.html"} <= set(page.links)
    assert "<script>alert" not in path.read_text("utf-8")


def test_a_classs_page(site):
    path = site.folder / "python/Smoother/index.html"
    for expected in [
        'class Smoother(width, mode="same")',
        "It inherits from tfops.filters.Base and dict.",
        "widthint In NumPy style.",
        "def apply(x) Applies it.",
        "inherited from tfops.filters.Base. def reset(hard=False) Forgets the past.",
        "A read-only property, int. The window's width.",
    ]:
        assert expected in words(path)
    assert "Parameters rate In hertz. Methods" in words(
        site.folder / "python/filters/Base/index.html"
    )
    assert "_private" not in words(path)
    assert "FULL Its value is 1." in words(site.folder / "python/filters/Mode/index.html")


def test_an_exported_op_is_public_under_its_exported_name(site):
    text = words(site.folder / "ops/sub/index.html")
    assert "from tfops import minus minus(x=..., y=...)" in text
    assert "It is called by tfops.Smoother and tfops.difference." in text
    assert "adg-hidden" not in (site.folder / "ops/sub/index.html").read_text("utf-8")
    assert "_internal" not in text


def test_indexes_list_them(site):
    root = words(site.folder / "python/index.html")
    assert "Tools for <b>signals. Classes Smoother Smooths. Functions difference Subtracts" in root
    assert "LIMIT Its value is 3." in words(site.folder / "python/filters/index.html")
    assert "tfops.filters.diff Use difference." in words(site.folder / "deprecated/index.html")
    assert "In Sphinx style." in words(site.folder / "python/filters/diff/index.html")
    alias = Page.at(site.folder / "python/filters/Smoother/index.html")
    assert alias.links == ["../../../python/Smoother/index.html"]
    assert broken_links(read_site(site.folder)) == []


def test_the_inventory_lists_them_at_anchors_that_exist(site):
    objects = sphobjinv.Inventory(site.folder / "objects.inv").objects
    roles = {each.name: each.role for each in objects}
    assert {
        "tfops.filters": "module",
        "tfops.filters.difference": "function",
        "tfops.filters.LIMIT": "data",
        "tfops.Smoother": "class",
        "tfops.Smoother.reset": "method",
        "tfops.Smoother.width": "property",
        "tfops.filters.Mode.FULL": "attribute",
    }.items() <= roles.items()
    for each in objects:
        path, _, anchor = each.uri_expanded.partition("#")
        assert anchor in ["", *Page.at(site.folder / path).ids], each.name


def test_in_a_browser(visit, site):
    page = visit(f"{site.url}/python/difference/", viewport=PHONE)
    assert page.evaluate(COPIED) == ["from tfops import difference\ndifference(..., y=...)"]
    assert page.evaluate(LAYOUT_PROBLEMS) == []
    assert names_found(page, "tfops.filters.difference")[0] == "tfops.difference"
    assert names_found(page, "LIMIT")[0] == "tfops.filters.LIMIT"
    assert names_found(page, "Smoother.apply")[0] == "tfops.Smoother.apply"


@pytest.mark.parametrize("ignores_case", [False, True])
def test_names_that_would_share_an_address_each_get_a_page(workspace, monkeypatch, ignores_case):
    monkeypatch.setattr(languages, "_FILE_NAMES_IGNORE_CASE", ignores_case)
    workspace.write("modules/text/__init__.py", "from .shape import Shape, shape\nclass Tools: ...")
    workspace.write("modules/text/shape.py", "class Shape: ...\ndef shape(): ...\ndef more(): ...")
    workspace.write("modules/text/tools.py", "def more(): ...")
    workspace.project(SUB, config=CONFIG).run("generate", "docs")
    assert "def shape()" in words(SITE / "python/text/shape/index.html")
    assert broken_links(read_site(SITE)) == []
    names = list(read_tree(SITE))
    assert (len({name.lower() for name in names}) == len(names)) == ignores_case


@pytest.mark.slow
def test_every_public_name_of_tensorflow_text_has_a_page(workspace):
    folder = tensorflow_text.installed_folder()
    if folder is None:
        pytest.skip(tensorflow_text.INSTALL)
    run_cli("generate", "docs", "--config", tensorflow_text.build_project(workspace.path))
    listed = (folder / "__init__.py").read_text("utf-8").partition("_allowed_symbols = [")[2]
    names = re.findall(r'"(\w+)"', listed.partition("]")[0])
    assert len(names) > 60
    assert [name for name in names if not (SITE / "python" / name / "index.html").exists()] == []
    assert broken_links(read_site(SITE)) == []
