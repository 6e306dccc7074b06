"""The packaged extension in code-server, used through a browser. `.ci/vscode` runs these."""

import json
import time

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

LEAKY_RELU = "api_defs/python_api/api_def_LeakyRelu.pbtxt"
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


def test_editing_the_example(window, example, install, tmp_path):
    install(example / ".venv/bin")
    window.trust()

    # Make a mistake, see the finding, and apply the fix.
    window.open(LEAKY_RELU, 7, 14)
    window.press("Delete")
    window.expect_errors(1)
    window.run("Show or Focus Hover")
    expect(window.page.locator(".monaco-hover .marker")).to_contain_text("did you mean 'alpha'?")
    window.press("Escape", "Control+Period")
    expect(window.page.locator(".action-widget").first).to_contain_text('Change it to "alpha"')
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
    for folder in (home / "bin", example / ".venv/bin", example / "selected/bin"):
        install(folder)
        window.run("apidefgen: Restart Server")
        wait_until(lambda folder=folder: started.read_text().endswith(f"{folder}\n"))

    install(example / "my tools")
    (example / ".vscode").mkdir()
    settings = {"apidefgen.path": "${workspaceFolder}/my tools/apidefgen"}
    (example / ".vscode/settings.json").write_text(json.dumps(settings))
    wait_until(lambda: started.read_text().endswith("my tools\n"))
    assert len(started.read_text().splitlines()) == 4
