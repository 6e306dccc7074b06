"""Formats the output of `explain`."""

from click import style

from apidefgen.report.terminal import printable
from apidefgen.targets.origins import field_origins
from apidefgen.targets.python import PythonApi, PythonOp


def explain(api: PythonApi, op: PythonOp) -> str:
    """Return the op's signature and names, and the layer that set each of its fields."""
    location = op.resolved.op_def.location
    lines = [f"{style(op.name, bold=True)}, defined at {printable(location)}", ""]
    head = f"{api.package}.{op.names[0]}" if op.names else op.name
    lines += map(printable, op.signature.format(head).split("\n"))
    if not op.names:
        reason = "it is skipped" if op.is_skipped else "the API version leaves it out"
        lines.append(f"  not in the package: {reason}")
    for name in op.names:
        if op.is_deprecated(name):
            advice = api.deprecation_advice(op, name)
            lines.append(printable(f"  {api.package}.{name} is {op.status}. {advice}").rstrip())
        elif name is not op.names[0]:
            lines.append(f"  also at {api.package}.{name}")
    lines.append("")
    for field in field_origins(op.resolved):
        lines.append(f"{style(str(field.key), bold=True)} = {printable(field.value)}")
        for step in field.steps:
            where = printable(f"{api.origin(step.assignment.layer)}, {step.assignment.location}")
            if step.is_overridden:
                lines.append(style(f"    overrides {printable(step.value)} from {where}", dim=True))
            else:
                lines.append(f"    set by {where}")
    return "\n".join(lines)
