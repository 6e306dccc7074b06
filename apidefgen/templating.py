"""Jinja templates, which a user's folder can override one by one."""

import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import jinja2

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics, InputError
from apidefgen.errors import RunError
from apidefgen.resources import TEMPLATES
from apidefgen.source import Place, Source


class Templates:
    def __init__(
        self, overrides: Path | None, filters: Mapping[str, Callable[..., Any]] | None = None
    ) -> None:
        if overrides:
            _check_overrides_something(overrides)
        self._overrides = overrides
        self._environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(
                [overrides, TEMPLATES] if overrides else [TEMPLATES], encoding="utf-8-sig"
            ),
            undefined=jinja2.StrictUndefined,
            autoescape=jinja2.select_autoescape(["html.jinja"]),
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
        )
        self._environment.filters.update(filters or {})

    def render(self, name: str, /, **context: object) -> str:
        try:
            return self._environment.get_template(name).render(context)
        except Exception as error:  # A template can raise anything.
            place = self._place_in_override(error)
            if place is None:
                raise
            diagnostics = Diagnostics()
            message = getattr(error, "message", None) or f"{type(error).__name__}: {error}"
            diagnostics.report(rules.INVALID_TEMPLATE, place, message)
            raise InputError(diagnostics) from error

    def _place_in_override(self, error: Exception) -> Place | None:
        if self._overrides is None:
            return None
        # Jinja rewrites tracebacks so that their frames are lines of templates.
        for frame in reversed(traceback.extract_tb(error.__traceback__)):
            path = Path(frame.filename)
            if path.suffix == ".jinja" and path.is_relative_to(self._overrides):
                source = Source(str(path), path.read_text("utf-8-sig"))
                return Place(source, source.line_starts[(frame.lineno or 1) - 1])
        return Place(Source(str(self._overrides)))


def _check_overrides_something(folder: Path) -> None:
    if not folder.is_dir():
        raise RunError(f"no such folder of templates: {folder}")
    names = sorted(path.relative_to(TEMPLATES).as_posix() for path in _overridable())
    if not any((folder / name).is_file() for name in names):
        raise RunError(f"{folder} overrides no template", f"the names are {', '.join(names)}")


def _overridable() -> list[Path]:
    # Not the review's: a pull request must not be able to word its own report.
    return [*TEMPLATES.glob("python/*.jinja"), *TEMPLATES.glob("docs/*.jinja")]
