"""Gathers what an op's page shows."""

from functools import lru_cache, partial

from markupsafe import Markup

from apidefgen.config.settings import Settings
from apidefgen.docsite.addresses import Links, python_folder
from apidefgen.docsite.changes import Changes
from apidefgen.docsite.mentions import Mentions, advice_html
from apidefgen.docsite.origins import Origins
from apidefgen.docsite.views import Link, MemberView, NameView, OpView
from apidefgen.markup.code import render_declaration
from apidefgen.markup.renderer import Context, render_block, render_inline, with_code_spans
from apidefgen.model import Group, Member
from apidefgen.targets.python import Output, Parameter, PythonApi, PythonName, PythonOp
from apidefgen.targets.python.docs import member_descriptions, member_docs, op_docs
from apidefgen.targets.python.kernel_docs import kernel_docs
from apidefgen.targets.python.signature import format_call


class OpPages:
    def __init__(
        self, api: PythonApi, settings: Settings, mentions: Mentions, changes: Changes
    ) -> None:
        self._api = api
        self._mentions = mentions
        self._changes = changes
        self._origins = Origins(api, settings)

    def view(self, op: PythonOp, links: Links) -> OpView:
        signature, canonical, op_def = op.signature, op.names[0], op.resolved.op_def
        context = self._mentions.context(op, links)
        docs = op_docs(op)
        repeats_summary = " ".join(docs.description.split()) == docs.summary
        description = "" if repeats_summary else docs.description
        inferred = sorted(op_def.inferred_attrs)
        module = ".".join([self._api.package, *canonical.module])
        declaration = signature.format(f"def {canonical.function}")
        import_line = f"from {module} import {canonical.function}"
        required = [f"{each.name}=..." for each in signature.parameters if not each.default]
        call = format_call(canonical.function, required, "")

        def parameters(group: Group) -> list[MemberView]:
            of_group = (each for each in signature.parameters if each.member.group is group)
            return [self._parameter_view(op, each, context, links) for each in of_group]

        return OpView(
            name=op.name,
            namespace=Link(module, links.to(python_folder(canonical.module))),
            summary=Markup(render_inline(docs.summary, context)),
            description=Markup(render_block(description, context)),
            signature=Markup(f'<div class="adg-signature">{render_declaration(declaration)}</div>'),
            import_line=Markup(render_declaration(import_line)),
            call=Markup(render_declaration(f"{import_line}\n{call}")),
            names=[self._name_view(op, name, context) for name in op.names],
            is_hidden=op.is_hidden,
            is_deprecated=op.is_wholly_deprecated,
            is_removed=op.is_removed,
            is_stateful=op_def.is_stateful,
            needs_graph=op_def.needs_graph,
            since=self._changes.op_since(op.name, links),
            inputs=parameters(Group.INPUT),
            attrs=parameters(Group.ATTR),
            inferred_attrs=inferred,
            inferred_docs={
                name: Markup(render_block(text, context))
                for name in inferred
                if (text := member_descriptions(op)[Member(Group.ATTR, name)])
            },
            outputs=[_member_view(op, output, "output", context) for output in signature.outputs],
            result_class=op.result_class if len(signature.outputs) > 1 else "",
            kernels=kernel_docs(op),
            fields=self._origins.fields(op),
            _origins=partial(self._origins.steps, op),
        )

    def _name_view(self, op: PythonOp, name: PythonName, context: Context) -> NameView:
        advice = self._api.deprecation_advice(op, name)
        return NameView(
            name=f"{self._api.package}.{name}",
            is_deprecated=op.is_deprecated(name),
            advice=advice_html(advice, context) if advice else Markup(),
            removed_in=name.removed_in,
        )

    def _parameter_view(
        self, op: PythonOp, parameter: Parameter, context: Context, links: Links
    ) -> MemberView:
        return _member_view(op, parameter, "param", context)._replace(
            default=parameter.default_source,
            is_keyword_only=parameter.is_keyword_only,
            former_names=parameter.former_names,
            since=self._changes.parameter_since(op.name, parameter.member, links),
        )


def _member_view(
    op: PythonOp, member: Parameter | Output, anchor_prefix: str, context: Context
) -> MemberView:
    docs = member_docs(op, member)
    return MemberView(
        name=member.name,
        anchor=f"{anchor_prefix}-{member.name}",
        annotation=member.annotation,
        default="",
        graph_name="" if member.name == member.member.name else member.member.name,
        type_sentence=_sentence_html(docs.type_sentence),
        description=Markup(render_block(docs.description, context)),
    )


@lru_cache(maxsize=4096)  # Ops share most of these.
def _sentence_html(sentence: str) -> Markup:
    return Markup(with_code_spans(sentence))
