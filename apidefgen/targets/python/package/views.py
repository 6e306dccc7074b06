"""The data that the Python templates get. Users' templates depend on these names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from apidefgen.model import Group
from apidefgen.targets.api import Api, Output, Parameter, Passing, Symbol
from apidefgen.targets.docs import MemberDocs, member_docs, op_docs
from apidefgen.targets.kernel_docs import kernel_sentence
from apidefgen.targets.literals import string_literal
from apidefgen.targets.naming import FunctionName
from apidefgen.targets.python.package.declarations import Declaration
from apidefgen.targets.python.package.scope import Scope
from apidefgen.targets.python.spelling import LINE_WIDTH


@dataclass(slots=True)
class MemberView:
    """A parameter or an output."""

    name: str
    annotation: str
    _symbol: Symbol
    _member: Parameter | Output

    @property
    def docs(self) -> MemberDocs:
        """Return its type sentence and description. The named tuples of results show neither."""
        docs, member = member_docs(self._symbol, self._member), self._member
        if isinstance(member, Parameter) and member.former_names:
            former = "` or `".join(member.former_names)
            sentences = f"{docs.type_sentence} Passing it as `{former}` is deprecated."
            return docs._replace(type_sentence=sentences.lstrip())
        return docs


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


class Function(NamedTuple):
    """Everything that a generated function is made from. Templates get its `function_view`."""

    api: Api
    symbol: Symbol
    name: FunctionName
    scope: Scope

    @property
    def is_raw(self) -> bool:
        """Return whether it is in `raw_ops`, whose functions are keyword-only."""
        return self.name is self.symbol.raw_name

    @property
    def is_deprecated(self) -> bool:
        """Return whether calling it warns. A function in `raw_ops` never does."""
        return self.symbol.is_deprecated(self.name) and not self.is_raw

    @property
    def advice(self) -> str:
        """Return what to use instead, if it is deprecated or its op is removed."""
        if self.is_deprecated or self.symbol.is_removed:
            return self.api.deprecation_advice(self.symbol, self.name)
        return ""

    @property
    def declaration(self) -> Declaration:
        signature = self.symbol.signature
        assert signature
        if self.is_raw:
            parameters = [each._replace(passing=Passing.BY_NAME) for each in signature.parameters]
            signature = signature._replace(parameters=tuple(parameters))
        warns = self.api.keyword_only == "warn" and not self.is_raw
        return Declaration(self.api.spell(self.name), signature, self.scope, warns)


@dataclass(frozen=True)
class ModuleView:
    """One generated module."""

    #: With the package, such as `tfops.linalg`.
    name: str
    summary: str
    #: The dots that lead to the package in a relative import.
    root: str
    imports: Mapping[str, list[str]]
    submodules: Sequence[str]
    #: The source of each function, as the macro `define` of `function.py.jinja` writes it.
    definitions: Sequence[str]
    libraries: Sequence[str]
    #: The names for `__all__`.
    exports: list[str]
    _functions: Sequence[Function]

    @property
    def functions(self) -> list[FunctionView]:
        """Return the functions that `definitions` are made from. Those are faster to use."""
        return list(map(function_view, self._functions))


def function_view(function: Function) -> FunctionView:
    """Return what the templates need to write a function."""
    api, symbol, name, scope = function
    op_def, declaration, advice = symbol.op.op_def, function.declaration, function.advice
    warning = _warning(declaration.full_name, symbol, advice) if function.is_deprecated else ""
    decorators = declaration.decorators()
    inputs = {arg.name: "" for arg in op_def.inputs}  # The runtime needs the OpDef's order.
    attrs, parameters = {}, []
    for parameter in symbol.parameters:
        if parameter.member is None:
            continue
        parameters.append(_member_view(symbol, parameter, scope))
        if parameter.member.group is Group.INPUT:
            inputs[parameter.member.name] = parameter.name
        else:
            attrs[parameter.member.name] = _attr_expression(parameter, scope)
    runner = _runner(symbol.outputs)
    docs = op_docs(symbol)
    return FunctionView(
        name=name.function,
        op_name=op_def.name,
        overloads=declaration.overloads(warning) if decorators else "",
        declaration=decorators + declaration.definition(),
        summary=docs.summary,
        description=docs.description,
        deprecation=warning,
        deprecation_advice=advice,
        is_removed=op_def.is_removed,
        aliases=[
            api.spell(each) for each in symbol.names if not (each is name or each.is_deprecated)
        ],
        needs_graph=op_def.needs_graph,
        kernels=kernel_sentence(symbol),
        parameters=parameters,
        outputs=[_member_view(symbol, each, scope) for each in symbol.outputs],
        may_return_operation=runner == "run_for_list" and _may_return_operation(symbol),
        inputs=inputs,
        attrs=attrs,
        runner=runner,
        result_class=scope.spell(symbol.type_name),
    )


def result_view(symbol: Symbol, scope: Scope) -> ResultView:
    """Return what the templates need to write the named tuple of an op's results."""
    fields = [_member_view(symbol, each, scope) for each in symbol.outputs]
    return ResultView(symbol.type_name, symbol.op.name, fields)


def _warning(full_name: str, symbol: Symbol, advice: str) -> str:
    state = "runs an op that TensorFlow has removed" if symbol.is_removed else "is deprecated"
    return f"{full_name} {state}. {advice.replace('`', '')}".strip()


def _member_view(symbol: Symbol, member: Parameter | Output, scope: Scope) -> MemberView:
    return MemberView(member.name, scope.spell(member.annotation), symbol, member)


def _attr_expression(parameter: Parameter, scope: Scope) -> str:
    if parameter.default in ("", "None"):
        return parameter.name
    return f"{scope.spell(parameter.default)} if {parameter.name} is None else {parameter.name}"


def _runner(outputs: Sequence[Output]) -> str:
    if len(outputs) != 1:
        return "run_for_several" if outputs else "run_for_effect"
    return "run_for_list" if outputs[0].definition.is_list else "run"


def _may_return_operation(symbol: Symbol) -> bool:
    """Return whether the op is stateful, and its only output, which is a list, can be empty."""
    op_def = symbol.op.op_def
    (output,) = op_def.outputs
    length = op_def.attrs[output.number_attr or output.type_list_attr]
    return op_def.is_stateful and not length.minimum
