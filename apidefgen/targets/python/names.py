"""Converts graph names to Python names."""

import keyword
from collections.abc import Mapping

from apidefgen.targets.naming import apply_prefixes, snake_case

HIDDEN_MODULE = "_internal"
RAW_MODULE = "raw_ops"
#: The top-level names that the package needs for itself.
OWN_NAMES = ("_libraries", "_results", "_runtime", "load_libraries")
#: The runtime's type aliases. The package exports them for its callers' annotations.
RUNTIME_TYPES = (
    "DTypeLike",
    "FunctionLike",
    "Operation",
    "ShapeLike",
    "Tensor",
    "TensorLike",
    "TensorValue",
)


def identifier(name: str) -> str:
    """Return the name, changed if it is a keyword or starts with two underscores."""
    if name.startswith("__"):  # Within a class, Python would mangle it.
        return f"_{name.lstrip('_')}"
    return f"{name}_" if keyword.iskeyword(name) else name


def parameter_name(name: str) -> str:
    # Every function has a `name` of its own, for the node in the graph.
    return "name_" if name == "name" else identifier(name)


def graph_identifier(op_name: str) -> str:
    return identifier(op_name.replace(">", "_"))


def endpoint_path(endpoint: str, prefixes: Mapping[str, str]) -> tuple[str, ...]:
    """Return an endpoint's modules and function. `prefixes` maps the `IO` of `IO>Read`."""
    endpoint = apply_prefixes(endpoint, prefixes)
    return tuple(identifier(snake_case(part)) for part in endpoint.split("."))


def hidden_path(op_name: str) -> tuple[str, ...]:
    return HIDDEN_MODULE, identifier(snake_case(op_name))
