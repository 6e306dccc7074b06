"""Builds what an op's page shows.

Languages usually share an op's docs, and differ only in how they spell its parameters. The docs are
then rendered once, in the first language, and each name in them follows the selected language.
"""

from collections.abc import Sequence
from functools import lru_cache, partial
from html import escape
from typing import NamedTuple

from markupsafe import Markup

from apidefgen.docsite import declarations
from apidefgen.docsite.addresses import Links
from apidefgen.docsite.changes import Changes
from apidefgen.docsite.languages import Binding, Language, Languages
from apidefgen.docsite.mentions import Mentions
from apidefgen.docsite.navigation import namespace_link
from apidefgen.docsite.origins import Origins
from apidefgen.docsite.variants import (
    EVERY_LANGUAGE,
    Variants,
    group_equal,
    inline,
    only_in,
    respell,
    variants,
)
from apidefgen.docsite.views import (
    Link,
    MemberFacts,
    MemberView,
    MissingView,
    NameView,
    OpView,
    UsageView,
)
from apidefgen.markup.renderer import Context, render_block, render_inline, with_code_spans
from apidefgen.model import AttrDef, DType, Group, Member, Visibility
from apidefgen.targets.api import Output, Parameter, Passing
from apidefgen.targets.naming import FunctionName
from apidefgen.targets.python.docs import NamedMember, member_descriptions, member_docs, op_docs
from apidefgen.targets.python.kernel_docs import KernelDocs, kernel_docs

_NO_FACTS = MemberFacts("", "")


class _Group(NamedTuple):
    """The languages that share an op's docs, while those are rendered."""

    bindings: Sequence[Binding]
    prefix: str
    links: Links
    context: Context
    #: Each member, as each of the languages has it.
    members: dict[Member, list[Parameter | Output]]
    #: HTML for each name in the docs that the languages spell differently.
    spellings: dict[str, str]

    def block(self, markdown: str) -> Markup:
        """Render Markdown, in which names follow the selected language."""
        return respell(render_block(markdown, self.context), self.spellings)


class _InLanguage(NamedTuple):
    """A parameter or output, as one language has it."""

    label: str
    name: str
    annotation: str
    is_keyword_only: bool
    facts: MemberFacts


