"""The packaged extension in code-server, used through a browser. `.ci/vscode` runs these."""

import json
import re
import shutil
import time

import pytest
from playwright.sync_api import expect

from tests.support import run_cli

pytestmark = pytest.mark.slow

LEAKY_RELU = "api_defs/python_api/api_def_LeakyRelu.pbtxt"
ADD_N = "api_defs/base_api/api_def_AddN.pbtxt"
HEREDOCS = """op {
  graph_op_name: "Abs"
  summary: <<END
Has `code` and a } brace.
```
in_fence: "fenced"
ENDING
END
  description: "quoted"
}
"""


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_editing_the_example(window, example, install):
    install(example / ".venv/bin")
    window.trust()

    # Make a mistake, see the finding, and apply the fix.
    window.open(LEAKY_RELU, 7, 14)
    window.press("Delete")
    window.expect_errors(1)
    window.run("Show or Focus Hover")
    expect(window.page.locator(".monaco-hover .marker")).to_contain_text("did you mean 'alpha'?")
    window.press("Escape")
    expect(window.show_fixes()).to_contain_text('Change it to "alpha"')
    window.press("Enter")
    window.expect_errors(0)
    expect(window.editor).to_contain_text('name: "alpha"')
    window.press("Control+s")

    # Complete an attr's name.
    window.open("api_defs/python_api/api_def_MatMul.pbtxt", 8, 4)
    window.press("Enter")
    window.page.keyboard.insert_text('attr { name: "" }')
    window.press("ArrowLeft", "ArrowLeft", "ArrowLeft")
    window.complete("tr_b", "transpose_b")
    expect(window.editor).to_contain_text('attr { name: "transpose_b" }')
    window.press("Control+s")

    # Complete a key of the config.
    window.open("apidefgen.yaml", 10, 18)
    window.press("Enter")
    window.complete("hid", "hidden")
    window.complete("f", "false")
    window.press("Control+s")
    wait_until(lambda: "  hidden: false\n" in (example / "apidefgen.yaml").read_text())


def test_go_to_definition_opens_the_op_list_with_its_outline(window, example, install):
    install(example / ".venv/bin")
    window.trust()
    window.open(LEAKY_RELU, 7, 14)
    expect(window.breadcrumbs).to_contain_text("alpha")
    window.press("F12")
    expect(window.breadcrumbs).to_contain_text(re.compile("ops.pbtxt.*LeakyRelu.*alpha"))


def test_go_to_definition_opens_the_cpp_source_and_a_save_there_is_followed(
    window, example, install
):
    install(example / ".venv/bin")
    (example / "ops.cc").write_text('\nREGISTER_OP("LeakyRelu")\n  .Attr("alpha: float = 0.2");\n')
    (example / "apidefgen.yaml").write_text(f"op_sources: ops.cc\nlayers: {LEAKY_RELU}\n")
    window.trust()
    window.open(LEAKY_RELU, 7, 14)
    expect(window.breadcrumbs).to_contain_text("alpha")
    window.press("F12")
    expect(window.breadcrumbs).to_contain_text("ops.cc")
    expect(window.status_bar).to_contain_text("Ln 3,")
    window.open("ops.cc", 3, 10)
    window.press("Delete", "Control+s")
    window.expect_errors(1)


def test_typing_a_path_in_the_config_gives_one_error_at_its_line(window, example, install):
    install(example / ".venv/bin")
    window.trust()
    window.open(LEAKY_RELU, 4, 14)
    expect(window.breadcrumbs).to_contain_text("nn.LeakyRelu")
    window.open("apidefgen.yaml", 5, 24)
    for _ in "_api":
        window.press("Backspace")
        window.expect_errors(1)
    window.press("Control+Home", "F8")
    expect(window.status_bar).to_contain_text("Ln 5, Col 5")
    window.press("Escape", "End")
    window.page.keyboard.type("_api", delay=200)
    window.expect_errors(0)


def test_tab_moves_on_in_a_snippet_after_a_name_is_completed(window, example, install):
    install(example / ".venv/bin")
    window.trust()
    window.open(LEAKY_RELU, 4, 14)
    expect(window.breadcrumbs).to_contain_text("nn.LeakyRelu")
    window.press("Control+End")
    window.complete("op", "op")
    window.complete("AddN", "AddN")
    window.press("Tab")
    window.type("# Next.")
    expect(window.editor).to_contain_text('graph_op_name: "AddN" # Next.}')
    expect(window.status_bar).to_contain_text("Ln 16,")


