"""One op's function, before and after."""

from dataclasses import dataclass
from functools import cached_property

from apidefgen.diff.op_defs import OpDefPair
from apidefgen.model import Member
from apidefgen.targets.python import Parameter, PythonApi, PythonOp


@dataclass(frozen=True, eq=False)
class FunctionPair:
    old_api: PythonApi
    new_api: PythonApi
    old: PythonOp
    new: PythonOp
    #: Whether `_internal` and `raw_ops` count as API.
    hidden_is_public: bool

    @cached_property
    def op_defs(self) -> OpDefPair:
        return OpDefPair(self.old.resolved.op_def, self.new.resolved.op_def)

    @property
    def keeps_a_named_function(self) -> bool:
        is_newly_hidden = self.new.is_hidden and not self.old.is_hidden
        return bool(self.old.names and self.new.names) and not is_newly_hidden

    @property
    def had_a_raw_function(self) -> bool:
        """Whether callers could rely on the op's function in `raw_ops`."""
        return self.hidden_is_public and self.old.options.raw_ops and not self.old.is_skipped

    @property
    def is_skipped_from_raw_ops(self) -> bool:
        return self.had_a_raw_function and self.new.is_skipped

    @property
    def keeps_a_raw_function(self) -> bool:
        return self.had_a_raw_function and self.new.options.raw_ops and not self.new.is_skipped

    @property
    def keeps_a_function(self) -> bool:
        """Whether any caller is left to notice a change to the signature."""
        return self.keeps_a_named_function or self.keeps_a_raw_function

    @cached_property
    def old_parameters(self) -> dict[Member, Parameter]:
        return {each.member: each for each in self.old.signature.parameters}

    @cached_property
    def new_parameters(self) -> dict[Member, Parameter]:
        return {each.member: each for each in self.new.signature.parameters}
