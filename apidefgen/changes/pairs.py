"""The two versions of a target's API, of one symbol in it, and of an OpDef."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from apidefgen.changes.renames import match_parameters, renames_in_body, with_former_names
from apidefgen.model import ArgDef, Group, Item, Member, OpDef
from apidefgen.pysource.bodies import ExtraArguments, extra_arguments
from apidefgen.pysource.declarations import Declaration
from apidefgen.pysource.definitions import External
from apidefgen.pysource.names import Missing
from apidefgen.pysource.normalized import Normalizer
from apidefgen.resolve import ResolvedOp
from apidefgen.source import Location
from apidefgen.targets.api import Api, Parameter, Path, Symbol
from apidefgen.targets.naming import FunctionName
from apidefgen.targets.target import Target

#: The missing side of a pair, for a symbol that is new or gone.
ABSENT = Symbol((), None, is_selected=False)
#: More than any real op has. A default length is a number from a file, and may be huge.
_MAX_EXPANDED_LENGTH = 1000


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

    def callers_pair(self, name: str) -> "SymbolPair":
        """Return the function by which callers use an op: its own, or one that code exports."""
        own = self.op_pair(name)
        if own.old.names and not own.old.is_hidden:
            return own
        return self._exported_ops.get(name, own)

    def other_pairs(self) -> Iterator["SymbolPair"]:
        """Yield a pair for each name that belongs to no op in at least one version."""
        return iter(self._other_pairs)

    def new_symbol(self, path: Path) -> Symbol:
        """Return what a path leads to in the new version, even if it is now a mere import."""
        if symbol := self.new.by_path.get(path):
            return symbol
        code = self.new.code
        found = code and code.package.find(".".join([self.new.package, *path]))
        # Listing all importable names is slow, and most removed names need no list.
        if code is None or isinstance(found, Missing | External) or path not in code.importable:
            return ABSENT
        for depth in reversed(range(len(path))):
            if module := code.package.modules.get(".".join([self.new.package, *path[:depth]])):
                listed = code.package.names.listed_names(module)
                # `import *` loses a name that `__all__` leaves out.
                return code.importable[path] if listed is None or path[depth] in listed else ABSENT
        return ABSENT

    @cached_property
    def normalizers(self) -> tuple[Normalizer | None, Normalizer | None]:
        """Return what compares each version's own code. None for a version that has none."""
        old, new = (
            Normalizer(api.code.package, {each.definition for each in api.others.values()})
            if api.code
            else None
            for api in (self.old, self.new)
        )
        return old, new

    @cached_property
    def old_paths(self) -> dict[object, Path]:
        """Return the main path of each public hand-written definition of the old version."""
        paths = ((each.definition, each.names[0].path) for each in self.old.others.values())
        return {definition: path for definition, path in paths if path not in self.old.main_paths}

    @cached_property
    def _other_pairs(self) -> list["SymbolPair"]:
        symbols = *self.old.others.values(), *self.new.others.values()
        paths = sorted({symbol.names[0].path for symbol in symbols})
        return [
            SymbolPair(
                self,
                _at(self.old.by_path.get(path, ABSENT), path),
                _at(self.new_symbol(path), path),
            ).with_former_names()
            for path in paths
        ]

    @cached_property
    def _exported_ops(self) -> dict[str, "SymbolPair"]:
        """Return the shortest public name at which both versions' code exports each op."""
        pairs = (pair for pair in self._other_pairs if pair.has_same_op)
        longest_first = sorted(pairs, key=lambda pair: len(pair.old.names[0].path))[::-1]
        return {pair.old_op.name: pair for pair in longest_first}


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
    def has_same_op(self) -> bool:
        """Return whether both versions are functions of one op."""
        return self.has_ops and self.old_op.name == self.new_op.name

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
    def op_defs(self) -> "OpDefPair":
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
        path, apis = (self.old.names or self.new.names)[0].path, self.apis
        old, new = apis.old.main_paths, apis.new.main_paths
        parents = (path[:depth] for depth in range(1, len(path)))
        classes = (each for each in parents if apis.old.by_path.get(each, ABSENT).kind == "class")
        return any(each in old and old[each] == new.get(each) for each in (path, *classes))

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
            return match_parameters(old, new, self._renames())
        by_member = {each.member: each for each in new}
        members: dict[Member | None, Member | None] = {None: None}  # That is the node name.
        members.update(self.op_defs.successors.items())
        return {
            each.name: by_member[members[each.member]]
            for each in old
            if each.member in members and members[each.member] in by_member
        }

    @cached_property
    def declarations(self) -> tuple[Declaration | None, Declaration | None]:
        """Return what hand-written code declares in each version. None for any other symbol."""
        old, new = self.apis.normalizers
        return _declaration(old, self.old), _declaration(new, self.new)

    @cached_property
    def extra_arguments(self) -> tuple[ExtraArguments, ExtraArguments]:
        """Return what each version does with the arguments in its `*args` and `**kwargs`."""
        old, new = (
            extra_arguments(each) if each else ExtraArguments() for each in self.declarations
        )
        return old, new

    def has_same_default(self, old: Parameter, new: Parameter) -> bool:
        """Return whether two defaults read the same, or only name code that was moved."""
        if old.default == new.default:
            return True
        before, after = (
            declaration.defaults.get(parameter.name) if declaration else None
            for declaration, parameter in zip(self.declarations, (old, new), strict=True)
        )
        if before and after:
            return before.is_same(after)
        # A generated function writes `tf.float32`.
        return len({each.default.replace("tensorflow.", "tf.") for each in (old, new)}) == 1

    def with_former_names(self) -> "SymbolPair":
        """Return the pair with each keyword that `@deprecated_args` replaces as a former name."""
        if self.old.signature == self.new.signature:
            return self
        symbols = [self.old, self.new]
        for at, declaration in enumerate(self.declarations):
            symbol, other = (self.new, self.old) if at else (self.old, self.new)
            if declaration and symbol.signature:
                parameters = with_former_names(declaration, symbol.parameters, other.parameters)
                if parameters is not symbol.parameters:
                    signature = symbol.signature._replace(parameters=parameters)
                    symbols[at] = replace(symbol, signature=signature)
        return self if symbols == [self.old, self.new] else SymbolPair(self.apis, *symbols)

    def as_if_public(self) -> "SymbolPair":
        """Return the pair of an op's functions with a public name, to compare their signatures."""
        name = FunctionName((self.title,), self.new.location)
        old, new = (replace(each, names=(name,), is_hidden=False) for each in (self.old, self.new))
        return SymbolPair(self.apis, old, new)

    def _renames(self) -> dict[str, str]:
        """Return the new names of hand-written parameters that the body or the config shows."""
        before, after = self.old.parameters, self.new.parameters
        if {each.name for each in before} <= {each.name for each in after}:
            return {}
        old, new = self.declarations
        renames = renames_in_body(old, new, before, after) if old and new else {}
        api, function = self.apis.new, new and new.function
        for name, declared in self.apis.new_target.settings.python.renamed_parameters.items():
            path = tuple(name.removeprefix(f"{api.package}.").split("."))
            named = api.by_path.get(path) or (api.code and api.code.importable.get(path))
            other = _declaration(self.apis.normalizers[1], named or ABSENT)
            is_own_name = any(each.path == path for each in (*self.old.names, *self.new.names))
            if is_own_name or (function and other and other.function is function):
                renames.update(declared)
        return renames


