import json
import os
import sys
from pathlib import Path

import pytest

from apidefgen.migrate import run
from tests.support import ROOT, SUB, api_def, op, read_tree, run_process

OLD, NEW = "import tfops\ntfops.inv(x)\n", "import tfops\ntfops.linalg.inverse(x)\n"
RENAMED = api_def("Sub", 'in_arg { name: "y" rename_to: "other" }')


@pytest.fixture
def migrate(workspace, plan_files):
    """Run `migrate` with the library's plan."""
    return lambda *arguments, code=0: workspace.run(
        "migrate", "--plan", plan_files["changed"], *arguments, code=code
    )


def test_without_a_base_it_replaces_deprecated_names_and_keywords(workspace):
    names = api_def("Sub", 'endpoint { name: "Minus" } endpoint { name: "Sub" deprecated: true }')
    workspace.project(SUB, names, RENAMED, config="stubs: {keyword_aliases: {Sub: {y: other}}}")
    code = workspace.write("a.py", "import tfops\ntfops.sub(a, y=b), tfops.minus(**k), tfops.minus")
    workspace.run("migrate", "a.py")
    assert (
        code.read_text() == "import tfops\ntfops.minus(a, other=b), tfops.minus(**k), tfops.minus"
    )
    workspace.run("migrate", "a.py", "--check")


def test_options_that_warn_about_their_position_get_keywords(workspace):
    ops = op("Scale", "x: float", "y: float", "by: int = i: 1")
    workspace.project(ops, config="stubs: {keyword_only: warn}")
    code = workspace.write("a.py", "from tfops import scale\nscale(x, 2, 'n'), scale(*args)")
    workspace.run("migrate", ".")
    assert code.read_text() == "from tfops import scale\nscale(x, by=2, name='n'), scale(*args)"
    code.write_text("from tfops import scale\nscale(x, 2, *args)")
    assert "'by' needs a keyword" in workspace.run("migrate", ".", code=1).stdout


def test_a_git_base_migrates_callers_examples_and_the_projects_own_modules(workspace):
    example = api_def("Sub", 'summary: ">>> tfops.sub(1, y=2)"')
    workspace.project(SUB, example, "", config="stubs: {modules: modules, out: out}")
    wrapper = "from .. import sub\n__all__ = ['down']\ndef down(x): return sub(x, y=1)\n"
    files = [
        workspace.write("modules/nn/wrappers.py", wrapper),
        workspace.write("app/main.py", "import tfops\ntfops.sub(a, y=b)\n"),
        workspace.path / "layer0/defs.pbtxt",
    ]
    workspace.run("generate", "stubs")
    workspace.commit()
    workspace.write("layer1/defs.pbtxt", RENAMED)
    expected = read_tree("out"), [file.read_text().replace(" y=", " other=") for file in files]
    workspace.run("migrate", ".", "--base", "main")
    assert (read_tree("out"), [file.read_text() for file in files]) == expected


def test_a_base_whose_api_is_unknown_stops_the_run(workspace):
    workspace.project(SUB, "op {", at="old").project(SUB, "", at="new")
    flags = "--config", "new/apidefgen.yaml", "--base-dir", "old", "--save-plan", "plan.json"
    assert "cannot read the base" in workspace.run("migrate", *flags, code=2).stderr
    assert not Path("plan.json").exists()


def test_a_project_without_a_python_package_stops_the_run(workspace):
    workspace.project(SUB, config="targets: {cpp: {}}")
    assert "only rewrites Python" in workspace.run("migrate", "--save-plan", "p", code=2).stderr


def test_saving_a_plan_replaces_only_another_plan(workspace):
    workspace.project(SUB)
    for name, text in {"a.py": OLD, "a.ipynb": '{"cells": []}'}.items():
        file = workspace.write(name, text)
        assert (
            "is not a migration plan"
            in workspace.run("migrate", "--save-plan", name, code=2).stderr
        )
        assert file.read_text() == text
    for _ in range(2):
        workspace.run("migrate", "--save-plan", "plan.json")


def test_many_files_get_their_own_rewrites_and_findings(workspace, plan_files):
    names = [f"{number:02}.py" for number in range(20)]
    for number, name in enumerate(names):
        workspace.write(name, "\n" * number + OLD + "tfops.gone(x)\n")
    # Only a process without threads shares the files among workers.
    command = sys.executable, "-m", "apidefgen", "migrate", ".", "--plan", plan_files["changed"]
    printed = run_process(*command, code=1).stdout
    for number, name in enumerate(names):
        assert Path(name).read_text() == "\n" * number + NEW + "tfops.gone(x)\n"
        assert f"{name}:{number + 3}:1: error" in printed


def test_findings_are_in_the_order_of_their_lines(workspace, migrate):
    workspace.write("a.py", "import tfops\nfrom tfops import gone\ngone(x)\ntfops.gone(x)\n")
    found = json.loads(migrate("a.py", "--format", "json", code=1).stdout)
    assert [each["line"] for each in found["findings"]] == [3, 4]


