"""Runs the checks that find problems in ApiDefs which can still be used.

The results for each op are cached, so after an edit only the ops that it touches are checked.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

from apidefgen import rules
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Diagnostic, Diagnostics
from apidefgen.lint import deprecation, docs, files, kernels, overrides, windows_names
from apidefgen.lint.policy import apply_policy
from apidefgen.load.inputs import Inputs
from apidefgen.load.op_checks import registration_problems
from apidefgen.memo import once_per_object_and
from apidefgen.model import OpDef
from apidefgen.resolve import ResolvedApi, ResolvedOp
from apidefgen.targets.api import Api, Symbol
from apidefgen.targets.naming import FunctionName


def lint(
    inputs: Inputs,
    api: ResolvedApi,
    ops: Sequence[ResolvedOp],
    found_so_far: Iterable[Diagnostic],
    settings: Settings,
) -> list[Diagnostic]:
    """Add the findings that apply in any language, then apply severities and `ignore` comments.

    `ops` are the ops of `api` that the project selects.
    """
    found = Diagnostics(found_so_far)
    found += docs.check_markup(ops, meanwhile=lambda: _check_all(inputs, api, ops, settings))
    return apply_policy(found, inputs, settings.lint)


def _check_all(
    inputs: Inputs, api: ResolvedApi, ops: Sequence[ResolvedOp], settings: Settings
) -> Diagnostics:
    """Return the findings about the files, the ops and the settings, apart from their markup."""
    found = Diagnostics()
    complete_layers = {layer.resolve() for layer in settings.lint.complete_layers}
    for layer in inputs.layers:
        found += files.check_layer(layer, inputs.registry)
        if Path(layer.path).resolve() in complete_layers:
            files.check_is_complete(layer, ops, found)
    for op in ops:
        found += _check_op(op, api)
    if inputs.kernel_list:
        kernels.check_coverage(ops, inputs.kernel_list, found)
    windows_names.check_settings(settings, found)
    return found


def _layer_names(api: ResolvedApi) -> object:
    """Return the layers' names, which are the cache key for an op's checks.

    The checks also read the op's own files from `api`, but an edit of one of those makes a new op.
    """
    return api.layer_names


@once_per_object_and(_layer_names)
def _check_op(op: ResolvedOp, api: ResolvedApi) -> Sequence[Diagnostic]:
    """Return the findings about one op that apply in any language."""
    found = Diagnostics()
    _check_registration(op.op_def, found)
    overrides.check(op, api, found)
    deprecation.check_versions(op, found)
    docs.check_summary(op, found)
    kernels.check_op(op, found)
    return found


def _check_registration(op: OpDef, found: Diagnostics) -> None:
    """Report each reason that TensorFlow would not register an op that we can use."""
    for member, problem in registration_problems(op):
        found.report(
            rules.UNREGISTRABLE_OP,
            member.location,
            f"TensorFlow would not register {op.name}: {problem}",
            op=op.name,
            subject="" if member is op else member.name,
        )


def check_names(op: ResolvedOp, names: Sequence[FunctionName], api: ResolvedApi) -> Diagnostics:
    """Return the findings that depend on the names that an op has in one language."""
    found = Diagnostics()
    if names and names[0].endpoint:  # A name in the namespace of hidden ops is not public.
        deprecation.check_names(op, names, api, found)
        docs.check_has_summary(op, found)
    return found


def check_python(python: Api, api: ResolvedApi) -> Diagnostics:
    """Return the findings that only a project with a Python package or site has."""
    found = Diagnostics()
    for symbol in python.ops.values():
        if symbol.is_selected:
            found += _check_python_op(symbol, (python.package, api))
    docs.check_docstrings(python, found)
    return found


def _package_and_layer_names(context: tuple[str, ResolvedApi]) -> object:
    return context[0], context[1].layer_names


@once_per_object_and(_package_and_layer_names)
def _check_python_op(symbol: Symbol, context: tuple[str, ResolvedApi]) -> Diagnostics:
    package, api = context
    found = check_names(symbol.op, symbol.names, api)
    overrides.check_python_spelling(symbol, found)
    docs.check_advice(symbol, package, found)
    if len(api.layers) > 1:
        docs.check_shared_layer(symbol.op, found)
    return found
