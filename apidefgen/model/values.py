"""The types of attrs, and the values that they take."""

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from apidefgen.model.words import Word

_FLOAT_NAMES = {"DT_FLOAT": "float32", "DT_DOUBLE": "float64", "DT_HALF": "float16"}


class AttrKind(Word):
    """The type of an attr's value, or of each item if the attr is a list."""

    STRING = "string"
    INT = "int"
    FLOAT = "float"
    BOOL = "bool"
    TYPE = "type"
    SHAPE = "shape"
    TENSOR = "tensor"
    FUNC = "func"


class AttrType(NamedTuple):
    """An attr's type, such as `int` or `list(string)`."""

    kind: AttrKind
    is_list: bool = False

    def __str__(self) -> str:
        return f"list({self.kind})" if self.is_list else str(self.kind)


class DType(str):
    """A `DataType`: its name, such as `DT_FLOAT`, or its number if our schema lacks the name.

    It is not an enum, because a newer TensorFlow has more of them.
    """

    __slots__ = ()

    @property
    def number(self) -> int | None:
        """Return the enum number if our schema has no name for this dtype, and otherwise None."""
        return None if self.isidentifier() else int(self)

    @property
    def name(self) -> str:
        """Return the name that NumPy and `tf.as_dtype` use, such as `float32`."""
        if self.number is not None:
            return f"dtype {self}"
        return _FLOAT_NAMES.get(self) or self.removeprefix("DT_").lower()

    @property
    def is_ref(self) -> bool:
        return self.endswith("_REF")


@dataclass(frozen=True)
class Shape:
    """The value of a `shape` attr."""

    #: The sizes, with -1 for an unknown one. None is an unknown rank.
    dims: tuple[int, ...] | None
    #: The dimensions' labels. TensorFlow ignores them, but `resolve` prints them.
    labels: tuple[str, ...] = field(default=(), compare=False, repr=False)


@dataclass(frozen=True)
class Tensor:
    """The value of a `tensor` attr."""

    #: A serialized `TensorProto`.
    serialized: bytes


@dataclass(frozen=True)
class Function:
    """The value of a `func` attr."""

    #: A serialized `NameAttrList`.
    serialized: bytes


@dataclass(frozen=True)
class Placeholder:
    """The name of an attr of the enclosing function. It has a value only in a function's body."""

    name: str


#: One value, or one item of a list. A string is bytes, since it need not be UTF-8.
Item: TypeAlias = bytes | int | float | bool | DType | Shape | Tensor | Function | Placeholder

_KINDS: dict[type, AttrKind] = {
    bytes: AttrKind.STRING,
    int: AttrKind.INT,
    float: AttrKind.FLOAT,
    bool: AttrKind.BOOL,
    DType: AttrKind.TYPE,
    Shape: AttrKind.SHAPE,
    Tensor: AttrKind.TENSOR,
    Function: AttrKind.FUNC,
}


def kind_of(item: Item) -> AttrKind | None:
    """Return the kind of attr that can hold the item, or None for a placeholder."""
    return _KINDS.get(type(item))


@dataclass(frozen=True, eq=False)
class AttrValue:
    """The value of an attr, such as its default. Two are equal when they mean the same."""

    #: Exactly one, unless it is a list.
    items: tuple[Item, ...]
    is_list: bool = False
    #: Whether it was written with nothing in it, which TensorFlow reads as an empty list.
    is_blank: bool = field(default=False, repr=False)

    def __eq__(self, other: object) -> bool:
        # Compared by `repr`, so that 0.0 differs from -0.0, and NaN equals itself.
        return self is other or (isinstance(other, AttrValue) and repr(self) == repr(other))

    def __hash__(self) -> int:
        return hash(repr(self))
