"""Reads the time of each node from an `.xplane.pb` file, which TensorFlow 2's profiler writes."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from apidefgen.usage.graphs.costs import add_cost, merge_host_and_gpu
from apidefgen.usage.graphs.formats import Cause, UnreadableError
from apidefgen.usage.graphs.model import Profile
from apidefgen.usage.graphs.records import NodeCost

#: The start of the first plane: its tag and length, perhaps its id, and then its name.
_FIRST_PLANE = re.compile(
    rb"\n[\x80-\xff]{0,4}.(?:\x08[\x80-\xff]{0,9}.)?\x12.(?:/host:|/device:|Task Environment)",
    re.DOTALL,
)
#: The event of a node is called `name:Op`. Other events have spaces, `::` or no colon.
_NODE_EVENT = re.compile(r"([^\s:]+):([A-Z_][\w>]*)")
_PICOSECONDS_PER_MICROSECOND = 10**6


def starts_with_plane(content: bytes) -> bool:
    """Return whether the content starts like a serialized XSpace."""
    return _FIRST_PLANE.match(content) is not None


def read_profile(space: Any) -> Profile:
    """Return the total time of each node in an XSpace. Raise UnreadableError if it has none."""
    on_host: Counter[str] = Counter()
    on_gpu: Counter[str] = Counter()
    for plane in space.planes:
        if plane.name.startswith("/host:"):
            _add_host_times(plane, on_host)
        else:
            _add_kernel_times(plane, on_gpu)
    costs = merge_host_and_gpu(_costs(on_host), _costs(on_gpu))
    if not costs:
        raise UnreadableError(
            "this profile holds no times of TensorFlow's ops",
            "run a tf.function between tf.profiler.experimental.start and stop",
            Cause.UNRELATED,
        )
    return Profile("profiler's trace", costs)


def _add_host_times(plane: Any, picoseconds: Counter[str]) -> None:
    """Add each node's time, without that of the nodes that ran inside it on the same thread."""
    names = {key: each.name for key, each in plane.event_metadata.items()}
    labels = {key: name for key, name in names.items() if _NODE_EVENT.fullmatch(name)}
    for line in plane.lines:
        spans = [
            (event.offset_ps, event.duration_ps, labels[event.metadata_id])
            for event in line.events
            if event.metadata_id in labels
        ]
        enclosing: list[tuple[int, str]] = []
        for start, duration, label in sorted(spans, key=lambda span: (span[0], -span[1])):
            while enclosing and enclosing[-1][0] < start + duration:
                enclosing.pop()
            if enclosing:
                picoseconds[enclosing[-1][1]] -= duration
            picoseconds[label] += duration
            enclosing.append((start + duration, label))


def _add_kernel_times(plane: Any, picoseconds: Counter[str]) -> None:
    """Add the time of each kernel on a GPU's streams to the node that launched it."""
    for line in plane.lines:
        if line.name.startswith("Stream"):  # The other lines are summaries of these.
            for event in line.events:
                if label := next(_launching_nodes(event, plane), None):
                    picoseconds[label] += event.duration_ps


def _launching_nodes(event: Any, plane: Any) -> Iterator[str]:
    """Yield the `name:Op` labels in a kernel's `tf_op` statistic."""
    names = plane.stat_metadata
    for stat in (*event.stats, *plane.event_metadata[event.metadata_id].stats):
        if names[stat.metadata_id].name == "tf_op":
            yield stat.str_value or names[stat.ref_value % 2**63].name


def _costs(picoseconds: Counter[str]) -> dict[str, NodeCost]:
    costs: dict[str, NodeCost] = {}
    for label, time in picoseconds.items():
        if node := _NODE_EVENT.fullmatch(label):
            microseconds = round(max(time, 0) / _PICOSECONDS_PER_MICROSECOND)
            add_cost(costs, NodeCost(node[1], node[2], microseconds, 0))
    return costs
