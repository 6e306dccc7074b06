"""Builds what an op's page shows."""

from collections import defaultdict
from collections.abc import Mapping

from markupsafe import Markup

from apidefgen.docsite.addresses import Links
from apidefgen.docsite.changes import Changes
from apidefgen.docsite.declarations import call_html, signature_html
from apidefgen.docsite.language_groups import LanguageGroup, language_groups
from apidefgen.docsite.languages import Language, Languages, is_deprecated, statuses
from apidefgen.docsite.mentions import Mentions
from apidefgen.docsite.navigation import namespace_link
from apidefgen.docsite.op_members import member_view
from apidefgen.docsite.origins import field_views
from apidefgen.docsite.sources import Sources
from apidefgen.docsite.variants import EVERY_LANGUAGE, only_in, variants
from apidefgen.docsite.views import (
    GradientView,
    Link,
    MemberView,
    MissingView,
    NameView,
    OpView,
    UsageView,
)
from apidefgen.markup.renderer import Context, render_inline
from apidefgen.model import Group, Member
from apidefgen.targets.api import PYTHON, Api, Registration, Symbol
from apidefgen.targets.docs import member_descriptions, op_docs
from apidefgen.targets.kernel_docs import KernelDocs, kernel_docs
from apidefgen.targets.naming import FunctionName, snake_case


class OpPages:
    """Builds the views of ops."""

    def __init__(
        self, languages: Languages, mentions: Mentions, changes: Changes, sources: Sources
    ) -> None:
        self._languages = languages
        self._mentions = mentions
        self._changes = changes
        self._sources = sources

    def views(self, op_name: str, links: Links) -> list[OpView]:
        """Return a view for each group of languages that have the same docs and parameter order."""
        symbols = self._languages.ops[op_name]
        own_names = {member.name for member in next(iter(symbols.values())).op.members}
        for symbol in symbols.values():
            own_names.update(each.name for each in symbol.op_members.values())
        context = self._mentions.context(self._languages.op_folders[op_name], links, own_names)
        return [self._view(group) for group in language_groups(symbols, links, context)]

    def missing(self, op_name: str) -> list[MissingView]:
        """Return the languages in which the op has no function, each with the reason."""
        return [
            MissingView(only_in((each.label,)), each.label, each.api.ops[op_name].why_absent)
            for each in self._languages.all
            if op_name not in each.ops
        ]

    def _view(self, group: LanguageGroup) -> OpView:
        symbols, op_def = group.symbols, group.first.op.op_def
        docs = op_docs(group.first)
        repeats_summary = " ".join(docs.description.split()) == docs.summary
        # The description comes first, so that its headings get the plain anchors.
        description = group.block("" if repeats_summary else docs.description)
        inferred = sorted(op_def.inferred_attrs)
        members: dict[Group, list[MemberView]] = defaultdict(list)
        for member in group.first.op_members:
            members[member.group].append(member_view(member, group, self._changes))
        labels = tuple(language.label for language in symbols)
        stateful = ["stateful"] if op_def.is_stateful else []
        badges = [(each.label, statuses(symbol) + stateful) for each, symbol in symbols.items()]
        annotated = (symbol for each, symbol in symbols.items() if each.api.has_annotations)
        is_from_source = op_def.has_shape_function is not None
        has_origins = not is_from_source or any(language.api.layers for language in symbols)
        return OpView(
            only=only_in(labels) if len(labels) < len(self._languages.all) else EVERY_LANGUAGE,
            prefix=group.prefix,
            name=op_def.name,
            summary=Markup(render_inline(docs.summary, group.context)),
            description=description,
            usages=[self._usage(language, symbol, group) for language, symbol in symbols.items()],
            badges=variants(badges),
            is_removed=op_def.is_removed,
            is_stateful=op_def.is_stateful,
            needs_graph=op_def.needs_graph,
            lacks_shape_function=op_def.has_shape_function is False and bool(op_def.outputs),
            inputs=members[Group.INPUT],
            attrs=members[Group.ATTR],
            inferred_attrs=inferred,
            inferred_docs={
                name: group.block(text)
                for name in inferred
                if (text := member_descriptions(group.first)[Member(Group.ATTR, name)])
            },
            outputs=members[Group.OUTPUT],
            result_class=next((symbol.type_name for symbol in annotated), ""),
            kernels=_respelled(kernel_docs(group.first), group.context.spellings),
            field_variants=field_views(group, self._sources) if has_origins else (),
            source=self._sources.link(op_def.location) if is_from_source else None,
        )

    def _usage(self, language: Language, symbol: Symbol, group: LanguageGroup) -> UsageView:
        api, op_name, links = language.api, symbol.op.name, group.links
        # Without a name in the package, it has the one that `tf.load_op_library` gives it.
        main, *others = symbol.names or [FunctionName((snake_case(op_name),), symbol.location)]
        exports = [name for name in others if str(name) in api.others]
        aliases = [
            name
            for name in others
            if name not in exports and name.module != language.hidden_namespace
        ]
        wrappers: list[Link] = []
        other_callers: list[Link] = []
        for each in sorted(language.callers.get(op_name, ()), key=lambda each: len(each.path)):
            is_wrapper = op_name in each.symbol.wrapped_ops and not each.is_deprecated
            link = Link(language.spell(each.path), each.url(links))
            (wrappers if is_wrapper else other_callers).append(link)
        namespace = namespace_link(language, main.module, links)
        return UsageView(
            only=only_in((language.label,)) if len(group.symbols) > 1 else EVERY_LANGUAGE,
            is_python=api.language == PYTHON,
            namespace=namespace,
            signature=signature_html(api, symbol, main),
            call=call_html(api, symbol, main) if symbol.names else Markup(),
            names=[
                self._name_view(language, symbol, name, group.context) for name in (main, *aliases)
            ],
            is_hidden=symbol.is_hidden,
            hidden_url=namespace.url if symbol.is_hidden and symbol.names else "",
            is_deprecated=is_deprecated(symbol),
            raw_name=api.spell(symbol.raw_name) if symbol.raw_name else "",
            since=self._changes.op_since(language, op_name, links),
            wrappers=wrappers,
            other_callers=other_callers,
            exports=[language.spell(name.path) for name in exports],
            gradient=self._gradient(api, symbol),
        )

    def _name_view(
        self, language: Language, symbol: Symbol, name: FunctionName, context: Context
    ) -> NameView:
        is_deprecated, advice = symbol.is_deprecated(name), Markup()
        if is_deprecated:
            advice = self._mentions.advice_html(language, symbol, name.path, context)
        spelled = language.spell(name.path) if symbol.names else name.function
        return NameView(spelled, is_deprecated, advice, name.removed_in)

    def _gradient(self, api: Api, symbol: Symbol) -> GradientView | None:
        """Return what the package's code registers as an op's gradient, or None if unknown."""
        if at := api.registrations.get(Registration("gradient", symbol.op.name)):
            return GradientView(True, self._sources.link(at))
        if at := api.registrations.get(Registration("no gradient", symbol.op.name)):
            return GradientView(False, self._sources.link(at))
        return GradientView(False, None) if api.code and api.code.knows_all_gradients else None


def _respelled(kernels: KernelDocs | None, spellings: Mapping[str, str]) -> KernelDocs | None:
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
