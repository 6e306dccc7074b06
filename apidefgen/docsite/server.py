"""The web server of `apidefgen serve`. It renders pages on demand, and makes browsers reload."""

import html
import mimetypes
import re
import socket
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from string import Template
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlsplit

from apidefgen.diagnostics import InputError
from apidefgen.docsite.standalone import NOT_FOUND, Site
from apidefgen.errors import RunError
from apidefgen.resources import TEMPLATES

_LOOPBACK = "127.0.0.1"
#: Any port is accepted, because an editor or SSH may forward ours to another.
_LOOPBACK_HOST = re.compile(r"(([\w-]+\.)*localhost\.?|127\.0\.0\.1|\[::1\])(:\d*)?", re.IGNORECASE)
#: A page requests this address with its own version, and is answered when there is a newer one.
_NEXT_VERSION = "/.next-version/"
_MAX_WAIT_SECONDS = 50


class Response(NamedTuple):
    """The answer to an HTTP request."""

    status: HTTPStatus
    body: bytes = b""
    content_type: str = "text/html; charset=utf-8"
    location: str = ""


class Preview:
    """The last site that could be built, and the current errors in its inputs.

    `describe_error` returns the text for a failure to render a page, which a user's template can
    cause. `describe_findings` returns the text of the lint findings for one of a site's files.
    """

    def __init__(
        self,
        describe_error: Callable[[InputError | RunError | OSError], str],
        describe_findings: Callable[[Site, str], str],
    ) -> None:
        self._describe_error = describe_error
        self._describe_findings = describe_findings
        self._snippet = Template((TEMPLATES / "preview" / "snippet.html").read_text("utf-8"))
        self._changed = threading.Condition()
        self._rendering = threading.Lock()
        #: The site and its cached renderer. None until there is a good build.
        self._build: tuple[Site, Callable[[str], bytes]] | None = None
        self.reload()

    @property
    def has_site(self) -> bool:
        """Return whether there has been a good build."""
        return self._build is not None

    def show(self, site: Site) -> None:
        """Serve a new site, and reload open pages."""
        with self._changed:
            self._build = site, cache(site.render)
            self.reload()

    def reload(self, error: str = "") -> None:
        """Reload open pages. The text of an error is shown on each of them."""
        with self._changed:
            self._error, self._version = error, uuid.uuid4().hex
            self._changed.notify_all()

    def respond(self, path: str) -> Response:
        """Return the response for the decoded path of a request."""
        if _NEXT_VERSION in path:
            return self._wait_for_next_version(path.rpartition("/")[2])
        with self._changed:
            build, error, version = self._build, self._error, self._version
        if build is None:
            body = b"<!doctype html><title>Cannot build the site</title>"
            return Response(HTTPStatus.SERVICE_UNAVAILABLE, body + self._footer(version, error))
        site, render = build
        name = path.removeprefix("/") + ("index.html" if path.endswith("/") else "")
        if f"{name}/index.html" in site:
            # Addresses are relative, because a proxy may serve the site under a path.
            return Response(HTTPStatus.FOUND, location=quote(f"{name.rpartition('/')[2]}/"))
        status, name = (HTTPStatus.OK, name) if name in site else (HTTPStatus.NOT_FOUND, NOT_FOUND)
        try:
            with self._rendering:  # Parallel requests for one file then render it only once.
                body = render(name)
        except (InputError, RunError, OSError) as failure:
            status, error = HTTPStatus.INTERNAL_SERVER_ERROR, self._describe_error(failure)
            body = b"<!doctype html><title>Cannot render this page</title>"
        if not name.endswith(".html"):
            return Response(status, body, mimetypes.guess_type(name)[0] or "text/plain")
        findings = "" if error else self._describe_findings(site, name)
        return Response(status, body + self._footer(version, error, findings))

    def _footer(self, version: str, error: str, findings: str = "") -> bytes:
        """Return the HTML that shows an error or findings, and reloads the page after a save."""
        return self._snippet.substitute(
            url=f".{_NEXT_VERSION}{version}",
            error=html.escape(error),
            findings=html.escape(findings),
        ).encode(errors="replace")

    def _wait_for_next_version(self, version: str) -> Response:
        with self._changed:
            is_stale = self._changed.wait_for(lambda: self._version != version, _MAX_WAIT_SECONDS)
        return Response(HTTPStatus.RESET_CONTENT if is_stale else HTTPStatus.NO_CONTENT)


class _Handler(BaseHTTPRequestHandler):
    #: Seconds after which a silent connection is closed, which ends its thread.
    timeout = 60

    def __init__(self, preview: Preview, *connection: Any) -> None:
        self._preview = preview
        with suppress(ConnectionError):  # The browser has left the page.
            super().__init__(*connection)

    def do_GET(self) -> None:
        response = self._response()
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

    def _response(self) -> Response:
        # Any website can point its own name at 127.0.0.1 (DNS rebinding), and then read our pages.
        if not _LOOPBACK_HOST.fullmatch(self.headers.get("Host", "").strip()):
            return Response(HTTPStatus.FORBIDDEN, b"Open this preview at localhost or 127.0.0.1.\n")
        try:
            path = unquote(urlsplit(self.path).path)
        except ValueError:
            return Response(HTTPStatus.BAD_REQUEST, b"This is not a valid address.\n")
        return self._preview.respond(path)

    def log_message(self, format: str, *args: object) -> None:
        """Log nothing, so that findings are easy to see in the terminal."""


class _Server(ThreadingHTTPServer):
    # The default is 5. Connections beyond it are dropped, and clients retry only after a second.
    request_queue_size = socket.SOMAXCONN


@contextmanager
def serving(preview: Preview, port: int) -> Iterator[str]:
    """Answer requests in the background, and yield the site's address. Port 0 is any free one."""
    try:
        server = _Server((_LOOPBACK, port), partial(_Handler, preview))
    except OSError as error:
        message = f"cannot serve on http://{_LOOPBACK}:{port}/: {error.strerror}"
        raise RunError(message, "choose another port with --port") from None
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://{_LOOPBACK}:{server.server_port}/"
        finally:
            server.shutdown()
