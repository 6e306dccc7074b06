"""The input files of a run, each with its syntax tree, its definitions and its findings."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

from apidefgen.diagnostics import Diagnostic, Diagnostics
from apidefgen.model import ApiDef, OpDef
from apidefgen.source import Source
from apidefgen.syntax.reader import read_document
from apidefgen.syntax.tree import Document

if TYPE_CHECKING:
    from apidefgen.model.kernels import KernelList


@dataclass(frozen=True, eq=False)
class _File:
    """A parsed input file, and the findings from parsing it."""

    source: Source
    content: bytes
    diagnostics: tuple[Diagnostic, ...]


@dataclass(frozen=True, eq=False)
class OpListFile(_File):
    """A parsed OpList file."""

    ops: tuple[OpDef, ...]
    #: The ops that have errors, with nothing but their names.
    invalid_ops: tuple[OpDef, ...]

    @cached_property
    def document(self) -> Document | None:
        """Parse the text again, and return its syntax tree. None for a binary or unreadable file.

        The tree is large and few commands need it, so it is not kept from the first parse.
        """
        if self.source.text is None:
            return None
        return read_document(self.source, "OpList", Diagnostics(), is_generated=True)


@dataclass(frozen=True, eq=False)
class KernelListFile(_File):
    """A parsed KernelList file."""

    #: None for a binary file, and for one that could not be decoded.
    document: Document | None
    #: None if the file has errors.
    kernel_list: "KernelList | None"


@dataclass(frozen=True, eq=False)
class LayerFile(_File):
    """A parsed file of ApiDefs."""

    #: None if the file could not be decoded.
    document: Document | None
    api_defs: tuple[ApiDef, ...]


InputFile: TypeAlias = OpListFile | KernelListFile | LayerFile


@dataclass(frozen=True, eq=False)
class Layer:
    """A file or folder of ApiDefs."""

    #: The last part of its path, such as `python_api`.
    name: str
    path: str
    #: By path, in the order in which they apply.
    files: dict[str, LayerFile]
    #: The findings about the layer as a whole.
    own_diagnostics: tuple[Diagnostic, ...] = ()

    @cached_property
    def api_defs(self) -> list[ApiDef]:
        return [api_def for file in self.files.values() for api_def in file.api_defs]

    @cached_property
    def diagnostics(self) -> list[Diagnostic]:
        in_files = (found for file in self.files.values() for found in file.diagnostics)
        return [*self.own_diagnostics, *in_files]


@dataclass(frozen=True, eq=False)
class OpRegistry:
    """The ops of all the OpLists."""

    files: dict[str, OpListFile]
    #: By name, in name order.
    ops: dict[str, OpDef]
    invalid_ops: dict[str, OpDef]
    diagnostics: tuple[Diagnostic, ...]
    #: False when an OpList could not be read completely, so that ops may be missing.
    is_complete: bool


@dataclass(frozen=True, eq=False)
class Inputs:
    """The parsed OpLists, layers and kernel list of a project."""

    registry: OpRegistry
    layers: tuple[Layer, ...]
    #: The paths that do not exist.
    missing: tuple[str, ...] = ()
    kernel_file: KernelListFile | None = None

    @property
    def kernel_list(self) -> "KernelList | None":
        return self.kernel_file.kernel_list if self.kernel_file else None

    @property
    def ops(self) -> dict[str, OpDef]:
        return self.registry.ops

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """Return the findings from reading all the files."""
        in_layers = (found for layer in self.layers for found in layer.diagnostics)
        in_kernels = self.kernel_file.diagnostics if self.kernel_file else ()
        return [*self.registry.diagnostics, *in_layers, *in_kernels]
