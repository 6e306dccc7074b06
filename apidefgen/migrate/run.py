"""Applies a plan to files, in memory."""

import io
import os
import tokenize
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from apidefgen.diagnostics import Diagnostic, Diagnostics, Edit
from apidefgen.errors import RunError
from apidefgen.load.files import DISK
from apidefgen.migrate import rules
from apidefgen.migrate.embedded import syntax_error_location
from apidefgen.migrate.examples import rewrite_examples
from apidefgen.migrate.notebooks import rewrite_notebook
from apidefgen.migrate.parsed import ParsedCode, parse
from apidefgen.migrate.rewrite import Migration, Rewrite, rewrite_module
from apidefgen.migrate.search import is_generated, package_of
from apidefgen.output import EditedFile
from apidefgen.parallel import parallel_map
from apidefgen.source import Location, Source
from apidefgen.syntax.edits import apply_edits
from apidefgen.syntax.text_files import MAX_FILE_BYTES, decode


class MigratedFile(NamedTuple):
    """The result of migrating one file."""

    content: EditedFile
    #: With their locations in the file as it is.
    findings: Sequence[Diagnostic]
    #: The same findings, with their locations in the rewritten file.
    findings_after: Sequence[Diagnostic]


def migrate_files(
    paths: Sequence[str], migration: Migration, modules: Path | None = None
) -> list[MigratedFile]:
    """Migrate those of the files that can use the package, without writing them.

    `modules` is the folder of the package's own hand-written modules.
    """
    own_modules = os.path.join(os.path.realpath(modules), "") if modules else None
    # A relative import of `acme.ops` mentions only the last part of that name.
    word = migration.plan.package.rpartition(".")[2].encode()
    candidates: dict[str, tuple[str, bytes, str | None]] = {}
    unreadable = []
    for path in paths:
        try:
            [content] = DISK.read([path])
        except RunError as error:
            unreadable.append(_unchanged(path, b"", Location(Source(path)), error.message))
            continue
        package = own_modules and _own_package(path, own_modules, migration.plan.package)
        is_relevant = content and _may_need_changes(path, content, b"" if package else word)
        if content and is_relevant and not is_generated(Path(path)):
            package = package or package_of(Path(path))
            candidates.setdefault(os.path.realpath(path), (path, content, package))
    files = list(candidates.values())
    migrated = parallel_map(lambda file: migrate_file(*file, migration), files, batch_size=1)
    return [*unreadable, *migrated]


def _own_package(path: str, modules: str, package: str) -> str | None:
    """Return the package that a file of `stubs.modules` is copied into. None for other files."""
    folder = os.path.join(os.path.dirname(os.path.realpath(path)), "")
    if not folder.startswith(modules):
        return None
    return ".".join([package, *Path(folder.removeprefix(modules)).parts])


def _may_need_changes(path: str, content: bytes, word: bytes) -> bool:
    """Return whether a file has to be parsed. Most files of a large project do not."""
    if path.lower().endswith(".pbtxt") and not (b">>>" in content and b"graph_op_name" in content):
        return False
    is_utf16 = b"\0" in content[:4]  # It is reported, because it may use the package.
    return word in content or is_utf16 or len(content) > MAX_FILE_BYTES


def migrate_file(
    path: str, content: bytes, package: str | None, migration: Migration
) -> MigratedFile:
    """Migrate one file's content. `package` is the one that its relative imports start from."""
    is_python = not path.lower().endswith((".ipynb", ".pbtxt"))
    encoding = _encoding_of(content) if is_python else "utf-8"
    problems = Diagnostics()
    source = decode(path, _as_utf8(content, encoding), problems)
    if source is None:
        [problem] = problems
        return _unchanged(path, content, problem.location, problem.message, problem.suggestion)
    try:
        rewrite = _rewrite(source, package, migration)
    except SyntaxError as error:
        location = syntax_error_location(source, error)
        return _unchanged(path, content, location, f"this file cannot be parsed: {error.msg}")
    except RecursionError:
        return _unchanged(path, content, Location(source), "this file is nested too deeply")
    edits = list(dict.fromkeys(rewrite.edits))
    try:
        after = apply_edits(source, edits)
        new_source = decode(path, after, problems) or source
        if is_python and edits:
            parse(new_source.text or "")
        after = after.decode().encode(encoding)
    except (SyntaxError, ValueError) as error:
        message = f"this file was not changed, because the result would not be valid: {error}"
        return _unchanged(path, content, Location(source), message)
    moved = _moved(rewrite.findings, edits, new_source)
    return MigratedFile(EditedFile(path, content, after), rewrite.findings, moved)


def _rewrite(source: Source, package: str | None, migration: Migration) -> Rewrite:
    if source.path.lower().endswith(".ipynb"):
        return rewrite_notebook(source, migration)
    if source.path.lower().endswith(".pbtxt"):
        return rewrite_examples(source, migration)
    return rewrite_module(ParsedCode(source), migration, package, is_importable=True)


def _encoding_of(content: bytes) -> str:
    """Return the encoding that Python reads a file with. A byte order mark counts as text."""
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
        content.decode(encoding)
    except (SyntaxError, LookupError, ValueError):
        return "utf-8"  # Decoding then reports the first byte that is wrong.
    return encoding.removesuffix("-sig")


def _as_utf8(content: bytes, encoding: str) -> bytes:
    return content if encoding == "utf-8" else content.decode(encoding).encode()


def _unchanged(
    path: str, content: bytes, location: Location, message: str, suggestion: str = ""
) -> MigratedFile:
    """Return the result for a file that cannot be migrated."""
    findings = Diagnostics()
    findings.report(rules.UNREADABLE_CODE, location, message, suggestion=suggestion)
    return MigratedFile(EditedFile(path, content, content), findings, findings)


def _moved(findings: Sequence[Diagnostic], edits: Sequence[Edit], new: Source) -> list[Diagnostic]:
    """Return the findings with their locations in the text that the edits produce."""
    in_order = sorted(edits, key=lambda edit: edit.location.end.offset)
    ends = [edit.location.end.offset for edit in in_order]
    growth = [0, *accumulate(len(edit.text) - edit.location.length for edit in in_order)]

    def move(location: Location) -> Location:
        start = location.offset + growth[bisect_right(ends, location.offset)]
        end = location.end.offset + growth[bisect_right(ends, location.end.offset)]
        return Location(new, start, max(end - start, 0))

    return [replace(found, location=move(found.location)) for found in findings]
