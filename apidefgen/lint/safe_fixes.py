"""Decides whether a redundant override can be removed, for `lint --fix` and the editor alike.

Removing one is safe only if every target resolves the same afterwards. An override that changes
nothing in one list of layers may be needed in another, or after a file that was not read.
"""

import os
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from apidefgen import rules
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Diagnostic
from apidefgen.errors import ApiDefGenError, RunError
from apidefgen.git import Repository
from apidefgen.load.files import DISK, layer_files
from apidefgen.load.inputs import Layer, OpRegistry
from apidefgen.memo import once_per_object_and
from apidefgen.project.loading import Project, read_config_file
from apidefgen.rules import RULES


def withhold_unsafe_fixes(findings: list[Diagnostic], project: Project) -> list[Diagnostic]:
    """Return the findings, without the fix for each redundant override that may be needed."""
    if not any(map(_removes_an_override, findings)):
        return findings
    unsafe = set(_unsafe_by_layout(project.inputs.registry, project))
    for each in project.resolutions.values():
        unsafe.update(_files_after_unreadable_layer(each.inputs.layers))
    return [
        replace(found, fix=None)
        if _removes_an_override(found) and found.location.path in unsafe
        else found
        for found in findings
    ]


def _removes_an_override(found: Diagnostic) -> bool:
    return found.rule == rules.REDUNDANT_OVERRIDE.id and found.fix is not None


def _files_after_unreadable_layer(layers: Sequence[Layer]) -> Iterator[str]:
    """Yield the files of the layers that follow one which could not be read completely."""
    is_all_read = True
    for layer in layers:
        if not is_all_read:
            yield from layer.files
        is_all_read &= all(RULES[found.rule].adjustable for found in layer.diagnostics)


def _layout(project: Project) -> object:
    """Return a value that changes with the settings, the config's text and the list of files."""
    return project.settings, project.settings.locations, _files_by_layer(project)


def _files_by_layer(project: Project) -> dict[str, list[str]]:
    layers = (layer for each in project.resolutions.values() for layer in each.inputs.layers)
    return {layer.path: list(layer.files) for layer in layers}


@once_per_object_and(_layout)
def _unsafe_by_layout(_: OpRegistry, project: Project) -> set[str]:
    """Return the layer files from which it is unsafe to remove a redundant override.

    Those are the files that are applied to several sets of ops or after different layers, or all
    files if some are not checked out. This runs git and looks at every file, which is too slow for
    each keystroke. So the result is cached on the op registry, which an edit of a layer does not
    replace.
    """
    used, loaded = project.settings, _files_by_layer(project)
    paths = [path for of_layer in loaded.values() for path in of_layer]
    try:
        # Flags such as `--layer` can hide layers and targets that the config has.
        configured = read_config_file(used.config_file, project.files)
    except ApiDefGenError:
        return set(paths)
    if not (configured.ops or configured.op_sources):
        configured = replace(configured, ops=used.ops, op_sources=used.op_sources)
    all_settings = used, configured
    layers = {layer for each in all_settings for listed in each.layer_lists for layer in listed}
    if _is_partly_checked_out(used.folder, [layer.resolve() for layer in layers]):
        return set(paths)
    files = {layer: loaded.get(str(layer)) or layer_files(layer, DISK) for layer in layers}
    inodes = {path: _inode(path) for of_layer in files.values() for path in of_layer}
    contexts: dict[Hashable, set[Hashable]] = defaultdict(set)
    for settings in all_settings:
        for layer, context in _layer_contexts(settings):
            for path in files[layer]:
                contexts[inodes[path]].add((context, os.path.basename(path)))
    return {path for path in paths if len(contexts[inodes[path]]) > 1}


def _layer_contexts(settings: Settings) -> Iterator[tuple[Path, Hashable]]:
    """Yield each use of a layer, with a value that identifies the ops and layers up to it."""
    ops = frozenset(map(os.path.realpath, (*settings.ops, *settings.op_sources)))
    for layers in settings.layer_lists:
        real_layers = tuple(map(os.path.realpath, layers))
        for position, layer in enumerate(layers):
            yield layer, (ops, real_layers[: position + 1])


def _inode(path: str) -> Hashable:
    """Return a value that a file shares with its symbolic and hard links."""
    try:
        status = os.stat(path)
    except OSError:  # An editor has not saved it yet.
        return os.path.realpath(path)
    return status.st_dev, status.st_ino


def _is_partly_checked_out(folder: Path, real_layers: Sequence[Path]) -> bool:
    """Return whether a sparse checkout of the folder's repository leaves out a layer's file."""
    try:
        left_out = Repository(folder).files_not_checked_out()
    except RunError:  # Without a repository there is no sparse checkout.
        return False
    return any(path.is_relative_to(layer) for path in left_out for layer in real_layers)
