"""Serves a site on this machine alone, and reloads it in the browser when an input is saved."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from mkdocs.livereload import LiveReloadServer

from apidefgen.errors import RunError
from apidefgen.output import plan_output

_LOOPBACK = "127.0.0.1"


def preview(
    files: Mapping[str, bytes],
    render_again: Callable[[], Mapping[str, bytes] | None],
    *,
    watched: Sequence[Path],
    port: int,
    on_ready: Callable[[str], None],
) -> None:
    """Runs until interrupted. Where `render_again` gives None, the last good site stays up."""
    with tempfile.TemporaryDirectory(prefix="apidefgen-") as folder:

        def rebuild() -> None:
            if (rendered := render_again()) is not None:
                plan_output(Path(folder), rendered).apply()

        plan_output(Path(folder), files).apply()
        server = _Server(rebuild, _LOOPBACK, port, folder)
        server.on_ready = on_ready
        for path in watched:
            server.watch(str(path))
        try:
            server.serve()  # type: ignore[no-untyped-call]
        finally:
            server.shutdown()


class _Server(LiveReloadServer):
    on_ready: Callable[[str], None]

    def server_bind(self) -> None:
        try:
            super().server_bind()
        except OSError as error:
            message = f"cannot serve on {self.url}: {error.strerror}"
            raise RunError(message, "choose another with --port") from None

    def _build_loop(self) -> None:
        self.on_ready(self.url)  # Only now is it both listening and watching.
        super()._build_loop()  # type: ignore[no-untyped-call]
