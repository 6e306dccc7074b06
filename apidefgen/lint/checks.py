"""Finds what is wrong with ApiDefs, beyond what stops them from being used.

The checks of one op remember their results, so an edit costs only the ops that it touches.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

from apidefgen.config.settings import LintSettings
from apidefgen.diagnostics import Diagnostic, Diagnostics
from apidefgen.lint import deprecation, docs, files, kernels, op_defs, overrides
from apidefgen.lint.policy import apply_policy
from apidefgen.load.inputs import Inputs
from apidefgen.memo import once_per_object
from apidefgen.model import Visibility
from apidefgen.resolve import ResolvedApi, ResolvedOp
from apidefgen.targets.naming import FunctionName
from apidefgen.targets.python import PythonApi, PythonOp


def lint(
    inputs: Inputs,
    api: ResolvedApi,
    ops: Sequence[ResolvedOp],
    found_so_far: Iterable[Diagnostic],
    settings: LintSettings,
) -> list[Diagnostic]:
    """Adds the findings that hold in any language, and grades all as the config and comments say.

    `ops` are those of the API that the project selects.
    """
    found = Diagnostics(found_so_far)
    complete_layers = {layer.resolve() for layer in settings.complete_layers}
    for layer in inputs.layers:
        found += files.check_layer(layer, inputs.registry)
        if Path(layer.path).resolve() in complete_layers:
            files.check_is_complete(layer, ops, found)
    for op in ops:
        found += _check_op(op, api)
    if inputs.kernel_list:
        kernels.check_coverage(ops, inputs.kernel_list, found)
    return apply_policy(found, inputs, settings)


@once_per_object
def _check_op(op: ResolvedOp, api: ResolvedApi) -> Sequence[Diagnostic]:
    """`api` only gives the layers that the op was read from."""
    found = Diagnostics()
    op_defs.check(op.op_def, found)
    overrides.check(op, api, found)
    deprecation.check_versions(op, found)
    docs.check(op, found)
    kernels.check_op(op, found)
    return found


def check_names(op: ResolvedOp, names: Sequence[FunctionName], api: ResolvedApi) -> Diagnostics:
    """The findings that depend on the names that an op has in one language."""
    found = Diagnostics()
    if names and op.visibility is Visibility.VISIBLE:
        deprecation.check_names(op, names, api, found)
        docs.check_has_summary(op, found)
    return found


def check_python(python: PythonApi, api: ResolvedApi) -> Diagnostics:
    """The findings that only a project with a Python package or site has."""
    found = Diagnostics()
    has_shared_layer = len(api.layers) > 1
    for op in python.ops.values():
        about_op, about_first_layer = _check_python_op(op, api)
        found += about_op
        if has_shared_layer:
            found += about_first_layer
    return found


@once_per_object
def _check_python_op(op: PythonOp, api: ResolvedApi) -> tuple[Diagnostics, Diagnostics]:
    """The second findings are apart, since they only hold while other layers follow the first."""
    about_op, about_first_layer = check_names(op.resolved, op.names, api), Diagnostics()
    overrides.check_python_spelling(op, about_op)
    docs.check_advice(op, about_op)
    docs.check_shared_layer(op.resolved, about_first_layer)
    return about_op, about_first_layer
