"""The parts of the manual that are generated from the code."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import click

from apidefgen.changes.kinds import KINDS
from apidefgen.cli import main
from apidefgen.config.keys import json_schema, keys_of
from apidefgen.config.settings import Settings
from apidefgen.migrate import plan
from apidefgen.migrate.rules import RULES as MIGRATE_RULES
from apidefgen.rules import RULES, Severity
from apidefgen.targets.neutral import SCHEMA_FILE
from apidefgen.targets.templated.manifest import Manifest
from apidefgen.usage.rules import RULES as USAGE_RULES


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
    return _keys(Settings)


def manifest_keys() -> str:
    return _keys(Manifest)


def _keys(section: type) -> str:
    def rows(schema: dict[str, Any], prefix: str) -> Iterator[Sequence[str]]:
        for key, value in schema["properties"].items():
            if "properties" in value:
                yield from rows(value, f"{prefix}{key}.")
            else:
                default = json.dumps(value["default"]).strip('"') if "default" in value else ""
                yield f"`{prefix}{key}`", default and f"`{default}`", value["description"]

    return _table(["Key", "Default", "Meaning"], rows(json_schema(section, ""), ""))


def model_fields() -> str:
    parts = json.loads(SCHEMA_FILE.read_bytes())["$defs"]
    rows = (
        (f"`{part}.{name}`", field.get("description", ""))
        for part, schema in parts.items()
        for name, field in schema.get("properties", {}).items()
    )
    return _table(["Field", "Meaning"], rows)


def commands() -> str:
    def walk(group: click.Group, prefix: str) -> Iterator[tuple[str, click.Command]]:
        for name, command in group.commands.items():
            if command.hidden:
                continue
            yield prefix + name, command
            if isinstance(command, click.Group):
                yield from walk(command, f"{name} ")

    every = dict(walk(main, ""))
    users: dict[tuple[str, str], list[str]] = {}
    for name, command in every.items():
        for option in command.params:
            if isinstance(option, click.Option):
                users.setdefault(_describe(option), []).append(name)
    summaries = (
        (f"`{name}`", (command.help or "").split("\n")[0]) for name, command in every.items()
    )
    options = ((flag, text, ", ".join(names)) for (flag, text), names in sorted(users.items()))
    return (
        f"{_table(['Command', 'Does'], summaries)}\n\n## Options\n\n"
        f"{_table(['Option', 'Meaning', 'Commands'], options)}"
    )


def _describe(option: click.Option) -> tuple[str, str]:
    flags = ", ".join(f"`{flag}`" for flag in (*option.opts, *option.secondary_opts))
    choices = ", ".join(f"`{choice}`" for choice in getattr(option.type, "choices", ()))
    return flags, " ".join(filter(None, [option.help, choices and f"One of {choices}."]))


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
