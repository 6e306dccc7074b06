"""Spreads independent work over the machine's cores.

Workers are forked, so they inherit the model, which would be too slow to pickle. `multiprocessing`
is not used, because importing and starting its pool takes longer than a small job saves.
"""

import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import cycle, repeat
from typing import BinaryIO, TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_Other = TypeVar("_Other")

#: Starting a process pays off only if it gets this many batches.
_MIN_BATCHES_PER_PROCESS = 4
#: Each process ends up with its own copy of much of the model.
_MAX_PROCESSES = 4
#: With a pipe this large, a worker rarely waits for its results to be read.
_PIPE_BYTES = 2**20


def parallel_map(
    function: Callable[[_Item], _Result], items: Sequence[_Item], batch_size: int = 50
) -> Iterator[_Result]:
    """Apply a function to each item like `map`, in several processes if that is faster.

    The function must have no side effects, and its results must pickle. Use a smaller
    `batch_size` if an item takes more than a millisecond.
    """
    batches = [items[start : start + batch_size] for start in range(0, len(items), batch_size)]
    processes = min(_usable_cores(), len(batches) // _MIN_BATCHES_PER_PROCESS, _MAX_PROCESSES)

    def run(batch: Sequence[_Item]) -> list[_Result]:
        return [function(item) for item in batch]

    with ExitStack() as stack:
        # The processes take turns. This one has no worker, so it runs its own batches.
        shares = (map(run, batches[turn::processes]) for turn in range(1, processes))
        workers = [repeat(None), *(stack.enter_context(_in_worker(each)) for each in shares)]
        for worker, batch in zip(cycle(workers), batches):
            yield from next(worker, None) or run(batch)


def run_together(
    here: Callable[[], _Result], in_worker: Callable[[], _Other]
) -> tuple[_Result, _Other]:
    """Call two functions at the same time if there are two cores, and return both results.

    `in_worker` must have no side effects, and its result must pickle.
    """
    if _usable_cores() < 2:
        return here(), in_worker()
    with _in_worker(function() for function in [in_worker]) as worker:
        return here(), next(worker, None) or in_worker()


def _usable_cores() -> int:
    """Return the number of cores, or 1 if forking is unsafe, as outside Linux or with threads."""
    if sys.platform != "linux" or not os.path.isdir("/proc/self/task"):
        return 1
    # The system or a handler would collect an ended worker, and its id could then be reused.
    if signal.getsignal(signal.SIGCHLD) != signal.SIG_DFL:
        return 1
    # Python does not count native threads, such as TensorFlow's.
    has_threads = len(os.listdir("/proc/self/task")) > 1
    return 1 if has_threads else len(os.sched_getaffinity(0))


@contextmanager
def _in_worker(results: Iterable[_Result]) -> Iterator[Iterator[_Result]]:
    """Evaluate a lazy iterable in a forked process, and give an iterator over its values.

    The iterator ends early if the worker fails or cannot start. The caller then does the work
    itself, which raises the same error with its traceback.
    """
    import pickle  # Small projects do not need it.

    def received(pipe: BinaryIO) -> Iterator[_Result]:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                yield pickle.load(pipe)

    with ExitStack() as stack:
        try:
            reader, writer = map(stack.enter_context, _open_pipe())
            worker = os.fork()
        except OSError:  # There is a limit on processes, memory or open files.
            worker = None
        if worker is None:
            yield iter(())
            return
        if worker == 0:
            try:
                reader.close()  # If the parent is killed, the next write then ends the worker.
                for result in results:
                    writer.write(pickle.dumps(result, pickle.HIGHEST_PROTOCOL))
                    writer.flush()
            finally:
                os._exit(0)
        stack.callback(os.waitpid, worker, 0)
        stack.callback(os.kill, worker, signal.SIGKILL)
        writer.close()
        yield received(reader)


def _open_pipe() -> tuple[BinaryIO, BinaryIO]:
    """Return the reading and the writing end of a new pipe."""
    import fcntl  # Not every platform has it.

    read_end, write_end = os.pipe()
    with suppress(OSError):
        fcntl.fcntl(write_end, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    return open(read_end, "rb"), open(write_end, "wb")
