"""Checks `stubs.keyword_aliases` against the functions that it names."""

from collections.abc import Mapping

from apidefgen import rules
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Diagnostics, did_you_mean, quoted
from apidefgen.targets.python.functions import PythonOp


def check_aliases(settings: Settings, ops: Mapping[str, PythonOp]) -> Diagnostics:
    """Report the aliases that name no op or parameter, or reuse the name of a parameter."""
    found = Diagnostics()

    def report(keys: tuple[str, ...], message: str, suggestion: str) -> None:
        location = settings.location_of("stubs", "keyword_aliases", *keys)
        op, subject = keys[0], "".join(keys[1:])
        found.report(
            rules.INVALID_ALIAS, location, message, op=op, subject=subject, suggestion=suggestion
        )

    for op_name, aliases in settings.stubs.keyword_aliases.items():
        if op_name not in ops:
            report((op_name,), f"no OpList has an op {quoted(op_name)}", did_you_mean(op_name, ops))
            continue
        names = [parameter.name for parameter in ops[op_name].signature.parameters]
        for former, current in aliases.items():
            if former in (*names, "name"):
                message = f"{op_name} still has a parameter {quoted(former)}"
                report((op_name, former), message, "write former: current, or remove the entry")
            elif current not in names:
                message = f"{op_name} has no parameter {quoted(current)}"
                report((op_name, former), message, did_you_mean(current, names))
    return found
