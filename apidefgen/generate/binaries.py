"""Reads which platform a shared library is for, and which other libraries it needs."""

import os
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

#: pyelftools' names of processors, and those in wheel tags.
_ELF_MACHINES = {
    "EM_386": "i686",
    "EM_AARCH64": "aarch64",
    "EM_PPC64": "ppc64le",
    "EM_RISCV": "riscv64",
    "EM_S390": "s390x",
    "EM_X86_64": "x86_64",
}
_MACH_O_MAGIC = (b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
#: A path that starts at the folder of the library that has it.
_FROM_OWN_FOLDER = re.compile(r"(?:\$ORIGIN|\$\{ORIGIN\}|@loader_path)(?:/+(.*))?")
#: The libraries that TensorFlow loads itself, and those that every Linux or macOS has.
_PROVIDED = re.compile(
    r"(?:.*/)?(?:libtensorflow(?:_framework|_cc)?\.|(?:lib)?_pywrap_tensorflow)"
    r"|lib(?:anl|atomic|c|dl|gcc_s|m|mvec|nsl|pthread|resolv|rt|stdc\+\+|util|z)\.so"
    r"|ld-linux|ld64\.so|/usr/lib/[^/]+\.dylib|/System/Library/"
)


class Binary(NamedTuple):
    """What the headers of a shared library say."""

    #: `linux` or `macosx`.
    system: str
    architectures: frozenset[str]
    #: The libraries that it links against, as it names them.
    needed: tuple[str, ...]
    #: Where the loader looks for them.
    search_paths: tuple[str, ...]
    #: Whether the loader also looks there for the libraries that those need.
    passes_on_search_paths: bool
    #: The oldest macOS that it runs on.
    minimum_version: tuple[int, int] = (0, 0)


class Dependency(NamedTuple):
    """A library that another one needs, and that neither TensorFlow nor the system provides."""

    name: str
    needed_by: Path
    #: None unless the loader finds it by a path relative to a library.
    file: Path | None = None
    #: The folders that must keep their relative positions for that path to work.
    folders: tuple[Path, ...] = ()

    def is_within(self, folder: Path) -> bool:
        """Return whether the loader would still find it in a copy of this folder."""
        return self.file is not None and all(each.is_relative_to(folder) for each in self.folders)


def read_binary(path: Path) -> Binary | None:
    """Read an ELF or Mach-O file. Return None for any other file, such as a Windows DLL."""
    with path.open("rb") as file:
        magic = file.read(4)
    if magic == b"\x7fELF":
        return _read_elf(path)
    return _read_mach_o(path) if magic in _MACH_O_MAGIC else None


def is_python_extension(path: Path) -> bool:
    """Return whether a file has the function by which Python imports an extension module."""
    return path.is_file() and re.search(rb"\0_?PyInit_\w+\0", path.read_bytes()) is not None


def dependencies_of(library: Path) -> list[Dependency]:
    """Return what a library needs, directly or through the dependencies that are found."""
    found = []
    start = library.parent.resolve() / library.name
    pending: list[tuple[Path, list[tuple[Path, str]]]] = [(start, [])]
    visited = {start}
    for path, inherited in pending:
        if (binary := read_binary(path)) is None:
            continue
        own = [
            (path.parent, match[1] or "")
            for match in map(_FROM_OWN_FOLDER.fullmatch, binary.search_paths)
            if match
        ]
        searched = own + inherited if binary.passes_on_search_paths else own
        for name in binary.needed:
            if _PROVIDED.match(name):
                continue
            dependency = next(_candidates(name, path, searched), Dependency(name, path))
            found.append(dependency)
            if dependency.file and dependency.file not in visited:
                visited.add(dependency.file)
                passed_on = searched if binary.passes_on_search_paths else inherited
                pending.append((dependency.file, passed_on))
    return found


def _candidates(
    name: str, needed_by: Path, searched: list[tuple[Path, str]]
) -> Iterator[Dependency]:
    """Yield the files that the loader would accept for a name, in its order."""
    if match := _FROM_OWN_FOLDER.fullmatch(name):
        paths = [(needed_by.parent, match[1] or "")]
    elif name.startswith("@rpath/") or "/" not in name:
        file_name = name.removeprefix("@rpath/")
        paths = [(origin, os.path.join(folder, file_name)) for origin, folder in searched]
    else:
        paths = []
    for origin, relative in paths:
        file = Path(os.path.normpath(origin / relative))
        if file.is_file():
            # A path like `../lib/a.so` needs the parent folder, even if it leads back.
            ups = Path(os.path.normpath(relative)).parts.count("..")
            top = Path(os.path.normpath(origin.joinpath(*[".."] * ups)))
            yield Dependency(name, needed_by, file, (origin, top, file.parent))


def _read_elf(path: Path) -> Binary | None:
    from elftools.common.exceptions import ELFError
    from elftools.elf.dynamic import DynamicSegment
    from elftools.elf.elffile import ELFFile

    try:
        with path.open("rb") as file:
            elf = ELFFile(file)
            segments = [each for each in elf.iter_segments() if isinstance(each, DynamicSegment)]
            tags = [vars(tag) for segment in segments for tag in segment.iter_tags()]
    except ELFError:
        return None
    needed, runpath, rpath = (
        [tag[kind] for tag in tags if kind in tag] for kind in ("needed", "runpath", "rpath")
    )
    machine = _ELF_MACHINES.get(elf.header["e_machine"])
    return Binary(
        system="linux",
        architectures=frozenset([machine] if machine else []),
        needed=tuple(needed),
        search_paths=tuple(each for paths in runpath or rpath for each in paths.split(":")),
        passes_on_search_paths=not runpath,
    )


def _read_mach_o(path: Path) -> Binary | None:
    from macholib import mach_o
    from macholib.MachO import MachO

    try:
        headers = MachO(str(path), allow_unknown_load_commands=True).headers
    except (ValueError, OSError, struct.error):
        return None
    architectures, needed, search_paths, versions = set(), [], [], [0]
    for header in headers:
        architecture = mach_o.CPU_TYPE_NAMES.get(header.header.cputype, "").lower()
        architectures.add(architecture)
        needed += [name for _, kind, name in header.walkRelocatables() if kind != "load_weak_dylib"]
        for command, fields, data in header.commands:
            if command.cmd == mach_o.LC_RPATH:
                search_paths.append(os.fsdecode(data.rstrip(b"\0")))
            elif command.cmd == mach_o.LC_VERSION_MIN_MACOSX:
                versions.append(fields.version)
            elif command.cmd == mach_o.LC_BUILD_VERSION:
                versions.append(fields.minos)
    version = max(versions)
    return Binary(
        system="macosx",
        architectures=frozenset(architectures & {"arm64", "x86_64"}),
        needed=tuple(dict.fromkeys(needed)),
        search_paths=tuple(search_paths),
        passes_on_search_paths=True,
        minimum_version=(version >> 16, version >> 8 & 0xFF),
    )
