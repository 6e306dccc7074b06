"""Reads the built-in table of TensorFlow releases, which `scripts/extract_runtimes.py` writes.

A model uses few of the table's 2,000 ops, so an op is decoded only when it is looked up. Releases
that have the same definition of an op share one OpDef object.
"""

import gzip
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from apidefgen.diagnostics import quoted
from apidefgen.errors import RunError
from apidefgen.load.op_defs import OpDefReader
from apidefgen.load.values import read_attr_value
from apidefgen.model import OpDef
from apidefgen.model.kernels import Build, Kernel, KernelList
from apidefgen.schema import new_message
from apidefgen.source import Location, Source
from apidefgen.syntax.fields import fields_of
from apidefgen.syntax.messages import from_message
from apidefgen.syntax.tree import Node
from apidefgen.usage.runtimes.runtime import Runtime

TABLE_FILE = Path(__file__).with_name("table.binpb.gz")

_VERSION = re.compile(r"v?([0-9]+\.[0-9]+)(?:\.[0-9][\w.+-]*)?")
_SOURCE = Source("<built-in runtimes>")
_Value = TypeVar("_Value")


class OpPackage(NamedTuple):
    """A published package of op libraries."""

    #: The name to install, such as `tensorflow-text`.
    name: str
    #: The name to import, such as `tensorflow_text`.
    module: str


@cache
def releases() -> Mapping[str, Runtime]:
    """Return the built-in runtimes by their names, such as `2.8`, oldest first."""
    return {each.name: _runtime(index, each) for index, each in enumerate(read_table().release)}


def newest_release() -> Runtime:
    return list(releases().values())[-1]


def minor_release(version: str) -> str | None:
    """Return `2.8` for a version such as `2.8.4` or `2.8.0-rc1`, and None for other text."""
    found = _VERSION.fullmatch(version)
    return found[1] if found else None


def find_release(version: str) -> Runtime:
    """Return the built-in runtime for a version such as `2.8` or `2.8.4`. Raise RunError."""
    if runtime := releases().get(minor_release(version) or ""):
        return runtime
    oldest, *_, newest = releases()
    raise RunError(
        f"there is no built-in runtime {quoted(version)}",
        f"choose a release from {oldest} to {newest}, "
        "or give the OpList that 'apidefgen extract --installed' writes for yours",
    )


def releases_after(runtime: Runtime) -> list[Runtime]:
    """Return the built-in releases that are newer than a runtime, oldest first."""
    known = list(releases().values())
    if same := releases().get(minor_release(runtime.version) or ""):
        return known[known.index(same) + 1 :]
    return [each for each in known if each.graph_version > runtime.graph_version]


def tensorflow_ops() -> Collection[str]:
    """Return the names of the ops that any built-in release has."""
    return _ops_by_name().keys()


def is_tensorflow_op(name: str) -> bool:
    """Return whether any built-in release has the op."""
    return name in _ops_by_name()


def releases_with(op: str) -> list[Runtime]:
    """Return the built-in releases that have the op, oldest first."""
    return [runtime for runtime in releases().values() if op in runtime.ops]


def package_of(op: str) -> OpPackage | None:
    """Return a published package that provides the op, or None if none is known."""
    packages = _packages_by_op()
    return packages.get(op) or packages.get(_prefix(op))


@cache
def read_table() -> Any:
    """Return the `RuntimeTable` message."""
    return new_message("RuntimeTable").FromString(gzip.decompress(TABLE_FILE.read_bytes()))


@cache
def _ops_by_name() -> dict[str, Any]:
    return {op.name: op for op in read_table().op}


@cache
def _packages_by_op() -> dict[str, OpPackage]:
    """Return the package of each op, and of each prefix. The first one that has it is named."""
    return {
        name: OpPackage(package.name, package.module)
        for package in reversed(read_table().package)
        for op in package.op
        for name in (op, _prefix(op))
    }


def _prefix(op: str) -> str:
    """Return `Addons>` for `Addons>Mish`. An op without a prefix is returned as it is."""
    return "".join(op.partition(">")[:2])


def _runtime(index: int, release: Any) -> Runtime:
    build = Build(f"TensorFlow {release.name} (CPU build)", ("CPU",), covers_all_devices=False)
    kernels = _ReleaseView(index, "kernels", _read_kernels)
    return Runtime(
        version=release.name,
        graph_version=release.graph_version,
        ignores_unknown_attrs=release.ignores_unknown_attrs,
        last_dtype=release.last_dtype,
        xla_call_module_version=release.xla_call_module_version,
        ops=_ReleaseView(index, "signature", _read_op_def),
        kernels=KernelList(build, kernels, names_all_its_ops=True, location=Location(_SOURCE)),
    )


class _ReleaseView(Mapping[str, _Value]):
    """The signatures or the kernels of one release by op name, decoded when they are used."""

    def __init__(self, release: int, field: str, decode: Callable[[bytes], _Value]) -> None:
        self._release = release
        self._field = field
        self._decode = decode

    def __getitem__(self, name: str) -> _Value:
        return self._decode(_variants(name, self._field)[self._release])

    def __contains__(self, name: object) -> bool:
        return name in _ops_by_name() and self._release in _variants(name, self._field)

    def __iter__(self) -> Iterator[str]:
        return (name for name in _ops_by_name() if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


@cache
def _variants(op: str, field: str) -> dict[int, bytes]:
    """Return an op's serialized signature or kernels in each release. Raise KeyError."""
    variants = getattr(_ops_by_name()[op], field)
    return {release: each.content for each in variants for release in each.releases}


@cache
def _read_op_def(serialized: bytes) -> OpDef:
    block = from_message(new_message("OpDef").FromString(serialized), fields_of("OpDef"))
    op, _ = OpDefReader(_SOURCE).read(Node("op", block, 0, 0, 0))  # TensorFlow has validated it.
    return op


@cache
def _read_kernels(serialized: bytes) -> tuple[Kernel, ...]:
    def constraints(kernel: Any) -> Iterator[tuple[str, Any]]:
        for each in kernel.constraint:
            allowed = from_message(each.allowed_values, fields_of("AttrValue"))
            yield each.name, read_attr_value(allowed).items

    kernels = new_message("KernelList").FromString(serialized).kernel
    return tuple(Kernel("CPU", dict(constraints(each)), Location(_SOURCE)) for each in kernels)
