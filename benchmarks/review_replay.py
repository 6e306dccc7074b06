"""Reviews each of the last 200 commits of a library, and counts the verdicts.

Usage: python -m benchmarks.review_replay CLONE, after `apidefgen init` in that clone. Exits 1 if
more than 10 commits fail with `not-compared` alone.
"""

import json
import os
import subprocess
import sys
from collections import Counter

from click.testing import CliRunner

from apidefgen.cli import main

COMMITS, LIMIT = 200, 10
#: A commit that edits none of these cannot change the API.
SOURCES = ["*.py", "*.cc", "*.h", ":!*_test.py"]
UNCOMPARED = "fails with not-compared alone"


def git(*arguments: str) -> list[str]:
    return subprocess.check_output(["git", *arguments], encoding="utf-8").split()


def verdict(commit: str) -> str:
    """Review one commit, print its errors, and return the verdict."""
    if not git("diff", "--name-only", f"{commit}^", commit, "--", *SOURCES):
        return "edits no source"
    flags = ["--base", f"{commit}^", "--head", commit, "--format", "json"]
    result = CliRunner().invoke(main, ["review", *flags], catch_exceptions=False)
    if result.exit_code > 1:
        print(f"{commit}: {result.stderr}")
        return "cannot be read"
    errors = [each for each in json.loads(result.stdout)["findings"] if each["severity"] == "error"]
    for each in errors:
        print(f"{commit}: {each['op']}: {each['message']} [{each['rule']}]", flush=True)
    if {each["rule"] for each in errors} == {"not-compared"}:
        return UNCOMPARED
    return "fails" if errors else "passes"


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    counts = Counter(map(verdict, git("log", "--first-parent", f"-{COMMITS}", "--format=%h")))
    for name, count in counts.most_common():
        print(f"{name}: {count}")
    sys.exit(counts[UNCOMPARED] > LIMIT)
