"""`stubs.keyword_only` and `stubs.keyword_aliases`, from a caller's side."""

import inspect
import warnings

import pytest
import tensorflow as tf

from tests.support import ROOT

ALIASES = "keyword_aliases: {Range: {stop: limit, until: limit, step: delta}}"


def package_with(workspace, stubs):
    config = f"ops: {ROOT / 'api_defs/ops.pbtxt'}\nstubs: {{raw_ops: true, {stubs}}}"
    workspace.write("apidefgen.yaml", config)
    return workspace.package()


def test_options_and_name_are_keyword_only(workspace):
    package = package_with(workspace, "keyword_only: true")
    spec = inspect.getfullargspec(package.cast)
    assert (spec.args, spec.kwonlyargs) == (["x", "DstT"], ["Truncate", "name"])
    assert inspect.getfullargspec(package.abs).kwonlyargs == ["name"]
    assert package.cumsum([1, 2], 0, reverse=True).numpy().tolist() == [3, 2]
    with pytest.raises(TypeError):
        package.cumsum([1, 2], 0, True)


def test_with_warn_options_still_work_by_position_and_warn_at_the_callers_line(workspace):
    package = package_with(workspace, "keyword_only: warn, keyword_aliases: {Cumsum: {dim: axis}}")
    package.cumsum([1], 0)
    with warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Passing")
        assert package.cumsum([1, 2], 0, exclusive=True).numpy().tolist() == [0, 1]
        assert len(package.raw_ops.Cumsum(x=[1], axis=0, reverse=True)) == 1
        assert len(tf.function(package.cumsum)(tf.constant([1]), 0)) == 1
        assert [each for each in caught if "Passing" in str(each.message)] == []
        line = inspect.currentframe().f_lineno + 1
        assert package.cumsum([1, 2], 0, True).numpy().tolist() == [0, 1]
    assert (caught[-1].category, caught[-1].filename, caught[-1].lineno) == (
        DeprecationWarning,
        __file__,
        line,
    )
    assert str(caught[-1].message).startswith(
        f"Passing 'exclusive' and later arguments to {package.__name__}.cumsum by position"
    )
    with pytest.warns(DeprecationWarning, match="The keyword 'dim'"):
        package.cumsum([1], dim=0)


def test_a_former_keyword_works_and_warns_at_the_callers_line(workspace):
    package = package_with(workspace, ALIASES)
    package.range(0, 1, 1)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert len(package.range(0, limit=4, delta=2)) == 2
        assert caught == []
        line = inspect.currentframe().f_lineno + 1
        assert len(package.range(0, stop=4, step=2)) == 2
    assert {(each.category, each.filename, each.lineno) for each in caught} == {
        (DeprecationWarning, __file__, line)
    }
    assert [str(each.message) for each in caught] == [
        f"The keyword '{old}' of {package.__name__}.range is deprecated. Use '{new}' instead."
        for old, new in [("stop", "limit"), ("step", "delta")]
    ]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_former_keyword_works_in_raw_ops_and_when_traced(workspace):
    package = package_with(workspace, ALIASES)
    assert len(package.raw_ops.Range(start=0, until=3, delta=1)) == 3
    assert len(tf.function(lambda n: package.range(0, stop=n, delta=1))(tf.constant(3))) == 3


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    ("positional", "keywords"), [((0, 4), {}), ((0,), {"limit": 4}), ((0,), {"until": 4})]
)
def test_passing_both_is_a_type_error(workspace, positional, keywords):
    with pytest.raises(TypeError, match="got both 'limit' and its former name"):
        package_with(workspace, ALIASES).range(*positional, **keywords, stop=4, delta=1)


def test_only_functions_with_a_former_keyword_are_wrapped(workspace):
    package = package_with(workspace, ALIASES)
    assert hasattr(package.range, "__wrapped__")
    assert not hasattr(package.cumsum, "__wrapped__")
    assert list(inspect.signature(package.range).parameters) == ["start", "limit", "delta", "name"]
    assert "Passing it as `step` is deprecated." in " ".join(package.range.__doc__.split())
