"""Findings as text for people."""

import re
from collections import Counter
from collections.abc import Iterable

from click import style

from apidefgen.diagnostics import Diagnostic, counted
from apidefgen.rules import Severity
from apidefgen.source import Location

COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.NOTE: "cyan"}

_UNUSUAL_CHARACTER = re.compile(r"[^ -~]")


def printable(text: object) -> str:
    """One line that cannot drive a terminal, or a CI runner that reads its log for commands."""
    # Under a locale that is not UTF-8, the accents of a path arrive as undecoded bytes.
    line = str(text).encode(errors="surrogateescape").decode(errors="backslashreplace")
    line = _UNUSUAL_CHARACTER.sub(lambda found: repr(found[0])[1:-1], line)
    line = line.replace("##[", "##\\[")
    return line.replace("::", ":\\:", 1) if line.lstrip().startswith("::") else line


def format_diagnostic(found: Diagnostic) -> str:
    label = style(f"{found.severity}:", fg=COLOURS[found.severity], bold=True)
    rule = style(f"[{found.rule}]", dim=True)
    lines = [f"{printable(found.location)}: {label} {printable(found.message)} {rule}"]
    lines += _excerpt(found.location)
    if found.other_location:
        lines.append(f"{printable(found.other_location)}: note: the other one is here")
        lines += _excerpt(found.other_location)
    if found.suggestion:
        lines.append(f"  {style('help:', bold=True)} {printable(found.suggestion)}")
    return "\n".join(lines)


def tally(findings: Iterable[Diagnostic]) -> str:
    counts = Counter(found.severity for found in findings)
    parts = [counted(counts[severity], severity.value) for severity in Severity if counts[severity]]
    return f"Found {', '.join(parts)}." if parts else "Found nothing wrong."


def offer_of_fixes(findings: Iterable[Diagnostic]) -> str:
    """How many of the findings `--fix` would mend. Empty if it would mend none."""
    by_safety = Counter(found.fix.is_safe for found in findings if found.fix)
    flags = {True: "--fix", False: "--fix --unsafe-fixes"}
    parts = [
        f"{by_safety[is_safe]:,} with {flags[is_safe]}" for is_safe in flags if by_safety[is_safe]
    ]
    return f"Can fix {', and another '.join(parts)}." if parts else ""


def format_diff_line(line: str) -> str:
    """Tabs, a line's end and a byte order mark stay as they are, so that a diff applies."""
    colour = {"+": "green", "-": "red", "@": "cyan"}.get(line[:1])
    text = line.removesuffix("\r")
    shown = re.sub("[^\t\ufeff]+", lambda part: printable(part[0]), text)
    return style(shown, fg=colour) + line[len(text) :]


def _excerpt(location: Location) -> list[str]:
    if location.source.text is None:
        return []
    before, after = (part.replace("\t", " ") for part in location.excerpt())
    number = f"{location.line:>5}"
    return [
        f"{number} | {printable(before + after)}".rstrip(),
        f"{' ' * len(number)} | {' ' * len(printable(before))}{style('^', bold=True)}",
    ]
