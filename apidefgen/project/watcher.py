"""Notices changes to files and folders.

It looks at them again and again. Unlike the system's notifications, that also sees a folder that
was missing, or was removed and restored, and it works on shared drives and in containers.
"""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

_MIN_PAUSE = 0.03
#: In a large project, it rests this many times as long as a look takes.
_REST_FACTOR = 8

_State = tuple[int, int, int, int]


class Watcher:
    def __init__(self, files: Iterable[Path], trees: Iterable[Path] = ()) -> None:
        """Takes the first look. For `files` and `trees`, see `wait`."""
        self._states = _look(files, trees)

    def wait(self, files: Iterable[Path], trees: Iterable[Path] = ()) -> list[Path]:
        """Blocks until files are edited, added or removed, and returns those.

        A folder among `files` stands for the files in it, and one in `trees` for all below it.
        """
        files, trees = list(files), list(trees)
        while True:
            started = time.thread_time()
            before, self._states = self._states, _look(files, trees)
            if self._states != before:
                changed = {path for path, _ in before.items() ^ self._states.items()}
                return [Path(path) for path in sorted(changed)]
            time.sleep(max(_MIN_PAUSE, _REST_FACTOR * (time.thread_time() - started)))


def _look(files: Iterable[Path], trees: Iterable[Path]) -> dict[str, _State | None]:
    paths = [os.fspath(path) for path in files]
    paths += [folder for tree in trees for folder, _, _ in os.walk(tree)]
    states: dict[str, _State | None] = {}
    for path in paths:
        with suppress(OSError):  # What is missing has no state, which is a change too.
            if os.path.isdir(path):
                states[path] = None
                states.update(_states_in(path))
            else:
                states[path] = _state(os.stat(path))
    return states


def _states_in(folder: str) -> Iterable[tuple[str, _State]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            # Names with a dot first or a tilde last are editors' locks, swap files and backups.
            if entry.name[0] != "." and entry.name[-1] != "~":
                try:
                    yield entry.path, _state(entry.stat())
                except OSError:
                    continue


def _state(stat: os.stat_result) -> _State:
    return stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size, stat.st_ino
