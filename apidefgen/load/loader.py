"""Loads the inputs of a run, and reuses the parsed files that have not changed."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics, quoted
from apidefgen.load.api_defs import read_layer_file
from apidefgen.load.files import Files, layer_files
from apidefgen.load.inputs import Inputs, KernelListFile, Layer, LayerFile, OpListFile, OpRegistry
from apidefgen.load.op_lists import read_op_list
from apidefgen.model import OpDef
from apidefgen.parallel import run_together
from apidefgen.source import Location, Source

#: From this size on, it pays to parse the OpLists in another process while this one reads layers.
_LARGE_OP_LIST_BYTES = 200_000


def load_inputs(
    op_lists: Sequence[Path],
    layers: Sequence[Path],
    files: Files,
    *,
    kernels: Path | None = None,
    extracted: Mapping[str, bytes] | None = None,
    previous: Inputs | None = None,
) -> Inputs:
    """Read and parse the OpLists, layers and kernel list. Missing paths are listed, not raised.

    `extracted` holds more OpLists that are not in files, by the name to show for each. Files that
    have not changed are taken from `previous`.
    """
    op_paths = [str(path) for path in op_lists]
    op_contents = {**dict(zip(op_paths, files.read(op_paths), strict=True)), **(extracted or {})}
    existing = {path: content for path, content in op_contents.items() if content is not None}
    missing = [path for path in op_paths if path not in existing]

    def load_layers() -> tuple[Layer, ...]:
        known = previous.layers if previous else ()
        return tuple(
            _load_layer(layer, position, files, known[position : position + 1], missing)
            for position, layer in enumerate(layers)
        )

    load_registry = partial(_load_registry, existing, previous)
    if layers and not previous and sum(map(len, existing.values())) > _LARGE_OP_LIST_BYTES:
        loaded, registry = run_together(load_layers, load_registry)
    else:
        loaded, registry = load_layers(), load_registry()
    kernel_file = None
    if kernels:
        (content,) = files.read([str(kernels)])
        if content is None:
            missing.append(str(kernels))
        else:
            kernel_file = _kernel_file(str(kernels), content, previous)
    return Inputs(registry, loaded, tuple(dict.fromkeys(missing)), kernel_file)


def _load_layer(
    layer: Path, position: int, files: Files, previous: Sequence[Layer], missing: list[str]
) -> Layer:
    """Read one layer, reusing unchanged files of `previous`. Add absent paths to `missing`."""
    known = previous[0].files if previous else {}
    paths, parsed = layer_files(layer, files), {}
    for path, content in zip(paths, files.read(paths), strict=True):
        if content is None:
            missing.append(path)
        else:
            parsed[path] = _layer_file(path, content, position, known.get(path))
    diagnostics = Diagnostics()
    if not paths:
        report_empty_layer(layer, diagnostics)
    return Layer(os.path.basename(os.path.abspath(layer)), str(layer), parsed, tuple(diagnostics))


def with_edited_file(inputs: Inputs, edited: Path, files: Files) -> Inputs | None:
    """Return the inputs with one layer file read again, without looking at any other file.

    Return None if the path is not a known layer file, or is gone. All inputs must then be loaded
    again.
    """
    layers, real_folder = list(inputs.layers), os.path.realpath(edited.parent)
    for position, layer in enumerate(inputs.layers):
        is_one_file = layer.path in layer.files
        path = layer.path if is_one_file else os.path.join(layer.path, edited.name)
        folder, name = os.path.split(path)
        if path in layer.files and (os.path.realpath(folder), name) == (real_folder, edited.name):
            (content,) = files.read([path])
            if content is None:
                return None
            file = _layer_file(path, content, position, layer.files[path])
            layers[position] = replace(layer, files={**layer.files, path: file})
    return None if tuple(layers) == inputs.layers else replace(inputs, layers=tuple(layers))


def _layer_file(path: str, content: bytes, position: int, known: LayerFile | None) -> LayerFile:
    """Parse a layer file, or return `known` if the content is the same."""
    return known if known and known.content == content else read_layer_file(path, content, position)


def _kernel_file(path: str, content: bytes, previous: Inputs | None) -> KernelListFile:
    """Parse a KernelList file, or reuse that of `previous` if it is the same."""
    from apidefgen.load.kernels import read_kernel_list  # Most runs have no kernels.

    known = previous.kernel_file if previous else None
    if known and (known.source.path, known.content) == (path, content):
        return known
    return read_kernel_list(path, content)


def _load_registry(contents: dict[str, bytes], previous: Inputs | None) -> OpRegistry:
    """Parse OpLists into a registry, reusing the unchanged files of `previous`."""
    known = previous.registry.files if previous else {}
    op_lists = [
        known[path]
        if path in known and known[path].content == content
        else read_op_list(path, content)
        for path, content in contents.items()
    ]
    if previous and op_lists == list(known.values()):
        return previous.registry
    return _registry_of(op_lists)


def _registry_of(op_lists: list[OpListFile]) -> OpRegistry:
    """Combine the ops of several OpLists, and report those with conflicting definitions."""
    diagnostics = Diagnostics(found for file in op_lists for found in file.diagnostics)
    ops: dict[str, OpDef] = {}
    for op in (op for file in op_lists for op in file.ops):
        first = ops.setdefault(op.name, op)
        if first is not op and first != op:
            message = f"op {quoted(op.name)} is defined twice, in different ways"
            diagnostics.report(
                rules.INVALID_OP, op.location, message, op=op.name, other_location=first.location
            )
    return OpRegistry(
        files={file.source.path: file for file in op_lists},
        ops=dict(sorted(ops.items())),
        invalid_ops={
            op.name: op for file in op_lists for op in file.invalid_ops if op.name not in ops
        },
        diagnostics=tuple(diagnostics),
        is_complete=all(error.op for error in diagnostics.errors()),
    )


def report_empty_layer(layer: Path, diagnostics: Diagnostics) -> None:
    diagnostics.report(
        rules.EMPTY_INPUT,
        Location(Source(str(layer))),
        "this layer folder has no .pbtxt files",
        subject=layer.name,
        suggestion="name the folder that holds the files itself; subfolders are not searched",
    )
