"""Reads `apidefgen.yaml` into Settings."""

from dataclasses import replace
from pathlib import Path

from apidefgen.config.settings import Settings
from apidefgen.config.yaml_file import YamlFile
from apidefgen.diagnostics import Diagnostics, did_you_mean
from apidefgen.source import Source


def read_config(source: Source) -> Settings:
    """Parse a config file into Settings. Raise InputError with all of its errors."""
    diagnostics = Diagnostics()
    file = YamlFile(source, diagnostics)
    settings = file.read(Settings)
    _check_across_keys(settings, file)
    diagnostics.raise_errors()
    return replace(
        settings,
        config_file=Path(source.path),
        locations=file.locations,
        prefixes={prefix.removesuffix(">"): to for prefix, to in settings.prefixes.items()},
        products=_products(settings, file),
    )


def _products(settings: Settings, file: YamlFile) -> tuple[str, ...]:
    """Return what `generate` makes in addition to the targets."""
    named = tuple(each for each in settings.products if (each,) in file.locations)
    if settings.python.source:  # The library has a package already, and wants a site for it.
        named = ("stubs", "docs") if "stubs" in named else ("docs",)
    elif not (named or settings.targets):
        named = settings.products
    return (*named, "ops_stub") if settings.python.ops_stub else named


def _check_across_keys(settings: Settings, file: YamlFile) -> None:
    """Report the errors that involve more than one key."""
    layers = [*settings.layers, *(each for t in settings.targets.values() for each in t.layers)]
    for layer in settings.lint.complete_layers:
        if layer not in layers:
            suggestion = did_you_mean(str(layer), map(str, layers))
            file.report(
                ("lint", "complete_layers"), f"{layer} is not one of the layers", suggestion
            )
    if settings.python.ops_stub and settings.python.ops_stub.suffix != ".pyi":
        file.report(("python", "ops_stub"), "the stub's name must end in .pyi")
    for position, release in enumerate(settings.releases):
        if bool(release.tag) == bool(release.ops):
            file.report(("releases", position), "a release needs either a 'tag' or 'ops'")
        elif release.name in (earlier.name for earlier in settings.releases[:position]):
            file.report(("releases", position), "two releases have this name")
