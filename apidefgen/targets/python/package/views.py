"""What the Python templates see. Users' templates depend on these names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from apidefgen.model import Group
from apidefgen.targets.python import Output, Parameter, PythonApi, PythonName, PythonOp
from apidefgen.targets.python.docs import MemberDocs, member_docs, op_docs
from apidefgen.targets.python.names import HIDDEN_MODULE
from apidefgen.targets.python.package.scope import Scope
from apidefgen.targets.python.signature import format_call


class MemberView(NamedTuple):
    name: str
    annotation: str
    docs: MemberDocs


@dataclass(frozen=True)
class FunctionView:
    name: str
    op_name: str
    #: From `def` to the return annotation.
    declaration: str
    summary: str
    description: str
    #: The warning that a call gives. Empty unless the function is deprecated.
    deprecation: str
    deprecation_advice: str
    aliases: list[str]
    needs_graph: bool
    parameters: list[MemberView]
    outputs: list[MemberView]
    #: Graph names to the Python expressions that give their values.
    inputs: dict[str, str]
    attrs: dict[str, str]
    #: The runtime's function, and the named tuple to wrap its result in, if any.
    runner: str
    result_class: str


@dataclass(frozen=True)
class ResultView:
    name: str
    op_name: str
    fields: list[MemberView]


@dataclass(frozen=True)
class ModuleView:
    #: With the package, such as `tfops.linalg`.
    name: str
    summary: str
    #: The dots that lead to the package in a relative import.
    root: str
    imports: Mapping[str, list[str]]
    submodules: Sequence[str]
    functions: Sequence[FunctionView]
    libraries: Sequence[str] = ()

    @property
    def exports(self) -> list[str]:
        names = [name for name in self.submodules if name != HIDDEN_MODULE]
        names += [function.name for function in self.functions]
        return sorted([*names, "load_libraries"] if self.libraries else names)


def function_view(
    op: PythonOp, name: PythonName, api: PythonApi, scope: Scope, *, raw: bool = False
) -> FunctionView:
    """With `raw`, as `tf.raw_ops` has it: keyword-only, and never deprecated."""
    signature, package = op.signature, api.package
    declarations = [_declaration(parameter, scope) for parameter in signature.parameters]
    declarations.append(f"name: {scope.spell('str')} | None = None")
    if raw:
        declarations.insert(0, "*")
    returns = scope.spell(signature.returns)
    is_deprecated = op.is_deprecated(name) and not raw
    advice = api.deprecation_advice(op, name) if is_deprecated else ""
    warning = f"{package}.{name} is deprecated. {advice.replace('`', '')}".strip()
    python_names = {each.member.name: each.name for each in signature.parameters}
    op_def = op.resolved.op_def
    docs = op_docs(op)
    return FunctionView(
        name=name.function,
        op_name=op.name,
        declaration=format_call(f"def {name.function}", declarations, f" -> {returns}"),
        summary=docs.summary,
        description=docs.description,
        deprecation=warning if is_deprecated else "",
        deprecation_advice=advice,
        aliases=[
            f"{package}.{each}" for each in op.names if each != name and not each.is_deprecated
        ],
        needs_graph=op_def.needs_graph,
        parameters=[_member_view(op, each, scope) for each in signature.parameters],
        outputs=[MemberView(o.name, o.annotation, member_docs(op, o)) for o in signature.outputs],
        inputs={arg.name: python_names[arg.name] for arg in op_def.inputs},
        attrs={
            parameter.member.name: _attr_expression(parameter, scope)
            for parameter in signature.parameters
            if parameter.member.group is Group.ATTR
        },
        runner=_runner(signature.outputs),
        result_class=returns if len(signature.outputs) > 1 else "",
    )


def result_view(op: PythonOp, scope: Scope) -> ResultView:
    fields = [_member_view(op, output, scope) for output in op.signature.outputs]
    return ResultView(op.result_class, op.name, fields)


def _member_view(op: PythonOp, member: Parameter | Output, scope: Scope) -> MemberView:
    return MemberView(member.name, scope.spell(member.annotation), member_docs(op, member))


def _declaration(parameter: Parameter, scope: Scope) -> str:
    declaration = f"{parameter.name}: {scope.spell(parameter.annotation)}"
    if parameter.default is None:
        return declaration
    return f"{declaration} = {scope.spell(parameter.default_source)}"


def _attr_expression(parameter: Parameter, scope: Scope) -> str:
    if parameter.default_source in ("", "None"):
        return parameter.name
    return (
        f"{scope.spell(parameter.default_source)} if {parameter.name} is None else {parameter.name}"
    )


def _runner(outputs: Sequence[Output]) -> str:
    if len(outputs) != 1:
        return "run_for_several" if outputs else "run_for_effect"
    return "run_for_list" if outputs[0].definition.is_list else "run"
