"""Runs code-server on the loopback interface, and drives its window in a browser."""

import json
import os
import re
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from urllib.parse import urlencode

from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect

from tests.support import run_process

SETTINGS = {
    # Nothing may use the network.
    "chat.disableAIFeatures": True,
    "extensions.autoCheckUpdates": False,
    "json.schemaDownload.enable": False,
    "npm.fetchOnlinePackageInfo": False,
    "telemetry.telemetryLevel": "off",
    "workbench.enableExperiments": False,
    # Nothing may take the focus or save a file by itself.
    "files.autoSave": "off",
    "files.hotExit": "off",
    "security.workspace.trust.startupPrompt": "never",
    "workbench.editor.useModal": "off",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
    "editor.minimap.enabled": False,
    "workbench.colorTheme": "Default Light Modern",
}
# A stand-in for the Python extension. Its selected environment is the folder `selected`.
PYTHON_EXTENSION = """exports.activate = () => ({ environments: {
  getActiveEnvironmentPath: (folder) => ({ path: folder.uri.fsPath + "/selected" }),
  resolveEnvironment: async ({ path }) => ({ executable: { sysPrefix: path } }),
  onDidChangeActiveEnvironmentPath: () => {},
} });"""


@contextmanager
def code_server(program, home, vsix):
    """Install the extension in a new profile, start the server, and yield its address."""
    (home / "data/User").mkdir(parents=True)
    (home / "data/User/settings.json").write_text(json.dumps(SETTINGS))
    _add_python_extension(home / "extensions/ms-python.python-1.0.0")
    command = [program, "--user-data-dir", home / "data", "--extensions-dir", home / "extensions"]
    # With this PATH the extension finds only the apidefgen that a test provides.
    path = os.pathsep.join([os.path.dirname(program), os.defpath])
    (home / ".profile").write_text('PATH="$HOME/bin:$PATH"')  # VS Code asks a login shell.
    environment = {"HOME": str(home), "PATH": path, "EXTENSIONS_GALLERY": "{}", "LANG": "C.UTF-8"}
    run_process(*command, "--install-extension", vsix, env=environment)
    command += ["--bind-addr", "127.0.0.1:0", "--auth", "none"]
    command += ["--disable-telemetry", "--disable-update-check"]
    log = home / "code-server.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            command, env=environment, stdout=output, stderr=output, start_new_session=True
        )
    try:
        while not (listening := re.search(r"listening on (http\S+)", log.read_text())):
            assert process.poll() is None, log.read_text()
            time.sleep(0.1)
        yield listening[1]
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _add_python_extension(folder):
    folder.mkdir(parents=True)
    manifest = {"publisher": "ms-python", "name": "python", "version": "1.0.0", "main": "main.js"}
    manifest |= {"engines": {"vscode": "^1.93.0"}, "activationEvents": []}
    (folder / "package.json").write_text(json.dumps(manifest))
    (folder / "main.js").write_text(PYTHON_EXTENSION)


class Window:
    """A VS Code window with one folder open. It starts in restricted mode."""

    def __init__(self, page, url, folder):
        self.page, self.folder = page, folder
        self.editor = page.locator(".editor-group-container.active .view-lines")
        self.status_bar = page.locator(".statusbar")
        self.breadcrumbs = page.locator(".editor-group-container.active .monaco-breadcrumbs")
        self.notifications = page.locator(".notifications-toasts")
        # A webview is two nested frames, and the site is a third.
        webview = page.frame_locator("iframe.webview").frame_locator("#active-frame")
        self.preview = webview.frame_locator("iframe")
        page.goto(f"{url}?{urlencode({'folder': folder})}")
        expect(self.status_bar).to_contain_text("Restricted Mode")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def type(self, text):
        self.page.keyboard.type(text)

    def run(self, command):
        """Run a command from the palette."""
        self._pick(f">{command}", command)

    def open(self, name, line=1, column=1):
        self._pick(f"{self.folder / name}:{line}:{column}", os.path.basename(name))
        expect(self.page.locator(".tab.active.selected").first).to_contain_text(
            os.path.basename(name)
        )
        expect(self.status_bar).to_contain_text(f"Ln {line}, Col {column}")

    def editor_tab(self, name):
        return self.page.locator(".tab").filter(has_text=os.path.basename(name))

    def trust(self):
        self.run("Workspaces: Manage Workspace Trust")
        self.page.get_by_role("button", name="Trust", exact=True).click()
        expect(self.status_bar).not_to_contain_text("Restricted Mode")
        self.run("View: Close Editor")

    def complaints(self):
        """Return the error and warning notifications that were not answered with a button.

        They are read from the notification center, because not all of them appear as toasts.
        """
        # Not a real click, which a menu or a dialog that the test left open would block.
        self.page.locator('[id="status.notifications"] a').dispatch_event("click")
        center = self.page.locator(".notifications-center")
        expect(center).to_be_visible()
        icon = self.page.locator(".codicon-error, .codicon-warning")
        return center.locator(".notification-list-item").filter(has=icon).all_inner_texts()

    def expect_errors(self, count):
        label = re.compile(f"Errors: {count}" if count else "No Problems")
        expect(self.page.locator('[id="status.problems"]')).to_have_attribute("aria-label", label)

    def complete(self, typed, label):
        """Open the completion list, type to narrow it down, and accept the first choice."""
        choices = self.page.locator(".suggest-widget.visible .monaco-list-row")
        if choices.count():  # Without the list, Escape would end a snippet.
            self.press("Escape")
        self.press("Control+Space")
        expect(choices.filter(has_text=label)).to_be_visible()
        self.type(typed)
        expect(choices.first).to_contain_text(label)
        self.press("Enter")

    def show_fixes(self):
        """Open the list of code actions, and return it."""
        fixes = self.page.locator(".action-widget").first
        # After an edit, VS Code's own request for actions may cancel ours.
        for _ in range(10):
            self.press("Control+Period")
            with suppress(AssertionError):
                expect(fixes).to_be_visible(timeout=5_000)
                break
        return fixes

    def rename(self, new_name):
        self.press("F2")
        field = self.page.locator(".rename-box input")
        expect(field).to_be_focused()
        field.fill(new_name)
        self.press("Enter")

    def colour_of(self, text):
        token = self.editor.locator("span > span").filter(has_text=text).last
        return token.evaluate("(token) => getComputedStyle(token).color")

    def _pick(self, query, label):
        box = self.page.locator(".quick-input-box input")
        # While extensions start, VS Code may take the focus away, which closes the box.
        for _ in range(10):
            self.press("F1")
            with suppress(PlaywrightTimeout):
                box.fill(query, timeout=5_000)
                break
        choices = self.page.locator(".quick-input-list .label-name")
        choices.get_by_text(label, exact=True).first.click()
