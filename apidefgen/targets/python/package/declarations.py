"""Writes a function's `def` line, and the code that keeps deprecated ways to call it working."""

from collections.abc import Iterator

from apidefgen.targets.literals import string_literal
from apidefgen.targets.python.annotations import NODE_NAME
from apidefgen.targets.python.package.scope import Scope
from apidefgen.targets.python.package.source_text import wrapped_literal
from apidefgen.targets.python.signature import Parameter, Signature, format_call


def declaration(name: str, signature: Signature, scope: Scope, *, keywords_only: bool) -> str:
    """Return the source from `def` to the return annotation."""
    parameters = _parameters(signature, scope)
    parameters = ["*", *parameters] if keywords_only else signature.with_star(parameters)
    return _definition(name, parameters, signature, scope)


def decorators(full_name: str, signature: Signature, *, keywords_only: bool) -> str:
    """Return the decorators that warn about deprecated ways to pass arguments, or ""."""
    lines = _former_keywords_decorator(full_name, signature)
    if signature.warns_on_positional and not keywords_only:
        counts = str(signature.required_count), str(len(signature.parameters) + 1)
        arguments = [string_literal(_positional_warning(full_name, signature)), *counts]
        lines = format_call("@_runtime.warn_on_positional", arguments, "\n") + lines
    return lines


def _positional_warning(full_name: str, signature: Signature) -> str:
    first, *others = [*(each.name for each in signature.parameters), "name"][
        signature.required_count :
    ]
    subject = f"'{first}' and later arguments" if others else f"'{first}'"
    return f"Passing {subject} to {full_name} by position is deprecated. Use keywords instead."


def _former_keywords_decorator(full_name: str, signature: Signature) -> str:
    pairs = [
        f'"{former}": "{parameter.name}"'
        for parameter in signature.parameters
        for former in parameter.former_names
    ]
    if not pairs:
        return ""
    arguments = [string_literal(full_name), f"{{{', '.join(pairs)}}}"]
    return format_call("@_runtime.former_keywords", arguments, "\n")


def overloads(
    full_name: str, signature: Signature, scope: Scope, *, keywords_only: bool, deprecation: str
) -> str:
    """Return the overloads for type checkers: the current signature, then the deprecated ones."""
    name = full_name.rpartition(".")[2]
    variants = [(deprecation, declaration(name, signature, scope, keywords_only=keywords_only))]
    if signature.warns_on_positional and not keywords_only:
        recommended = signature.as_recommended(_parameters(signature, scope))
        variants = [
            (deprecation, _definition(name, recommended, signature, scope)),
            (_positional_warning(full_name, signature), variants[0][1]),
        ]
    for position, parameter in enumerate(signature.parameters):
        for former in parameter.former_names:
            message = (
                f"The keyword '{former}' of {full_name} is deprecated. "
                f"Use '{parameter.name}' instead."
            )
            parameters = _with_former_keyword(signature, position, former, scope, keywords_only)
            variants.append((message, _definition(name, list(parameters), signature, scope)))
    lines = []
    for message, definition in variants:
        lines.append(f"@{scope.name('overload')}\n")
        if message:
            lines.append(f"@_runtime.deprecated({wrapped_literal(message)})\n")
        lines.append(f"{definition}: ...\n")
    return "".join(lines)


def _with_former_keyword(
    signature: Signature, position: int, former: str, scope: Scope, keywords_only: bool
) -> Iterator[str]:
    """Yield the parameters of an overload that takes one argument by its old keyword `former`.

    Earlier parameters have their current names. Later ones may have any of their names, so one
    overload for each old keyword is enough.
    """
    earlier = signature.parameters[:position]
    positional = 0 if keywords_only else sum(not each.is_keyword_only for each in earlier)
    yield from (_parameter(each, scope) for each in earlier[:positional])
    yield "*"
    yield from (_parameter(each, scope) for each in earlier[positional:])
    yield f"{former}: {scope.type(signature.parameters[position].type)}"
    for later in signature.parameters[position + 1 :]:
        if later.former_names:
            names = (later.name, *later.former_names)
            yield from (f"{name}: {scope.type(later.type)} = ..." for name in names)
        else:
            yield _parameter(later, scope)
    yield _node_name(scope)


def _definition(name: str, parameters: list[str], signature: Signature, scope: Scope) -> str:
    return format_call(f"def {name}", parameters, f" -> {scope.type(signature.return_type)}")


def _parameters(signature: Signature, scope: Scope) -> list[str]:
    return [*(_parameter(each, scope) for each in signature.parameters), _node_name(scope)]


def _parameter(parameter: Parameter, scope: Scope) -> str:
    if parameter.default is None:
        return f"{parameter.name}: {scope.type(parameter.type)}"
    return f"{parameter.name}: {scope.type(parameter.type)} = {scope.default(parameter)}"


def _node_name(scope: Scope) -> str:
    return f"name: {scope.type(NODE_NAME)} = None"
