"""The maintainer's own modules, which join the package as they are.

They are only parsed here, never run: generating needs neither TensorFlow nor trust in them.
"""

import ast
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics
from apidefgen.source import Location, Source

#: TensorFlow's ways of saying what an op's gradient is, or that it has none.
_REGISTRATIONS = {"RegisterGradient", "no_gradient", "NoGradient", "NotDifferentiable"}


class Module(NamedTuple):
    """One hand-written Python file."""

    #: Its dotted name within the package, in parts. An `__init__.py` has that of its folder.
    path: tuple[str, ...]
    is_package: bool
    #: The names in its `__all__`, each with its place.
    exports: Mapping[str, Location]
    registers_gradients: bool
    location: Location


@dataclass(frozen=True)
class HandWritten:
    """What a folder of hand-written modules adds to the package."""

    #: The relative path of every file to copy, data files included.
    files: tuple[str, ...] = ()
    modules: tuple[Module, ...] = ()

    @property
    def exporting_modules(self) -> list[Module]:
        """The modules whose `__all__` joins the generated namespace that they lie in."""
        own_packages = {module.path for module in self.modules if module.is_package}
        return [
            module
            for module in self.modules
            if module.exports
            and not any(module.path[:depth] in own_packages for depth in range(len(module.path)))
        ]

    @property
    def public_names(self) -> dict[str, Location]:
        """What users may import, by dotted name within the package.

        Wrappers and gradients work without their module's name, so that is not among them.
        """
        names: dict[str, Location] = {}
        exporting = self.exporting_modules
        for module in self.modules:
            if module in exporting:
                home = module.path[:-1]
            elif module.registers_gradients or any(part.startswith("_") for part in module.path):
                continue
            else:
                home = module.path
                names[".".join(home)] = module.location
            names |= {
                ".".join([*home, name]): location for name, location in module.exports.items()
            }
        return names

    @property
    def gradient_modules(self) -> list[str]:
        return [".".join(module.path) for module in self.modules if module.registers_gradients]


def read_hand_written(
    folder: Path, names: Iterable[str], sources: Mapping[str, bytes], diagnostics: Diagnostics
) -> HandWritten:
    """Works out what the modules export and register. `sources` has each `.py` among `names`."""
    files, modules = [], []
    for name in names:
        path = PurePosixPath(name)
        if path.name == "__init__.py" and not sources[name].strip():
            continue  # It only marks a package, and generated namespaces have their own.
        files.append(name)
        if name in sources and all(part.isidentifier() for part in path.with_suffix("").parts):
            modules.append(_read_module(folder / name, path, sources[name], diagnostics))
    return HandWritten(tuple(files), tuple(modules))


def _read_module(
    path: Path, name: PurePosixPath, content: bytes, diagnostics: Diagnostics
) -> Module:
    source = Source(str(path), content.decode("utf-8-sig", "replace").replace("\r\n", "\n"))
    try:
        tree = ast.parse(content)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        location = source.start_of_line(getattr(error, "lineno", None) or 1)
        message = f"this is not valid Python: {getattr(error, 'msg', error)}"
        diagnostics.report(rules.INVALID_MODULE, location, message)
        tree = ast.Module([], [])
    mentioned = {
        node.attr if isinstance(node, ast.Attribute) else node.id
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute | ast.Name)
    }
    is_package = name.name == "__init__.py"
    parts = name.parent.parts if is_package else name.with_suffix("").parts
    registers = bool(mentioned & _REGISTRATIONS) or name.stem.lstrip("_") == "gradients"
    exports = dict(_exports(tree, source, diagnostics))
    return Module(parts, is_package, exports, registers, Location(source))


def _exports(
    tree: ast.Module, source: Source, diagnostics: Diagnostics
) -> Iterator[tuple[str, Location]]:
    for statement in tree.body:
        match statement:
            case (
                ast.Assign(targets=[ast.Name("__all__")], value=value)
                | ast.AnnAssign(target=ast.Name("__all__"), value=ast.expr() as value)
                | ast.AugAssign(target=ast.Name("__all__"), value=value)
            ):
                for item in value.elts if isinstance(value, ast.List | ast.Tuple) else [value]:
                    location = source.start_of_line(item.lineno)
                    match item:
                        case ast.Constant(str(name)) if name.isidentifier() and item is not value:
                            yield name, location
                        case _:
                            message = "__all__ must be a list of names in quotes"
                            diagnostics.report(rules.INVALID_MODULE, location, message)
