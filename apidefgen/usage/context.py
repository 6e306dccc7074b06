"""Chooses the runtime that models are checked against, from the options and the project."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from apidefgen.model import GRAPH_VERSION, OpDef
from apidefgen.usage.graphs.model import is_internal_op
from apidefgen.usage.options import UsageOptions
from apidefgen.usage.runtimes import table
from apidefgen.usage.runtimes.runtime import Runtime

if TYPE_CHECKING:
    from apidefgen.extract.records import RuntimeRecord
    from apidefgen.project.loading import Project
    from apidefgen.targets.api import Api

#: Every release has over 1,000 ops. OpLists with fewer than this are not a whole TensorFlow.
_OPS_OF_A_WHOLE_TENSORFLOW = 500


@dataclass(frozen=True)
class Context:
    """The runtime that models are checked against, and what the project says about ops."""

    #: None if models are only listed.
    runtime: Runtime | None
    api: Api | None = None
    #: The file name of the library that registers each op, where that is recorded.
    libraries: Mapping[str, str] = field(default_factory=dict)


def build_context(project: Project | None, options: UsageOptions) -> Context:
    """Combine the chosen release with the project's ops. Raise RunError for an unknown release."""
    release = None if options.release is None else table.find_release(options.release)
    context = _project_context(project, release) if project else Context(release)
    if context.runtime and options.graph_version is not None:
        runtime = replace(context.runtime, graph_version=options.graph_version)
        return replace(context, runtime=runtime)
    return context


def _project_context(project: Project, release: Runtime | None) -> Context:
    from apidefgen.extract.records import records_in, runtime_record_in  # Only projects need it.

    files, ops = project.inputs.registry.files, project.inputs.ops
    records = (record for file in files.values() for record in records_in(file.content))
    libraries = {op: record.name for record in records for op in record.ops}
    # A project's copy of one of TensorFlow's ops does not give that op to an older release.
    added = {
        name: op
        for name, op in ops.items()
        if name in libraries or not table.is_tensorflow_op(name)
    }
    # An op that the kernel list does not mention may be from another library or build.
    kernels = project.inputs.kernel_list
    kernels = kernels and replace(kernels, names_all_its_ops=True)
    if release is None:
        found = (runtime_record_in(it.content, binary=not it.document) for it in files.values())
        release = replace(_runtime_of(ops, next(filter(None, found), None)), kernels=kernels)
    runtime = replace(release, added_ops=added, added_kernels=kernels)
    return Context(runtime, project.python.api, libraries)


def _runtime_of(ops: Mapping[str, OpDef], record: RuntimeRecord | None) -> Runtime:
    """Return the runtime that some OpLists describe. Without a record, assume a recent one."""
    if record:
        return Runtime(
            version=record.tensorflow,
            graph_version=record.graph_version,
            ignores_unknown_attrs=record.ignores_unknown_attrs,
            last_dtype=record.last_dtype,
            xla_call_module_version=record.xla_call_module_version,
            ops=ops,
            kernels=None,
            ops_without_definition=frozenset(record.internal_ops),
        )
    return Runtime(
        version="",
        graph_version=GRAPH_VERSION,
        ignores_unknown_attrs=True,
        last_dtype=table.newest_release().last_dtype,
        xla_call_module_version=0,
        ops=ops,
        kernels=None,
        is_complete=sum(map(table.is_tensorflow_op, ops)) >= _OPS_OF_A_WHOLE_TENSORFLOW,
        ops_without_definition=frozenset(filter(is_internal_op, table.tensorflow_ops())),
    )
