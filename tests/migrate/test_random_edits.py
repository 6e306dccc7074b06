"""After `migrate`, each caller of an edited package gives its old result or has a finding."""

import re
from collections import Counter
from difflib import unified_diff

import pytest

from tests.changes.random_packages import (
    callers,
    edited,
    files,
    imported_from,
    random_libraries,
    refactored,
    run,
    write_version,
)

#: Ways to reach the modules `core` and `values`. `{own}` is a module of the caller's.
IMPORTS = [
    *["from {package} import core, values"] * 4,
    "import {package}.core as core, {package}.values as values",
    "from {own} import core, values",
    "from {own} import *",
    "import importlib\ncore, values = map(importlib.import_module, ['{package}.core', VALUES])",
    "core = __import__('importlib').import_module('{package}.core')\nfrom {package} import values",
]
#: Ways to use an object, instead of through the variable `layer`.
LAYERS = [
    *["layer = {}"] * 3,
    "def make():\n    return {}\nlayer = make()",
    "[layer] = [{}]",
    "class Holder:\n    item = {}\nlayer = Holder.item",
    "for layer in [{}]:\n    pass",
]


def disguised(caller, package, own, rng):
    """Return a caller that does the same, perhaps through code that `migrate` cannot follow."""
    _, first, *rest = caller.splitlines()
    if first.startswith("layer = "):
        first = rng.choice(LAYERS).format(first.removeprefix("layer = "))
    imports = rng.choice(IMPORTS).format(package=package, own=own)
    return "\n".join([f"VALUES = '{package}.' + 'values'", imports, first, *rest, ""])


def results_of(folder, paths):
    with imported_from(folder, "acme"), imported_from(folder.parent / "app", "own"):
        return {path: run(path.read_text()) for path in paths}


def means_the_same(before, after):
    """Return whether two results are equal, apart from defaults of added or removed parameters.

    A function's result is its name, and a slot and a value for each parameter. An option that a
    caller never passed can be dropped, like any other part of the body.
    """
    if not (isinstance(before, tuple) and isinstance(after, tuple)):
        return before == after
    old, new = ({each[0]: each for each in side if is_slot(each)} for side in (before, after))
    unpassed = {
        each
        for slot, each in (*old.items(), *new.items())
        if (slot in old) != (slot in new) and not re.search("[#!]", str(each))
    }
    before, after = ([each for each in side if each not in unpassed] for side in (before, after))
    return len(before) == len(after) and all(map(means_the_same, before, after))


def is_slot(value):
    return isinstance(value, tuple) and len(value) == 2 and str(value[0]).isdigit()


def working_edit(library, rng):
    """Return a copy with two random edits, after which `Layer` can still call its base."""
    for _ in range(20):
        new = edited(edited(library, rng), rng)
        has_defaults = all(each.default for each in new.functions["base_init"].parameters)
        if has_defaults or new.functions["init"].kwargs == "forwards":
            return new
    return library


def outcomes(workspace, old, new, rng):
    """Migrate callers of each library, check them, and return how many had each outcome."""
    write_version(workspace, "old", old)
    write_version(workspace, "new", new)
    numbers = {}
    for number, library in enumerate(old):
        package, own = f"acme.p{number}", f"own.m{number}"
        workspace.write(f"app/own/m{number}.py", f"from {package} import core, values\n")
        for at, caller in enumerate(callers(library, package, rng)):
            text = disguised(caller, package, own, rng)
            numbers[workspace.write(f"app/c{number}_{at}.py", text)] = number
    before = results_of(workspace.path / "old", numbers)
    unmigrated = results_of(workspace.path / "new", numbers)
    flags = "--config", "new/apidefgen.yaml", "--base-dir", "old"
    workspace.run("migrate", *flags, "--save-plan", "plan.json")
    found = workspace.findings("migrate", "app", "--plan", "plan.json")
    reported = {workspace.path / each["path"] for each in found if each["severity"] == "error"}
    after = results_of(workspace.path / "new", numbers)
    counts, wrong = Counter(), {}
    for path, number in numbers.items():
        if before[path] is None:
            continue
        is_affected = not means_the_same(before[path], unmigrated[path])
        if path in reported:
            counts["reported" if is_affected else "reported, but unaffected"] += 1
        elif means_the_same(before[path], after[path]):
            counts["rewritten" if is_affected else "unaffected"] += 1
        else:
            texts = ("".join(files(each[number]).values()).splitlines() for each in (old, new))
            wrong[number] = "\n".join([*unified_diff(*texts, n=1, lineterm=""), path.read_text()])
    assert not wrong, "\n".join(wrong.values())
    return counts


SIZES = [(20, 0), *(pytest.param(120, seed, marks=pytest.mark.slow) for seed in (1, 2))]


@pytest.mark.parametrize(("count", "seed"), SIZES)
def test_each_caller_gives_its_old_result_or_has_a_finding(workspace, count, seed):
    old, rng = random_libraries(count, seed)
    new = [working_edit(each, rng) for each in old]
    counts = outcomes(workspace, old, new, rng)
    assert counts["rewritten"] > count / 10
    assert counts["reported"] > count


def test_harmless_refactorings_give_no_finding(workspace):
    old, rng = random_libraries(10, 0)
    counts = outcomes(workspace, old, [refactored(each, rng) for each in old], rng)
    assert counts.keys() == {"unaffected"}