def test_check_and_diff_write_nothing(workspace, migrate):
    code = workspace.write("a.py", OLD)
    assert "would migrate: a.py" in migrate(".", "--check", code=1).stderr
    patch = migrate("a.py", "--diff", code=1).stdout
    assert code.read_text() == OLD
    run_process("git", "apply", "-p0", input=patch)
    assert code.read_text() == NEW
    migrate(".", "--check")


def test_a_folder_is_searched_without_ignored_and_installed_files(workspace, migrate):
    workspace.write(".gitignore", "build/\n*.tmp.py\n")
    wanted = ["a.py", "src/new/b.py", "src/sub/c.py"]
    skipped = ["build/a.py", "src/new/a.tmp.py", "env/lib/a.py", "src/sub/d.py", "a.txt"]
    for name in wanted + skipped:
        workspace.write(name, OLD)
    workspace.write("env/pyvenv.cfg", "")
    workspace.write("src/sub/.gitignore", "d.py")
    workspace.git("init", "--quiet")
    workspace.git("init", "--quiet", "src/sub")
    os.mkfifo("pipe.py")
    Path("link.py").symlink_to("a.py")
    Path("src/loop").symlink_to("..")
    migrate("src", ".")
    assert [name for name in wanted + skipped if Path(name).read_text() == NEW] == wanted
    assert Path("link.py").is_symlink()
    migrate("build", "src/new/a.tmp.py")
    assert Path("build/a.py").read_text() == Path("src/new/a.tmp.py").read_text() == NEW


def test_a_file_that_does_not_parse_does_not_stop_the_others(workspace, migrate):
    workspace.write("bad.py", "import tfops\ndef (")
    good = workspace.write("good.py", OLD)
    assert "bad.py:2:5: error: this file cannot be parsed" in migrate(".", code=1).stdout
    assert good.read_text() == NEW


def test_findings_are_located_in_the_file_as_the_run_leaves_it(workspace, migrate):
    workspace.write("a.py", "from tfops import gone, inv\ninv(gone(x))\n")
    for flags, start in ((["--check"], (2, 5)), ([], (3, 9))):
        [found] = json.loads(migrate(".", "--format", "json", *flags, code=1).stdout)["findings"]
        assert (found["rule"], found["op"], found["subject"]) == (
            "removed-name",
            "Gone",
            "tfops.gone",
        )
        assert (found["line"], found["column"], found["end_column"]) == (*start, start[1] + 4)
    assert migrate(".", "--format", "github", code=1).stdout.startswith("::error file=a.py,line=3")
    [run] = json.loads(migrate(".", "--format", "sarif", code=1).stdout)["runs"]
    assert run["results"][0]["ruleId"] in [rule["id"] for rule in run["tool"]["driver"]["rules"]]


def test_a_file_that_is_saved_during_the_run_is_left_alone(workspace, migrate, monkeypatch):
    saved, other = workspace.write("a.py", OLD), workspace.write("b.py", OLD)
    migrate_files = run.migrate_files

    def save_afterwards(*arguments):
        results = migrate_files(*arguments)
        saved.write_text(f"{OLD}more = 1\n")
        return results

    monkeypatch.setattr(run, "migrate_files", save_afterwards)
    stderr = migrate(".", code=2).stderr
    assert "1 file migrated" in stderr
    assert "left alone: a.py" in stderr
    assert (saved.read_text(), other.read_text()) == (f"{OLD}more = 1\n", NEW)


def test_swapped_keywords_need_once(workspace, migrate):
    code = workspace.write("a.py", "import tfops\ntfops.swapped(x=a, y=b)")
    assert "--once" in migrate(".", code=1).stdout
    assert migrate(".", "--once").stderr.startswith("Note: do not migrate these files")
    assert code.read_text() == "import tfops\ntfops.swapped(y=a, x=b)"


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["missing.py"],
        ["."],
        ["a.txt", "--base", "main"],
        ["a.txt", "--diff", "--format", "json"],
    ],
)
def test_a_run_that_cannot_do_its_work_exits_2(workspace, migrate, arguments):
    workspace.write("a.txt", "")
    migrate(*arguments, code=2)


def imported_by(*arguments, **options):
    command = sys.executable, "-X", "importtime", "-m", "apidefgen", *arguments
    lines = run_process(*command, **options).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


def test_a_plan_needs_no_project_git_or_tensorflow(workspace, plan_files):
    code = workspace.write("a.py", OLD)
    workspace.commit()
    environment = os.environ | {"PATH": "", "PYTHONPATH": str(ROOT)}
    imported = imported_by("migrate", ".", "--plan", plan_files["changed"], env=environment)
    assert code.read_text() == NEW
    assert "libcst" in imported
    assert not imported & {"tensorflow", "apidefgen.project.loading"}


def test_other_commands_do_not_import_libcst(workspace):
    workspace.project(SUB, "", at="old").project(SUB, RENAMED)
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    imported = imported_by("changelog", "--base-dir", "old", env=environment)
    assert "apidefgen.changes.compare" in imported
    assert "libcst" not in imported
