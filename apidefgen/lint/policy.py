"""Applies the config's severities and the files' `ignore` comments to findings."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from apidefgen import rules
from apidefgen.config.settings import LintSettings
from apidefgen.diagnostics import Diagnostic, Diagnostics, Edit, Fix, did_you_mean, quoted
from apidefgen.load.inputs import InputFile, Inputs
from apidefgen.memo import once_per_object
from apidefgen.rules import RULES
from apidefgen.source import Location
from apidefgen.syntax.repairs import nearest_word
from apidefgen.syntax.tree import Document

_MARK = "apidefgen:"
_DIRECTIVE = re.compile(rf"#+\s*{_MARK}\s*(?P<verb>\S*)(?P<rules>(?:(?!\s--\s)[\w\s,-])*)")
_RULE_ID = re.compile(r"[\w-]+")


def apply_policy(
    findings: Iterable[Diagnostic], inputs: Inputs, settings: LintSettings
) -> list[Diagnostic]:
    """Return the findings with their configured severities, without those off or silenced.

    Findings about invalid `ignore` comments are added.
    """
    op_lists: Iterable[InputFile] = inputs.registry.files.values()
    in_layers = [file for layer in inputs.layers for file in layer.files.values()]
    silences = {
        file.source.path: found for file in (*op_lists, *in_layers) if (found := _silences_of(file))
    }

    def is_silenced(finding: Diagnostic) -> bool:
        return RULES[finding.rule].adjustable and any(
            location
            and location.path in silences
            and silences[location.path].cover(finding.rule, location)
            for location in (finding.location, finding.other_location)
        )

    kept = []
    for finding in (*findings, *(found for each in silences.values() for found in each.problems)):
        # An invalid override is an error here even if its op is unused, since TensorFlow rejects
        # the file. An invalid OpDef that is unused may be somebody else's, so it stays a warning.
        is_op_def = finding.rule == rules.INVALID_OP.id
        default = finding.severity if is_op_def else RULES[finding.rule].severity
        severity = settings.severity_of(finding.rule, default)
        if severity and not is_silenced(finding):
            is_same = severity is finding.severity
            kept.append(finding if is_same else replace(finding, severity=severity))
    return kept


def silencing_edit(finding: Diagnostic, document: Document) -> Edit | None:
    """Return an edit that adds an `ignore` comment above the finding's field, if there is one."""
    source, text = document.source, document.source.text or ""
    for node in reversed(document.nodes_at(finding.location.offset)[1:]):
        line_start = text.rfind("\n", 0, node.start) + 1
        indent = text[line_start : node.start]
        if not indent.strip():
            return Edit(Location(source, line_start), f"{indent}# {_MARK} ignore {finding.rule}\n")
    return None


class _Silences:
    """The `# apidefgen: ignore RULE` comments of one file.

    Each comment covers the field below or beside it, and everything inside that field.
    """

    def __init__(self, document: Document) -> None:
        self.problems = Diagnostics()
        spans = []
        for node, comments in document.comments.items():
            for comment in (*comments.above, *comments.beside, *comments.last):
                if directive := _DIRECTIVE.match(comment.text):
                    covered = document.root if directive["verb"] == "ignore-file" else node
                    location = Location(document.source, comment.offset, len(comment.text))
                    span = range(covered.start, covered.end)
                    spans += [(rule, span) for rule in self._rules(directive, location)]
        #: By rule: sorted, and never overlapping.
        self._spans: dict[str, list[range]] = defaultdict(list)
        for rule, span in sorted(spans, key=lambda each: (each[1].start, -each[1].stop)):
            known = self._spans[rule]
            if not known or span.start >= known[-1].stop:
                known.append(span)

    def _rules(self, directive: re.Match[str], location: Location) -> list[str]:
        """Return the rule ids that a comment names, and report what is invalid in it."""

        def report(
            message: str, suggestion: str, subject: str = "", fix: Fix | None = None
        ) -> None:
            self.problems.report(
                rules.INVALID_SILENCE,
                location,
                message,
                subject=subject,
                suggestion=suggestion,
                fix=fix,
            )

        words = list(_RULE_ID.finditer(directive.string, *directive.span("rules")))
        if directive["verb"] not in ("ignore", "ignore-file") or not words:
            report("this comment silences nothing", f"write '# {_MARK} ignore RULE -- reason'")
            return []
        for word in words:
            if (name := word[0]) not in RULES:
                suggestion = did_you_mean(name, RULES) or "put ' -- ' before a reason"
                written = Location(location.source, location.offset + word.start(), len(name))
                fix = nearest_word(written, name, RULES)
                report(f"unknown rule {quoted(name)}", suggestion, name, fix)
        return [word[0] for word in words]

    def cover(self, rule: str, location: Location) -> bool:
        """Return whether a comment silences the rule at the location."""
        spans = self._spans.get(rule, [])
        index = bisect_right(spans, location.offset, key=lambda span: span.start)
        return index > 0 and location.offset in spans[index - 1]


@once_per_object
def _silences_of(file: InputFile) -> _Silences | None:
    """Return the file's `ignore` comments, or None if it has none."""
    has_any = _MARK in (file.source.text or "")
    return _Silences(file.document) if file.document and has_any else None
