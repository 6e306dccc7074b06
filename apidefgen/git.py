"""Reads a git repository without changing it."""

import io
import os
import re
import subprocess
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from apidefgen.diagnostics import quoted
from apidefgen.errors import RunError

_SHALLOW_HINT = (
    "this clone is shallow: run 'git fetch --unshallow', or check out with fetch-depth: 0"
)
_REVISION_SUFFIX = re.compile(r"[~^]|@\{")
#: The refs that a short name can mean, as `git help revisions` lists them.
_REF_PATTERNS = (
    "refs/{}",
    "refs/tags/{}",
    "refs/heads/{}",
    "refs/remotes/{}",
    "refs/remotes/{}/HEAD",
)
_LFS_POINTER = re.compile(rb"version https://git-lfs\.")


def repository_root(start: Path) -> Path:
    """Return the top of the git work tree that contains a folder, or else the folder itself."""
    start = start.resolve()
    return next((folder for folder in (start, *start.parents) if (folder / ".git").exists()), start)


def ignored_entries(folder: Path) -> set[str]:
    """Return the files and whole folders in a folder that git ignores, relative to it.

    There are none outside a work tree, or in a folder that is itself ignored: a build makes such a
    folder, and whoever names it wants its files. Raises RunError if git cannot tell.
    """
    if not (repository_root(folder) / ".git").exists():
        return set()
    try:
        return {name.removesuffix("/") for name in Repository(folder).ignored_in(folder)}
    except RunError as error:
        cause = error.message.rpartition(f"{folder.resolve()}: ")[2]
        raise RunError(f"cannot tell which files in {folder} git ignores: {cause}") from None


class TreeEntry(NamedTuple):
    """A file, symbolic link or submodule in a commit."""

    mode: str
    object_id: str

    @property
    def is_symlink(self) -> bool:
        return self.mode == "120000"

    @property
    def is_submodule(self) -> bool:
        return self.mode == "160000"


