from pathlib import Path
from textwrap import dedent

import pytest

from apidefgen.project.loading import load_project, read_settings


@pytest.fixture
def write_files(workspace):
    def write(folder, files):
        for name, text in files.items():
            workspace.write(f"{folder}/{name}", dedent(text))

    return write


@pytest.fixture
def load_api(workspace):
    """Returns the Python API of the workspace's project, which must have no errors."""

    def load():
        target = load_project(read_settings(Path("apidefgen.yaml"))).python
        assert not target.diagnostics.errors()
        return target.api

    return load
