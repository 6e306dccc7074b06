"""Reads the folders that `python.source` and `stubs.modules` name, as one package."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from apidefgen.config.settings import Settings
from apidefgen.errors import RunError
from apidefgen.load.files import Files, files_under, ignored_by_git
from apidefgen.pysource.definitions import Alias, External, Member, Module
from apidefgen.pysource.import_order import order_of_providers
from apidefgen.pysource.package import Package
from apidefgen.pysource.parsing import File, parse_modules
from apidefgen.pysource.public import is_test, offered_names
from apidefgen.pysource.scanning import code_of
from apidefgen.source import Location, Source
from apidefgen.targets.api import Api
from apidefgen.targets.python.modules.reading import HandWritten
from apidefgen.targets.python.names import OWN_NAMES, RUNTIME_TYPES
from apidefgen.targets.python.namespaces import WrapperModule

#: Git usually ignores compiled libraries and generated sources, and the package needs them.
_CODE_FILE = re.compile(r"\.(py|pyi|pyd|dll|dylib|so(\.\d+)*)$")


def read_python(settings: Settings, files: Files, generated: Api, root: str) -> HandWritten:
    """Read a project's own Python without running it. `root` is the name of the whole package.

    Raises RunError if `stubs.modules` does not exist.
    """
    hand_written = HandWritten()
    if settings.stubs.modules:
        hand_written = _read_copied_modules(settings.stubs.modules, settings, files, root)
    modules = list(hand_written.modules.values())
    if folder := settings.python.source:
        names = _source_files(folder, settings, files, root)
        modules[:0] = _parse(folder, names, files, root, root).values()
        if root == settings.package:  # Nothing is generated.
            return HandWritten(package=Package(root, modules))

    def joined(hand_written: HandWritten) -> Package:
        provided = _generated_names(hand_written, generated)
        unread = set(_unread_modules(generated.package, hand_written.files))
        return Package(root, modules, provided=provided, unread=unread, complete=generated.package)

    package = joined(hand_written)
    if len(hand_written.wrappers) > 1:
        ranks = {name: rank for rank, name in enumerate(order_of_providers(package))}
        wrappers = sorted(
            hand_written.wrappers,
            key=lambda each: ranks.get(hand_written.modules[each.path].name, 0),
        )
        hand_written = replace(hand_written, wrappers=tuple(wrappers))
        package = joined(hand_written)
    init_names: list[str] = []
    if init := hand_written.init:
        provided = package.provided[init.name]
        init_names += [name for name in offered_names(package, init) if name not in provided]
    return replace(hand_written, package=package, init_names=tuple(init_names))


def _read_copied_modules(folder: Path, settings: Settings, files: Files, root: str) -> HandWritten:
    names = files_under(folder, files)
    if names is None:
        raise RunError(f"no such folder of modules: {folder}")
    is_ignored = ignored_by_git(folder, files)
    left_out = [
        name
        for name in names
        if is_ignored(name)
        and not _CODE_FILE.search(name)
        and not any(_is_covered(name, glob) for glob in settings.stubs.include)
    ]
    modules = _parse(folder, names, files, root, settings.package)
    # An empty `__init__.py` only marks a package, and generated namespaces have their own.
    markers = [path for path, each in modules.items() if each.is_package and _is_blank(each)]
    skipped = {"__init__.py", *left_out, *("/".join([*path, "__init__.py"]) for path in markers)}
    for path in markers:
        del modules[path]
    outer = HandWritten(modules=modules).outer_modules.items()
    return HandWritten(
        files=tuple(name for name in names if name not in skipped),
        left_out=tuple(left_out),
        modules=modules,
        wrappers=tuple(
            WrapperModule(path, each.listed_names)
            for path, each in outer
            if path and each.has_all and each.listed_names
        ),
        gradient_modules=tuple(
            ".".join(path) for path, each in modules.items() if path and _registers_gradients(each)
        ),
    )


def _is_covered(name: str, glob: str) -> bool:
    """Return whether a glob matches a file, or a folder that has the file."""
    return fnmatchcase(name, glob) or fnmatchcase(name, f"{glob.rstrip('/')}/*")


def _is_blank(module: Module) -> bool:
    return module.syntax_error is None and not (module.source.text or "").strip()


def _registers_gradients(module: Module) -> bool:
    if module.name.rpartition(".")[2].lstrip("_") == "gradients" and not module.is_package:
        return True
    return any(code_of(each).gradients for each in (module, *module.definitions))


def _source_files(folder: Path, settings: Settings, files: Files, root: str) -> list[str]:
    """Return the files of `python.source` that a fresh clone has, apart from generated ones."""
    names = files_under(folder, files)
    if not names:
        return []
    elsewhere = []
    if root != settings.package:
        elsewhere.append(settings.package[len(root) + 1 :].replace(".", "/"))
    if settings.stubs.modules and settings.stubs.modules.is_relative_to(folder):
        elsewhere.append(settings.stubs.modules.relative_to(folder).as_posix())
    is_ignored, prefixes = ignored_by_git(folder, files), tuple(f"{each}/" for each in elsewhere)
    return [name for name in names if not (name.startswith(prefixes) or is_ignored(name))]


def _parse(
    folder: Path, names: Sequence[str], files: Files, root: str, package: str
) -> dict[tuple[str, ...], Module]:
    """Return the modules among a package's files, other than tests, by their path inside it."""
    paths: dict[tuple[str, ...], str] = {}
    for name in names:
        path = _module_path(name)
        if name.endswith(".py") and not is_test(name) and all(map(str.isidentifier, path)):
            paths[path] = str(folder / name)  # As in Python, `a/__init__.py` hides `a.py`.
    contents = files.read([*paths.values()])
    unparsed = [
        File(file, root, ".".join([package, *path]), content or b"")
        for (path, file), content in zip(paths.items(), contents, strict=True)
    ]
    return dict(zip(paths, parse_modules(unparsed), strict=True))


def _module_path(file: str) -> tuple[str, ...]:
    parts = file.removesuffix(".py").split("/")
    return tuple(parts[:-1] if parts[-1] == "__init__" else parts)


def _unread_modules(package: str, names: Sequence[str]) -> Iterator[str]:
    """Yield the full names of tests, extension modules and folders, which can all be imported."""
    for name in names:
        *folders, file = name.split("/")
        if file.endswith((".so", ".pyd")) or (file.endswith(".py") and is_test(name)):
            yield ".".join([package, *folders, file.partition(".")[0]])
        elif folders:
            yield ".".join([package, *folders])


def _generated_names(hand_written: HandWritten, api: Api) -> dict[str, Mapping[str, Member]]:
    """Return the names of each generated namespace, in the order in which its code binds them."""
    provided: dict[str, Mapping[str, Member]] = {}
    for namespace in hand_written.namespaces(api):
        module = ".".join([api.package, *namespace.path])
        own = [] if namespace.path else [*OWN_NAMES, *RUNTIME_TYPES]
        for symbol, name in namespace.functions:
            own += filter(None, [name.function, symbol.type_name])
        names: dict[str, Member] = {name: External(f"{module}.{name}") for name in own}
        for path, exports in namespace.wrappers:
            for export, location in exports.items():
                names[export] = Alias((f"{module}.{path[-1]}", export), location)
        for inner in namespace.submodules:
            names.setdefault(inner, Alias((f"{module}.{inner}",), Location(Source(module))))
        provided[module] = names
    return provided
