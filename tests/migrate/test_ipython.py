"""A cell's Python code is what IPython runs."""

import ast

import pytest

from apidefgen.migrate.embedded import Excerpt
from apidefgen.migrate.ipython import read_cell

#: `f(1)` is Python code wherever it appears, and `g(1)` never is.
CELLS = [
    "%time for i in range(3): f(1)",
    "%time x = f(1)",
    "x = %time f(1)",
    "t = %timeit -o -n 5 -r3 f(1)",
    "%prun -s cumulative -q f(1)",
    'd["k"] = !echo g(1)\nf(1)',
    "a, b.c = %sx g(1)\nf(1)",
    "d[e(k=1)] = !echo g(1)\nf(1)",
    "\n\n  f(1)\n  if a:\n    f(1)",
    ">>> if a:\n...     f(1)",
    "In [3]: if a:\n   ...:     f(1)",
    "%matplotlib inline\nprint('%s'\n      %str(f(1)))",
    "!echo it's \\\n  g(1)\nf(1)",
    "x = 1 \\\n  %f(1)\n!ls (",
    "'''\n%time g(1)\n'''\n%pwd\nf(1)  # really?",
    "x = a != f(1)\nx.y?\n??x\nnp.*load*?",
    "if a:\n  !g(1)\nelse:\n  %time f(1)",
    "%%time\n!g(1)\nf(1)",
    "%%capture --no-stderr out\n%%time\nf(1)",
    "%%timeit -n 1 x = f(1)\nf(1)",
    "%%bash\ng(1)",
    ",print g(1)\nf(1)",
]


def python_of(cell):
    return read_cell(Excerpt(cell, range(len(cell)))).python


def calls_in(tree):
    return sorted(node.id for node in ast.walk(tree) if getattr(node, "id", "") in ("f", "g"))


@pytest.mark.parametrize(
    "cell", [*CELLS, "pip install g(1)", "cd ..", "time f(1)", "ls", "time = f(1)"]
)
def test_the_python_code_of_a_cell(cell):
    python = python_of(cell)
    assert calls_in(ast.parse(python.text)) == ["f"] * cell.count("f(1)")
    for character, offset in zip(python.text, python.offsets, strict=True):
        assert character in (cell[offset], "0")


@pytest.mark.parametrize("cell", CELLS)
def test_ipython_reads_the_same_code(cell):
    reader = pytest.importorskip("IPython.core.inputtransformer2").TransformerManager()
    tree = ast.parse(reader.transform_cell(cell))
    # IPython passes the code of a timing magic to it as a string.
    magics = [
        [argument.value for argument in node.args]
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "").endswith("_magic")
    ]
    timed = [texts for name, *texts in magics if name in ("time", "timeit", "prun", "capture")]
    expected = calls_in(tree) + ["f"] * sum(text.count("f(1)") for each in timed for text in each)
    assert calls_in(ast.parse(python_of(cell).text)) == expected