def test_renaming_keeps_review_passing(window, example, install):
    install(example / ".venv/bin")
    before = shutil.copytree(example, example.with_name("before"))
    window.trust()
    window.open(LEAKY_RELU, 4, 14)
    # The breadcrumbs show the document's symbols, so the server has started.
    expect(window.breadcrumbs).to_contain_text("nn.LeakyRelu")
    window.rename("nn.Softmax")
    expect(window.page.get_by_text("endpoint-collision").first).to_be_visible()
    window.rename("nn.leaky")
    expect(window.editor).to_contain_text("deprecated: true")

    window.open(LEAKY_RELU, 12, 18)
    window.rename("leak")
    wait_until(lambda: "slope: leak" in (example / "apidefgen.yaml").read_text())
    wait_until(lambda: 'rename_to: "leak"' in (example / LEAKY_RELU).read_text())

    # This input has no `rename_to` yet.
    window.open(ADD_N, 4, 14)
    window.rename("terms")
    wait_until(lambda: "inputs: terms" in (example / "apidefgen.yaml").read_text())
    wait_until(lambda: 'rename_to: "terms"' in (example / ADD_N).read_text())
    review = run_cli("review", "--config", example / "apidefgen.yaml", "--base-dir", before)
    assert "leak" in review.stdout


def test_the_preview_shows_the_ops_page_and_follows_a_save(window, example, install):
    install(example / ".venv/bin")
    window.trust()
    window.open(LEAKY_RELU, 8, 17)
    window.run("apidefgen: Preview This Op's Page")
    expect(window.preview.locator("h1")).to_contain_text("LeakyRelu")
    window.type("negative_")
    window.press("Control+s")
    expect(window.preview.locator("main")).to_contain_text("negative_slope")

    window.preview.get_by_role("link", name="tfops.nn", exact=True).last.click()
    expect(window.preview.locator("h1")).not_to_contain_text("LeakyRelu")
    window.editor_tab(LEAKY_RELU).click()
    window.run("apidefgen: Preview This Op's Page")
    expect(window.preview.locator("h1")).to_contain_text("LeakyRelu")

    # The window's last state is the screenshot in docs/editor.md.
    window.run("View: Toggle Primary Side Bar Visibility")
    window.open(LEAKY_RELU, 7, 14)
    window.press("Delete")
    window.expect_errors(1)
    expect(window.show_fixes()).to_contain_text('Change it to "alpha"')


def test_highlighting_needs_no_trust_but_the_server_does(window, example, install, tmp_path):
    install(example / ".venv/bin")
    (example / "api_defs/python_api/other.pbtxt").write_text(HEREDOCS + "oops")
    (example / "graph.pbtxt").write_text('node { op: "Abs" }')
    window.open("graph.pbtxt")
    expect(window.status_bar).to_contain_text("Plain Text")

    window.open("api_defs/python_api/other.pbtxt", 2, 3)
    expect(window.status_bar).to_contain_text("ApiDef")
    colour = window.colour_of
    wait_until(lambda: colour('"quoted"') == colour('"Abs"') != colour('"fenced"'))
    assert colour("`code`") != colour("Has")
    assert colour("ENDING") == colour('"fenced"')
    window.press("Control+Slash")
    expect(window.editor).to_contain_text('# graph_op_name: "Abs"')
    window.press("Control+z", "Control+Home", "End", "Control+Shift+Backslash")
    expect(window.status_bar).to_contain_text("Ln 10, Col 1")

    assert not (tmp_path / "started").exists()
    window.trust()
    window.expect_errors(1)


def test_the_program_is_searched_for_in_order(window, home, example, install, tmp_path):
    started = tmp_path / "started"
    started.touch()
    window.trust()
    expect(window.notifications).to_contain_text("apidefgen was not found")
    window.notifications.get_by_role("button", name="Open Setting").click()
    expect(window.page.locator(".settings-editor")).to_contain_text("The path of the apidefgen")
    window.run("apidefgen: Restart Server")
    expect(window.notifications).to_contain_text("apidefgen was not found")
    install(home / "bin")
    window.notifications.get_by_role("button", name="Retry").click()
    wait_until(lambda: started.read_text() == f"{home / 'bin'}\n")
    for folder in (example / ".venv/bin", example / "selected/bin"):
        install(folder)
        window.run("apidefgen: Restart Server")
        wait_until(lambda folder=folder: started.read_text().endswith(f"{folder}\n"))

    install(example / "my tools")
    (example / ".vscode").mkdir()
    settings = {"apidefgen.path": "${workspaceFolder}/my tools/apidefgen"}
    (example / ".vscode/settings.json").write_text(json.dumps(settings))
    wait_until(lambda: started.read_text().endswith("my tools\n"))
    assert len(started.read_text().splitlines()) == 4
