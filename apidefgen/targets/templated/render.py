"""Renders a target's files, signatures, imports and calls from its templates."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from types import MappingProxyType
from typing import TypeAlias

from apidefgen import rules
from apidefgen.config.manifest import FileRule
from apidefgen.diagnostics import Diagnostics, quoted
from apidefgen.output import RECORD
from apidefgen.targets.api import Symbol
from apidefgen.targets.naming import FunctionName
from apidefgen.targets.rendering import Piece, render_pieces
from apidefgen.targets.templated.folder import TemplateFolder
from apidefgen.targets.templated.template import Template
from apidefgen.targets.templated.views import Function, Namespace, Op, Package

Subject: TypeAlias = Function | Op | Namespace

_BREAK_AT_BRACKET = re.compile(r"(?<=[(\[{])\n *|\n *(?=[)\]}])")
_NOT_IN_FILE_NAMES = set('\\:*?"<>|')
_MAX_NAME_BYTES = 230  # The limit is 255, and a temporary file's name is longer than the final one.


@dataclass(frozen=True)
class OutputFile:
    """One file that a target writes."""

    #: Relative to the output folder.
    path: str
    #: What the file is for, such as "the namespace math". For `each: once`, the template's name.
    subject: str
    rule: FileRule
    #: The function, op or namespace that its template sees. None for `each: once`.
    view: Subject | None


class Renderer:
    """A target's templates with the data that they see. It is the target's `Spelling`.

    Its methods raise InputError at the line of a template or the manifest.
    """

    def __init__(
        self, target: str, folder: TemplateFolder, symbols: Mapping[str, Symbol], package: Package
    ) -> None:
        self._target, self._folder, self._symbols, self._package = target, folder, symbols, package
        # These are globals, so that imported macros see them too.
        folder.environment.globals.update(
            package=package.name,
            ops=tuple(package.ops.values()),
            namespaces=package.namespaces,
            left_out=package.left_out,
            types=MappingProxyType(folder.manifest.types),
            render=self._render_by_name,
        )
        #: While `_pieces_of` runs, the pieces that templates have asked `render` for.
        self._requested: list[Piece] | None = None

    def signature(self, symbol: Symbol, name: FunctionName, *, in_full: bool = False) -> str:
        if "signature" in self._folder.spellings:
            return self._spell("signature", symbol, name)
        separator = self._folder.manifest.names.separator
        full_name = separator.join([*self._package.name.split("."), *name.path])
        return f"{full_name}({', '.join(each.declaration for each in symbol.parameters)})"

    def brief(self, symbol: Symbol, name: FunctionName) -> str:
        return re.sub(r"\n *", " ", _BREAK_AT_BRACKET.sub("", self.signature(symbol, name)))

    def import_line(self, symbol: Symbol, name: FunctionName) -> str:
        return self._spell("import_line", symbol, name)

    def call(self, symbol: Symbol, name: FunctionName) -> str:
        return self._spell("call", symbol, name)

    def _spell(self, key: str, symbol: Symbol, name: FunctionName) -> str:
        """Render one of the manifest's keys for a function. Return "" if it lacks the key."""
        folder = self._folder
        if key not in folder.spellings:
            return ""
        functions = self._package.ops[symbol.op.name].functions
        function = next(each for each in functions if each.path == name.path)
        with folder.locating_errors(folder.location_of(key), f"in the {key} of {function}"):
            return self._render(folder.spellings[key], function).strip()

    def files(self) -> dict[str, bytes]:
        """Return the content of each file by its relative path."""
        folder, contents = self._folder, {}
        for rule in folder.manifest.files:  # Even a template that no file uses must be valid.
            with folder.locating_errors(rule.location):
                folder.load(rule.template)
        files = self.output_files()
        with suppress(Exception):  # This fills the cache. The loop below reports any error.
            render_pieces([piece for file in files for piece in self._pieces_of(file)])
        for file in files:
            with folder.locating_errors(file.rule.location, f"while writing {file.path}"):
                contents[file.path] = self._render(
                    folder.load(file.rule.template), file.view
                ).encode()
        if not folder.is_built_in:
            self._check_spellings()
        return contents

    def output_files(self) -> list[OutputFile]:
        """List the files without rendering their content."""
        folder, files, paths = self._folder, [], _UsedPaths()
        for rule in folder.manifest.files:
            with folder.locating_errors(rule.location):
                path_template = folder.compile(rule.path)
            for subject, view in _subjects(self._package, rule):
                with folder.locating_errors(rule.location, f"in the path of {subject}"):
                    path = self._render(path_template, view).strip()
                files.append(OutputFile(path, subject, rule, view))
                paths.add(files[-1])
        return files

    def _check_spellings(self) -> None:
        """Render the templates that no file uses, so that an error in them is reported too."""
        for symbol in self._symbols.values():
            for name in symbol.names:
                for key in self._folder.spellings:
                    self._spell(key, symbol, name)

    def _pieces_of(self, file: OutputFile) -> list[Piece]:
        """Return the parts of a file that can be rendered ahead of it, in any order."""
        template = self._folder.load(file.rule.template)
        if template.is_cached:
            return [self._piece(template, file.view)] if file.view else []
        if not (template.dependencies and template.dependencies.renders_others):
            return []
        # The template runs once without its parts, only to learn what they are.
        self._requested = []
        try:
            self._render(template, file.view)
            return self._requested
        finally:
            self._requested = None

    def _render_by_name(self, template: str, subject: Subject) -> str:
        loaded = self._folder.load(template)
        if self._requested is None:
            return self._render(loaded, subject)
        if loaded.is_cached:
            self._requested.append(self._piece(loaded, subject))
        return ""

    def _render(self, template: Template, subject: Subject | None) -> str:
        """Render a template for a function, an op, a namespace or, with None, the whole API."""
        if subject is None:
            return template.compiled.render()
        piece = self._piece(template, subject)
        return render_pieces([piece])[0] if template.is_cached else piece.render()

    def _piece(self, template: Template, subject: Subject) -> Piece:
        variables: dict[str, object]
        match subject:
            case Function():
                op, path = subject.op, subject.path
                variables = {"function": subject, "op": op}
            case Op():
                op, path = subject, ()
                variables = {"op": op}
            case Namespace():
                op, path = subject.functions[0].op, subject.path
                variables = {"namespace": subject}
            case _:
                raise TypeError("'render' needs a function, an op or a namespace")
        return Piece(
            self._symbols[op.name],
            name=(self._target, template.name, type(subject).__name__, path),
            inputs=(template.dependencies, self._folder.manifest, self._package.name, subject),
            render=partial(template.compiled.render, variables),
        )


