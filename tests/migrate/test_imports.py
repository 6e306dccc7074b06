import pytest

from apidefgen.changes.plan.model import Function, Plan
from tests.migrate.library import migrated

MOVED = [
    ("import tfops as t\nt.nn.relu(x)", "import tfops as t\nt.activations.relu(x)"),
    ("from tfops.nn import relu\nrelu(x)", "from tfops.activations import relu\nrelu(x)"),
    ("from tfops.legacy import neg\nneg(x)", "from tfops import negative\nnegative(x)"),
    ("from tfops.legacy import neg as n\nn(x)", "from tfops import negative as n\nn(x)"),
    ("from tfops import nn\nnn.relu(x)", "from tfops import activations\nactivations.relu(x)"),
    ("from tfops import legacy\nlegacy.neg(x)", "import tfops\ntfops.negative(x)"),
    ("import tfops.legacy\ntfops.legacy.neg(x)", "import tfops\ntfops.negative(x)"),
    ("import tfops.nn as n\nn.relu(x)", "from tfops import activations\nactivations.relu(x)"),
    ("from tfops.legacy import *\nneg(x)", "from tfops import negative\nnegative(x)"),
    (
        "from tfops import *\nrange(0, stop=3, delta=1), inv(x), nn.relu(x)",
        "from tfops import *\nfrom tfops.linalg import inverse\n"
        "from tfops.activations import relu\nrange(0, end=3, delta=1), inverse(x), relu(x)",
    ),
    # The old module is still needed.
    (
        "from tfops import nn  # layers\nnn.relu(nn.leaky_relu(x, 1))",
        "from tfops import nn, activations  # layers\nactivations.relu(nn.leaky_relu(x, 1))",
    ),
    (
        "def f():\n\tfrom tfops.nn import relu, leaky_relu\n\trelu(leaky_relu(x, 1))",
        "def f():\n\tfrom tfops.nn import leaky_relu\n\tfrom tfops.activations import relu\n"
        "\trelu(leaky_relu(x, 1))",
    ),
    (
        "from tfops import (\n  add,  # a\n  inv,\n)\nadd(inv(x))",
        "from tfops import (\n  add,  # a\n)\nfrom tfops.linalg import inverse\nadd(inverse(x))",
    ),
    (
        "if c: from tfops import add, \\\n inv\nadd(inv(x))",
        "if c: from tfops import add; from tfops.linalg import inverse\nadd(inverse(x))",
    ),
    # The new import is there already.
    ("import tfops\nfrom tfops import legacy\nlegacy.neg(x)", "import tfops\ntfops.negative(x)"),
    # The new name is taken, or the old one has to stay.
    (
        "from tfops.legacy import neg\nnegative = neg(x)",
        "from tfops import negative as neg\nnegative = neg(x)",
    ),
    (
        "from tfops import nn\ndef f(activations): nn.relu(activations)",
        "from tfops.activations import relu\ndef f(activations): relu(activations)",
    ),
    (
        "from tfops import nn\nrelu = activations = nn.relu(x)",
        "from tfops import activations as activations_2\n"
        "relu = activations = activations_2.relu(x)",
    ),
    (
        "from tfops.legacy import neg\n__all__ = ['neg']\nneg(x)",
        "from tfops import negative as neg\n__all__ = ['neg']\nneg(x)",
    ),
    ("from tfops.legacy import neg", "from tfops import negative as neg"),
    ("lazy import tfops\ntfops.inv(x)", "lazy import tfops\ntfops.linalg.inverse(x)"),
    (
        "lazy from tfops import add, inv\nadd(inv(x))",
        "lazy from tfops import add\nlazy from tfops.linalg import inverse\nadd(inverse(x))",
    ),
    ("lazy from tfops import legacy\nlegacy.neg(x)", "lazy import tfops\ntfops.negative(x)"),
    # Scopes
    (
        "range(0, stop=3)\nfrom tfops import range\nrange(0, stop=3)",
        "range(0, stop=3)\nfrom tfops import range\nrange(0, end=3)",
    ),
    (
        "from tfops.legacy import neg\nclass A:\n  neg = staticmethod(neg)",
        "from tfops import negative\nclass A:\n  neg = staticmethod(negative)",
    ),
]

