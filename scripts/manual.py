"""Updates the generated parts of the README and the manual. A test checks that they are current.

The script handles three kinds of block:

- `<!-- table: NAME -->` to `<!-- end -->` is generated from the code.
- A fenced block after `<!-- file: PATH -->` is saved in a scratch project. The built manual
  shows PATH above it (see `site/hooks.py`).
- A `console` block has its `$` commands run in that project, and shows their real output.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from scripts.tables import TABLES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TUTORIAL = ROOT / "docs/tutorial.md"
#: The pages that start from a folder of their own, and not from the example project.
_OWN_EXAMPLES = {"tutorial.md": "signal_ops", "existing.md": "acme_library"}

_PART = re.compile(
    r"<!-- table: (?P<table>\w+) -->\n.*?<!-- end -->"
    r"|<!-- file: (?P<path>\S+) -->\n```\w*\n(?P<content>.*?)^```$"
    r"|^```console\n(?P<session>.*?)^```$",
    re.DOTALL | re.MULTILINE,
)
_COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)", re.MULTILINE)
_TENSORFLOW_LOG = re.compile(r"^(WARNING: All log|[IWE]\d{4} |\d{4}-\d\d-\d\d ).*\n", re.MULTILINE)
_ENVIRONMENT = {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "TF_CPP_MIN_LOG_LEVEL": "3",
    "PIP_QUIET": "1",  # With a page's `-q`, this hides warnings about the machine's pip.
    "GIT_CONFIG_GLOBAL": os.devnull,
    **dict.fromkeys(("GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"), "manual"),
    **dict.fromkeys(("GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"), "manual@example.invalid"),
}


def refreshed(page: Path, scratch: Path) -> str:
    """Return the page's text with current tables and outputs. `scratch` is an empty folder."""
    if example := _OWN_EXAMPLES.get(page.name):
        caches = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / "examples" / example, scratch, ignore=caches, dirs_exist_ok=True)
    else:
        shutil.copytree(ROOT / "api_defs", scratch / "api_defs")
        shutil.copy(ROOT / "apidefgen.yaml", scratch)
        _run("git init -q -b main && git add . && git commit -q -m Start", scratch)

    def refresh(part: re.Match[str]) -> str:
        if part["table"]:
            return f"<!-- table: {part['table']} -->\n\n{TABLES[part['table']]()}\n\n<!-- end -->"
        if part["path"]:
            (scratch / part["path"]).parent.mkdir(parents=True, exist_ok=True)
            (scratch / part["path"]).write_text(part["content"], "utf-8")
            return part[0]
        commands = _COMMAND.findall(part["session"])
        session = "".join(f"$ {command}\n{_run(command, scratch)}" for command in commands)
        return f"```console\n{session}```"

    return _PART.sub(refresh, page.read_text("utf-8"))


def _run(command: str, folder: Path) -> str:
    done = subprocess.run(
        ["bash", "-c", command],
        cwd=folder,
        env=os.environ | _ENVIRONMENT,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    # These commands exit with 1 when they find a problem. Any other failure is a broken example.
    may_find_problems = "apidefgen review", "apidefgen lint", "apidefgen migrate"
    if done.returncode > command.startswith(may_find_problems):
        raise RuntimeError(f"{command} failed:\n{done.stdout}")
    return _TENSORFLOW_LOG.sub("", done.stdout)


if __name__ == "__main__":
    for each in [Path(name).resolve() for name in sys.argv[1:]] or PAGES:
        with tempfile.TemporaryDirectory() as temporary:
            each.write_text(refreshed(each, Path(temporary)), "utf-8")
