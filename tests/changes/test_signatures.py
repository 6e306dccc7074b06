"""Review's verdict on random edits of wrappers, against what `inspect.signature().bind` says."""

import inspect
import random
from itertools import combinations

from tests.support import SUB

Parameter = inspect.Parameter
NAMED = Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY
VARIADIC = {Parameter.VAR_POSITIONAL: "args", Parameter.VAR_KEYWORD: "kwargs"}
DEFAULTS = Parameter.empty, Parameter.empty, 1, 2
COUNT = 500


def edited(signature, rng):
    """Return a valid signature that differs by one random edit, or not at all."""
    parameters = list(signature.parameters.values())
    named = [index for index, each in enumerate(parameters) if each.kind in NAMED]
    unused = rng.choice([name for name in "abcdefgh" if name not in signature.parameters])
    edit = rng.choice(["add", "variadic", "remove", "rename", "swap", "default", "kind"])
    if edit == "variadic":
        kind = rng.choice(list(VARIADIC))
        others = [each for each in parameters if each.kind is not kind]
        parameters = others if others != parameters else [*others, Parameter(VARIADIC[kind], kind)]
    elif edit == "add" or not named:
        new = Parameter(unused, rng.choice(NAMED), default=rng.choice(DEFAULTS))
        parameters.insert(rng.randint(0, len(parameters)), new)
    else:
        index, other = rng.choice(named), rng.choice(named)
        chosen = parameters[index]
        if edit == "swap":
            parameters[index], parameters[other] = parameters[other], chosen
        elif edit == "remove":
            del parameters[index]
        else:
            parameters[index] = {
                "rename": chosen.replace(name=unused),
                "default": chosen.replace(default=rng.choice(DEFAULTS)),
                "kind": chosen.replace(kind=rng.choice(NAMED)),
            }[edit]
    try:
        return inspect.Signature(sorted(parameters, key=lambda each: each.kind))
    except ValueError:  # A required parameter follows an optional one.
        return signature


def random_pair(rng):
    signatures = [inspect.Signature()]
    for _ in range(rng.randint(4, 14)):
        signatures.append(edited(signatures[-1], rng))
    return signatures[-rng.randint(2, 4)], signatures[-1]


def bind(signature, args, kwargs):
    """Return the value of each parameter, or None if the call fails."""
    try:
        bound = signature.bind(*args, **kwargs)
    except TypeError:
        return None
    bound.apply_defaults()
    return bound.arguments


def working_calls(signature):
    """Yield each way to call a function. Every argument has a value of its own."""
    kinds = Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY
    keywords = ["extra", *(name for name, p in signature.parameters.items() if p.kind in kinds)]
    for count in range(len(signature.parameters) + 5):
        for size in range(len(keywords) + 1):
            for chosen in combinations(keywords, size):
                call = [f"#{n}" for n in range(count)], {name: name for name in chosen}
                if bind(signature, *call) is not None:
                    yield call


def successors(old, new):
    """Return the new name of each parameter that remains. A new name at its position is its own."""
    found = {name: name for name in old.parameters if name in new.parameters}
    for before, after in zip(old.parameters.values(), new.parameters.values(), strict=False):
        have_positions = max(before.kind, after.kind) <= Parameter.POSITIONAL_OR_KEYWORD
        if have_positions and before.name not in found and after.name not in old.parameters:
            found[before.name] = after.name
    return {name: found[name] for name in found.keys() - VARIADIC.values()}


def breaks_a_call(old, new):
    """Return whether a call that worked now fails, or gives a parameter another value."""
    remaining = successors(old, new)
    if remaining.keys() < old.parameters.keys() - VARIADIC.values():
        return True  # Even if `**kwargs` takes its argument, the body ignores that.
    for call in working_calls(old):
        before, after = bind(old, *call), bind(new, *call)
        if after is None or not set(before.get("args", ())) <= set(after.get("args", ())):
            return True
        if any(before[name] != after[new_name] for name, new_name in remaining.items()):
            return True
    return False


def test_review_calls_an_edit_a_break_if_and_only_if_a_call_breaks(workspace):
    rng = random.Random(0)
    pairs = [random_pair(rng) for _ in range(COUNT)]
    for side, at in enumerate(["old", "."]):
        workspace.project(SUB, config="stubs: {modules: modules}", at=at)
        lines = (f"def f{number}{pair[side]}: ...\n" for number, pair in enumerate(pairs))
        workspace.write(f"{at}/modules/m.py", "".join(lines))
    findings = workspace.findings("review", "--base-dir", "old")
    broken = {each["op"] for each in findings if each["severity"] == "error"}
    assert COUNT / 4 < len(broken) < COUNT * 3 / 4
    wrong = [
        f"{old} -> {new}: {'not ' * (not is_break)}a break"
        for number, (old, new) in enumerate(pairs)
        if (is_break := breaks_a_call(old, new)) != (f"tfops.m.f{number}" in broken)
    ]
    assert not wrong, "\n".join(sorted(wrong, key=len)[:60])
