"""Reads a module's import statements, and edits them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import libcst as cst
from libcst.helpers import get_absolute_module_from_package, get_full_name_for_node

from apidefgen.changes.plan.model import is_within, prefixes_of
from apidefgen.diagnostics import Edit
from apidefgen.migrate.parsed import ParsedCode

#: Stands for each dot of a relative import, in a file that is in no known package.
UNKNOWN_PACKAGE = "?"
#: Python 3.15's `lazy import` has its own classes, with the same fields.
_Plain: TypeAlias = cst.Import | cst.LazyImport
_From: TypeAlias = cst.ImportFrom | cst.LazyImportFrom


class Import(NamedTuple):
    """One imported name, whatever statement it is written in."""

    #: The full dotted name. That of a star import ends with `.*`.
    path: str
    is_from: bool
    alias: str | None = None

    @property
    def variable(self) -> str:
        """Return the variable that it assigns, or `*`."""
        return self.alias or self.path.split(".")[-1 if self.is_from else 0]

    @property
    def target(self) -> str:
        """Return the full name of what the variable refers to, or the module of a star import."""
        return self.path.removesuffix(".*") if self.is_from or self.alias else self.variable

    @property
    def module(self) -> str | None:
        """Return the module after `from`, or None for a plain import."""
        return self.path.rpartition(".")[0] if self.is_from else None

    def __str__(self) -> str:
        name = self.path.rpartition(".")[2] if self.is_from else self.path
        return f"{name} as {self.alias}" if self.alias else name


class WrittenImport(NamedTuple):
    """An imported name, and where it is written."""

    value: Import
    statement: _Plain | _From
    node: cst.ImportAlias | cst.ImportStar

    @property
    def is_relative(self) -> bool:
        return isinstance(self.statement, _From) and bool(self.statement.relative)


def read_imports(code: ParsedCode, package: str | None) -> Iterator[WrittenImport]:
    """Yield every imported name. `package` is the one that relative imports start from."""
    plain_statements: list[_Plain] = [*code.nodes(cst.Import), *code.nodes(cst.LazyImport)]
    from_statements: list[_From] = [*code.nodes(cst.ImportFrom), *code.nodes(cst.LazyImportFrom)]
    for plain in plain_statements:
        for node in plain.names:
            value = Import(node.evaluated_name, False, node.evaluated_alias)
            yield WrittenImport(value, plain, node)
    for statement in from_statements:
        level = len(statement.relative)
        written = get_full_name_for_node(statement.module) if statement.module else None
        module = get_absolute_module_from_package(package, written, level)
        module = module or ".".join(filter(None, [UNKNOWN_PACKAGE * level, written]))
        if isinstance(statement.names, cst.ImportStar):
            yield WrittenImport(Import(f"{module}.*", True), statement, statement.names)
            continue
        for node in statement.names:
            value = Import(f"{module}.{node.evaluated_name}", True, node.evaluated_alias)
            yield WrittenImport(value, statement, node)


def edit_imports(
    code: ParsedCode, replacements: Mapping[WrittenImport, Sequence[Import]], package: str | None
) -> Iterator[Edit]:
    """Yield the edits that replace each import of the module by a list of imports.

    `package` is the one that relative imports start from afterwards.
    """
    by_statement: dict[cst.CSTNode, dict[WrittenImport, Sequence[Import]]] = defaultdict(dict)
    for written, new in replacements.items():
        by_statement[written.statement][written] = new
    for names in by_statement.values():
        if any(list(new) != [written.value] for written, new in names.items()):
            yield from _edit_statement(code, names, package)


def can_be_removed(code: ParsedCode, written: WrittenImport) -> bool:
    """Return whether the statement of an import can be deleted without editing its neighbours."""
    line = code.parent(written.statement)
    is_alone = isinstance(line, cst.SimpleStatementLine) and len(line.body) == 1
    return is_alone and code.can_add_lines and not code.text_of(line).endswith(";")


def _edit_statement(
    code: ParsedCode, names: Mapping[WrittenImport, Sequence[Import]], package: str | None
) -> Iterator[Edit]:
    first = next(iter(names))
    statement, location = first.statement, code.location(first.statement)
    start = package if first.is_relative else None
    lazy = "lazy " if isinstance(statement, cst.LazyImport | cst.LazyImportFrom) else ""
    by_module: dict[str | None, list[Import]] = defaultdict(list)
    for new in (new for each in names.values() for new in each):
        by_module[new.module].append(new)
    if not by_module:
        yield code.delete(location.offset, location.end.offset)
        return
    # The statement stays, with its layout and comments, for the imports of one module.
    kept = first.value.module if first.value.module in by_module else next(iter(by_module))
    if (kept is None) != isinstance(statement, _Plain):
        yield Edit(location, lazy + _statement(kept, by_module[kept], start))
    else:
        if kept and isinstance(statement, _From):
            yield from _edit_module(code, statement, _module_text(kept, start))
        in_place = {old: [new for new in each if new.module == kept] for old, each in names.items()}
        yield from _edit_names(code, in_place)
    for module, imports in by_module.items():
        if module != kept:
            yield _add_after(code, first, lazy + _statement(module, imports, start))


def _module_text(module: str, start: str | None) -> str:
    """Return a module's name, relative to the package `start` if they have a parent in common."""
    for level, parent in enumerate(prefixes_of(start) if start else (), 1):
        if is_within(module, parent):
            return "." * level + module[len(parent) + 1 :]
    return module


def _statement(module: str | None, imports: Sequence[Import], start: str | None) -> str:
    names = ", ".join(map(str, imports))
    return f"from {_module_text(module, start)} import {names}" if module else f"import {names}"


def _edit_module(code: ParsedCode, statement: _From, text: str) -> Iterator[Edit]:
    parts = [*statement.relative, *filter(None, [statement.module])]
    written = "." * len(statement.relative) + (get_full_name_for_node(parts[-1]) or "")
    if text != written:
        yield Edit(code.between(code.start(parts[0]), code.end(parts[-1])), text)


def _edit_names(
    code: ParsedCode, names: Mapping[WrittenImport, Sequence[Import]]
) -> Iterator[Edit]:
    """Yield the edits of the list of names in one statement. At least one name remains."""
    texts = {written: ", ".join(map(str, new)) for written, new in names.items()}
    first, last = next(iter(names)), next(reversed(list(names)))
    statement = first.statement
    has_parentheses = isinstance(statement, _From) and statement.lpar
    if not (all(texts.values()) or (has_parentheses and "\n" in code.text_of(statement))):
        start = code.start(first.node)
        yield Edit(
            code.between(start, code.end(last.node)), ", ".join(filter(None, texts.values()))
        )
        return
    for written, text in texts.items():
        if not text:
            comma = getattr(written.node, "comma", None)
            end = code.end(comma if isinstance(comma, cst.Comma) else written.node)
            yield code.delete(code.start(written.node), end)
        elif text != str(written.value):
            yield code.replace(written.node, text)


def _add_after(code: ParsedCode, written: WrittenImport, text: str) -> Edit:
    """Return an edit that adds a statement right after that of an import."""
    if not can_be_removed(code, written):
        return code.insert(code.end(written.statement), f"; {text}")
    indent = code.line_before(code.start(written.statement))
    line_end = f"{code.text}\n".index("\n", code.end(written.statement))
    return code.insert(line_end, f"\n{indent}{text}")
