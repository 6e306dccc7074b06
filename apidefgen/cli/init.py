"""The `init` command."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click
from typing_extensions import Unpack

from apidefgen.cli import options
from apidefgen.cli.console import say
from apidefgen.config.settings import CONFIG_NAME, Settings
from apidefgen.diagnostics import Diagnostics, counted, listed
from apidefgen.errors import RunError
from apidefgen.load.files import DISK
from apidefgen.output import create_files


@click.command()
@options.op_source_option
@options.library_option
@click.option("--ops", type=options.FILE, multiple=True, help="An OpList file. Can be repeated.")
@click.option("--tensorflow", "checkout", type=options.FOLDER, help="A TensorFlow checkout.")
@click.option(
    "--layer",
    "layers",
    type=options.ANY_PATH,
    multiple=True,
    help="An existing layer. Can be repeated. With OpLists or libraries, two are created instead.",
)
@options.python_option
@options.naming_options
def init(checkout: Path | None, python: str | None, **flags: Unpack[options.ProjectFlags]) -> None:
    """Start a project in this folder. By default, it finds your C++ ops and Python package."""
    from apidefgen.authoring import scaffold
    from apidefgen.extract import extract_op_list
    from apidefgen.load.libraries import expand_libraries
    from apidefgen.load.loader import load_inputs
    from apidefgen.load.registry import OpInputs
    from apidefgen.project.discovery import find_repo_url
    from apidefgen.project.loading import require_files

    settings = options.apply_flags(Settings(), flags)
    if checkout:
        settings = scaffold.with_checkout(settings, checkout)
    needs_extraction = bool(settings.libraries) and not (settings.ops or settings.op_sources)
    scaffold.check_is_free([Path(CONFIG_NAME), *[scaffold.EXTRACTED_OPS] * needs_extraction])
    if not (settings.ops or settings.libraries):
        settings = _with_own_package(_with_own_sources(settings), flags["package"])
    settings = replace(settings, libraries=_without_python_extensions(settings.libraries))
    extracted = {}
    if needs_extraction:
        libraries = expand_libraries(settings.libraries)
        extracted[str(scaffold.EXTRACTED_OPS)] = extract_op_list(libraries, python=python)
    inputs = load_inputs(OpInputs.find(settings, DISK, extracted), settings.layers, DISK)
    require_files(inputs.missing)
    # The config is the place to leave out a C++ file that has errors, so those do not stop it.
    in_cpp = inputs.registry.source_paths
    options.stop_at_errors(
        Diagnostics(d for d in inputs.diagnostics if d.location.path not in in_cpp)
    )
    if needs_extraction:
        settings = replace(settings, ops=(scaffold.EXTRACTED_OPS,))
    settings = replace(settings, docs=replace(settings.docs, repo_url=find_repo_url(Path())))
    files = scaffold.project_files(settings, inputs.ops)
    files |= {Path(name): content for name, content in extracted.items()}
    scaffold.check_is_free(files)
    created = create_files(files)
    for path in filter(created.__contains__, files):
        say(f"Wrote {path}.")
    scaffold.check_is_free(path for path in files if path not in created)
    options.stop_at_errors(Diagnostics(d for d in inputs.diagnostics if d.location.path in in_cpp))
    click.echo(f"The project has {counted(len(inputs.ops), 'op')}. Next:\n{_next_steps(settings)}")
    if checkout:
        click.echo(
            f"Most of TensorFlow's ops are hidden, and so only in {settings.package}._internal. "
            f"Set stubs.raw_ops\nin {CONFIG_NAME} to have every op in {settings.package}.raw_ops, "
            "as in tf.raw_ops."
        )


def _with_own_sources(settings: Settings) -> Settings:
    """Return the settings with the C++ in this folder that registers ops, unless some is given."""
    from apidefgen.project.discovery import find_op_sources

    if settings.op_sources:
        return settings
    op_sources = find_op_sources(Path(), DISK)
    if not op_sources:
        raise RunError(
            "no C++ file in this folder has a REGISTER_OP",
            "give --op-source PATH, --library FILE.so, --ops FILE or --tensorflow CHECKOUT",
        )
    say(f"Found registrations in {listed(map(str, op_sources), 'and')}.")
    return replace(settings, op_sources=op_sources)


def _with_own_package(settings: Settings, name: str | None) -> Settings:
    """Return the settings with the package in this folder that has the name, or else the ops."""
    from apidefgen.project.discovery import find_packages

    packages = find_packages(Path(), DISK, settings.op_sources)
    fitting = [each for each in packages if (each.name == name if name else each.has_ops)]
    if not fitting:
        wanted = f"is called {name}" if name else "loads the ops"
        say(f"No Python package here {wanted}, so {settings.package} will be generated.")
        return settings
    chosen, *others = fitting
    say(f"Found the Python package {chosen.name} in {chosen.folder}.")
    if others:
        names = listed((each.name for each in others), "or")
        say(f"A project has one package. To choose {names} instead, use --package.")
    if private := listed(chosen.private, "and"):
        say(f"Marked {private} as private, except for what the package exports from there.")
    python = replace(settings.python, source=chosen.folder, private=chosen.private)
    return replace(settings, package=chosen.name, python=python)


def _next_steps(settings: Settings) -> str:
    from apidefgen.generate.folders import package_folder

    if settings.python.source:
        return (
            f"  apidefgen generate docs        writes {settings.docs.out}\n"
            "  apidefgen serve                previews the site as you edit\n"
            "  apidefgen review --base REF    shows what has changed since a tag or branch"
        )
    has_layers = settings.layers or not settings.op_sources
    new = "  apidefgen new OP      starts an override\n" if has_layers else ""
    return (
        f"  apidefgen generate    writes {package_folder(settings)} and {settings.docs.out}\n{new}"
        "  apidefgen serve       previews the site as you edit"
    )


def _without_python_extensions(entries: Sequence[Path]) -> tuple[Path, ...]:
    """Replace each folder or glob that has Python extension modules with its other libraries."""
    from apidefgen.generate.binaries import is_python_extension
    from apidefgen.load.libraries import expand_libraries

    kept: list[Path] = []
    for entry in entries:
        files = () if entry.is_file() else expand_libraries([entry])
        skipped = list(filter(is_python_extension, files))
        for file in skipped:
            say(f"Skipped {file}, which is a Python extension module.")
        if files and len(skipped) == len(files):
            raise RunError(f"{entry} has only Python extension modules", "name an op library")
        kept += [file for file in files if file not in skipped] if skipped else [entry]
    return tuple(kept)
