"""Runs callers' code against a generated package, and records the graph that it builds."""

import importlib
import inspect
import sys
import warnings
from contextlib import contextmanager

from tests.support import run_cli


@contextmanager
def installed(folder, package, *flags):
    """Generate a package into a folder, and make it the one that `import` finds."""
    run_cli("generate", "stubs", "--out", folder, *flags)
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    try:
        yield importlib.import_module(package)
    finally:
        sys.path.remove(str(folder))
        for name in [name for name in sys.modules if name.partition(".")[0] == package]:
            del sys.modules[name]


def functions_in(module, prefix=""):
    """Yield the dotted name of each function in a package, and the function."""
    hidden = ["_internal"] if hasattr(module, "_internal") else []
    for name in dict.fromkeys([*module.__all__, *hidden]):
        member = getattr(module, name)
        if inspect.ismodule(member):
            yield from functions_in(member, f"{prefix}{name}.")
        else:
            yield prefix + name, member


def graph_of(tf, code, on_deprecation="ignore"):
    """Return the NodeDefs that code builds, and the tensors that it assigns to `result`.

    The code makes inputs with `tensor(dtype)`. Their names show in which order they were made.
    """

    def tensor(dtype="float32"):
        return tf.raw_ops.Placeholder(dtype=tf.as_dtype(dtype))

    variables = {"tensor": tensor, "tf": tf}
    with tf.Graph().as_default() as graph, warnings.catch_warnings():
        warnings.filterwarnings("ignore")
        warnings.filterwarnings(on_deprecation, category=DeprecationWarning, module="caller")
        exec(code, variables | {"__name__": "caller"}, variables)
    results = tf.nest.flatten(variables["result"])
    return list(graph.as_graph_def().node), [each.name for each in results]
