"""After an edit, the site that reuses pages equals one that is rendered from nothing."""

import pytest

from apidefgen.changes.history import load_histories
from apidefgen.docsite.standalone import render_site
from apidefgen.project.loading import load_what_exists, read_settings
from tests.support import SUB, api_def, op

OPS = SUB + op("Other", "x: float", "y: float")
NAME = 'endpoint { name: "math.minus" } summary: "Subtracts `x`."'
CONFIG = """
ops: ops.pbtxt
layers: [api]
stubs: {}
targets: {cpp: {layers: [api, cpp]}}
releases: [{name: "1.0", ops: first.pbtxt}]
"""
#: The file, the new fields of `Sub`, and whether the other op's page can be reused.
EDITS = {
    "description": ("api", f'{NAME} description: "Unlike `Other`."', True),
    "summary": ("api", NAME.replace("Subtracts", "Takes away"), True),
    "parameter": ("api", f'{NAME} in_arg {{ name: "x" rename_to: "a" }}', True),
    "another language": ("cpp", 'summary: "In C++."', True),
    "endpoint": ("api", NAME.replace("minus", "less"), False),
    "visibility": ("cpp", "visibility: SKIP", False),
    "deprecation": ("api", f'{NAME} deprecation_message: "Use `Other`."', False),
}


@pytest.mark.parametrize("edit", EDITS)
def test_reused_pages_are_up_to_date(workspace, edit):
    layer, fields, is_reused = EDITS[edit]
    for name, text in {
        "apidefgen.yaml": CONFIG,
        "ops.pbtxt": OPS,
        "first.pbtxt": SUB,
        "api/other.pbtxt": api_def("Other", 'description: "See `math.minus` and `Sub`."'),
        "api/sub.pbtxt": api_def("Sub", NAME),
        "cpp/sub.pbtxt": api_def("Sub"),
    }.items():
        workspace.write(name, text)
    settings = read_settings(workspace.path / "apidefgen.yaml")
    old = load_what_exists(settings)
    old_files = render_site(old, histories=load_histories(old))

    workspace.write(f"{layer}/sub.pbtxt", api_def("Sub", fields))
    new = load_what_exists(settings, previous=old)
    histories = load_histories(new)
    files = render_site(new, histories=histories, previous=(old, old_files))
    assert files != old_files
    assert files == render_site(new, histories=histories)
    assert (files["ops/other/index.html"] is old_files["ops/other/index.html"]) == is_reused
