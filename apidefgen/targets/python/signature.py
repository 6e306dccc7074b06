"""An op's parameters and results, in Python."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from apidefgen.model import ArgDef, AttrDef, AttrKind, AttrValue, Group, Member
from apidefgen.resolve import ResolvedOp
from apidefgen.targets.python import names
from apidefgen.targets.python.literals import item_literal, value_literal

LINE_WIDTH = 88
NAME_PARAMETER = "name: str | None = None"

_ANNOTATIONS = {
    "string": "str | bytes",
    "int": "int",
    "float": "float",
    "bool": "bool",
    "type": "DTypeLike",
    "shape": "ShapeLike",
    "tensor": "TensorValue",
    "func": "FunctionLike",
}


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    member: Member
    definition: ArgDef | AttrDef
    annotation: str
    default: AttrValue | None = None
    #: The default as Python source. Empty for a required parameter.
    default_source: str = ""
    is_keyword_only: bool = False
    #: Keywords that it used to have, and still answers to with a warning.
    former_names: tuple[str, ...] = ()

    def __str__(self) -> str:
        declaration = f"{self.name}: {self.annotation}"
        return f"{declaration} = {self.default_source}" if self.default else declaration


@dataclass(frozen=True, slots=True)
class Output:
    name: str
    member: Member
    definition: ArgDef

    @property
    def annotation(self) -> str:
        return "list[Tensor]" if self.definition.is_list else "Tensor"


@dataclass(frozen=True, slots=True)
class Signature:
    #: Without the final `name`, which every function has.
    parameters: tuple[Parameter, ...]
    outputs: tuple[Output, ...]
    #: The return annotation: with several outputs, the name of their named tuple.
    returns: str
    #: Whether the optional parameters and `name` are keyword-only.
    has_keyword_only_options: bool = False

    def with_star(self, declarations: list[str]) -> list[str]:
        """The declarations of the parameters and `name`, with a `*` where one belongs."""
        if not self.has_keyword_only_options:
            return declarations
        positional = sum(not each.is_keyword_only for each in self.parameters)
        return [*declarations[:positional], "*", *declarations[positional:]]

    @property
    def members(self) -> tuple[Parameter | Output, ...]:
        return *self.parameters, *self.outputs

    def format(self, head: str, *, width: int = LINE_WIDTH) -> str:
        """`head(parameters) -> result`, with a line for each parameter if it is too wide."""
        declarations = self.with_star([*map(str, self.parameters), NAME_PARAMETER])
        return format_call(head, declarations, f" -> {self.returns}", width)

    def brief(self, head: str) -> str:
        """One line without types, as in `sum(input, axis, keep_dims=False, name=None)`."""
        declarations = (
            f"{each.name}={each.default_source}" if each.default else each.name
            for each in self.parameters
        )
        return f"{head}({', '.join(self.with_star([*declarations, 'name=None']))})"


def format_call(head: str, arguments: list[str], tail: str, width: int = LINE_WIDTH) -> str:
    line = f"{head}({', '.join(arguments)}){tail}"
    if len(line) < width:
        return line
    return "".join([f"{head}(\n", *(f"    {argument},\n" for argument in arguments), f"){tail}"])


def build_signature(
    op: ResolvedOp, result_class: str, keyword_only: bool, aliases: Mapping[str, str]
) -> Signature:
    """The inputs, then the required attrs, then the optional ones."""
    inputs = {arg.name: arg for arg in op.op_def.inputs}
    inferred = op.op_def.inferred_attrs
    attrs = [_attr(op, attr) for name, attr in op.op_def.attrs.items() if name not in inferred]
    optional = [attr for attr in attrs if attr.default]
    parameters = (
        *(_input(op, inputs[name]) for name in op.arg_order),
        *(attr for attr in attrs if not attr.default),
        *(replace(attr, is_keyword_only=True) if keyword_only else attr for attr in optional),
    )
    if aliases:
        parameters = tuple(_with_former_names(each, aliases) for each in parameters)
    outputs = tuple(_output(op, arg) for arg in op.op_def.outputs)
    if len(outputs) > 1:
        returns = result_class
    else:
        returns = outputs[0].annotation if outputs else "Operation | None"
    return Signature(parameters, outputs, returns, keyword_only)


def _with_former_names(parameter: Parameter, aliases: Mapping[str, str]) -> Parameter:
    former = tuple(old for old, new in aliases.items() if new == parameter.name)
    return replace(parameter, former_names=former)


def _input(op: ResolvedOp, arg: ArgDef) -> Parameter:
    member = Member(Group.INPUT, arg.name)
    annotation = "Sequence[TensorLike]" if arg.is_list else "TensorLike"
    return Parameter(names.parameter_name(op.name_of(member)), member, arg, annotation)


def _output(op: ResolvedOp, arg: ArgDef) -> Output:
    member = Member(Group.OUTPUT, arg.name)
    return Output(names.identifier(op.name_of(member)), member, arg)


def _attr(op: ResolvedOp, attr: AttrDef) -> Parameter:
    member = Member(Group.ATTR, attr.name)
    name = names.parameter_name(op.name_of(member))
    annotation = _ANNOTATIONS[attr.type.kind]
    if attr.type.kind is AttrKind.STRING and attr.allowed:
        choices = (item_literal(choice) for choice in dict.fromkeys(attr.allowed))
        annotation = f"Literal[{', '.join(choices)}]"
    if attr.type.is_list:
        annotation = f"Sequence[{annotation}]"
    default = op.default_of(attr)
    if default is None:
        return Parameter(name, member, attr, annotation)
    return Parameter(name, member, attr, f"{annotation} | None", default, value_literal(default))
