"""Writes a function's `def` line, and the code that keeps deprecated ways to call it working."""

from collections.abc import Iterator
from typing import NamedTuple

from apidefgen.targets.api import Parameter, Passing, Signature
from apidefgen.targets.literals import string_literal
from apidefgen.targets.python.package.scope import Scope
from apidefgen.targets.python.package.source_text import wrapped_literal
from apidefgen.targets.python.spelling import format_call, with_keyword_only_options


class Declaration(NamedTuple):
    """The head of one generated function."""

    full_name: str
    signature: Signature
    scope: Scope
    #: Whether passing an optional parameter by position works, with a warning.
    warns_on_positional: bool

    def definition(self) -> str:
        """Return the source from `def` to the return annotation."""
        return self._define(self.signature)

    def decorators(self) -> str:
        """Return the decorators that warn about deprecated ways to pass arguments, or ""."""
        parameters, lines = self.signature.parameters, ""
        if self.warns_on_positional:
            counts = sum(each.is_required for each in parameters), len(parameters)
            arguments = [string_literal(self._positional_warning()), *map(str, counts)]
            lines += format_call("@_runtime.warn_on_positional", arguments, "\n")
        pairs = [f'"{old}": "{each.name}"' for each in parameters for old in each.former_names]
        if pairs:
            arguments = [string_literal(self.full_name), f"{{{', '.join(pairs)}}}"]
            lines += format_call("@_runtime.former_keywords", arguments, "\n")
        return lines

    def overloads(self, deprecation: str) -> str:
        """Return overloads for type checkers: the current signature, then the deprecated ones."""
        lines = []
        for message, signature in self._variants(deprecation):
            lines.append(f"@{self.scope.spell('overload')}\n")
            if message:
                lines.append(f"@_runtime.deprecated({wrapped_literal(message)})\n")
            lines.append(f"{self._define(signature)}: ...\n")
        return "".join(lines)

    def _variants(self, deprecation: str) -> Iterator[tuple[str, Signature]]:
        """Yield each way to call the function, with the warning that it gives."""
        signature = self.signature
        if self.warns_on_positional:
            yield deprecation, with_keyword_only_options(signature)
            yield self._positional_warning(), signature
        else:
            yield deprecation, signature
        for position, parameter in enumerate(signature.parameters):
            for former in parameter.former_names:
                message = (
                    f"The keyword '{former}' of {self.full_name} is deprecated. "
                    f"Use '{parameter.name}' instead."
                )
                yield message, _with_former_keyword(signature, position, former)

    def _positional_warning(self) -> str:
        first, *others = [each.name for each in self.signature.parameters if each.default]
        subject = f"'{first}' and later arguments" if others else f"'{first}'"
        function = self.full_name
        return f"Passing {subject} to {function} by position is deprecated. Use keywords instead."

    def _define(self, signature: Signature) -> str:
        spell = self.scope.spell
        parameters = [
            f"{each.name}: {spell(each.annotation)}{each.default and ' = ' + spell(each.default)}"
            for each in signature.parameters
        ]
        head = f"def {self.full_name.rpartition('.')[2]}"
        return format_call(
            head, signature.with_markers(parameters), f" -> {spell(signature.returns)}"
        )


def _with_former_keyword(signature: Signature, position: int, former: str) -> Signature:
    """Return the signature of an overload that takes one argument by its old keyword `former`.

    Earlier parameters have their current names. Later ones may have any of their names, so one
    overload for each old keyword is enough.
    """
    parameters = [*signature.parameters[:position]]
    parameters.append(
        Parameter(former, Passing.BY_NAME, "", signature.parameters[position].annotation)
    )
    for later in signature.parameters[position + 1 :]:
        default = "..." if later.former_names else later.default
        for name in (later.name, *later.former_names):
            parameters.append(Parameter(name, Passing.BY_NAME, default, later.annotation))
    return signature._replace(parameters=tuple(parameters))
