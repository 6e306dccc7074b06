"""Loads the inputs of a run, and reuses the parsed files that have not changed."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics
from apidefgen.load.api_defs import read_layer_file
from apidefgen.load.files import Files, layer_files
from apidefgen.load.inputs import Inputs, KernelListFile, Layer, LayerFile
from apidefgen.load.registry import OpInputs, load_registry
from apidefgen.parallel import run_together
from apidefgen.source import Location, Source


def load_inputs(
    op_inputs: OpInputs,
    layers: Sequence[Path],
    files: Files,
    *,
    kernels: Path | None = None,
    previous: Inputs | None = None,
) -> Inputs:
    """Parse the ops, and read and parse the layers and kernel list.

    Missing paths are listed, not raised. Files that have not changed are taken from `previous`.
    """
    missing = [*op_inputs.missing]

    def load_layers() -> tuple[Layer, ...]:
        known = previous.layers if previous else ()
        return tuple(
            _load_layer(layer, position, files, known[position : position + 1], missing)
            for position, layer in enumerate(layers)
        )

    load_ops = partial(load_registry, op_inputs, files, previous.registry if previous else None)
    if layers and not previous and op_inputs.is_large:
        loaded, registry = run_together(load_layers, load_ops)
    else:
        loaded, registry = load_layers(), load_ops()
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


def report_empty_layer(layer: Path, diagnostics: Diagnostics) -> None:
    diagnostics.report(
        rules.EMPTY_INPUT,
        Location(Source(str(layer))),
        "this layer folder has no .pbtxt files",
        subject=layer.name,
        suggestion="name the folder that holds the files itself; subfolders are not searched",
    )
