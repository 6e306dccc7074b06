"""One op in a target, before and after."""

from dataclasses import dataclass
from functools import cached_property

from apidefgen.diff.op_defs import OpDefPair
from apidefgen.model import Field, Member, Visibility
from apidefgen.resolve import ResolvedOp
from apidefgen.review.finding import Where
from apidefgen.targets.templated import TargetApi
from apidefgen.targets.templated.literals import json_literal
from apidefgen.targets.templated.views import Op


@dataclass(frozen=True, eq=False)
class OpPair:
    old_api: TargetApi
    new_api: TargetApi
    name: str
    #: The target's entry in the head's config.
    in_config: Where

    @property
    def old(self) -> Op | None:
        """None if it has no function."""
        return self.old_api.ops.get(self.name)

    @property
    def new(self) -> Op | None:
        return self.new_api.ops.get(self.name)

    @property
    def old_resolved(self) -> ResolvedOp:
        return self.old_api.resolved[self.name]

    @property
    def new_resolved(self) -> ResolvedOp:
        """Only for an op that the head selects."""
        return self.new_api.resolved[self.name]

    @property
    def was_hidden(self) -> bool:
        return self.old_resolved.visibility is Visibility.HIDDEN

    @property
    def is_newly_hidden(self) -> bool:
        return self.new_resolved.visibility is Visibility.HIDDEN and not self.was_hidden

    @cached_property
    def successors(self) -> dict[Member, Member]:
        return OpDefPair(self.old_resolved.op_def, self.new_resolved.op_def).successors

    @property
    def old_signature(self) -> str:
        return _signature(self.old, self.old_api)

    @property
    def new_signature(self) -> str:
        return _signature(self.new, self.new_api)

    def edit_of(self, field: Field, member: Member | None = None) -> Where:
        """The field's new value, or the override that is gone. Failing both, the target itself."""
        old = self.old_resolved.final(field, member)
        new = self.new_resolved.final(field, member and self.successors[member])
        if old.value == new.value:
            return self.in_config
        is_gone = old.layer is not None and (new.layer is None or new.layer < old.layer)
        return Where(old.location, is_in_base=True) if is_gone else Where(new.location)


def _signature(op: Op | None, api: TargetApi) -> str:
    """The names and defaults, in no language's syntax."""
    if op is None:
        return ""
    parameters = [arg.name for arg in op.inputs] + [attr.name for attr in op.required_attrs]
    parameters += [f"{attr.name}={json_literal(attr.default)}" for attr in op.optional_attrs]
    return f"{api.options.package}.{op.functions[0]}({', '.join(parameters)})"
