"""Warns about nodes that tie a model to another machine, or that use files or the network."""

import re
from collections.abc import Iterator
from enum import Enum

from apidefgen.diagnostics import listed, quoted
from apidefgen.usage import rules
from apidefgen.usage.checks.problems import Effect, Effects, Problem, Problems
from apidefgen.usage.checks.reach import Reach
from apidefgen.usage.checks.structure import parse_device
from apidefgen.usage.graphs.model import Graph, Node, NodeGroup, items_of
from apidefgen.usage.runtimes.runtime import Runtime


class _Access(Enum):
    """What an op does outside the process. The value completes a sentence about the op."""

    READ = "reads files"
    WRITE = "writes files"
    NETWORK = "uses the network"


#: Versions of an op, such as `SaveV2`, and its `Experimental` variant are covered by its name.
_OPS_BY_ACCESS = {
    _Access.READ: """
        CSVDataset FixedLengthRecordDataset FixedLengthRecordReader GenerateVocabRemapping
        ImmutableConst InitializeTableFromTextFile ListSnapshotChunksDataset LMDBDataset LMDBReader
        LoadAndRemapMatrix LoadDataset MatchingFiles MatchingFilesDataset ReadFile RecordInput
        Restore RestoreSlice SnapshotChunkDataset SnapshotDatasetReader SqlDataset TextLineDataset
        TextLineReader TFRecordDataset TFRecordReader WholeFileReader
    """,
    _Access.WRITE: """
        CreateSummaryDbWriter CreateSummaryFileWriter DatasetToTFRecord FileSystemSetConfiguration
        MergeV2Checkpoints Save SaveDataset SaveSlices SnapshotDataset WriteFile
    """,
    _Access.NETWORK: """
        DataServiceDataset DistributedSave RegisterDataset Rpc RpcCall RpcClient RpcServer TryRpc
    """,
}
_ACCESS = {op: access for access, ops in _OPS_BY_ACCESS.items() for op in ops.split()}
_VARIANT = re.compile(r"^Experimental|V\d+$")
_SAVE_OPS, _RESTORE_OPS = ("Save", "SaveSlices", "MergeV2Checkpoints"), ("Restore", "RestoreSlice")
#: A graph without a SaverDef shows its saver only by the name scope.
_SAVER_SCOPE = re.compile(r"(?:^|/)save(?:_\d+)?/")
#: `PrintV2` and the debug ops write to the addresses in these attrs.
_ADDRESS_ATTRS = ("output_stream", "debug_urls")
_SCHEMES = {b"file://": _Access.WRITE, b"grpc://": _Access.NETWORK}
_XLA_PLATFORMS = {"CPU": {b"CPU"}, "GPU": {b"CUDA", b"ROCM"}}
#: TensorFlow's own CPU kernels of these ops, and of their gradients, need the channels last.
_CHANNELS_LAST_OPS = re.compile(
    r"Conv[23]D|DepthwiseConv2dNative|(?:Avg|Max)Pool|DepthToSpace|SpaceToDepth"
)


def check_portability(
    graph: Graph, runtime: Runtime, device: str, reach: Reach, problems: Problems
) -> None:
    """Add the warnings about devices, data formats, XLA modules, files and the network."""

    for node in graph.all_nodes():
        if node.device and (problem := _device_problem(node.device, device, graph)):
            problems.add(problem, _device_effects(node, graph, reach), [node.full_name])
    for group in graph.groups.get("XlaCallModule", ()):
        for problem in _xla_problems(group, runtime, device):
            for node in group.nodes:
                problems.add(problem, reach.if_it_may_fail(node), [node.full_name])
    for groups in graph.groups.values():
        for group in groups:
            if access := _access_of(group):
                _add_access_warning(group, access, graph, reach, problems)
            if device == "CPU" and _CHANNELS_LAST_OPS.match(group.op):
                _add_data_format_warning(group, reach, problems)


def reads_files(op: str) -> bool:
    """Return whether one of TensorFlow's own ops reads files."""
    return _ACCESS.get(_VARIANT.sub("", op)) is _Access.READ


def _device_problem(name: str, chosen_type: str, graph: Graph) -> Problem | None:
    """Return a problem if a node is pinned to a device that a single local process lacks."""
    device = parse_device(name)
    if device is None:
        return None  # The malformed name is reported.
    # `tf.saved_model.save` has no `clear_devices`.
    how = "without tf.device" if graph.meta.has_object_graph else "with clear_devices=True"
    suggestion = f"export it {how}, or load it with allow_soft_placement"
    if device.is_remote:
        suggestion = f"export it {how}"  # Soft placement keeps the job and the task.
        is_named = device.job not in ("", "localhost")
        missing = f"{f'the job {quoted(device.job)}' if is_named else 'another task'} of a cluster"
    elif device.type not in ("", "CPU", chosen_type):
        missing = f"a device of type {quoted(device.type)}"
    elif device.type == "CPU" and device.number.strip("0"):
        missing = "a second CPU device"
    else:
        return None
    message = f"the model is pinned to {missing}, which the runtime lacks"
    return Problem(rules.UNAVAILABLE_DEVICE, "", "device", message, suggestion)


