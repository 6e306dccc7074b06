"""How graph names are spelt in Python."""

import keyword
import re
from collections.abc import Mapping

HIDDEN_MODULE = "_internal"
RAW_MODULE = "raw_ops"

# Before a capital that follows or precedes a lower-case letter.
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[^>])(?=[A-Z][a-z])")


def snake_case(name: str) -> str:
    return _WORD_START.sub("_", name).replace(">", "_").lower()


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
    if ">" in endpoint:
        prefix = max((p for p in prefixes if endpoint.startswith(f"{p}>")), key=len, default=None)
        if prefix is not None:
            endpoint = f"{prefixes[prefix]}.{endpoint[len(prefix) + 1 :]}".removeprefix(".")
    return tuple(identifier(snake_case(part)) for part in endpoint.split("."))


def hidden_path(op_name: str) -> tuple[str, ...]:
    return HIDDEN_MODULE, identifier(snake_case(op_name))
