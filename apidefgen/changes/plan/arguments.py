"""Decides how the arguments of one call have to change. It works on data, not on source code."""

import ast
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Literal, NamedTuple, TypeAlias, TypeVar

from apidefgen.changes.plan.constants import is_constant
from apidefgen.changes.plan.model import Function, Method, OldParameter, Parameter, Signatures
from apidefgen.diagnostics import quoted

_Parameter = TypeVar("_Parameter", bound=Parameter)
_RuleId: TypeAlias = Literal["missing-argument", "unsupported-argument", "unknown-arguments"]


class ArgumentError(Exception):
    """The reason that a call's arguments have no certain rewrite."""

    def __init__(self, rule_id: _RuleId, message: str, suggestion: str = "") -> None:
        super().__init__(message)
        self.rule_id = rule_id
        self.message = message
        self.suggestion = suggestion


class Argument(NamedTuple):
    """One argument of a call."""

    #: Its value, as source code.
    value: str
    keyword: str | None = None
    #: `*` or `**` if the value is unpacked.
    star: str = ""
    #: False if the surrounding code shows that the value is not None.
    may_be_none: bool = False
    #: Whether the value is a full name from the plan, which the calling code has yet to spell.
    is_full_name: bool = False


def migrate_arguments(arguments: Sequence[Argument], signatures: Signatures) -> list[Argument]:
    """Rewrite the arguments of a call of the old function for the new function.

    They keep their order, so they are evaluated in the same order. New ones are added at the end.
    Raise ArgumentError if no rewrite is certain.
    """
    old, new = signatures.old_parameters, signatures.new_parameters
    if fits(arguments, new) and not fits(arguments, old):
        return list(arguments)  # The call is already written for the new function.
    bound = _bind(arguments, old)
    keeps_positions = any(argument.star == "*" for argument in arguments)
    migrated: list[Argument] = []
    for argument, parameter in zip(arguments, bound, strict=True):
        if parameter:
            follows_keyword = any(earlier.keyword for earlier in migrated)
            migrated.append(
                _migrate_argument(argument, parameter, signatures, follows_keyword, keeps_positions)
            )
        elif argument.star or (argument.keyword and _by_keyword(new, argument.keyword)):
            migrated.append(argument)
        elif keeps_positions and not argument.keyword:
            migrated.append(argument)  # `_check_unpacked` checks every position that it can have.
        else:
            problem = f"the argument {quoted(argument.keyword or argument.value)} has no parameter"
            raise ArgumentError("unsupported-argument", problem)
    omitted = [parameter for parameter in old if parameter.is_variadic or parameter not in bound]
    _check_unpacked(arguments, omitted, signatures)
    migrated += list(_old_defaults(omitted, signatures, _bind(migrated, new)))
    _check_complete(migrated, signatures)
    return migrated


def behaves_the_same(entry: Function | Method) -> bool:
    """Return whether all old uses of a function, class or member still work, under its new name."""
    if isinstance(entry, Function):
        return is_called_the_same(entry) and all(map(behaves_the_same, entry.methods))
    return is_called_the_same(entry) and not (
        entry.removed or entry.read_only or entry.subclass_change
    )


def is_called_the_same(entry: Function | Method) -> bool:
    """Return whether every old call means the same now, and gives the same kind of result."""
    if entry.other_change:
        return False
    if entry.signatures is None:
        return True
    anything = [Argument("args", star="*"), Argument("kwargs", star="**")]
    try:
        keeps_arguments = migrate_arguments(anything, entry.signatures) == anything
    except ArgumentError:
        return False
    return keeps_arguments and not entry.signatures.old_outputs


def _by_keyword(parameters: Sequence[_Parameter], keyword: str) -> _Parameter | None:
    named = (each for each in parameters if keyword in each.keywords)
    variadic = (each for each in parameters if each.kind == "var_keyword")
    return next(named, None) or next(variadic, None)


def _bind(
    arguments: Sequence[Argument], parameters: Sequence[_Parameter]
) -> list[_Parameter | None]:
    """Return the parameter that receives each argument, or None if there is no certain one."""
    positions = [parameter for parameter in parameters if parameter.accepts_position]
    bound: list[_Parameter | None] = []
    for argument in arguments:
        if argument.keyword:
            bound.append(_by_keyword(parameters, argument.keyword))
        elif argument.star or not positions:
            positions = []
            bound.append(None)
        else:
            bound.append(positions[0] if positions[0].is_variadic else positions.pop(0))
    return bound


def fits(arguments: Sequence[Argument], parameters: Sequence[Parameter]) -> bool:
    """Return whether Python can accept these arguments for these parameters."""
    written = [argument for argument in arguments if not argument.star]
    bound = _bind(written, parameters)
    named = [parameter for parameter in bound if parameter and not parameter.is_variadic]
    is_complete = len(written) < len(arguments) or all(
        parameter in named for parameter in parameters if parameter.is_required
    )
    return all(bound) and len(named) == len(set(named)) and is_complete


def _keeps_position(parameter: OldParameter, signatures: Signatures) -> bool:
    new = signatures.successor(parameter)
    if not (new and new.accepts_position):
        return False
    return signatures.old_parameters.index(parameter) == signatures.new_parameters.index(new)


