"""Which two sides are compared, and which breaks count."""

import json
import os
import shutil

import pytest

from tests.support import SUB, api_def, op, read_tree

HIDE = api_def("Sub", "visibility: HIDDEN")
ALLOW = "--allow-unreadable-base"
TWO_NAMES = api_def("Sub", 'endpoint { name: "a" }', 'endpoint { name: "b" }')


@pytest.fixture
def repository(workspace):
    workspace.project(SUB + op("Other"), "").commit()
    return workspace


def rules(repository, *flags, code):
    return [each["rule"] for each in repository.findings("review", *flags, code=code)]


def test_a_new_file_counts_and_the_repository_is_left_alone(repository):
    repository.write("layer0/new é.pbtxt", HIDE)
    before = read_tree(".")
    assert rules(repository, "--base", "HEAD", code=1) == ["op-hidden"]
    assert read_tree(".") == before


def test_the_base_is_the_merge_base(repository):
    repository.git("branch", "topic")
    repository.write("ops.pbtxt", SUB + op("Other") + op("OnlyOnMain"))
    repository.commit()
    repository.git("switch", "--quiet", "topic")
    assert rules(repository, "--base", "main", code=0) == []


def test_head_reviews_a_revision_and_not_the_work_tree(repository):
    repository.write("layer0/é.pbtxt", HIDE)
    repository.commit()
    repository.git("rm", "-r", "--quiet", ".")
    assert rules(repository, "--base", "HEAD^", "--head", "HEAD", code=1) == ["op-hidden"]


def test_each_side_uses_its_own_config_from_any_folder(repository, monkeypatch):
    repository.git("mv", "ops.pbtxt", "all.pbtxt")
    repository.write("more/defs.pbtxt", HIDE)
    repository.write("apidefgen.yaml", "ops: all.pbtxt\nlayers: [layer0, more]")
    monkeypatch.chdir("more")
    assert rules(repository, "--base", "HEAD", code=1) == ["op-hidden"]
    annotation = repository.run("review", "--base", "HEAD", "--format", "github", code=1).stdout
    assert annotation.startswith("::error file=more/defs.pbtxt,line=3,col=3,")


def test_a_crlf_checkout_is_no_change(workspace):
    workspace.project(SUB, TWO_NAMES).commit()
    workspace.write("layer0/defs.pbtxt", TWO_NAMES.replace("\n", "\r\n"))
    assert rules(workspace, "--base", "HEAD", code=0) == []


def test_links_within_the_repository_are_followed_in_the_base(repository):
    repository.write("elsewhere/names.txt", TWO_NAMES)
    os.symlink("../elsewhere/names.txt", "layer0/linked.pbtxt")
    repository.commit()
    repository.write("elsewhere/names.txt", api_def("Sub", 'endpoint { name: "a" }'))
    assert rules(repository, "--base", "HEAD", code=1) == ["endpoint-removed"]


def test_a_linked_layer_leads_where_it_did_in_the_base(workspace):
    workspace.project(SUB, "", HIDE).write("apidefgen.yaml", "ops: ops.pbtxt\nlayers: current")
    os.symlink("layer0", "current")
    workspace.commit()
    os.remove("current")
    os.symlink("layer1", "current")
    assert rules(workspace, "--base", "HEAD", code=1) == ["op-hidden"]


def test_a_project_that_moves_is_still_reviewed(workspace):
    workspace.project(SUB, "", at="old").commit()
    workspace.git("mv", "old", "new")
    workspace.write("new/layer0/hide.pbtxt", HIDE)
    config = ["--config", "new/apidefgen.yaml"]
    assert rules(workspace, "--base", "HEAD", *config, code=1) == ["op-hidden"]
    workspace.commit()
    workspace.git("rm", "-r", "--quiet", "new")
    assert rules(workspace, "--base", "HEAD^", "--head", "HEAD", *config, code=1) == ["op-hidden"]


def test_a_renamed_layer_is_no_change(workspace):
    workspace.project(SUB, TWO_NAMES).commit()
    workspace.git("mv", "layer0", "python")
    assert rules(workspace, "--base", "HEAD", "--layer", "python", code=0) == []


def test_a_base_folder_uses_its_own_config_beside_flags(workspace):
    layer = api_def("Sub", "deprecation_version: 2")
    workspace.project(SUB, layer, at="old").project(SUB, layer, config="api_version: 2")
    for flags in ([], ["--layer", "layer0"], ["--ops", "ops.pbtxt", "--layer", "layer0"]):
        assert rules(workspace, "--base-dir", "old", *flags, code=1) == ["endpoint-expired"]


