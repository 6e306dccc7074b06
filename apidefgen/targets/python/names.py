"""How graph names are spelt in Python."""

import keyword
from collections.abc import Mapping

from apidefgen.targets.naming import apply_prefixes, snake_case

HIDDEN_MODULE = "_internal"
RAW_MODULE = "raw_ops"


def identifier(name: str) -> str:
    """The name as Python can use it anywhere."""
    if name.startswith("__"):  # Within a class, Python would mangle it.
        return f"_{name.lstrip('_')}"
    return f"{name}_" if keyword.iskeyword(name) else name


def parameter_name(name: str) -> str:
    # Every function has a `name` of its own, for the node in the graph.
    return "name_" if name == "name" else identifier(name)


def graph_identifier(op_name: str) -> str:
    return identifier(op_name.replace(">", "_"))


def endpoint_path(endpoint: str, prefixes: Mapping[str, str]) -> tuple[str, ...]:
    """The modules and function of an endpoint. `prefixes` maps the `IO` of `IO>Read` to modules."""
    endpoint = apply_prefixes(endpoint, prefixes)
    return tuple(identifier(snake_case(part)) for part in endpoint.split("."))


def hidden_path(op_name: str) -> tuple[str, ...]:
    return HIDDEN_MODULE, identifier(snake_case(op_name))
