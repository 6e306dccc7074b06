"""Python files as people save them, notebooks, and the examples in ApiDefs."""

import json

import pytest

from tests.migrate.library import migrated

BEFORE = "# é\nfrom tfops import add, inv\n\nadd('é', inv(x))  # end\n"
AFTER = (
    "# é\nfrom tfops import add\nfrom tfops.linalg import inverse\n\nadd('é', inverse(x))  # end\n"
)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("\n\n", "\n\r\n").encode(),
        lambda text: text.rstrip().encode(),
        lambda text: f"# coding: latin-1\n{text}".encode("latin-1"),
        lambda text: f"\f\ntry: pass\nexcept A : pass\n{text}".encode(),
        lambda text: f"type Pair[T] = tuple[T, T]\n{text}".encode(),
    ],
)
def test_all_other_bytes_stay(plans, save):
    assert migrated(save(BEFORE), plans["changed"]) == (save(AFTER), [])


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (b"import tfops\nprint 'a'\n", 2),
        (b"import tfops\n# \xe9\n", 2),
        (b"import tfops\nx = 1\n\0", 1),
        (BEFORE.encode("utf-16"), 1),
        (b"import tfops\ntry: pass\nexcept A : tfops.inv(x)\n", 3),
        (b"import tfops\nx = " + b"(" * 5000 + b")" * 5000, 2),
        (b"import tfops\nx = " + b"1 + " * 20_000 + b"1", 1),
    ],
    ids=["python 2", "latin-1", "null", "utf-16", "whitespace", "nested", "chained"],
)
def test_code_that_cannot_be_read_is_reported(plans, content, line):
    assert migrated(content, plans["changed"]) == (content, [(line, "unreadable-code")])


@pytest.mark.parametrize(
    "code",
    [
        "if a: pass\n" + "elif b: tfops.inv(x)\n" * 500,
        "y = " + "1 + " * 900 + "tfops.inv(x)",
        "y = tfops.inv(x)" + ".f()" * 400,
        "v0 = tfops.inv(x)\n" + "".join(f"v{n + 1} = v{n}.f()\n" for n in range(2000)),
    ],
    ids=["elif", "sum", "calls", "variables"],
)
def test_long_chains(plans, code):
    code = f"import tfops\n{code}"
    assert migrated(code, plans["changed"]) == (code.replace(".inv(", ".linalg.inverse("), [])


def notebook(*cells, split=True, **options):
    def source(text):
        return text.splitlines(keepends=True) if split else text

    markdown = {"cell_type": "markdown", "source": source("import tfops\ntfops.inv(x)")}
    outputs = [{"text": ["tfops.inv(x)"]}]
    code = [{"cell_type": "code", "outputs": outputs, "source": source(text)} for text in cells]
    return json.dumps({"cells": [markdown, *code], "nbformat": 4}, **options)


@pytest.mark.parametrize(
    "style", [{"indent": 1, "ensure_ascii": False}, {"indent": 2}, {"split": False}]
)
def test_the_cells_of_a_notebook_are_one_module(plans, style):
    cells = [
        ("!pip install tfops\n%load_ext a\nfiles = !ls\nimport tfops\ntfops?",) * 2,
        ("from tfops import add, inv", "from tfops import add\nfrom tfops.linalg import inverse"),
        ("", ""),
        ("r = tfops.math.top_k('😀\\n\"')",) * 2,
        ("%%time\ntfops.pad(r.values)", '%%time\ntfops.pad(r.top, mode="edge")'),
        ("%timeit -n 5 inv(x)\nif a:\n  %pwd", "%timeit -n 5 inverse(x)\nif a:\n  %pwd"),
        ("%%bash\necho tfops.inv",) * 2,
        ("pip install tfops",) * 2,
        ("%time for i in a: inv(i)", "%time for i in a: inverse(i)"),
        ("  tfops.pad(\n    x,\n  )", '  tfops.pad(\n    x,\n    mode="edge",\n  )'),
        ("y = (a\n%inv(x))\r\nawait inv", "y = (a\n%inverse(x))\r\nawait inverse"),
    ]
    before, after = (notebook(*side, **style) for side in zip(*cells, strict=True))
    for name in ("a.ipynb", "A.IPYNB"):
        assert migrated(before, plans["changed"], name) == (after, [])


def test_findings_in_a_notebook_are_at_their_line_of_the_file(plans):
    cells = "import tfops", "def (", "%%writefile a.py\ntfops.inv(x)", "1\ntfops.gone(x)"
    before = notebook(*cells, "tfops.inv(x)", indent=1)
    after, findings = migrated(before, plans["changed"], "a.ipynb")
    assert after == notebook(*cells, "tfops.linalg.inverse(x)", indent=1)
    assert [(after.split("\n")[line - 1].strip(), rule) for line, rule in findings] == [
        ('"def ("', "unreadable-code"),
        ('"%%writefile a.py\\n",', "unreadable-code"),
        ('"tfops.gone(x)"', "removed-name"),
    ]


@pytest.mark.parametrize(
    "text",
    ["{tfops", "[]", '{"worksheets": []}', '{"cells": [{"cell_type": "code", "source": 1}]}'],
)
def test_a_damaged_notebook_is_reported(plans, text):
    assert migrated(text, plans["changed"], "a.ipynb") == (text, [(1, "unreadable-code")])


def test_examples_in_api_defs(plans):
    before = r"""op {
  graph_op_name: "Pad"
  summary: "Like tfops.inv(x).\n>>> r = tfops.math.top_k(\"\303\251\")\n" ">>> tfops.pad(r.values)"
  description: <<END
```
  >>> from tfops import add, inv
  >>> tfops.pad(
  ...     inv(r.values),
  ... )
  tfops.inv(x)
```
>>> tfops.gone(x)
END
}
"""
    after = r"""op {
  graph_op_name: "Pad"
  summary: "Like tfops.inv(x).\n>>> r = tfops.math.top_k(\"\303\251\")\n" ">>> tfops.pad(r.top, mode=\"edge\")"
  description: <<END
```
  >>> from tfops import add; from tfops.linalg import inverse
  >>> tfops.pad(
  ...     inverse(r.top), mode="edge",
  ... )
  tfops.inv(x)
```
>>> tfops.gone(x)
END
}
"""  # noqa: E501
    assert migrated(before, plans["changed"], "a.pbtxt") == (after, [(12, "removed-name")])


def test_examples_follow_a_renamed_package_without_an_import(plans):
    text = 'op { graph_op_name: "Add" summary: ">>> %s.add(1, 2)" }'
    assert migrated(text % "tfops", plans["renamed"], "a.pbtxt") == (text % "acme", [])
