"""The messages that the server answers."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lsprotocol import types

from apidefgen.authoring.formatting import format_file
from apidefgen.diagnostics import Diagnostics, Edit
from apidefgen.errors import RunError
from apidefgen.load.inputs import LayerFile
from apidefgen.lsp import actions, navigation, outline
from apidefgen.lsp.choices import completion_items
from apidefgen.lsp.completion import api_def_choices
from apidefgen.lsp.cursor import Cursor
from apidefgen.lsp.hover import hover_text
from apidefgen.lsp.positions import path_of
from apidefgen.lsp.protocol import is_worth_logging, request_failed
from apidefgen.lsp.rename import Rename
from apidefgen.lsp.server import Server
from apidefgen.lsp.session import Session
from apidefgen.lsp.yaml_completion import yaml_choices, yaml_schema
from apidefgen.source import Location
from apidefgen.syntax.text_files import decode
from apidefgen.syntax.tree import Document

#: Editors ask again as the query grows, so a longer list would not help.
_MAX_SYMBOLS = 500
#: Our own request, for the preview in VS Code. Its parameters are a document and a position.
OP_PAGE = "apidefgen/opPage"


def serve(session: Session) -> int:
    """Answer on standard input and output until the editor is done. Return the exit code."""
    logging.getLogger("pygls.protocol.json_rpc").addFilter(is_worth_logging)
    server = Server(session)
    server.feature(types.INITIALIZED)(_initialized)
    server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)(_folders_changed)
    server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)(_disk_changed)
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(_disk_changed)
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(_opened)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(_edited)
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(_closed)
    server.feature(types.TEXT_DOCUMENT_HOVER)(_hover)
    server.feature(types.TEXT_DOCUMENT_DEFINITION)(_definition)
    server.feature(types.TEXT_DOCUMENT_REFERENCES)(_references)
    server.feature(types.TEXT_DOCUMENT_FORMATTING)(_format)
    server.feature(types.WORKSPACE_SYMBOL)(_workspace_symbols)
    server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)(_document_symbols)
    server.feature(types.TEXT_DOCUMENT_FOLDING_RANGE)(_folding_ranges)
    server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)(_prepare_rename)
    server.feature(types.TEXT_DOCUMENT_RENAME)(_rename)
    server.feature(OP_PAGE)(_op_page)
    triggers = types.CompletionOptions(trigger_characters=['"'])
    server.feature(types.TEXT_DOCUMENT_COMPLETION, triggers)(_completion)
    kinds = types.CodeActionOptions(code_action_kinds=[actions.QUICK_FIX, actions.FIX_ALL])
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, kinds)(_code_actions)
    server.start_io()
    return server.protocol.exit_code


# pygls passes the server to a handler whose first parameter is called `ls`.


def _initialized(ls: Server, _: object) -> None:
    ls.start_session()


def _folders_changed(ls: Server, _: object) -> None:
    ls.update_folders()


async def _disk_changed(ls: Server, _: object) -> None:
    await ls.scan_disk()


def _opened(ls: Server, params: types.DidOpenTextDocumentParams) -> None:
    ls.take_text(params.text_document.uri)


def _edited(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    ls.take_text(params.text_document.uri)


def _closed(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    ls.drop_text(params.text_document.uri)


def _completion(ls: Server, params: types.CompletionParams) -> list[types.CompletionItem]:
    path, opened = path_of(params.text_document.uri), ls.open_file(params.text_document.uri)
    if opened and isinstance(opened.file, LayerFile):
        offset = ls.positions.offset(opened.file.source, params.position)
        typed, choices = api_def_choices(opened.file.source, offset, opened.targets)
    elif path and (schema := yaml_schema(path)):
        source = decode(str(path), ls.session.files.unsaved.get(path, b""), Diagnostics())
        if source is None:
            return []
        typed, choices = yaml_choices(source, ls.positions.offset(source, params.position), schema)
    else:
        return []
    snippets = ls.client_has("text_document.completion.completion_item.snippet_support")
    return list(completion_items(choices, ls.positions.range(typed), snippets=snippets))


def _hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    cursor = _cursor(ls, params.text_document.uri, params.position)
    if not (cursor and (text := hover_text(cursor))):
        return None
    formats = ls.client_has("text_document.hover.content_format")
    is_plain = formats and types.MarkupKind.Markdown not in formats
    kind = types.MarkupKind.PlainText if is_plain else types.MarkupKind.Markdown
    return types.Hover(types.MarkupContent(kind, text))


def _definition(ls: Server, params: types.DefinitionParams) -> types.Location | None:
    cursor = _cursor(ls, params.text_document.uri, params.position)
    location = navigation.definition(cursor) if cursor else None
    return ls.positions.location(location) if location else None


def _references(ls: Server, params: types.ReferenceParams) -> list[types.Location]:
    uri = params.text_document.uri
    opened, cursor = ls.open_file(uri), _cursor(ls, uri, params.position)
    if not (opened and opened.project and cursor):
        return []
    declaration = navigation.definition(cursor) if params.context.include_declaration else None
    locations = (declaration, *navigation.references(cursor, opened.project))
    return [ls.positions.location(location) for location in locations if location]


def _prepare_rename(
    ls: Server, params: types.PrepareRenameParams
) -> types.PrepareRenamePlaceholder | None:
    with _reporting_failure():
        rename = _rename_at(ls, params.text_document.uri, params.position)
    if rename is None:
        return None
    return types.PrepareRenamePlaceholder(ls.positions.range(rename.location), rename.old_name)


def _rename(ls: Server, params: types.RenameParams) -> types.WorkspaceEdit | None:
    with _reporting_failure():
        rename = _rename_at(ls, params.text_document.uri, params.position)
        edits = rename.edits(params.new_name.strip()) if rename else []
    return ls.positions.workspace_edit(edits) if edits else None


def _rename_at(ls: Server, uri: str, position: types.Position) -> Rename | None:
    opened, cursor = ls.open_file(uri), _cursor(ls, uri, position)
    return Rename(cursor, opened.live) if opened and cursor else None


def _op_page(ls: Server, params: Any) -> dict[str, str]:
    """Return the op at a position, its project's config, and the address of its page."""
    uri = params.textDocument.uri
    at = types.Position(params.position.line, params.position.character)
    opened, cursor = ls.open_file(uri), _cursor(ls, uri, at)
    project, op = opened and opened.project, cursor and cursor.op
    if not (project and op and project.settings.config_file):
        raise request_failed("Put the cursor in an op of a project that has an apidefgen.yaml.")
    address = navigation.page_address(project, op.name)
    if address is None:
        raise request_failed(f"{op.name} has no page, because no target generates it.")
    return {"op": op.name, "config": str(project.settings.config_file), "address": address}


