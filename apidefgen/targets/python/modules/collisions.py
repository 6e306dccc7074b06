"""Finds hand-written modules and wrappers whose name is already in use in the package."""

from collections.abc import Iterator

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics
from apidefgen.source import Location
from apidefgen.targets.api import Api
from apidefgen.targets.python.modules.parsed import ParsedModule
from apidefgen.targets.python.modules.reading import HandWritten
from apidefgen.targets.python.names import OWN_NAMES
from apidefgen.targets.python.namespaces import Namespace


def check_collisions(api: Api, hand_written: HandWritten, found: Diagnostics) -> None:
    """Report the modules and wrappers that have the name of something else in the package."""
    for namespace in hand_written.namespaces(api):
        taken = dict(_generated_names(namespace))
        for name, location, what in _hand_written_names(namespace, hand_written):
            if name in taken:
                dotted = ".".join([api.package, *namespace.path, name])
                other, other_location, suggestion = taken[name]
                message = f"{dotted} is both {what} and {other}"
                found.report(
                    rules.INVALID_MODULE,
                    location,
                    message,
                    suggestion=suggestion,
                    other_location=other_location,
                )
            taken.setdefault(name, (what, location, "rename one of them"))


def _generated_names(
    namespace: Namespace,
) -> Iterator[tuple[str, tuple[str, Location | None, str]]]:
    """Yield each generated name, with what it is, its location, and how to fix a collision."""
    for name in () if namespace.path else OWN_NAMES:
        yield name, ("a name that the package needs", None, "rename yours")
    for name in namespace.submodules:
        advice = f"to add to the namespace, put your code in {name}/wrappers.py, with an __all__"
        yield name, ("a generated namespace", None, advice)
    for op, function in namespace.functions:
        advice = f"rename yours, or give {op.op.name} visibility: HIDDEN and call it from _internal"
        yield function.function, (f"the function of {op.op.name}", function.location, advice)


def _hand_written_names(
    namespace: Namespace, hand_written: HandWritten
) -> Iterator[tuple[str, Location, str]]:
    """Yield each name that hand-written code adds to the namespace, with its location and kind."""
    depth = len(namespace.path)
    children: dict[str, ParsedModule] = {}
    for module in hand_written.modules:
        if module.path[:depth] != namespace.path or len(module.path) == depth:
            continue
        child, *below = module.path[depth:]
        if not (below and child in namespace.submodules):  # That namespace checks its own.
            children.setdefault(child, module)
    for path, exports in namespace.wrappers:
        if path[-1] in exports:  # As in `from .blend import blend`.
            children.pop(path[-1], None)
        yield from ((name, location, "a wrapper") for name, location in exports.items())
    yield from ((name, each.location, "a module of yours") for name, each in children.items())
