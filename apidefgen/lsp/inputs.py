"""The files on which a project's findings depend, and how to tell that one has changed on disk."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from apidefgen.config.settings import Settings
from apidefgen.load.files import DISK, layer_files
from apidefgen.load.overlay import full_path

#: While a folder's path is being typed, it may be `/`.
_MAX_FOLDERS_IN_A_TREE = 200
#: By path: the times and size of each file that exists.
DiskState = dict[str, tuple[int, int, int]]


@dataclass(frozen=True)
class InputPaths:
    """A link is here twice: as itself, and as what it leads to."""

    files: frozenset[Path]
    layers: frozenset[Path] = frozenset()
    #: Folders in which any file counts, such as those of templates.
    trees: frozenset[Path] = frozenset()

    def __contains__(self, path: Path) -> bool:
        is_in_a_layer = path.suffix == ".pbtxt" and path.parent in self.layers
        return is_in_a_layer or path in self.files or path in self.layers

    def disk_state(self) -> DiskState:
        state = {}
        for path in self._paths():
            with suppress(OSError, ValueError):  # Loading reports a path that cannot be used.
                stat = os.stat(path)
                state[path] = stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size
        return state

    def _paths(self) -> Iterator[str]:
        yield from map(str, self.files)
        for layer in self.layers:
            with suppress(OSError):
                yield from layer_files(layer, DISK) or [str(layer)]
        for tree in self.trees:
            for folder, _, names in islice(os.walk(tree), _MAX_FOLDERS_IN_A_TREE):
                yield from (os.path.join(folder, name) for name in names)


def own_inputs(settings: Settings) -> InputPaths:
    """What loading reads."""
    files = settings.config_file, *(settings.ops or settings.libraries), settings.kernels
    return InputPaths(_spellings(files), _spellings(settings.layers))


def all_inputs(settings: Settings) -> InputPaths:
    """Those, and what else lint reads."""
    own, targets = own_inputs(settings), settings.targets.values()
    return InputPaths(
        own.files | _spellings([settings.lint.baseline]),
        own.layers | _spellings(layer for target in targets for layer in target.layers),
        _spellings([settings.templates, settings.stubs.modules, *(t.templates for t in targets)]),
    )


def _spellings(paths: Iterable[Path | None]) -> frozenset[Path]:
    given = [path for path in paths if path]
    return frozenset([*map(full_path, given), *(Path(os.path.realpath(path)) for path in given)])
