"""The parts of the manual that are generated from the code."""

import inspect
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import click

from apidefgen.changes.kinds import KINDS
from apidefgen.changes.plan import model as plan
from apidefgen.cli import main
from apidefgen.config.keys import json_schema, keys_of
from apidefgen.config.manifest import Manifest
from apidefgen.config.settings import Settings
from apidefgen.migrate.rules import RULES as MIGRATE_RULES
from apidefgen.rules import RULES, Severity
from apidefgen.targets.neutral import SCHEMA_FILE
from apidefgen.usage.rules import RULES as USAGE_RULES

_KEY_HEADINGS = "Key", "Default", "Meaning"
_MIN_USES_OF_A_SHARED_OPTION = 5


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def lint_rules() -> str:
    rows = (
        (f"`{rule.id}`", rule.severity.value + ("" if rule.adjustable else ", fixed"), rule.reason)
        for rule in RULES.values()
    )
    return _table(["Rule", "Default", "Why"], rows)


def usage_rules() -> str:
    rows = ((f"`{rule.id}`", rule.severity.value, rule.reason) for rule in USAGE_RULES)
    return _table(["Rule", "Severity", "Why"], rows)


def migrate_rules() -> str:
    rows = ((f"`{rule.id}`", rule.severity.value, rule.reason) for rule in MIGRATE_RULES.values())
    return _table(["Rule", "Severity", "Why"], rows)


def plan_fields() -> str:
    records = {
        "The plan": plan.Plan,
        "Function": plan.Function,
        "Method": plan.Method,
        "Signatures": plan.Signatures,
        "Parameter": plan.OldParameter,
        "Old output": plan.OldOutput,
        "Computed names": plan.ComputedNames,
    }
    rows = (
        (title, f"`{key.name}`", key.description)
        for title, record in records.items()
        for key in keys_of(record)
    )
    return _table(["Object", "Field", "Meaning"], rows)


def kinds_of_change() -> str:
    titles = {
        (Severity.ERROR, True): "Breaking, silently (`error`)",
        (Severity.ERROR, False): "Breaking (`error`)",
        (Severity.WARNING, False): "Notices (`warning`)",
        (Severity.NOTE, False): "Safe (`note`)",
    }
    sections = []
    for level, title in titles.items():
        kinds = [kind for kind in KINDS.values() if (kind.severity, kind.is_silent) == level]
        rows = ((f"`{kind.id}`", kind.meaning) for kind in kinds)
        sections.append(f"### {title}\n\n{_table(['Rule', 'Meaning'], rows)}")
    return "\n\n".join(sections)


def config_keys() -> str:
    titles = {
        "stubs": "The Python package",
        "docs": "The site",
        "releases": "The site",
        "targets": "Other languages",
        "lint": "Lint",
        "review": "Review",
    }
    groups: dict[str, list[Sequence[str]]] = {"Inputs and names": []}
    groups |= {title: [] for title in titles.values()}
    for name, schema in json_schema(Settings, "")["properties"].items():
        groups[titles.get(name, "Inputs and names")] += _key_rows(name, schema, with_items=True)
    return "\n\n".join(
        f"### {title}\n\n{_table(_KEY_HEADINGS, rows)}" for title, rows in groups.items()
    )


def manifest_keys() -> str:
    keys = json_schema(Manifest, "")["properties"].items()
    return _table(_KEY_HEADINGS, (row for key in keys for row in _key_rows(*key, with_items=False)))


def _key_rows(name: str, schema: dict[str, Any], with_items: bool) -> Iterator[Sequence[str]]:
    """Yield the rows of a key and the keys below it. `with_items` includes lists and maps."""
    if "properties" not in schema:
        default = json.dumps(schema["default"]).strip('"') if "default" in schema else ""
        yield f"`{name}`", default and f"`{default}`", schema["description"]
        if not with_items:
            return
        name += "[]" if "items" in schema else ".NAME"
        schema = schema.get("items") or schema.get("additionalProperties") or {}
    for key, value in schema.get("properties", {}).items():
        yield from _key_rows(f"{name}.{key}", value, with_items)


def model_fields() -> str:
    parts = json.loads(SCHEMA_FILE.read_bytes())["$defs"]
    rows = (
        (f"`{part}.{name}`", field.get("description", ""))
        for part, schema in parts.items()
        for name, field in schema.get("properties", {}).items()
    )
    return _table(["Field", "Meaning"], rows)


def commands() -> str:
    every = dict(_walk(main, ""))
    uses = Counter(row for command in every.values() for row in _option_rows(command))
    shared = [row for row, count in uses.items() if count >= _MIN_USES_OF_A_SHARED_OPTION]
    overview = (
        (f"[`{name}`](#{name.replace(' ', '-')})", _as_markdown(command.get_short_help_str(200)))
        for name, command in every.items()
    )
    parts = [
        _table(["Command", "Purpose"], overview),
        "## Shared options",
        "Several commands take these options. Each command's section says which.",
        _table(["Option", "Meaning"], shared),
    ]
    for name, command in every.items():
        usage = " ".join([name, *command.collect_usage_pieces(click.Context(command))])
        parts += [f"## {name}", f"`apidefgen {usage}`", _as_markdown(command.help or "")]
        rows = _option_rows(command)
        if own := [row for row in rows if row not in shared]:
            parts.append(_table(["Option", "Meaning"], own))
        if flags := [flag.split()[0] for flag, text in rows if (flag, text) in shared]:
            parts.append(f"[Shared options](#shared-options): {', '.join(flags)}.")
    return "\n\n".join(parts)


def _walk(group: click.Group, prefix: str) -> Iterator[tuple[str, click.Command]]:
    """Yield each visible command and subcommand, with its full name."""
    for name, command in group.commands.items():
        if not command.hidden:
            yield prefix + name, command
            if isinstance(command, click.Group):
                yield from _walk(command, f"{name} ")


def _option_rows(command: click.Command) -> list[tuple[str, str]]:
    """Return the flags and the help text of each of a command's options."""
    rows = []
    for option in command.params:
        if isinstance(option, click.Option):
            flags = ", ".join(f"`{flag}`" for flag in (*option.opts, *option.secondary_opts))
            text = _as_markdown(option.help or "")
            if isinstance(option.type, click.Choice):
                text += f" One of {', '.join(f'`{choice}`' for choice in option.type.choices)}."
            elif not option.is_flag:
                flags += f" `{option.make_metavar(click.Context(command))}`"
            rows.append((flags, text))
    return rows


def _as_markdown(help_text: str) -> str:
    """Return a help text with its options formatted as code."""
    return re.sub(r"(?<!extract )--[a-z-]+|>>>", r"`\g<0>`", inspect.cleandoc(help_text).strip())


TABLES: dict[str, Callable[[], str]] = {
    table.__name__: table
    for table in (
        lint_rules,
        usage_rules,
        migrate_rules,
        plan_fields,
        kinds_of_change,
        config_keys,
        manifest_keys,
        model_fields,
        commands,
    )
}