def _workspace_symbols(
    ls: Server, params: types.WorkspaceSymbolParams
) -> list[types.SymbolInformation]:
    ls.finish_pending_update()
    projects = ls.session.all_projects()
    found = [symbol for project in projects for symbol in navigation.search(project, params.query)]
    return [
        types.SymbolInformation(
            name=symbol.name,
            kind=types.SymbolKind.Function,
            location=ls.positions.location(symbol.location),
            container_name=symbol.other_name,
            deprecated=symbol.is_deprecated,
        )
        for symbol in found[:_MAX_SYMBOLS]
    ]


def _document_symbols(
    ls: Server, params: types.DocumentSymbolParams
) -> list[types.DocumentSymbol] | list[types.SymbolInformation]:
    document = _document(ls, params.text_document.uri)
    symbols = outline.document_symbols(document, ls.positions) if document else []
    if ls.client_has("text_document.document_symbol.hierarchical_document_symbol_support"):
        return symbols
    return outline.flattened(symbols, params.text_document.uri)


def _folding_ranges(
    ls: Server, params: types.FoldingRangeParams
) -> list[types.FoldingRange] | None:
    """Return None for a file that is not ours, so that the editor folds it by indentation."""
    document = _document(ls, params.text_document.uri)
    return list(outline.folding_ranges(document)) if document else None


def _format(ls: Server, params: types.DocumentFormattingParams) -> list[types.TextEdit] | None:
    """Format a file as `fmt` does. A file with errors is left unchanged."""
    opened = ls.open_file(params.text_document.uri)
    if not (opened and isinstance(opened.file, LayerFile)):
        return None
    source = opened.file.source
    formatted = format_file(source.path, opened.file.content, Diagnostics())
    if formatted is None:
        return None
    before, after = source.text or "", formatted.decode().replace("\r\n", "\n")
    whole = Edit(Location(source, 0, len(before)), after)
    return [] if before == after else [ls.positions.text_edit(whole)]


def _code_actions(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    uri = params.text_document.uri
    document = _document(ls, uri)
    if document is None:
        return []
    start, end = (
        ls.positions.offset(document.source, each)
        for each in (params.range.start, params.range.end)
    )
    selection = Location(document.source, start, max(0, end - start))
    wanted = tuple(f"{getattr(kind, 'value', kind)}." for kind in params.context.only or ())
    offered = actions.code_actions(ls.findings_in(uri), selection, document, ls.positions)
    return [action for action in offered if not wanted or f"{action.kind}.".startswith(wanted)]


def _document(ls: Server, uri: str) -> Document | None:
    opened = ls.open_file(uri)
    return opened.file.document if opened else None


def _cursor(ls: Server, uri: str, position: types.Position) -> Cursor | None:
    opened = ls.open_file(uri)
    if not (opened and opened.file.document):
        return None
    document = opened.file.document
    offset = ls.positions.offset(document.source, position)
    return Cursor(document, document.nodes_at(offset), opened.targets)


@contextmanager
def _reporting_failure() -> Iterator[None]:
    """Turn a RunError into a failed request, whose message the editor shows."""
    try:
        yield
    except RunError as error:
        raise request_failed(str(error)) from None
