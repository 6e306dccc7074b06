"""Keeps a session up to date with the editor and the disk, and publishes findings."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.capabilities import get_capability  # type: ignore[attr-defined]
from pygls.lsp.server import LanguageServer

from apidefgen.diagnostics import Diagnostic
from apidefgen.lsp.actions import to_diagnostic
from apidefgen.lsp.positions import Positions, path_of
from apidefgen.lsp.protocol import AnsweringProtocol
from apidefgen.lsp.session import OpenFile, Session
from apidefgen.project.watcher import DiskState, InputPaths

#: Long enough to read the edits that arrived during a check, and too short to be noticed.
_SECONDS_AFTER_AN_EDIT = 0.002
_SECONDS_OF_A_PAUSE = 0.3
_MIN_SECONDS_BETWEEN_SCANS = 0.5
#: In a large project, scanning the disk takes at most this share of the time.
_SHARE_FOR_SCANS = 0.02


class Server(LanguageServer):
    """The connection to one editor."""

    protocol: AnsweringProtocol

    def __init__(self, session: Session) -> None:
        # Whole texts, because pygls applies a partial edit to the wrong line after a form feed.
        sync = types.TextDocumentSyncKind.Full
        super().__init__("apidefgen", version("apidefgen"), sync, protocol_cls=AnsweringProtocol)
        self.session = session
        self.positions = Positions()
        self._published: dict[Path, list[Diagnostic]] = {}
        #: Each is shown only once.
        self._warnings: set[str] = set()
        #: The files whose text has changed since their findings were last published.
        self._awaiting_findings: set[Path] = set()
        self._timer: asyncio.TimerHandle | None = None
        self._last_edit = 0.0
        self._tasks: list[asyncio.Task[None]] = []
        self._seconds_between_scans = _MIN_SECONDS_BETWEEN_SCANS
        self.protocol.before_message = session.restore_working_folder

    def start_session(self) -> None:
        """Read the editor's capabilities, and start the background checks."""
        self.positions.encoding = self.workspace.position_encoding or self.positions.encoding
        self.positions.accepts_versions = self.client_has(
            "workspace.workspace_edit.document_changes"
        )
        self.update_folders()
        # The server scans the disk itself, because not every editor can watch files for it.
        self._tasks = [
            asyncio.create_task(_repeat(self.scan_disk, lambda: self._seconds_between_scans)),
            asyncio.create_task(_repeat(self._check_templates, lambda: _SECONDS_OF_A_PAUSE)),
        ]

    def client_has(self, capability: str) -> Any:
        """Return the value of one of the editor's capabilities, or False if it lacks it."""
        return get_capability(self.client_capabilities, capability, False)

    def update_folders(self) -> None:
        uris = [folder.uri for folder in self.workspace.folders.values()]
        paths = map(path_of, uris or [self.workspace.root_uri or ""])
        self.session.folders = [path for path in paths if path]

    def take_text(self, uri: str) -> None:
        """Record an open file's new text, and schedule a check."""
        path = path_of(uri)
        if path is None:
            return
        if self.positions.uri(path) != uri and path in self._published:
            # The editor may treat the two spellings as different files, and show findings twice.
            self._publish(path, [])
        document = self.workspace.get_text_document(uri)
        self.positions.uris[path], self.positions.versions[path] = uri, document.version
        self.session.edit(path, document.source.encode(errors="surrogatepass"))
        self._awaiting_findings.add(path)
        self._update_soon()

    def drop_text(self, uri: str) -> None:
        """Go back to a closed file's saved text, unless it is still open under another URI."""
        path = path_of(uri)
        if path is None:
            return
        self.positions.versions.pop(path, None)
        self.session.close(path)
        for document in self.workspace.text_documents.values():
            if path_of(document.uri) == path:
                self.take_text(document.uri)
        self._update_soon()

    def open_file(self, uri: str) -> OpenFile | None:
        """Return a file of ApiDefs or OpDefs with all edits so far, or None for any other file."""
        self.finish_pending_update()
        path = path_of(uri)
        return self.session.open_file(path) if path else None

    def findings_in(self, uri: str) -> list[Diagnostic]:
        path = path_of(uri)
        return self._published.get(path, []) if path else []

    def finish_pending_update(self) -> None:
        """Run the scheduled check now, if there is one."""
        if self._timer:
            self.update()

    def update(self) -> None:
        """Check what has changed, and publish the findings that differ."""
        if self._timer:
            self._timer.cancel()
            self._timer = None
        self.session.restore_working_folder()
        self.session.apply_edits()
        self._publish_findings()
        warnings = set(self.session.warnings())
        for warning in sorted(warnings - self._warnings):
            self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, warning))
        self._warnings |= warnings

    def _update_soon(self) -> None:
        self._last_edit = time.monotonic()
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(_SECONDS_AFTER_AN_EDIT, self.update)

    def _publish_findings(self) -> None:
        before, now = self._published, self.session.findings()
        edited, self._awaiting_findings = self._awaiting_findings, set()
        changed = {path for path in (*before, *now) if before.get(path) != now.get(path)}
        self._published = now
        # The edited files come last, so that their findings mark the end of an update.
        for path in (*sorted(changed - edited), *edited):
            self._publish(path, now.get(path, []))

    def _publish(self, path: Path, findings: list[Diagnostic]) -> None:
        diagnostics = [to_diagnostic(found, self.positions) for found in findings]
        uri, text_version = self.positions.uri(path), self.positions.versions.get(path)
        self.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(uri, diagnostics, text_version)
        )

    async def _check_templates(self) -> None:
        for live in list(self.session.projects.values()):
            is_a_pause = time.monotonic() - self._last_edit >= _SECONDS_OF_A_PAUSE
            if is_a_pause and live.needs_template_check:
                await live.check_templates()
                self.update()

    async def scan_disk(self) -> None:
        """Read the inputs and configs that were changed, added or deleted on disk."""
        projects = list(self.session.projects.values())
        inputs = [live.inputs for live in projects]
        states, seconds = await asyncio.to_thread(_disk_states, inputs)
        self._seconds_between_scans = max(_MIN_SECONDS_BETWEEN_SCANS, seconds / _SHARE_FOR_SCANS)
        self.session.restore_working_folder()
        self.session.reset_owners()
        for live, paths, state in zip(projects, inputs, states, strict=True):
            # An edit during the scan may have changed which files the project has.
            if live in self.session.projects.values() and live.inputs == paths:
                live.update_from_disk(state)
        self.update()


async def _repeat(job: Callable[[], Awaitable[None]], seconds_between: Callable[[], float]) -> None:
    while True:
        await asyncio.sleep(seconds_between())
        try:
            await job()
        except Exception:
            logging.exception("A background check failed, and will be tried again")


def _disk_states(inputs: list[InputPaths]) -> tuple[list[DiskState], float]:
    """Return the state of each project's files, and the processor time that the scan took."""
    started = time.thread_time()
    states = [paths.disk_state() for paths in inputs]
    return states, time.thread_time() - started
