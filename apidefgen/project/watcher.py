"""Notices changes to a project's input files, for `generate --watch`, `serve` and the editor.

Changes are found by comparing the files' states. Unlike the system's notifications, that also works
for a folder that was missing or was replaced, on shared drives, and in containers. Notifications
only make the comparison happen sooner.
"""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

from apidefgen.config.settings import Settings
from apidefgen.errors import RunError
from apidefgen.git import ignored_entries
from apidefgen.load.files import DISK, layer_files
from apidefgen.load.overlay import full_path
from apidefgen.load.source_files import is_cpp, source_root

_MIN_SECONDS_BETWEEN_SCANS = 0.2
#: In a large project, the pause is this many times as long as a scan.
_PAUSE_FACTOR = 20
#: The time that an editor gets to finish a save, after its first notification.
_SETTLE_SECONDS = 0.003

#: The times of the last write and the last change, the size and the inode of each existing file.
DiskState: TypeAlias = dict[str, tuple[int, int, int, int]]


@dataclass(frozen=True)
class Tree:
    """A folder whose files are inputs at any depth, such as a folder of templates."""

    folder: Path
    #: Tests a file's name.
    is_input: Callable[[str], bool]
    #: Files and folders that are not read, such as a build's.
    skipped: frozenset[str] = frozenset()
    #: Whether the folder may be a whole repository. Links to folders are then not followed, since
    #: they lead to builds, and it is only scanned, since the system limits notifications.
    is_wide: bool = False

    def __contains__(self, path: Path) -> bool:
        return self.folder in path.parents and self.is_input(path.name)

    def walk(self) -> Iterator[list[str]]:
        """Yield the paths of the inputs in each folder. A `.gitignore` decides what is read."""
        visited = set()
        for folder, subfolders, names in os.walk(self.folder, followlinks=not self.is_wide):
            identity = folder if self.is_wide else os.path.realpath(folder)
            if identity in visited:  # Links can form a loop.
                subfolders.clear()
                continue
            visited.add(identity)
            subfolders[:] = sorted(
                name
                for name in filter(_is_visible, subfolders)
                if os.path.join(folder, name) not in self.skipped
            )
            inputs = (name for name in names if name == ".gitignore" or self.is_input(name))
            paths = (os.path.join(folder, name) for name in inputs)
            yield [path for path in paths if path not in self.skipped]


@dataclass(frozen=True)
class InputPaths:
    """The absolute paths to watch. A symbolic link is listed both as itself and as its target."""

    files: frozenset[Path]
    #: ApiDef files, or folders of them.
    layers: frozenset[Path] = frozenset()
    trees: frozenset[Tree] = frozenset()
    #: The C++ files that have been read. Only reading shows which headers they include.
    sources: frozenset[Path] = frozenset()

    @classmethod
    def of(cls, settings: Settings) -> "InputPaths":
        """Return the paths of everything that these settings name."""
        roots = [source_root(entry) for entry in settings.op_sources]
        files = [settings.config_file, settings.kernels, settings.lint.baseline]
        files += [*settings.ops, *settings.libraries, settings.stubs.distribution.readme]
        files += [path for release in settings.releases for path in release.ops]
        files += [root for root in roots if not root.is_dir()]
        layers = (layer for listed in settings.layer_lists for layer in listed)
        return cls(_spellings(files), _spellings(layers), frozenset(_trees(settings, roots)))

    def __contains__(self, path: Path) -> bool:
        """Return whether a path is an input, or would be one if it existed."""
        is_in_a_layer = path.suffix == ".pbtxt" and path.parent in self.layers
        is_listed = path in self.files or path in self.layers or path in self.sources
        return is_in_a_layer or is_listed or any(path in tree for tree in self.trees)

    @property
    def folders(self) -> dict[Path, bool]:
        """Return the folders to get notifications for, each with whether its subfolders count."""
        flat = {*self.layers, *(path.parent for path in (*self.files, *self.layers))}
        deep = (tree.folder for tree in self.trees if not tree.is_wide)
        folders = dict.fromkeys(flat, False) | dict.fromkeys(deep, True)
        return {folder: is_deep for folder, is_deep in folders.items() if os.path.isdir(folder)}

    def disk_state(self) -> DiskState:
        """Return the current state of each watched file."""
        state = {}
        for path in self._paths():
            try:
                stat = os.stat(path)
            except (OSError, ValueError):  # A missing file has no state, which is a change too.
                continue
            state[path] = stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size, stat.st_ino
        return state

    def _paths(self) -> Iterator[str]:
        yield from map(str, self.files | self.sources)
        for layer in self.layers:
            with suppress(OSError):
                yield from layer_files(layer, DISK) or [str(layer)]
        for tree in self.trees:
            for paths in tree.walk():
                yield from paths


