"""Serves a site on this machine alone. It renders what is asked for, and has browsers reload."""

import html
import mimetypes
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from apidefgen.diagnostics import InputError
from apidefgen.docsite.standalone import NOT_FOUND, Site
from apidefgen.errors import RunError
from apidefgen.resources import TEMPLATES

_LOOPBACK = "127.0.0.1"
#: A page asks here for the version after its own, and gets an answer once there is one.
_NEXT_VERSION = "/.next-version/"
_MAX_WAIT = 50


class Response(NamedTuple):
    status: HTTPStatus
    body: bytes = b""
    content_type: str = "text/html; charset=utf-8"
    location: str = ""


class Preview:
    """The last good site, and what is wrong with the inputs now."""

    def __init__(self, site: Site, describe: Callable[[InputError | RunError], str]) -> None:
        """`describe` words a failure to render a page, which a user's template can cause."""
        self._site = site
        self._describe = describe
        self._problem = ""
        self._version = uuid.uuid4().hex
        self._changed = threading.Condition()
        self._snippet = (TEMPLATES / "preview" / "snippet.html").read_text("utf-8")

    def show(self, site: Site | None, problem: str = "") -> None:
        """Has browsers reload. Without a site, the last one stays up under the problem's text."""
        with self._changed:
            self._site, self._problem = site or self._site, problem
            self._version = uuid.uuid4().hex
            self._changed.notify_all()

    def respond(self, path: str) -> Response:
        if path.startswith(_NEXT_VERSION):
            return self._next_version(path.removeprefix(_NEXT_VERSION))
        with self._changed:
            site, problem, version = self._site, self._problem, self._version
        name = path.removeprefix("/") + ("index.html" if path.endswith("/") else "")
        if f"{name}/index.html" in site:
            return Response(HTTPStatus.FOUND, location=quote(f"/{name}/"))
        status, name = (HTTPStatus.OK, name) if name in site else (HTTPStatus.NOT_FOUND, NOT_FOUND)
        try:
            body = site.render(name)
        except (InputError, RunError) as error:
            status, problem = HTTPStatus.INTERNAL_SERVER_ERROR, self._describe(error)
            body = b"<!doctype html><title>Cannot render this page</title>"
        if not name.endswith(".html"):
            return Response(status, body, mimetypes.guess_type(name)[0] or "text/plain")
        snippet = self._snippet.replace("$url", _NEXT_VERSION + version)
        snippet = snippet.replace("$problem", html.escape(problem))
        return Response(status, body + snippet.encode(errors="replace"))

    def _next_version(self, version: str) -> Response:
        with self._changed:
            is_stale = self._changed.wait_for(lambda: self._version != version, _MAX_WAIT)
        return Response(HTTPStatus.RESET_CONTENT if is_stale else HTTPStatus.NO_CONTENT)


@contextmanager
def serving(preview: Preview, port: int) -> Iterator[str]:
    """Answers requests in the background, and gives the site's address."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            response = preview.respond(unquote(urlsplit(self.path).path))
            with suppress(ConnectionError):  # The reader has moved on.
                self.send_response(response.status)
                self.send_header("Content-Type", response.content_type)
                self.send_header("Content-Length", str(len(response.body)))
                self.send_header("Cache-Control", "no-store")
                if response.location:
                    self.send_header("Location", response.location)
                self.end_headers()
                if self.command == "GET":
                    self.wfile.write(response.body)

        do_HEAD = do_GET  # noqa: N815

        def log_message(self, format: str, *args: object) -> None:
            """Logs nothing: the terminal is for findings."""

    url = f"http://{_LOOPBACK}:{port}/"
    try:
        server = ThreadingHTTPServer((_LOOPBACK, port), Handler)
    except OSError as error:
        message = f"cannot serve on {url}: {error.strerror}"
        raise RunError(message, "choose another with --port") from None
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield url
        finally:
            server.shutdown()
