"""The projects that the benchmark works on."""

import re
import subprocess
from pathlib import Path

import apidefgen

LAYERS = ("base_api", "python_api")

_OP_NAME = re.compile(r'^(  name: "\w+)', re.MULTILINE)
_API_NAME = re.compile(r'(graph_op_name: *"\w+|endpoint *:? *\{\s*name *: *"[\w.]+)')


def copy_corpus(checkout: Path, folder: Path, times: int) -> Path:
    """A git repository with so many renamed copies of every op, and one edited file."""
    core = checkout / "tensorflow/core"
    suffixes = ["", *(f"Copy{number}" for number in range(1, times))]
    for layer in LAYERS:
        (folder / layer).mkdir(parents=True)
        for path in (core / "api_def" / layer).glob("*.pbtxt"):
            text = path.read_text("utf-8")
            for suffix in suffixes:
                renamed = _API_NAME.sub(rf"\g<1>{suffix}", text)
                (folder / layer / f"{path.stem}{suffix}.pbtxt").write_text(renamed, "utf-8")
    ops = (core / "ops/ops.pbtxt").read_text("utf-8")
    copies = (_OP_NAME.sub(rf"\g<1>{suffix}", ops) for suffix in suffixes)
    (folder / "ops.pbtxt").write_text("".join(copies), "utf-8")
    (folder / "apidefgen.yaml").write_text(f"ops: ops.pbtxt\nlayers: [{', '.join(LAYERS)}]\n")
    identity = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"], ["gc"]):
        git = ["git", "-c", "gc.auto=0", *identity, *arguments]
        subprocess.run(git, cwd=folder, check=True, capture_output=True)
    hidden = 'op { graph_op_name: "Acosh" visibility: HIDDEN }\n'
    (folder / "python_api/api_def_Acosh.pbtxt").write_text(hidden)
    return folder


def material_site(project: Path, folder: Path) -> Path:
    """A page of plain Markdown for each op, out of the nav: less than our own pages hold."""
    (folder / "docs/ops").mkdir(parents=True)
    (folder / "docs/index.md").write_text("# Ops\n")
    (folder / "mkdocs.yml").write_text(
        "site_name: Ops\ntheme: {name: material, font: false}\nnav: [index.md]\nnot_in_nav: ops/\n"
        "markdown_extensions: [pymdownx.highlight, pymdownx.superfences, pymdownx.arithmatex]\n"
    )
    api = apidefgen.load_config(project / "apidefgen.yaml")
    for op in map(api.op, api.op_names):
        if op.python_names:
            signature = f"```python\ndef {op.python_names[0]}{op.signature}\n```"
            parameters = "".join(f"- `{name}`\n" for name in op.parameters)
            page = f"# {op.name}\n\n{op.summary}\n\n{signature}\n\n{op.description}\n\n"
            (folder / f"docs/ops/{op.name}.md").write_text(
                f"{page}## Args\n\n{parameters}", "utf-8"
            )
    return folder
