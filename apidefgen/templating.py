"""Jinja templates, which a user's folder can override one by one."""

import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NoReturn

import jinja2
from jinja2.exceptions import SecurityError
from jinja2.loaders import split_template_path

from apidefgen import rules
from apidefgen.diagnostics import Diagnostic, InputError
from apidefgen.errors import RunError
from apidefgen.resources import TEMPLATES
from apidefgen.rules import Severity
from apidefgen.source import Location, Source


def _read_from_disk(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


class Templates:
    """Our templates, behind those of the folder `overrides`, which `read` gives the files of.

    A template can run any code. `sandboxed` prevents that, for checking a stranger's change.
    """

    def __init__(
        self,
        overrides: Path | None,
        filters: Mapping[str, Callable[..., Any]] | None = None,
        *,
        read: Callable[[Path], bytes | None] = _read_from_disk,
        sandboxed: bool = False,
    ) -> None:
        self._overrides = overrides
        self._read = read
        #: The overriding templates that have been loaded, by path.
        self._sources: dict[str, Source] = {}
        if overrides and not self.overridden():
            _refuse_folder(overrides)
        loaders = [jinja2.FunctionLoader(self._load_override), jinja2.FileSystemLoader(TEMPLATES)]
        self._environment = _environment_class(sandboxed)(
            loader=jinja2.ChoiceLoader(loaders),
            undefined=jinja2.StrictUndefined,
            autoescape=jinja2.select_autoescape(["html.jinja"]),
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
        )
        self._environment.filters.update(filters or {})

    def overridden(self) -> list[str]:
        """The names of our templates that the folder has its own of."""
        folder = self._overrides
        return [name for name in _overridable() if folder and self._read(folder / name) is not None]

    def render(self, name: str, /, **context: object) -> str:
        """Raises InputError, at the template's line, if an overriding template fails."""
        try:
            return self._environment.get_template(name).render(context)
        except InputError:
            raise
        except Exception as error:  # A template can raise anything.
            if self._overrides is None:
                raise
            message = getattr(error, "message", None) or f"{type(error).__name__}: {error}"
            location = location_in_templates(error, self._sources) or Location(
                Source(str(self._overrides))
            )
            if isinstance(error, SecurityError):
                message = f"only 'generate' can check this template, since {message}"
                raise _invalid_template(location, message, Severity.NOTE) from error
            raise _invalid_template(location, message) from error

    def _load_override(self, name: str) -> tuple[str, str, None] | None:
        if self._overrides is None:
            return None
        path = self._overrides.joinpath(*split_template_path(name))
        content = self._read(path)
        if content is None:
            return None
        try:
            text = content.decode("utf-8-sig").replace("\r\n", "\n")
        except UnicodeDecodeError:
            raise _invalid_template(Location(Source(str(path))), "this file is not UTF-8") from None
        self._sources[str(path)] = Source(str(path), text)
        return text, str(path), None


def location_in_templates(error: Exception, sources: Mapping[str, Source]) -> Location | None:
    """The line at which one of the templates, given by path, raised the error."""
    # Jinja rewrites tracebacks so that their frames are lines of templates.
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if source := sources.get(frame.f_code.co_filename):
            return source.start_of_line(line)
    return None


def _environment_class(sandboxed: bool) -> type[jinja2.Environment]:
    if not sandboxed:
        return jinja2.Environment
    from jinja2.sandbox import SandboxedEnvironment

    return SandboxedEnvironment


def _invalid_template(
    location: Location, message: str, severity: Severity = Severity.ERROR
) -> InputError:
    return InputError([Diagnostic(rules.INVALID_TEMPLATE.id, severity, message, location)])


def _refuse_folder(folder: Path) -> NoReturn:
    if not folder.is_dir():
        raise RunError(f"no such folder of templates: {folder}")
    raise RunError(f"{folder} overrides no template", f"the names are {', '.join(_overridable())}")


def _overridable() -> list[str]:
    # Not the review's: a pull request must not be able to word its own report.
    paths = [*TEMPLATES.glob("python/*.jinja"), *TEMPLATES.glob("docs/*.jinja")]
    return sorted(path.relative_to(TEMPLATES).as_posix() for path in paths)
