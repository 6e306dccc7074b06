"""Finds the modules of `stubs.modules` that cannot be added to the generated package."""

from collections.abc import Iterator

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics
from apidefgen.pysource.definitions import Alias, External, Module
from apidefgen.pysource.package import Package
from apidefgen.source import Location
from apidefgen.targets.api import Api
from apidefgen.targets.python.modules.reading import HandWritten
from apidefgen.targets.python.names import OWN_NAMES, RUNTIME_TYPES
from apidefgen.targets.python.namespaces import Namespace


def check_copied_modules(api: Api, hand_written: HandWritten, package: Package) -> Diagnostics:
    """Return findings for names that are in use already, and for exports that cannot be read."""
    found = Diagnostics()
    _check_collisions(api, hand_written, found)
    for module in hand_written.outer_modules.values():
        if not module.has_all:
            continue
        borrowed = [module.locate(module.bindings["__all__"][0])] if module.listed_modules else []
        for location in module.computed_exports or borrowed:
            found.report(
                rules.INVALID_MODULE, location, "__all__ must be a list of names in quotes"
            )
    if hand_written.init:
        _check_init(hand_written.init, package, found)
    return found


def _check_init(init: Module, package: Package, found: Diagnostics) -> None:
    """Check the top-level `__init__.py`, whose code runs at the end of the generated one."""
    provided = package.provided[init.name]
    for name, member in init.members.items():
        earlier = provided.get(name)
        if earlier is None or name in RUNTIME_TYPES or isinstance(member, External):
            continue
        target = package.follow(earlier.target) if isinstance(earlier, Alias) else earlier
        if isinstance(member, Alias) and (
            member.target == (init.name, name) or package.follow(member.target) == target
        ):
            continue
        message = f"this replaces {init.name}.{name}, which the package has already"
        found.report(rules.INVALID_MODULE, member.location, message, suggestion="rename yours")


def _check_collisions(api: Api, hand_written: HandWritten, found: Diagnostics) -> None:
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
    if not namespace.path:
        for name in OWN_NAMES:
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
    children: dict[str, Module] = {}
    for path, module in hand_written.modules.items():
        if path[:depth] != namespace.path or len(path) == depth:
            continue
        child, *below = path[depth:]
        if not (below and child in namespace.submodules):  # That namespace checks its own.
            children.setdefault(child, module)
    for path, exports in namespace.wrappers:
        if path[-1] in exports:  # As in `from .blend import blend`.
            children.pop(path[-1], None)
        yield from ((name, location, "a wrapper") for name, location in exports.items())
    yield from ((name, each.location, "a module of yours") for name, each in children.items())
