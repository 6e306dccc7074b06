"""Formats the output of `explain`."""

from click import style

from apidefgen.report.terminal import printable
from apidefgen.targets.api import Api, Symbol
from apidefgen.targets.naming import FunctionName
from apidefgen.targets.origins import field_origins


def explain(api: Api, symbol: Symbol) -> str:
    """Return an op's signature and names, and the layer that set each of its fields."""
    op = symbol.op
    lines = [f"{style(op.name, bold=True)}, defined at {printable(symbol.location)}", ""]
    canonical = symbol.names[0] if symbol.names else FunctionName((op.name,), symbol.location)
    signature = api.spelling.signature(symbol, canonical, in_full=bool(symbol.names))
    lines += map(printable, signature.removeprefix("def ").split("\n"))
    if not symbol.names:
        lines.append(f"  not in the package: {symbol.why_absent}")
    for name in symbol.names:
        if symbol.is_deprecated(name):
            status = "removed" if symbol.is_removed else "deprecated"
            advice = api.deprecation_advice(symbol, name)
            lines.append(printable(f"  {api.spell(name)} is {status}. {advice}").rstrip())
        elif name is not canonical:
            lines.append(f"  also at {api.spell(name)}")
    lines.append("")
    for field in field_origins(op):
        lines.append(f"{style(str(field.key), bold=True)} = {printable(field.value)}")
        for step in field.steps:
            where = printable(f"{api.origin(step.assignment.layer)}, {step.assignment.location}")
            if step.is_overridden:
                lines.append(style(f"    overrides {printable(step.value)} from {where}", dim=True))
            else:
                lines.append(f"    set by {where}")
    return "\n".join(lines)
