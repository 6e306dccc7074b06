"""Writes signatures, imports and calls as Python."""

from dataclasses import dataclass

from apidefgen.targets.api import Passing, Path, Signature, Symbol
from apidefgen.targets.naming import FunctionName

LINE_WIDTH = 88


@dataclass(frozen=True)
class PythonSpelling:
    """The `Spelling` of a Python package."""

    package: str
    #: Whether the optional parameters of an op's function should be passed by keyword.
    prefers_keywords: bool

    def signature(self, symbol: Symbol, name: FunctionName, *, in_full: bool = False) -> str:
        keyword = "class" if symbol.kind == "class" else "async def" if symbol.is_async else "def"
        head = f"{keyword} {f'{self.package}.{name}' if in_full else name.function}"
        return self.declare(head, symbol)

    def declare(self, head: str, symbol: Symbol, width: int = LINE_WIDTH) -> str:
        """Return `head(parameters) -> result`, with a line for each parameter if it is too wide."""
        signature = symbol.signature
        if signature is None:
            return head
        if self.prefers_keywords and symbol.resolved:
            signature = with_keyword_only_options(signature)
        parameters = signature.with_markers(each.typed_declaration for each in signature.parameters)
        has_result = signature.returns and symbol.kind != "class"
        return format_call(
            head, parameters, f" -> {signature.returns}" if has_result else "", width
        )

    def brief(self, symbol: Symbol, name: FunctionName) -> str:
        parameters = symbol.signature.declarations if symbol.signature else []
        return f"{self.package}.{name}({', '.join(parameters)})"

    def import_line(self, symbol: Symbol, name: FunctionName) -> str:
        module, attributes = _split_at_import(symbol, name)
        return f"from {'.'.join([self.package, *module])} import {attributes[0]}"

    def call(self, symbol: Symbol, name: FunctionName) -> str:
        if symbol.signature is None:
            return ""
        arguments = [
            "..." if each.passing is Passing.BY_POSITION else f"{each.name}=..."
            for each in symbol.parameters
            if each.is_required
        ]
        return format_call(".".join(_split_at_import(symbol, name)[1]), arguments, "")


def _split_at_import(symbol: Symbol, name: FunctionName) -> tuple[Path, Path]:
    """Return the part of a path that `from` can take, and the rest."""
    depth = len(name.module) - symbol.attribute_modules
    return name.path[:depth], name.path[depth:]


def with_keyword_only_options(signature: Signature) -> Signature:
    """Return an op's signature with its optional parameters made keyword-only."""
    parameters = [
        each._replace(passing=Passing.BY_NAME) if each.default else each
        for each in signature.parameters
    ]
    return signature._replace(parameters=tuple(parameters))


def format_call(head: str, arguments: list[str], tail: str, width: int = LINE_WIDTH) -> str:
    """Return `head(arguments)tail`, with a line for each argument if it is too wide."""
    line = f"{head}({', '.join(arguments)}){tail}"
    if len(line) < width:
        return line
    lines = "".join([f"    {argument},\n" for argument in arguments])
    return f"{head}(\n{lines}){tail}"
