"""The ops of a Python package, with their function names."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

from apidefgen.diagnostics import did_you_mean, quoted
from apidefgen.errors import RunError
from apidefgen.load.inputs import Layer
from apidefgen.model import Visibility
from apidefgen.resolve import ResolvedOp
from apidefgen.targets.deprecation import deprecation_advice
from apidefgen.targets.naming import FunctionName
from apidefgen.targets.python.signature import Signature, build_signature


@dataclass(frozen=True)
class ApiOptions:
    """The settings that affect the package's API."""

    package: str = "tfops"
    api_version: int | None = None
    prefixes: Mapping[str, str] = field(default_factory=dict)
    raw_ops: bool = False
    #: Whether the package has `load_libraries`.
    has_libraries: bool = False
    keyword_only: bool = False
    #: Whether `stubs.keyword_only` is `warn`. `keyword_only` is then false.
    warns_on_positional: bool = False
    #: By graph name: each former keyword, and the current name of its parameter.
    keyword_aliases: Mapping[str, Mapping[str, str]] = field(default_factory=dict)


PythonName: TypeAlias = FunctionName


@dataclass(frozen=True, eq=False)
class PythonOp:
    """An op with its Python names and signature."""

    resolved: ResolvedOp
    #: The canonical one is first. Empty if the op is skipped, or if all its names have expired.
    names: tuple[PythonName, ...]
    #: The names that the API version leaves out.
    expired_names: tuple[PythonName, ...]
    #: The named tuple that it returns, if it has several outputs.
    result_class: str
    options: ApiOptions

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
        aliases = self.options.keyword_aliases.get(self.name, {})
        return build_signature(
            self.resolved,
            self.result_class,
            aliases,
            keyword_only=self.options.keyword_only,
            warns_on_positional=self.options.warns_on_positional,
        )

    @property
    def is_removed(self) -> bool:
        """Return whether TensorFlow no longer runs the op. Such an op is deprecated too."""
        return self.resolved.op_def.is_removed

    @property
    def status(self) -> str:
        """Return "removed" or "deprecated", as a label for the op's deprecated names."""
        return "removed" if self.is_removed else "deprecated"

    @cached_property
    def deprecation(self) -> str | None:
        """Return why the whole op is deprecated, which may be "". Return None if it is not."""
        return self.resolved.deprecation

    def is_deprecated(self, name: PythonName) -> bool:
        return name.is_deprecated or self.deprecation is not None

    def replacement(self, name: PythonName) -> PythonName | None:
        """Return the name to use instead of a deprecated endpoint, if there is one."""
        live = (other for other in self.names if not other.is_deprecated)
        return next(live, None) if name.is_deprecated else None


@dataclass(frozen=True, eq=False)
class PythonApi:
    """All the ops of a package."""

    options: ApiOptions
    #: By graph name, in name order, skipped ops included.
    ops: dict[str, PythonOp]
    layers: tuple[Layer, ...]

    @property
    def package(self) -> str:
        return self.options.package

    @cached_property
    def by_python_name(self) -> dict[str, PythonOp]:
        return {str(name): op for op in self.ops.values() for name in op.names}

    def find(self, name: str) -> PythonOp:
        """Return the op with this graph name or Python name. The package's name is optional."""
        by_name = {op.names[0].function: op for op in self.ops.values() if op.names}
        by_name |= self.by_python_name | self.ops
        found = by_name.get(name) or by_name.get(name.removeprefix(f"{self.package}."))
        if found is None:
            suggestion = did_you_mean(name, [*self.ops, *self.by_python_name])
            raise RunError(f"no op or Python name {quoted(name)}", suggestion)
        return found

    def origin(self, layer: int | None) -> str:
        """Return the name of the layer with this index, or `OpDef` for None."""
        return "OpDef" if layer is None else self.layers[layer].name

    def deprecation_advice(self, op: PythonOp, name: PythonName) -> str:
        """Return Markdown that says what to use instead of a deprecated name. It may be empty."""
        replacement = op.replacement(name)
        spelled = f"{self.package}.{replacement}" if replacement else ""
        return deprecation_advice(op.resolved, name, spelled, self._spell_op)

    def _spell_op(self, op_name: str) -> str:
        """Return the best name by which to call an op, or "" if it has none."""
        op = self.ops.get(op_name)
        if not (op and op.names):
            return ""
        return f"{self.package}.{op.replacement(op.names[0]) or op.names[0]}"
