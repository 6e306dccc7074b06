"""Loads and renders Jinja templates: the built-in ones, and those in a user's folder."""

import re
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from types import CodeType
from typing import Any, NoReturn, TypeVar

import jinja2
from jinja2.bccache import Bucket
from jinja2.exceptions import SecurityError
from jinja2.loaders import split_template_path

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics, InputError, quoted
from apidefgen.errors import RunError
from apidefgen.load.files import DISK, Files, files_under
from apidefgen.resources import TEMPLATES
from apidefgen.rules import Severity
from apidefgen.source import Location, Source
from apidefgen.syntax.text_files import decode

_Result = TypeVar("_Result")
_Filters = Mapping[str, Callable[..., Any]]

#: Jinja's messages give the whole dotted name of our classes.
_MODULE_OF_CLASS = re.compile(r"\bapidefgen\.[\w.]+\.(?=\w+ object)")


class FolderLoader(jinja2.BaseLoader):
    """Loads the templates in a user's folder, and reports their errors at the right line.

    With `confined`, a symbolic link that leads outside the folder is an error.
    """

    def __init__(self, folder: Path, files: Files, *, confined: bool = False) -> None:
        self.folder = folder
        self.files = files
        self._confined = confined
        #: The files that have been read, by path.
        self._sources: dict[str, Source] = {}

    def read(self, name: str) -> Source | None:
        """Return a file's text, or None if it is absent. Raises InputError if it is not text."""
        path = self.folder.joinpath(*split_template_path(name))
        if str(path) in self._sources:
            return self._sources[str(path)]
        if self._confined and not path.resolve().is_relative_to(self.folder.resolve()):
            raise RunError(f"{path} leads outside the folder of templates", "copy the file there")
        (content,) = self.files.read([str(path)])
        if content is None:
            return None
        diagnostics = Diagnostics()
        source = decode(str(path), content, diagnostics)
        diagnostics.raise_errors()
        if source:
            self._sources[source.path] = source
        return source

    def has(self, name: str) -> bool:
        return self.files.read([str(self.folder / name)]) != [None]

    def get_source(self, environment: jinja2.Environment, template: str) -> tuple[str, str, None]:
        source = self.read(template)
        if source is None:
            raise jinja2.TemplateNotFound(template)
        return source.text or "", source.path, None

    @contextmanager
    def locating_errors(self, fallback: Location, activity: str = "") -> Iterator[None]:
        """Turn any exception into an InputError at its template's line, or else at `fallback`.

        `activity` ends the message, as in "while writing main.txt".
        """
        try:
            yield
        except (InputError, RunError):
            raise
        except Exception as error:  # A template can raise anything.
            diagnostics = Diagnostics()
            message = f"{_describe(error)}, {activity}" if activity else _describe(error)
            diagnostics.report(rules.INVALID_TEMPLATE, self._locate(error) or fallback, message)
            raise InputError(diagnostics) from error

    def _locate(self, error: Exception) -> Location | None:
        # Jinja rewrites tracebacks so that their frames are lines of templates.
        for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
            if source := self._sources.get(frame.f_code.co_filename):
                return source.start_of_line(line)
        return None


def _describe(error: Exception) -> str:
    if isinstance(error, jinja2.TemplateNotFound):
        return f"the folder has no template {quoted(str(error.name))}"
    if isinstance(error, jinja2.TemplateError):
        return _MODULE_OF_CLASS.sub("", str(error.message).rstrip("."))
    # Our filters raise a plain LookupError, with a complete message.
    return str(error) if type(error) is LookupError else f"{type(error).__name__}: {error}"


class _CompiledTemplates(jinja2.BytecodeCache):
    """The compiled code of the latest version of each template, kept in memory."""

    def __init__(self) -> None:
        self._code: dict[str, tuple[str, CodeType | None]] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        checksum, code = self._code.get(bucket.key, ("", None))
        if checksum == bucket.checksum:
            bucket.code = code

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key] = bucket.checksum, bucket.code


