"""The table of built-in runtimes, against whichever TensorFlow is installed."""

import json
import platform
import subprocess
import sys

import pytest

from apidefgen.extract import child
from apidefgen.usage.runtimes import table
from scripts import extract_runtimes
from scripts.runtime_wheels import OP_PACKAGES, RELEASES
from tests.support import ROOT


def entries_of(runtime_table, release):
    """Return a release's facts, and the signature and kernels of each of its ops."""
    index = [each.name for each in runtime_table.release].index(release)
    return runtime_table.release[index], {
        (op.name, field): variant.content
        for op in runtime_table.op
        for field in ("signature", "kernels")
        for variant in getattr(op, field)
        if index in variant.releases
    }


def test_it_has_every_release_and_package_in_at_most_a_megabyte():
    assert list(table.releases()) == RELEASES
    assert [each.name for each in table.read_table().package] == [it.name for it in OP_PACKAGES]
    assert table.TABLE_FILE.stat().st_size <= 10**6


@pytest.mark.slow
@pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"),
    reason="other builds have other kernels",
)
def test_it_equals_the_installed_tensorflow(tmp_path):
    subprocess.run([sys.executable, child.__file__, tmp_path, "binary"], check=True)
    subprocess.run([sys.executable, ROOT / "scripts/runtime_probe.py", tmp_path], check=True)
    release = table.minor_release(json.loads((tmp_path / "status").read_text())["version"])
    assert release in RELEASES, "add the new release with scripts/extract_runtimes.py"
    facts, entries = entries_of(extract_runtimes.build_table({release: tmp_path}), release)
    stored_facts, stored_entries = entries_of(table.read_table(), release)
    assert stored_facts == facts
    keys = entries.keys() | stored_entries.keys()
    assert sorted(key for key in keys if entries.get(key) != stored_entries.get(key)) == []
