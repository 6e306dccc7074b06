"""Runs mypy and pyright in a folder. Each gives its errors as `(file, line, message)`."""

import json
import re
import sys
from pathlib import Path

from tests.support import run_process


def mypy(folder, *paths, python=sys.executable):
    flags = ["--strict", "--enable-error-code=deprecated", "--cache-dir=.cache"]
    command = [sys.executable, "-m", "mypy", *flags, "--python-executable", python, *paths]
    done = run_process(*command, cwd=folder, code=None)
    found = re.findall(r"^(.+?):(\d+): error: (.*)", done.stdout, re.MULTILINE)
    assert done.returncode == bool(found), done.stdout + done.stderr
    return [(name, int(line), message) for name, line, message in found]


def pyright(folder, *paths, python=sys.executable):
    settings = {"reportDeprecated": "error", "reportMissingModuleSource": "none"}
    (folder / "pyrightconfig.json").write_text(json.dumps(settings))
    command = [sys.executable, "-m", "pyright", "--outputjson", "--pythonpath", python, *paths]
    report = json.loads(run_process(*command, cwd=folder, code=None).stdout)
    assert report["summary"]["filesAnalyzed"]
    return [
        (Path(each["file"]).name, each["range"]["start"]["line"] + 1, each["message"])
        for each in report["generalDiagnostics"]
    ]
