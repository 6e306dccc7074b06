"""The input files of a run, each with its syntax tree, its definitions and its findings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

from apidefgen import rules
from apidefgen.diagnostics import Diagnostic, Diagnostics, quoted
from apidefgen.model import ApiDef, Item, OpDef
from apidefgen.source import Location, Source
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
class Registration:
    """One `REGISTER_OP` in C++. It has an op, or errors, or it is unreadable."""

    #: Empty if even that could not be read.
    name: str
    location: Location
    op: OpDef | None = None
    diagnostics: tuple[Diagnostic, ...] = ()
    #: Set if it is unreadable. It differs between two versions if their ops may differ.
    fingerprint: object = None
    #: The OpDef's bool fields that are set. The model has only `is_stateful` of them.
    flags: frozenset[str] = frozenset()
    #: For each attr that uses a set such as `numbertype`, what it allows in each release.
    dtypes_by_release: Mapping[str, set[frozenset[Item]]] = field(default_factory=dict)
    #: The conditions of the `#if`s that decide whether it is compiled, or how.
    conditions: frozenset[str] = frozenset()
    #: The functions, constants and macros that it uses, and that its file and headers lack.
    external_names: frozenset[str] = frozenset()
    #: If it is unreadable, the names and literals in all the code that it depends on.
    words: frozenset[str] = frozenset()

    @classmethod
    def unreadable(
        cls,
        name: str,
        location: Location,
        cause: Location,
        reason: str,
        fingerprint: object,
        other_location: Location | None = None,
    ) -> "Registration":
        """Return a registration that only a compiler could read, because of the code at `cause`."""
        what = f"the registration of {quoted(name)}" if name else "this registration"
        findings = Diagnostics()
        findings.report(
            rules.UNREADABLE_REGISTRATION,
            cause,
            f"cannot read {what}: {reason}",
            op=name or None,
            suggestion="write it with constant strings, or list an OpList that has it under 'ops'",
            other_location=other_location,
        )
        return cls(name, location, diagnostics=tuple(findings), fingerprint=fingerprint)

    @property
    def is_unreadable(self) -> bool:
        return self.fingerprint is not None

    @property
    def meaning(self) -> object:
        """Return a value that is equal for two registrations that certainly define the same."""
        if self.op:
            return self.op, list(self.op.attrs)
        return self.fingerprint or [found.message for found in self.diagnostics]


@dataclass(frozen=True, eq=False)
class TranslationUnit:
    """A C++ file that registers ops, with its headers."""

    path: str
    #: Of the file and of each header, by path.
    contents: dict[str, bytes]
    #: The TensorFlow release whose sets of dtypes it was read with.
    release: tuple[int, int]
    registrations: tuple[Registration, ...]


@dataclass(frozen=True, eq=False)
class OpRegistry:
    """The ops of all the OpLists and C++ files. The C++ decides the ops that it defines."""

    files: dict[str, OpListFile]
    units: tuple[TranslationUnit, ...]
    #: Those of all the units, with only one for each name.
    registrations: tuple[Registration, ...]
    #: By name, in name order.
    ops: dict[str, OpDef]
    #: The ops that have errors or cannot be read, with nothing but their names.
    invalid_ops: dict[str, OpDef]
    diagnostics: tuple[Diagnostic, ...]
    #: False when a file could not be read completely, so that ops may be missing.
    is_complete: bool

    @cached_property
    def listed_ops(self) -> dict[str, OpDef]:
        """Return the ops as the OpLists have them, whatever the C++ says."""
        return {op.name: op for file in reversed(self.files.values()) for op in file.ops}

    @cached_property
    def registered(self) -> dict[str, Registration]:
        """Return the registrations whose names are known, by name."""
        return {each.name: each for each in self.registrations if each.name}

    @cached_property
    def source_paths(self) -> frozenset[str]:
        """Return the paths of the C++ files that register ops, and of their headers."""
        return frozenset(path for unit in self.units for path in unit.contents)


def name_only(name: str, location: Location) -> OpDef:
    """Return the OpDef that stands for an op whose definition is invalid or unknown."""
    return OpDef(name, (), (), {}, "", "", None, False, location)


@dataclass(frozen=True, eq=False)
class Inputs:
    """The parsed ops, layers and kernel list of a project."""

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
