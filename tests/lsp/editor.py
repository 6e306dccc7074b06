"""A minimal editor for tests, built on pytest-lsp's client."""

import asyncio
import itertools
import re
import sys
from contextlib import asynccontextmanager
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path
from pytest_lsp import ClientServerConfig, client_capabilities

from tests.support import api_def, op

SERVER = [sys.executable, "-m", "apidefgen", "lsp"]
#: Where a test's text has the cursor.
CURSOR = "|"

OPS = op(
    "Scale",
    "input: T, factor: T",
    "output: T",
    "T: type",
    "axis: int = i: 1",
    'mode: string in s: ["UP", "DOWN"] = s: "UP"',
    "out_type: type in type: [DT_INT32, DT_INT64] = type: DT_INT32",
    "sizes: list(int) = list {}",
) + op("Shift", "x: float", "y: float", extra='summary: "Shifts."')
BASE = api_def(
    "Scale",
    'in_arg { name: "factor" rename_to: "by" description: "How much." }',
    'summary: "Scales a tensor."',
)

_versions = itertools.count()


async def start(client, *, is_minimal=False, root=None, encodings=None):
    """Initialize the server as VS Code does, or as a client with no optional capability."""
    capabilities = (
        types.ClientCapabilities() if is_minimal else client_capabilities("visual-studio-code")
    )
    capabilities.general = types.GeneralClientCapabilities(position_encodings=encodings)
    uri = root and root.as_uri()
    await client.initialize_session(types.InitializeParams(capabilities, root_uri=uri))


@asynccontextmanager
async def server(*flags, **options):
    """Start a server for one test."""
    client = await ClientServerConfig([*SERVER, *flags]).start()
    await start(client, **options)
    try:
        yield client
    finally:
        await client.shutdown_session()
        await client.stop()


def _units(text):
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _lines(text):
    return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]*\Z", text)


def position_after(text):
    *above, line = re.split(r"\r\n?|\n", text)
    return types.Position(len(above), _units(line))


def offset_of(text, position):
    lines = _lines(text)
    before = lines[position.line].encode("utf-16-le")[: 2 * position.character].decode("utf-16-le")
    return sum(map(len, lines[: position.line])) + len(before)


def text_in(text, range):
    return text[offset_of(text, range.start) : offset_of(text, range.end)]


def edited(text, edits):
    # Insertions at one position end up in the order of the list.
    for edit in sorted(edits, key=lambda edit: edit.range.start)[::-1]:
        start, end = (offset_of(text, each) for each in (edit.range.start, edit.range.end))
        text = text[:start] + edit.new_text + text[end:]
    return text


def edits_by_uri(workspace_edit):
    changes = workspace_edit.document_changes or ()
    return workspace_edit.changes or {each.text_document.uri: each.edits for each in changes}


class Buffer:
    """An open file. It need not exist on disk."""

    def __init__(self, client, path, text, uri=None):
        self.client, self.uri = client, uri or Path(path).absolute().as_uri()
        self.document = types.TextDocumentIdentifier(self.uri)
        self._take(text)
        item = types.TextDocumentItem(self.uri, "pbtxt", self.version, self.text)
        client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def _take(self, text):
        before, _, after = text.partition(CURSOR)
        self.text, self.position = before + after, position_after(before)
        self.version = next(_versions)

    def type(self, text):
        """Replace the whole text."""
        self._take(text)
        document = types.VersionedTextDocumentIdentifier(self.version, self.uri)
        change = types.TextDocumentContentChangeWholeDocument(self.text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        return self

    def close(self):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.document))

    async def findings(self, path=None):
        """Return this file's findings, or another's. They are published before any answer."""
        await self.hover()
        return list(
            self.client.diagnostics.get(Path(path).absolute().as_uri() if path else self.uri, [])
        )

    async def rules(self, path=None):
        return [found.code for found in await self.findings(path)]

    async def until_rules_are(self, rules, path=None):
        """Wait until the server has noticed a change on disk or finished a slow check."""
        for _ in range(1200):
            if await self.rules(path) == rules:
                return
            await asyncio.sleep(0.05)
        assert await self.rules(path) == rules

    async def hover(self):
        params = types.HoverParams(self.document, self.position)
        answer = await self.client.text_document_hover_async(params)
        return answer and answer.contents.value

    async def completions(self):
        params = types.CompletionParams(self.document, self.position)
        items = await self.client.text_document_completion_async(params)
        return {item.label: item for item in sorted(items, key=lambda item: item.sort_text)}

    async def definition(self):
        params = types.DefinitionParams(self.document, self.position)
        return await self.client.text_document_definition_async(params)

    async def references(self, include_declaration=False):
        context = types.ReferenceContext(include_declaration)
        params = types.ReferenceParams(context, self.document, self.position)
        return await self.client.text_document_references_async(params)

    async def code_actions(self, only=None):
        here = types.Range(self.position, self.position)
        params = types.CodeActionParams(self.document, here, types.CodeActionContext([], only))
        return await self.client.text_document_code_action_async(params)

    async def actions(self, only=None):
        """Return the text that each code action would produce, by the action's title."""
        return {
            each.title: edited(self.text, edits_by_uri(each.edit)[self.uri])
            for each in await self.code_actions(only)
        }

    async def prepare_rename(self):
        params = types.PrepareRenameParams(self.document, self.position)
        return await self.client.text_document_prepare_rename_async(params)

    async def rename(self, new_name):
        """Rename what is at the cursor, and save every file that changes."""
        params = types.RenameParams(self.document, self.position, new_name)
        answer = await self.client.text_document_rename_async(params)
        for uri, edits in edits_by_uri(answer).items():
            path = Path(to_fs_path(uri))
            before = self.text if uri == self.uri else path.read_bytes().decode()
            path.write_bytes(edited(before, edits).encode())
            if uri == self.uri:
                self.type(edited(before, edits))

    async def page(self):
        position = {"line": self.position.line, "character": self.position.character}
        params = {"textDocument": {"uri": self.uri}, "position": position}
        return await self.client.protocol.send_request_async("apidefgen/opPage", params)

    async def symbols(self):
        params = types.DocumentSymbolParams(self.document)
        return await self.client.text_document_document_symbol_async(params)

    async def folding_ranges(self):
        params = types.FoldingRangeParams(self.document)
        return await self.client.text_document_folding_range_async(params)

    async def formatted(self):
        params = types.DocumentFormattingParams(self.document, types.FormattingOptions(4, False))
        return edited(self.text, await self.client.text_document_formatting_async(params) or [])
