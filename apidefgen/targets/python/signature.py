"""An op's parameters and results, in Python."""

from dataclasses import dataclass

from apidefgen.model import ArgDef, AttrDef, AttrValue, Member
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

    @property
    def members(self) -> tuple[Parameter | Output, ...]:
        return *self.parameters, *self.outputs

    def format(self, head: str, *, width: int = LINE_WIDTH) -> str:
        """`head(parameters) -> result`, with a line for each parameter if it is too wide."""
        declarations = [*map(str, self.parameters), NAME_PARAMETER]
        return format_call(head, declarations, f" -> {self.returns}", width)

    def brief(self, head: str) -> str:
        """One line without types, as in `sum(input, axis, keep_dims=False, name=None)`."""
        declarations = (
            f"{each.name}={each.default_source}" if each.default else each.name
            for each in self.parameters
        )
        return f"{head}({', '.join([*declarations, 'name=None'])})"


def format_call(head: str, arguments: list[str], tail: str, width: int = LINE_WIDTH) -> str:
    line = f"{head}({', '.join(arguments)}){tail}"
    if len(line) < width:
        return line
    return "".join([f"{head}(\n", *(f"    {argument},\n" for argument in arguments), f"){tail}"])


def build_signature(op: ResolvedOp, result_class: str) -> Signature:
    inputs = {arg.name: arg for arg in op.op_def.inputs}
    inferred = op.op_def.inferred_attrs
    attrs = [_attr(op, attr) for name, attr in op.op_def.attrs.items() if name not in inferred]
    parameters = (
        *(_input(op, inputs[name]) for name in op.arg_order),
        *(attr for attr in attrs if not attr.default),
        *(attr for attr in attrs if attr.default),
    )
    outputs = tuple(_output(op, arg) for arg in op.op_def.outputs)
    if len(outputs) > 1:
        return Signature(parameters, outputs, result_class)
    return Signature(parameters, outputs, outputs[0].annotation if outputs else "Operation | None")


def _input(op: ResolvedOp, arg: ArgDef) -> Parameter:
    member = Member("in_arg", arg.name)
    annotation = "Sequence[TensorLike]" if arg.is_list else "TensorLike"
    return Parameter(names.parameter_name(op.name_of(member)), member, arg, annotation)


def _output(op: ResolvedOp, arg: ArgDef) -> Output:
    member = Member("out_arg", arg.name)
    return Output(names.identifier(op.name_of(member)), member, arg)


def _attr(op: ResolvedOp, attr: AttrDef) -> Parameter:
    member = Member("attr", attr.name)
    name = names.parameter_name(op.name_of(member))
    annotation = _ANNOTATIONS[attr.type.kind]
    if attr.type.kind == "string" and attr.allowed:
        choices = (item_literal(choice, "string") for choice in dict.fromkeys(attr.allowed))
        annotation = f"Literal[{', '.join(choices)}]"
    if attr.type.is_list:
        annotation = f"Sequence[{annotation}]"
    default = op.default_of(attr)
    if default is None:
        return Parameter(name, member, attr, annotation)
    return Parameter(name, member, attr, f"{annotation} | None", default, value_literal(default))
