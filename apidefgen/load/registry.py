"""Combines the ops of OpLists and of C++ registrations into one registry."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from apidefgen import rules
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Diagnostics, quoted
from apidefgen.load.files import Files
from apidefgen.load.inputs import OpListFile, OpRegistry, Registration, TranslationUnit, name_only
from apidefgen.load.op_lists import read_op_list
from apidefgen.load.source_files import source_files
from apidefgen.model import OpDef

#: From these sizes on, it pays to parse the ops in another process while this one reads layers.
_LARGE_OP_LIST_BYTES = 200_000
_MANY_SOURCE_FILES = 20


@dataclass(frozen=True)
class OpInputs:
    """The files that define a project's ops, before they are parsed."""

    settings: Settings
    #: The content of each OpList, by its path.
    op_lists: Mapping[str, bytes]
    source_files: Sequence[str]
    #: The entries of `ops` and `op_sources` that name nothing.
    missing: Sequence[str]

    @classmethod
    def find(
        cls, settings: Settings, files: Files, extracted: Mapping[str, bytes] | None = None
    ) -> "OpInputs":
        """Find the files. `extracted` holds OpLists that are in no file, by the name to show."""
        paths = [str(path) for path in settings.ops]
        contents = {**dict(zip(paths, files.read(paths), strict=True)), **(extracted or {})}
        sources = {str(entry): source_files(entry, files) for entry in settings.op_sources}
        return cls(
            settings,
            {path: content for path, content in contents.items() if content is not None},
            list(dict.fromkeys(path for found in sources.values() for path in found or ())),
            [path for path, found in (*contents.items(), *sources.items()) if found is None],
        )

    @property
    def is_large(self) -> bool:
        size = sum(map(len, self.op_lists.values()))
        return size > _LARGE_OP_LIST_BYTES or len(self.source_files) > _MANY_SOURCE_FILES


def load_registry(inputs: OpInputs, files: Files, previous: OpRegistry | None) -> OpRegistry:
    """Parse the OpLists and the C++ into a registry, reusing the unchanged files of `previous`."""
    known = previous.files if previous else {}
    op_lists = [
        known[path]
        if path in known and known[path].content == content
        else read_op_list(path, content)
        for path, content in inputs.op_lists.items()
    ]
    units: tuple[TranslationUnit, ...] = ()
    if inputs.source_files:
        from apidefgen.load.registrations.units import read_units  # Other projects need no reader.

        settings, reusable = inputs.settings, previous.units if previous else ()
        units = read_units(inputs.source_files, settings.folder, settings.runtime, files, reusable)
    if previous and previous.ops and (op_lists, units) == ([*known.values()], previous.units):
        return previous
    registry = registry_of(op_lists, units, merged_registrations(units))
    if inputs.settings.op_sources and not (op_lists or registry.registrations or inputs.missing):
        warning = Diagnostics()
        location = inputs.settings.location_of("op_sources")
        advice = "tests and files that git ignores are skipped, unless you name them one by one"
        warning.report(
            rules.EMPTY_INPUT, location, "no C++ source registers an op", suggestion=advice
        )
        return replace(registry, diagnostics=tuple(warning))
    return registry


def registry_of(
    op_lists: Iterable[OpListFile],
    units: tuple[TranslationUnit, ...],
    registrations: Sequence[Registration],
) -> OpRegistry:
    """Combine OpLists and registrations, and report the ops that two OpLists disagree about."""
    files = {file.source.path: file for file in op_lists}
    diagnostics = Diagnostics(found for file in files.values() for found in file.diagnostics)
    ops: dict[str, OpDef] = {}
    for op in (op for file in files.values() for op in file.ops):
        first = ops.setdefault(op.name, op)
        if first is not op and first != op:
            message = f"op {quoted(op.name)} is defined twice, in different ways"
            diagnostics.report(
                rules.INVALID_OP, op.location, message, op=op.name, other_location=first.location
            )
    invalid = {op.name: op for file in files.values() for op in file.invalid_ops}
    for registration in registrations:
        name = registration.name
        diagnostics += registration.diagnostics
        if registration.op:
            ops[name] = registration.op
        elif name and not (registration.is_unreadable and name in ops):
            ops.pop(name, None)
            invalid[name] = name_only(name, registration.location)
    has_unknown_names = not files and not all(each.name for each in registrations)
    return OpRegistry(
        files=files,
        units=units,
        registrations=tuple(registrations),
        ops=dict(sorted(ops.items())),
        invalid_ops={name: op for name, op in invalid.items() if name not in ops},
        diagnostics=tuple(dict.fromkeys(diagnostics)),
        is_complete=all(error.op for error in diagnostics.errors()) and not has_unknown_names,
    )


def merged_registrations(units: Iterable[TranslationUnit]) -> list[Registration]:
    """Return the units' registrations, with one for each name."""
    by_name: dict[str, list[Registration]] = defaultdict(list)
    for registration in (each for unit in units for each in unit.registrations):
        by_name[registration.name].append(registration)
    unnamed = {(each.location, each.fingerprint): each for each in by_name.pop("", ())}
    named = (_with_dependencies(_merged(variants), variants) for variants in by_name.values())
    return [*named, *unnamed.values()]


def _with_dependencies(merged: Registration, variants: list[Registration]) -> Registration:
    """Return the registration with everything that any of its variants depends on."""
    if len(variants) == 1:
        return merged
    return replace(
        merged,
        conditions=frozenset(text for each in variants for text in each.conditions),
        external_names=frozenset(name for each in variants for name in each.external_names),
        words=frozenset(word for each in variants for word in each.words),
    )


def _merged(variants: list[Registration]) -> Registration:
    """Return one registration for those of an op in several files or branches of an `#if`."""
    first = variants[0]
    if invalid := next((each for each in variants if not (each.op or each.is_unreadable)), None):
        return invalid
    if other := next((each for each in variants[1:] if each.meaning != first.meaning), None):
        is_same_place = other.location == first.location
        reason = "it depends on an '#if'" if is_same_place else "it has two different definitions"
        # An `#if` in the shape function repeats them, and changes nothing.
        meanings = [meaning for meaning, _ in groupby(each.meaning for each in variants)]
        earlier = None if is_same_place else first.location
        return Registration.unreadable(
            first.name, first.location, other.location, reason, meanings, earlier
        )
    if first.op and len({each.op and each.op.has_shape_function for each in variants}) > 1:
        return replace(first, op=replace(first.op, has_shape_function=None))
    return first


def with_dtypes_of(registration: Registration | None, listed: OpDef) -> OpDef:
    """Return an OpList's op with the registration's dtypes, where only the release differs.

    An OpList has `numbertype` as it was in the TensorFlow that the library was compiled for.
    """
    if not (registration and registration.op):
        return listed
    updated = {
        name: replace(attr, allowed=registration.op.attrs[name].allowed)
        for name, attr in listed.attrs.items()
        if frozenset(attr.allowed) in registration.dtypes_by_release.get(name, ())
        and attr.allowed != registration.op.attrs[name].allowed
    }
    return replace(listed, attrs=listed.attrs | updated) if updated else listed
