"""Builds what an op's page shows about each parameter and output."""

from functools import lru_cache
from html import escape
from typing import NamedTuple

from markupsafe import Markup

from apidefgen.docsite.addresses import Links
from apidefgen.docsite.changes import Changes
from apidefgen.docsite.language_groups import LanguageGroup
from apidefgen.docsite.languages import Binding, Language
from apidefgen.docsite.variants import Variants, inline, respell, variants
from apidefgen.docsite.views import MemberFacts, MemberView
from apidefgen.markup.renderer import with_code_spans
from apidefgen.model import AttrDef, DType, Group, Member
from apidefgen.targets.api import Output, Parameter, Passing
from apidefgen.targets.docs import member_docs

_NO_FACTS = MemberFacts("", "")


class _InLanguage(NamedTuple):
    """A parameter or output, as one language has it."""

    label: str
    name: str
    annotation: str
    is_keyword_only: bool
    facts: MemberFacts


def member_view(named: Parameter | Output, group: LanguageGroup, changes: Changes) -> MemberView:
    """Return the view of a parameter or output, with a variant for each language."""
    assert named.member
    docs = member_docs(group.bindings[0].documented, named)
    members = group.members[named.member]
    in_languages = tuple(
        _in_language(
            binding.language, each, _facts(binding, each, named.member, group.links, changes)
        )
        for binding, each in zip(group.bindings, members, strict=True)
    )
    kind = "output" if named.member.group is Group.OUTPUT else "param"
    return MemberView(
        named.name,
        f"{group.prefix}{kind}-{named.name}",
        respell(_sentence_html(docs.type_sentence), group.spellings),
        group.block(docs.description),
        *_merged(in_languages),
    )


def _facts(
    binding: Binding, named: Parameter | Output, member: Member, links: Links, changes: Changes
) -> MemberFacts:
    graph_name = "" if named.name == member.name else member.name
    if isinstance(named, Output):
        return MemberFacts("", graph_name)
    since = changes.parameter_since(binding.language, binding.resolved.name, member, links)
    return MemberFacts(_default(binding, named), graph_name, named.former_names, since)


def _default(binding: Binding, parameter: Parameter) -> str:
    """Return a parameter's default. Outside Python, dtypes are named as in the rest of the page."""
    attr = parameter.definition
    if binding.language.is_python or not (isinstance(attr, AttrDef) and attr.type.kind == "type"):
        return parameter.default
    default = binding.resolved.default_of(attr)
    if default is None:
        return ""
    names = ", ".join(each.name for each in default.items if isinstance(each, DType))
    return f"[{names}]" if default.is_list else names


def _in_language(language: Language, member: Parameter | Output, facts: MemberFacts) -> _InLanguage:
    is_by_name = isinstance(member, Parameter) and member.passing is Passing.BY_NAME
    is_keyword_only = is_by_name and language.is_python
    return _InLanguage(language.label, member.name, member.annotation, is_keyword_only, facts)


@lru_cache(maxsize=4096)  # Ops share most of their members.
def _merged(member: tuple[_InLanguage, ...]) -> tuple[Markup, Markup, Variants[MemberFacts]]:
    """Return a member's name, types and facts as HTML that has a variant for each language."""
    # A long name can wrap between its words.
    names = tuple((each.label, escape(each.name).replace("_", "_<wbr>")) for each in member)
    types = [
        (each.label, each.annotation + (", keyword only" if each.is_keyword_only else ""))
        for each in member
        if each.annotation
    ]
    shown_types = variants(types, len(member)) if types else ()
    facts = variants([(each.label, each.facts) for each in member])
    return (
        inline(names),
        Markup("".join(f"<small{only}>{escape(text)}</small>" for only, text in shown_types)),
        [each for each in facts if each[1] != _NO_FACTS],
    )


@lru_cache(maxsize=4096)  # Ops share most of these.
def _sentence_html(sentence: str) -> Markup:
    return Markup(with_code_spans(sentence))
