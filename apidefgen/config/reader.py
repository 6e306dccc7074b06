"""Reads `apidefgen.yaml` into Settings."""

import json
import os
from pathlib import Path
from typing import Any

from apidefgen.config.settings import (
    SCHEMA_FILE,
    Acceptance,
    DocsSettings,
    LintSettings,
    ReviewSettings,
    Settings,
    StubsSettings,
    namespace_problem,
    package_name_problem,
)
from apidefgen.config.yaml_file import YamlFile
from apidefgen.diagnostics import Diagnostics, did_you_mean, quoted
from apidefgen.rules import RULES, Severity
from apidefgen.source import Source


def read_config(source: Source) -> Settings:
    """Raises InputError with all that is wrong in it."""
    diagnostics = Diagnostics()
    file = YamlFile(source, json.loads(SCHEMA_FILE.read_bytes()), diagnostics)
    diagnostics.raise_errors()
    settings = _settings(file, Path(source.path))
    _check_values(file, settings)
    diagnostics.raise_errors()
    return settings


def _settings(file: YamlFile, config_file: Path) -> Settings:
    def path(written: str | Path) -> Path:
        name = os.fsdecode(str(written).replace("\\", "/").encode())  # UTF-8, in any locale.
        joined = config_file.parent / os.path.expanduser(name)
        return Path(os.path.normpath(joined))

    def paths(section: dict[str, Any], key: str) -> tuple[Path, ...]:
        return tuple(map(path, _strings(section, key)))

    data = file.data
    stubs, docs, lint, review = (data.get(key, {}) for key in ("stubs", "docs", "lint", "review"))
    accept = (
        Acceptance(**entry, place=file.place(["review", "accept", index]))
        for index, entry in enumerate(review.get("accept", []))
    )
    return Settings(
        config_file=config_file,
        ops=paths(data, "ops"),
        layers=paths(data, "layers"),
        libraries=paths(data, "libraries"),
        package=data.get("package", Settings.package),
        api_version=data.get("api_version"),
        prefixes={key.removesuffix(">"): to for key, to in data.get("prefixes", {}).items()},
        only=_strings(data, "only"),
        exclude=_strings(data, "exclude"),
        templates=path(data["templates"]) if "templates" in data else None,
        products=tuple(each for each in Settings.products if each in data) or Settings.products,
        stubs=StubsSettings(**stubs | {"out": path(stubs.get("out", StubsSettings.out))}),
        docs=DocsSettings(**docs | {"out": path(docs.get("out", DocsSettings.out))}),
        lint=LintSettings(
            # YAML reads a bare `off` as false.
            rules={
                rule: None if level in ("off", False) else Severity(level)
                for rule, level in lint.get("rules", {}).items()
            },
            complete_layers=paths(lint, "complete_layers"),
            baseline=path(lint["baseline"]) if "baseline" in lint else None,
        ),
        review=ReviewSettings(**review | {"accept": tuple(accept)}),
    )


def _strings(section: dict[str, Any], key: str) -> tuple[str, ...]:
    value = section.get(key, ())
    return (value,) if isinstance(value, str) else tuple(value)


def _check_values(file: YamlFile, settings: Settings) -> None:
    """What a JSON Schema cannot say, or could not explain."""
    if problem := package_name_problem(settings.package):
        file.report(["package"], f"{quoted(settings.package)} cannot be the package", problem)
    for prefix, namespace in file.data.get("prefixes", {}).items():
        if problem := namespace_problem(namespace):
            file.report(["prefixes", prefix], f"{quoted(namespace)} is not a namespace", problem)
    if settings.docs.repo_url and not settings.docs.repo_url.startswith(("https://", "http://")):
        file.report(["docs", "repo_url"], "repo_url must start with https:// or http://")
    for rule in settings.lint.rules:
        if rule not in RULES:
            suggestion = did_you_mean(rule, RULES)
            file.report(["lint", "rules", rule], f"unknown rule {quoted(rule)}", suggestion)
        elif not RULES[rule].adjustable:
            file.report(["lint", "rules", rule], f"{rule} stops a file being read, so it is fixed")
    for layer in settings.lint.complete_layers:
        if layer not in settings.layers:
            suggestion = did_you_mean(str(layer), _strings(file.data, "layers"))
            file.report(
                ["lint", "complete_layers"], f"{layer} is not one of the layers", suggestion
            )
