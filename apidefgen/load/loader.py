"""Loads the inputs of a run, and reuses the parsed files that have not changed."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics, quoted
from apidefgen.load.api_defs import read_layer_file
from apidefgen.load.files import Files, layer_files
from apidefgen.load.inputs import Inputs, KernelListFile, Layer, LayerFile, OpListFile, OpRegistry
from apidefgen.load.op_lists import read_op_list
from apidefgen.model import OpDef
from apidefgen.source import Location, Source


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
    layer_paths = [layer_files(layer, files) for layer in layers]
    paths = op_paths + [path for group in layer_paths for path in group]
    paths += [str(kernels)] if kernels else []
    contents = dict(zip(paths, files.read(paths), strict=True))

    def existing(paths: list[str]) -> dict[str, bytes]:
        return {path: content for path in paths if (content := contents[path]) is not None}

    registry = _load_registry({**existing(op_paths), **(extracted or {})}, previous)
    loaded = []
    for position, (layer, group) in enumerate(zip(layers, layer_paths, strict=True)):
        known = previous.layers[position].files if previous and previous.layers[position:] else {}
        read = {
            path: _layer_file(path, content, position, known.get(path))
            for path, content in existing(group).items()
        }
        diagnostics = Diagnostics()
        if not group:
            report_empty_layer(layer, diagnostics)
        name = os.path.basename(os.path.abspath(layer))
        loaded.append(Layer(name, str(layer), read, tuple(diagnostics)))
    missing = tuple(path for path, content in contents.items() if content is None)
    kernel_file = None
    if kernels and (content := contents[str(kernels)]) is not None:
        kernel_file = _kernel_file(str(kernels), content, previous)
    return Inputs(registry, tuple(loaded), missing, kernel_file)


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
