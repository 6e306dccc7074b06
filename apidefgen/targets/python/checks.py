"""Finds the names that would break the generated package. Every command runs these checks."""

from collections.abc import Mapping, Sequence

from apidefgen import rules
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Diagnostic, Diagnostics, did_you_mean, quoted
from apidefgen.memo import once_per_object_and
from apidefgen.targets.api import Api, Symbol
from apidefgen.targets.name_checks import (
    Claim,
    check_function_names,
    check_member_names,
    report_collision,
)
from apidefgen.targets.python.names import HIDDEN_MODULE, RAW_MODULE

_PACKAGE_OWN_NAMES = {HIDDEN_MODULE, "_results", "_runtime", "_libraries"}


def check_names(api: Api, settings: Settings) -> Diagnostics:
    """Report the names that collide with each other, or with the package's own names."""
    found = Diagnostics()
    needed = {RAW_MODULE: settings.stubs.raw_ops, "load_libraries": settings.libraries}
    top_level = [name for name, is_needed in needed.items() if is_needed]
    symbols = [each for each in api.ops.values() if each.is_selected and not each.is_skipped]
    for symbol in symbols:
        found += _check_op(symbol, top_level)
    check_function_names(api, (Claim(each, name) for each in symbols for name in each.names), found)
    raw_names = (Claim(each, each.raw_name) for each in symbols if each.raw_name)
    check_function_names(api, raw_names, found, "give one of them visibility: SKIP")
    return found


def _as_key(names: Sequence[str]) -> object:
    return names


@once_per_object_and(_as_key)
def _check_op(symbol: Symbol, top_level: Sequence[str]) -> Sequence[Diagnostic]:
    """Return an op's errors that do not depend on other ops. `top_level` names are reserved."""
    found = Diagnostics()
    check_member_names(symbol, found)
    if symbol.is_hidden:
        return found
    for name in symbol.names:
        for depth, part in enumerate(name.path):
            is_special = part.startswith("_") and part.endswith("_")
            if is_special or part in _PACKAGE_OWN_NAMES or (depth == 0 and part in top_level):
                message = f"{name} uses the name {part}, which the package needs for itself"
                claim = Claim(symbol, name)
                report_collision(claim, None, message, "give it another endpoint", found)
    return found


def check_aliases(settings: Settings, ops: Mapping[str, Symbol]) -> Diagnostics:
    """Report the `keyword_aliases` that name no op or parameter, or reuse a parameter's name."""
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
        names = [each.name for each in ops[op_name].parameters if not each.is_node_name]
        for former, current in aliases.items():
            if former in (*names, "name"):
                message = f"{op_name} still has a parameter {quoted(former)}"
                report((op_name, former), message, "write former: current, or remove the entry")
            elif current not in names:
                message = f"{op_name} has no parameter {quoted(current)}"
                report((op_name, former), message, did_you_mean(current, names))
    return found
