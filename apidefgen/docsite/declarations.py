"""The code that a page shows at its top: a signature, and an import with a call to copy."""

from collections.abc import Sequence
from html import escape

from markupsafe import Markup

from apidefgen.markup.code import code_block, render_declaration
from apidefgen.targets.api import Parameter, Passing, Signature
from apidefgen.targets.python.spelling import format_call

_IMPORT_HTML = '<span class="k">from</span> {} <span class="k">import</span> {}'


def python_signature(head: str, signature: Signature) -> Markup:
    """Render a signature such as `def add(x: T) -> T`, where `head` is `def add`."""
    declarations = signature.with_markers([_typed(each) for each in signature.parameters])
    tail = f" -> {signature.returns}" if signature.returns else ""
    return _as_signature(render_declaration(format_call(head, declarations, tail)))


def python_call(module: str, name: str, parameters: Sequence[Parameter] | None) -> Markup:
    """Render an import, and a call with `...` for each required argument.

    `parameters` is None for something that is not called, such as an enum.
    """
    lines = [_IMPORT_HTML.format(escape(module), escape(name))]
    if parameters is not None:
        required = (each for each in parameters if each.is_required)
        arguments = [
            "..." if each.passing is Passing.BY_POSITION else f"{each.name}=..."
            for each in required
        ]
        lines.append(escape(format_call(name, arguments, "")))
    return Markup(code_block("\n".join(lines)))


def other_signature(source: str, name: str) -> Markup:
    """Render a signature in a language whose syntax is unknown, with the name in bold."""
    before, found, after = escape(source, quote=False).partition(f"{name}(")
    html = f'{before}<span class="nf">{name}</span>({after}' if found else before
    return _as_signature(code_block(html))


def other_import(source: str) -> Markup:
    """Render an import in a language whose syntax is unknown. It may be empty."""
    return Markup(code_block(escape(source, quote=False)) if source else "")


def _as_signature(html: str) -> Markup:
    """Mark a block of code as a signature, which cannot be run and so gets no Copy button."""
    return Markup(f'<div class="adg-signature">{html}</div>')


def _typed(parameter: Parameter) -> str:
    if not parameter.annotation:
        return parameter.declaration
    stars = parameter.passing.value if parameter.passing.is_variadic else ""
    default = f" = {parameter.default}" if parameter.default else ""
    return f"{stars}{parameter.name}: {parameter.annotation}{default}"
