"""The parameters and results of an op's Python function."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from apidefgen.model import ArgDef, AttrDef, AttrValue, Group, Member
from apidefgen.resolve import ResolvedOp
from apidefgen.targets.literals import value_literal
from apidefgen.targets.python import annotations, names
from apidefgen.targets.python.annotations import PythonType, type_text

LINE_WIDTH = 88
NAME_PARAMETER = f"name: {type_text(annotations.NODE_NAME)} = None"


class Parameter(NamedTuple):
    """An input or attr that the function takes."""

    name: str
    member: Member
    definition: ArgDef | AttrDef
    type: PythonType
    default: AttrValue | None = None
    #: The default as Python source. Empty for a required parameter.
    default_source: str = ""
    is_keyword_only: bool = False
    #: Its former keywords, which still work, with a warning.
    former_names: tuple[str, ...] = ()

    @property
    def annotation(self) -> str:
        return type_text(self.type)

    def __str__(self) -> str:
        declaration = f"{self.name}: {self.annotation}"
        return f"{declaration} = {self.default_source}" if self.default else declaration


class Output(NamedTuple):
    """An output that the function returns."""

    name: str
    member: Member
    definition: ArgDef
    type: PythonType

    @property
    def annotation(self) -> str:
        return type_text(self.type)


@dataclass(frozen=True, slots=True)
class Signature:
    """What an op's function takes and returns."""

    #: Without the final `name`, which every function has.
    parameters: tuple[Parameter, ...]
    outputs: tuple[Output, ...]
    #: With several outputs, their named tuple.
    return_type: PythonType
    #: Whether the optional parameters and `name` are keyword-only.
    has_keyword_only_options: bool = False
    #: Whether passing the optional parameters and `name` by position works, with a warning.
    warns_on_positional: bool = False

    @property
    def returns(self) -> str:
        return type_text(self.return_type)

    @property
    def required_count(self) -> int:
        return sum(each.default is None for each in self.parameters)

    def with_star(self, declarations: list[str]) -> list[str]:
        """Insert a `*` before the declarations of the keyword-only parameters, if there are any."""
        return self.as_recommended(declarations) if self.has_keyword_only_options else declarations

    def as_recommended(self, declarations: list[str]) -> list[str]:
        """Insert a `*` before the declarations that callers must or should pass by keyword."""
        if not (self.has_keyword_only_options or self.warns_on_positional):
            return declarations
        return [*declarations[: self.required_count], "*", *declarations[self.required_count :]]

    @property
    def members(self) -> tuple[Parameter | Output, ...]:
        return *self.parameters, *self.outputs

    def format(self, head: str, *, width: int = LINE_WIDTH) -> str:
        """Return `head(parameters) -> result`, with a line for each parameter if it is too wide."""
        declarations = self.as_recommended([*map(str, self.parameters), NAME_PARAMETER])
        return format_call(head, declarations, f" -> {self.returns}", width)


def format_call(head: str, arguments: list[str], tail: str, width: int = LINE_WIDTH) -> str:
    """Return `head(arguments)tail`, with a line for each argument if it is too wide."""
    line = f"{head}({', '.join(arguments)}){tail}"
    if len(line) < width:
        return line
    lines = "".join([f"    {argument},\n" for argument in arguments])
    return f"{head}(\n{lines}){tail}"


def build_signature(
    op: ResolvedOp,
    result_class: str,
    aliases: Mapping[str, str],
    *,
    keyword_only: bool,
    warns_on_positional: bool,
) -> Signature:
    """Build a signature that has the inputs, then the required attrs, then the optional ones."""
    op_def = op.op_def
    inputs = {arg.name: arg for arg in op_def.inputs}
    inferred = op_def.inferred_attrs
    parameters = [_input(op, inputs[name]) for name in op.arg_order]
    parameters += [
        _attr(op, attr, keyword_only) for name, attr in op_def.attrs.items() if name not in inferred
    ]
    parameters.sort(key=lambda parameter: parameter.default is not None)
    if aliases:
        parameters = [_with_former_names(each, aliases) for each in parameters]
    outputs = tuple([_output(op, arg) for arg in op_def.outputs])
    if len(outputs) > 1:
        return_type: PythonType = annotations.Named(result_class)
    else:
        return_type = outputs[0].type if outputs else annotations.NO_RESULT
    return Signature(tuple(parameters), outputs, return_type, keyword_only, warns_on_positional)


def _with_former_names(parameter: Parameter, aliases: Mapping[str, str]) -> Parameter:
    former = tuple(old for old, new in aliases.items() if new == parameter.name)
    return parameter._replace(former_names=former)


def _input(op: ResolvedOp, arg: ArgDef) -> Parameter:
    member = Member(Group.INPUT, arg.name)
    name = names.parameter_name(op.name_of(member))
    return Parameter(name, member, arg, annotations.input_type(arg))


def _output(op: ResolvedOp, arg: ArgDef) -> Output:
    member = Member(Group.OUTPUT, arg.name)
    return Output(names.identifier(op.name_of(member)), member, arg, annotations.output_type(arg))


def _attr(op: ResolvedOp, attr: AttrDef, keyword_only: bool) -> Parameter:
    member = Member(Group.ATTR, attr.name)
    name = names.parameter_name(op.name_of(member))
    default = op.default_of(attr)
    python_type = annotations.attr_type(attr, is_optional=default is not None)
    if default is None:
        return Parameter(name, member, attr, python_type)
    return Parameter(name, member, attr, python_type, default, value_literal(default), keyword_only)
