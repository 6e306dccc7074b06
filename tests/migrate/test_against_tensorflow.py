"""A migrated call on the new package builds the graph that the old call built on the old one."""

import inspect
import json
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from tests.migrate.running import functions_in, graph_of, installed
from tests.support import api_def

#: For each op: its inputs, its outputs, and for each attr some values and their text format.
OPS = {
    "QuantizeV2": (
        ["input", "min_range", "max_range"],
        ["output", "output_min", "output_max"],
        {
            "T": {"quint8": "type: DT_QUINT8", "qint8": "type: DT_QINT8"},
            "mode": {"SCALED": 's: "SCALED"', "MIN_FIRST": 's: "MIN_FIRST"'},
            "narrow_range": {True: "b: true", False: "b: false"},
            "ensure_minimum_range": {0.5: "f: 0.5", 0.1: "f: 0.1"},
        },
    ),
    "Sub": (["x", "y"], ["z"], {}),
}
ENDPOINTS = ["First", "Second", "nn.First", "nn.Third", "nn.deep.Fourth", "math.Second"]
IMPORT_STYLES = [
    "import {package}|{package}.{path}",
    "import {package} as t|t.{path}",
    "import {module}|{module}.{function}",
    "import {module} as m|m.{function}",
    "from {module} import {function}|{function}",
    "from {module} import {function} as f|f",
    "from {module} import *|{function}",
    "from {package} import {top}|{path}",
    "from {package} import Tensor as second, {top}|{path}",
]


def shuffled(random, items):
    return random.sample(list(items), len(items))


def random_project(random):
    """Return a layer and a config for both ops. Names can swap between two projects."""
    endpoints, layer, aliases = shuffled(random, ENDPOINTS), "", {name: {} for name in OPS}
    for name, (inputs, outputs, attrs) in OPS.items():
        lines = [f"visibility: {random.choice(['VISIBLE'] * 12 + ['HIDDEN', 'SKIP'])}"]
        for number in range(random.randint(1, 3)):
            mark = "deprecated: true" if number and random.random() < 0.5 else ""
            lines.append(f'endpoint {{ name: "{endpoints.pop()}" {mark} }}')
        if random.random() < 0.5:
            lines.append(f"arg_order: {shuffled(random, inputs)}")
        for group, members in (("in_arg", inputs), ("out_arg", outputs), ("attr", list(attrs))):
            swapped = shuffled(random, members) if random.random() < 0.2 else members
            for member, other in zip(members, swapped, strict=True):
                new_name = other + random.choice(["", "", "2"])
                fields = f'name: "{member}" rename_to: "{new_name}"'
                if new_name != other and group != "out_arg" and random.random() < 0.5:
                    aliases[name][other] = new_name
                if group == "attr" and random.random() < 0.3:
                    fields += f" default_value {{ {random.choice(list(attrs[member].values()))} }}"
                lines.append(f"{group} {{ {fields} }}")
        layer += api_def(name, *lines)
    stubs = {
        "keyword_only": random.choice([False, False, "warn", True]),
        "raw_ops": random.random() < 0.5,
        "keyword_aliases": aliases,
    }
    return layer, {"package": random.choice(["some_ops"] * 4 + ["other_ops"]), "stubs": stubs}


def random_arguments(random, function, attr_values):
    """Return the arguments of a valid call, and whether any of them are unpacked."""
    positional, keywords, by_position = [], [], True
    for parameter in inspect.signature(function).parameters.values():
        is_optional = parameter.default is not parameter.empty
        if is_optional and random.random() < 0.5:
            by_position = False
            continue
        values = next(
            (values for text, values in attr_values if text in parameter.annotation), ["tensor()"]
        )
        value = "None" if is_optional and random.random() < 0.2 else random.choice(values)
        by_position &= parameter.kind is not parameter.KEYWORD_ONLY and random.random() < 0.8
        (positional if by_position else keywords).append((parameter.name, value))
    random.shuffle(keywords)
    parts = [value for _, value in positional], [f"{name}={value}" for name, value in keywords]
    is_unpacked = random.random() < 0.2
    if is_unpacked:
        which = random.randrange(2)
        start = random.randint(0, len(parts[which]))
        parts[which][start:] = [
            ("*[{}]", "**dict({})")[which].format(", ".join(parts[which][start:]))
        ]
    return ", ".join(parts[0] + parts[1]), is_unpacked


