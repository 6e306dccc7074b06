"""Gathers what an op's page shows."""

from collections.abc import Callable
from functools import lru_cache

from markupsafe import Markup

from apidefgen.docsite.addresses import Links, op_folder, python_folder
from apidefgen.docsite.sources import Sources
from apidefgen.docsite.views import Link, MemberView, NameView, OpView, StepView
from apidefgen.markup import Context, render_block, render_inline
from apidefgen.markup.code import render_code, render_signature
from apidefgen.model import Group, Member
from apidefgen.targets.python import Output, Parameter, PythonApi, PythonOp
from apidefgen.targets.python.docs import member_docs, op_docs, tidy
from apidefgen.targets.python.origins import field_origins


def op_view(
    op: PythonOp,
    api: PythonApi,
    links: Links,
    sources: Sources,
    find_page: Callable[[str], PythonOp | None],
) -> OpView:
    """`find_page` gives the op that a name in backticks stands for, if it has a page."""
    signature, canonical = op.signature, op.names[0]
    own_names = {member.name for member in signature.members}
    own_names.update(op.resolved.op_def.attrs)

    def link_for(name: str) -> str | None:
        target = None if name in own_names else find_page(name)
        return links.to(op_folder(target)) if target and target is not op else None

    context = Context(link_for)
    docs = op_docs(op)
    inferred = sorted(op.resolved.op_def.inferred_attrs)
    module = ".".join([api.package, *canonical.module])
    parameters = [(each.member.group, _member(op, each, context)) for each in signature.parameters]
    return OpView(
        name=op.name,
        namespace=Link(module, links.to(python_folder(canonical.module))),
        summary=Markup(render_inline(docs.summary, context)),
        description=Markup(render_block(docs.description, context)),
        signature=Markup(render_signature(signature.format(f"def {canonical.function}"))),
        import_line=Markup(render_code(f"from {module} import {canonical.function}", "python")),
        names=[
            NameView(
                f"{api.package}.{name}",
                op.is_deprecated(name),
                Markup(render_inline(api.deprecation_advice(op, name), context)),
                name.removed_in,
            )
            for name in op.names
        ],
        is_hidden=op.is_hidden,
        is_deprecated=op.is_wholly_deprecated,
        is_stateful=op.resolved.op_def.is_stateful,
        needs_graph=op.resolved.op_def.needs_graph,
        inputs=[view for group, view in parameters if group == "in_arg"],
        attrs=[view for group, view in parameters if group == "attr"],
        inferred_attrs=inferred,
        inferred_docs={
            name: Markup(render_block(text, context))
            for name in inferred
            if (text := tidy(op.resolved.description_of(Member(Group.ATTR, name))))
        },
        outputs=[_member(op, output, context) for output in signature.outputs],
        result_class=op.result_class if len(signature.outputs) > 1 else "",
        origins={
            str(field.key): [
                StepView(value, api.origin(setting.layer), sources.link(setting.place), overridden)
                for setting, value, overridden in field.steps
            ]
            for field in field_origins(op.resolved)
        },
    )


def _member(op: PythonOp, member: Parameter | Output, context: Context) -> MemberView:
    docs = member_docs(op, member)
    is_parameter = isinstance(member, Parameter)
    return MemberView(
        name=member.name,
        anchor=f"{'param' if is_parameter else 'output'}-{member.name}",
        annotation=member.annotation,
        default=member.default_source if isinstance(member, Parameter) else "",
        graph_name="" if member.name == member.member.name else member.member.name,
        type_sentence=_with_code_spans(docs.type_sentence),
        description=Markup(render_block(docs.description, context) if docs.description else ""),
    )


@lru_cache(maxsize=4096)
def _with_code_spans(sentence: str) -> Markup:
    """Our own sentences have no other markup, and this is far cheaper than Markdown."""
    parts = sentence.split("`")
    code = Markup("<code>{}</code>")
    return Markup().join(code.format(part) if odd % 2 else part for odd, part in enumerate(parts))
