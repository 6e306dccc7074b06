"""Fuzzes with atheris: python -m scripts.fuzz reader|cpp|markup [libFuzzer's flags and folders]."""

import ast
import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["apidefgen", "markdown_it", "latex2mathml"]):
    from apidefgen.authoring.formatting import format_file
    from apidefgen.config.settings import Settings
    from apidefgen.diagnostics import Diagnostics
    from apidefgen.generate.package import package_files
    from apidefgen.lint.run import lint_project
    from apidefgen.load.op_lists import read_op_list
    from apidefgen.load.registrations import units  # noqa: F401 (The loader imports it too late.)
    from apidefgen.load.registrations.op_list import encode_op_list
    from apidefgen.markup.findings import markup_findings
    from apidefgen.markup.renderer import Context, render_block, render_inline
    from apidefgen.project.loading import load_project
    from apidefgen.report.terminal import format_diagnostic
    from apidefgen.resolve.export import serialize


class InMemory(dict[str, bytes]):
    def names_in(self, folder: Path) -> None:
        return None

    def read(self, paths: list[str]) -> list[bytes | None]:
        return [self.get(path) for path in paths]


def reader(data: bytes) -> None:
    """Read the input as an OpList and a layer, separated by a form feed.

    Any input must give either findings or a package that compiles.
    """
    ops, _, layer = data.partition(b"\f")
    settings = Settings(ops=(Path("ops"),), layers=(Path("layer"),))
    project = load_project(settings, InMemory(ops=ops, layer=layer))
    for found in lint_project(project):
        format_diagnostic(found)
    if (once := format_file("layer", layer, Diagnostics())) is not None:
        assert format_file("layer", once, Diagnostics()) == once
    if not project.diagnostics.errors():
        serialize(project.resolved.ops.values(), "json")
        for name, content in package_files(project).items():
            if name != "_runtime.py":
                compile(ast.parse(content), name, "exec")


def cpp(data: bytes) -> None:
    """Read the input as a C++ file and its header `ops.h`, separated by a form feed.

    Each op that is read must come back the same from the OpList that `extract` writes for it.
    """
    source, _, header = data.partition(b"\f")
    files = InMemory({"ops.cc": source, "ops.h": header})
    project = load_project(Settings(op_sources=(Path("ops.cc"),)), files)
    for found in lint_project(project):
        format_diagnostic(found).encode()
    readable = [each for each in project.inputs.registry.registrations if each.op]
    written = read_op_list("ops.pb", encode_op_list(readable, binary=True))
    assert {op.name: op for op in written.ops} == project.inputs.ops


def markup(data: bytes) -> None:
    text = data.decode(errors="replace")
    list(markup_findings(text))
    assert "<script" not in render_block(text, Context()) + render_inline(text, Context())


if __name__ == "__main__":
    fuzzers = {"reader": reader, "cpp": cpp, "markup": markup}
    atheris.Setup([sys.argv[0], *sys.argv[2:]], fuzzers[sys.argv[1]])
    atheris.Fuzz()
