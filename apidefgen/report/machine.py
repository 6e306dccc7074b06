"""Formats findings for other programs: JSON, GitHub annotations and SARIF."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from apidefgen.diagnostics import Diagnostic, counted
from apidefgen.report.terminal import printable
from apidefgen.rules import Rule, Severity
from apidefgen.source import Location, relative_path

#: GitHub shows no more than this many of each level for a step.
MAX_ANNOTATIONS = 10
_GITHUB_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.NOTE: "notice"}
# In a SARIF message, square brackets make a link and braces a placeholder.
_SARIF_ESCAPES = str.maketrans({"[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def to_json(value: object) -> str:
    """Return the value as indented JSON that is safe to print in a CI log."""
    # Escaped as JSON allows, because CI runners read `##[` anywhere in a log as a command.
    return json.dumps(value, indent=2).replace("##[", "##\\u005b")


def finding_fields(found: Diagnostic) -> dict[str, Any]:
    """Return a finding as the fields of its JSON object."""
    other = found.other_location
    return {
        "rule": found.rule,
        "severity": found.severity.value,
        "op": found.op,
        "subject": found.subject,
        "message": found.message,
        **_location_fields(found.location),
        "suggestion": found.suggestion,
        "other_place": other and _location_fields(other),
    }


def _location_fields(location: Location) -> dict[str, Any]:
    return {
        "path": Path(location.path).as_posix(),
        "line": location.line,
        "column": location.column,
        "end_line": location.end.line,
        "end_column": location.end.column,
    }


def github_annotations(findings: Sequence[Diagnostic], root: Path) -> Iterator[str]:
    """Yield GitHub annotations for the first findings of each level, and a count of the rest."""
    for severity, level in _GITHUB_LEVELS.items():
        of_level = [found for found in findings if found.severity is severity]
        for found in of_level[:MAX_ANNOTATIONS]:
            properties = {
                "file": _relative(found.location, root),
                **_github_range(found.location),
                "title": f"{found.op}: {found.rule}" if found.op else found.rule,
            }
            listed = ",".join(f"{key}={_property(value)}" for key, value in properties.items())
            text = "%0A".join(map(_data, filter(None, [found.message, found.suggestion])))
            yield f"::{level} {listed}::{text}"
        if len(of_level) > MAX_ANNOTATIONS:
            left = counted(len(of_level) - MAX_ANNOTATIONS, f"more {level}")
            yield f"{left} not annotated: GitHub shows {MAX_ANNOTATIONS} of each level."


def _github_range(location: Location) -> dict[str, int]:
    start, end = {"line": location.line, "col": location.column}, location.end
    if end.line != location.line:
        return start | {"endLine": end.line}  # GitHub uses columns only within one line.
    return start | {"endColumn": end.column} if location.length else start


def _data(value: object) -> str:
    """Escape the message of a GitHub workflow command."""
    return printable(str(value).replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(value: object) -> str:
    """Escape a property value of a GitHub workflow command."""
    return _data(value).replace(":", "%3A").replace(",", "%2C")


def _relative(location: Location, root: Path) -> str:
    return relative_path(os.path.realpath(location.path), root).as_posix()


def sarif(findings: Sequence[Diagnostic], rules: Iterable[Rule], root: Path) -> dict[str, Any]:
    """Return a SARIF 2.1.0 log, with paths relative to `root`."""
    driver = {
        "name": "apidefgen",
        "version": version("apidefgen"),
        "rules": [_sarif_rule(rule) for rule in rules],
    }
    results = [
        _sarif_result(found, fingerprint, root)
        for found, fingerprint in zip(findings, _fingerprints(findings, root), strict=True)
    ]
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return {"$schema": schema, "version": "2.1.0", "runs": [run]}


def _sarif_rule(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.id,
        "shortDescription": _sarif_message(rule.id.replace("-", " ").capitalize()),
        "fullDescription": _sarif_message(rule.reason),
        "help": _sarif_message(rule.reason),
        "defaultConfiguration": {"level": rule.severity.value},
    }


def _sarif_result(found: Diagnostic, fingerprint: str, root: Path) -> dict[str, Any]:
    result = {
        "ruleId": found.rule,
        "level": found.severity.value,
        "message": _sarif_message("; ".join(filter(None, [found.message, found.suggestion]))),
        "locations": [_sarif_location(found.location, root)],
        "partialFingerprints": {"apidefgen/v1": fingerprint},
    }
    if found.other_location:
        other = _sarif_location(found.other_location, root)
        result["relatedLocations"] = [other | {"message": _sarif_message("the other one is here")}]
    return result


def _sarif_message(text: str) -> dict[str, str]:
    return {"text": text.translate(_SARIF_ESCAPES)}


def _sarif_location(location: Location, root: Path) -> dict[str, Any]:
    region = {"startLine": location.line, "startColumn": location.column}
    if location.length:
        region |= {"endLine": location.end.line, "endColumn": location.end.column}
    uri = quote(os.fsencode(_relative(location, root)))
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


def _fingerprints(findings: Iterable[Diagnostic], root: Path) -> Iterator[str]:
    """Yield an id for each finding that does not depend on its line. Repeats are numbered."""
    seen: Counter[str] = Counter()
    for found in findings:
        identity = json.dumps(
            [_relative(found.location, root), found.rule, found.op, found.subject]
        )
        seen[identity] += 1
        yield f"{sha256(identity.encode()).hexdigest()[:32]}:{seen[identity]}"
