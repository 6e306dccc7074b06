"""Reads what decorators and registrations say about a package's functions and classes."""

import ast
from collections.abc import Iterator
from typing import Literal, NamedTuple

from apidefgen.pysource.constants import string_value
from apidefgen.pysource.definitions import (
    Class,
    External,
    Function,
    Module,
    find_decorator,
    last_name,
    source_text,
)
from apidefgen.pysource.package import Package
from apidefgen.pysource.scanning import code_of
from apidefgen.source import Location

#: Decorators of other libraries that keep the signature. Only the last part of the name counts,
#: since TensorFlow and Keras export each of theirs under several paths.
_KEEP_SIGNATURE = {
    # Python's own, and typeguard's.
    *("abstractmethod", "abstractproperty", "asynccontextmanager", "cache", "cached_property"),
    *("classmethod", "contextmanager", "dataclass", "final", "lru_cache", "no_type_check"),
    *("override", "property", "runtime_checkable", "staticmethod", "total_ordering"),
    *("typechecked", "unique"),
    # TensorFlow's and Keras's.
    *("RegisterGradient", "add_dispatch_support", "custom_gradient", "deprecated_args"),
    *("deprecated_arg_values", "deprecated_endpoints", "do_not_convert", "function"),
    *("keras_export", "register_keras_serializable", "tf_export", "with_name_scope"),
    *("do_not_doc_inheritable", "do_not_generate_docs", "for_subclass_implementers"),
    "no_automatic_dependency_tracking",
}


class Registered(NamedTuple):
    """A call that registers something with TensorFlow under a name."""

    kind: Literal["gradient", "no gradient", "Keras object"]
    #: An op's graph name, or a name such as `acme>Blend`. None if it is computed.
    name: str | None
    #: The module that registers the gradient, or the class or function that Keras gets.
    owner: Module | Function | Class
    location: Location


def why_unreadable(package: Package, definition: Function | Class) -> str:
    """Return why a function or class may be called in another way than it says, or ""."""
    if definition.short_name in definition.parent.ambiguous:
        return "it is defined more than once, under conditions"
    for each in definition.decorators:
        target = package.resolve(definition.parent, each.function)
        is_known = isinstance(target, External) and each.name in _KEEP_SIGNATURE
        metaclass = each.argument("metaclass", 0) if each.name == "add_metaclass" else None
        is_abstract = metaclass is not None and last_name(metaclass) == "ABCMeta"
        if not (is_known or is_abstract or each.name == "deprecated"):
            written = source_text(definition.module, each.function)
            return f"it has the decorator @{written}, which may change how it is called"
    return ""


def deprecation(package: Package, definition: Function | Class) -> str | None:
    """Return the message of `@deprecated`, which may be "". Return None without the decorator."""
    decorator = find_decorator(definition, "deprecated")
    if decorator is None:
        return None
    message = (
        decorator.argument("instructions", 1)  # TensorFlow's takes a date first.
        or decorator.argument("message", 0)
        or decorator.argument("reason")
    )
    return string_value(package, definition.parent, message) or ""


def registrations(package: Package) -> Iterator[Registered]:
    """Yield the gradients and the Keras objects that a package registers."""
    for body in package.bodies:
        module = body.module
        for op, has_gradient in code_of(body).gradients:
            # In a function, a name may be a local variable.
            is_known = isinstance(op, ast.Constant) or not isinstance(body, Function)
            name = string_value(package, module, op) if is_known else None
            yield Registered(
                "gradient" if has_gradient else "no gradient", name, module, module.locate(op)
            )
        if not isinstance(body, Module):
            yield from _keras_registration(package, body)


def _keras_registration(package: Package, definition: Function | Class) -> Iterator[Registered]:
    decorator = find_decorator(definition, "register_keras_serializable")
    if decorator is None:
        return
    given_prefix, given_name = decorator.argument("package", 0), decorator.argument("name", 1)
    prefix = string_value(package, definition.parent, given_prefix) if given_prefix else "Custom"
    name: str | None = definition.short_name
    if given_name and getattr(given_name, "value", "") is not None:
        name = string_value(package, definition.parent, given_name)
    registered = None if prefix is None or name is None else f"{prefix}>{name}"
    yield Registered(
        "Keras object", registered, definition, definition.module.locate(decorator.node)
    )
