"""The ops of a package, and the names at which they stand."""

from dataclasses import dataclass
from functools import cached_property

from apidefgen.diagnostics import did_you_mean, quoted
from apidefgen.errors import RunError
from apidefgen.model import Layer, Visibility
from apidefgen.resolve import ResolvedOp
from apidefgen.source import Place
from apidefgen.targets.python.signature import Signature, build_signature


@dataclass(frozen=True, slots=True)
class PythonName:
    """One function in the package."""

    path: tuple[str, ...]
    place: Place
    #: Whether this endpoint is deprecated in its own right, and not just through its op.
    is_deprecated: bool = False
    #: The first API version that leaves it out, or 0.
    removed_in: int = 0

    @property
    def module(self) -> tuple[str, ...]:
        return self.path[:-1]

    @property
    def function(self) -> str:
        return self.path[-1]

    def __str__(self) -> str:
        return ".".join(self.path)


@dataclass(frozen=True)
class PythonOp:
    resolved: ResolvedOp
    #: The canonical one first. None for an op that is skipped, or whose names have all expired.
    names: tuple[PythonName, ...]
    #: Those that the API version leaves out.
    expired_names: tuple[PythonName, ...]
    result_class: str

    @property
    def name(self) -> str:
        return self.resolved.name

    @property
    def is_hidden(self) -> bool:
        return self.resolved.visibility is Visibility.HIDDEN

    @property
    def is_skipped(self) -> bool:
        return self.resolved.visibility is Visibility.SKIP

    @cached_property
    def signature(self) -> Signature:
        return build_signature(self.resolved, self.result_class)

    @cached_property
    def deprecation(self) -> str | None:
        """Why the whole op is deprecated, perhaps "". None if it is not."""
        return self.resolved.deprecation_message or self.resolved.op_def.deprecation

    @property
    def is_wholly_deprecated(self) -> bool:
        return all(map(self.is_deprecated, self.names))

    def is_deprecated(self, name: PythonName) -> bool:
        return name.is_deprecated or self.deprecation is not None

    def replacement(self, name: PythonName) -> PythonName | None:
        """The endpoint to use instead of a deprecated one."""
        live = (other for other in self.names if not other.is_deprecated)
        return next(live, None) if name.is_deprecated else None

    def deprecation_advice(self, name: PythonName, package: str) -> str:
        """What to do about a deprecated name. It may be empty."""
        sentences = []
        if self.deprecation:
            reason = " ".join(self.deprecation.split())
            sentences.append(reason if reason.endswith((".", "!", "?")) else f"{reason}.")
        elif replacement := self.replacement(name):
            sentences.append(f"Use `{package}.{replacement}` instead.")
        if name.removed_in:
            sentences.append(f"API version {name.removed_in} leaves it out.")
        return " ".join(sentences)


@dataclass(frozen=True)
class PythonApi:
    package: str
    #: By graph name, in name order, skipped ops included.
    ops: dict[str, PythonOp]
    layers: tuple[Layer, ...]

    @cached_property
    def by_python_name(self) -> dict[str, PythonOp]:
        return {str(name): op for op in self.ops.values() for name in op.names}

    def find(self, name: str) -> PythonOp:
        """The op with this graph name, or at this Python name, with or without the package."""
        by_name = {op.names[0].function: op for op in self.ops.values() if op.names}
        by_name |= self.by_python_name | self.ops
        found = by_name.get(name) or by_name.get(name.removeprefix(f"{self.package}."))
        if found is None:
            suggestion = did_you_mean(name, [*self.ops, *self.by_python_name])
            raise RunError(f"no op or Python name {quoted(name)}", suggestion)
        return found

    def origin(self, layer: int | None) -> str:
        return "OpDef" if layer is None else self.layers[layer].name
