"""Findings for other programs: JSON, GitHub annotations and SARIF."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from apidefgen.diagnostics import Diagnostic, counted
from apidefgen.report.terminal import printable
from apidefgen.rules import Rule, Severity
from apidefgen.source import Place

#: GitHub shows no more than this many of each level for a step.
MAX_ANNOTATIONS = 10
_GITHUB_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.NOTE: "notice"}


def to_json(value: object) -> str:
    # Escaped as JSON allows, because CI runners read `##[` anywhere in a log as a command.
    return json.dumps(value, indent=2).replace("##[", "##\\u005b")


def finding_fields(found: Diagnostic) -> dict[str, Any]:
    other = found.other_place
    return {
        "rule": found.rule,
        "severity": found.severity.value,
        "op": found.op,
        "subject": found.subject,
        "message": found.message,
        **_place_fields(found.place),
        "suggestion": found.suggestion,
        "other_place": other and _place_fields(other),
    }


def _place_fields(place: Place) -> dict[str, Any]:
    return {"path": Path(place.path).as_posix(), "line": place.line, "column": place.column}


def github_annotations(findings: Sequence[Diagnostic], root: Path) -> Iterator[str]:
    """Workflow commands for the first findings of each level, and a count of the rest."""
    for severity, level in _GITHUB_LEVELS.items():
        of_level = [found for found in findings if found.severity is severity]
        for found in of_level[:MAX_ANNOTATIONS]:
            properties = {
                "file": _relative(found.place, root),
                "line": found.place.line,
                "col": found.place.column,
                "title": f"{found.op}: {found.rule}" if found.op else found.rule,
            }
            listed = ",".join(f"{key}={_property(value)}" for key, value in properties.items())
            text = "%0A".join(map(_data, filter(None, [found.message, found.suggestion])))
            yield f"::{level} {listed}::{text}"
        if len(of_level) > MAX_ANNOTATIONS:
            left = counted(len(of_level) - MAX_ANNOTATIONS, f"more {level}")
            yield f"{left} not annotated: GitHub shows {MAX_ANNOTATIONS} of each level."


def _data(value: object) -> str:
    return printable(str(value).replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(value: object) -> str:
    return _data(value).replace(":", "%3A").replace(",", "%2C")


def _relative(place: Place, root: Path) -> str:
    return Path(os.path.relpath(os.path.realpath(place.path), root)).as_posix()


def sarif(findings: Sequence[Diagnostic], rules: Iterable[Rule], root: Path) -> dict[str, Any]:
    described = [
        {
            "id": rule.id,
            "shortDescription": {"text": rule.id.replace("-", " ").capitalize()},
            "fullDescription": {"text": rule.reason},
            "help": {"text": rule.reason},
            "defaultConfiguration": {"level": rule.severity.value},
        }
        for rule in rules
    ]
    driver = {"name": "apidefgen", "version": version("apidefgen"), "rules": described}
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(found, root) for found in findings],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return {"$schema": schema, "version": "2.1.0", "runs": [run]}


def _sarif_result(found: Diagnostic, root: Path) -> dict[str, Any]:
    text = "; ".join(filter(None, [found.message, found.suggestion]))
    location = {
        "artifactLocation": {"uri": quote(os.fsencode(_relative(found.place, root)))},
        "region": {"startLine": found.place.line, "startColumn": found.place.column},
    }
    return {
        "ruleId": found.rule,
        "level": found.severity.value,
        # In a SARIF message, square brackets make a link.
        "message": {"text": text.replace("[", "\\[").replace("]", "\\]")},
        "locations": [{"physicalLocation": location}],
    }
