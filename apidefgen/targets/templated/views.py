"""What templates see: the neutral model in the target's spelling, and the functions made of it.

All in these classes is public, and `docs/targets.md` lists it. The sandbox keeps templates from
what has a leading underscore.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import jinja2.utils

from apidefgen.model import Group, Member
from apidefgen.source import Location
from apidefgen.targets.naming import FunctionName
from apidefgen.targets.neutral import ModelArg, ModelAttr, ModelOp


@dataclass(frozen=True)
class Input(ModelArg):
    """An input. The type table can tell it from an output."""


@dataclass(frozen=True)
class Output(ModelArg):
    """An output."""


@dataclass(frozen=True)
class Op(ModelOp):
    """An op that has at least one function."""

    #: The op's name as a start for the names of types, such as `AcmeBlend`. No other op has it.
    type_name: str
    _names: tuple[FunctionName, ...]

    @cached_property
    def functions(self) -> tuple["Function", ...]:
        """The canonical one first."""
        return tuple(Function(self, name) for name in self._names)

    @cached_property
    def required_attrs(self) -> tuple[ModelAttr, ...]:
        return tuple(attr for attr in self.attrs if not (attr.inferred or attr.has_default))

    @cached_property
    def optional_attrs(self) -> tuple[ModelAttr, ...]:
        return tuple(attr for attr in self.attrs if attr.has_default and not attr.inferred)

    @property
    def parameters(self) -> tuple[ModelArg | ModelAttr, ...]:
        return *self.inputs, *self.required_attrs, *self.optional_attrs

    def attr(self, graph_name: str) -> ModelAttr:
        return {attr.graph_name: attr for attr in self.attrs}[graph_name]

    def inputs_with(self, attr: ModelAttr) -> tuple[ModelArg, ...]:
        """The inputs that determine an attr."""
        return tuple(
            arg
            for arg in self.inputs
            if attr.graph_name in (arg.type_attr, arg.number_attr, arg.type_list_attr)
        )


@dataclass(frozen=True, eq=False)
class Function:
    """An op at one of its names."""

    op: Op
    _name: FunctionName

    @property
    def path(self) -> tuple[str, ...]:
        """The namespaces within the package, and then the name."""
        return self._name.path

    @property
    def namespace(self) -> tuple[str, ...]:
        return self.path[:-1]

    @property
    def name(self) -> str:
        return self.path[-1]

    @property
    def deprecated(self) -> bool:
        """Through its endpoint or through its op."""
        return self._name.is_deprecated or self.op.deprecation is not None

    @property
    def replacement(self) -> "Function | None":
        """The function to use instead of a deprecated one."""
        live = (other for other in self.op.functions if not other.deprecated)
        return next(live, None) if self.deprecated else None

    def __str__(self) -> str:
        return ".".join(self.path)


@dataclass(frozen=True)
class Namespace:
    #: Within the package. Empty for the package itself.
    path: tuple[str, ...]
    #: In name order.
    functions: tuple[Function, ...]

    @property
    def ops(self) -> tuple[Op, ...]:
        return tuple({function.op.name: function.op for function in self.functions}.values())

    def __call__(self, **values: object) -> jinja2.utils.Namespace:
        """Jinja's own `namespace(...)`, which the variable `namespace` would otherwise hide."""
        return jinja2.utils.Namespace(**values)


class LeftOut(NamedTuple):
    """An op that the manifest's `leave_out` keeps from having a function."""

    name: str
    reason: str


def location_of(function: Function) -> Location:
    """The endpoint or visibility that gives the function its name."""
    return function._name.location


def member_of(view: ModelArg | ModelAttr) -> Member:
    """What the resolved op calls an input, an output or an attr."""
    if isinstance(view, ModelAttr):
        return Member(Group.ATTR, view.graph_name)
    return Member(Group.OUTPUT if isinstance(view, Output) else Group.INPUT, view.graph_name)
