"""A TensorFlow that models are checked against."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from apidefgen.model import OpDef
from apidefgen.model.kernels import KernelList, OpKernels


@dataclass(frozen=True, eq=False)
class Runtime:
    """The ops, kernels and versions that decide which models one TensorFlow loads and runs."""

    #: Such as `2.8`, or `2.8.4` for an installed one. Empty if only its ops are known.
    version: str
    graph_version: int
    ignores_unknown_attrs: bool
    #: The highest number of a `DataType` that it knows.
    last_dtype: int
    #: The newest version of `XlaCallModule` that it runs. Zero if that is unknown.
    xla_call_module_version: int
    ops: Mapping[str, OpDef]
    #: The kernels of `ops`. None if they are unknown.
    kernels: KernelList | None
    #: False if `ops` are only a library's, or a few of TensorFlow's, so that the rest is unknown.
    is_complete: bool = True
    #: Ops that it has, but whose OpDefs are unknown.
    ops_without_definition: Collection[str] = ()
    #: The ops that a project's libraries add, and their kernels.
    added_ops: Mapping[str, OpDef] = field(default_factory=dict)
    added_kernels: KernelList | None = None

    @property
    def name(self) -> str:
        """Return the runtime's name for messages, such as `TensorFlow 2.8`."""
        return f"TensorFlow {self.version}" if self.version else "the runtime"

    def has_op(self, name: str) -> bool:
        return name in self.ops or name in self.added_ops or name in self.ops_without_definition

    def op_def(self, name: str) -> OpDef | None:
        """Return an op's definition, or None if the op is absent or its definition is unknown."""
        return self.ops.get(name) or self.added_ops.get(name)

    def kernels_of(self, op: OpDef) -> OpKernels | None:
        """Return an op's kernels, or None if they are unknown."""
        kernels = self.kernels if op.name in self.ops else self.added_kernels
        return kernels.of(op) if kernels else None
