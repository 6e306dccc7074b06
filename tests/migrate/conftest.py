import pytest

from apidefgen.migrate.plan_file import read_plan
from tests.migrate.library import write_versions
from tests.support import run_cli


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    """The folder of the library's versions."""
    folder = tmp_path_factory.mktemp("library")
    write_versions(folder)
    return folder


@pytest.fixture(scope="session")
def plan_files(library):
    """The saved plans of the library: `changed`, and `renamed` if its package is renamed too."""
    for name in ("changed", "renamed"):
        flags = "--config", library / name / "apidefgen.yaml", "--base-dir", library / "old"
        run_cli("migrate", *flags, "--save-plan", library / f"{name}.json")
    return {name: library / f"{name}.json" for name in ("changed", "renamed")}


@pytest.fixture(scope="session")
def plans(plan_files):
    return {name: read_plan(path) for name, path in plan_files.items()}
