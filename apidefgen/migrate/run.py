"""Applies a plan to files, in memory."""

import os
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from apidefgen.changes.plan.model import Plan
from apidefgen.diagnostics import Diagnostic, Diagnostics, Edit
from apidefgen.errors import RunError
from apidefgen.load.files import DISK
from apidefgen.migrate import rules
from apidefgen.migrate.caller import Caller, Migration
from apidefgen.migrate.embedded import syntax_error_location
from apidefgen.migrate.examples import rewrite_examples
from apidefgen.migrate.import_graph import ImportGraph
from apidefgen.migrate.notebooks import rewrite_notebook
from apidefgen.migrate.origins import Program
from apidefgen.migrate.parsed import ParsedCode, decode_python
from apidefgen.migrate.rewrite import Rewrite, rewrite_module
from apidefgen.migrate.search import is_generated
from apidefgen.migrate.tree import check_syntax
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
    hands_out_objects: bool = False


def migrate_files(
    paths: Sequence[str], plan: Plan, once: bool = False, modules: Path | None = None
) -> list[MigratedFile]:
    """Migrate those of the files that can use the package, without writing them.

    `modules` is the folder of the hand-written modules that are copied into the package.
    """
    contents, unreadable = _read(paths)
    files = ImportGraph(plan.package, {os.path.abspath(path): contents[path] for path in contents})
    migration = Migration(Program(plan, files), once)
    own_modules = os.path.join(os.path.realpath(modules), "") if modules else None

    def migrate(path: str) -> MigratedFile | None:
        if is_generated(Path(path)):
            return None
        package = own_modules and _own_package(path, own_modules, plan.package)
        package = package or files.package_of(os.path.abspath(path))
        return migrate_file(path, contents[path], package, migration)

    def is_user(path: str) -> bool:
        content = contents[path]
        if path.lower().endswith(".pbtxt") and not (b">>>" in content and b"graph_op" in content):
            return False
        # A file that cannot be searched is reported, because it may use the package.
        if b"\0" in content[:4] or len(content) > MAX_FILE_BYTES:
            return True
        is_own = own_modules and _own_package(path, own_modules, plan.package)
        return bool(is_own) or files.uses_package(os.path.abspath(path))

    def migrate_if_user(path: str) -> MigratedFile | None:
        return migrate(path) if is_user(path) else None

    migrated = list(filter(None, parallel_map(migrate_if_user, list(contents), batch_size=1)))
    if any(file.hands_out_objects for file in migrated):
        users = {os.path.abspath(file.content.path) for file in migrated}
        reached = files.imported_by(users) - users
        words = [name.encode() for name in migration.breaks.members]
        receivers = [
            path
            for path, content in contents.items()
            if os.path.abspath(path) in reached and any(word in content for word in words)
        ]
        migrated += filter(None, parallel_map(migrate, receivers, batch_size=1))
    return [*unreadable, *migrated]


def _read(paths: Sequence[str]) -> tuple[dict[str, bytes], list[MigratedFile]]:
    """Return the content of each file, under its first name, and the unreadable files."""
    contents, unreadable, seen = {}, [], set()
    for path in paths:
        try:
            [content] = DISK.read([path])
        except RunError as error:
            unreadable.append(_unchanged(path, b"", Location(Source(path)), error.message))
            continue
        if content and (real_path := os.path.realpath(path)) not in seen:
            seen.add(real_path)
            contents[path] = content
    return contents, unreadable


def _own_package(path: str, modules: str, package: str) -> str | None:
    """Return the package that a file of `stubs.modules` is copied into. None for other files."""
    folder = os.path.join(os.path.dirname(os.path.realpath(path)), "")
    if not folder.startswith(modules):
        return None
    return ".".join([package, *Path(folder.removeprefix(modules)).parts])


def migrate_file(
    path: str, content: bytes, package: str | None, migration: Migration
) -> MigratedFile:
    """Migrate one file's content. `package` is the one that its relative imports start from."""
    is_python = not path.lower().endswith((".ipynb", ".pbtxt"))
    problems = Diagnostics()
    if is_python:
        source, encoding = decode_python(path, content, problems)
    else:
        source, encoding = decode(path, content, problems), "utf-8"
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
            check_syntax(new_source.text or "")
        after = after.decode().encode(encoding)
    except (SyntaxError, ValueError) as error:
        message = f"this file was not changed, because the result would not be valid: {error}"
        return _unchanged(path, content, Location(source), message)
    moved = _moved(rewrite.findings, edits, new_source)
    return MigratedFile(
        EditedFile(path, content, after), rewrite.findings, moved, rewrite.hands_out_objects
    )


def _rewrite(source: Source, package: str | None, migration: Migration) -> Rewrite:
    if source.path.lower().endswith(".ipynb"):
        return rewrite_notebook(source, migration)
    if source.path.lower().endswith(".pbtxt"):
        return rewrite_examples(source, migration)
    return rewrite_module(Caller(ParsedCode(source), migration, package, is_importable=True))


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
