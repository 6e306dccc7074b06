"""One op on both sides, and the findings about it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from apidefgen.model import ArgDef, Assignment, Field, Group, Member
from apidefgen.review.change import Change, Hurts, new_change
from apidefgen.review.kinds import Kind
from apidefgen.rules import Severity
from apidefgen.source import Place
from apidefgen.targets.python import Parameter, PythonApi, PythonName, PythonOp
from apidefgen.targets.python.names import graph_identifier


class Where(NamedTuple):
    place: Place
    is_in_base: bool = False


def brief(api: PythonApi, op: PythonOp) -> str:
    """The op's canonical signature, or nothing if it has no function."""
    return op.signature.brief(f"{api.package}.{op.names[0]}") if op.names else ""


def sample_call(
    api: PythonApi,
    op: PythonOp,
    name: PythonName | None = None,
    *,
    by_position: Sequence[Parameter] = (),
    by_keyword: Parameter | None = None,
    value: str = "...",
) -> str:
    """A call with the required arguments, and perhaps more by position or one by keyword."""
    function = name or (op.names[0] if op.names else f"raw_ops.{graph_identifier(op.name)}")
    parameters = op.signature.parameters
    count = max(len(by_position), sum(each.default is None for each in parameters))
    arguments = [each.name for each in parameters[:count]]
    if by_keyword:
        position = parameters.index(by_keyword)
        later = [f"{each}=..." for each in arguments[position + 1 :]]
        arguments[position:] = [f"{by_keyword.name}={value}", *later]
    return f"{api.package}.{function}({', '.join(arguments)})"


def soften_if_hidden(
    change: Change, op: PythonOp, hidden_is_public: bool, remark: str = ""
) -> Change:
    """A break that only the callers of a hidden function would feel is a notice."""
    if change.hurts is not Hurts.PYTHON or not op.is_hidden or hidden_is_public:
        return change
    message = change.message + remark
    return replace(change, severity=Severity.WARNING, is_silent=False, message=message)


@dataclass
class OpPair:
    old_api: PythonApi
    new_api: PythonApi
    old: PythonOp
    new: PythonOp
    hidden_is_public: bool
    changes: list[Change] = field(default_factory=list)

    @cached_property
    def keeps_a_function(self) -> bool:
        """Otherwise no caller is left to notice the signature, or one finding says it all."""
        if self.hidden_is_public:  # As in `raw_ops`, which has even the ops that have expired.
            return not (self.old.is_skipped or self.new.is_skipped)
        is_newly_hidden = self.new.is_hidden and not self.old.is_hidden
        return bool(self.old.names and self.new.names) and not is_newly_hidden

    @cached_property
    def successors(self) -> dict[Member, Member]:
        """What became of each member that remains."""
        old, new = self.old.resolved.op_def, self.new.resolved.op_def
        attrs = [Member(Group.ATTR, name) for name in old.attrs if name in new.attrs]
        return {
            **_match(Group.INPUT, old.inputs, new.inputs),
            **_match(Group.OUTPUT, old.outputs, new.outputs),
            **dict(zip(attrs, attrs, strict=True)),
        }

    @cached_property
    def old_parameters(self) -> dict[Member, Parameter]:
        return {each.member: each for each in self.old.signature.parameters}

    @cached_property
    def new_parameters(self) -> dict[Member, Parameter]:
        return {each.member: each for each in self.new.signature.parameters}

    @cached_property
    def new_positions(self) -> dict[Member, int]:
        return {member: position for position, member in enumerate(self.new_parameters)}

    def call(self, name: PythonName | None = None, **arguments: Any) -> str:
        return sample_call(self.old_api, self.old, name, **arguments)

    def where(self, field: Field, member: Member | None = None) -> Where:
        """The edit that changed a field: its new value, or the override that is gone."""
        old = self.old.resolved.final(field, member)
        new = self.new.resolved.final(field, member and self.successors[member])
        is_gone = old.layer is not None and not self.new_has(old)
        if is_gone and (new.layer is None or self.old_has(new)):
            return Where(old.place, is_in_base=True)
        return Where(new.place)

    def old_has(self, setting: Assignment) -> bool:
        """Whether the base has this setting of the head's, in a layer of the same name."""
        return _has(self.old_api, self.old, setting, self.new_api.origin(setting.layer))

    def new_has(self, setting: Assignment) -> bool:
        return _has(self.new_api, self.new, setting, self.old_api.origin(setting.layer))

    def report(
        self, kind: Kind, where: Where, subject: str, message: str, hurts: Hurts, **details: Any
    ) -> None:
        """Reports a change to the op's signature, unless those whom it would hurt do not exist."""
        if not self.keeps_a_function:
            if hurts is Hurts.PYTHON:
                return
            hurts &= ~Hurts.PYTHON
        self.report_always(kind, where, subject, message, hurts, **details)

    def report_always(
        self, kind: Kind, where: Where, subject: str, message: str, hurts: Hurts, **details: Any
    ) -> None:
        if kind.severity is not Severity.ERROR:
            hurts = Hurts.NOBODY
        details["call"] = (details.get("call") or self.call()) if Hurts.PYTHON in hurts else ""
        change = new_change(
            kind,
            where.place,
            message,
            op=self.old.name,
            subject=subject,
            hurts=hurts,
            is_in_base=where.is_in_base,
            before=brief(self.old_api, self.old),
            after=brief(self.new_api, self.new),
            **details,
        )
        remark = "; the op was hidden already"
        self.changes.append(soften_if_hidden(change, self.old, self.hidden_is_public, remark))


def _has(api: PythonApi, op: PythonOp, setting: Assignment, origin: str) -> bool:
    if setting.key.member and setting.key.member not in op.resolved.members:
        return False
    history = op.resolved.history(setting.key)
    return any(each.value == setting.value and api.origin(each.layer) == origin for each in history)


def _match(group: Group, old: Sequence[ArgDef], new: Sequence[ArgDef]) -> dict[Member, Member]:
    """By name. Graphs pass args by position, so a new name at the same one is a rename."""
    old_names, new_names = {arg.name for arg in old}, {arg.name for arg in new}
    matched = {}
    for position, arg in enumerate(old):
        if arg.name in new_names:
            matched[arg.name] = arg.name
        elif position < len(new) and new[position].name not in old_names:
            matched[arg.name] = new[position].name
    return {Member(group, before): Member(group, after) for before, after in matched.items()}
