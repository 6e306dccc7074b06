import json

import pytest

from apidefgen.changes.plan.constants import is_constant
from apidefgen.errors import RunError
from apidefgen.migrate.plan_file import read_plan, write_plan
from tests.migrate.library import migrated
from tests.support import ROOT


def plan(**function):
    functions = [{"name": "a.f", "new_name": "a.g", **function}]
    return {"format": 1, "package": "a", "new_package": "a", "functions": functions}


def with_parameter(**parameter):
    old = [{"name": "x", "new_name": "x", **parameter}]
    return plan(signatures={"old_parameters": old, "new_parameters": [{"name": "x"}]})


def test_a_plan_survives_saving(plans, plan_files, tmp_path):
    write_plan(plans["renamed"], tmp_path / "copy.json")
    assert (tmp_path / "copy.json").read_bytes() == plan_files["renamed"].read_bytes()


def test_a_plan_that_a_release_wrote_opens_whole(tmp_path):
    released = ROOT / "tests/released/migrate/plan.json"  # Written by f43f7ca.
    write_plan(read_plan(released), tmp_path / "copy.json")
    assert (tmp_path / "copy.json").read_bytes() == released.read_bytes()
    before = "import tfops\ntfops.Tokenizer(vocab=tfops.pad(x)).split(input=s)"
    after = 'import tfops\ntfops.Tokenizer(words=tfops.pad(x, mode="edge")).split(text=s)'
    assert migrated(before, read_plan(released)) == (after, [])


@pytest.mark.parametrize(
    ("content", "version"),
    [(with_parameter(default="1"), 1), (with_parameter(default_name="numpy.pi"), 2)],
)
def test_a_plan_is_saved_in_the_oldest_format_that_holds_it(tmp_path, content, version):
    path = tmp_path / "plan.json"
    path.write_text(json.dumps(content | {"format": 2}))
    write_plan(read_plan(path), path)
    assert json.loads(path.read_text()) == content | {"format": version}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ('{"format": 1, "format": 1}', "has 'format' twice"),
        ([], "not a migration plan"),
        ({"format": True}, "not a migration plan"),
        ({"format": 3}, "has format 3"),
        ({"format": 1}, "plan lacks the field 'package'"),
        (plan() | {"functions": {}}, "plan.functions must be a list"),
        (plan() | {"new_package": "os; run()"}, "not a dotted Python name"),
        (plan() | {"removed_modules": ["a.f"]}, "has 'a.f' twice"),
        (plan(nickname="f"), "unknown field 'nickname'"),
        (plan(deprecated=1), r"functions\[0\].deprecated must be true or false"),
        (plan(name=None), "must be a string"),
        (plan(name="os.getcwd"), "not inside the package a"),
        (plan(new_name="os.system"), "not inside the package a"),
        (plan(new_name="a.g(run())"), "not a dotted Python name"),
        (with_parameter(kind="any"), "must be one of"),
        (with_parameter(name="lambda"), "not a Python identifier"),
        (with_parameter(new_name="y"), "has no new parameter or output 'y'"),
        (with_parameter(aliases=["x"]), "has 'x' twice"),
        (with_parameter(default="run()"), "not a Python constant"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_invalid_plan_is_rejected(tmp_path, content, message):
    path = tmp_path / "plan.json"
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    with pytest.raises(RunError, match=message):
        read_plan(path)


@pytest.mark.parametrize(
    "source", ["-0.5", "b'\\xff'", "(None, 2)", '(float("inf"),)', "{'a': []}"]
)
def test_literals_are_constants(source):
    assert is_constant(source)


@pytest.mark.parametrize(
    "source",
    ["", "x", "1, 2", "1,", "1 # ", "1)#", "1)(2", "'a'\n", "'é'", "f'{x}'", "{**x}", "float(x)"],
)
def test_other_text_is_not_a_constant(source):
    assert not is_constant(source)