@pytest.mark.parametrize("raw_ops", [True, False])
def test_an_expired_op_counts_only_if_raw_ops_has_it(workspace, raw_ops):
    config = f"api_version: 2\nreview: {{hidden_is_public: true}}\nstubs: {{raw_ops: {raw_ops}}}"
    workspace.project(SUB, api_def("Sub", "deprecation_version: 2"), "", config=config).commit()
    for line in ("visibility: SKIP", 'in_arg { name: "x" rename_to: "a" }'):
        workspace.write("layer1/defs.pbtxt", api_def("Sub", line))
        (found,) = workspace.findings("review", "--base", "HEAD", code=int(raw_ops))
        assert found["call"] == ("tfops.raw_ops.Sub(x=..., y=...)" if raw_ops else None)


def test_skipping_a_hidden_op_names_all_that_goes(workspace):
    config = "review: {hidden_is_public: true}\nstubs: {raw_ops: true}"
    workspace.project(SUB, HIDE, config=config).commit()
    workspace.write("layer0/defs.pbtxt", api_def("Sub", "visibility: SKIP"))
    report = workspace.run("review", "--base", "HEAD", code=1).stdout
    assert "removes tfops._internal.sub, and the op's function in tfops.raw_ops" in report
    assert "help: keep it hidden" in report


def test_an_ignored_input_is_the_same_on_both_sides_and_said_to_be(workspace):
    workspace.write(".gitignore", "ops.pbtxt")
    workspace.project(SUB, "").commit()
    workspace.write("layer0/defs.pbtxt", HIDE)
    assert "no history of ops.pbtxt" in workspace.run("review", "--base", "HEAD", code=1).stdout


def test_a_layer_that_goes_with_its_last_file_is_empty(workspace):
    workspace.project(SUB, TWO_NAMES).commit()
    shutil.rmtree("layer0")
    assert rules(workspace, "--base", "HEAD", code=1).count("endpoint-removed") == 2


class TestCannotRun:
    def test_no_repository(self, workspace):
        assert "--base-dir" in workspace.project(SUB).run("review", "--base", "main", code=2).stderr

    @pytest.mark.parametrize("revision", ["mian", "--output=x"])
    def test_no_such_revision(self, repository, revision):
        assert "no revision" in repository.run("review", f"--base={revision}", code=2).stderr

    def test_shallow_clone(self, repository, monkeypatch):
        repository.commit()
        repository.git("clone", "--quiet", "--depth=1", repository.path.as_uri(), "shallow")
        monkeypatch.chdir("shallow")
        assert "--unshallow" in repository.run("review", "--base", "HEAD^", code=2).stderr

    def test_a_misspelt_layer(self, repository):
        assert (
            "typo" in repository.run("review", "--base", "HEAD", "--layer", "typo", code=2).stderr
        )

    def test_inputs_that_are_all_elsewhere(self, repository, tmp_path_factory):
        outside = tmp_path_factory.mktemp("outside") / "ops.pbtxt"
        outside.write_text(SUB)
        repository.run("review", "--base", "HEAD", "--ops", outside, code=2)

    def test_a_base_folder_without_the_inputs(self, repository):
        repository.write("empty/README", "")
        for folder in ("empty", ".."):
            assert "holds none" in repository.run("review", "--base-dir", folder, code=2).stderr
        repository.write("empty/layer0/defs.pbtxt", "")
        assert "ops.pbtxt" in repository.run("review", "--base-dir", "empty", code=2).stderr

    def test_a_glob_that_matches_nothing(self, repository):
        repository.project(SUB, "", config="only: Sbu").run("review", "--base", "HEAD", code=2)