#: The values for a parameter, by a word in its annotation.
ATTR_VALUES = [
    ("MIN_FIRST", ["'SCALED'", "'MIN_FIRST'"]),
    ("HALF_TO_EVEN", ["'HALF_AWAY_FROM_ZERO'"]),
    ("DTypeLike", ["'quint8'", "'qint8'"]),
    ("bool", ["True", "False"]),
    ("int", ["-1"]),
    ("float", ["0.25"]),
    ("str", ["'node'"]),
]


def random_caller(random, package):
    """Return a module with one call, and whether that call hides its arguments."""
    path, function = random.choice(list(functions_in(package)))
    module, _, name = f"{package.__name__}.{path}".rpartition(".")
    words = {"package": package.__name__, "module": module, "function": name, "path": path}
    statement, callee = (
        random.choice(IMPORT_STYLES).format(**words, top=path.split(".")[0]).split("|")
    )
    arguments, is_unpacked = random_arguments(random, function, ATTR_VALUES)
    uses = ["result = {}"]
    if result_class := function.__globals__.get(function.__annotations__["return"]):
        uses = uses if not hasattr(result_class, "_fields") else ["*result, = {}", "result = {}[1]"]
        for field in getattr(result_class, "_fields", ()):
            uses += [f"result = {{}}.{field}", f"r = {{}}\nresult = r.{field}"]
    return f"{statement}\n{random.choice(uses).format(f'{callee}({arguments})')}\n", is_unpacked


def check_random_change(workspace, tf, seed):
    """Check 12 calls across two random projects, and yield what became of each."""
    from tensorflow.python.framework import op_def_registry

    random, root, once = Random(seed), workspace.path / str(seed), seed % 2
    ops = "".join(f"op {{ {op_def_registry.get(name)} }}\n" for name in OPS)
    packages = {}
    for side in ("old", "new"):
        layer, config = random_project(random)
        text = "\n".join(f"{key}: {json.dumps(value)}" for key, value in config.items())
        workspace.project(ops, layer, config=text, at=root / side)
        packages[side] = config["package"]
    old, new = (["--config", root / side / "apidefgen.yaml"] for side in ("old", "new"))
    with installed(root / "old/out", packages["old"], *old) as package:
        if not any(functions_in(package)):
            return
        callers = {root / f"code/{n}.py": random_caller(random, package) for n in range(12)}
        expected = {path: graph_of(tf, code) for path, (code, _) in callers.items()}
    for path, (code, _) in callers.items():
        workspace.write(path, code)
    command = "migrate", root / "code", *new, "--base-dir", root / "old"
    reported = {
        Path(each["path"]): each["rule"]
        for each in workspace.findings(*command, *["--once"] * once)
        if each["rule"] not in ("private-name", "blocked-import")
    }
    migrated = {path: path.read_text() for path in callers}
    with installed(root / "new/out", packages["new"], *new):
        for path, (code, is_unpacked) in callers.items():
            context = seed, code, migrated[path]
            if path in reported:
                assert migrated[path].endswith(code.partition("\n")[2]), context
                # Reporting is no way out for a call whose arguments are all visible.
                unavoidable = {"removed-name", *["unrepeatable-rewrite"] * (not once)}
                assert is_unpacked or reported[path] in unavoidable, context
            else:
                on_deprecation = "ignore" if is_unpacked else "error"
                assert graph_of(tf, migrated[path], on_deprecation) == expected[path], context
            yield reported.get(path, "same" if migrated[path] == code else "rewritten")
    if not once:
        again = {Path(each["path"]) for each in workspace.findings(*command)}
        assert {path: path.read_text() for path in callers} == migrated
        assert again >= reported.keys()


def outcomes_of(workspace, tf, seeds):
    return Counter(each for seed in seeds for each in check_random_change(workspace, tf, seed))


def test_random_calls_build_the_same_graph_or_are_reported(workspace, tf):
    assert outcomes_of(workspace, tf, range(4))["rewritten"] > 10


@pytest.mark.slow
def test_many_more_random_calls(workspace, tf):
    outcomes = outcomes_of(workspace, tf, range(4, 64))
    assert outcomes["rewritten"] > 240
    assert {"unknown-arguments", "unrepeatable-rewrite", "removed-name"} <= outcomes.keys()
