"""Gives each op its Python function: the names, the parameters and their types."""

from collections.abc import Mapping
from functools import partial

from apidefgen.config.settings import Settings
from apidefgen.model import ArgDef, AttrDef, AttrKind, AttrValue, Group, Member, Visibility
from apidefgen.resolve import ResolvedOp
from apidefgen.targets.api import Output, Parameter, Passing, Signature, Symbol
from apidefgen.targets.literals import item_literal, value_literal
from apidefgen.targets.naming import FunctionName, OpNames, name_op, type_names
from apidefgen.targets.python import names

_ATTR_TYPES = {
    AttrKind.STRING: "str | bytes",
    AttrKind.INT: "int",
    AttrKind.FLOAT: "float",
    AttrKind.BOOL: "bool",
    AttrKind.TYPE: "DTypeLike",
    AttrKind.SHAPE: "ShapeLike",
    AttrKind.TENSOR: "TensorValue",
    AttrKind.FUNC: "FunctionLike",
}


def op_symbols(
    ops: Mapping[str, ResolvedOp], settings: Settings, earlier: Mapping[str, Symbol]
) -> dict[str, Symbol]:
    """Return the function of every op. Those of `earlier` are reused if their op is the same."""
    symbols = {}
    for name, result_class in type_names(ops, "Result").items():
        op, known = ops[name], earlier.get(name)
        is_same = known and known.resolved is op and known.type_name in ("", result_class)
        symbols[name] = known if known and is_same else _symbol(op, result_class, settings)
    return symbols


def naming_settings(settings: Settings) -> object:
    """Return the settings on which the result of `op_symbols` depends."""
    stubs = settings.stubs
    keywords = stubs.keyword_only, stubs.keyword_aliases
    return settings.api_version, settings.prefixes, stubs.raw_ops, keywords


def op_names(op: ResolvedOp, settings: Settings) -> OpNames:
    """Return the Python names of an op."""
    spell = partial(names.endpoint_path, prefixes=settings.prefixes)
    return name_op(op, spell, names.hidden_path, settings.api_version)


def _symbol(op: ResolvedOp, result_class: str, settings: Settings) -> Symbol:
    live, expired = op_names(op, settings)
    raw_name = None
    if settings.stubs.raw_ops and op.visibility is not Visibility.SKIP:
        path = names.RAW_MODULE, names.graph_identifier(op.name)
        raw_name = FunctionName(path, op.op_def.location)
    return Symbol(
        live,
        _signature(op, result_class, settings),
        deprecation=op.deprecation,
        resolved=op,
        is_hidden=op.visibility is Visibility.HIDDEN,
        expired_names=expired,
        raw_name=raw_name,
    )


def _signature(op: ResolvedOp, result_class: str, settings: Settings) -> Signature:
    """Build a signature that has the inputs, the required attrs, the optional ones and `name`."""
    optional = Passing.BY_NAME if settings.stubs.keyword_only is True else Passing.EITHER
    aliases = settings.stubs.keyword_aliases.get(op.name, {})
    parameters = []
    for member, definition, default in op.parameters:
        name = names.parameter_name(op.name_of(member))
        parameters.append(
            Parameter(
                name,
                optional if default else Passing.EITHER,
                value_literal(default) if default else "",
                parameter_type(definition, default),
                member,
                definition,
                tuple([former for former, current in aliases.items() if current == name]),
            )
        )
    outputs = []
    for arg in op.op_def.outputs:
        member = Member(Group.OUTPUT, arg.name)
        outputs.append(Output(names.identifier(op.name_of(member)), member, arg, output_type(arg)))
    return function_signature(parameters, outputs, result_class, optional)


def function_signature(
    parameters: list[Parameter], outputs: list[Output], result_class: str, optional: Passing
) -> Signature:
    """Add the final `name` and the return type to the parameters and results of an op."""
    node_name = Parameter("name", optional, "None", "str | None", is_node_name=True)
    if len(outputs) > 1:
        return Signature((*parameters, node_name), tuple(outputs), result_class, result_class)
    returns = outputs[0].annotation if outputs else "Operation | None"
    return Signature((*parameters, node_name), tuple(outputs), returns=returns)


def parameter_type(definition: ArgDef | AttrDef, default: AttrValue | None) -> str:
    """Return the annotation of an input or attr. One that has a default also accepts None."""
    if isinstance(definition, ArgDef):
        return "Sequence[TensorLike]" if definition.is_list else "TensorLike"
    annotation = _ATTR_TYPES[definition.type.kind]
    if definition.allowed and definition.type.kind is AttrKind.STRING:
        annotation = f"Literal[{', '.join(map(item_literal, dict.fromkeys(definition.allowed)))}]"
    if definition.type.is_list:
        annotation = f"Sequence[{annotation}]"
    return f"{annotation} | None" if default else annotation


def output_type(arg: ArgDef) -> str:
    """Return the annotation of an output."""
    return "list[Tensor]" if arg.is_list else "Tensor"
