"""Formats findings as text for a terminal."""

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
    """Return the text as one line, with terminal control codes and CI log commands escaped."""
    # Under a locale that is not UTF-8, the accents of a path arrive as undecoded bytes.
    line = str(text).encode(errors="surrogateescape").decode(errors="backslashreplace")
    line = _UNUSUAL_CHARACTER.sub(lambda found: repr(found[0])[1:-1], line)
    line = line.replace("##[", "##\\[")
    return line.replace("::", ":\\:", 1) if line.lstrip().startswith("::") else line


def format_diagnostic(found: Diagnostic) -> str:
    """Return a finding with its location, the source line and its hint."""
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
    """Return a sentence that counts the findings of each severity."""
    counts = Counter(found.severity for found in findings)
    parts = [counted(counts[severity], severity.value) for severity in Severity if counts[severity]]
    return f"Found {', '.join(parts)}." if parts else "Found nothing wrong."


def offer_of_fixes(findings: Iterable[Diagnostic]) -> str:
    """Return a sentence that counts the findings which `--fix` can fix, or "" for none."""
    by_safety = Counter(found.fix.is_safe for found in findings if found.fix)
    flags = {True: "--fix", False: "--fix --unsafe-fixes"}
    parts = [
        f"{by_safety[is_safe]:,} with {flags[is_safe]}" for is_safe in flags if by_safety[is_safe]
    ]
    return f"Can fix {', and another '.join(parts)}." if parts else ""


def format_diff_line(line: str) -> str:
    """Colour and escape a line of a diff. Tabs, CR and a BOM are kept, so the diff applies."""
    colour = {"+": "green", "-": "red", "@": "cyan"}.get(line[:1])
    text = line.removesuffix("\r")
    shown = re.sub("[^\t\ufeff]+", lambda part: printable(part[0]), text)
    return style(shown, fg=colour) + line[len(text) :]


def _excerpt(location: Location) -> list[str]:
    """Return the numbered source line, and a line with a caret under the location."""
    if location.source.text is None:
        return []
    before, after = (part.replace("\t", " ") for part in location.excerpt())
    number = f"{location.line:>5}"
    return [
        f"{number} | {printable(before + after)}".rstrip(),
        f"{' ' * len(number)} | {' ' * len(printable(before))}{style('^', bold=True)}",
    ]
