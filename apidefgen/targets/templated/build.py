"""Builds a target's API: the neutral model in the manifest's spelling, grouped by namespace."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType
from typing import Any, NamedTuple

from apidefgen.memo import once_per_object
from apidefgen.resolve import ResolvedOp
from apidefgen.targets.naming import FunctionName, OpNames, apply_prefixes, name_op, type_names
from apidefgen.targets.neutral import ModelArg, ModelAttr, ModelOp, build_op
from apidefgen.targets.templated.cases import STYLES, as_written
from apidefgen.targets.templated.folder import TemplateFolder
from apidefgen.targets.templated.manifest import LeaveOutRule, Manifest
from apidefgen.targets.templated.views import Function, Input, LeftOut, Namespace, Op, Output

_NAME_IN_BACKTICKS = re.compile(r"`(\w+)`")


@dataclass(frozen=True)
class TargetOptions:
    """The settings from the config that affect a target's API."""

    name: str
    package: str
    api_version: int | None = None
    prefixes: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class TargetApi:
    """The functions that a templated target generates, and the ops behind them."""

    options: TargetOptions
    folder: TemplateFolder
    #: The ops that have a function, by graph name, in name order.
    ops: dict[str, Op]
    left_out: tuple[LeftOut, ...]
    #: Every selected op, with the origin of each field. It includes the ops with no function.
    resolved: dict[str, ResolvedOp]
    #: The names of every selected op, before `leave_out` applies.
    names: dict[str, OpNames]

    @property
    def language(self) -> str:
        """Return the language's name for readers, such as `C++`."""
        return self.folder.manifest.language or self.options.name

    @cached_property
    def functions(self) -> dict[tuple[str, ...], Function]:
        """Return every function, by its path."""
        return {each.path: each for op in self.ops.values() for each in op.functions}

    @cached_property
    def namespaces(self) -> tuple[Namespace, ...]:
        """Return the namespaces that have a function, in name order."""
        grouped: dict[tuple[str, ...], list[Function]] = defaultdict(list)
        for function in sorted(
            self.functions.values(), key=lambda each: (each.namespace, each.name)
        ):
            grouped[function.namespace].append(function)
        return tuple(Namespace(path, tuple(own)) for path, own in grouped.items())

    def full_name(self, path: Iterable[str]) -> str:
        """Spell a function's or namespace's path as callers do, such as `tfops::math::argmax`."""
        return self.folder.manifest.names.separator.join([*self.options.package.split("."), *path])


def build_target_api(
    ops: Iterable[ResolvedOp], folder: TemplateFolder, options: TargetOptions
) -> TargetApi:
    """Build the API, and make it visible to the folder's templates.

    Raises InputError if an expression in the manifest fails.
    """
    resolved = {op.name: op for op in ops}
    entries = {name: _entry_for(op, folder.manifest, options) for name, op in resolved.items()}
    conditions = [_condition(rule, folder) for rule in folder.manifest.leave_out]
    names = {name: entry.names for name, entry in entries.items()}
    kept, left_out = {}, []
    for name, type_name in type_names(name for name in resolved if names[name].live).items():
        views = entries[name].views
        if type_name not in views:
            written_names = tuple(
                (each, _written_name(each.endpoint or name, options)) for each in names[name].live
            )
            op = _respell(build_op(resolved[name]), folder.manifest, type_name, written_names)
            reason = next(filter(None, (reason_for(op) for reason_for in conditions)), None)
            views[type_name] = LeftOut(name, reason) if reason else op
        if isinstance(view := views[type_name], LeftOut):
            left_out.append(view)
        else:
            kept[name] = view
    api = TargetApi(options, folder, kept, tuple(left_out), resolved, names)
    # These are globals, so that imported macros see them too.
    folder.environment.globals.update(
        package=options.package,
        ops=tuple(api.ops.values()),
        namespaces=api.namespaces,
        left_out=api.left_out,
        types=MappingProxyType(folder.manifest.types),
        render=lambda template, subject: folder.load(template).render(subject),
    )
    return api