@lru_cache(maxsize=32)
def _compiled_templates(filters: frozenset[object], sandboxed: bool) -> _CompiledTemplates:
    """Return the cache for these settings. Jinja calls filters on constants while it compiles."""
    return _CompiledTemplates()


def new_environment(
    loader: jinja2.BaseLoader, filters: _Filters, *, sandboxed: bool
) -> jinja2.Environment:
    """Create an environment with the settings that all our templates are written for.

    A template can run any code unless it is `sandboxed`.
    """
    environment_class = jinja2.Environment
    if sandboxed:
        from jinja2.sandbox import SandboxedEnvironment  # Most commands do not need it.

        environment_class = SandboxedEnvironment
    environment = environment_class(
        loader=loader,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        bytecode_cache=_compiled_templates(frozenset(filters.items()), sandboxed),
    )
    environment.filters.update(filters)
    # Jinja gives each template a ChainMap over the globals, and copies that slowly for each render.
    environment.make_globals = lambda _: environment.globals  # type: ignore[method-assign,assignment]
    return environment


class Templates:
    """The built-in templates. A file of the same name in the folder `overrides` replaces one.

    Pass `sandboxed` to check an untrusted change, and `files` if the folder is not on the disk.
    """

    def __init__(
        self,
        overrides: Path | None,
        filters: _Filters | None = None,
        *,
        files: Files = DISK,
        sandboxed: bool = False,
    ) -> None:
        self._overrides = FolderLoader(overrides, files) if overrides else None
        if overrides and not self.overridden():
            _reject_folder(overrides)
        loaders = filter(None, [self._overrides, jinja2.FileSystemLoader(TEMPLATES)])
        loader = jinja2.ChoiceLoader(list(loaders))
        self._environment = new_environment(loader, filters or {}, sandboxed=sandboxed)
        self._environment.autoescape = jinja2.select_autoescape(["html.jinja"])

    @cached_property
    def version(self) -> object:
        """Return a value that is equal for two instances that render the same text."""
        if self._overrides is None:
            return None
        folder, files = self._overrides.folder, self._overrides.files
        paths = [str(folder / name) for name in files_under(folder, files) or ()]
        return self._environment.sandboxed, paths, files.read(paths)

    def overridden(self) -> list[str]:
        """Return the names of the built-in templates that the user's folder replaces."""
        return list(filter(self._overrides.has, _overridable())) if self._overrides else []

    def render(self, name: str, /, **context: object) -> str:
        """Render a template. Raises InputError, at the line, if a user's template fails."""
        return self._run(lambda: self._environment.get_template(name).render(context))

    def macro(self, template: str, name: str) -> Callable[[object], str]:
        """Return a template's macro that takes one argument. It raises errors as `render` does."""
        macro = self._run(lambda: getattr(self._environment.get_template(template).module, name))
        return lambda argument: self._run(lambda: macro(argument))

    def _run(self, use_template: Callable[[], _Result]) -> _Result:
        if self._overrides is None:
            return use_template()
        try:
            with self._overrides.locating_errors(Location(Source(str(self._overrides.folder)))):
                return use_template()
        except InputError as error:
            found = replace(next(iter(error.diagnostics)), rule=rules.INVALID_TEMPLATE.id)
            if isinstance(error.__cause__, SecurityError):  # `generate` uses no sandbox.
                message = f"only 'generate' can check this template, since {found.message}"
                found = replace(found, severity=Severity.NOTE, message=message)
            raise InputError([found]) from error


def _reject_folder(folder: Path) -> NoReturn:
    if not folder.is_dir():
        raise RunError(f"no such folder of templates: {folder}")
    raise RunError(f"{folder} overrides no template", f"the names are {', '.join(_overridable())}")


def _overridable() -> list[str]:
    # The review's templates are not listed: a pull request must not write its own report.
    paths = [*TEMPLATES.glob("python/*.jinja"), *TEMPLATES.glob("docs/*.jinja")]
    return sorted(path.relative_to(TEMPLATES).as_posix() for path in paths)
