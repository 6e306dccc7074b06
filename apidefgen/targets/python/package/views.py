"""The data that the Python templates get. Users' templates depend on these names."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from apidefgen.model import Group
from apidefgen.targets.docs import MemberDocs, member_docs, op_docs
from apidefgen.targets.kernel_docs import kernel_sentence
from apidefgen.targets.literals import string_literal
from apidefgen.targets.python import Output, Parameter, PythonName, PythonOp
from apidefgen.targets.python.package import declarations
from apidefgen.targets.python.package.scope import Scope
from apidefgen.targets.python.signature import LINE_WIDTH


class MemberView(NamedTuple):
    """A parameter or an output."""

    name: str
    annotation: str
    docs: MemberDocs


class FunctionView(NamedTuple):
    """One generated function."""

    name: str
    op_name: str
    #: Whole lines that go before the function. Empty unless some ways to call it are deprecated.
    overloads: str
    #: From `def` to the return annotation, after the decorators that warn about those calls.
    declaration: str
    summary: str
    description: str
    #: The warning that a call gives. Empty unless the function is deprecated.
    deprecation: str
    deprecation_advice: str
    #: Whether TensorFlow no longer runs the op.
    is_removed: bool
    #: The other names of the function, with the package.
    aliases: list[str]
    needs_graph: bool
    #: A sentence on which devices run it, with which dtypes. Empty without `kernels`.
    kernels: str
    parameters: list[MemberView]
    outputs: list[MemberView]
    #: Whether a graph gets the operation instead of an empty list.
    may_return_operation: bool
    #: Graph names to the Python expressions that give their values.
    inputs: dict[str, str]
    attrs: dict[str, str]
    #: The runtime's function that takes those two dicts.
    runner: str
    #: The named tuple to wrap the result in, if any.
    result_class: str

    @property
    def call(self) -> str:
        """Return the expression that runs the op, indented for the function's body."""
        head = f"_runtime.call{self.runner.removeprefix('run')}("
        first = [f'"{self.op_name}", name', *self.inputs.values()]
        line = ", ".join(first)
        if not self.attrs and len("    _outputs = )") + len(head) + len(line) <= LINE_WIDTH:
            return f"{head}{line})"
        lines = [line] if len(line) + 9 <= LINE_WIDTH else first
        lines += [f"{string_literal(name)}, {value}" for name, value in self.attrs.items()]
        return "".join([head, *[f"\n        {each}," for each in lines], "\n    )"])


class ResultView(NamedTuple):
    """The named tuple that an op with several outputs returns."""

    name: str
    op_name: str
    fields: list[MemberView]


class ModuleView(NamedTuple):
    """One generated module."""

    #: With the package, such as `tfops.linalg`.
    name: str
    summary: str
    #: The dots that lead to the package in a relative import.
    root: str
    imports: Mapping[str, list[str]]
    submodules: Sequence[str]
    #: Empty for the printer, which gets the functions as text.
    functions: Sequence[FunctionView]
    libraries: Sequence[str]
    #: The names for `__all__`.
    exports: list[str]


class Function(NamedTuple):
    """Everything that a generated function is made from."""

    op: PythonOp
    name: PythonName
    scope: Scope
    #: Whether it is in `raw_ops`, where functions are keyword-only and never deprecated.
    is_raw: bool
    #: What to use instead, if it is deprecated or its op is removed.
    advice: str


def function_view(function: Function) -> FunctionView:
    """Return what the templates need to write a function."""
    op, name, scope, raw, advice = function
    signature, op_def, package = op.signature, op.resolved.op_def, op.options.package
    full_name = f"{package}.{name}"
    is_deprecated = op.is_deprecated(name) and not raw
    warning = _warning(full_name, op, advice) if is_deprecated else ""
    declaration = declarations.declaration(name.function, signature, scope, keywords_only=raw)
    overloads = ""
    if decorator := declarations.decorators(full_name, signature, keywords_only=raw):
        overloads = declarations.overloads(
            full_name, signature, scope, keywords_only=raw, deprecation=warning
        )
    inputs = {arg.name: "" for arg in op_def.inputs}  # The runtime needs the OpDef's order.
    attrs = {}
    for parameter in signature.parameters:
        group, graph_name = parameter.member
        if group is Group.INPUT:
            inputs[graph_name] = parameter.name
        else:
            attrs[graph_name] = _attr_expression(parameter, scope)
    runner = _runner(signature.outputs)
    docs = op_docs(op)
    return FunctionView(
        name=name.function,
        op_name=op_def.name,
        overloads=overloads,
        declaration=decorator + declaration,
        summary=docs.summary,
        description=docs.description,
        deprecation=warning,
        deprecation_advice=advice,
        is_removed=op.is_removed,
        aliases=[
            f"{package}.{each}" for each in op.names if not (each is name or each.is_deprecated)
        ],
        needs_graph=op_def.needs_graph,
        kernels=kernel_sentence(op),
        parameters=[_parameter_view(op, each, scope) for each in signature.parameters],
        outputs=[MemberView(o.name, o.annotation, member_docs(op, o)) for o in signature.outputs],
        may_return_operation=runner == "run_for_list" and op_def.is_stateful and _may_be_empty(op),
        inputs=inputs,
        attrs=attrs,
        runner=runner,
        result_class=scope.type(signature.return_type) if len(signature.outputs) > 1 else "",
    )


def result_view(op: PythonOp, scope: Scope) -> ResultView:
    fields = [
        MemberView(output.name, scope.type(output.type), member_docs(op, output))
        for output in op.signature.outputs
    ]
    return ResultView(op.result_class, op.name, fields)


def _warning(full_name: str, op: PythonOp, advice: str) -> str:
    state = "runs an op that TensorFlow has removed" if op.is_removed else "is deprecated"
    return f"{full_name} {state}. {advice.replace('`', '')}".strip()


def _parameter_view(op: PythonOp, parameter: Parameter, scope: Scope) -> MemberView:
    docs = member_docs(op, parameter)
    if parameter.former_names:
        former = "` or `".join(parameter.former_names)
        sentences = f"{docs.type_sentence} Passing it as `{former}` is deprecated."
        docs = docs._replace(type_sentence=sentences.lstrip())
    return MemberView(parameter.name, scope.type(parameter.type), docs)


def _attr_expression(parameter: Parameter, scope: Scope) -> str:
    if parameter.default_source in ("", "None"):
        return parameter.name
    return f"{scope.default(parameter)} if {parameter.name} is None else {parameter.name}"


def _runner(outputs: Sequence[Output]) -> str:
    if len(outputs) != 1:
        return "run_for_several" if outputs else "run_for_effect"
    return "run_for_list" if outputs[0].definition.is_list else "run"


def _may_be_empty(op: PythonOp) -> bool:
    """Return whether the op's only output, which is a list, can be empty."""
    op_def = op.resolved.op_def
    (output,) = op_def.outputs
    return not op_def.attrs[output.number_attr or output.type_list_attr].minimum
