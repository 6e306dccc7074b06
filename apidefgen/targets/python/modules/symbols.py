"""Adds the hand-written modules to the API."""

import ast
from collections.abc import Iterator
from dataclasses import replace
from inspect import Parameter as Kinds

from apidefgen.config.settings import Settings
from apidefgen.source import Location
from apidefgen.targets.api import (
    Api,
    Parameter,
    Passing,
    Path,
    Registration,
    Signature,
    Symbol,
    Unreadable,
)
from apidefgen.targets.literals import string_literal
from apidefgen.targets.naming import FunctionName
from apidefgen.targets.python.modules import model
from apidefgen.targets.python.modules.reading import HandWritten
from apidefgen.targets.python.names import RAW_MODULE

_PASSING = {
    Kinds.POSITIONAL_ONLY: Passing.BY_POSITION,
    Kinds.POSITIONAL_OR_KEYWORD: Passing.EITHER,
    Kinds.VAR_POSITIONAL: Passing.EXTRA_POSITIONS,
    Kinds.KEYWORD_ONLY: Passing.BY_NAME,
    Kinds.VAR_KEYWORD: Passing.EXTRA_NAMES,
}


def with_hand_written(generated: Api, modules: HandWritten, settings: Settings) -> Api:
    """Return the generated API with the names that belong to no op."""
    return replace(
        generated,
        others=other_symbols(settings, generated, modules),
        main_paths=main_paths(modules),
        docstring=modules.api.docstring,
        docstrings={
            ".".join([generated.package, *each.path]): tuple(each.docstrings)
            for each in modules.modules
        },
        registrations=registrations(modules),
        unreadable=tuple(Unreadable(*each) for each in modules.api.unreadable),
    )


def other_symbols(settings: Settings, bindings: Api, modules: HandWritten) -> dict[str, Symbol]:
    """Return the public names that belong to no op, by dotted path."""
    symbols = []
    if settings.stubs.raw_ops:
        name = FunctionName((RAW_MODULE,), settings.location_of("stubs", "raw_ops"))
        symbols.append(Symbol((name,), None, "module"))
    if settings.libraries or modules.gradient_modules:
        keys = ("libraries",) if settings.libraries else ("stubs", "modules")
        name = FunctionName(("load_libraries",), settings.location_of(*keys))
        symbols.append(Symbol((name,), Signature(()), summary="Loads the ops and their gradients."))
    for path, definition, location, _ in modules.api.names.values():
        name = FunctionName(tuple(path.split(".")), location)
        symbols += _hand_written_symbols(name, definition, bindings)
    return {str(symbol.names[0]): symbol for symbol in symbols}


def main_paths(modules: HandWritten) -> dict[Path, Path]:
    """Map the path of each alias of a function or class to the path of its canonical name."""
    names = [
        (tuple(name.path.split(".")), name)
        for name in modules.api.names.values()
        if isinstance(name.definition, model.Function | model.Class)
    ]
    main = {id(name.definition): path for path, name in names if name.is_canonical}
    return {path: main[id(name.definition)] for path, name in names if not name.is_canonical}


def registrations(modules: HandWritten) -> dict[Registration, Location]:
    """Return the gradients and Keras objects that the modules register, with their locations."""
    keras_names = modules.api.keras_names.items()
    return {
        **{
            Registration("gradient" if each.has_gradient else "no gradient", op): each.location
            for op, each in modules.api.gradients.items()
        },
        **{Registration("Keras object", name): each.location for name, each in keras_names},
    }


def _hand_written_symbols(
    name: FunctionName, definition: model.Definition | model.Property, bindings: Api
) -> Iterator[Symbol]:
    """Yield the symbol for a definition, followed by those of its members if it is a class."""
    if isinstance(definition, model.GeneratedFunction):
        function = bindings.ops[definition.op]
        yield Symbol((name,), function.signature, deprecation=function.deprecation)
        return
    if isinstance(definition, model.Value):
        yield Symbol((name,), None, "unknown" if definition.unreadable else "value")
        return
    summary = definition.docstring.text.partition("\n")[0] if definition.docstring else ""
    if isinstance(definition, model.Module):
        yield Symbol((name,), None, "module", summary=summary)
        return
    name = replace(name, location=definition.location)
    symbol = Symbol((name,), None, "property", definition.deprecation, summary=summary)
    if isinstance(definition, model.Property):
        yield symbol if definition.has_setter else replace(symbol, kind="read-only property")
    elif isinstance(definition, model.Function):
        yield replace(symbol, signature=_signature(definition), kind=definition.kind.value)
    else:
        yield replace(symbol, signature=_signature(definition.constructor), kind="class")
        for members in (definition.methods, definition.properties, definition.attributes):
            for member_name, member in members.items():
                path = FunctionName((*name.path, member_name), member.location)
                yield from _hand_written_symbols(path, member, bindings)


def _signature(function: model.Function | None) -> Signature | None:
    """Return a function's signature as it is written, even if a decorator may change it."""
    if function is None:
        return None
    if function.unreadable and function.parameters == model.ANY_ARGUMENTS:
        # Keras layers take no positional arguments, so it is no break to give one a constructor.
        return Signature((Parameter("kwargs", Passing.EXTRA_NAMES),))
    passing = _PASSING
    name = function.path.rpartition(".")[2]
    if name.startswith("__") and name not in ("__call__", "__init__", "__new__"):
        # Python passes the arguments of an operator by position, so their names are not API.
        passing = _PASSING | {Kinds.POSITIONAL_OR_KEYWORD: Passing.BY_POSITION}
    return Signature(
        tuple(
            Parameter(
                each.name, passing[each.kind], _normal_form(each.default_value), each.annotation
            )
            for each in function.parameters
        ),
        returns=function.returns,
    )


def _normal_form(default: str) -> str:
    """Return a default with a string in the same quotes as generated functions use."""
    if not default.startswith(("'", '"')):
        return default
    try:
        value = ast.literal_eval(default)
    except (ValueError, SyntaxError):  # It only starts with a string, like `"a" + suffix`.
        return default
    return string_literal(value) if isinstance(value, str) else default
