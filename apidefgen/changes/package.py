"""Changes to a target as a whole: whom they break, and how they are described."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from packaging.utils import canonicalize_name
from typing_extensions import assert_never

from apidefgen.changes import kinds
from apidefgen.changes.pairs import ApiPair, SymbolPair
from apidefgen.changes.wording import Where, Wording, sample_call
from apidefgen.diagnostics import first_few
from apidefgen.extract.records import records_in
from apidefgen.load.libraries import LIBRARY_NAME, expand_libraries
from apidefgen.report.markdown import code
from apidefgen.source import Location
from apidefgen.targets.api import Registration
from apidefgen.targets.target import Target


class TargetRemoved(NamedTuple):
    """The target is no longer generated."""

    package: str


class PackageRenamed(NamedTuple):
    """The package is imported by another name."""

    old: str
    new: str


class DistributionRenamed(NamedTuple):
    """The wheel is installed by another name."""

    old: str
    new: str


class KeywordOnlySwitched(NamedTuple):
    """`stubs.keyword_only` has another value."""

    old: bool | Literal["warn"]
    new: bool | Literal["warn"]


class LibraryRemoved(NamedTuple):
    """The package no longer ships a library, although it may still need it."""

    name: str
    #: The ops that need it. Empty if the OpLists do not record which ops are in which library.
    ops: tuple[str, ...]
    #: Whether its ops are unknown, and a new library may have them.
    may_be_replaced: bool


class RegistrationRemoved(NamedTuple):
    """Hand-written code no longer registers a gradient, `no_gradient` or a Keras object."""

    registration: Registration
    location: Location


class FilesMoved(NamedTuple):
    """The manifest gives other paths to the files of one template."""

    template: str
    #: The old path of each file, and its new path or "".
    moves: tuple[tuple[str, str], ...]
    location: Location


class TemplateEdited(NamedTuple):
    """A template differs, so the generated code may differ in ways that are not compared."""

    name: str
    location: Location
    is_deleted: bool


PackageChange: TypeAlias = (
    TargetRemoved
    | PackageRenamed
    | DistributionRenamed
    | KeywordOnlySwitched
    | LibraryRemoved
    | RegistrationRemoved
    | FilesMoved
    | TemplateEdited
)


def breaks_callers(change: PackageChange, pair: SymbolPair) -> bool:
    """Return whether a change to a whole target makes working code fail or behave differently."""
    apis = pair.apis
    match change:
        case TargetRemoved() | PackageRenamed() | DistributionRenamed():
            return True
        case RegistrationRemoved() | FilesMoved():
            return True
        case KeywordOnlySwitched():
            public = (
                op for op in apis.old.ops.values() if apis.hidden_is_public or not op.is_hidden
            )
            return change.new is True and any(op.names for op in public)
        case LibraryRemoved():
            return not change.may_be_replaced
        case TemplateEdited():
            return False
        case _:
            assert_never(change)


def package_changes(apis: ApiPair) -> Iterator[PackageChange]:
    """Yield the changes that belong to no single op or name."""
    old, new = apis.old, apis.new
    if old.package != new.package:
        yield PackageRenamed(old.package, new.package)
    if old.keyword_only != new.keyword_only:
        yield KeywordOnlySwitched(old.keyword_only, new.keyword_only)
    for registration, location in old.registrations.items():
        # The finding about a removed op covers its gradient.
        is_removed_op = registration.name in old.ops and registration.name not in new.ops
        has_gradient_now = Registration("gradient", registration.name) in new.registrations
        is_replaced = registration.kind == "no gradient" and has_gradient_now
        if not (registration in new.registrations or is_removed_op or is_replaced):
            yield RegistrationRemoved(registration, location)
    yield from _template_edits(apis)
    yield from _moved_files(apis)
    if not new.has_manifest:
        yield from _distribution_changes(apis)
        yield from _removed_libraries(apis)


def _template_edits(apis: ApiPair) -> Iterator[TemplateEdited]:
    old, new = apis.old_target.template_files(), apis.new_target.template_files()
    for name, file in sorted((old | new).items()):
        if name not in old or name not in new or old[name].content != new[name].content:
            yield TemplateEdited(name, file.location, is_deleted=name not in new)


def _moved_files(apis: ApiPair) -> Iterator[FilesMoved]:
    old, new = apis.old_target.output_files(), apis.new_target.output_files()
    remaining = {path for each in new.values() for path in each.paths.values()}
    for template, before in old.items():
        after = new.get(template)
        # A file whose op or namespace is gone is part of that change.
        moves = tuple(
            (path, after.paths[subject] if after else "")
            for subject, path in before.paths.items()
            if path not in remaining and (after is None or subject in after.paths)
        )
        # The package's name is often part of the paths.
        if moves and (after is None or before.pattern != after.pattern):
            yield FilesMoved(template, moves, after.location if after else apis.config_location)


def _distribution_changes(apis: ApiPair) -> Iterator[DistributionRenamed]:
    old, new = apis.old_target.settings, apis.new_target.settings
    before, after = old.stubs.distribution, new.stubs.distribution
    # Without a name of its own, the distribution follows the package, which has its own finding.
    if (before.name or before.version) and (before.name or after.name):
        old_name, new_name = old.distribution_name, new.distribution_name
        if canonicalize_name(old_name) != canonicalize_name(new_name):
            yield DistributionRenamed(old_name, new_name)


def _removed_libraries(apis: ApiPair) -> Iterator[LibraryRemoved]:
    old, new = apis.old_target, apis.new_target
    # Without an OpList, a library's ops go with it. Without any library, `load_libraries` goes.
    if not ((new.settings.ops or new.settings.op_sources) and new.settings.libraries):
        return
    old_names, new_names = _library_names(old), _library_names(new)
    old_ops, new_ops = _ops_by_library(old), _ops_by_library(new)
    provided = {op for name in new_names for op in new_ops.get(name, ())}
    for name in sorted(old_names - new_names):
        if recorded := old_ops.get(name):
            callable_ops = (op for op in recorded if op in apis.new.ops and apis.new.ops[op].names)
            if needed := tuple(op for op in callable_ops if op not in provided):
                yield LibraryRemoved(name, needed, may_be_replaced=False)
        else:
            is_explained = bool(new_names - old_names or apis.old.ops.keys() - apis.new.ops.keys())
            yield LibraryRemoved(name, (), may_be_replaced=is_explained)


def _library_names(target: Target) -> set[str]:
    """Return the file names of the libraries, whether they are committed or built on this disk."""
    entries = target.settings.libraries
    committed = (name for entry in entries for name in target.files.names_in(entry) or ())
    names = {*committed, *(path.name for path in expand_libraries(entries))}
    return {name for name in names if LIBRARY_NAME.fullmatch(name) and "*" not in name}


def _ops_by_library(target: Target) -> dict[str, tuple[str, ...]]:
    op_lists = target.inputs.registry.files.values()
    return {record.name: record.ops for file in op_lists for record in records_in(file.content)}


def wording(change: PackageChange, pair: SymbolPair) -> Wording:
    """Describe a change to a whole target for its reviewer."""
    apis = pair.apis
    settings, target = apis.new_target.settings, apis.new_target.name
    importing = f"import {apis.old.package}"
    match change:
        case TargetRemoved():
            where = Where(apis.config_location, is_in_base=True)
            message = f"the package {change.package} is no longer generated"
            advice = "" if target else "keep the 'stubs' section in the config, even if it is empty"
            return Wording(kinds.TARGET_REMOVED, where, message, "", importing, advice)
        case PackageRenamed(old, new):
            has_own_key = target and settings.targets[target].package
            keys = ("targets", target, "package") if has_own_key else ("package",)
            where, message = Where(settings.location_of(*keys)), f"the package {old} is now {new}"
            return Wording(kinds.PACKAGE_RENAMED, where, message, call=importing)
        case DistributionRenamed(old, new):
            where = Where(settings.location_of("stubs", "distribution", "name"))
            message = f"the distribution {old} is now {new}"
            return Wording(kinds.DISTRIBUTION_RENAMED, where, message, call=f"pip install {old}")
        case KeywordOnlySwitched():
            return _keyword_only_wording(change, apis)
        case LibraryRemoved():
            return _library_wording(change, apis)
        case RegistrationRemoved():
            kind, name = change.registration
            where = Where(change.location, is_in_base=True)
            if kind == "gradient":
                message, call = f"the gradient of {name} is gone", "tape.gradient(...)"
                return Wording(kinds.GRADIENT_REMOVED, where, message, name, call)
            if kind == "no gradient":
                message, call = f"no_gradient is no longer called for {name}", "tape.gradient(...)"
                return Wording(kinds.GRADIENT_REMOVED, where, message, name, call)
            message, call = f"Keras no longer has {name}", "keras.models.load_model(...)"
            return Wording(kinds.KERAS_NAME_REMOVED, where, message, name, call)
        case FilesMoved():
            moves = [f"{old} is {f'now {new}' if new else 'gone'}" for old, new in change.moves]
            where = Where(change.location)
            return Wording(kinds.FILE_MOVED, where, first_few(moves, 3), change.template)
        case TemplateEdited():
            where = Where(change.location, is_in_base=change.is_deleted)
            message = f"{change.name} changed, and the generated code was not compared"
            return Wording(kinds.TEMPLATE_CHANGED, where, message, change.name)
        case _:
            assert_never(change)


def _keyword_only_wording(change: KeywordOnlySwitched, apis: ApiPair) -> Wording:
    where = Where(apis.new_target.settings.location_of("stubs", "keyword_only"))
    if change.new is True:
        message = "optional attrs and 'name' are now keyword-only"
        call = _call_with_positional_option(apis)
        return Wording(kinds.MADE_KEYWORD_ONLY, where, message, call=call)
    if change.new == "warn" and change.old is False:
        message = "passing optional attrs or 'name' by position now gives a warning"
        advice = "keep the warning for a release or more, before you set it to true"
        return Wording(kinds.MADE_KEYWORD_ONLY, where, message, suggestion=advice)
    message = "optional attrs and 'name' can now be passed by position"
    return Wording(kinds.KEYWORD_ONLY_LIFTED, where, message)


def _call_with_positional_option(apis: ApiPair) -> str:
    """Return a call that passes an optional argument by position, or "" if none is public."""
    pairs = [apis.op_pair(name) for name, op in apis.old.ops.items() if op.names]
    options = [
        (pair, next(each for each in pair.old.parameters if each.default))
        for pair in pairs
        if not pair.is_private
    ]
    if not options:
        return ""
    pair, option = min(options, key=lambda each: (each[1].is_node_name, each[0].old.is_hidden))
    return sample_call(pair, by_position=option)


def _library_wording(change: LibraryRemoved, apis: ApiPair) -> Wording:
    if change.ops:
        message = f"{change.name} is gone, but the OpList still has {first_few(change.ops)}"
        call = sample_call(apis.op_pair(change.ops[0]))
    else:
        message = f"{change.name} is gone, and the OpList does not record which ops need it"
        call = f"{apis.old.package}.load_libraries()"
    where = Where(apis.new_target.settings.location_of("libraries"))
    return Wording(kinds.LIBRARY_REMOVED, where, message, change.name, call)


def release_note(change: PackageChange) -> str:
    """Describe a change to a whole target for its users. Return "" if they are not affected."""
    match change:
        case TargetRemoved():
            return "The package is no longer provided."
        case PackageRenamed(old, new):
            return f"The package {code(old)} is now called {code(new)}."
        case DistributionRenamed(old, new):
            return f"Install it as {code(new)}, and no longer as {code(old)}."
        case KeywordOnlySwitched():
            if change.new is True:
                return "Optional parameters, and `name`, must now be passed by keyword."
            if change.new == "warn":
                return "Passing optional parameters, or `name`, by position is deprecated."
            return "Optional parameters can now be passed by position."
        case LibraryRemoved():
            return f"The library {code(change.name)} is no longer included."
        case RegistrationRemoved():
            kind, name = change.registration
            if kind == "gradient":
                return f"The op {code(name)} no longer has a gradient."
            if kind == "no gradient":
                return f"Computing a gradient through the op {code(name)} can now raise an error."
            return f"Keras models that were saved with {code(name)} no longer load."
        case FilesMoved():
            moves = [
                f"{code(old)} is {f'now {code(new)}' if new else 'removed'}"
                for old, new in change.moves
            ]
            return f"Files have other paths: {first_few(moves)}."
        case TemplateEdited():
            return "The generated code may differ in ways that are not listed here."
        case _:
            assert_never(change)
