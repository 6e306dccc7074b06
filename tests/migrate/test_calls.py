"""Each case is code for the old library, after `import tfops`."""

import pytest

from tests.migrate.library import migrated

REWRITTEN = [
    # Names
    ("tfops.nn.relu(x)", "tfops.activations.relu(x)"),
    ("tfops.legacy.neg(x)", "tfops.negative(x)"),
    ("tfops.inv(x)", "tfops.linalg.inverse(x)"),
    ("list(map(tfops.nn.relu, xs))", "list(map(tfops.activations.relu, xs))"),
    ("(tfops  # one\n .nn  # two\n .relu)(x)", "(tfops  # one\n .activations  # two\n .relu)(x)"),
    ("(tfops.legacy).neg(x)", "(tfops.negative)(x)"),
    # Arguments
    ("tfops.range(0, stop=3, delta=1)", "tfops.range(0, end=3, delta=1)"),
    ("tfops.range(0, stop = (3), **{})", "tfops.range(0, end = (3), **{})"),
    ("tfops.raw_ops.Range(start=0, stop=3)", "tfops.raw_ops.Range(start=0, end=3)"),
    ("tfops.subtract(f(), g())", "tfops.subtract(x=f(), y=g())"),
    ("tfops.subtract(a, b, 'n')", "tfops.subtract(x=a, y=b, name='n')"),
    ("tfops.subtract(a, **kw)", "tfops.subtract(x=a, **kw)"),
    ("tfops.subtract(a := 1, (b))", "tfops.subtract(x=(a := 1), y=(b))"),
    ("tfops.subtract(tfops.inv(a), b)", "tfops.subtract(x=tfops.linalg.inverse(a), y=b)"),
    ("tfops.blur(x, 5)", "tfops.blur(x, size=5)"),
    # Defaults
    ("tfops.nn.leaky_relu(x)", "tfops.nn.leaky_relu(x, slope=0.01)"),
    ("tfops.nn.leaky_relu(x, None)", "tfops.nn.leaky_relu(x, 0.01)"),
    ("tfops.nn.leaky_relu(x, slope=None)", "tfops.nn.leaky_relu(x, slope=0.01)"),
    ("tfops.pad(x for x in y)", 'tfops.pad((x for x in y), mode="edge")'),
    ("tfops.pad(\n  x,  # why\n)", 'tfops.pad(\n  x,  # why\n  mode="edge",\n)'),
    ("tfops.pad(\n  x  # why\n)", 'tfops.pad(\n  x, mode="edge"  # why\n)'),
    ('f"é {tfops.pad(x)}"', "f\"é {tfops.pad(x, mode='edge')}\""),
    # Outputs
    ("tfops.math.top_k(x).values", "tfops.math.top_k(x).top"),
    ("r = tfops.math.top_k(x); r.values; r[0]", "r = tfops.math.top_k(x); r.top; r[0]"),
    (
        "r = tfops.math.top_k(x)\nr.values\nr = {}\nr.values()",
        "r = tfops.math.top_k(x)\nr.top\nr = {}\nr.values()",
    ),
    (
        "r = tfops.math.top_k(x)\nf = lambda: r.values\ng = lambda r: r.values",
        "r = tfops.math.top_k(x)\nf = lambda: r.top\ng = lambda r: r.values",
    ),
    ("tfops.math.TopKResult(values=1, indices=2)", "tfops.math.TopKResult(top=1, indices=2)"),
    # Hand-written code
    ("tfops.smooth(x)", "tfops.smooth(x, window=3)"),
    ("tfops.smooth(x, None)", "tfops.smooth(x, window=None)"),
    ("tfops.join(a, b, c, d, e=1)", 'tfops.join(a, b, c, d, e=1, sep=" ")'),
    ("tfops.clip(x)", "tfops.clip(x, dtype=float)"),
    ("tfops.strip(x)", "tfops.trim(x)"),
    ("tfops.basic.range(0, stop=3, delta=1)", "tfops.basic.range(0, end=3, delta=1)"),
    ("tfops.basic.subtract(a, b)", "tfops.basic.subtract(x=a, y=b)"),
    ("tfops.tidy(x)", "tfops.text.tidy(x)"),
    ("tfops.Tokenizer(vocab=v).split(input=s)", "tfops.Tokenizer(words=v).split(text=s)"),
    ("t = tfops.Tokenizer(v)\nt.split(input=s)", "t = tfops.Tokenizer(v)\nt.split(text=s)"),
    ("tfops.Tokenizer.load(file=f)", "tfops.Tokenizer.load(path=f)"),
    ("tfops.Tokenizer.split(t, input=s)", "tfops.Tokenizer.split(t, text=s)"),
]

UNTOUCHED = [
    "tfops.add(*args, **kwargs)",
    "tfops.range(*args)",
    "tfops.range(0, end=3, delta=1)",
    "tfops.subtract(**kwargs)",
    "tfops.scale(x, factor=2)",
    "tfops.nn.leaky_relu(x, slope=0.5, **kwargs)",
    "s = 1 / n\ntfops.nn.leaky_relu(x, s), tfops.nn.leaky_relu(x, float(t))",
    "def f(s: float = 1): tfops.nn.leaky_relu(x, s)",
    "tfops.nn.leaky_relu(x, 0.01 if s is None else s), tfops.nn.leaky_relu(x, s or 1)",
    "self.tokenizer = tfops.Tokenizer(v)",
    "tfops.round(x, 'up')",
    "t = tfops.Tokenizer.load(f); t.words, run(t)",
    "a, b = tfops.math.top_k(x)",
    "print(tfops.math.top_k(x), tfops.math.top_k(x).indices)",
    "tfops.unique(x)[0], tfops.unique(x).counts",
    "def f(t: tfops.Tokenizer): return isinstance(t, tfops.Tokenizer)",
    "getattr(tfops, 'add'), tfops is None, tfops.__version__",
    "'tfops.subtract(a, b)'  # tfops.subtract(a, b)",
    "class Fake: ...\ntfops = Fake()\ntfops.subtract(a, b)",
]

