"""Builds the neutral model from resolved ops."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from apidefgen.model import (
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

_NAME_IN_BACKTICKS = re.compile(r"`(\w+)`")
_AS_WRITTEN: Mapping[str, str] = {}


def build_model(ops: Iterable[ResolvedOp]) -> Model:
    return Model(format=1, ops=tuple(ModelOp(**op_fields(op)) for op in ops))


def op_fields(
    op: ResolvedOp,
    spelling: Mapping[str, str] = _AS_WRITTEN,
    input_class: type[ModelArg] = ModelArg,
    output_class: type[ModelArg] = ModelArg,
) -> dict[str, Any]:
    """Return the fields of an op's `ModelOp`.

    `spelling` maps the names of inputs, attrs and outputs to those of a language, in docs too.
    """
    inputs = {arg.graph_name: arg for arg in _args(op, Group.INPUT, spelling, input_class)}
    inferred = op.op_def.inferred_attrs
    attrs = op.op_def.attrs.values()
    return {
        "name": op.name,
        "visibility": op.visibility.value,
        "endpoints": tuple(
            ModelEndpoint(each.name, each.is_deprecated, _version(each.deprecation_version))
            for each in op.endpoints
        ),
        "summary": _respelled(op.summary, spelling),
        "description": _respelled(op.description, spelling),
        "deprecation": _deprecation(op),
        "deprecation_version": _version(op.deprecation_version),
        "is_stateful": op.op_def.is_stateful,
        "inputs": tuple(inputs[name] for name in op.arg_order),
        "attrs": tuple(_attr(op, attr, attr.name in inferred, spelling) for attr in attrs),
        "outputs": tuple(_args(op, Group.OUTPUT, spelling, output_class)),
    }


def _version(deprecation_version: int) -> int | None:
    return deprecation_version if deprecation_version > 0 else None


def _deprecation(op: ResolvedOp) -> ModelDeprecation | None:
    if in_op_def := op.op_def.deprecation:
        message = op.deprecation_message or in_op_def.explanation
        return ModelDeprecation(message, in_op_def.version, op.op_def.is_removed)
    if op.deprecation_message:
        return ModelDeprecation(op.deprecation_message, graph_version=None, removed=False)
    return None


def _args(
    op: ResolvedOp, group: Group, spelling: Mapping[str, str], arg_class: type[ModelArg]
) -> Iterator[ModelArg]:
    for index, arg in enumerate(op.op_def.args(group)):
        member = Member(group, arg.name)
        name, attr_name = op.name_of(member), arg.type_attr or arg.type_list_attr
        allowed = (arg.dtype,) if arg.dtype else op.op_def.attrs[attr_name].allowed
        yield arg_class(
            name=spelling.get(name, name),
            graph_name=arg.name,
            index=index,
            description=_description(op, member, spelling),
            dtype=str(arg.dtype) if arg.dtype else None,
            type_attr=arg.type_attr or None,
            number_attr=arg.number_attr or None,
            type_list_attr=arg.type_list_attr or None,
            allowed=tuple(dict.fromkeys(map(str, allowed))),
            is_list=arg.is_list,
            is_ref=arg.is_ref,
        )


def _attr(
    op: ResolvedOp, attr: AttrDef, is_inferred: bool, spelling: Mapping[str, str]
) -> ModelAttr:
    member = Member(Group.ATTR, attr.name)
    name, default = op.name_of(member), op.default_of(attr)
    return ModelAttr(
        name=spelling.get(name, name),
        graph_name=attr.name,
        description=_description(op, member, spelling),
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


def _description(op: ResolvedOp, member: Member, spelling: Mapping[str, str]) -> str:
    text = _respelled(op.description_of(member), spelling)
    # A leading `=` is not part of the text. It tells Python's docstrings not to state the type.
    return text[1:].lstrip() if text.startswith("=") else text


def _respelled(text: str, spelling: Mapping[str, str]) -> str:
    if "`" not in text:
        return text
    return _NAME_IN_BACKTICKS.sub(lambda name: f"`{spelling.get(name[1], name[1])}`", text)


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
