"""Reads the folder of hand-written modules that `stubs.modules` names."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Diagnostics
from apidefgen.errors import RunError
from apidefgen.load.files import Files, files_under
from apidefgen.parallel import parallel_map
from apidefgen.targets.api import Api
from apidefgen.targets.python.modules.checks import check_modules
from apidefgen.targets.python.modules.collisions import check_collisions
from apidefgen.targets.python.modules.lookup import Lookup
from apidefgen.targets.python.modules.parsed import ParsedModule
from apidefgen.targets.python.modules.parsing import parse_module
from apidefgen.targets.python.modules.public import build_modules_api
from apidefgen.targets.python.modules.reading import HandWritten
from apidefgen.targets.python.modules.scanning import DottedName

#: A module's file, its package, and its name inside the package.
_ModuleKey: TypeAlias = tuple[str, str, DottedName]
#: The last two versions of each module, by content. Both sides of a review share the modules that
#: are the same, and so do the reloads of a watcher.
_cache: dict[_ModuleKey, dict[bytes, ParsedModule]] = {}


def read_modules(
    folder: Path,
    files: Files,
    api: Api,
    settings: Settings,
    diagnostics: Diagnostics,
) -> HandWritten:
    """Read a folder of modules without running them, and report their errors.

    Raises RunError if the folder does not exist.
    """
    hand_written = _read_files(folder, files, api.package)
    diagnostics += hand_written.syntax_errors
    check_collisions(api, hand_written, diagnostics)
    lookup = Lookup(api, hand_written)
    diagnostics += check_modules(api, settings, hand_written, lookup)
    return replace(hand_written, found_api=build_modules_api(api, hand_written, lookup))


def _read_files(folder: Path, files: Files, package: str) -> HandWritten:
    names = files_under(folder, files)
    if names is None:
        raise RunError(f"no such folder of modules: {folder}")
    python_files = [name for name in names if name.endswith(".py")]
    contents = files.read([str(folder / name) for name in python_files])
    modules = {}
    for name, content in zip(python_files, contents, strict=True):
        parts = tuple(name.removesuffix(".py").split("/"))
        if parts[-1] == "__init__" and not (content or b"").strip():
            names.remove(name)  # It only marks a package, and generated namespaces have their own.
        elif all(part.isidentifier() for part in parts):
            modules[str(folder / name), package, parts] = content or b""
    copied = tuple(name for name in names if name != "__init__.py")
    return HandWritten(copied, _parse(modules))


def _parse(contents: Mapping[_ModuleKey, bytes]) -> tuple[ParsedModule, ...]:
    """Parse the modules that are not in the cache, and return all of them."""
    versions = {key: dict(_cache.get(key, {})) for key in contents}
    new = [key for key, content in contents.items() if content not in versions[key]]
    parsed = parallel_map(lambda key: parse_module(*key, contents[key]), new, batch_size=2)
    for key, module in zip(new, parsed, strict=True):
        versions[key][contents[key]] = module
        _cache[key] = dict(list(versions[key].items())[-2:])
    return tuple(versions[key][content] for key, content in contents.items())
