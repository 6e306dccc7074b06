"""Groups the languages that give an op the same docs.

Languages usually share an op's docs, and differ only in how they spell its parameters. The docs are
then rendered once, in the first language, and each name in them follows the selected language.
"""

from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

from markupsafe import Markup

from apidefgen.docsite.addresses import Links
from apidefgen.docsite.languages import Binding
from apidefgen.docsite.variants import (
    group_equal,
    inline,
    respell,
)
from apidefgen.markup.renderer import Context, render_block
from apidefgen.model import Member
from apidefgen.targets.api import Output, Parameter

_NO_HTML = Markup()


class LanguageGroup(NamedTuple):
    """The languages that share an op's docs, while those are rendered."""

    bindings: Sequence[Binding]
    #: What the group's anchors start with. Empty for a page's first group.
    prefix: str
    links: Links
    context: Context
    #: Each member, as each of the languages has it.
    members: dict[Member, list[Parameter | Output]]
    #: HTML for each name in the docs that the languages spell differently.
    spellings: dict[str, str]

    def block(self, markdown: str) -> Markup:
        """Render Markdown, so that parameter names are shown in the selected language."""
        if not markdown:
            return _NO_HTML
        return respell(render_block(markdown, self.context), self.spellings)


def language_groups(
    bindings: Sequence[Binding], links: Links, context: Context
) -> Iterator[LanguageGroup]:
    """Yield each group of an op's languages that have the same docs and parameter order."""
    for position, same in enumerate(_with_same_docs(bindings)):
        prefix = f"{same[0].language.api.language}-" if position else ""
        members = _members(same)
        yield LanguageGroup(same, prefix, links, context, members, _spellings(same, members))


def _with_same_docs(bindings: Sequence[Binding]) -> Sequence[Sequence[Binding]]:
    if len(bindings) == 1:
        return [bindings]

    def written(binding: Binding) -> object:
        assignments = binding.resolved.assignments
        texts = [(each.key, each.value) for each in assignments if each.key.field.is_docs]
        return texts, list(binding.member_names)

    return [same for same, _ in group_equal((each, written(each)) for each in bindings)]


def _members(bindings: Sequence[Binding]) -> dict[Member, list[Parameter | Output]]:
    found: dict[Member, list[Parameter | Output]] = {}
    for binding in bindings:
        for each in binding.members:
            if each.member:
                found.setdefault(each.member, []).append(each)
    return found


def _spellings(
    bindings: Sequence[Binding], members: dict[Member, list[Parameter | Output]]
) -> dict[str, str]:
    """Map each name in the first language's docs to HTML with its spelling in each language."""
    if len(bindings) == 1:
        return {}
    labels = [each.language.label for each in bindings]
    # Docs that mention their own op call it by its first endpoint.
    rows = [[each.resolved.endpoints[0].name for each in bindings]]
    # An output may have the name of an input. The input is then meant, so it comes last.
    rows += [[each.name for each in row] for row in reversed(members.values())]
    return {
        names[0]: inline(tuple(zip(labels, map(escape, names), strict=True)))
        for names in rows
        if len(set(names)) > 1
    }
