"""Sorts functions and hand-written modules into the package's namespaces."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics
from apidefgen.source import Location
from apidefgen.targets.python import PythonApi, PythonName, PythonOp
from apidefgen.targets.python.checks import raw_name
from apidefgen.targets.python.modules.parsed import ParsedModule
from apidefgen.targets.python.modules.reading import HandWritten

OWN_NAMES = ("_libraries", "_results", "_runtime", "load_libraries")


@dataclass
class Namespace:
    """One generated module."""

    path: tuple[str, ...]
    functions: list[tuple[PythonOp, PythonName]] = field(default_factory=list)
    #: The generated namespaces directly inside it.
    submodules: list[str] = field(default_factory=list)
    #: The hand-written modules whose `__all__` it exports.
    wrappers: list[ParsedModule] = field(default_factory=list)
    #: Whether it is a folder, as it must be to hold other files.
    is_package: bool = False

    @property
    def file_name(self) -> str:
        return "/".join([*self.path, "__init__"] if self.is_package else self.path) + ".py"

    @property
    def root(self) -> str:
        """Return the dots that lead from this module to the package in a relative import."""
        return "." * (len(self.path) + self.is_package)

    @property
    def defined_names(self) -> set[str]:
        names = {name.function for _, name in self.functions} | set(self.submodules)
        return names.union(*([*module.exports, module.path[-1]] for module in self.wrappers))


def namespaces_of(api: PythonApi, hand_written: HandWritten) -> list[Namespace]:
    """Return the namespaces that hold a function or a wrapper, and their parents."""
    found: dict[tuple[str, ...], Namespace] = {(): Namespace((), is_package=True)}

    def namespace(path: tuple[str, ...]) -> Namespace:
        if path not in found:
            parent = namespace(path[:-1])
            parent.submodules = sorted([*parent.submodules, path[-1]])
            parent.is_package = True
            found[path] = Namespace(path)
        return found[path]

    functions = [(op, name) for op in api.ops.values() for name in op.names]
    if api.options.raw_ops:
        functions += [(op, raw_name(op)) for op in api.ops.values() if not op.is_skipped]
    for op, name in sorted(functions, key=lambda function: function[1].path):
        namespace(name.module).functions.append((op, name))
    for module in hand_written.exporting_modules:
        namespace(module.path[:-1]).wrappers.append(module)
    for file_name in hand_written.files:
        for folder in PurePosixPath(file_name).parents:
            if folder.parts in found:
                found[folder.parts].is_package = True
    return list(found.values())


def check_hand_written(api: PythonApi, hand_written: HandWritten, found: Diagnostics) -> None:
    """Report the modules and wrappers that have the name of something else in the package."""
    namespaces = namespaces_of(api, hand_written)
    for namespace in namespaces:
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
        advice = f"rename yours, or give {op.name} visibility: HIDDEN and call it from _internal"
        yield function.function, (f"the function of {op.name}", function.location, advice)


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
    for module in namespace.wrappers:
        if module.path[-1] in module.exports:  # As in `from .blend import blend`.
            children.pop(module.path[-1], None)
        yield from ((name, location, "a wrapper") for name, location in module.exports.items())
    yield from ((name, each.location, "a module of yours") for name, each in children.items())
