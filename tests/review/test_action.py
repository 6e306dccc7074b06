"""The Action's steps and the manual's GitLab job, run as their hosts would, with a stub of `gh`."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from tests.support import ROOT, SUB, api_def, op, run_process

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
HIDE_SUB = api_def("Sub", "visibility: HIDDEN")
BREAKS = "## This change breaks the API"

# Keeps a pull request's comments in a file. It knows the four calls that the script makes, and
# chooses a host and a token as `gh help environment` describes.
GH = """
import json, os, re, sys
from pathlib import Path

host = os.environ.get("GH_HOST", "github.com")
is_cloud = host == "github.com" or host.endswith(".ghe.com")
token = os.environ["GH_TOKEN" if is_cloud else "GH_ENTERPRISE_TOKEN"]
assert os.environ["GITHUB_SERVER_URL"] == f"https://{host}"

store, arguments = Path(os.environ["COMMENTS"]), " ".join(sys.argv[1:])
comments = json.loads(store.read_text())
login = "someone" if token == "personal" else "github-actions[bot]"
if arguments.startswith("api graphql "):
    assert arguments.endswith("query={viewer{login}} --jq .data.viewer.login")
    print(login)
elif "--method" not in arguments:
    assert "--paginate repos/owner/name/issues/7/comments " in arguments
    marker = re.search(r'startswith\\("(.*)"\\)', arguments)[1]
    wanted = re.search(r'user.login == "(.*?)" and', arguments)[1]
    for number, (author, body) in enumerate(comments):
        if author == wanted and body.startswith(marker):
            print(number)
elif token == "read-only":
    sys.exit("gh: Resource not accessible by integration (HTTP 403)")
elif edit := re.search(r"PATCH repos/owner/name/issues/comments/(\\d+) --field body=@-", arguments):
    comments[int(edit[1])][1] = sys.stdin.read()
else:
    assert "POST repos/owner/name/issues/7/comments --field body=@-" in arguments
    comments.append([login, sys.stdin.read()])
