"""Python runs random programs, and each value that it reads must be from an assignment we list."""

from contextlib import suppress
from itertools import count
from random import Random

import pytest

from apidefgen.migrate.parsed import ParsedCode
from apidefgen.source import Source

#: `{n}` is a new number, and `{b}` an indented block.
SIMPLE = ["v = {n}"] * 3 + ["see({n}, v)"] * 4 + ["may_raise()", "[see({n}, v) for _ in 'a']"]
SIMPLE += ["later.append(lambda: see({n}, v))", "coin() and (v := {n})", "see({n}, v); v = {n}"]
COMPOUND = [
    "if coin():\n{b}",
    "if coin():\n{b}else:\n{b}",
    "for _ in 'ab':\n{b}",
    "for _ in 'ab':\n{b} if coin(): continue\n{b}else:\n{b}",
    "while see({n}, v) or coin():\n{b} if coin(): break\n{b}",
    "try:\n{b}except KeyError:\n{b}finally:\n{b}",
    "with suppress(KeyError):\n{b}",
    "def f():\n{b}f()\nlater.append(f)",
    "def f():\n global v\n{b}later.append(f)",
    "later and later.pop()()",
]


def random_program(random, numbers, depth=3):
    class Parts(dict):
        def __missing__(self, key):
            if key == "n":
                return next(numbers)
            lines = random_program(random, numbers, depth - 1).splitlines()
            return "".join(f" {line}\n" for line in lines)

    choices = SIMPLE + COMPOUND * (depth > 0)
    statements = (random.choice(choices) for _ in range(random.randint(1, 4)))
    return "".join(f"{each.format_map(Parts()).rstrip()}\n" for each in statements)


def values_seen(text, random):
    """Return the number of each read that ran, with each value that it saw."""
    seen = set()

    def may_raise():
        if random.random() < 0.3:
            raise KeyError

    helpers = {"see": lambda *pair: seen.add(pair), "coin": lambda: random.random() < 0.5}
    for _ in range(10):
        with suppress(KeyError, NameError, RecursionError):
            exec(text, helpers | {"may_raise": may_raise, "suppress": suppress, "later": []})
    return seen


def test_a_read_sees_only_the_assignments_that_are_listed_for_it():
    checked = certain = 0
    for seed in range(150):
        random = Random(seed)
        text = "v = 0\n" + random_program(random, count(1))
        code = ParsedCode(Source("a.py", text))
        listed = {
            int(code.receiver_of(read).args[0].value.value): {
                int(code.value_assigned_to(each.node).value)
                for each in code.scopes.assignments_of(read)
            }
            for read in code.scopes.reads.get("v", ())
        }
        for read, value in values_seen(text, random):
            assert value in listed[read], (seed, read, text)
            checked, certain = checked + 1, certain + (len(listed[read]) == 1)
    assert min(certain, checked - certain) > 100


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("v = 1\nif c:\n v = 2\n v", [3]),
        ("v = 1\nclass A:\n v\n v = 2", [1]),
        ("v = 1\nclass A:\n v = 2\n def f(): v", [1]),
        ("v = 1\ndef f(v=0):\n def g(): v", [2]),
        ("def f():\n v = 1\n def g():\n  nonlocal v\n  v = 2\n v", [2, 5]),
        ("v = 1\n[v for v in a]", [2]),
        ("v = 1\n[0 for v in v]", [1]),
        ("v = 1\nmatch a:\n case {'k': A(v=[*v])}: v", [1, 3]),
        ("v = 1\ntry: a\nexcept E as v: v", [3]),
        ("v = 1\nwith a as (b, *v): v", [2]),
        ("v = 1\nlazy import a.b as v\nv", [2]),
        ("a.v, f(v=1), v", []),
    ],
)
def test_the_assignments_of_a_read(text, lines):
    code = ParsedCode(Source("a.py", text))
    [read] = code.scopes.reads["v"]
    assert [code.location(each.node).line for each in code.scopes.assignments_of(read)] == lines