class TestBrokenSides:
    @pytest.mark.parametrize(
        "broken",
        [
            HIDE.replace("HIDDEN", "HIDEN"),
            HIDE.removesuffix("}\n"),
            HIDE.encode("utf-16"),
        ],
    )
    def test_fixing_an_unreadable_base_needs_the_flag(self, workspace, broken):
        workspace.project(SUB + op("Other"), broken).commit()
        workspace.write("layer0/defs.pbtxt", HIDE)
        assert "layer0/defs.pbtxt" in workspace.run("review", "--base", "HEAD", code=2).stderr
        assert "The base has 1 error" in workspace.run("review", "--base", "HEAD", ALLOW).stdout

    @pytest.mark.parametrize("broken", ["op {", SUB + op("Bad", "x: U"), SUB.encode("utf-16")])
    def test_an_unreadable_op_list_is_no_first_adoption(self, workspace, broken):
        workspace.project(broken, "").commit()
        workspace.write("ops.pbtxt", SUB + op("Bad", "x: float"))
        assert "ops.pbtxt" in workspace.run("review", "--base", "HEAD", code=2).stderr
        workspace.run("review", "--base", "HEAD", ALLOW)

    def test_fixing_a_collision_is_not_blocked(self, workspace):
        workspace.project(SUB + op("Other"), api_def("Other", 'endpoint { name: "sub" }')).commit()
        workspace.write("layer0/defs.pbtxt", HIDE)
        assert "The base has 1 error" in workspace.run("review", "--base", "HEAD").stdout

    def test_fixing_an_arg_waives_no_other_break_of_that_op(self, workspace):
        workspace.project(SUB, api_def("Sub", 'in_arg { name: "X" rename_to: "a" }')).commit()
        workspace.write("layer0/defs.pbtxt", api_def("Sub", 'in_arg { name: "x" rename_to: "a" }'))
        assert rules(workspace, "--base", "HEAD", code=0) == ["parameter-renamed"]
        workspace.write("layer0/defs.pbtxt", HIDE)
        assert rules(workspace, "--base", "HEAD", code=1) == ["op-hidden"]

    @pytest.mark.parametrize(
        "error", ['in_arg { name: "X" }', "oops: 1", 'endpoint { name: "other" }']
    )
    def test_an_error_on_both_sides_fails_nothing_and_hides_nothing(self, workspace, error):
        workspace.project(SUB + op("Other"), api_def("Sub", error), "").commit()
        assert "Both sides have 1 error" in workspace.run("review", "--base", "HEAD").stdout
        workspace.write("layer1/defs.pbtxt", api_def("Sub", 'in_arg { name: "x" rename_to: "a" }'))
        assert rules(workspace, "--base", "HEAD", code=1) == ["parameter-renamed"]

    def test_an_edit_to_a_file_that_neither_side_can_read_fails(self, workspace):
        workspace.project(SUB, api_def("Sub", "oops: 1")).commit()
        workspace.write("layer0/defs.pbtxt", api_def("Sub", "oops: 1", "visibility: SKIP"))
        assert rules(workspace, "--base", "HEAD", code=1) == ["unknown-field"]

    def test_the_flag_waives_nothing_for_other_ops(self, repository):
        repository.write("layer0/other.pbtxt", api_def("Other", "oops: 1"))
        repository.commit()
        repository.write("layer0/other.pbtxt", api_def("Other"))
        repository.write("layer0/defs.pbtxt", HIDE)
        assert "op-hidden" in rules(repository, "--base", "HEAD", ALLOW, code=1)

    def test_fixing_the_config_needs_the_flag(self, workspace):
        workspace.project(SUB, config="opps: 1").commit()
        workspace.project(SUB, HIDE)
        assert "unknown key" in workspace.run("review", "--base", "HEAD", code=2).stderr
        found = workspace.findings("review", "--base", "HEAD", ALLOW, code=0)
        assert [(each["rule"], each["severity"]) for each in found] == [("op-hidden", "warning")]

    def test_adding_a_layer_that_flags_name_is_not_blocked(self, repository):
        repository.write("docs/sub.pbtxt", api_def("Sub", 'summary: "Subtracts."'))
        assert rules(repository, "--base", "HEAD", "--layer", "docs", code=0) == ["docs-edited"]

    @pytest.mark.parametrize(
        ("name", "content", "rule"),
        [
            ("layer0/defs.pbtxt", "op {", "syntax"),
            ("layer0/defs.pbtxt", api_def("Sub", 'attr { name: "U" }'), "unknown-arg"),
            ("apidefgen.yaml", "opps: 1", "invalid-config"),
        ],
    )
    def test_errors_in_the_head_are_findings(self, repository, name, content, rule):
        repository.write(name, content)
        assert rules(repository, "--base", "HEAD", "--fail-on", "never", code=1) == [rule]