store.write_text(json.dumps(comments))
"""
# Notes each run, and the token if it was given one.
APIDEFGEN = f"""#!/bin/sh
echo "run$REVIEW_TOKEN$GH_TOKEN" >> "$RUNNER_TEMP/runs"
exec '{Path(sys.executable).with_name("apidefgen")}' "$@"
"""


def write_program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


class Runner:
    def __init__(self, folder):
        self.folder, self.store = folder, folder / "comments"
        self.store.write_text(json.dumps([["someone", "Looks good."]]))
        write_program(folder / "apidefgen/bin/apidefgen", APIDEFGEN)
        write_program(folder / "tools/gh", f"#!{sys.executable}{GH}")
        #: The fields of `github.event`, by their dotted names.
        self.event = {"repository.default_branch": "main"}
        self.environment = {
            **os.environ,
            "PATH": f"{folder / 'tools'}{os.pathsep}{os.environ['PATH']}",
            "RUNNER_TEMP": str(folder),
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_SERVER_URL": "https://github.com",
            "GITHUB_REPOSITORY": "owner/name",
            "GITHUB_STEP_SUMMARY": str(folder / "summary"),
            "COMMENTS": str(self.store),
        }

    def on(self, ref, event):
        self.environment["GITHUB_REF"] = ref
        self.event = {"repository.default_branch": "main", **event}
        return self

    def on_pull_request(self, base, head):
        fields = {"number": "7", "base.sha": base, "head.sha": head}
        return self.on("refs/pull/7/merge", {f"pull_request.{k}": v for k, v in fields.items()})

    def run(self, code, *, step=-1, cwd=None, **inputs):
        defaults = {name: each["default"] for name, each in ACTION["inputs"].items()}
        inputs = defaults | {name.replace("_", "-"): value for name, value in inputs.items()}
        context = {f"inputs.{name}": value for name, value in inputs.items()}
        context |= {f"github.event.{name}": value for name, value in self.event.items()}
        step = ACTION["runs"]["steps"][step]
        environment = self.environment | {
            key: context.get(re.fullmatch(r"\${{ (.*) }}", value)[1], "")
            for key, value in step.get("env", {}).items()
        }
        (self.folder / "summary").write_text("")
        command = "bash", "-eo", "pipefail", "-c", step["run"]
        return run_process(*command, env=environment, cwd=cwd, code=code)

    @property
    def summary(self):
        return (self.folder / "summary").read_text()

    @property
    def comments(self):
        return [body for _, body in json.loads(self.store.read_text())]


class History:
    """A branch whose first commit breaks the API and whose second is harmless."""

    def __init__(self, workspace):
        self.base = workspace.project(SUB + op("Other"), "").commit()
        workspace.git("update-ref", "refs/remotes/origin/main", self.base)
        workspace.git("switch", "--quiet", "--create", "feature")
        workspace.write("layer0/defs.pbtxt", HIDE_SUB)
        self.breaking = workspace.commit()
        self.head = workspace.commit()
        self.workspace = workspace

    def merge_into(self, target):
        """Checks out the merge commit that a host makes for the branch."""
        self.workspace.git("switch", "--quiet", "--detach", target)
        self.workspace.git("merge", "--quiet", "--no-ff", "--no-edit", "--no-gpg-sign", "feature")

    def break_other_on_main(self):
        self.workspace.git("switch", "--quiet", "main")
        self.workspace.write("layer0/other.pbtxt", api_def("Other", "visibility: HIDDEN"))
        return self.workspace.commit()


@pytest.fixture
def history(workspace):
    return History(workspace)


@pytest.fixture
def runner(history, tmp_path_factory):
    history.merge_into("main")
    return Runner(tmp_path_factory.mktemp("runner")).on_pull_request(history.base, history.head)


def test_a_break_fails_with_a_summary_and_annotations(runner):
    assert runner.run(1).stdout.startswith("::error file=layer0/defs.pbtxt,line=3")
    assert runner.summary.startswith(BREAKS)
    assert runner.comments == ["Looks good."]
    runner.run(0, fail_on="never", config="apidefgen.yaml")


def test_one_run_without_the_token_gives_every_format(runner):
    runner.run(1, comment="true")
    assert BREAKS in runner.comments[1]
    assert (runner.folder / "runs").read_text() == "run\n"


def test_one_comment_is_kept_up_to_date_from_any_folder(runner, workspace, tmp_path_factory):
    runner.run(1, comment="true")
    moved = shutil.copytree(workspace.path, tmp_path_factory.mktemp("other_runner") / "work")
    (moved / "layer0/defs.pbtxt").write_text("")
    runner.run(0, comment="true", cwd=moved, config=str(moved / "apidefgen.yaml"))
    theirs, ours = runner.comments
    assert (theirs, "No changes" in ours) == ("Looks good.", True)
    runner.run(2, comment="true", base="no-such-branch")
    assert "could not review" in runner.comments[1]


def test_a_comment_that_someone_else_wrote_is_left_alone(runner):
    runner.run(1, comment="true", token="personal")
    theirs = runner.comments
    runner.run(0, comment="true", base="HEAD")
    assert runner.comments[:-1] == theirs
    assert "No changes" in runner.comments[-1]


def test_each_project_has_its_own_comment(runner, workspace):
    workspace.project(SUB, "", at="second")
    runner.run(1, comment="true")
    runner.run(None, comment="true", cwd="second")
    assert len(runner.comments) == 3


def test_the_comment_goes_to_the_server_that_runs_the_job(runner):
    runner.environment["GITHUB_SERVER_URL"] = "https://git.example.invalid"
    runner.run(1, comment="true")
    assert BREAKS in runner.comments[1]


def test_a_fork_gets_all_but_the_comment(runner):
    assert "not posted" in runner.run(1, comment="true", token="read-only").stdout
    assert runner.summary.startswith(BREAKS)
    runner.run(0, comment="true", token="read-only", base="HEAD")


def test_an_input_is_never_part_of_the_script(runner):
    runner.run(2, base="$(touch injected)")
    assert "git has no revision" in runner.summary
    assert not Path("injected").exists()


def test_an_unreadable_base_passes_only_with_the_input(runner, workspace):
    workspace.write("ops.pbtxt", "op {")
    broken = workspace.commit()
    workspace.write("ops.pbtxt", SUB + op("Other"))
    runner.run(2, base=broken)
    assert "ops.pbtxt" in runner.summary
    runner.run(0, base=broken, allow_unreadable_base="true")


def test_a_crash_is_not_reported_as_a_result(runner):
    write_program(runner.folder / "apidefgen/bin/apidefgen", "#!/bin/sh\necho Oops >&2; exit 1")
    runner.run(2)
    assert runner.summary == "## apidefgen could not review this change\n\n    Oops\n"


def test_windows_has_its_programs_in_scripts(runner):
    scripts = (runner.folder / "apidefgen/bin").rename(runner.folder / "apidefgen/Scripts")
    write_program(runner.folder / "tools/python", "#!/bin/sh")
    write_program(scripts / "pip", '#!/bin/sh\necho "pip $1"')
    runner.environment["RUNNER_OS"] = "Windows"
    assert runner.run(0, step=0).stdout == "pip install\n"
    runner.run(1)
    assert (runner.folder / "runs").exists()


def test_a_merge_commit_is_not_blamed_for_what_its_target_gained(runner, history):
    history.merge_into(history.break_other_on_main())
    annotations = runner.run(1).stdout
    assert ("Sub" in annotations, "Other" in annotations) == (True, False)


def test_the_head_of_a_pull_request_is_reviewed_whole(runner, history, workspace):
    target = history.break_other_on_main()
    workspace.git("switch", "--quiet", "feature")
    assert "Sub" in runner.run(1).stdout
    # A merge commit, but not GitHub's: its first parent has the break already.
    workspace.git("merge", "--quiet", "--no-edit", "--no-gpg-sign", "main")
    annotations = runner.on_pull_request(target, workspace.git("rev-parse", "HEAD")).run(1).stdout
    assert ("Sub" in annotations, "Other" in annotations) == (True, False)


def test_a_checkout_of_the_target_alone_is_rejected(runner, workspace):
    workspace.git("switch", "--quiet", "main")
    runner.run(2)
    assert "does not have the pull request's last commit" in runner.summary


@pytest.mark.parametrize(
    ("branch", "depth", "code"), [("merged", 2, 1), ("merged", 1, 2), ("feature", 2, 2)]
)
def test_a_shallow_clone_is_enough_or_says_so(
    runner, workspace, tmp_path_factory, branch, depth, code
):
    workspace.git("branch", "merged")
    clone = tmp_path_factory.mktemp("clone")
    workspace.git("clone", f"--depth={depth}", f"--branch={branch}", workspace.path.as_uri(), clone)
    runner.run(code, cwd=clone)
    assert (BREAKS if code == 1 else "fetch-depth") in runner.summary


def test_pushes_and_merge_queues_are_reviewed_whole(runner, history, workspace):
    workspace.git("switch", "--quiet", "feature")
    for ref, event in [
        ("refs/heads/main", {"before": history.base}),
        ("refs/heads/feature", {"before": history.breaking}),
        ("refs/heads/feature", {"before": "0" * 40}),
        ("refs/heads/gh-readonly-queue/main/pr-7", {"merge_group.base_sha": history.base}),
    ]:
        runner.on(ref, event).run(1)
        assert runner.summary.startswith(BREAKS)


@pytest.mark.parametrize(
    ("ref", "event"),
    [
        ("refs/heads/main", {}),
        ("refs/heads/main", {"before": "0" * 40}),
        ("refs/heads/main", {"before": "1" * 40}),
        ("refs/tags/v2", {"before": "0" * 40}),
    ],
    ids=["by hand", "first push", "forced push", "tag"],
)
def test_an_event_without_a_base_asks_for_one(runner, ref, event):
    runner.on(ref, event).run(2)
    assert "set the input 'base'" in runner.summary


def test_the_gitlab_job_blames_only_its_own_merge_request(history, workspace):
    page = (ROOT / "docs/ci.md").read_text("utf-8")
    job = yaml.safe_load(re.search(r"```yaml\n(api-review:.*?)```", page, re.DOTALL)[1])
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": history.base,
    }

    def blamed(target):
        variables = environment | {"CI_MERGE_REQUEST_TARGET_BRANCH_SHA": target}
        done = run_process("sh", "-c", job["api-review"]["script"][-1], env=variables, code=1)
        return re.findall(r"error: (\w+):", done.stdout)

    assert blamed("") == ["Sub"]
    target = history.break_other_on_main()
    history.merge_into(target)
    assert blamed(target) == ["Sub"]
