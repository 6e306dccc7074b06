"""Finds names that become a generated file or folder, but that Windows reserves for devices."""

import re

from apidefgen import rules
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Diagnostics
from apidefgen.source import Location

_DEVICE = re.compile(r"aux|con|nul|prn|com[1-9]|lpt[1-9]", re.IGNORECASE)


def check_settings(settings: Settings, found: Diagnostics) -> None:
    """Report reserved names in the package's name, and in the namespaces of `prefixes`."""
    dotted_names = [(settings.package, settings.location_of("package"))]
    dotted_names += [(to, settings.location_of("prefixes")) for to in settings.prefixes.values()]
    names = {part: location for dotted, location in dotted_names for part in dotted.split(".")}
    report_reserved(names, None, found)


def report_reserved(names: dict[str, Location], op: str | None, found: Diagnostics) -> None:
    """Report each of the names that Windows reserves, at its location."""
    for name in filter(_DEVICE.fullmatch, names):
        found.report(
            rules.WINDOWS_RESERVED_NAME,
            names[name],
            f"Windows reserves the name '{name}', so it cannot check out the generated files",
            op=op,
            subject=name,
            suggestion="choose another name",
        )
