"""The Action's own step, run as a runner would, with a stand-in for `gh`."""

import json
import os
import re
import sys
from pathlib import Path

import pytest
import yaml

from tests.support import ROOT, SUB, api_def, run_process

# Keeps a pull request's comments in a file. It knows the three calls that the script makes.
GH = """
import json, os, re, sys
from pathlib import Path

store, arguments = Path(os.environ["COMMENTS"]), " ".join(sys.argv[1:])
comments = json.loads(store.read_text())
if "--method" not in arguments:
    assert "--paginate repos/owner/name/issues/7/comments " in arguments
    marker = re.search(r'startswith\\("(.*)"\\)', arguments)[1]
    for number, body in enumerate(comments):
        if body.startswith(marker):
            print(number)
elif os.environ["GH_TOKEN"] == "read-only":
    sys.exit("gh: Resource not accessible by integration (HTTP 403)")
elif edit := re.search(r"PATCH repos/owner/name/issues/comments/(\\d+) --field body=@-", arguments):
    comments[int(edit[1])] = sys.stdin.read()
else:
    assert "POST repos/owner/name/issues/7/comments --field body=@-" in arguments
    comments.append(sys.stdin.read())
store.write_text(json.dumps(comments))
"""


class Runner:
    def __init__(self, folder):
        self.folder, self.summary, self.store = folder, folder / "summary", folder / "comments"
        self.store.write_text(json.dumps(["Looks good."]))
        tools = folder / "apidefgen/bin"
        tools.mkdir(parents=True)
        (tools / "apidefgen").symlink_to(Path(sys.executable).with_name("apidefgen"))
        (tools / "gh").write_text(f"#!{sys.executable}{GH}")
        (tools / "gh").chmod(0o755)

    def run(self, code, **inputs):
        action = yaml.safe_load((ROOT / "action.yml").read_text())
        inputs = {name: each["default"] for name, each in action["inputs"].items()} | inputs
        context = {f"inputs.{name}": value for name, value in inputs.items()}
        context["github.event.pull_request.number"] = "7"
        step = action["runs"]["steps"][-1]
        environment = {
            **os.environ,
            **{
                key: context[re.fullmatch(r"\${{ (.*) }}", value)[1]]
                for key, value in step["env"].items()
            },
            "RUNNER_TEMP": str(self.folder),
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_REPOSITORY": "owner/name",
            "GITHUB_STEP_SUMMARY": str(self.summary),
            "COMMENTS": str(self.store),
        }
        self.summary.write_text("")
        return run_process("bash", "-eo", "pipefail", "-c", step["run"], env=environment, code=code)

    @property
    def comments(self):
        return json.loads(self.store.read_text())


@pytest.fixture
def runner(workspace, tmp_path_factory):
    workspace.project(SUB, "").commit()
    workspace.write("layer0/defs.pbtxt", api_def("Sub", "visibility: HIDDEN"))
    workspace.commit()
    return Runner(tmp_path_factory.mktemp("runner"))


def test_a_break_fails_with_a_summary_and_annotations(runner):
    assert runner.run(1).stdout.startswith("::error file=layer0/defs.pbtxt,line=3")
    assert runner.summary.read_text().startswith("## This change breaks the API")
    assert runner.comments == ["Looks good."]
    runner.run(0, **{"fail-on": "never", "config": "apidefgen.yaml"})


def test_one_comment_is_kept_up_to_date(runner, workspace):
    runner.run(1, comment="true")
    assert "breaks the API" in runner.comments[1]
    workspace.write("layer0/defs.pbtxt", "")
    runner.run(0, comment="true")
    theirs, ours = runner.comments
    assert (theirs, "No changes" in ours) == ("Looks good.", True)


def test_a_fork_gets_all_but_the_comment(runner):
    assert "not posted" in runner.run(1, comment="true", token="read-only").stdout
    assert "breaks the API" in runner.summary.read_text()
    runner.run(0, comment="true", token="read-only", base="HEAD")


def test_a_missing_base_is_no_pass(runner):
    runner.run(2, base="$(touch injected)", comment="true")
    assert "could not review" in runner.summary.read_text()
    assert not Path("injected").exists()
