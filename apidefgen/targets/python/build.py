"""Places resolved ops in a package."""

from functools import partial

from apidefgen.resolve import ResolvedApi, ResolvedOp
from apidefgen.targets.naming import name_op, type_names
from apidefgen.targets.python.functions import ApiOptions, PythonApi, PythonOp
from apidefgen.targets.python.names import endpoint_path, hidden_path


def build_python_api(
    resolved: ResolvedApi, options: ApiOptions, previous: PythonApi | None = None
) -> PythonApi:
    """Names every op. One that is as it was in `previous` is taken from there."""
    known = previous.ops if previous and previous.options is options else {}
    ops = {}
    for name, result_class in type_names(resolved.ops, "Result").items():
        op = resolved.ops[name]
        placed = known.get(name)
        if not (placed and placed.resolved is op and placed.result_class == result_class):
            placed = place_op(op, options, result_class)
        ops[name] = placed
    return PythonApi(options, ops, resolved.layers)


def place_op(op: ResolvedOp, options: ApiOptions, result_class: str) -> PythonOp:
    """The op with its Python names."""
    spell = partial(endpoint_path, prefixes=options.prefixes)
    live, expired = name_op(op, spell, hidden_path, options.api_version)
    return PythonOp(op, live, expired, result_class, options)
