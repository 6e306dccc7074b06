"""What templates see: the neutral model in the target's spelling, and the functions made of it.

Everything in these classes is public, and `docs/targets.md` lists it. The exception is a name with
a leading underscore, which the sandbox hides from templates.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import jinja2.utils

from apidefgen.targets.naming import FunctionName
from apidefgen.targets.neutral import ModelArg, ModelAttr, ModelOp


@dataclass(frozen=True)
class Input(ModelArg):
    """An op's input. It has a class of its own, so that the filter `type` can recognize it."""


@dataclass(frozen=True)
class Output(ModelArg):
    """An op's output."""


@dataclass(frozen=True)
class Op(ModelOp):
    """An op that has at least one function."""

    #: A unique prefix for the names of the op's types, such as `AcmeBlend`.
    type_name: str
    #: The name of each function, and the last part of its endpoint as it is written.
    _names: tuple[tuple[FunctionName, str], ...]

    @cached_property
    def functions(self) -> tuple["Function", ...]:
        """Return one function for each of the op's names, with the canonical one first."""
        return tuple(Function(self, name, written) for name, written in self._names)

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
        """Return the inputs whose dtypes or lengths determine the attr."""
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
    #: The last part of the endpoint, with no style or escape applied, such as `BlockLSTM`.
    written_name: str

    @property
    def path(self) -> tuple[str, ...]:
        """Return the namespaces within the package, followed by the name."""
        return self._name.path

    @property
    def namespace(self) -> tuple[str, ...]:
        return self.path[:-1]

    @property
    def name(self) -> str:
        return self.path[-1]

    @property
    def hidden(self) -> bool:
        return self.op.visibility == "HIDDEN"

    @property
    def deprecated(self) -> bool:
        """Return whether the endpoint or the whole op is deprecated."""
        return self._name.is_deprecated or self.op.deprecation is not None

    @property
    def replacement(self) -> "Function | None":
        """Return the function to use instead, if this one is deprecated and another is not."""
        live = (other for other in self.op.functions if not other.deprecated)
        return next(live, None) if self.deprecated else None

    def __str__(self) -> str:
        return ".".join(self.path)


@dataclass(frozen=True)
class Namespace:
    """A namespace, and the functions that are directly in it."""

    #: Within the package. Empty for the package itself.
    path: tuple[str, ...]
    #: In name order.
    functions: tuple[Function, ...]

    @property
    def ops(self) -> tuple[Op, ...]:
        return tuple({function.op.name: function.op for function in self.functions}.values())

    def __call__(self, **values: object) -> jinja2.utils.Namespace:
        """Call Jinja's own `namespace(...)`, which the template variable `namespace` hides."""
        return jinja2.utils.Namespace(**values)


class LeftOut(NamedTuple):
    """An op that has no function because it matches the manifest's `leave_out`."""

    name: str
    reason: str


@dataclass(frozen=True, eq=False)
class Package:
    """The variables that every template of a target has."""

    name: str
    #: The ops that have a function, by graph name, in name order.
    ops: Mapping[str, Op]
    left_out: tuple[LeftOut, ...]

    @cached_property
    def functions(self) -> dict[tuple[str, ...], Function]:
        """Return every function, by its path."""
        return {each.path: each for op in self.ops.values() for each in op.functions}

    @cached_property
    def namespaces(self) -> tuple[Namespace, ...]:
        """Return the namespaces that have a function, in name order."""
        functions = sorted(self.functions.values(), key=lambda each: (each.namespace, each.name))
        grouped = groupby(functions, lambda each: each.namespace)
        return tuple(Namespace(path, tuple(own)) for path, own in grouped)
