"""The server: it keeps a session in step with the editor and the disk, and publishes findings."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from apidefgen.diagnostics import Diagnostic
from apidefgen.load.overlay import full_path
from apidefgen.lsp.actions import to_diagnostic
from apidefgen.lsp.inputs import DiskState
from apidefgen.lsp.positions import Positions
from apidefgen.lsp.projects import LiveProject
from apidefgen.lsp.session import OpenFile, Session

#: Long enough to take in the edits that piled up during a check, and too short to be felt.
_SECONDS_AFTER_AN_EDIT = 0.002
_SECONDS_OF_A_PAUSE = 0.3
_LEAST_SECONDS_BETWEEN_LOOKS = 0.5
#: In a large project, looking at the disk takes no more than this share of the time.
_SHARE_FOR_LOOKS = 0.02


def path_of(uri: str) -> Path | None:
    """None for a text that is no file, such as an unnamed buffer or one side of a git diff."""
    path = to_fs_path(uri)
    return full_path(path) if path else None


class Server(LanguageServer):
    def __init__(self, session: Session) -> None:
        # Whole texts, because pygls applies a partial edit to the wrong line after a form feed.
        super().__init__("apidefgen", version("apidefgen"), types.TextDocumentSyncKind.Full)
        self.session = session
        self.positions = Positions()
        self._published: dict[str, list[Diagnostic]] = {}
        self._warnings: set[str] = set()
        #: The URIs whose text has changed since their findings were last published.
        self._awaiting_findings: set[str] = set()
        self._timer: asyncio.TimerHandle | None = None
        self._last_edit = 0.0
        self._tasks: list[asyncio.Task[None]] = []
        self._seconds_between_looks = _LEAST_SECONDS_BETWEEN_LOOKS

    def start_session(self) -> None:
        self.positions.encoding = self.workspace.position_encoding or self.positions.encoding
        self.update_folders()
        # The server looks at the disk itself, since not every editor can watch files for it.
        self._tasks = [
            asyncio.create_task(_repeat(self.look_at_disk, lambda: self._seconds_between_looks)),
            asyncio.create_task(_repeat(self._check_targets, lambda: _SECONDS_OF_A_PAUSE)),
        ]

    def update_folders(self) -> None:
        uris = [folder.uri for folder in self.workspace.folders.values()]
        paths = map(path_of, uris or [self.workspace.root_uri or ""])
        self.session.folders = [path for path in paths if path]

    def take_text(self, uri: str) -> None:
        """Notes a file's new text. Its findings follow."""
        if path := path_of(uri):
            text = self.workspace.get_text_document(uri).source
            self.positions.uris[path] = uri
            self.session.edit(path, text.encode(errors="surrogatepass"))
            self._awaiting_findings.add(uri)
            self._update_soon()

    def drop_text(self, uri: str) -> None:
        if path := path_of(uri):
            self.positions.uris.pop(path, None)
            self.session.close(path)
            self._update_soon()

    def open_file(self, uri: str) -> OpenFile | None:
        """The file with every edit so far."""
        self.finish_pending_update()
        path = path_of(uri)
        return self.session.open_file(path) if path else None

    def findings_in(self, uri: str) -> list[Diagnostic]:
        return self._published.get(uri, [])

    def finish_pending_update(self) -> None:
        if self._timer:
            self.update()

    def update(self) -> None:
        """Checks what has changed, and publishes the findings that differ."""
        if self._timer:
            self._timer.cancel()
            self._timer = None
        self.session.catch_up()
        self._publish_findings()
        warnings = set(self.session.warnings())
        for warning in sorted(warnings - self._warnings):
            self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, warning))
        self._warnings = warnings

    def _update_soon(self) -> None:
        self._last_edit = time.monotonic()
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(_SECONDS_AFTER_AN_EDIT, self.update)

    def _publish_findings(self) -> None:
        by_uri = {self.positions.uri(path): own for path, own in self.session.findings().items()}
        edited, self._awaiting_findings = self._awaiting_findings, set()
        changed = {
            uri
            for uri in (*by_uri, *self._published)
            if by_uri.get(uri) != self._published.get(uri)
        }
        self._published = by_uri
        # The edited files come last, so that their findings mark the end of an update.
        for uri in (*sorted(changed - edited), *edited):
            diagnostics = [to_diagnostic(found, self.positions) for found in self.findings_in(uri)]
            text_version = self.workspace.get_text_document(uri).version
            self.text_document_publish_diagnostics(
                types.PublishDiagnosticsParams(uri, diagnostics, text_version)
            )

    async def _check_targets(self) -> None:
        for live in list(self.session.projects.values()):
            is_a_pause = time.monotonic() - self._last_edit >= _SECONDS_OF_A_PAUSE
            if is_a_pause and live.has_unchecked_targets:
                await live.check_targets()
                self.update()

    async def look_at_disk(self) -> None:
        """Takes in the inputs and configs that were changed, added or deleted on disk."""
        projects = list(self.session.projects.values())
        states, seconds = await asyncio.to_thread(_disk_states, projects)
        self._seconds_between_looks = max(_LEAST_SECONDS_BETWEEN_LOOKS, seconds / _SHARE_FOR_LOOKS)
        self.session.forget_homes()
        for live, state in zip(projects, states, strict=True):
            if live in self.session.projects.values():
                live.take_disk_state(state)
        self.update()


async def _repeat(job: Callable[[], Awaitable[None]], seconds_between: Callable[[], float]) -> None:
    while True:
        await asyncio.sleep(seconds_between())
        try:
            await job()
        except Exception:
            logging.exception("A background check failed, and will be tried again")


def _disk_states(projects: list[LiveProject]) -> tuple[list[DiskState], float]:
    """The state of each project's files, and the processor time that it took to find out."""
    started = time.thread_time()
    states = [live.inputs.disk_state() for live in projects]
    return states, time.thread_time() - started