def _device_effects(node: Node, graph: Graph, reach: Reach) -> Effects:
    """Return the effects of a node whose device is missing."""
    python, cpp = reach.if_it_may_fail(node)
    device = parse_device(node.device)
    if graph.meta.is_saved_model and device and not device.is_remote:
        python = min(python, Effect.HARMLESS)  # It moves the node to another local device.
    if node.function:
        return Effects(python, cpp)
    # A Session places all the nodes of the main graph, and by default it moves none.
    return Effects(max(python, Effect.HARMLESS), Effect.PREVENTS_LOADING)


def _add_data_format_warning(group: NodeGroup, reach: Reach, problems: Problems) -> None:
    """Warn about channels-first nodes. Whether oneDNN runs them depends on the build and CPU."""
    names = [node.full_name for node in group.nodes if reach.needs_kernel(node)]
    if names and any(it.startswith(b"NC") for it in _strings(group, "data_format")):
        message = f"op {quoted(group.op)} has its channels first, which its CPU kernel rejects"
        suggestion = "export the model with channels_last; otherwise it needs a GPU, or oneDNN"
        problem = Problem(rules.CHANNELS_FIRST, group.op, "data_format", message, suggestion)
        problems.add(problem, Effect.MAY_PREVENT_RUNNING, names)


def _xla_problems(group: NodeGroup, runtime: Runtime, device: str) -> Iterator[Problem]:
    platforms = _strings(group, "platforms")
    is_checked = b"platform" not in _strings(group, "disabled_checks")
    if platforms and is_checked and _XLA_PLATFORMS[device].isdisjoint(platforms):
        names = listed((quoted(each.decode(errors="replace")) for each in platforms), "and")
        message = f"op 'XlaCallModule' was built for {names}, and not for a {device}"
        suggestion = "export it again, with this platform in native_serialization_platforms"
        yield Problem(rules.INCOMPATIBLE_XLA_MODULE, group.op, "platforms", message, suggestion)
    newest = runtime.xla_call_module_version
    for version in items_of(group.attrs, "version"):
        if isinstance(version, int) and 0 < newest < version:
            message = f"op 'XlaCallModule' has version {version}, and the runtime has {newest}"
            suggestion = "export it with an older JAX, or use a newer TensorFlow"
            yield Problem(rules.INCOMPATIBLE_XLA_MODULE, group.op, "version", message, suggestion)


def _strings(group: NodeGroup, attr: str) -> list[bytes]:
    return [item for item in items_of(group.attrs, attr) if isinstance(item, bytes)]


def _access_of(group: NodeGroup) -> _Access | None:
    """Return how the nodes use files or the network, or None if they do not."""
    for attr in _ADDRESS_ATTRS:
        for address in _strings(group, attr):
            if access := _SCHEMES.get(address[: len("file://")]):
                return access
    return _ACCESS.get(_VARIANT.sub("", group.op))


def _add_access_warning(
    group: NodeGroup, access: _Access, graph: Graph, reach: Reach, problems: Problems
) -> None:
    nodes = [node for node in group.nodes if not _is_own_file_code(node, access, graph, reach)]
    if nodes:
        message = f"op {quoted(group.op)} {access.value}"
        suggestion = "run the model only if you trust its source"
        problem = Problem(rules.EXTERNAL_ACCESS, group.op, "", message, suggestion)
        problems.add(problem, Effect.HARMLESS, (node.full_name for node in nodes))


def _is_own_file_code(node: Node, access: _Access, graph: Graph, reach: Reach) -> bool:
    """Return whether a node is part of the model's own save, restore or asset code."""
    meta, op = graph.meta, _VARIANT.sub("", node.op)
    if meta.signatures and reach.serving.runs(node):
        return False
    if op in _SAVE_OPS and reach.loading.runs(node):
        return False
    if op in _SAVE_OPS or op in _RESTORE_OPS:
        is_savers = reach.saving.runs(node) or reach.loading.runs(node)
        return bool(meta.signatures or is_savers or _SAVER_SCOPE.search(node.name))
    is_initializer = reach.loading.runs(node) or not reach.serving.runs(node)
    return access is _Access.READ and bool(meta.assets) and is_initializer