REPORTED = [
    ("tfops.gone(x)", "removed-name"),
    ("tfops.raw_ops.Gone(x=x)", "removed-name"),
    ("tfops.Tokenizer(v).reset()", "removed-name"),
    ("tfops.retired(x)", "removed-name"),
    ("tfops.raw_ops.Retired(x=x)", "removed-name"),
    ("tfops.load(path)", "removed-name"),
    ("tfops.limits.HIGH", "removed-name"),
    ("tfops.stale(x)", "deprecated-call"),
    ("tfops.scale(x)", "missing-argument"),
    ("tfops.scale(x, 'name')", "missing-argument"),
    ("tfops.shaped(x)", "missing-argument"),
    ("def f(float): tfops.clip(x)", "missing-argument"),
    ("f'''{f\"{f'{tfops.pad(x)}'}\"}'''", "missing-argument"),
    ("tfops.blur(x, fast=True)", "unsupported-argument"),
    ("tfops.round(x, 'down')", "unsupported-argument"),
    ("tfops.subtract(a, b, typo=1)", "unsupported-argument"),
    ("tfops.range(0, **kwargs)", "unknown-arguments"),
    ("tfops.subtract(*args)", "unknown-arguments"),
    ("tfops.subtract(a, *args)", "unknown-arguments"),
    ("tfops.subtract(*args, b)", "unknown-arguments"),
    ("tfops.nn.leaky_relu(*args)", "unknown-arguments"),
    ("tfops.nn.leaky_relu(x, **kwargs)", "unknown-arguments"),
    ("def f(s=None): tfops.nn.leaky_relu(x, s)", "unknown-arguments"),
    ("def f(s: float | None): tfops.nn.leaky_relu(x, s)", "unknown-arguments"),
    ("tfops.nn.leaky_relu(x, options.get('slope'))", "unknown-arguments"),
    ("tfops.nn.leaky_relu(x, slope or None)", "unknown-arguments"),
    ("tfops.nn.leaky_relu(x, self.slope)", "unknown-arguments"),
    ("def f(s=1): tfops.nn.leaky_relu(x, s)", "unknown-arguments"),
    ("tfops.round(x, mode)", "unknown-arguments"),
    ("tfops.round(x, **options)", "unknown-arguments"),
    ("reduce(tfops.subtract, xs)", "indirect-use"),
    ("f = tfops.math.top_k", "indirect-use"),
    ("class Mine(tfops.Tokenizer): ...", "indirect-use"),
    ("layers = tfops.nn", "indirect-use"),
    ("getattr(tfops, name)", "indirect-use"),
    ("getattr(tfops, 'subtract')", "indirect-use"),
    ("mock.patch('tfops.nn.relu')", "indirect-use"),
    ("importlib.import_module('tfops.nn').relu(x)", "ambiguous-name"),
    ("importlib.import_module('tfops.nn')", "indirect-use"),
    ("a, b, c = tfops.unique(x)", "changed-result"),
    ("tfops.unique(x)[1]", "changed-result"),
    ("tfops.math.top_k(x)._asdict()", "changed-result"),
    ("def f(): return tfops.math.top_k(x)", "changed-result"),
    ("r = tfops.math.top_k(x)\nif c: r = other()\nr.values", "changed-result"),
    ("t = tfops.Tokenizer.load(f); t.split(input=s)", "ambiguous-name"),
    ("tfops.trim(x).values", "ambiguous-name"),
    ("def f(tfops): tfops.subtract(a, b)", "ambiguous-name"),
    ("other.tfops.subtract(a, b)", "ambiguous-name"),
    ("[tfops.subtract(a, b) for tfops in modules]", "ambiguous-name"),
    ("def f(): tfops.subtract(a, b)\nif c: tfops = Fake()", "ambiguous-name"),
    ("from compat import tfops as t; t.subtract(a, t.add(a, b))", "ambiguous-name"),
    ("tfops.swapped(x=a, y=b)", "unrepeatable-rewrite"),
    ("tfops.first(x)", "unrepeatable-rewrite"),
    ("tfops.split(x).left", "unrepeatable-rewrite"),
]


@pytest.mark.parametrize(("before", "after"), REWRITTEN + [(code, code) for code in UNTOUCHED])
def test_rewrite(plans, before, after):
    before, after = f"import tfops\n{before}\n", f"import tfops\n{after}\n"
    assert migrated(before, plans["changed"]) == (after, [])
    assert migrated(after, plans["changed"]) == (after, [])


@pytest.mark.parametrize(("code", "rule"), REPORTED)
def test_uncertain_code_is_reported_and_left_alone(plans, code, rule):
    code = f"import tfops\n{code}\n"
    assert migrated(code, plans["changed"]) == (code, [(2, rule)])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("tfops.swapped(x=a, y=b)", "tfops.swapped(y=a, x=b)"),
        ("tfops.first(tfops.second(x))", "tfops.second(tfops.first(x))"),
        ("tfops.split(x).left", "tfops.split(x).right"),
    ],
)
def test_once_rewrites_swapped_names(plans, before, after):
    result = migrated(f"import tfops\n{before}", plans["changed"], once=True)
    assert result == (f"import tfops\n{after}", [])


def test_a_hidden_op_is_called_by_its_private_name_with_a_warning(plans):
    result = migrated("import tfops\ntfops.hide(x)", plans["changed"])
    assert result == ("import tfops\ntfops._internal.hide(x)", [(2, "private-name")])
