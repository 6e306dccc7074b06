"""Names the output folders, and rejects choices of folder that cannot work."""

from collections.abc import Iterable
from pathlib import Path

from apidefgen.config.settings import Settings
from apidefgen.errors import RunError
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


def check_folders_differ(folders: Iterable[tuple[str, Path]]) -> None:
    """Raise RunError if two products have the same folder. Each item is a name and a folder."""
    products: dict[Path, str] = {}
    for product, folder in folders:
        if (other := products.setdefault(folder.resolve(), product)) != product:
            raise RunError(f"the {other} and the {product} are both in {folder}", "move one 'out'")


def check_modules_folder(settings: Settings) -> None:
    """Raise RunError if the package would be copied into itself."""
    folder = settings.stubs.modules
    if folder and package_folder(settings).resolve().is_relative_to(folder.resolve()):
        raise RunError(
            f"the package is written inside {folder}, from which 'stubs.modules' copies into it",
            "keep your modules in a folder of their own",
        )


def check_wheel_gets_libraries(settings: Settings) -> None:
    """Raise RunError if a library would stay outside the package."""
    if settings.stubs.copy_libraries:
        return
    inside = [each.resolve() for each in (package_folder(settings), settings.stubs.modules) if each]
    for library in settings.libraries:
        if not any(map(library.parent.resolve().is_relative_to, inside)):
            raise RunError(
                f"a wheel would lack {library.name}, which is outside the package",
                "let it be copied: leave out --no-copy-libraries and 'stubs.copy_libraries'",
            )
