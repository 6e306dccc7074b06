"""Migrating code that uses hand-written modules and layers."""

import json

import pytest

from apidefgen.migrate.plan_file import read_plan
from tests.migrate.library import migrated
from tests.migrate.running import installed
from tests.support import SUB, Workspace, run_cli

LAYER = "class Blend:\n {}\n def call(self, x, {}): ...\n"
CONFIG = "stubs: {modules: modules}\npython: {renamed_parameters: {tfops.signals.tile: {n: times}}}"
VERSIONS = {
    "old": {
        "wrappers.py": "__all__ = ['moved']\ndef moved(): return 1",
        "extra.py": "def kept(): return 1",
        "layers.py": LAYER.format("SIZE = 1", "w=1, mode=0"),
        "signals.py": "def adjust(x, scale=1.0, **options): return x * scale\n"
        "def read(path): return open(path)\n"
        "def load(x, verbose=False): return x\n"
        "def pool(x, dim=None): return x, dim\n"
        "def tile(x, n=1): return x * n",
    },
    "new": {
        "extra.py": "def kept(): return 1\ndef moved(): return 1",
        "layers.py": LAYER.format("", "weight=1, mode=0"),
        "signals.py": "def adjust(x, offset=0.0, **options): return x + offset\n"
        "def read(data): return data\n"
        "def load(x, delete=False): return None if delete else x\n"
        "def pool(x, mask=None, axis=None): return x, axis\n"
        "def tile(x, times=1): return [x] * times",
    },
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("versions"))
    for version, modules in VERSIONS.items():
        workspace.project(SUB, config=CONFIG, at=version)
        for name, text in modules.items():
            workspace.write(f"{version}/modules/{name}", text)
    workspace.project(SUB, config="package: acme\nstubs: {modules: ../new/modules}", at="acme")
    return workspace.path


def plan_for(folder, version):
    flags = "--config", folder / version / "apidefgen.yaml", "--base-dir", folder / "old"
    run_cli("migrate", *flags, "--save-plan", folder / "plan.json")
    return read_plan(folder / "plan.json")


@pytest.mark.parametrize(("version", "package"), [("new", "tfops"), ("acme", "acme")])
@pytest.mark.parametrize(
    "code",
    [
        "import tfops\nresult = tfops.moved()",
        "import tfops as t\nextra = 2\nresult = t.moved()",
        "from tfops import *\nresult = moved()",
        "import tfops.extra\nx: 'tfops.Tensor'\nresult = tfops.extra.kept()",
        "import tfops.extra\nacme = extra = 2\nresult = tfops.extra.kept()",
    ],
)
def test_a_module_that_the_package_does_not_import_is_imported(
    folder, tmp_path, version, package, code
):
    plan = plan_for(folder, version)
    after, findings = migrated(code, plan)
    assert findings == []
    assert migrated(after, plan) == (after, [])
    variables = {}
    with installed(tmp_path, package, "--config", folder / version / "apidefgen.yaml"):
        exec(after, variables)
    assert variables["result"] == 1


@pytest.mark.parametrize(
    ("use", "rules"),
    [
        ("layer(x, w=2)", ["changed-result"]),
        ("layer(x, **options)", ["unknown-arguments"]),
        ("layer(x, weight=2)", []),
        ("layer(x, 2, mode=1)", []),
        ("layer(x, training=True)", []),
        ("Blend.SIZE", ["removed-name"]),
    ],
)
def test_a_use_of_a_changed_layer_is_reported(folder, use, rules):
    code = f"from tfops.layers import Blend\nlayer = Blend()\n{use}\n"
    after, findings = migrated(code, plan_for(folder, "new"))
    assert (after, [rule for _, rule in findings]) == (code, rules)


@pytest.mark.parametrize(
    ("call", "rules"),
    [
        ("adjust(x, scale=2)", ["unsupported-argument"]),
        ("adjust(x, 2)", ["unsupported-argument"]),
        ("adjust(x)", ["missing-argument"]),
        ("adjust(x, offset=2)", []),
        ("read(path=x)", ["unsupported-argument"]),
        ("read(data=x)", []),
        ("load(x, verbose=True)", ["unsupported-argument"]),
        ("load(x)", []),
    ],
)
def test_a_renamed_parameter_is_not_guessed(folder, call, rules):
    code = f"from tfops import signals\nsignals.{call}\n"
    after, findings = migrated(code, plan_for(folder, "new"))
    assert (after, [rule for _, rule in findings]) == (code, rules)


def test_a_parameter_is_renamed_if_the_body_or_the_config_shows_it(folder):
    code = "from tfops.signals import pool, tile\npool(x, {}=3), tile(x, {}=2)\n"
    after = code.format("axis", "times")
    assert migrated(code.format("dim", "n"), plan_for(folder, "new")) == (after, [])


def test_review_does_not_promise_to_migrate_such_a_parameter(folder):
    flags = "--config", folder / "new/apidefgen.yaml", "--base-dir", folder / "old"
    findings = json.loads(run_cli("review", *flags, "--format=json", code=1).stdout)["findings"]
    promised = {each["op"] for each in findings if each["migratable"]}
    moved = "tfops"  # The finding for a name that is gone is about the package.
    assert promised == {
        moved,
        "tfops.layers.Blend.call",
        "tfops.signals.pool",
        "tfops.signals.tile",
    }
