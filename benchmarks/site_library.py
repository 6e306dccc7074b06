"""Compares a real library's site with the one that MkDocs and mkdocstrings build from its package.

Usage: python -m benchmarks.site_library CLONE [RUNS] [FOLDER].
CLONE is a clone of a library such as tensorflow/addons, and is not changed. With FOLDER, both sites
are left there. It exits 1 if `generate docs` takes longer than MkDocs.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from apidefgen.docsite.languages import Languages
from apidefgen.project.loading import load_project, read_settings
from benchmarks.measure import Job, measure

MAX_RATIO = 1

_APIDEFGEN = [sys.executable, "-m", "apidefgen"]
#: What makes mkdocstrings show as much as our pages do.
_OPTIONS = {"show_root_heading": True, "show_source": False, "inherited_members": True}


def write_projects(clone: Path, folder: Path) -> dict[str, Job]:
    """Check the library out into a folder, configure both tools there, and return their jobs."""
    subprocess.run(["git", "clone", "--quiet", "--shared", clone, folder], check=True)
    subprocess.run([*_APIDEFGEN, "init"], cwd=folder, check=True, capture_output=True)
    settings = read_settings(folder / "apidefgen.yaml")
    python = Languages(load_project(settings)).all[0]
    # Like ours, its site has a page for each public function and class.
    for entry in python.pages:
        page = folder / "mkdocs-pages" / f"{'/'.join(entry.path)}.md"
        page.parent.mkdir(parents=True, exist_ok=True)
        page.write_text(f"::: {python.api.package}.{entry.symbol.defined_as}\n", "utf-8")
    handler = {"paths": [str(settings.python.source.parent)], "options": _OPTIONS}
    config = {
        "site_name": python.api.package,
        "docs_dir": "mkdocs-pages",
        "site_dir": "build/mkdocs",
        "theme": {"name": "material", "font": False},
        "plugins": ["search", {"mkdocstrings": {"handlers": {"python": handler}}}],
    }
    (folder / "compared.yml").write_text(json.dumps(config), "utf-8")
    mkdocs = [sys.executable, "-m", "mkdocs", "build", "--quiet", "--config-file=compared.yml"]
    return {
        "generate docs": Job([*_APIDEFGEN, "generate", "docs"], folder, "build/site"),
        "MkDocs with mkdocstrings": Job(mkdocs, folder, "build/mkdocs"),
    }


def main(clone: str, runs: str = "3", folder: str = "") -> int:
    """Print the comparison as a table, and return the exit code."""
    with tempfile.TemporaryDirectory() as temporary:
        jobs = write_projects(Path(clone).resolve(), Path(folder or temporary).resolve())
        costs = measure(jobs, int(runs))
    print("| Build | Seconds | CPU seconds | Memory, MB | Output, MB |\n|---|--:|--:|--:|--:|")
    for name, cost in costs.items():
        print(f"| {name} | {' | '.join(f'{each:.2f}' for each in cost)} |")
    ours, theirs = costs.values()
    ratio = ours.seconds / theirs.seconds
    print(f"\nThe ratio of the times is {ratio:.2f}. The target is at most {MAX_RATIO}.")
    return int(ratio > MAX_RATIO)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
