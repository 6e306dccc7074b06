"""The two versions of a target's API, and of one symbol in it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from apidefgen.changes.op_def_pair import OpDefPair, op_defs_differ
from apidefgen.model import Member
from apidefgen.resolve import ResolvedOp
from apidefgen.source import Location
from apidefgen.targets.api import Api, Parameter, Symbol
from apidefgen.targets.naming import FunctionName
from apidefgen.targets.target import Target

#: The missing side of a pair, for a symbol that is new or gone.
ABSENT = Symbol((), None, is_selected=False)


@dataclass(frozen=True, eq=False)
class ApiPair:
    """One target, before and after a change."""

    old_target: Target
    new_target: Target
    #: Whether the functions of hidden ops, and those of `raw_ops`, count as public API.
    hidden_is_public: bool

    @cached_property
    def old(self) -> Api:
        """Return the old API, in which a layer that was only renamed has its new name."""
        old = self.old_target.api
        old_names, new_names = ({layer.name for layer in api.layers} for api in (old, self.new))
        layers = list(old.layers)
        for position, (before, after) in enumerate(zip(old.layers, self.new.layers, strict=False)):
            if before.name not in new_names and after.name not in old_names:
                layers[position] = replace(before, name=after.name)
        return replace(old, layers=tuple(layers))

    @property
    def new(self) -> Api:
        """Return the new API."""
        return self.new_target.api

    @property
    def config_location(self) -> Location:
        """Return the target's section in the new config."""
        name = self.new_target.name
        return self.new_target.settings.location_of(*(("targets", name) if name else ("stubs",)))

    @property
    def whole_package(self) -> "SymbolPair":
        """Return a pair of absent symbols, for a change that is about the package as a whole."""
        return SymbolPair(self, ABSENT, ABSENT)

    def op_pair(self, name: str) -> "SymbolPair":
        """Return both versions of an op's function. Either may be `ABSENT`."""
        return SymbolPair(self, self.old.ops.get(name, ABSENT), self.new.ops.get(name, ABSENT))

    @cached_property
    def edited_ops(self) -> dict[str, "SymbolPair"]:
        """Return the ops of both versions whose definitions, names or signatures differ."""
        both = (
            name for name, old in self.old.ops.items() if old is not self.new.ops.get(name, old)
        )
        return {name: pair for name in both if (pair := self.op_pair(name)).is_edited}

    def other_pairs(self) -> Iterator["SymbolPair"]:
        """Yield a pair for each name that belongs to no op in at least one version."""
        symbols = *self.old.others.values(), *self.new.others.values()
        for path in sorted({symbol.names[0].path for symbol in symbols}):
            old, new = (api.by_path.get(path, ABSENT) for api in (self.old, self.new))
            old, new = (
                replace(each, names=tuple(name for name in each.names if name.path == path))
                if each.resolved
                else each
                for each in (old, new)
            )
            yield SymbolPair(self, old, new)


@dataclass(frozen=True, eq=False)
class SymbolPair:
    """One function or other public name, before and after a change."""

    apis: ApiPair
    old: Symbol
    new: Symbol

    @property
    def has_ops(self) -> bool:
        """Return whether both versions are generated from an op."""
        return bool(self.old.resolved and self.new.resolved)

    @property
    def old_op(self) -> ResolvedOp:
        """Return the old op. The old version must be generated from one."""
        assert self.old.resolved
        return self.old.resolved

    @property
    def new_op(self) -> ResolvedOp:
        """Return the new op. The new version must be generated from one."""
        assert self.new.resolved
        return self.new.resolved

    @cached_property
    def op_defs(self) -> OpDefPair:
        """Return both OpDefs. Both versions must be generated from an op."""
        return OpDefPair(self.old_op.op_def, self.new_op.op_def)

    @property
    def title(self) -> str:
        """Return the name for a finding's `op`: the graph name, full name or package name."""
        if op := self.old.resolved or self.new.resolved:
            return op.name
        names = self.old.names or self.new.names
        return self.apis.old.spell(names[0]) if names else self.apis.old.package

    @property
    def is_edited(self) -> bool:
        """Return whether the op may differ between the versions. Other ops are not compared."""
        if op_defs_differ(self.old_op.op_def, self.new_op.op_def):
            return True
        return _fingerprint(self.old, self.apis.old) != _fingerprint(self.new, self.apis.new)

    @property
    def lost_names(self) -> tuple[FunctionName, ...]:
        """Return the old names that no symbol has in the new API."""
        return tuple(name for name in self.old.names if name.path not in self.apis.new.by_path)

    @property
    def repeats_a_main_name(self) -> bool:
        """Return whether the symbol or its class is an alias of one name in both versions."""
        name = (self.old.names or self.new.names)[0]
        old, new = self.apis.old.main_paths, self.apis.new.main_paths
        return any(path in old and old[path] == new.get(path) for path in (name.path, name.module))

    @property
    def is_private(self) -> bool:
        """Return whether the old version was hidden, so that breaking it is only a notice."""
        return self.old.is_hidden and not self.apis.hidden_is_public

    @property
    def had_a_raw_function(self) -> bool:
        """Return whether callers could rely on the op's function in `raw_ops`."""
        return self.apis.hidden_is_public and self.old.raw_name is not None

    @property
    def keeps_a_named_function(self) -> bool:
        """Return whether both versions have a name, not counting one in `raw_ops`."""
        is_newly_hidden = self.new.is_hidden and not self.old.is_hidden
        return bool(self.old.names and self.new.names) and not is_newly_hidden

    @property
    def keeps_a_function(self) -> bool:
        """Return whether the function is still callable, by a name or through `raw_ops`."""
        keeps_a_raw_function = self.had_a_raw_function and self.new.raw_name is not None
        return self.keeps_a_named_function or keeps_a_raw_function

    @cached_property
    def successors(self) -> dict[str, Parameter]:
        """Return the new parameter for each old one that remains, by its old name."""
        old, new = self.old.parameters, self.new.parameters
        if not self.has_ops:
            return _match_by_name_or_position(old, new)
        by_member = {each.member: each for each in new}
        members: dict[Member | None, Member | None] = {None: None}  # That is the node name.
        members.update(self.op_defs.successors.items())
        return {
            each.name: by_member[members[each.member]]
            for each in old
            if each.member in members and members[each.member] in by_member
        }


def _fingerprint(symbol: Symbol, api: Api) -> object:
    """Return a value that is equal for two versions of an op if nothing about them was edited."""
    assert symbol.resolved
    assignments = [
        (each.key, each.value, api.origin(each.layer)) for each in symbol.resolved.assignments
    ]
    names = [each.path for each in symbol.names]
    members = [(each.name, each.former_names) for each in symbol.parameters]
    members += [(each.name, ()) for each in symbol.outputs]
    type_name = symbol.signature and symbol.signature.type_name
    return assignments, names, members, type_name, symbol.is_selected, symbol.is_hidden


def _match_by_name_or_position(
    old: tuple[Parameter, ...], new: tuple[Parameter, ...]
) -> dict[str, Parameter]:
    """Match hand-written parameters by name. A new name at an old position is a rename."""

    def key(parameter: Parameter) -> str:
        return parameter.passing.value if parameter.passing.is_variadic else parameter.name

    old_keys, by_key = set(map(key, old)), {key(each): each for each in new}
    matched = {each.name: by_key[key(each)] for each in old if key(each) in by_key}
    for before, after in zip(old, new, strict=False):
        is_same_position = before.passing.allows_position and after.passing.allows_position
        if is_same_position and before.name not in matched and after.name not in old_keys:
            matched[before.name] = after
    return matched
