"""Matches ApiDefs to ops, and keeps the settings that are valid for them."""

from collections.abc import Iterator

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics, did_you_mean, quoted, suggester
from apidefgen.load.op_checks import (
    MAX_ENDPOINTS,
    MAX_NAME_LENGTH,
    MEMBER_NAME,
    NAME_ADVICE,
    OP_NAME,
    is_valid_name,
)
from apidefgen.load.values import misfit
from apidefgen.model import ApiDef, Inputs, Member, OpDef, Setting
from apidefgen.resolve.resolved import ResolvedOp
from apidefgen.source import Place

_GROUP_WORDS = {"in_arg": "input", "out_arg": "output", "attr": "attr"}


def resolve(inputs: Inputs, diagnostics: Diagnostics) -> dict[str, ResolvedOp]:
    """Every op, by name. A setting that is reported is left out, and the rest still apply."""
    api_defs: dict[str, list[ApiDef]] = {name: [] for name in inputs.ops}
    suggest = suggester(inputs.ops)
    for layer in inputs.layers:
        for api_def in layer.api_defs:
            if api_def.op_name in api_defs:
                api_defs[api_def.op_name].append(api_def)
            elif inputs.has_all_ops:
                diagnostics.report(
                    rules.UNKNOWN_OP,
                    api_def.place,
                    f"no OpList has an op {quoted(api_def.op_name)}, so this ApiDef is left out",
                    op=api_def.op_name,
                    suggestion=suggest(api_def.op_name),
                )
    return {
        name: _OpMerger(op_def, diagnostics).merge(api_defs[name])
        for name, op_def in inputs.ops.items()
    }


class _OpMerger:
    def __init__(self, op_def: OpDef, diagnostics: Diagnostics) -> None:
        self._op = op_def
        self._names = {
            "in_arg": dict.fromkeys(arg.name for arg in op_def.inputs),
            "out_arg": dict.fromkeys(arg.name for arg in op_def.outputs),
            "attr": dict.fromkeys(op_def.attrs),
        }
        self._diagnostics = diagnostics
        self._settings: list[Setting] = []

    def merge(self, api_defs: list[ApiDef]) -> ResolvedOp:
        for api_def in api_defs:
            for member, place in api_def.members:
                if not self._has(member):
                    self._report_unknown(member, place)
            self._settings += filter(self._accepts, api_def.settings)
        return ResolvedOp(self._op, tuple(api_defs), tuple(self._settings))

    def _has(self, member: Member) -> bool:
        return member.name in self._names[member.group]

    def _accepts(self, setting: Setting) -> bool:
        if setting.key.member and not self._has(setting.key.member):
            return False
        problems = list(self._problems(setting))
        for rule, place, message, suggestion in problems:
            self._diagnostics.report(
                rule,
                place,
                message,
                op=self._op.name,
                subject=str(setting.key),
                suggestion=suggestion,
            )
        return not problems

    def _problems(self, setting: Setting) -> Iterator[tuple[rules.Rule, Place, str, str]]:
        (field, member), value, place, _ = setting
        if field == "rename_to" and not is_valid_name(value, MEMBER_NAME):
            yield rules.INVALID_NAME, place, f"{quoted(value)} is not a valid name", NAME_ADVICE
        elif field == "default_value" and member:
            if problem := misfit(value, self._op.attrs[member.name]):
                message = f"the default of {quoted(member.name)} {problem[0]}"
                yield rules.INVALID_DEFAULT, place, message, problem[1]
        elif field == "arg_order" and sorted(value) != sorted(self._names["in_arg"]):
            message = f"arg_order must list each input of {self._op.name} once"
            suggestion = f"use the OpDef's names: {', '.join(self._names['in_arg']) or 'none'}"
            yield rules.INVALID_ARG_ORDER, place, message, suggestion
        elif field == "endpoint" and len(value) > MAX_ENDPOINTS:
            yield (
                rules.INVALID_VALUE,
                place,
                f"an op can have at most {MAX_ENDPOINTS} endpoints",
                "",
            )
        elif field == "endpoint":
            for endpoint in value:
                parts = endpoint.name.split(".")
                if len(endpoint.name) > MAX_NAME_LENGTH or not all(map(OP_NAME.fullmatch, parts)):
                    message = f"{quoted(endpoint.name)} is not a valid endpoint name"
                    suggestion = f"between dots, {NAME_ADVICE}"
                    yield rules.INVALID_NAME, endpoint.place, message, suggestion

    def _report_unknown(self, member: Member, place: Place) -> None:
        self._diagnostics.report(
            rules.UNKNOWN_ARG,
            place,
            f"{self._op.name} has no {_GROUP_WORDS[member.group]} {quoted(member.name)}",
            op=self._op.name,
            subject=str(member),
            suggestion=self._suggest(member),
        )

    def _suggest(self, unknown: Member) -> str:
        for (field, member), value, _, _ in self._settings:
            if field == "rename_to" and member and value == unknown.name:
                return f"that is a rename; use the OpDef's name, '{member.name}'"
        for group, names in self._names.items():
            if unknown.name in names:
                return f"it is an {_GROUP_WORDS[group]}: write {group} instead of {unknown.group}"
        return did_you_mean(unknown.name, self._names[unknown.group])
