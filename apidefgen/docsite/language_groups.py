"""Groups the languages that give an op the same docs.

Languages usually share an op's docs, and differ only in how they spell its parameters. The docs are
then rendered once, in the first language, and each name in them follows the selected language.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape
from typing import NamedTuple

from markupsafe import Markup

from apidefgen.docsite.addresses import Links
from apidefgen.docsite.languages import OpSymbols
from apidefgen.docsite.variants import group_equal, inline
from apidefgen.markup.renderer import Context, render_block
from apidefgen.targets.api import Symbol

_NO_HTML = Markup()


class LanguageGroup(NamedTuple):
    """The languages that share an op's docs, while those are rendered."""

    symbols: OpSymbols
    #: That of the first language, whose names the docs use.
    first: Symbol
    #: What the group's anchors start with. Empty for a page's first group.
    prefix: str
    links: Links
    #: Its `spellings` have HTML for each name that the languages spell differently.
    context: Context

    def block(self, markdown: str) -> Markup:
        """Render Markdown, so that parameter names are shown in the selected language."""
        return Markup(render_block(markdown, self.context)) if markdown else _NO_HTML


def language_groups(symbols: OpSymbols, links: Links, context: Context) -> Iterator[LanguageGroup]:
    """Yield each group of an op's languages that have the same docs and parameter order."""
    for position, same in enumerate(_with_same_docs(symbols)):
        language, first = next(iter(same.items()))
        prefix = f"{language.api.language}-" if position else ""
        spelled = replace(context, spellings=_spellings(same, first)) if len(same) > 1 else context
        yield LanguageGroup(same, first, prefix, links, spelled)


def _with_same_docs(symbols: OpSymbols) -> Sequence[OpSymbols]:
    if len(symbols) == 1:
        return [symbols]

    def written(symbol: Symbol) -> object:
        texts = [(each.key, each.value) for each in symbol.op.assignments if each.key.field.is_docs]
        return texts, list(symbol.op_members)

    groups = group_equal((language, written(symbol)) for language, symbol in symbols.items())
    return [{language: symbols[language] for language in same} for same, _ in groups]


def _spellings(symbols: OpSymbols, first: Symbol) -> dict[str, str]:
    """Map each name in the first language's docs to HTML with its spelling in each language."""
    labels = [language.label for language in symbols]
    # Docs that mention their own op call it by its first endpoint.
    rows = [[each.op.endpoints[0].name for each in symbols.values()]]
    # An output may have the name of an input. The input is then meant, so it comes last.
    for member in reversed(first.op_members):
        rows.append([each.op_members[member].name for each in symbols.values()])
    return {
        names[0]: inline(tuple(zip(labels, map(escape, names), strict=True)))
        for names in rows
        if len(set(names)) > 1
    }
