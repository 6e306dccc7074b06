"""Completion choices, and their conversion to the protocol's items."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lsprotocol import types
from lsprotocol.types import CompletionItemKind as Kind

_TAB_STOP = re.compile(r"\$\d+|\$\{\d+:([^}]*)\}")


class Choice(NamedTuple):
    """One item that the user can pick from the completion list."""

    label: str
    kind: Kind
    #: What to insert, if not the label. It is a snippet if the kind is `Field` or `Snippet`.
    text: str = ""
    detail: str = ""
    documentation: str = ""


def completion_items(
    choices: Iterable[Choice], replaced: types.Range, *, snippets: bool
) -> Iterator[types.CompletionItem]:
    """Convert choices to items, in the same order. Without `snippets`, tab stops are removed."""
    for rank, (label, kind, text, detail, documentation) in enumerate(choices):
        is_snippet = kind in (Kind.Field, Kind.Snippet)
        if is_snippet and not snippets:
            text, is_snippet = _TAB_STOP.sub(r"\1", text), False
        yield types.CompletionItem(
            label,
            kind=kind,
            detail=detail or None,
            documentation=documentation or None,
            sort_text=f"{rank:06}",
            text_edit=types.TextEdit(replaced, text or label),
            insert_text_format=types.InsertTextFormat.Snippet if is_snippet else None,
        )
