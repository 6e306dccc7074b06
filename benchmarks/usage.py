"""Measures `apidefgen usage` against comparable tools.

Usage: python -m benchmarks.usage MODELS [ROUNDS], with the `models` folder of the test data.
`benchmarks.run` calls `jobs` and `targets`.
"""

import gzip
import random
import sys
import tempfile
from pathlib import Path

from apidefgen.schema import new_message
from benchmarks.measure import Cost, Job, measure

FROZEN_MEGABYTES = 500

_TEXT_FORMAT = """
import sys, time
from google.protobuf import text_format
from tensorflow.core.framework import graph_pb2
start = time.perf_counter()
text_format.Parse(open(sys.argv[1]).read(), graph_pb2.GraphDef())
print(time.perf_counter() - start)
"""
_LSTM, _FROZEN, _TEXT = "usage, Keras LSTM", "usage, 500 MB frozen graph", "usage, 74 MB of text"
_RUNTIME = "usage --runtime, Keras LSTM"
_CLI, _PARSER = "saved_model_cli, Keras LSTM", "text_format, 74 MB of text"


class _SelfTimedJob(Job):
    """A job that prints its own seconds, so that importing TensorFlow does not count."""

    def run(self) -> tuple[Cost, str]:
        cost, printed = super().run()
        return cost._replace(seconds=float(printed)), printed


def write_frozen_graph(path: Path, tensors: int = 50) -> None:
    """Write a graph of constants, one node at a time: serialized graphs can be concatenated."""
    weights = random.Random(0).randbytes(10**6) * (FROZEN_MEGABYTES // tensors)
    tensor = new_message("TensorProto")
    tensor.dtype, tensor.tensor_content = "DT_FLOAT", weights
    tensor.tensor_shape.dim.add(size=len(weights) // 4)
    graph = new_message("GraphDef")
    node = graph.node.add(op="Const")
    node.attr.add(key="dtype").value.type = "DT_FLOAT"
    node.attr.add(key="value").value.tensor.ParseFromString(tensor.SerializeToString())
    with path.open("wb") as file:
        for index in range(tensors):
            node.name = f"weights_{index}"
            file.write(graph.SerializeToString())


def jobs(models: Path, work: Path) -> dict[str, Job]:
    """Return the processes to measure. `work` is an empty folder, with no config above it."""
    lstm = str(models.resolve() / "savedmodel/tfnet_keras_lstm")
    write_frozen_graph(work / "frozen.pb")
    packed = (models / "graphdef/gnmt_mixed_precision.pbtxt.gz").read_bytes()
    (work / "gnmt.pbtxt").write_bytes(gzip.decompress(packed))
    ours = [sys.executable, "-m", "apidefgen", "usage"]
    cli = [sys.executable, "-m", "tensorflow.python.tools.saved_model_cli", "show", "--list_ops"]
    return {
        _LSTM: Job([*ours, lstm], work),
        # The folder has no variables, so the check is given the file.
        _RUNTIME: Job([*ours, f"{lstm}/saved_model.pb", "--runtime", "2.16"], work),
        _CLI: Job([*cli, "--dir", lstm, "--tag_set", "serve"], work),
        _FROZEN: Job([*ours, "frozen.pb"], work),
        _TEXT: Job([*ours, "gnmt.pbtxt"], work),
        _PARSER: _SelfTimedJob([sys.executable, "-c", _TEXT_FORMAT, "gnmt.pbtxt"], work),
    }


def targets(costs: dict[str, Cost]) -> list[tuple[str, float, float]]:
    """Return the name, the measured value and the limit of each target."""
    return [
        (
            "Usage: time, relative to `saved_model_cli`",
            costs[_LSTM].seconds / costs[_CLI].seconds,
            0.1,
        ),
        (
            "Usage with `--runtime`: time, relative to `saved_model_cli`",
            costs[_RUNTIME].seconds / costs[_CLI].seconds,
            0.1,
        ),
        (
            "Usage: memory, relative to a frozen graph's size",
            costs[_FROZEN].megabytes / FROZEN_MEGABYTES,
            2.5,
        ),
        (
            "Usage: time, relative to `text_format`",
            costs[_TEXT].seconds / costs[_PARSER].seconds,
            0.5,
        ),
    ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        measured = measure(
            jobs(Path(sys.argv[1]), Path(folder)), rounds=int((sys.argv[2:] or [3])[0])
        )
    for name, cost in measured.items():
        print(
            f"{name}: {cost.seconds:.2f} s, {cost.cpu_seconds:.2f} CPU s, {cost.megabytes:.0f} MB"
        )
    for name, value, limit in targets(measured):
        print(f"{name}: {value:.3g}, at most {limit}")
