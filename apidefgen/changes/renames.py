"""Matches the parameters of two versions of a hand-written function.

A parameter has a new name only on evidence. Review and `migrate` both rely on that, because
`verbose=False` may as well have been replaced by `delete=False`.
"""

import re
from collections.abc import Mapping, Sequence

from apidefgen.pysource.bodies import body_of, replaced_keywords
from apidefgen.pysource.declarations import Declaration, unknown_decorators
from apidefgen.pysource.normalized import are_same
from apidefgen.targets.api import Parameter


def match_parameters(
    old: Sequence[Parameter], new: Sequence[Parameter], renames: Mapping[str, str]
) -> dict[str, Parameter]:
    """Return the new parameter for each old one that remains, given the renames with evidence."""

    def key(parameter: Parameter) -> str:
        return parameter.passing.value if parameter.passing.is_variadic else parameter.name

    old_keys, by_key = set(map(key, old)), {key(each): each for each in new}
    matched = {each.name: by_key[key(each)] for each in old if key(each) in by_key}
    unmatched = {name: each for name, each in by_key.items() if name not in old_keys}
    renames = {**{one: each.name for each in new for one in each.former_names}, **renames}
    for at, each in enumerate(old):
        name = renames.get(each.name)
        if not each.passing.allows_name and at < len(new) and new[at].passing.allows_position:
            name = name or new[at].name  # Callers never wrote the old name.
        if each.name not in matched and not each.passing.is_variadic and name in unmatched:
            matched[each.name] = unmatched.pop(name or "")
    return matched


def renames_in_body(
    old: Declaration, new: Declaration, before: Sequence[Parameter], after: Sequence[Parameter]
) -> dict[str, str]:
    """Return the renames that make the old body the same as the new one, if there are any."""
    if not (old.function and new.function):
        return {}
    old_body, new_body = body_of(old.function), body_of(new.function)
    old_decorators = unknown_decorators(old.normalizer, old.function)
    new_decorators = unknown_decorators(new.normalizer, new.function)
    if old_body.text != new_body.text or not are_same(old_decorators, new_decorators):
        return {}
    renames = {  # The body does not use these, so only their declarations can tell.
        one.name: other.name
        for one, other in zip(before, after, strict=False)
        if one.name not in old_body.parameters and other.name not in new_body.parameters
        if one.default == other.default and len({one.annotation, other.annotation} - {""}) < 2
    }
    renames.update(zip(old_body.parameters, new_body.parameters, strict=True))
    kept = {each.name for each in before} & {each.name for each in after}
    if any(renames[name] != name for name in kept.intersection(old_body.parameters)):
        return {}
    # A decorator that names the keyword may give it a meaning of its own.
    words = {word for each in new_decorators for word in re.findall(r"\w+", each.full_text)}
    return {one: other for one, other in renames.items() if not words & {one, other}}


def with_former_names(
    declaration: Declaration, parameters: tuple[Parameter, ...], others: Sequence[Parameter]
) -> tuple[Parameter, ...]:
    """Turn a parameter that `@deprecated_args` replaces into a former name of its replacement.

    That is done if the other version, which has `others`, knows only one of the two names.
    """
    if declaration.function is None:
        return parameters
    other_names = {each.name for each in others}
    for former, name in replaced_keywords(declaration.package, declaration.function).items():
        at = next((at for at, each in enumerate(parameters) if each.name == former), None)
        if at is None or (former in other_names) == (name in other_names):
            continue
        if not any(each.passing.allows_position for each in parameters[at + 1 :]):
            parameters = tuple(
                each._replace(former_names=(former,)) if each.name == name else each
                for each in parameters
                if each.name != former
            )
    return parameters
