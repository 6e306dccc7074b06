"""`libraries` and `--library` take files, folders and globs."""

from pathlib import Path

import pytest

from apidefgen.load.libraries import expand_libraries

FILES = [
    "lib/b.so",
    "lib/a.so.2",
    "lib/a.o",
    "lib/deep/c.dylib",
    "lib/.venv/d.so",
    "lib/out/.apidefgen.json",
    "lib/out/_libraries/b.so",
    "[x]/e.so",
]


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        (["lib"], ["lib/a.so.2", "lib/b.so", "lib/deep/c.dylib"]),
        (["lib/*"], ["lib/a.so.2", "lib/b.so", "lib/deep/c.dylib"]),
        (["lib/*.so"], ["lib/b.so"]),
        (["**/*.so"], ["[x]/e.so", "lib/b.so"]),
        (["[x]/*.so"], ["[x]/e.so"]),
        (["lib/b.so", "lib/[ab].*"], ["lib/b.so", "lib/a.so.2"]),
        (["lib/a.o"], ["lib/a.o"]),
        (["lib/out/_libraries"], ["lib/out/_libraries/b.so"]),
        (["unbuilt/*.so", "unbuilt.so"], ["unbuilt/*.so", "unbuilt.so"]),
    ],
)
def test_which_libraries_the_entries_match(workspace, entries, expected):
    for name in FILES:
        workspace.write(name, "")
    assert expand_libraries(map(Path, entries)) == tuple(map(Path, expected))
