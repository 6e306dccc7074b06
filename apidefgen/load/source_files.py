"""Finds the C++ files that `op_sources` names with files, folders and globs."""

import os
import re
from collections.abc import Callable, Collection
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path

from apidefgen.errors import RunError
from apidefgen.load.files import Files, files_under, ignored_by_git

SHIM, C_API = "REGISTER_TF_OP_SHIM", "TF_NewOpDefinitionBuilder"
RESOURCE_HANDLE = "REGISTER_RESOURCE_HANDLE_OP"
#: The macros and functions with which the definition of an op starts.
REGISTERING_WORDS = frozenset(("REGISTER_OP", "REGISTER_SYSTEM_OP", RESOURCE_HANDLE, SHIM, C_API))

HEADER_SUFFIXES = ".h", ".hh", ".hpp", ".hxx", ".cuh", ".inc", ".inl", ".ipp", ".tcc", ".def"
CPP_SUFFIXES = ".cc", ".cpp", ".cxx", ".c++", ".cu", ".mm", *HEADER_SUFFIXES
#: These define the registration macros, and hundreds of other things that no registration uses.
TENSORFLOW_HEADER = re.compile(
    r"(?:third_party/)?(?:tensorflow/(?:core/(?:framework|lib|platform)|lite/kernels/shim)/"
    r"|tensorflow/c/ops\.h|tsl/|xla/|absl/)"
)

_REGISTRATION = re.compile(rf"(?:{'|'.join(sorted(REGISTERING_WORDS))})\b".encode())
_MACRO = re.compile(rb"#[ \t]*define(?:\\\r?\n|.)*")
_TEST = re.compile(r"(?:^|/)(?:tests?/|testdata/|test_[^/]*$)|_(?:unit)?tests?\.[^/]*$")
_GLOB_MARK = re.compile(r"[*?\[]")


def is_cpp(name: str) -> bool:
    """Return whether a file's name is that of C++ source or a header."""
    return name.endswith(CPP_SUFFIXES)


def is_op_source(name: str) -> bool:
    """Return whether a file in a folder is C++, and not a test or an installed file.

    `name` is relative to that folder.
    """
    return is_cpp(name) and not _TEST.search(name) and "site-packages/" not in name


def mentions_registration(content: bytes) -> bool:
    """Return whether a file has a word such as `REGISTER_OP`, if only in a comment."""
    content = content.replace(b"\0", b"")  # So that UTF-16 gets an error, and is not skipped.
    is_likely = b"REGISTER_" in content or C_API.encode() in content
    return is_likely and _REGISTRATION.search(content) is not None


def registering_files(search: Callable[[Collection[str]], list[str]], files: Files) -> list[str]:
    """Return the files that may register ops, if only through a header's macro.

    `search` returns the files that have any of some words.
    """
    found = dict.fromkeys(search(REGISTERING_WORDS))
    headers = [path for path in found if path.endswith(HEADER_SUFFIXES)]
    pending = [
        path
        for path, content in zip(headers, files.read(headers), strict=True)
        if _needs_includer(path, content or b"")
    ]
    seen = set(pending)
    while pending:
        includers = search({os.path.basename(path) for path in pending})
        found |= dict.fromkeys(includers)
        pending = [
            each for each in includers if each.endswith(HEADER_SUFFIXES) and each not in seen
        ]
        seen.update(pending)
    return list(found)


def _needs_includer(header: str, content: bytes) -> bool:
    """Return whether a header's registrations get their meaning from the files that include it."""
    parts = Path(header).parts
    if any(TENSORFLOW_HEADER.match("/".join(parts[start:])) for start in range(len(parts))):
        return False
    if header.endswith((".h", ".hh", ".hpp")):
        content = b"\n".join(_MACRO.findall(content))
    return mentions_registration(content)


def source_root(entry: Path) -> Path:
    """Return the file or folder that an entry names, or the folder in which its glob starts."""
    # The folders that exist are not patterns, even if their names have brackets.
    existing = next((each for each in (entry, *entry.parents) if each.exists()), Path())
    rest = entry.parts[len(existing.parts) :]
    return existing.joinpath(*takewhile(lambda part: not _GLOB_MARK.search(part), rest))


def source_files(entry: Path, files: Files) -> list[str] | None:
    """Return the paths of an entry's C++ files, or None if it names nothing that exists."""
    root = source_root(entry)
    pattern = entry.parts[len(root.parts) :]
    names = project_files(root, files)
    if names is None:
        is_file = not pattern and not root.is_dir() and files.read([str(root)]) != [None]
        return [os.path.normpath(root)] if is_file else None
    wanted = [name for name in names if is_op_source(name) and _matches(name.split("/"), pattern)]
    if pattern and not wanted:
        return None
    return [os.path.normpath(root / name) for name in wanted]


def project_files(folder: Path, files: Files) -> list[str] | None:
    """Return the relative paths of the files below a folder that its repository could hold.

    That leaves out what git ignores, other repositories, virtual environments, and linked folders
    such as `bazel-out`.
    """
    try:
        is_ignored = ignored_by_git(folder, files)
    except RunError:  # As in a container without git. A stale copy of an op is then reported.
        is_ignored = frozenset[str]().__contains__

    def is_foreign(inner: Path) -> bool:
        name = inner.relative_to(folder).as_posix()
        is_separate = any((inner / mark).exists() for mark in (".git", "pyvenv.cfg"))
        return is_ignored(name) or inner.is_symlink() or is_separate

    names = files_under(folder, files, is_foreign)
    return names and [name for name in names if not is_ignored(name)]


def _matches(parts: list[str], pattern: tuple[str, ...]) -> bool:
    """Return whether a glob matches a file, or one of the folders that contain it."""
    if not pattern or not parts:
        return not pattern
    if pattern[0] == "**":
        return any(_matches(parts[skipped:], pattern[1:]) for skipped in range(len(parts)))
    return fnmatchcase(parts[0], pattern[0]) and _matches(parts[1:], pattern[1:])
