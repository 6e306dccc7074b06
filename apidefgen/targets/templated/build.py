"""Spells the neutral model as a manifest says, and places the ops in namespaces."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from apidefgen.resolve import ResolvedOp
from apidefgen.targets.naming import FunctionName, OpNames, apply_prefixes, name_op, type_names
from apidefgen.targets.neutral import ModelArg, ModelAttr, ModelOp, build_op
from apidefgen.targets.templated.cases import STYLES
from apidefgen.targets.templated.folder import TemplateFolder
from apidefgen.targets.templated.manifest import LeaveOutRule, Manifest
from apidefgen.targets.templated.views import Function, Input, LeftOut, Namespace, Op, Output

_NAME_IN_BACKTICKS = re.compile(r"`(\w+)`")


@dataclass(frozen=True)
class TargetOptions:
    """The settings that shape a target's API."""

    name: str
    package: str
    api_version: int | None = None
    prefixes: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class TargetApi:
    """What a target's callers see."""

    options: TargetOptions
    folder: TemplateFolder
    #: Those that have a function, by graph name, in name order.
    ops: dict[str, Op]
    left_out: tuple[LeftOut, ...]
    #: What the ops were made of, with the origin of each field. It has those with no function too.
    resolved: dict[str, ResolvedOp]
    #: The names of each of those, before `leave_out` applies.
    names: dict[str, OpNames]

    @cached_property
    def functions(self) -> dict[tuple[str, ...], Function]:
        """By path."""
        return {each.path: each for op in self.ops.values() for each in op.functions}

    @cached_property
    def namespaces(self) -> tuple[Namespace, ...]:
        """Those that have a function, in name order."""
        grouped: dict[tuple[str, ...], list[Function]] = defaultdict(list)
        for function in sorted(
            self.functions.values(), key=lambda each: (each.namespace, each.name)
        ):
            grouped[function.namespace].append(function)
        return tuple(Namespace(path, tuple(own)) for path, own in grouped.items())


def build_target_api(
    ops: Iterable[ResolvedOp], folder: TemplateFolder, options: TargetOptions
) -> TargetApi:
    """Raises InputError if an expression in the manifest fails."""
    resolved = {op.name: op for op in ops}
    names = {name: _names(op, folder.manifest, options) for name, op in resolved.items()}
    conditions = [_condition(rule, folder) for rule in folder.manifest.leave_out]
    placed, left_out = {}, []
    for name, type_name in type_names(name for name in resolved if names[name].live).items():
        op = _respell(build_op(resolved[name]), folder.manifest, type_name, names[name].live)
        if reason := next(filter(None, (reason_for(op) for reason_for in conditions)), None):
            left_out.append(LeftOut(name, reason))
        else:
            placed[name] = op
    return TargetApi(options, folder, placed, tuple(left_out), resolved, names)


def _condition(rule: LeaveOutRule, folder: TemplateFolder) -> Callable[[Op], str | None]:
    """A function that gives the rule's reason for the ops to which it applies."""
    with folder.locating_errors(rule.location):
        applies = folder.environment.compile_expression(rule.when, undefined_to_none=False)

    def reason_for(op: Op) -> str | None:
        with folder.locating_errors(rule.location, f"for the op {op.name}"):
            return rule.reason if applies(op=op) else None

    return reason_for


def _names(op: ResolvedOp, manifest: Manifest, options: TargetOptions) -> OpNames:
    hidden_namespace = manifest.names.hidden_namespace

    def endpoint_path(endpoint: str) -> tuple[str, ...]:
        return _path(apply_prefixes(endpoint, options.prefixes), manifest)

    def hidden_path(op_name: str) -> tuple[str, ...]:
        return *hidden_namespace.split("."), *_path(op_name, manifest)

    return name_op(
        op, endpoint_path, hidden_path if hidden_namespace else None, options.api_version
    )


def _path(endpoint: str, manifest: Manifest) -> tuple[str, ...]:
    *namespaces, function = endpoint.split(".")
    styles = manifest.names
    parts = *map(STYLES[styles.namespaces], namespaces), STYLES[styles.functions](function)
    # C and its relatives keep names with two leading underscores, as `_Arg` would have.
    parts = tuple(f"_{part.lstrip('_')}" if part.startswith("__") else part for part in parts)
    return tuple(map(manifest.reserved.function_identifier, parts))


def _respell(
    op: ModelOp, manifest: Manifest, type_name: str, names: tuple[FunctionName, ...]
) -> Op:
    """The op with its members in the target's spelling, in its docs too."""
    style = STYLES[manifest.names.parameters]
    members: tuple[ModelArg | ModelAttr, ...] = (*op.inputs, *op.attrs, *op.outputs)
    spelling = {each.name: manifest.reserved.identifier(style(each.name)) for each in members}

    def docs(text: str) -> str:
        return _NAME_IN_BACKTICKS.sub(lambda name: f"`{spelling.get(name[1], name[1])}`", text)

    def respelt(member: ModelArg | ModelAttr) -> dict[str, Any]:
        return vars(member) | {
            "name": spelling[member.name],
            "description": docs(member.description),
        }

    changed: dict[str, Any] = {
        "summary": docs(op.summary),
        "description": docs(op.description),
        "inputs": tuple(Input(**respelt(arg)) for arg in op.inputs),
        "attrs": tuple(ModelAttr(**respelt(attr)) for attr in op.attrs),
        "outputs": tuple(Output(**respelt(arg)) for arg in op.outputs),
    }
    return Op(**(vars(op) | changed), type_name=type_name, _names=names)
