import pytest

from apidefgen.doctest.compare import outputs_match


@pytest.mark.parametrize(
    ("shown", "printed"),
    [
        ("[[1 2]\n   [3 4]]", "[[1 2]\n [3 4]]\n"),
        ("numpy=\narray([1, 2])>", "numpy=array([ 1,  2])>"),
        ("[-1.0, 0.7615942]", "[-1.       ,  0.7615941]"),
        ("[0.00001, 0.]", "[1.e-05, -3.e-09]"),
        ("[1.+0.j]", "[1.0000001 +0.j]"),
        ("[-inf, nan]", "[-inf,  nan]"),
        ("(1.5, True)", "(np.float32(1.5), np.True_)"),
        ("<Op at 0x1f>", "<Op at 0x7f00aa>"),
        ("a\n<BLANKLINE>\nb", "a\n\nb"),
        ("<tf.Tensor: ... numpy=2.0>", "<tf.Tensor: shape=(), dtype=float32, numpy=2.0000002>"),
        ("[1, ..., 3, ..., 5]", "[1, 2, 3, 4, 5]"),
        ("[0.33..., b'he...']", "[0.33333334, b'hello']"),
        ("'a ... b ... b'", "'a 1 b b 2 b'"),
        ("[ 0  1 ... 98 99]", "[ 0  1 ... 98 99]"),
    ],
)
def test_layout_and_rounding_are_ignored(shown, printed):
    assert outputs_match(shown, printed)


@pytest.mark.parametrize(
    ("shown", "printed"),
    [
        ("[1.0]", "[1.001]"),
        ("[1.0]", "[-1.0]"),
        ("[1, 2]", "[1., 2.]"),
        ("1000000", "1000001"),
        ("[1 2]", "[12]"),
        ("[[1], [2]]", "[[1, 2]]"),
        ("[1, 2]", "[1, 2] 3"),
        ("dtype=float32", "dtype=float64"),
        ("b'a b'", "b'a  b'"),
        ("b'1.0'", "b'1.00'"),
        ("nan", "0.0"),
        ("[1, ..., 4, ..., 3]", "[1, 2, 3, 4, 5]"),
        ("1 ... 1", "1"),
        ("0.34...", "0.33333334"),
        ("1", ""),
        ("'a...a'", "'a'"),
        ("'a...b...b'", "'ab'"),
        pytest.param(f"'{'a ... ' * 9}b'", f"'{'a ' * 4000}'", id="no backtracking"),
    ],
)
def test_other_values_do_not_match(shown, printed):
    assert not outputs_match(shown, printed)
