"""Spreads independent work over the machine's cores."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

#: So many items go to a process at a time.
_BATCH = 50
#: Starting a process pays off only if it gets several batches.
_MIN_ITEMS_PER_PROCESS = 4 * _BATCH
#: Each process ends up with its own copy of much of the model.
_MAX_PROCESSES = 4

# Set in each worker, which inherits it by forking: the model would be too slow to pickle.
_work: tuple[Callable[[Any], Any], Sequence[Any]]


def parallel_map(function: Callable[[_Item], _Result], items: Sequence[_Item]) -> Iterator[_Result]:
    """Like `map`, in several processes where that is safe and worth it.

    The function must have no side effects, and its results must pickle.
    """
    processes = min(_usable_cores(), len(items) // _MIN_ITEMS_PER_PROCESS, _MAX_PROCESSES)
    if processes < 2:
        yield from map(function, items)
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(processes, get_context("fork"), _start_worker, (function, items))
    done = 0
    try:
        for results in pool.map(_run_batch, range(0, len(items), _BATCH)):
            if results is None:
                break
            yield from results
            done += len(results)
    finally:
        pool.shutdown(cancel_futures=True)
    # After a failure, this raises the error itself, with all that pickling would have lost.
    yield from map(function, items[done:])


def _usable_cores() -> int:
    """One, unless this process may fork: on Linux, and with no thread that could hold a lock."""
    if sys.platform != "linux" or not os.path.isdir("/proc/self/task"):
        return 1
    # Python does not count native threads, such as TensorFlow's.
    has_threads = len(os.listdir("/proc/self/task")) > 1
    # Processes talk through semaphores, which some sandboxes do not provide.
    has_semaphores = os.access("/dev/shm", os.W_OK)
    return len(os.sched_getaffinity(0)) if has_semaphores and not has_threads else 1


def _start_worker(function: Callable[[Any], Any], items: Sequence[Any]) -> None:
    import signal
    import threading

    global _work
    _work = function, items
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl+C for all.
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """Ends this worker when its parent is killed. It would otherwise wait for work for ever."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run_batch(start: int) -> list[Any] | None:
    """The results for one batch, or None if the function raised."""
    function, items = _work
    try:
        return [function(item) for item in items[start : start + _BATCH]]
    except Exception:
        return None
