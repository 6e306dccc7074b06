"""Switches, regrades and silences findings, as the config and the files' comments say."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from apidefgen import rules
from apidefgen.config.settings import LintSettings
from apidefgen.diagnostics import Diagnostic, Diagnostics, did_you_mean, quoted
from apidefgen.model import Inputs
from apidefgen.rules import RULES
from apidefgen.source import Place, Source
from apidefgen.syntax.outline import Node, outline
from apidefgen.syntax.reader import read_text
from apidefgen.syntax.tokens import Comment
from apidefgen.syntax.tree import fields_of

_MARK = "apidefgen:"
_DIRECTIVE = re.compile(rf"#+\s*{_MARK}\s*(?P<verb>\S*)(?P<rules>(?:(?!\s--\s)[\w\s,-])*)")


def apply_policy(found: Diagnostics, inputs: Inputs, settings: LintSettings) -> list[Diagnostic]:
    silences = _Silences(found)
    for source in {op.place.path: op.place.source for op in inputs.ops.values()}.values():
        silences.read(source, "OpList")
    for layer in inputs.layers:
        for source in layer.sources:
            silences.read(source, "ApiDefs")
    graded = []
    for finding in found:
        rule = RULES[finding.rule]
        severity = settings.rules.get(rule.id, rule.severity)
        if severity and not (rule.adjustable and silences.cover(finding)):
            graded.append(replace(finding, severity=severity))
    return graded


class _Silences:
    """`# apidefgen: ignore RULE` covers the field below or beside it, with all that is in it."""

    def __init__(self, found: Diagnostics) -> None:
        self._found = found
        #: By path and rule: sorted, and never overlapping.
        self._spans: dict[tuple[str, str], list[range]] = defaultdict(list)

    def read(self, source: Source, message_name: str) -> None:
        if not source.text or _MARK not in source.text:
            return
        problems = Diagnostics()
        file = read_text(source, message_name, problems, allow_newer=True)
        if any(problem.rule == rules.SYNTAX.id for problem in problems):
            return
        root = outline(source.text, file, fields_of(message_name))
        spans = [span for node in root.walk() for span in self._spans_of(node, source)]
        for rule, span in sorted(spans, key=lambda each: (each[1].start, -each[1].stop)):
            known = self._spans[source.path, rule]
            if not known or span.start >= known[-1].stop:
                known.append(span)

    def _spans_of(self, node: Node, source: Source) -> Iterator[tuple[str, range]]:
        for comment in (*node.above, *node.beside, *node.last):
            if directive := _DIRECTIVE.match(comment.text):
                is_whole = directive["verb"] == "ignore-file"
                span = range(len(source.text or "")) if is_whole else range(node.start, node.end)
                yield from ((rule, span) for rule in self._rules(directive, comment, source))

    def _rules(self, directive: re.Match[str], comment: Comment, source: Source) -> list[str]:
        def report(message: str, suggestion: str, subject: str = "") -> None:
            place = Place(source, comment.offset)
            self._found.report(
                rules.INVALID_SILENCE, place, message, subject=subject, suggestion=suggestion
            )

        names = re.findall(r"[\w-]+", directive["rules"])
        if directive["verb"] not in ("ignore", "ignore-file") or not names:
            report("this comment silences nothing", f"write '# {_MARK} ignore RULE -- reason'")
            return []
        for name in names:
            if name not in RULES:
                suggestion = did_you_mean(name, RULES) or "put ' -- ' before a reason"
                report(f"unknown rule {quoted(name)}", suggestion, name)
        return names

    def cover(self, finding: Diagnostic) -> bool:
        for place in filter(None, [finding.place, finding.other_place]):
            spans = self._spans.get((place.path, finding.rule), [])
            index = bisect_right(spans, place.offset, key=lambda span: span.start)
            if index and place.offset in spans[index - 1]:
                return True
        return False
