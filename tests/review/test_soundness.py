"""What review lets through does not change any call of the generated code."""

import inspect
import warnings
from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.strategies import MIXED, overrides
from tests.support import api_def, op

OTHER = op("Other", "a: float", "first: float")
other_overrides = st.sampled_from(["Other", "blend", "mix.Up"]).map(
    lambda name: api_def("Other", f'endpoint {{ name: "{name}" }}')
)


def public_functions(module, prefix=""):
    for name in module.__all__:
        member = getattr(module, name)
        if inspect.ismodule(member):
            yield from public_functions(member, f"{prefix}{name}.")
        else:
            yield prefix + name, member


def recording(package):
    """The package's functions, returning what they would hand to TensorFlow."""
    functions = dict(public_functions(package))
    if functions:
        package._runtime.run = lambda *call, **parts: repr((call, parts))
        package._runtime.run_for_several = lambda *call, **parts: [repr((call, parts)), None]
    return functions


def all_calls(function):
    """Every split into positional and keyword arguments, with every choice of optional ones."""
    parameters = list(inspect.signature(function).parameters.values())[:-1]
    for count in range(len(parameters) + 1):
        rest = parameters[count:]
        required = [each.name for each in rest if each.default is each.empty]
        optional = [each.name for each in rest if each.default is not each.empty]
        for size in range(len(optional) + 1):
            for chosen in combinations(optional, size):
                yield range(count), {name: f"<{name}>" for name in (*required, *chosen)}


def test_a_change_that_is_not_breaking_keeps_every_call(workspace):
    compared = []

    @settings(max_examples=500)
    @given(
        first=overrides(),
        second=overrides(rarity=9),
        edit=overrides(rarity=9),
        other=other_overrides,
        keeps=st.booleans(),
    )
    def check(first, second, edit, other, keeps):
        workspace.project(MIXED + OTHER, first, second, "", at="before")
        workspace.project(
            MIXED + OTHER, first, second if keeps else "", edit + other * (not keeps), at="after"
        )
        old, new = (["--config", f"{side}/apidefgen.yaml"] for side in ("before", "after"))
        if workspace.run("generate", "stubs", *old, code=None).exit_code:
            return
        if workspace.run("review", "--base-dir", "before", *new, code=None).exit_code:
            return
        after = recording(workspace.package(*new))
        for name, function in recording(workspace.package(*old)).items():
            for arguments, keywords in all_calls(function):
                expected, found = (each(*arguments, **keywords) for each in (function, after[name]))
                assert (found, getattr(found, "_fields", ())) == (
                    expected,
                    getattr(expected, "_fields", ()),
                )
        compared.append(edit)

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        check()
    assert len(set(compared)) > 50