class OpPages:
    """Builds the views of ops."""

    def __init__(
        self, languages: Languages, mentions: Mentions, changes: Changes, origins: Origins
    ) -> None:
        self._languages = languages
        self._mentions = mentions
        self._changes = changes
        self._origins = origins

    def views(self, op_name: str, links: Links) -> list[OpView]:
        """Return a view for each group of languages that have the same docs and parameter order."""
        bindings = self._languages.ops[op_name]
        own_names = {member.name for member in bindings[0].resolved.members}
        for binding in bindings:
            own_names.update(binding.member_names.values())
        context = self._mentions.context(self._languages.op_folders[op_name], links, own_names)
        views: list[OpView] = []
        for group in _with_same_docs(bindings):
            prefix = f"{group[0].language.api.language}-" if views else ""
            members = _members(group)
            spellings = _spellings(group, members)
            views.append(self._view(_Group(group, prefix, links, context, members, spellings)))
        return views

    def missing(self, op_name: str) -> list[MissingView]:
        """Return the languages in which the op has no function, each with the reason."""
        return [
            MissingView(only_in((each.label,)), each.label, _why_missing(op_name, each))
            for each in self._languages.all
            if op_name not in each.bindings
        ]

    def _view(self, group: _Group) -> OpView:
        bindings, first = group.bindings, group.bindings[0]
        op, op_def = first.documented, first.resolved.op_def
        docs = op_docs(op)
        repeats_summary = " ".join(docs.description.split()) == docs.summary
        # The description comes first, so that its headings get the plain anchors.
        description = group.block("" if repeats_summary else docs.description)
        inferred = sorted(op_def.inferred_attrs)
        members: dict[Group, list[MemberView]] = {each: [] for each in Group}
        for named in (*op.signature.parameters, *op.signature.outputs):
            members[named.member.group].append(self._member_view(named, group))
        labels = tuple(each.language.label for each in bindings)
        fields, field_variants = self._origins.fields(bindings, group.spellings)
        python = next((each for each in bindings if each.language.is_python), None)
        return OpView(
            only=only_in(labels) if len(labels) < len(self._languages.all) else EVERY_LANGUAGE,
            prefix=group.prefix,
            name=op_def.name,
            summary=respell(render_inline(docs.summary, group.context), group.spellings),
            description=description,
            usages=[self._usage(each, group) for each in bindings],
            badges=variants([(each.language.label, _badges(each)) for each in bindings]),
            is_removed=op_def.is_removed,
            is_stateful=op_def.is_stateful,
            needs_graph=op_def.needs_graph,
            inputs=members[Group.INPUT],
            attrs=members[Group.ATTR],
            inferred_attrs=inferred,
            inferred_docs={
                name: group.block(text)
                for name in inferred
                if (text := member_descriptions(op)[Member(Group.ATTR, name)])
            },
            outputs=members[Group.OUTPUT],
            result_class=python.signature.type_name if python else "",
            kernels=_respelled(kernel_docs(op), group.spellings),
            fields=fields,
            field_variants=field_variants,
            _origins=partial(self._origins.steps, first),
        )

    def _usage(self, binding: Binding, group: _Group) -> UsageView:
        language, symbol, links = binding.language, binding.symbol, group.links
        api, canonical, op_name = language.api, symbol.names[0], binding.resolved.name
        namespace = namespace_link(language, canonical.module, links)
        if language.is_python:
            name = canonical.function
            signature = declarations.python_signature(f"def {name}", binding.signature)
            call = declarations.python_call(namespace.label, name, symbol.parameters)
        else:
            assert api.format_signature
            assert api.format_import
            source = api.format_signature(symbol, canonical)
            signature = declarations.other_signature(source, canonical.function)
            call = declarations.other_import(api.format_import(symbol, canonical))
        callers = language.callers.get(op_name, ())
        return UsageView(
            only=only_in((language.label,)) if len(group.bindings) > 1 else EVERY_LANGUAGE,
            is_python=language.is_python,
            namespace=namespace,
            signature=signature,
            call=call,
            names=[self._name_view(binding, name, group.context) for name in symbol.names],
            is_hidden=symbol.is_hidden,
            hidden_url=namespace.url if symbol.is_hidden else "",
            is_deprecated=binding.is_deprecated,
            raw_name=api.spell(symbol.raw_name) if symbol.raw_name else "",
            since=self._changes.op_since(language, op_name, links),
            wrappers=[
                Link(language.spell(each.path), links.to(each.folder))
                for each in callers
                if each.is_canonical and not each.is_deprecated
            ],
            exports=[language.spell(each.path) for each in callers if not each.is_canonical],
        )

    def _name_view(self, binding: Binding, name: FunctionName, context: Context) -> NameView:
        is_deprecated = binding.symbol.is_deprecated(name)
        advice = binding.advice(name) if is_deprecated else ""
        return NameView(
            name=binding.language.spell(name.path),
            is_deprecated=is_deprecated,
            advice=self._mentions.advice_html(advice, context) if advice else Markup(),
            removed_in=name.removed_in,
        )

    def _member_view(self, named: NamedMember, group: _Group) -> MemberView:
        docs = member_docs(group.bindings[0].documented, named)
        members = group.members[named.member]
        in_languages = tuple(
            _in_language(
                binding.language, each, self._facts(binding, each, named.member, group.links)
            )
            for binding, each in zip(group.bindings, members, strict=True)
        )
        first = in_languages[0]
        kind = "output" if named.member.group is Group.OUTPUT else "param"
        return MemberView(
            named.name,
            f"{group.prefix}{kind}-{named.name}",
            first.annotation,
            respell(_sentence_html(docs.type_sentence), group.spellings),
            group.block(docs.description),
            first.is_keyword_only,
            *_merged(in_languages),
            first.facts.default,
            first.facts.graph_name,
            first.facts.former_names,
            first.facts.since,
        )

    def _facts(
        self, binding: Binding, named: Parameter | Output, member: Member, links: Links
    ) -> MemberFacts:
        graph_name = "" if named.name == member.name else member.name
        if isinstance(named, Output):
            return MemberFacts("", graph_name)
        since = self._changes.parameter_since(
            binding.language, binding.resolved.name, member, links
        )
        return MemberFacts(_default(binding, named), graph_name, named.former_names, since)


def _with_same_docs(bindings: Sequence[Binding]) -> Sequence[Sequence[Binding]]:
    """Group an op's languages by the docs and the parameter order that their layers give it."""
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
    """Map the names in the first language's docs to HTML that follows the selected language."""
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


def _respelled(kernels: KernelDocs | None, spellings: dict[str, str]) -> KernelDocs | None:
    """Return the table of devices with parameter names that follow the selected language."""
    if not (kernels and spellings):
        return kernels
    rows = (
        row._replace(
            choices=tuple(
                each._replace(name=spellings.get(each.name, each.name)) for each in row.choices
            )
        )
        for row in kernels.rows
    )
    return kernels._replace(rows=tuple(rows))


def _badges(binding: Binding) -> list[str]:
    badges = ["hidden"] if binding.symbol.is_hidden else []
    if binding.is_deprecated:
        badges.append(binding.status)
    return [*badges, "stateful"] if binding.resolved.op_def.is_stateful else badges


def _why_missing(op_name: str, language: Language) -> str:
    symbol = language.api.ops[op_name]
    visibility = symbol.resolved.visibility if symbol.resolved else None
    if not symbol.is_selected:
        return "the project excludes it"
    if symbol.left_out:
        return symbol.left_out
    if visibility is Visibility.SKIP:
        return "it is skipped"
    if symbol.expired_names and not symbol.names:
        return "this API version no longer has it"
    return "it is hidden"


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
    """Return a member's name, types and facts in a form that follows the selected language."""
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
