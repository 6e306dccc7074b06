"""Builds what an op's page shows."""

from collections import defaultdict

from markupsafe import Markup

from apidefgen.docsite import declarations
from apidefgen.docsite.addresses import Links
from apidefgen.docsite.changes import Changes
from apidefgen.docsite.language_groups import LanguageGroup, language_groups
from apidefgen.docsite.languages import Binding, Language, Languages
from apidefgen.docsite.mentions import Mentions
from apidefgen.docsite.navigation import namespace_link
from apidefgen.docsite.op_members import member_view
from apidefgen.docsite.origins import Origins
from apidefgen.docsite.variants import (
    EVERY_LANGUAGE,
    only_in,
    respell,
    variants,
)
from apidefgen.docsite.views import (
    Link,
    MemberView,
    MissingView,
    NameView,
    OpView,
    UsageView,
)
from apidefgen.markup.renderer import Context, render_inline
from apidefgen.model import Group, Member, Visibility
from apidefgen.targets.docs import member_descriptions, op_docs
from apidefgen.targets.kernel_docs import KernelDocs, kernel_docs
from apidefgen.targets.naming import FunctionName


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
        return [self._view(group) for group in language_groups(bindings, links, context)]

    def missing(self, op_name: str) -> list[MissingView]:
        """Return the languages in which the op has no function, each with the reason."""
        return [
            MissingView(only_in((each.label,)), each.label, _why_missing(op_name, each))
            for each in self._languages.all
            if op_name not in each.bindings
        ]

    def _view(self, group: LanguageGroup) -> OpView:
        bindings, first = group.bindings, group.bindings[0]
        op, op_def = first.documented, first.resolved.op_def
        docs = op_docs(op)
        repeats_summary = " ".join(docs.description.split()) == docs.summary
        # The description comes first, so that its headings get the plain anchors.
        description = group.block("" if repeats_summary else docs.description)
        inferred = sorted(op_def.inferred_attrs)
        members: dict[Group, list[MemberView]] = defaultdict(list)
        for member, named in op.op_members.items():
            members[member.group].append(member_view(named, group, self._changes))
        labels = tuple(each.language.label for each in bindings)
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
            field_variants=self._origins.fields(bindings, group.spellings),
        )

    def _usage(self, binding: Binding, group: LanguageGroup) -> UsageView:
        language, symbol, links = binding.language, binding.symbol, group.links
        api, canonical, op_name = language.api, symbol.names[0], binding.resolved.name
        namespace = namespace_link(language, canonical.module, links)
        if language.is_python:
            name = canonical.function
            signature = declarations.python_signature(f"def {name}", binding.signature)
            call = declarations.python_call(namespace.label, name, symbol.parameters)
        else:
            source = api.spelling.signature(symbol, canonical)
            signature = declarations.other_signature(source, canonical.function)
            call = declarations.other_import(api.spelling.import_line(symbol, canonical))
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


def _respelled(kernels: KernelDocs | None, spellings: dict[str, str]) -> KernelDocs | None:
    """Return the table of devices, with the parameter names of the selected language."""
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
