"""Finds what is wrong with ApiDefs, beyond what stops them from being used."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from apidefgen.config.settings import LintSettings
from apidefgen.diagnostics import Diagnostic, Diagnostics, in_file_order
from apidefgen.lint import deprecation, docs, files, kernels, op_defs, overrides
from apidefgen.lint.policy import apply_policy
from apidefgen.load.inputs import Inputs
from apidefgen.memo import once_per_object
from apidefgen.targets.python import PythonApi, PythonOp

__all__ = ["lint"]


def lint(
    inputs: Inputs, api: PythonApi, found_so_far: Iterable[Diagnostic], settings: LintSettings
) -> list[Diagnostic]:
    """All findings, in file order, as the config and the files' comments grade them."""
    found = Diagnostics(found_so_far)
    complete_layers = {layer.resolve() for layer in settings.complete_layers}
    for layer in inputs.layers:
        found += files.check_layer(layer, inputs.registry)
        if Path(layer.path).resolve() in complete_layers:
            files.check_is_complete(layer, api, found)
    for op in api.ops.values():
        found += _check_op(op, api)
    if inputs.kernel_list:
        kernels.check_coverage((op.resolved for op in api.ops.values()), inputs.kernel_list, found)
    return in_file_order(apply_policy(found, inputs, settings))


@once_per_object
def _check_op(op: PythonOp, api: PythonApi) -> Sequence[Diagnostic]:
    """The findings that depend on this op alone. `api` only gives the names of its layers."""
    found = Diagnostics()
    op_defs.check(op.resolved.op_def, found)
    overrides.check(op, api, found)
    deprecation.check(op, found)
    docs.check(op, found)
    kernels.check_op(op.resolved, found)
    if len(api.layers) > 1:
        docs.check_shared_layer(op, found)
    return found
