"""Reads what decorators say about a function or class."""

import ast
from collections.abc import Callable, Sequence
from typing import NamedTuple

#: Decorators of other libraries that keep the signature. Only the last part of the name counts,
#: since TensorFlow and Keras export each of theirs under several paths.
_KEEP_SIGNATURE = {
    # Python's own.
    *("abstractmethod", "cache", "cached_property", "classmethod", "contextmanager", "dataclass"),
    *("final", "lru_cache", "no_type_check", "override", "property", "runtime_checkable"),
    *("staticmethod", "total_ordering", "unique"),
    # TensorFlow's and Keras's.
    *("RegisterGradient", "add_dispatch_support", "custom_gradient", "deprecated_args"),
    *("deprecated_endpoints", "do_not_convert", "function", "keras_export"),
    *("register_keras_serializable", "tf_export", "with_name_scope"),
}

#: Returns the value of a string literal or of a constant's name, and otherwise None.
StringReader = Callable[[ast.expr], str | None]


class Decorator(NamedTuple):
    """One decorator of a definition."""

    #: The last part of its name, after imports are followed.
    name: str
    is_in_package: bool
    node: ast.expr

    def argument(self, keyword: str, position: int | None = None) -> ast.expr | None:
        """Return the argument that is passed by this keyword or at this position."""
        if not isinstance(self.node, ast.Call):
            return None
        if position is not None and position < len(self.node.args):
            return self.node.args[position]
        return next((each.value for each in self.node.keywords if each.arg == keyword), None)

    def flag(self, keyword: str, *, default: bool) -> bool:
        """Return the value of an argument such as `init=False`."""
        value = self.argument(keyword)
        return bool(value.value) if isinstance(value, ast.Constant) else default


def find(decorators: Sequence[Decorator], name: str) -> Decorator | None:
    """Return the first decorator with this name."""
    return next((each for each in decorators if each.name == name), None)


def why_unreadable(decorators: Sequence[Decorator]) -> str:
    """Describe the first decorator whose effect is unknown. Return "" if there is none."""
    for name, is_in_package, node in decorators:
        if name != "deprecated" and (is_in_package or name not in _KEEP_SIGNATURE):
            written = ast.unparse(node.func if isinstance(node, ast.Call) else node)
            return f"it has the decorator @{written}, which may change how it is called"
    return ""


def deprecation(decorators: Sequence[Decorator], read_string: StringReader) -> str | None:
    """Return the message of `@deprecated`, which may be "". Return None without the decorator."""
    decorator = find(decorators, "deprecated")
    if decorator is None:
        return None
    message = (
        decorator.argument("instructions", 1)  # TensorFlow's takes a date first.
        or decorator.argument("message", 0)
        or decorator.argument("reason")
    )
    return (message and read_string(message)) or ""


def keras_name(decorator: Decorator, own_name: str, read_string: StringReader) -> str | None:
    """Return the name that `@register_keras_serializable` registers, or None if it is computed."""
    package, name = decorator.argument("package", 0), decorator.argument("name", 1)
    is_default_name = name is None or (isinstance(name, ast.Constant) and name.value is None)
    prefix = read_string(package) if package else "Custom"
    suffix = read_string(name) if name and not is_default_name else own_name
    return None if prefix is None or suffix is None else f"{prefix}>{suffix}"