RENAMED = [
    ("import tfops\ntfops.add(a, b)", "import acme\nacme.add(a, b)"),
    ("import os, tfops as t\nt.nn.relu(x)", "import os, acme as t\nt.activations.relu(x)"),
    ("import tfops.nn\nimport tfops.math\ntfops.add", "import acme.nn\nimport acme.math\nacme.add"),
    ("from tfops import add, nn\nadd(a, b)", "from acme import add, nn\nadd(a, b)"),
    ("from tfops import *\nadd(a, b)", "from acme import *\nadd(a, b)"),
    ("import tfops\nacme = tfops.add(a, b)", "import acme as tfops\nacme = tfops.add(a, b)"),
    ("import tfops\nx: 'tfops.Tensor'", "import acme as tfops\nx: 'tfops.Tensor'"),
    ("import tfops\ntfops.swapped(x=a, y=b)", "import acme\nacme.swapped(y=a, x=b)"),
    ("import tfops_extra\ntfops_extra.inv(x)", "import tfops_extra\ntfops_extra.inv(x)"),
    (
        "try: import tfops\nexcept ImportError: tfops = None\ntfops.inv(x)",
        "try: import acme as tfops\nexcept ImportError: tfops = None\ntfops.linalg.inverse(x)",
    ),
]


@pytest.mark.parametrize(
    ("plan", "before", "after"),
    [("changed", *case) for case in MOVED] + [("renamed", *case) for case in RENAMED],
)
def test_imports(plans, plan, before, after):
    assert migrated(f"{before}\n", plans[plan]) == (f"{after}\n", [])
    assert migrated(f"{after}\n", plans[plan]) == (f"{after}\n", [])


@pytest.mark.parametrize(
    ("code", "path", "findings"),
    [
        ("from tfops import gone", "a.py", [(1, "removed-name")]),
        ("from tfops import legacy", "a.py", [(1, "removed-name")]),
        ("from tfops import subtract", "a.py", [(1, "indirect-use")]),
        ("import tfops.nn\ndef f(tfops): tfops.nn.relu(x)", "a.py", [(2, "ambiguous-name")]),
        ("from tfops import *", "__init__.py", [(1, "indirect-use")]),
        ("from tfops import *\nfrom numpy import *\ninv(x)", "a.py", [(3, "ambiguous-name")]),
    ],
)
def test_imports_that_need_a_person(plans, code, path, findings):
    assert migrated(code, plans["changed"], path) == (code, findings)


def test_a_call_that_is_left_alone_keeps_its_import_and_is_reported_again(plans):
    before = "import tfops\ntfops.inv(x)\ntfops.subtract(*args)\n"
    after = "import tfops, acme\nacme.linalg.inverse(x)\ntfops.subtract(*args)\n"
    assert migrated(before, plans["renamed"]) == (after, [(3, "unknown-arguments")])
    assert migrated(after, plans["renamed"]) == (after, [(3, "unknown-arguments")])
    fixed = after.replace("*args", "a, b")
    done = "import acme\nacme.linalg.inverse(x)\nacme.subtract(x=a, y=b)\n"
    assert migrated(fixed, plans["renamed"]) == (done, [])


def test_an_alias_waits_until_all_its_uses_can_be_migrated(plans):
    code = "import tfops as t\nt.inv(x)\nt.subtract(*args)\nt.add(a, b)\n"
    findings = [(1, "blocked-import"), (2, "blocked-import"), (3, "unknown-arguments")]
    assert migrated(code, plans["renamed"]) == (code, findings)


@pytest.mark.parametrize(
    ("new_package", "before", "after"),
    [
        ("acme.ops", "import acme\nacme.ops.f()", "import acme\nacme.ops.nn.g()"),
        ("acme.ops", "from . import ops\nops.f()", "from . import ops\nops.nn.g()"),
        ("acme.ops", "from .ops import f\nf()", "from .ops.nn import g\ng()"),
        ("acme.core", "import acme.ops\nacme.ops.h()", "import acme.core\nacme.core.h()"),
        ("acme.core", "from . import ops\nops.h()", "from . import core\ncore.h()"),
        ("acme.core", "import acme.text\nacme.text.f()", "import acme.text\nacme.text.f()"),
        ("acme.ops.v2", "import acme.ops\nacme.ops.h()", "import acme.ops.v2\nacme.ops.v2.h()"),
        ("zops", "from acme import ops, b\nops.h()", "from acme import b\nimport zops\nzops.h()"),
        ("zops", "import acme.ops\nacme.ops.h(acme.b)", "import acme, zops\nzops.h(acme.b)"),
    ],
)
def test_a_package_inside_another(new_package, before, after):
    plan = Plan("acme.ops", new_package, (), (Function("acme.ops.f", f"{new_package}.nn.g"),))
    assert migrated(before, plan, package="acme") == (after, [])
    assert migrated(after, plan, package="acme") == (after, [])