def _at(symbol: Symbol, path: Path) -> Symbol:
    """Return a symbol with only one of its names."""
    if len(symbol.names) <= 1:
        return symbol
    return replace(symbol, names=tuple(name for name in symbol.names if name.path == path))


def _declaration(normalizer: Normalizer | None, symbol: Symbol) -> Declaration | None:
    if normalizer is None or not (symbol.definition or symbol.kind == "unknown"):
        return None
    name = f"{normalizer.package.name}.{symbol.names[0]}"
    return Declaration(normalizer, name, symbol.definition or normalizer.package.find(name))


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


def op_defs_differ(old: OpDef | None, new: OpDef | None) -> bool:
    """Return whether two OpDefs differ. Either is None if the op is absent."""
    if old is new or old is None or new is None:
        return old is not new
    # The order of attrs is that of the parameters, and dicts are equal in any order.
    return old != new or list(old.attrs) != list(new.attrs)


@dataclass(frozen=True, eq=False)
class OpDefPair:
    """One op's OpDef, before and after a change."""

    old: OpDef
    new: OpDef

    @cached_property
    def successors(self) -> dict[Member, Member]:
        """Return the new member for each old member that remains, in the old order."""
        attrs = [Member(Group.ATTR, name) for name in self.old.attrs if name in self.new.attrs]
        return {
            **_match_args(Group.INPUT, self.old.inputs, self.new.inputs),
            **_match_args(Group.OUTPUT, self.old.outputs, self.new.outputs),
            **{attr: attr for attr in attrs},
        }

    def arg_tensors_differ(self, old: ArgDef, new: ArgDef) -> bool:
        """Return whether an arg has other tensors, even with each new attr at its default."""
        return self._tensors(old, self.old) != self._tensors(new, self.new)

    def tensors_differ(self, group: Group) -> bool:
        """Return whether a stored node's flat list of inputs or outputs no longer fits the op."""
        before, after = (
            [tensor for arg in op.args(group) for tensor in self._tensors(arg, op)]
            for op in (self.old, self.new)
        )
        return before != after

    def accepts_all_old_tensors(self, old: ArgDef, new: ArgDef) -> bool:
        """Return whether an input still accepts every tensor that it accepted before."""
        before, after = allowed_dtypes(old, self.old), allowed_dtypes(new, self.new)
        has_all_dtypes = not after or (bool(before) and set(before) <= set(after))
        is_one_dtype_now = bool(old.type_list_attr) and not new.type_list_attr
        has_no_new_tie = _tied_inputs(new, self.new) <= _tied_inputs(old, self.old)
        return has_all_dtypes and has_no_new_tie and not is_one_dtype_now

    def _tensors(self, arg: ArgDef, op: OpDef) -> list[Hashable]:
        """Return an entry for each of an arg's tensors, or one for a list of unknown length.

        A stored node lacks the attrs that the old OpDef lacks, so those have their defaults.
        """

        def default(attr_name: str) -> tuple[Hashable, ...] | None:
            value = op.attrs[attr_name].default if attr_name not in self.old.attrs else None
            return value.items if value else None

        if arg.type_list_attr:
            dtypes = default(arg.type_list_attr)
            return [("list", arg.type_list_attr)] if dtypes is None else list(dtypes)
        dtype: Hashable = arg.dtype
        if arg.type_attr:
            (dtype,) = default(arg.type_attr) or [("attr", arg.type_attr)]
        (length,) = (default(arg.number_attr) or [arg.number_attr]) if arg.number_attr else [1]
        if isinstance(length, int) and length <= _MAX_EXPANDED_LENGTH:
            return [dtype] * length
        return [(length, dtype)]


