"""The messages that the server answers."""

from lsprotocol import types
from pygls.capabilities import get_capability  # type: ignore[attr-defined]

from apidefgen.authoring.formatting import format_file
from apidefgen.diagnostics import Diagnostics, Edit
from apidefgen.load.inputs import LayerFile
from apidefgen.lsp import actions, navigation
from apidefgen.lsp.completion import complete
from apidefgen.lsp.cursor import Cursor
from apidefgen.lsp.hover import hover_text
from apidefgen.lsp.server import Server
from apidefgen.lsp.session import Session
from apidefgen.source import Location

#: More than anybody scrolls through. Editors ask again as the query grows.
_MAX_SYMBOLS = 500
_AtPosition = types.HoverParams | types.DefinitionParams | types.ReferenceParams


def serve(session: Session) -> None:
    """Answers on standard input and output until the editor is done."""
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
    server.feature(types.WORKSPACE_SYMBOL)(_symbols)
    triggers = types.CompletionOptions(trigger_characters=['"'])
    server.feature(types.TEXT_DOCUMENT_COMPLETION, triggers)(_completion)
    kinds = types.CodeActionOptions(code_action_kinds=[actions.QUICK_FIX, actions.FIX_ALL])
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, kinds)(_code_actions)
    server.start_io()


# pygls passes the server to a handler whose first parameter is called `ls`.


def _initialized(ls: Server, _: object) -> None:
    ls.start_session()


def _folders_changed(ls: Server, _: object) -> None:
    ls.update_folders()


async def _disk_changed(ls: Server, _: object) -> None:
    await ls.look_at_disk()


def _opened(ls: Server, params: types.DidOpenTextDocumentParams) -> None:
    ls.take_text(params.text_document.uri)


def _edited(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    ls.take_text(params.text_document.uri)


def _closed(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    ls.drop_text(params.text_document.uri)


def _completion(ls: Server, params: types.CompletionParams) -> list[types.CompletionItem]:
    opened = ls.open_file(params.text_document.uri)
    if not (opened and isinstance(opened.file, LayerFile)):
        return []
    source = opened.file.source
    snippets = get_capability(
        ls.client_capabilities, "text_document.completion.completion_item.snippet_support", False
    )
    offset = ls.positions.offset(source, params.position)
    return complete(source, offset, opened.project, ls.positions, snippets=bool(snippets))


def _hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    cursor = _cursor(ls, params)
    if not (cursor and (text := hover_text(cursor))):
        return None
    formats = get_capability(ls.client_capabilities, "text_document.hover.content_format", None)
    is_plain = formats and types.MarkupKind.Markdown not in formats
    kind = types.MarkupKind.PlainText if is_plain else types.MarkupKind.Markdown
    return types.Hover(types.MarkupContent(kind, text))


def _definition(ls: Server, params: types.DefinitionParams) -> types.Location | None:
    cursor = _cursor(ls, params)
    location = navigation.definition(cursor) if cursor else None
    return ls.positions.location(location) if location else None


def _references(ls: Server, params: types.ReferenceParams) -> list[types.Location]:
    opened, cursor = ls.open_file(params.text_document.uri), _cursor(ls, params)
    if not (opened and cursor):
        return []
    declaration = navigation.definition(cursor) if params.context.include_declaration else None
    locations = (declaration, *navigation.references(cursor, opened.versions))
    return [ls.positions.location(location) for location in locations if location]


def _symbols(ls: Server, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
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


def _format(ls: Server, params: types.DocumentFormattingParams) -> list[types.TextEdit] | None:
    """As `fmt` does it: a file with errors is left alone."""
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
    opened = ls.open_file(uri)
    if not (opened and opened.file.document):
        return []
    document = opened.file.document
    start, end = (
        ls.positions.offset(document.source, each)
        for each in (params.range.start, params.range.end)
    )
    selection = Location(document.source, start, max(0, end - start))
    wanted = tuple(f"{getattr(kind, 'value', kind)}." for kind in params.context.only or ())
    offered = actions.code_actions(ls.findings_in(uri), selection, document, ls.positions)
    return [action for action in offered if not wanted or f"{action.kind}.".startswith(wanted)]


def _cursor(ls: Server, params: _AtPosition) -> Cursor | None:
    opened = ls.open_file(params.text_document.uri)
    if not (opened and opened.file.document):
        return None
    document = opened.file.document
    offset = ls.positions.offset(document.source, params.position)
    return Cursor(document, document.nodes_at(offset), opened.project)
