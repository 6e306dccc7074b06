"""Gives each op its function in a templated target, and the view of it that templates get."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from apidefgen.config.manifest import LeaveOutRule, Manifest
from apidefgen.memo import once_per_object
from apidefgen.model import Group, Member, Visibility
from apidefgen.resolve import ResolvedOp
from apidefgen.targets import api
from apidefgen.targets.api import Parameter, Passing, Signature, Symbol
from apidefgen.targets.naming import OpNames, apply_prefixes, name_op, type_names
from apidefgen.targets.neutral import model_value, op_fields
from apidefgen.targets.templated.cases import STYLES, as_written
from apidefgen.targets.templated.folder import TemplateFolder
from apidefgen.targets.templated.literals import json_literal
from apidefgen.targets.templated.views import Input, Op, Output


@dataclass(frozen=True)
class TargetOptions:
    """The settings from the config that affect a target's API."""

    name: str
    package: str
    api_version: int | None = None
    prefixes: Mapping[str, str] = field(default_factory=dict)


def build_functions(
    ops: Mapping[str, ResolvedOp],
    selected: Collection[str],
    folder: TemplateFolder,
    options: TargetOptions,
) -> tuple[dict[str, Symbol], dict[str, Op]]:
    """Return the symbol of every op, and the view of each one that has a function.

    Raises InputError if an expression in the manifest fails.
    """
    manifest = folder.manifest
    entries = {name: _entry_for(ops[name], manifest, options) for name in selected}
    conditions = [_condition(rule, folder) for rule in manifest.leave_out]
    types = type_names(name for name, entry in entries.items() if entry.names.live)
    hides = not manifest.names.hidden_keep_endpoints
    symbols, views = {}, {}
    for name, op in ops.items():
        live, expired = entries[name].names if name in entries else ((), ())
        symbol = Symbol(
            names=(),
            signature=None,
            deprecation=op.deprecation,
            resolved=op,
            is_hidden=hides and op.visibility is Visibility.HIDDEN,
            expired_names=expired,
            is_selected=name in entries,
        )
        if live:
            signature, view, reason = _function(op, entries[name], types[name], conditions)
            if reason:
                symbol = replace(symbol, left_out=reason)
            else:
                symbol, views[name] = replace(symbol, names=live, signature=signature), view
        symbols[name] = symbol
    return symbols, views


class _Function(NamedTuple):
    """An op's function, before the manifest's `leave_out` applies."""

    signature: Signature
    view: Op
    #: The reason of the first entry of `leave_out` that matches, if one does.
    left_out: str


class _Entry(NamedTuple):
    """What was built for one op in one target. It is valid for this manifest and these options."""

    manifest: Manifest
    options: TargetOptions
    names: OpNames
    #: By the name of the op's types, which is the only part that depends on other ops.
    functions: dict[str, _Function]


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


def _function(
    op: ResolvedOp, entry: _Entry, type_name: str, conditions: list[Callable[[Op], str | None]]
) -> _Function:
    if type_name not in entry.functions:
        style, reserved = STYLES[entry.manifest.names.parameters], entry.manifest.reserved
        written = map(op.name_of, op.members)
        spelling = {name: reserved.identifier(style(name)) for name in written}
        view = _view(op, entry, spelling, type_name)
        reason = next(filter(None, (reason_for(view) for reason_for in conditions)), "")
        signature = _signature(op, entry.manifest, spelling, type_name)
        entry.functions[type_name] = _Function(signature, view, reason)
    return entry.functions[type_name]


def _signature(
    op: ResolvedOp, manifest: Manifest, spelling: Mapping[str, str], type_name: str
) -> Signature:
    parameters = tuple(
        Parameter(
            spelling[op.name_of(member)],
            Passing(manifest.calls.optional if default else manifest.calls.required),
            json_literal(model_value(default)) if default else "",
            member=member,
            definition=definition,
        )
        for member, definition, default in op.parameters
    )
    members = [(Member(Group.OUTPUT, arg.name), arg) for arg in op.op_def.outputs]
    outputs = tuple(api.Output(spelling[op.name_of(each)], each, arg) for each, arg in members)
    has_types = len(outputs) > 1 or any(each.default for each in parameters)
    return Signature(parameters, outputs, type_name if has_types else "")


def _condition(rule: LeaveOutRule, folder: TemplateFolder) -> Callable[[Op], str | None]:
    """Compile a rule into a function that returns its reason, or None if it does not apply."""
    with folder.locating_errors(rule.location):
        applies = folder.environment.compile_expression(rule.when, undefined_to_none=False)

    def reason_for(op: Op) -> str | None:
        try:
            return rule.reason if applies(op=op) else None
        except Exception:  # Entering the block for every op would take as long as the rule.
            with folder.locating_errors(rule.location, f"for the op {op.name}"):
                raise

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


def _view(op: ResolvedOp, entry: _Entry, spelling: Mapping[str, str], type_name: str) -> Op:
    """Return the op as the target's templates see it."""
    names = tuple(
        (each, _written_name(each.endpoint or op.name, entry.options)) for each in entry.names.live
    )
    return Op(**op_fields(op, spelling, Input, Output), type_name=type_name, _names=names)
