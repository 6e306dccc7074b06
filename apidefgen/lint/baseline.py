"""Baselines: files of known findings that lint does not report.

An entry has no line number, so other edits keep it valid.
"""

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from apidefgen.diagnostics import Diagnostic
from apidefgen.errors import RunError
from apidefgen.output import replace_files
from apidefgen.rules import RULES

_FORMAT = 1


class _Key(NamedTuple):
    rule: str
    op: str
    subject: str


class Comparison(NamedTuple):
    """The result of comparing findings with a baseline."""

    new: list[Diagnostic]
    known: int
    #: How many entries match no finding any more.
    fixed: int


def _key(finding: Diagnostic) -> _Key:
    return _Key(finding.rule, finding.op or "", finding.subject)


def write(findings: Iterable[Diagnostic], path: Path) -> None:
    """Write the findings as a baseline file, sorted and one per line so that changes merge well."""
    if path.is_file() and (content := path.read_bytes()) and b'"findings"' not in content:
        raise RunError(f"{path} is not a baseline, so it is not overwritten", "name another file")
    keys = sorted(_key(finding) for finding in findings if RULES[finding.rule].adjustable)
    entries = ",".join(f"\n  {json.dumps(key._asdict())}" for key in keys)
    text = f'{{"format": {_FORMAT}, "findings": [{entries}\n]}}\n'
    replace_files({path.resolve(): text.encode()})


def compare(findings: Iterable[Diagnostic], baseline: Path) -> Comparison:
    """Match the findings against a baseline file. Each entry covers only one finding."""
    entries = Counter(_read(baseline))
    total, new = entries.total(), []
    for finding in findings:
        if entries[_key(finding)] and RULES[finding.rule].adjustable:
            entries[_key(finding)] -= 1
        else:
            new.append(finding)
    return Comparison(new, total - entries.total(), entries.total())


def _read(path: Path) -> list[_Key]:
    """Return the entries of a baseline file. Raise RunError if it is missing or invalid."""
    if not path.is_file():
        raise RunError(
            f"no such baseline: {path}", "write it with 'apidefgen lint --write-baseline'"
        )
    hint = "restore it, or delete it and run --write-baseline"
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > _FORMAT:
            raise RunError(f"{path} is from a newer apidefgen", "upgrade apidefgen")
        return [
            _Key(*(str(entry[field]) for field in _Key._fields)) for entry in stored["findings"]
        ]
    except json.JSONDecodeError as error:
        raise RunError(
            f"{path}:{error.lineno}:{error.colno}: not JSON: {error.msg}", hint
        ) from None
    except (KeyError, TypeError, ValueError, RecursionError):
        raise RunError(f"{path} is not a baseline", hint) from None