def _trees(settings: Settings, source_roots: list[Path]) -> Iterator[Tree]:
    of_targets = (target.templates for target in settings.targets.values())
    for folder in _spellings([settings.templates, settings.stubs.modules, *of_targets]):
        yield Tree(folder, _is_visible)
    for folder in _spellings(root for root in source_roots if root.is_dir()):
        yield Tree(folder, _is_cpp_file, _ignored_in(folder), is_wide=True)
    for folder in _spellings([settings.python.source]):
        skipped = _ignored_in(folder)
        if "stubs" in settings.products:  # The generated package is inside the library's own.
            generated = settings.stubs.out.joinpath(*settings.package.split("."))
            skipped |= set(map(str, _spellings([generated])))
        yield Tree(folder, _is_python_file, skipped)


def _ignored_in(folder: Path) -> frozenset[str]:
    with suppress(RunError, OSError):  # Watching too much does no harm.
        return frozenset(str(folder / name) for name in ignored_entries(folder))
    return frozenset()


class WatchedFiles:
    """Some input paths, and the state that their files had when they were last read."""

    def __init__(self, paths: InputPaths) -> None:
        self.paths = paths
        self._state = paths.disk_state()
        #: As they were given, because resolving their links after every keystroke would be slow.
        self._known_sources: set[str] = set()

    def watch(self, paths: InputPaths) -> None:
        """Switch to other paths before reading them. Pending changes are still reported.

        The sources stay, because a header that was removed for a moment is not read any more.
        """
        paths = replace(paths, sources=self.paths.sources)
        if paths != self.paths:
            earlier, now = self._state, paths.disk_state()
            self._state = {path: earlier.get(path, state) for path, state in now.items()}
            self.paths = paths

    def add_sources(self, sources: frozenset[str], read_after_ns: int) -> None:
        """Also watch some C++ files, which were read after a time from `time.time_ns`."""
        new = _spellings(map(Path, sources - self._known_sources)) - self.paths.sources
        self._known_sources |= sources
        self.paths = replace(self.paths, sources=self.paths.sources | new)
        for path, state in InputPaths(new).disk_state().items():
            # A file that has changed since then gets no state, so the next scan reports it.
            if state[1] < read_after_ns:
                self._state.setdefault(path, state)

    def changes(self, state: DiskState) -> list[Path]:
        """Record a new state, and return the files that were edited, added or removed."""
        before, self._state = self._state, state
        if before == state:
            return []
        changed = {path for path, each in state.items() if before.get(path) != each}
        return [Path(path) for path in sorted(changed | (before.keys() - state.keys()))]


class Watcher(WatchedFiles):
    """A blocking wait for changes to some paths."""

    _notifications: "_Notifications | None" = None

    def wait(self) -> list[Path]:
        """Block until files are edited, added or removed, and return those files."""
        # They start threads, so they must not start before a first build, which forks.
        self._notifications = self._notifications or _Notifications()
        while True:
            self._notifications.subscribe(self.paths.folders)
            started = time.thread_time()
            if changed := self.changes(self.paths.disk_state()):
                return changed
            pause = _PAUSE_FACTOR * (time.thread_time() - started)
            self._notifications.wait(max(_MIN_SECONDS_BETWEEN_SCANS, pause))


class _Notifications:
    """The operating system's notifications of writes in some folders."""

    def __init__(self) -> None:
        from watchdog import events, observers  # Commands that do not wait need no watchdog.

        self._has_arrived = threading.Event()
        self._subscribed: dict[Path, bool] = {}
        self._handler = events.FileSystemEventHandler()
        self._handler.on_any_event = lambda event: self._has_arrived.set()  # type: ignore[method-assign]
        self._writes: list[type[events.FileSystemEvent]] = [
            events.FileModifiedEvent,
            events.FileCreatedEvent,
            events.FileDeletedEvent,
            events.FileMovedEvent,
        ]
        self._observer = observers.Observer()
        with suppress(RuntimeError):  # The system limits threads. Scans work without them.
            self._observer.start()

    def subscribe(self, folders: dict[Path, bool]) -> None:
        """Receive notifications for exactly these folders, as `InputPaths.folders` gives them."""
        if folders != self._subscribed:
            self._observer.unschedule_all()
            self._subscribed = folders
            for folder, is_deep in folders.items():
                with suppress(OSError, RuntimeError):  # It also limits notifications.
                    self._observer.schedule(
                        self._handler, str(folder), recursive=is_deep, event_filter=self._writes
                    )

    def wait(self, seconds: float) -> None:
        """Block until a notification has arrived, or the time is up."""
        if self._has_arrived.wait(seconds):
            time.sleep(_SETTLE_SECONDS)
            self._has_arrived.clear()


def _is_visible(name: str) -> bool:
    # Names that start with a dot or end with a tilde are editors' locks, swap files and backups.
    return not (name.startswith(".") or name.endswith("~") or name == "__pycache__")


def _is_cpp_file(name: str) -> bool:
    return is_cpp(name) and _is_visible(name)


def _is_python_file(name: str) -> bool:
    return name.endswith(".py") and _is_visible(name)


def _spellings(paths: Iterable[Path | None]) -> frozenset[Path]:
    """Return each path in its absolute form, and also with its symbolic links resolved."""
    given = [path for path in paths if path]
    return frozenset([*map(full_path, given), *(Path(os.path.realpath(path)) for path in given)])
