"""Names the products and their folders, and the inputs that they must stay away from."""

from pathlib import Path

from apidefgen.config.settings import Settings
from apidefgen.output import PACKAGE, SITE
from apidefgen.project.loading import Project
from apidefgen.targets.target import Target


def package_folder(settings: Settings) -> Path:
    """Return the folder of the generated package's `__init__.py`."""
    return settings.stubs.out.joinpath(*settings.package.split("."))


def wheel_product(settings: Settings) -> str:
    """Return the name that records and messages use for the wheel's build files."""
    return f"wheel project of {settings.package}"


def target_product(target: Target) -> str:
    """Return the name that records and messages use for a target's output."""
    return f"{target.name} target"


def output_folders(project: Project) -> list[tuple[str, Path]]:
    """Return the name and the folder of each product that the project generates."""
    settings = project.settings
    folders = [(target_product(each), each.out) for each in project.templated_targets]
    if "stubs" in settings.products:
        folders.append((PACKAGE, package_folder(settings)))
        if settings.stubs.distribution.version:
            folders.append((wheel_product(settings), settings.stubs.out))
    if "docs" in settings.products:
        folders.append((SITE, settings.docs.out))
    return folders


def input_paths(settings: Settings) -> list[Path]:
    """Return the files and folders that generating reads, and so must never overwrite."""
    layers = [layer for listed in settings.layer_lists for layer in listed]
    readme = filter(None, [settings.stubs.distribution.readme])
    return [*settings.watched_paths, *layers, *settings.libraries, *readme]