def _migrate_argument(
    argument: Argument,
    parameter: OldParameter,
    signatures: Signatures,
    follows_keyword: bool,
    keeps_positions: bool,
) -> Argument:
    """Return one argument as the new function needs it.

    `follows_keyword` says that an earlier argument has a keyword, so this one needs one too.
    `keeps_positions` says that the call has `*args`, so no positional argument can get one.
    """
    is_extra = parameter.kind == "var_keyword"
    if is_extra and argument.keyword and _by_keyword(signatures.new_parameters, argument.keyword):
        return argument
    new = signatures.successor(parameter)
    if new is None:
        problem = f"the parameter {quoted(parameter.name)} was removed or replaced"
        raise ArgumentError("unsupported-argument", problem)
    argument = _migrate_value(argument, parameter, signatures)
    if not argument.keyword:
        can_stay = _keeps_position(parameter, signatures) and not follows_keyword
        if can_stay and new.kind != "keyword_preferred":
            return argument
        if keeps_positions:
            problem = f"{quoted(parameter.name)} needs a keyword now, and the call has *args"
            raise ArgumentError("unknown-arguments", problem)
    if not new.keywords:
        problem = f"{quoted(new.name)} needs a keyword here, and does not accept one"
        raise ArgumentError("unsupported-argument", problem)
    return argument._replace(keyword=new.name)


def _migrate_value(argument: Argument, parameter: OldParameter, signatures: Signatures) -> Argument:
    if parameter.default_changed and signatures.none_means_default:
        if argument.value == "None":
            argument = _old_default(parameter, argument.keyword)
        elif argument.may_be_none:
            problem = (
                f"the argument for {quoted(parameter.name)} may be None, which selects the "
                f"default, and the default is no longer {parameter.default or 'the same'}"
            )
            default = parameter.default or parameter.default_name
            advice = f"pass `{default} if {argument.value} is None else {argument.value}`"
            raise ArgumentError("unknown-arguments", problem, advice if default else "")
    removed = set(map(_normalized, parameter.removed_values))
    if removed and not is_constant(argument.value):
        values = ", ".join(parameter.removed_values)
        problem = f"{quoted(parameter.name)} no longer accepts {values}, which may be passed here"
        raise ArgumentError("unknown-arguments", problem)
    if removed and _normalized(argument.value) in removed:
        problem = f"{quoted(parameter.name)} no longer accepts {argument.value}"
        raise ArgumentError("unsupported-argument", problem)
    return argument


def _normalized(constant: str) -> str:
    return ast.unparse(ast.parse(constant))


def _old_default(parameter: OldParameter, keyword: str | None) -> Argument:
    if parameter.default_name:
        return Argument(parameter.default_name, keyword, is_full_name=True)
    if parameter.default is None or parameter.default in parameter.removed_values:
        raise _lost_default(parameter)
    return Argument(parameter.default, keyword)


def _lost_default(parameter: OldParameter) -> ArgumentError:
    name = quoted(parameter.name)
    if parameter.new_name is None:
        problem = f"{name} was removed or replaced, so its default may no longer apply"
        return ArgumentError("missing-argument", problem)
    problem = f"the default of {name} changed, and no argument is certain to give the old one"
    return ArgumentError("missing-argument", problem, f"pass {quoted(parameter.new_name)} yourself")


def _check_unpacked(
    arguments: Sequence[Argument], omitted: Sequence[OldParameter], signatures: Signatures
) -> None:
    """Raise ArgumentError if `*args` or `**kwargs` can reach a parameter that changed."""
    stars = {argument.star for argument in arguments}
    affected: list[tuple[OldParameter, str]] = []
    if "*" in stars:
        # `*args` cannot reach past a parameter that is passed by keyword.
        keywords = {argument.keyword for argument in arguments}
        reached = takewhile(
            lambda old: keywords.isdisjoint(old.keywords), signatures.old_parameters
        )
        affected += [
            (old, "*args")
            for old in reached
            if old in omitted and old.accepts_position
            if old.default_changed or old.removed_values or not _keeps_position(old, signatures)
        ]
    if "**" in stars:
        affected += [
            (old, "**kwargs")
            for old in omitted
            if old.keywords or old.kind == "var_keyword"
            if old.default_changed or old.removed_values or not _keeps_keywords(old, signatures)
        ]
    if affected:
        parameter, unpacked = affected[0]
        problem = f"{unpacked} may hold {quoted(parameter.name)}, which changed"
        raise ArgumentError("unknown-arguments", problem)


def _keeps_keywords(parameter: OldParameter, signatures: Signatures) -> bool:
    new = signatures.successor(parameter)
    return new is not None and set(parameter.keywords) <= set(new.keywords)


def _old_defaults(
    omitted: Sequence[OldParameter], signatures: Signatures, passed: Sequence[Parameter | None]
) -> Iterator[Argument]:
    """Yield an explicit old default for each omitted argument whose default has changed."""
    for parameter in omitted:
        new = signatures.successor(parameter)
        if not parameter.default_changed or (new and new in passed):
            continue
        if new is None and _is_replacement_passed(signatures, passed):
            continue
        if not (new and new.keywords):
            raise _lost_default(parameter)
        yield _old_default(parameter, new.name)


def _is_replacement_passed(signatures: Signatures, passed: Sequence[Parameter | None]) -> bool:
    """Return whether a call passes a new parameter, which may have replaced a removed one."""
    successors = {old.new_name for old in signatures.old_parameters}
    return any(new and new.name not in successors for new in passed)


def _check_complete(migrated: Sequence[Argument], signatures: Signatures) -> None:
    """Raise ArgumentError if the new function misses an argument, or gets one twice."""
    passed = _bind(migrated, signatures.new_parameters)
    successors = {old.new_name for old in signatures.old_parameters}
    for new in signatures.new_parameters:
        if new.is_required and new.name not in successors and new not in passed:
            problem = f"it has the new required parameter {quoted(new.name)}"
            raise ArgumentError("missing-argument", problem)
        if passed.count(new) > 1 and not new.is_variadic:
            problem = f"{quoted(new.name)} would be passed twice"
            raise ArgumentError("unsupported-argument", problem)
