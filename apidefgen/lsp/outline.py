"""The structure of one file: its symbols, and the ranges that an editor can fold."""

from collections.abc import Iterator

from lsprotocol import types
from lsprotocol.types import SymbolKind

from apidefgen.lsp.positions import Positions
from apidefgen.source import Location
from apidefgen.syntax.tree import Block, Document, Node

#: The blocks of ApiDefs and OpDefs that are symbols.
_KINDS = {
    "op": SymbolKind.Class,
    "endpoint": SymbolKind.Function,
    "in_arg": SymbolKind.Variable,
    "input_arg": SymbolKind.Variable,
    "out_arg": SymbolKind.Field,
    "output_arg": SymbolKind.Field,
    "attr": SymbolKind.Property,
}


def document_symbols(document: Document, positions: Positions) -> list[types.DocumentSymbol]:
    """Return the file's ops, each with its endpoints, args and attrs as children."""

    def symbols_in(parent: Node) -> Iterator[types.DocumentSymbol]:
        for node in parent.children():
            if node.name not in _KINDS or not isinstance(node.value, Block):
                continue
            names = (each for each in node.children() if each.name in ("graph_op_name", "name"))
            name = next((each for each in names if each.value is not None), None)
            if name and str(name.value).strip():
                new_name = node.block.text("rename_to")
                yield types.DocumentSymbol(
                    name=str(name.value),
                    kind=_KINDS[node.name],
                    range=positions.range(node.location(document.source)),
                    selection_range=positions.range(name.value_location(document.source)),
                    detail=f"{node.name}, renamed to {new_name}" if new_name else node.name,
                    children=list(symbols_in(node)),
                )

    return list(symbols_in(document.root))


def flattened(symbols: list[types.DocumentSymbol], uri: str) -> list[types.SymbolInformation]:
    """Convert symbols for an editor that does not support nested ones."""
    return [
        types.SymbolInformation(
            name=symbol.name,
            kind=symbol.kind,
            location=types.Location(uri, symbol.range),
            container_name=None if symbol is op else op.name,
        )
        for op in symbols
        for symbol in (op, *(op.children or ()))
    ]


def folding_ranges(document: Document) -> Iterator[types.FoldingRange]:
    """Yield a range for each block, list and heredoc. Its closing line stays visible."""
    fields = (node for op in document.root.block.children() for node in op.walk())
    for node in (*fields, *document.lists):
        first, last = (Location(document.source, at).line - 1 for at in (node.start, node.end - 1))
        if last - first > 1:
            yield types.FoldingRange(first, last - 1)
