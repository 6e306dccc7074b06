"""Python types as data, so that each module can write them with its own names."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from apidefgen.model import ArgDef, AttrDef, AttrKind
from apidefgen.targets.literals import item_literal


class Named(NamedTuple):
    """A class or an alias, such as `int` or `TensorLike`."""

    name: str


class Container(NamedTuple):
    """A generic type and the type of its items, such as `Sequence[int]`."""

    name: str
    item: "PythonType"


class Choices(NamedTuple):
    """A `Literal` of some strings."""

    values: tuple[bytes, ...]


class Either(NamedTuple):
    """A union."""

    options: "tuple[PythonType, ...]"


PythonType: TypeAlias = Named | Container | Choices | Either

_NONE = Named("None")
#: The type of the `name` that every function takes.
NODE_NAME = Either((Named("str"), _NONE))
#: What an op with no outputs returns.
NO_RESULT = Either((Named("Operation"), _NONE))

_INPUT, _OUTPUT = Named("TensorLike"), Named("Tensor")
_INPUT_LIST, _OUTPUT_LIST = Container("Sequence", _INPUT), Container("list", _OUTPUT)
_ATTR_ITEMS: dict[AttrKind, PythonType] = {
    AttrKind.STRING: Either((Named("str"), Named("bytes"))),
    AttrKind.INT: Named("int"),
    AttrKind.FLOAT: Named("float"),
    AttrKind.BOOL: Named("bool"),
    AttrKind.TYPE: Named("DTypeLike"),
    AttrKind.SHAPE: Named("ShapeLike"),
    AttrKind.TENSOR: Named("TensorValue"),
    AttrKind.FUNC: Named("FunctionLike"),
}


def input_type(arg: ArgDef) -> PythonType:
    return _INPUT_LIST if arg.is_list else _INPUT


def output_type(arg: ArgDef) -> PythonType:
    return _OUTPUT_LIST if arg.is_list else _OUTPUT


def attr_type(attr: AttrDef, *, is_optional: bool) -> PythonType:
    """Return the type of an attr's parameter. An optional one also accepts None."""
    found = _ATTR_ITEMS[attr.type.kind]
    if attr.allowed and attr.type.kind is AttrKind.STRING:
        distinct = dict.fromkeys(attr.allowed)
        found = Choices(tuple(value for value in distinct if isinstance(value, bytes)))
    if attr.type.is_list:
        found = Container("Sequence", found)
    return Either((found, _NONE)) if is_optional else found


def spell_type(python_type: PythonType, spell_name: Callable[[str], str]) -> str:
    """Return the type as source code. `spell_name` gives the text for each name in it."""
    match python_type:
        case Named(name):
            return spell_name(name)
        case Container(name, item):
            return f"{spell_name(name)}[{spell_type(item, spell_name)}]"
        case Choices(values):
            return f"{spell_name('Literal')}[{', '.join(map(item_literal, values))}]"
        case Either(options):
            return " | ".join(spell_type(option, spell_name) for option in options)


@lru_cache(maxsize=1024)
def type_text(python_type: PythonType) -> str:
    """Return the type as source code with its usual names, for docs and messages."""
    return spell_type(python_type, str)
