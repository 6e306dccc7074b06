"""A project whose ops are read from C++, and whose Python package is read in place."""

from pathlib import Path

import pytest
from pygls.uris import to_fs_path

from tests.lsp.editor import text_in
from tests.support import api_def

pytestmark = pytest.mark.asyncio(loop_scope="module")

TWIST = """#include "common/attrs.h"

REGISTER_OP("Twist")
    .Input("x: float")
    .Attr(TURNS)
    .Doc("Twists.");
"""
HEADER = '#define TURNS "turns: int"\n'
TURNS = api_def("Twist", 'attr { name: "tu|rns" rename_to: "count" }')


@pytest.fixture
def library(project):
    def configure(config="op_sources: cc"):
        project.write("cc/twist.cc", TWIST)
        project.write("common/attrs.h", HEADER)
        project.write("layer0/defs.pbtxt", "")
        project.write("apidefgen.yaml", f"layers: [layer0, layer1]\n{config}\n")
        project.commit()
        return project

    return configure


async def test_go_to_definition_points_at_the_cpp_line(library, open_file):
    library()
    buffer = open_file("", "layer1/defs.pbtxt")
    for text, line, shown in [
        (api_def("Tw|ist"), 2, "Twist"),
        (api_def("Twist", 'in_arg { name: "|x" }'), 3, "x"),
    ]:
        found = await buffer.type(text).definition()
        assert Path(to_fs_path(found.uri)) == Path("cc/twist.cc").resolve()
        assert found.range.start.line == line
        assert shown in text_in(TWIST, found.range)


@pytest.mark.parametrize("entry", ["cc", "cc/twist.cc", "cc/*.cc"])
async def test_saved_sources_and_headers_are_followed(library, open_file, entry):
    project = library(f"op_sources: {entry}")
    buffer = open_file(TURNS, "layer1/defs.pbtxt")
    assert await buffer.rules() == []
    project.write("common/attrs.h", HEADER.replace("turns", "steps"))
    await buffer.until_rules_are(["unknown-arg"])
    project.write("cc/twist.cc", TWIST.replace("TURNS", '"turns: int"'))
    await buffer.until_rules_are([])
    project.write("cc/twist.cc", TWIST.replace("float", "flaot"))
    await buffer.until_rules_are(["invalid-op"], "cc/twist.cc")


async def test_a_new_source_file_is_read(library, open_file):
    project = library()
    buffer = open_file(api_def("Spin"), "layer1/defs.pbtxt")
    assert await buffer.rules() == ["unknown-op"]
    project.write("cc/more/spin.cc", TWIST.replace('"Twist"', '"Spin"'))
    await buffer.until_rules_are([])


async def test_the_unsaved_text_of_a_header_counts(library, open_file):
    library()
    buffer = open_file(TURNS, "layer1/defs.pbtxt")
    assert await buffer.rules() == []
    open_file(HEADER.replace("turns", "steps"), "common/attrs.h")
    assert await buffer.rules() == ["unknown-arg"]


async def test_the_librarys_own_package_is_followed(library, open_file):
    project = library("op_sources: cc\npackage: acme\npython: {source: acme}")
    module = project.write("acme/__init__.py", "")
    config = open_file(Path("apidefgen.yaml").read_text(), "apidefgen.yaml")
    assert await config.findings() == []
    project.write(module, "def (")
    await config.until_rules_are(["invalid-module"], module)
    project.write(module, "")
    await config.until_rules_are([], module)
