"""Decides when Python's garbage collector runs. No other module touches it.

A command builds a large model that has no reference cycles. Searching it for garbage would take a
third of the run, so the collector is off unless a command makes cycles or keeps running.
"""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

#: With this many new objects between collections, a server rarely searches its whole model.
_SERVER_THRESHOLD = 50_000


@contextmanager
def paused() -> Iterator[None]:
    """Turn the garbage collector off until the block ends."""
    gc.disable()
    atexit.register(gc.freeze)  # Python would search the model once more when it exits.
    try:
        yield
    finally:
        # This makes the run's objects count as old. Otherwise they would be searched at once.
        gc.freeze()
        gc.unfreeze()
        gc.enable()


@contextmanager
def collecting() -> Iterator[None]:
    """Collect only the garbage that the block makes, such as the cycles of rendered pages."""
    was_enabled, threshold = gc.isenabled(), gc.get_threshold()
    gc.freeze()
    keep_collecting()
    try:
        yield
    finally:
        gc.unfreeze()
        gc.set_threshold(*threshold)
        if not was_enabled:
            gc.disable()


def keep_collecting() -> None:
    """Turn the garbage collector on, for a command that keeps running."""
    gc.set_threshold(_SERVER_THRESHOLD)
    gc.enable()
