"""The hooks, run by pre-commit itself from the manual's own config."""

import os
import re
import sys
from pathlib import Path

import pytest
import yaml

from tests.support import ROOT, SUB, Workspace, api_def, op, run_process

UNTIDY = 'op { graph_op_name: "Sub" summary: "Subtracts." }\n'
TIDY = api_def("Sub", 'summary: "Subtracts."')


@pytest.fixture(scope="module")
def hook_config(tmp_path_factory):
    """The manual's config, for a copy of our hooks that runs this apidefgen and installs none."""
    hooks = Workspace(tmp_path_factory.mktemp("hooks"))
    manifest = (ROOT / ".pre-commit-hooks.yaml").read_text()
    hooks.write(".pre-commit-hooks.yaml", manifest.replace("language: python", "language: system"))
    page = (ROOT / "docs/ci.md").read_text("utf-8")
    config = re.search(r"```yaml\n(repos:.*?)```", page, re.DOTALL)[1]
    hooks.commit()
    path = hooks.write("config.yaml", re.sub(r"https://\S+", str(hooks.path), config))
    assert "WARNING" not in pre_commit("autoupdate", "--config", path, cwd=hooks.path)
    return path.read_text()


@pytest.fixture
def repository(workspace, hook_config):
    workspace.write(".pre-commit-config.yaml", hook_config)
    workspace.commit()
    return workspace


def pre_commit(*arguments, code=0, cwd=None):
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PRE_COMMIT_HOME": str(Path(cwd or ".").resolve() / ".git/pre-commit"),
    }
    command = sys.executable, "-m", "pre_commit", *arguments
    return run_process(*command, env=environment, code=code, cwd=cwd).stdout


def test_a_commit_that_only_deletes_an_api_def_is_linted(repository):
    repository.project(SUB + op("Other"), TIDY, config="lint:\n  complete_layers: [layer0]")
    repository.write("layer0/api_def_Other.pbtxt", api_def("Other"))
    repository.commit()
    # The file stays on the disk, but it is no part of the commit.
    repository.git("rm", "--cached", "layer0/api_def_Other.pbtxt")
    output = pre_commit("run", code=1)
    assert "[missing-api-def]" in output
    assert "Skipped" not in output
    assert "WARNING" not in output


def test_fmt_rewrites_only_the_api_defs_of_the_commit(repository):
    repository.project(SUB, UNTIDY, UNTIDY, at="my ops").commit()
    staged = repository.write("my ops/layer1/defs.pbtxt", f"{UNTIDY}\n")
    graph = repository.write("graph.pbtxt", 'node { name: "a" }')
    repository.git("add", ".")
    untracked = repository.write("my ops/layer0/draft.pbtxt", UNTIDY)
    assert "1 file reformatted, 0 unchanged" in pre_commit("run", "apidefgen-fmt", code=1)
    assert staged.read_text() == TIDY
    assert untracked.read_text() == Path("my ops/layer0/defs.pbtxt").read_text() == UNTIDY
    assert graph.read_text() == 'node { name: "a" }'


def test_every_project_is_linted_unless_args_choose_one(repository, hook_config):
    repository.project(SUB, api_def("Sub", "first: 1"), at="a")
    repository.project(SUB, TIDY, at="b")
    repository.project(SUB, api_def("Sub", "second: 1"), at="c/d").commit()
    output = pre_commit("run", "apidefgen-lint", code=1)
    assert re.findall(r"unknown field '(\w+)'", output) == ["first", "second"]

    config = yaml.safe_load(hook_config)
    for each in config["repos"][0]["hooks"]:
        each["args"] = ["--config", "b/apidefgen.yaml"]
    repository.write(".pre-commit-config.yaml", yaml.dump(config))
    repository.commit()
    assert pre_commit("run", "--all-files").count("Passed") == 2


def test_a_repository_without_a_project_fails_with_the_cause(repository):
    assert "git tracks no apidefgen.yaml" in repository.run("hook", "lint", code=2).stderr


def test_the_hooks_do_not_run_for_other_hook_types(repository):
    repository.project(SUB, "op {").commit()
    assert "apidefgen" not in pre_commit("run", "--hook-stage", "post-checkout")


def test_fmt_checks_the_layers_of_targets(repository):
    repository.project(SUB, TIDY, config="targets: {cpp: {layers: [layer0, cpp]}}")
    repository.write("cpp/defs.pbtxt", "op {")
    repository.commit()
    assert "cpp/defs.pbtxt:1" in repository.run("hook", "fmt", "cpp/defs.pbtxt", code=1).stderr
