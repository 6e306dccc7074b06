"""Builds what an op's page shows about each parameter and output."""

from functools import lru_cache
from html import escape
from typing import NamedTuple

from markupsafe import Markup

from apidefgen.docsite.addresses import Links
from apidefgen.docsite.changes import Changes
from apidefgen.docsite.language_groups import LanguageGroup
from apidefgen.docsite.languages import Language
from apidefgen.docsite.variants import Variants, inline, spelled_line, variants
from apidefgen.docsite.views import MemberFacts, MemberView
from apidefgen.markup.renderer import with_code_spans
from apidefgen.model import AttrDef, AttrValue, DType, Group, Item, Member, Shape
from apidefgen.targets.api import Api, Output, Parameter, Passing, Symbol
from apidefgen.targets.docs import member_docs
from apidefgen.targets.literals import item_literal, value_literal

_NO_FACTS = MemberFacts("", "")


class _InLanguage(NamedTuple):
    """A parameter or output, as one language has it."""

    label: str
    name: str
    #: Empty if the language has no annotations.
    type: str
    facts: MemberFacts


def member_view(member: Member, group: LanguageGroup, changes: Changes) -> MemberView:
    """Return the view of a parameter or output, with a variant for each language."""
    named = group.first.op_members[member]
    docs = member_docs(group.first, named)
    in_languages = tuple(
        _in_language(language, symbol, member, group.links, changes)
        for language, symbol in group.symbols.items()
    )
    kind = "output" if member.group is Group.OUTPUT else "param"
    return MemberView(
        named.name,
        f"{group.prefix}{kind}-{named.name}",
        spelled_line(with_code_spans, docs.type_sentence, group.context.spellings),
        group.block(docs.description),
        *_merged(in_languages),
    )


def value_text(value: AttrValue, api: Api) -> str:
    """Return an attr's value for readers of a language. A manifest's is shown much like JSON."""
    if not api.has_manifest:
        return value_literal(value)
    items = ", ".join(map(_neutral_text, value.items))
    return f"[{items}]" if value.is_list else items


def _neutral_text(item: Item) -> str:
    match item:
        case bool():
            return str(item).lower()
        case DType():
            return item.name
        case Shape(dims):
            return "null" if dims is None else str(list(dims))
    return item_literal(item)


def _in_language(
    language: Language, symbol: Symbol, member: Member, links: Links, changes: Changes
) -> _InLanguage:
    named = symbol.op_members[member]
    graph_name = "" if named.name == member.name else member.name
    if isinstance(named, Output):
        facts = MemberFacts("", graph_name)
        return _InLanguage(language.label, named.name, named.annotation, facts)
    since = changes.parameter_since(language, symbol.op.name, member, links)
    facts = MemberFacts(
        _default(named, symbol, language.api), graph_name, named.former_names, since
    )
    is_keyword_only = named.annotation and named.passing is Passing.BY_NAME
    shown_type = f"{named.annotation}, keyword only" if is_keyword_only else named.annotation
    return _InLanguage(language.label, named.name, shown_type, facts)


def _default(parameter: Parameter, symbol: Symbol, api: Api) -> str:
    """Return a parameter's default. A manifest's dtypes are named as in the rest of the page."""
    attr = parameter.definition
    if api.has_manifest and isinstance(attr, AttrDef) and attr.type.kind == "type":
        default = symbol.op.default_of(attr)
        return "" if default is None else value_text(default, api)
    return parameter.default


@lru_cache(maxsize=4096)  # Ops share most of their members.
def _merged(member: tuple[_InLanguage, ...]) -> tuple[Markup, Markup, Variants[MemberFacts]]:
    """Return a member's name, types and facts as HTML that has a variant for each language."""
    # A long name can wrap between its words.
    names = tuple((each.label, escape(each.name).replace("_", "_<wbr>")) for each in member)
    types = [(each.label, each.type) for each in member if each.type]
    shown_types = variants(types, len(member)) if types else ()
    facts = variants([(each.label, each.facts) for each in member])
    return (
        inline(names),
        Markup("".join(f"<small{only}>{escape(text)}</small>" for only, text in shown_types)),
        [each for each in facts if each[1] != _NO_FACTS],
    )