class Repository:
    """The git repository whose work tree contains a folder. Raises RunError if there is none."""

    def __init__(self, folder: Path, environment: Mapping[str, str] | None = None) -> None:
        self.root = folder
        self._environment = _own_environment() if environment is None else environment
        found = self._run("rev-parse", "--show-toplevel")
        if found.returncode:
            raise RunError(
                f"cannot review in {folder.resolve()}: {_error_text(found)}",
                "run it in a git work tree, or compare two folders with --base-dir",
            )
        self.root = Path(os.fsdecode(found.stdout.removesuffix(b"\n"))).resolve()

    def commit(self, revision: str) -> str:
        """Return the id of the commit that a revision such as `main` or `HEAD^` names."""
        found = self._run("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        if found.returncode:
            hint = _SHALLOW_HINT if self._is_shallow() else "check the spelling, or fetch it"
            raise RunError(f"git has no revision {quoted(revision)}", hint)
        return found.stdout.decode().strip()

    def merge_base(self, base: str, head: str) -> str:
        """Return the id of the latest common ancestor of two revisions."""
        self._check_is_unambiguous(base)
        self._check_is_unambiguous(head)
        found = self._run("merge-base", self.commit(base), self.commit(head))
        if found.returncode:
            hint = _SHALLOW_HINT if self._is_shallow() else "compare two checkouts with --base-dir"
            raise RunError(f"{quoted(base)} and {quoted(head)} have no commit in common", hint)
        return found.stdout.decode().strip()

    def _check_is_unambiguous(self, revision: str) -> None:
        """Raise RunError if the revision starts with a name that several refs have.

        git would take the tag, and a review against the wrong commit can pass a break.
        """
        name = _REVISION_SUFFIX.split(revision)[0]
        candidates = [pattern.format(name) for pattern in _REF_PATTERNS]
        listed = self._output("for-each-ref", "--format=%(refname)", *candidates)
        refs = [ref for ref in os.fsdecode(listed).split() if ref in candidates]
        if len(refs) > 1:
            raise RunError(
                f"{quoted(name)} is ambiguous: it can mean {' or '.join(refs)}",
                "give the full name of the one that you mean",
            )

    def origin(self) -> str:
        """Return the address of the remote `origin` as it was given, or "" if there is none."""
        return os.fsdecode(self._run("config", "--get", "remote.origin.url").stdout).strip()

    def ref_files(self, name: str) -> list[Path]:
        """Return the files, existing or not, that change when a tag or branch is made or moved."""
        stores = [*(each.format(name) for each in _REF_PATTERNS), "packed-refs"]
        folder = os.fsdecode(self._output("rev-parse", "--git-common-dir").removesuffix(b"\n"))
        return [self.root / folder / store for store in (*stores, "reftable/tables.list")]

    def tree(self, commit: str) -> dict[str, TreeEntry]:
        """Return every file of a commit, by its path from the repository's root."""
        entries = {}
        for line in os.fsdecode(self._output("ls-tree", "-r", "-z", commit)).split("\0")[:-1]:
            details, _, path = line.partition("\t")
            mode, _, object_id = details.split()
            entries[path] = TreeEntry(mode, object_id)
        return entries

    def read_files(self, object_ids: Mapping[str, str]) -> dict[str, bytes]:
        """Read the git object given for each path, and return the contents by path.

        A Git LFS pointer is replaced by the content that it points to.
        """
        if not object_ids:
            return {}
        request = "".join(f"{object_id}\n" for object_id in object_ids.values()).encode()
        reply = io.BytesIO(self._output("cat-file", "--batch", stdin=request))
        contents = {}
        for path, object_id in object_ids.items():
            size = reply.readline().split()[-1]
            if not size.isdigit():
                raise RunError(
                    f"git does not have the object {object_id}", "fetch the revision in full"
                )
            content = reply.read(int(size) + 1)[:-1]
            contents[path] = (
                self._from_lfs(path, content) if _LFS_POINTER.match(content) else content
            )
        return contents

    def _from_lfs(self, path: str, pointer: bytes) -> bytes:
        """Return the content for an LFS pointer, from git-lfs or from a matching file on disk."""
        import hashlib

        done = self._run("lfs", "smudge", "--", path, stdin=pointer)
        on_disk = Path(path).read_bytes() if done.returncode and os.path.isfile(path) else b""
        for content in (done.stdout, on_disk):
            if hashlib.sha256(content).hexdigest().encode() in pointer:
                return content
        raise RunError(
            f"{path} is in Git LFS, which does not have that version: install git-lfs, "
            "and run 'git lfs fetch' for that revision"
        )

    def with_filters(self, paths: Collection[str]) -> set[str]:
        """Return the paths that have a git filter other than LFS. Paths are from the root."""
        if not paths:
            return set()
        request = os.fsencode("".join(f"{path}\0" for path in paths))
        reply = self._output("check-attr", "-z", "--stdin", "filter", stdin=request)
        fields = os.fsdecode(reply).split("\0")
        filters = zip(fields[:-1:3], fields[2::3], strict=True)
        return {path for path, name in filters if name not in ("unspecified", "unset", "lfs")}

    def read_through_filter(self, path: str, object_id: str) -> bytes:
        """Return an object as a checkout would write it at the path, for example decrypted."""
        return self._output("cat-file", "--filters", f"--path={path}", object_id)

    def moves(self, base: str, head: str | None) -> dict[Path, Path]:
        """Map each renamed file's new path to its path in `base`. No `head` means the work tree."""
        try:
            fields = self._differences(base, head, "--find-renames", "--diff-filter=R")
        except RunError:  # A partial clone may lack a file's content. Unedited moves need none.
            fields = self._differences(base, head, "--find-renames=100%", "--diff-filter=R")
        pairs = zip(fields[1::3], fields[2::3], strict=True)
        return {self.root / new: self.root / old for old, new in pairs}

    def deletions(self, base: str, head: str | None) -> list[Path]:
        """Return the paths of `base` that are gone in `head` or, without it, in the work tree."""
        fields = self._differences(base, head, "--no-renames", "--diff-filter=D")
        return [self.root / path for path in fields[1::2]]

    def changed_files(self, base: str, head: str | None, suffixes: Collection[str]) -> list[str]:
        """Return the files with these suffixes that `head`, or else the work tree, has changed.

        Paths are from the root. New files count, unless git ignores them.
        """
        patterns = [f"*{suffix}" for suffix in suffixes]
        command, *commits = ("diff-tree", base, head) if head else ("diff-index", base)
        listed = self._output(command, "-r", "-z", "--name-only", *commits, "--", *patterns)
        if not head:
            listed += self._output("ls-files", "-z", "--others", "--exclude-standard", *patterns)
        return os.fsdecode(listed).split("\0")[:-1]

    def files_with(
        self, words: Collection[str], commit: str | None, suffixes: Collection[str]
    ) -> list[str]:
        """Return the files with these suffixes that have a word, in a commit or the work tree."""
        flags = "-z", "--files-with-matches", "--fixed-strings", "--no-color"
        where = [*filter(None, [commit]), "--", *(f"*{suffix}" for suffix in suffixes)]
        done = self._run("grep", *flags, *(f"-e{word}" for word in words), *where)
        if done.returncode > 1:  # 1 means that there are none.
            raise RunError(f"git grep failed: {_error_text(done)}")
        names = os.fsdecode(done.stdout).split("\0")[:-1]
        return [name.removeprefix(f"{commit}:") for name in names]

    def _differences(self, base: str, head: str | None, *flags: str) -> list[str]:
        """Return the fields of a `--name-status` diff from `base` to `head` or the work tree."""
        command, *commits = ("diff-tree", base, head) if head else ("diff-index", base)
        output = self._output(command, "-r", "-z", "--name-status", *flags, *commits)
        return os.fsdecode(output).split("\0")

    def files_not_checked_out(self) -> dict[Path, str]:
        """Return the object id of each file that a sparse checkout leaves out, by path."""
        if self._run("config", "--bool", "core.sparseCheckout").stdout.strip() != b"true":
            return {}
        entries = os.fsdecode(self._output("ls-files", "-t", "--stage", "-z")).split("\0")
        skipped = (entry.partition("\t") for entry in entries if entry.startswith("S "))
        return {self.root / path: details.split()[2] for details, _, path in skipped}

    def submodule(self, path: str, commit: str) -> "Repository":
        """Return the submodule's repository. Raise RunError if it does not have the commit."""
        if (self.root / path / ".git").exists():
            found = Repository(self.root / path, _without_repository(self._environment))
            if found._run("cat-file", "-e", f"{commit}^{{commit}}").returncode == 0:
                return found
        raise RunError(
            f"the submodule {path} does not have its commit {commit[:12]}: fetch it there"
        )

    def ignores(self, path: str) -> bool:
        """Return whether git's ignore rules match the path."""
        return self._run("check-ignore", "--quiet", "--", path).returncode == 0

    def ignored_in(self, folder: Path) -> list[str]:
        """Return the ignored files and folders in a folder, relative to it."""
        flags = "-z", "--others", "--ignored", "--exclude-standard", "--directory"
        if self.ignores(str(folder.resolve())):
            return []  # git would list only the folder itself.
        listed = self._output("-C", str(folder.resolve()), "ls-files", *flags)
        return os.fsdecode(listed).split("\0")[:-1]

    def ignored_files(self, path: Path) -> list[Path]:
        """Return the files at or below a path that git ignores and does not track."""
        flags = "--others", "--ignored", "--exclude-standard", "-z"
        listed = self._output("ls-files", *flags, "--", f":(literal){path}")
        return [self.root / name for name in os.fsdecode(listed).split("\0")[:-1]]

    def _is_shallow(self) -> bool:
        return self._output("rev-parse", "--is-shallow-repository").strip() == b"true"

    def _output(self, *arguments: str, stdin: bytes = b"") -> bytes:
        """Run git and return its standard output. Raise RunError if it fails."""
        done = self._run(*arguments, stdin=stdin)
        if done.returncode:
            raise RunError(f"git {arguments[0]} failed: {_error_text(done)}")
        return done.stdout

    def _run(self, *arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        """Run git in the repository, and return the result whether or not it fails."""
        try:
            command = ["git", "-C", str(self.root), *arguments]
            return subprocess.run(command, input=stdin, capture_output=True, env=self._environment)
        except FileNotFoundError:
            raise RunError("git is not installed", "install it, or use --base-dir") from None


def _own_environment() -> dict[str, str]:
    """Return the environment without the variables that git sets for a hook.

    They are only valid in the hook's folder: with `GIT_DIR` alone, git treats any folder that it
    runs in as the top of the work tree.
    """
    environment = _without_repository(os.environ)
    if "GIT_DIR" in os.environ and os.path.isabs(os.environ.get("GIT_WORK_TREE", "")):
        environment["GIT_DIR"] = os.path.abspath(os.environ["GIT_DIR"])
        environment["GIT_WORK_TREE"] = os.environ["GIT_WORK_TREE"]
    return environment


def _without_repository(environment: Mapping[str, str]) -> dict[str, str]:
    """Return the environment without the variables that tie git to one repository."""
    dropped = "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_LFS_SKIP_SMUDGE"
    return {name: value for name, value in environment.items() if name not in dropped}


def _error_text(done: subprocess.CompletedProcess[bytes]) -> str:
    """Return what a failed git command printed, as one line."""
    return " ".join(done.stderr.decode(errors="replace").removeprefix("fatal: ").split())