class _Entry(NamedTuple):
    """What was built for one op in one target. It is valid for this manifest and these options."""

    manifest: Manifest
    options: TargetOptions
    names: OpNames
    #: By the name of the op's types, which is the only part that depends on other ops.
    views: dict[str, Op | LeftOut]


@once_per_object
def _entries_by_target(op: ResolvedOp) -> dict[str, _Entry]:
    return {}


def _entry_for(op: ResolvedOp, manifest: Manifest, options: TargetOptions) -> _Entry:
    """Return an op's cached entry, or start a new one if the target's settings have changed."""
    entries = _entries_by_target(op)
    entry = entries.get(options.name)
    if entry is None or entry.manifest is not manifest or entry.options != options:
        entry = entries[options.name] = _Entry(
            manifest, options, op_names(op, manifest, options), {}
        )
    return entry


def _condition(rule: LeaveOutRule, folder: TemplateFolder) -> Callable[[Op], str | None]:
    """Compile a rule into a function that returns its reason, or None if it does not apply."""
    with folder.locating_errors(rule.location):
        applies = folder.environment.compile_expression(rule.when, undefined_to_none=False)

    def reason_for(op: Op) -> str | None:
        with folder.locating_errors(rule.location, f"for the op {op.name}"):
            return rule.reason if applies(op=op) else None

    return reason_for


def op_names(op: ResolvedOp, manifest: Manifest, options: TargetOptions) -> OpNames:
    """Return the names of an op's functions, as the manifest spells them."""
    names = manifest.names

    def endpoint_path(endpoint: str) -> tuple[str, ...]:
        path = _path(apply_prefixes(endpoint, options.prefixes), manifest)
        if len(path) == 1 and names.default_namespace:
            return *names.default_namespace.split("."), *path
        return path

    def hidden_path(op_name: str) -> tuple[str, ...]:
        return *names.hidden_namespace.split("."), *_path(op_name, manifest)

    return name_op(
        op,
        endpoint_path,
        hidden_path if names.hidden_namespace else None,
        options.api_version,
        hidden_keeps_endpoints=names.hidden_keep_endpoints,
    )


def _path(endpoint: str, manifest: Manifest) -> tuple[str, ...]:
    *namespaces, function = endpoint.split(".")
    styles = manifest.names
    parts = *map(STYLES[styles.namespaces], namespaces), STYLES[styles.functions](function)
    # C and related languages reserve names with two leading underscores, as `_Arg` would get.
    parts = tuple(f"_{part.lstrip('_')}" if part.startswith("__") else part for part in parts)
    return tuple(map(manifest.reserved.function_identifier, parts))


def _written_name(endpoint: str, options: TargetOptions) -> str:
    return as_written(apply_prefixes(endpoint, options.prefixes).rpartition(".")[2])


def _respell(
    op: ModelOp, manifest: Manifest, type_name: str, names: tuple[tuple[FunctionName, str], ...]
) -> Op:
    """Return the op with its inputs, attrs and outputs in the target's spelling, in docs too."""
    style = STYLES[manifest.names.parameters]
    members: tuple[ModelArg | ModelAttr, ...] = (*op.inputs, *op.attrs, *op.outputs)
    spelling = {each.name: manifest.reserved.identifier(style(each.name)) for each in members}

    def docs(text: str) -> str:
        return _NAME_IN_BACKTICKS.sub(lambda name: f"`{spelling.get(name[1], name[1])}`", text)

    def respelled(member: ModelArg | ModelAttr) -> dict[str, Any]:
        return vars(member) | {
            "name": spelling[member.name],
            "description": docs(member.description),
        }

    changed: dict[str, Any] = {
        "summary": docs(op.summary),
        "description": docs(op.description),
        "inputs": tuple(Input(**respelled(arg)) for arg in op.inputs),
        "attrs": tuple(ModelAttr(**respelled(attr)) for attr in op.attrs),
        "outputs": tuple(Output(**respelled(arg)) for arg in op.outputs),
    }
    return Op(**(vars(op) | changed), type_name=type_name, _names=names)