class TestGate:
    @pytest.mark.parametrize(
        ("line", "codes"),
        [
            ("visibility: HIDDEN", [0, 1, 1, 1]),
            ('deprecation_message: "No."', [0, 0, 1, 1]),
            ('summary: "Yes."', [0, 0, 0, 1]),
        ],
    )
    def test_fail_on_moves_the_threshold(self, repository, line, codes):
        repository.write("layer0/defs.pbtxt", api_def("Sub", line))
        for level, code in zip(["never", "error", "warning", "note"], codes, strict=True):
            repository.run("review", "--base", "HEAD", "--fail-on", level, code=code)

    @pytest.mark.parametrize(
        ("strict", "lax", "layer"),
        [
            ("{}", "{fail_on: never}", ""),
            ("{fail_on: warning}", "{}", HIDE),
            ("{hidden_is_public: true}", "{}", HIDE),
        ],
    )
    def test_a_looser_gate_applies_from_the_next_change(self, workspace, strict, lax, layer):
        def rename(to):
            return api_def("Sub", f'in_arg {{ name: "x" rename_to: "{to}" }}')

        workspace.project(SUB, layer, "", config=f"review: {strict}").commit()
        workspace.project(SUB, layer, rename("a"), config=f"review: {lax}")
        assert "from the next change" in workspace.run("review", "--base", "HEAD", code=1).stdout
        workspace.commit()
        workspace.write("layer1/defs.pbtxt", rename("b"))
        workspace.run("review", "--base", "HEAD", code=0)

    @staticmethod
    def accepting(*subjects):
        entries = [
            {"rule": "endpoint-removed", "op": "Sub", "reason": "Unused."} | each
            for each in subjects
        ]
        return f"review: {json.dumps({'accept': entries})}"

    def test_an_entry_covers_one_finding_which_is_still_shown(self, workspace):
        workspace.project(SUB, TWO_NAMES).commit()
        found = workspace.project(SUB, "", config=self.accepting({"subject": "b"})).findings(
            "review", "--base", "HEAD", code=1
        )
        assert [(each["subject"], each["accepted"]) for each in found[:2]] == [
            ("a", None),
            ("b", "Unused."),
        ]
        workspace.project(SUB, "", config=self.accepting({})).run(
            "review", "--base", "HEAD", code=1
        )
        workspace.project(SUB, "", config=self.accepting({}, {"subject": "a"}))
        assert "as intended" in workspace.run("review", "--base", "HEAD").stdout

    def test_an_entry_does_not_cover_a_later_change(self, workspace):
        workspace.project(SUB, TWO_NAMES, config=self.accepting({})).commit()
        workspace.write("layer0/defs.pbtxt", api_def("Sub", 'endpoint { name: "a" }'))
        assert "needs its own entry" in workspace.run("review", "--base", "HEAD", code=1).stdout

    def test_an_entry_that_matches_nothing_is_pointed_out(self, repository):
        repository.project(SUB + op("Other"), "", config=self.accepting({"rule": "op-hiden"}))
        assert "did you mean 'op-hidden'?" in repository.run("review", "--base", "HEAD").stdout


@pytest.mark.parametrize("folder", [".", "layer0/..", "link"])
def test_a_project_is_not_compared_with_itself(repository, folder):
    os.symlink(".", "link")
    assert "is the project itself" in repository.run("review", "--base-dir", folder, code=2).stderr


@pytest.mark.parametrize("pattern", ["names.pbtxt", "layer0/"])
def test_an_override_that_left_git_counts_as_removed(repository, pattern):
    repository.write("layer0/names.pbtxt", TWO_NAMES)
    repository.commit()
    repository.git("rm", "--cached", "--quiet", "layer0/names.pbtxt")
    repository.write(".gitignore", pattern)
    assert "endpoint-removed" in rules(repository, "--base", "HEAD", code=1)
    report = repository.run("review", "--base", "HEAD", code=1).stdout
    assert "Git ignores layer0/names.pbtxt" in report


def test_an_ignored_override_hides_no_break(repository):
    repository.write("layer0/defs.pbtxt", TWO_NAMES)
    repository.write(".gitignore", "local.pbtxt")
    repository.commit()
    repository.write("layer0/defs.pbtxt", "")
    repository.write("layer0/local.pbtxt", TWO_NAMES)
    assert "endpoint-removed" in rules(repository, "--base", "HEAD", code=1)


def test_an_input_file_that_left_git_gets_a_remark(repository):
    repository.git("rm", "--cached", "--quiet", "ops.pbtxt")
    repository.write(".gitignore", "ops.pbtxt")
    assert "Git now ignores ops.pbtxt" in repository.run("review", "--base", "HEAD").stdout


def test_switching_a_lint_rule_off_does_not_hide_what_the_same_change_adds(repository):
    layer = api_def("Sub", 'description: "```"')
    repository.project(SUB + op("Other"), layer)
    (found,) = (f for f in repository.findings("review", "--base=HEAD") if "lint" in f["rule"])
    rule = found["subject"].split(":")[0]
    repository.project(SUB + op("Other"), layer, config=f"lint: {{rules: {{{rule}: off}}}}")
    assert rule not in repository.run("lint").stdout
    assert "lint-finding" in rules(repository, "--base", "HEAD", code=0)
