"""Formats a report as text, Markdown or JSON."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from click import style

from apidefgen.report import terminal
from apidefgen.report.terminal import printable
from apidefgen.usage.layout import Section, Table, lay_out
from apidefgen.usage.report import UsageReport
from apidefgen.usage.results import ModelUsage

#: A longer cell shifts only the rest of its own row, and does not widen the column.
_MAX_COLUMN_WIDTH = 64


def as_text(report: UsageReport, *, with_shapes: bool) -> str:
    sections = (lay_out(model, with_shapes=with_shapes) for model in report.models)
    blocks = ["\n".join(_section_lines(section)) for section in sections]
    blocks.append("\n".join(map(terminal.format_diagnostic, report.findings)))
    return "".join(f"{block}\n\n" for block in blocks if block).removesuffix("\n")


def _section_lines(section: Section) -> Iterator[str]:
    yield f"{style(printable(section.path), bold=True)}: {printable(section.summary)}"
    for label, text in section.facts:
        yield f"  {label}: {printable(text)}"
    for table in section.tables:
        yield ""
        if table.title:
            yield f"  {style(table.title, bold=True)}"
        header, *rows = _aligned(table)
        yield f"  {style(header, dim=True)}"
        yield from (f"  {row}" for row in rows)


def _aligned(table: Table) -> list[str]:
    columns = []
    for column in table.columns:
        cells = [column.title, *map(printable, column.cells)]
        width = min(max(map(len, cells)), _MAX_COLUMN_WIDTH)
        columns.append(
            [cell.rjust(width) if column.is_number else cell.ljust(width) for cell in cells]
        )
    return ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]


def as_markdown(report: UsageReport, *, with_shapes: bool, remark: str) -> str:
    from apidefgen.report.markdown import FILTERS
    from apidefgen.templating import Templates  # Jinja takes longer to import than a run takes.

    return Templates(None, FILTERS).render(
        "usage/report.md.jinja",
        sections=[lay_out(model, with_shapes=with_shapes) for model in report.models],
        findings=report.findings,
        remark=remark,
    )


def as_json(report: UsageReport) -> str:
    from apidefgen.report.machine import finding_fields, to_json

    models = list(map(_model_fields, report.models))
    return (
        to_json({"models": models, "findings": list(map(finding_fields, report.findings))}) + "\n"
    )


def _model_fields(model: ModelUsage) -> dict[str, Any]:
    fields = asdict(model)
    flat_graph = fields.pop("flat_graph")
    return fields | (flat_graph or {})
