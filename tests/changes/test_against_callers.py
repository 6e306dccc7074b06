"""Review calls a change breaking exactly when some use of the generated package stops working.

The reference knows nothing of review: it imports both packages, and calls their functions.
"""

import inspect
import json
import warnings
from collections import Counter

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.strategies import MIXED, overrides
from tests.support import api_def, op

OTHER = op("OtherOp", "a: float", "first: float, second: float")
#: Its result class wants the name that OtherOp's has.
NAMESAKE = OTHER.replace("OtherOp", "Other>Op")
KEYWORDS = [f"{name}{suffix}" for name in ("a", "scale") for suffix in ("", "1", "2", "_old")]

CONFIG_CHOICES = {
    "api_version": [None, 1, 2],
    "exclude": [[], ["OtherOp"], ["Mixed"]],
    "stubs.raw_ops": [False, True],
    "stubs.keyword_only": [False, True],
    "stubs.keyword_aliases": [
        {},
        {"Mixed": {"a_old": "a"}},
        {"Mixed": {"a": "a1"}},
        {"Mixed": {"a": "a1", "a_old": "a1"}},
        {"Mixed": {"scale": "scale1"}},
    ],
    "review.hidden_is_public": [False, True],
}
other_overrides = st.sampled_from(
    [
        "",
        "visibility: HIDDEN",
        "visibility: VISIBLE",
        'endpoint { name: "blend" }',
        'endpoint { name: "mix.Up" }',
        'endpoint { name: "OtherOp" } endpoint { name: "more.OtherOp" }',
    ]
).map(lambda line: api_def("OtherOp", line))


@st.composite
def config_edits(draw, rarity):
    return {
        key: draw(st.sampled_from(choices))
        for key, choices in CONFIG_CHOICES.items()
        if draw(st.integers(0, rarity)) == rarity
    }


def as_yaml(config):
    nested = {"stubs": {}, "review": {}}
    for dotted, value in config.items():
        section, _, key = dotted.rpartition(".")
        if value is not None:
            (nested[section] if section else nested)[key] = value
    return "\n".join(f"{key}: {json.dumps(value)}" for key, value in nested.items())


def public_members(module, hidden_is_public, prefix=""):
    """Each module, function and result class that callers may rely on, by its dotted name."""
    hidden = ["_internal"] * (hidden_is_public and hasattr(module, "_internal"))
    for name in (*module.__all__, *hidden):
        member = getattr(module, name)
        if name != "_internal":
            yield prefix + name, member
        if not inspect.ismodule(member):
            result = inspect.signature(member).return_annotation
            if result.endswith("Result"):
                yield prefix + result, getattr(module, result)
        elif hidden_is_public or name != "raw_ops":
            yield from public_members(member, hidden_is_public, f"{prefix}{name}.")


def recording(package, hidden_is_public):
    """The package's members. Its functions return what they would hand to TensorFlow."""

    def record(op_name, name, *arguments):
        count = 3 if op_name == "Mixed" else 1
        attrs = zip(arguments[count::2], map(repr, arguments[count + 1 :: 2]), strict=True)
        return op_name, name, arguments[:count], dict(attrs)

    package._runtime.call = record
    package._runtime.call_for_several = lambda *arguments: [record(*arguments), None]
    return dict(public_members(package, hidden_is_public))


def attempts(function):
    """Every split into positional and keyword arguments, and each keyword under other names."""
    parameters = list(inspect.signature(function).parameters.values())
    for count in range(len(parameters) + 1):
        rest = parameters[count:]
        required = [each.name for each in rest if each.default is each.empty]
        for names in (required, *([*required, each.name] for each in rest)):
            yield range(count), {name: f"<{name}>" for name in names}
    everything = {each.name: f"<{each.name}>" for each in parameters}
    for name in everything:
        for keyword in KEYWORDS:
            yield (), {keyword if each == name else each: everything[each] for each in everything}


def outcome(function, arguments, keywords):
    try:
        result = function(*arguments, **keywords)
    except TypeError:
        return None
    return result, type(result).__name__, getattr(result, "_fields", ())


def first_break(old, new):
    """A use of the old members that fails on the new ones, or does something else."""
    for name, member in old.items():
        if name not in new or type(member) is not type(new[name]):
            return f"{name} is gone"
        for call in attempts(member) if inspect.isfunction(member) else ():
            if outcome(member, *call) not in (None, outcome(new[name], *call)):
                return f"{name}{call}"
    return None


@pytest.mark.slow
def test_review_fails_exactly_when_a_use_of_the_package_breaks(workspace):
    verdicts, rules = Counter(), set()

    @settings(max_examples=900, phases=[Phase.generate])  # Shrinking would take minutes.
    @given(
        first=overrides(rarity=6),
        other=other_overrides,
        config=config_edits(rarity=2),
        edit=overrides(rarity=14) | other_overrides,
        config_edit=config_edits(rarity=7),
        namesake=st.sampled_from(["", "", "", "", "", "before", "after"]),
        is_reversed=st.booleans(),
    )
    def check(first, other, config, edit, config_edit, namesake, is_reversed):
        versions = [("", config), (edit, config | config_edit)][:: -1 if is_reversed else 1]
        for folder, (last, own) in zip(("before", "after"), versions, strict=True):
            ops = MIXED + OTHER + NAMESAKE * (namesake == folder)
            workspace.project(ops, first + other, last, config=as_yaml(own), at=folder)
        old, new = (["--config", f"{folder}/apidefgen.yaml"] for folder in ("before", "after"))
        if workspace.run("generate", "stubs", *old, code=None).exit_code:
            return
        findings = workspace.findings("review", "--base-dir", "before", *new)
        if workspace.run("generate", "stubs", *new, code=None).exit_code:
            assert any(each["level"] == "invalid" for each in findings)
            verdicts["rejected"] += 1
            return
        hidden_is_public = any(own.get("review.hidden_is_public") for _, own in versions)
        found = first_break(
            *(recording(workspace.package(*flags), hidden_is_public) for flags in (old, new))
        )
        reported = [
            each["rule"]
            for each in findings
            if each["severity"] == "error" and each["hurts"] != ["graphs"]
        ]
        assert bool(found) == bool(reported), (found, [each["message"] for each in findings])
        verdicts["breaks" if found else "safe" if findings else "same"] += 1
        rules.update(reported)

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        check()
    assert min(verdicts[each] for each in ("breaks", "safe", "rejected")) > 20
    assert len(rules) > 12
