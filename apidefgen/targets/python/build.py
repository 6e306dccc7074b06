"""Gives resolved ops their Python names."""

from functools import partial

from apidefgen.resolve import ResolvedApi, ResolvedOp
from apidefgen.targets.naming import name_op, type_names
from apidefgen.targets.python.functions import ApiOptions, PythonApi, PythonOp
from apidefgen.targets.python.names import endpoint_path, hidden_path


def build_python_api(
    resolved: ResolvedApi, options: ApiOptions, previous: PythonApi | None = None
) -> PythonApi:
    """Give every op its Python names. Unchanged ops are reused from `previous`."""
    known = previous.ops if previous and previous.options is options else {}
    ops = {}
    for name, result_class in type_names(resolved.ops, "Result").items():
        op = resolved.ops[name]
        named = known.get(name)
        if not (named and named.resolved is op and named.result_class == result_class):
            named = place_op(op, options, result_class)
        ops[name] = named
    return PythonApi(options, ops, resolved.layers)


def place_op(op: ResolvedOp, options: ApiOptions, result_class: str) -> PythonOp:
    """Give one op its Python names."""
    spell = partial(endpoint_path, prefixes=options.prefixes)
    live, expired = name_op(op, spell, hidden_path, options.api_version)
    return PythonOp(op, live, expired, result_class, options)
