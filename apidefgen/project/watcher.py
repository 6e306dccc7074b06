"""Notices changes to a project's input files, for `generate --watch`, `serve` and the editor.

Changes are found by comparing the files' states. Unlike the system's notifications, that also works
for a folder that was missing or was replaced, on shared drives, and in containers. Notifications
only make the comparison happen sooner.
"""

import os
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from apidefgen.config.settings import Settings
from apidefgen.load.files import DISK, layer_files
from apidefgen.load.overlay import full_path

_MIN_SECONDS_BETWEEN_SCANS = 0.2
#: In a large project, the pause is this many times as long as a scan.
_PAUSE_FACTOR = 20
#: The time that an editor gets to finish a save, after its first notification.
_SETTLE_SECONDS = 0.003

#: The times, size and inode of each file that exists, by path.
DiskState: TypeAlias = dict[str, tuple[int, int, int, int]]


@dataclass(frozen=True)
class InputPaths:
    """The absolute paths to watch. A symbolic link is listed both as itself and as its target."""

    files: frozenset[Path]
    #: ApiDef files, or folders of them.
    layers: frozenset[Path] = frozenset()
    #: Folders in which any file at any depth counts, such as those of templates.
    trees: frozenset[Path] = frozenset()

    @classmethod
    def of(cls, settings: Settings) -> "InputPaths":
        """Return the paths of everything that a project with these settings reads."""
        files = [settings.config_file, settings.kernels, settings.lint.baseline]
        files += [*settings.ops, *settings.libraries, settings.stubs.distribution.readme]
        files += [path for release in settings.releases for path in release.ops]
        trees = [settings.templates, settings.stubs.modules]
        trees += [target.templates for target in settings.targets.values()]
        layers = (layer for listed in settings.layer_lists for layer in listed)
        return cls(_spellings(files), _spellings(layers), _spellings(trees))

    def __contains__(self, path: Path) -> bool:
        """Return whether a path is one of the files, or an ApiDef file of a layer."""
        is_in_a_layer = path.suffix == ".pbtxt" and path.parent in self.layers
        return is_in_a_layer or path in self.files or path in self.layers

    @property
    def folders(self) -> dict[Path, bool]:
        """Return the existing folders of the watched files, each with whether it is a tree."""
        flat = {*self.layers, *(path.parent for path in (*self.files, *self.layers))}
        folders = dict.fromkeys(flat, False) | dict.fromkeys(self.trees, True)
        return {folder: is_tree for folder, is_tree in folders.items() if os.path.isdir(folder)}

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
        yield from map(str, self.files)
        for layer in self.layers:
            with suppress(OSError):
                yield from layer_files(layer, DISK) or [str(layer)]
        for tree in self.trees:
            for folder, names in walk_tree(tree):
                yield from (os.path.join(folder, name) for name in names)


def walk_tree(tree: Path) -> Iterator[tuple[str, list[str]]]:
    """Yield each folder of a tree with its files, except caches and editors' files."""
    visited = set()
    for folder, subfolders, names in os.walk(tree, followlinks=True):
        real_folder = os.path.realpath(folder)
        if real_folder in visited:  # Links can form a loop.
            subfolders.clear()
            continue
        visited.add(real_folder)
        subfolders[:] = sorted(filter(_is_watched, subfolders))
        yield folder, list(filter(_is_watched, names))


def changed_paths(before: DiskState, after: DiskState) -> list[Path]:
    """Return the files that were edited, added or removed between two states."""
    if before == after:
        return []
    changed = {path for path, state in after.items() if before.get(path) != state}
    return [Path(path) for path in sorted(changed | (before.keys() - after.keys()))]


class Watcher:
    """A blocking wait for changes to some paths."""

    def __init__(self, paths: InputPaths) -> None:
        self._paths = paths
        self._state = paths.disk_state()
        self._notifications: _Notifications | None = None

    def watch(self, paths: InputPaths) -> None:
        """Switch to other paths. A change to a file that stays watched is still reported."""
        if paths != self._paths:
            earlier, now = self._state, paths.disk_state()
            self._state = {path: earlier.get(path, state) for path, state in now.items()}
            self._paths = paths

    def wait(self) -> list[Path]:
        """Block until files are edited, added or removed, and return those files."""
        # They start threads, so they must not start before a first build, which forks.
        self._notifications = self._notifications or _Notifications()
        while True:
            self._notifications.subscribe(self._paths.folders)
            started = time.thread_time()
            before, self._state = self._state, self._paths.disk_state()
            if changed := changed_paths(before, self._state):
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
        self._observer.start()

    def subscribe(self, folders: dict[Path, bool]) -> None:
        """Receive notifications for exactly these folders, and for the subfolders of trees."""
        if folders != self._subscribed:
            self._observer.unschedule_all()
            self._subscribed = folders
            for folder, is_tree in folders.items():
                with suppress(OSError):  # The system limits them. The next scan sees the change.
                    self._observer.schedule(
                        self._handler, str(folder), recursive=is_tree, event_filter=self._writes
                    )

    def wait(self, seconds: float) -> None:
        """Block until a notification has arrived, or the time is up."""
        if self._has_arrived.wait(seconds):
            time.sleep(_SETTLE_SECONDS)
            self._has_arrived.clear()


def _is_watched(name: str) -> bool:
    # Names that start with a dot or end with a tilde are editors' locks, swap files and backups.
    return not (name.startswith(".") or name.endswith("~") or name == "__pycache__")


def _spellings(paths: Iterable[Path | None]) -> frozenset[Path]:
    """Return each path in its absolute form, and also with its symbolic links resolved."""
    given = [path for path in paths if path]
    return frozenset([*map(full_path, given), *(Path(os.path.realpath(path)) for path in given)])
