"""The maintainer's own modules, which join the package as they are.

They are only parsed here, never run: generating needs neither TensorFlow nor trust in them.
"""

import ast
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics
from apidefgen.errors import RunError
from apidefgen.source import Place, Source

#: TensorFlow's ways of saying what an op's gradient is, or that it has none.
_REGISTRATIONS = {"RegisterGradient", "no_gradient", "NoGradient", "NotDifferentiable"}


class Module(NamedTuple):
    """One hand-written Python file."""

    #: Its dotted name within the package, in parts. An `__init__.py` has that of its folder.
    path: tuple[str, ...]
    is_package: bool
    #: The names in its `__all__`, each with its place.
    exports: Mapping[str, Place]
    registers_gradients: bool
    place: Place


@dataclass(frozen=True)
class HandWritten:
    #: Every file to copy, data files included, by relative path.
    files: Mapping[str, bytes] = field(default_factory=dict)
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
    def gradient_modules(self) -> list[str]:
        return [".".join(module.path) for module in self.modules if module.registers_gradients]


def read_hand_written(folder: Path, diagnostics: Diagnostics) -> HandWritten:
    """The files of the folder, and what its modules export and register."""
    if not folder.is_dir():
        raise RunError(f"no such folder of modules: {folder}")
    files: dict[str, bytes] = {}
    modules = []
    for path in _visible_files(folder):
        name = PurePosixPath(path.relative_to(folder).as_posix())
        content = path.read_bytes()
        if name.name == "__init__.py" and not content.strip():
            continue  # It only marks a package, and generated namespaces have their own.
        files[str(name)] = content
        is_importable = all(part.isidentifier() for part in name.with_suffix("").parts)
        if name.suffix == ".py" and is_importable:
            modules.append(_read_module(path, name, content, diagnostics))
    return HandWritten(files, tuple(modules))


def _visible_files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = sorted(n for n in folders if not n.startswith(".") and n != "__pycache__")
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


def _read_module(
    path: Path, name: PurePosixPath, content: bytes, diagnostics: Diagnostics
) -> Module:
    source = Source(str(path), content.decode("utf-8-sig", "replace").replace("\r\n", "\n"))
    try:
        tree = ast.parse(content)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        place = _line(source, getattr(error, "lineno", None) or 1)
        message = f"this is not valid Python: {getattr(error, 'msg', error)}"
        diagnostics.report(rules.INVALID_MODULE, place, message)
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
    return Module(parts, is_package, exports, registers, Place(source))


def _exports(
    tree: ast.Module, source: Source, diagnostics: Diagnostics
) -> Iterator[tuple[str, Place]]:
    for statement in tree.body:
        match statement:
            case (
                ast.Assign(targets=[ast.Name("__all__")], value=value)
                | ast.AnnAssign(target=ast.Name("__all__"), value=ast.expr() as value)
                | ast.AugAssign(target=ast.Name("__all__"), value=value)
            ):
                for item in value.elts if isinstance(value, ast.List | ast.Tuple) else [value]:
                    place = _line(source, item.lineno)
                    match item:
                        case ast.Constant(str(name)) if name.isidentifier() and item is not value:
                            yield name, place
                        case _:
                            message = "__all__ must be a list of names in quotes"
                            diagnostics.report(rules.INVALID_MODULE, place, message)


def _line(source: Source, number: int) -> Place:
    return Place(source, source.line_starts[min(number, len(source.line_starts)) - 1])