def allowed_dtypes(arg: ArgDef, op: OpDef) -> tuple[Item, ...]:
    """Return the dtypes that an input or output can have. Empty if it can have any."""
    if arg.dtype is not None:
        return (arg.dtype,)
    return op.attrs[arg.type_attr or arg.type_list_attr].allowed


def _match_args(group: Group, old: Sequence[ArgDef], new: Sequence[ArgDef]) -> dict[Member, Member]:
    """Match args by name. Graphs pass them by position, so a new name at a position is a rename."""
    old_names, new_names = {arg.name for arg in old}, {arg.name for arg in new}
    matched = {}
    for position, arg in enumerate(old):
        if arg.name in new_names:
            matched[arg.name] = arg.name
        elif position < len(new) and new[position].name not in old_names:
            matched[arg.name] = new[position].name
    return {Member(group, before): Member(group, after) for before, after in matched.items()}


def _tied_inputs(arg: ArgDef, op: OpDef) -> set[str]:
    """Return the other inputs that must have the same dtype or length as this one."""

    def is_tied(other: ArgDef) -> bool:
        shares_an_attr = bool(set(other.attr_names) & set(arg.attr_names))
        return shares_an_attr or (arg.dtype is not None and other.dtype == arg.dtype)

    return {other.name for other in op.inputs if other is not arg and is_tied(other)}
