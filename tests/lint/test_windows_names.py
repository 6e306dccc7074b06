"""Lint warns exactly when `generate` would write a path that Windows cannot check out."""

from pathlib import Path

import pytest

from tests.support import api_def, op


@pytest.mark.parametrize(
    ("name", "endpoint", "config", "reserved"),
    [
        ("Con", "Other", "", "con"),
        ("Read", "aux.Read", "", "aux"),
        ("Read", "io.Nul", "", "nul"),
        ("IO>Read", "IO>Read", "prefixes: {IO: io.aux}", "aux"),
        ("Read", "Read", "package: acme.prn", "prn"),
        ("Con>Read", "Con>Read", "", None),
        ("Concat", "auxiliary.Com10", "", None),
    ],
)
def test_a_reserved_name_is_reported(workspace, name, endpoint, config, reserved):
    layer = api_def(name, f'endpoint {{ name: "{endpoint}" }}')
    workspace.project(op(name, extra='summary: "A."'), layer, config=config).run("generate")
    stems = {path.name.partition(".")[0].lower() for path in Path("build").rglob("*")}
    assert stems & {"aux", "con", "nul", "prn"} == {reserved} - {None}
    found = [each for each in workspace.findings("lint") if each["rule"] == "windows-reserved-name"]
    assert {each["subject"] for each in found} == {reserved} - {None}
