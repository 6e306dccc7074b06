"""Describes changes to a target as a whole."""

from typing_extensions import assert_never

from apidefgen.changes import kinds, package
from apidefgen.changes.finding import Wording
from apidefgen.changes.locations import Where
from apidefgen.changes.pairs import ApiPair, SymbolPair
from apidefgen.changes.wording.calls import sample_call
from apidefgen.diagnostics import first_few
from apidefgen.report.markdown import code
from apidefgen.rules import Severity


def wording(change: package.PackageChange, pair: SymbolPair) -> Wording:
    """Describe a change to a whole target for its reviewer."""
    apis = pair.apis
    settings, target = apis.new_target.settings, apis.new.target
    importing = f"import {apis.old.package}"
    match change:
        case package.TargetRemoved():
            where = Where(apis.config_location, is_in_base=True)
            message = f"the package {change.package} is no longer generated"
            advice = "" if target else "keep the 'stubs' section in the config, even if it is empty"
            return Wording(kinds.TARGET_REMOVED, where, message, "", importing, advice)
        case package.PackageRenamed(old, new):
            has_own_key = target and settings.targets[target].package
            keys = ("targets", target, "package") if has_own_key else ("package",)
            where, message = Where(settings.location_of(*keys)), f"the package {old} is now {new}"
            return Wording(kinds.PACKAGE_RENAMED, where, message, call=importing)
        case package.DistributionRenamed(old, new):
            where = Where(settings.location_of("stubs", "distribution", "name"))
            message = f"the distribution {old} is now {new}"
            return Wording(kinds.DISTRIBUTION_RENAMED, where, message, call=f"pip install {old}")
        case package.KeywordOnlySwitched():
            return _keyword_only_wording(change, apis)
        case package.LibraryRemoved():
            return _library_wording(change, apis)
        case package.RegistrationRemoved():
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
        case package.FilesMoved():
            moves = [f"{old} is {f'now {new}' if new else 'gone'}" for old, new in change.moves]
            where = Where(change.location)
            return Wording(kinds.FILE_MOVED, where, first_few(moves, 3), change.template)
        case package.TemplateEdited():
            where = Where(change.location, is_in_base=change.is_deleted)
            message = f"{change.name} changed, and the generated code was not compared"
            return Wording(kinds.TEMPLATE_CHANGED, where, message, change.name)
        case package.UnreadableEdited(part):
            where = Where(part.location, change.is_in_base)
            message = f"{part.path} was not compared in full, because {part.reason}"
            message += " in the base" if change.is_in_base else ""
            if change.similar:
                message += f"; the same applies to {first_few(change.similar)}"
            return Wording(kinds.NOT_COMPARED, where, message, part.path)
        case _:
            assert_never(change)


def _keyword_only_wording(change: package.KeywordOnlySwitched, apis: ApiPair) -> Wording:
    where = Where(apis.new_target.settings.location_of("stubs", "keyword_only"))
    if change.new is True:
        message = "optional attrs and 'name' are now keyword-only"
        call = _call_with_positional_option(apis)
        severity = None if call else Severity.NOTE
        return Wording(kinds.MADE_KEYWORD_ONLY, where, message, call=call, severity=severity)
    if change.new == "warn" and change.old is False:
        message = "passing optional attrs or 'name' by position now gives a warning"
        advice = "keep the warning for a release or more, before you set it to true"
        return Wording(kinds.MADE_KEYWORD_ONLY, where, message, "", "", advice, Severity.WARNING)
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


def _library_wording(change: package.LibraryRemoved, apis: ApiPair) -> Wording:
    if change.ops:
        message = f"{change.name} is gone, but the OpList still has {first_few(change.ops)}"
        call = sample_call(apis.op_pair(change.ops[0]))
    else:
        message = f"{change.name} is gone, and the OpList does not record which ops need it"
        call = f"{apis.old.package}.load_libraries()"
    where = Where(apis.new_target.settings.location_of("libraries"))
    severity = Severity.WARNING if change.may_be_replaced else None
    return Wording(kinds.LIBRARY_REMOVED, where, message, change.name, call, severity=severity)


def release_note(change: package.PackageChange) -> str:
    """Describe a change to a whole target for its users. Return "" if they are not affected."""
    match change:
        case package.TargetRemoved():
            return "The package is no longer provided."
        case package.PackageRenamed(old, new):
            return f"The package {code(old)} is now called {code(new)}."
        case package.DistributionRenamed(old, new):
            return f"Install it as {code(new)}, and no longer as {code(old)}."
        case package.KeywordOnlySwitched():
            if change.new is True:
                return "Optional parameters, and `name`, must now be passed by keyword."
            if change.new == "warn":
                return "Passing optional parameters, or `name`, by position is deprecated."
            return "Optional parameters can now be passed by position."
        case package.LibraryRemoved():
            return f"The library {code(change.name)} is no longer included."
        case package.RegistrationRemoved():
            kind, name = change.registration
            if kind == "gradient":
                return f"The op {code(name)} no longer has a gradient."
            if kind == "no gradient":
                return f"Computing a gradient through the op {code(name)} can now raise an error."
            return f"Keras models that were saved with {code(name)} no longer load."
        case package.FilesMoved():
            moves = [
                f"{code(old)} is {f'now {code(new)}' if new else 'removed'}"
                for old, new in change.moves
            ]
            return f"Files have other paths: {first_few(moves)}."
        case package.TemplateEdited():
            return "The generated code may differ in ways that are not listed here."
        case package.UnreadableEdited(part):
            note = f"{code(part.path)} may differ in ways that are not listed here."
            return "" if change.is_new or change.is_same_class else note
        case _:
            assert_never(change)