def _subjects(package: Package, rule: FileRule) -> Iterator[tuple[str, Subject | None]]:
    """Yield what each of a rule's files is for: in words, and as its template sees it."""
    match rule.each:
        case "once":
            yield rule.template, None
        case "op":
            for op in package.ops.values():
                yield f"the op {op.name}", op
        case "function":
            for function in package.functions.values():
                yield f"the function {function}", function
        case "namespace":
            for namespace in package.namespaces:
                name = f"the namespace {'.'.join(namespace.path)}"
                yield name if namespace.path else "the top level", namespace


class _UsedPaths:
    """The paths of the files so far, each with its subject."""

    def __init__(self) -> None:
        # The keys are lower-case, because macOS and Windows ignore the case of paths.
        self._files: dict[str, str] = {}
        self._folders: dict[str, str] = {}

    def add(self, file: OutputFile) -> None:
        """Record a file's path. Raises InputError if it is unsafe or already in use."""
        key = file.path.lower()
        folders = [str(parent) for parent in PurePosixPath(key).parents]
        others = self._files.get(key), self._folders.get(key), *map(self._files.get, folders)
        problem = _problem_with(file.path)
        if not problem and (other := next(filter(None, others), None)):
            problem = f"collides with that of {other}"
        if problem:
            diagnostics = Diagnostics()
            message = f"the path of {file.subject}, {quoted(file.path)}, {problem}"
            diagnostics.report(rules.INVALID_TEMPLATE, file.rule.location, message)
            diagnostics.raise_errors()
        self._files[key] = file.subject
        self._folders.update(dict.fromkeys(folders, file.subject))


def _problem_with(path: str) -> str:
    """Say why a relative path cannot be written. Return "" if it can."""
    parts = path.lower().split("/")
    if path.startswith("/") or ".." in parts:
        return "leads outside the output folder"
    if "" in parts or "." in parts:
        return "has a part that is empty or only a dot"
    if not path.isprintable() or _NOT_IN_FILE_NAMES.intersection(path):
        return "has a character that file names cannot have"
    if any(len(part.encode()) > _MAX_NAME_BYTES for part in parts):
        return "is too long"
    if ".git" in parts or RECORD in parts:
        return "belongs to git or to apidefgen"
    return ""
