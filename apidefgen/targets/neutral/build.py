"""Builds the neutral model from resolved ops."""

from collections.abc import Iterable

from apidefgen.model import (
    ArgDef,
    AttrDef,
    AttrValue,
    DType,
    Function,
    Group,
    Item,
    Member,
    Placeholder,
    Shape,
    Tensor,
)
from apidefgen.resolve import ResolvedOp
from apidefgen.schema import new_message
from apidefgen.targets.neutral.data import (
    Model,
    ModelArg,
    ModelAttr,
    ModelDeprecation,
    ModelEndpoint,
    ModelOp,
    ModelValue,
)


def build_model(ops: Iterable[ResolvedOp]) -> Model:
    return Model(format=1, ops=tuple(map(build_op, ops)))


def build_op(op: ResolvedOp) -> ModelOp:
    inputs = {arg.graph_name: arg for arg in _args(op, Group.INPUT)}
    inferred = op.op_def.inferred_attrs
    return ModelOp(
        name=op.name,
        visibility=op.visibility.value,
        endpoints=tuple(
            ModelEndpoint(each.name, each.is_deprecated, _version(each.deprecation_version))
            for each in op.endpoints
        ),
        summary=op.summary,
        description=op.description,
        deprecation=_deprecation(op),
        deprecation_version=_version(op.deprecation_version),
        is_stateful=op.op_def.is_stateful,
        inputs=tuple(inputs[name] for name in op.arg_order),
        attrs=tuple(_attr(op, attr, attr.name in inferred) for attr in op.op_def.attrs.values()),
        outputs=_args(op, Group.OUTPUT),
    )


def _version(deprecation_version: int) -> int | None:
    return deprecation_version if deprecation_version > 0 else None


def _deprecation(op: ResolvedOp) -> ModelDeprecation | None:
    if in_op_def := op.op_def.deprecation:
        message = op.deprecation_message or in_op_def.explanation
        return ModelDeprecation(message, in_op_def.version, op.op_def.is_removed)
    if op.deprecation_message:
        return ModelDeprecation(op.deprecation_message, graph_version=None, removed=False)
    return None


def _args(op: ResolvedOp, group: Group) -> tuple[ModelArg, ...]:
    return tuple(_arg(op, group, index, arg) for index, arg in enumerate(op.op_def.args(group)))


def _arg(op: ResolvedOp, group: Group, index: int, arg: ArgDef) -> ModelArg:
    member = Member(group, arg.name)
    if arg.dtype:
        allowed: tuple[Item, ...] = (arg.dtype,)
    else:
        allowed = op.op_def.attrs[arg.type_attr or arg.type_list_attr].allowed
    return ModelArg(
        name=op.name_of(member),
        graph_name=arg.name,
        index=index,
        description=_description(op, member),
        dtype=str(arg.dtype) if arg.dtype else None,
        type_attr=arg.type_attr or None,
        number_attr=arg.number_attr or None,
        type_list_attr=arg.type_list_attr or None,
        allowed=tuple(dict.fromkeys(map(str, allowed))),
        is_list=arg.is_list,
        is_ref=arg.is_ref,
    )


def _attr(op: ResolvedOp, attr: AttrDef, is_inferred: bool) -> ModelAttr:
    member = Member(Group.ATTR, attr.name)
    default = op.default_of(attr)
    return ModelAttr(
        name=op.name_of(member),
        graph_name=attr.name,
        description=_description(op, member),
        type=str(attr.type),
        kind=attr.type.kind.value,
        is_list=attr.type.is_list,
        inferred=is_inferred,
        has_default=default is not None,
        default=None if default is None else model_value(default),
        default_is_overridden=default != attr.default,
        allowed=tuple(dict.fromkeys(map(_item, attr.allowed))),
        minimum=attr.minimum,
    )


def _description(op: ResolvedOp, member: Member) -> str:
    text = op.description_of(member)
    # A leading `=` is not part of the text. It tells Python's docstrings not to state the type.
    return text[1:].lstrip() if text.startswith("=") else text


def model_value(value: AttrValue) -> ModelValue:
    """Return an attr's value as the neutral model has it."""
    return tuple(map(_item, value.items)) if value.is_list else _item(value.items[0])


def _item(item: Item) -> ModelValue:
    match item:
        case DType():
            return str(item)
        case bytes():
            try:
                return item.decode()
            except UnicodeDecodeError:
                return item
        case Shape():
            return item.dims
        case Tensor():
            return item.serialized
        case Function():
            function = new_message("NameAttrList").FromString(item.serialized)
            return item.serialized if function.attr else str(function.name)
    assert not isinstance(item, Placeholder), "a placeholder is rejected as a default"
    return item
