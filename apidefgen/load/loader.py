"""Loads all the inputs of a run."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics, quoted
from apidefgen.errors import RunError
from apidefgen.load.api_defs import read_layer_file, to_api_defs
from apidefgen.load.files import Disk, Files, layer_files
from apidefgen.load.op_lists import read_op_list
from apidefgen.model import ApiDef, Inputs, Layer, OpDef
from apidefgen.source import Place, Source

_T = TypeVar("_T")
_LayerFile = tuple[Source, list[ApiDef]] | None


class Loader:
    """Reads a file only once, so that the second side of a review costs what differs."""

    def __init__(self) -> None:
        self._done: dict[tuple[object, ...], tuple[Any, Diagnostics]] = {}

    def load(
        self,
        op_lists: Sequence[Path],
        layers: Sequence[Path],
        diagnostics: Diagnostics,
        files: Files | None = None,
        extracted: Mapping[str, bytes] | None = None,
        missing_ok: bool = False,
    ) -> Inputs:
        """`extracted` holds further OpLists that are in no file, by the name to show for them."""
        files = files or Disk()
        layer_paths = [layer_files(layer, files) for layer in layers]
        op_paths = [str(path) for path in op_lists]
        paths = op_paths + [path for group in layer_paths for path in group]
        contents = dict(zip(paths, files.read(paths), strict=True))
        missing = [path for path, content in contents.items() if content is None]
        if missing and not missing_ok:
            raise RunError(f"no such file or folder: {', '.join(missing)}")

        def present(paths: list[str]) -> Iterator[tuple[str, bytes]]:
            return ((path, content) for path in paths if (content := contents[path]) is not None)

        errors_before = len(diagnostics.errors())
        ops = self._load_ops([*present(op_paths), *(extracted or {}).items()], diagnostics)
        has_all_ops = len(diagnostics.errors()) == errors_before
        loaded = []
        for index, (layer, group) in enumerate(zip(layers, layer_paths, strict=True)):
            if not group:
                report_empty_layer(layer, diagnostics)
            loaded.append(self._load_layer(layer, index, present(group), diagnostics))
        return Inputs(ops, tuple(loaded), has_all_ops, tuple(missing))

    def _load_ops(
        self, contents: list[tuple[str, bytes]], diagnostics: Diagnostics
    ) -> dict[str, OpDef]:
        ops: dict[str, OpDef] = {}
        for path, content in contents:
            for op in self._once(read_op_list, (path, content), diagnostics):
                first = ops.setdefault(op.name, op)
                if first is not op and first != op:
                    message = f"op {quoted(op.name)} is defined twice, in different ways"
                    diagnostics.report(
                        rules.INVALID_OP, op.place, message, op=op.name, other_place=first.place
                    )
        return dict(sorted(ops.items()))

    def _load_layer(
        self,
        path: Path,
        index: int,
        contents: Iterator[tuple[str, bytes]],
        diagnostics: Diagnostics,
    ) -> Layer:
        read = (self._once(_read_api_defs, (*file, index), diagnostics) for file in contents)
        files = [file for file in read if file]
        return Layer(
            name=os.path.basename(os.path.abspath(path)),
            path=str(path),
            sources=tuple(source for source, _ in files),
            api_defs=tuple(api_def for _, api_defs in files for api_def in api_defs),
        )

    def _once(
        self, read: Callable[..., _T], arguments: tuple[object, ...], diagnostics: Diagnostics
    ) -> _T:
        if arguments not in self._done:
            found = Diagnostics()
            self._done[arguments] = read(*arguments, found), found
        result: _T
        result, found = self._done[arguments]
        diagnostics += found
        return result


def _read_api_defs(path: str, content: bytes, layer: int, diagnostics: Diagnostics) -> _LayerFile:
    file = read_layer_file(path, content, diagnostics)
    return file and (file[0], list(to_api_defs(*file, layer, diagnostics)))


def report_empty_layer(layer: Path, diagnostics: Diagnostics) -> None:
    diagnostics.report(
        rules.EMPTY_INPUT,
        Place(Source(str(layer))),
        "this layer folder has no .pbtxt files",
        subject=layer.name,
        suggestion="name the folder that holds the files itself; subfolders are not searched",
    )
