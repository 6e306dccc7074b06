"""Checks the hand-written modules against the generated API, for mistakes that fail at run time."""

from collections.abc import Iterator
from functools import cached_property

from apidefgen import rules
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Diagnostics, counted, did_you_mean, listed, quoted
from apidefgen.source import Location
from apidefgen.targets.api import Api, Symbol
from apidefgen.targets.python.functions import op_names
from apidefgen.targets.python.modules.lookup import Generated, Lookup, Missing, ModuleName, Outside
from apidefgen.targets.python.modules.parsed import Alias, ParsedModule
from apidefgen.targets.python.modules.reading import HandWritten
from apidefgen.targets.python.modules.scanning import Arguments, DottedName, Use, location_at
from apidefgen.targets.python.names import OWN_NAMES, RAW_MODULE, endpoint_path, hidden_path


def check_modules(
    api: Api, settings: Settings, hand_written: HandWritten, lookup: Lookup
) -> Diagnostics:
    """Return findings for missing names, invalid calls, and gradients of unknown ops."""
    checker = _Checker(api, settings, lookup)
    exporting = hand_written.exporting_modules
    for module in hand_written.modules:
        checker.check_uses(module)
        checker.check_exports(module)
        checker.check_gradients(module)
    for module in hand_written.outer_modules:
        for location in module.computed_exports:
            message = "__all__ must be a list of names in quotes"
            checker.found.report(rules.INVALID_MODULE, location, message)
    if init := hand_written.init:
        checker.check_init(init, exporting)
    return checker.found


class _Checker:
    """Collects the findings about one package's modules."""

    def __init__(self, api: Api, settings: Settings, lookup: Lookup) -> None:
        self._api, self._settings, self._lookup = api, settings, lookup
        self.found = Diagnostics()

    def check_uses(self, module: ParsedModule) -> None:
        """Report each missing name once for the module, and each wrong call of an op."""
        uses = [use for each in module.uses.values() for use in each if not use.is_guarded]
        reported: set[Missing] = set()
        for use in uses:
            target = self._lookup.find(use.name)
            if isinstance(target, Missing) and target not in reported:
                # An undefined variable is for Python's own linters, which know all its scopes.
                if target.module != module.path or use.is_import:
                    reported.add(target)
                    self._report_missing(target, _location(module, use))
            elif isinstance(target, Generated) and use.arguments:
                self._check_call(target, use.arguments, _location(module, use))

    def check_exports(self, module: ParsedModule) -> None:
        """Report the names in `__all__` that the module does not define."""
        for name, location in module.exports.items():
            if self._lookup.find_in(module.path, name) == Missing(module.path, name):
                self.found.report(
                    rules.UNKNOWN_NAME,
                    location,
                    f"__all__ lists {quoted(name)}, which this module does not define",
                    subject=".".join([*module.path, name]),
                    suggestion=did_you_mean(name, module.members),
                )

    def check_gradients(self, module: ParsedModule) -> None:
        """Warn about the gradients of ops that no OpList has."""
        for op_name, registration in module.gradients.items():
            if op_name not in self._api.ops:
                self.found.report(
                    rules.UNKNOWN_GRADIENT_OP,
                    registration.location,
                    f"this registers a gradient for {quoted(op_name)}, and no OpList has that op",
                    subject=op_name,
                    suggestion=did_you_mean(op_name, self._api.ops),
                )

    def check_init(self, init: ParsedModule, exporting: list[ParsedModule]) -> None:
        """Check the top-level `__init__.py`, whose code runs at the end of the generated one."""
        taken = {*self._lookup.namespaces[()].defined_names, *OWN_NAMES}
        for name, member in init.members.items():
            if name in taken and not (isinstance(member, Alias) and self._is_same(name, member)):
                message = f"this replaces {self._api.package}.{name}, which the package has already"
                self.found.report(
                    rules.INVALID_MODULE, member.location, message, suggestion="rename yours"
                )
        root = tuple(self._api.package.split("."))
        for module in exporting:
            for use in module.uses[".".join(module.path)]:
                name = use.name[-1]
                is_own = name in init.members and name not in taken and use.name[:-1] == root
                if is_own and use.is_import and not self._is_module((name,), use.name):
                    self.found.report(
                        rules.INVALID_MODULE,
                        _location(module, use),
                        f"this module runs before __init__.py defines {quoted(name)}",
                        suggestion="define it in another module, and import it from there",
                    )

    def _is_module(self, path: DottedName, full_name: DottedName) -> bool:
        return self._lookup.find(full_name) == ModuleName(path)

    def _is_same(self, name: str, alias: Alias) -> bool:
        """Return whether an import in `__init__.py` binds a name to what it already refers to."""
        target = self._lookup.find(alias.target)
        for wrapper in self._lookup.namespaces[()].wrappers:
            if name in wrapper.exports:
                return target == self._lookup.find_in(wrapper.path, name)
        if isinstance(target, Generated):
            return target.name.path == (name,)
        return target == ModuleName((name,)) or target == Outside(f"{self._api.package}.{name}")

    def _report_missing(self, missing: Missing, location: Location) -> None:
        path = (*missing.module, missing.name)
        op = self._ops_by_possible_path.get(path)
        if op is None:
            suggestion = did_you_mean(missing.name, sorted(self._lookup.names_in(missing.module)))
        elif not op.is_selected:
            suggestion = f"'only' or 'exclude' leaves out {op.op.name}"
        elif op.is_skipped:
            suggestion = (
                f"{op.op.name} has visibility SKIP: make it HIDDEN to call it from a module"
            )
        elif op.names:
            suggestion = f"the function of {op.op.name} is {self._api.package}.{op.names[0]}"
        else:
            suggestion = f"the API version leaves out every name of {op.op.name}"
        self.found.report(
            rules.UNKNOWN_NAME,
            location,
            f"{'.'.join([self._api.package, *path])} does not exist",
            subject=".".join(path),
            suggestion=suggestion,
        )

    @cached_property
    def _ops_by_possible_path(self) -> dict[DottedName, Symbol]:
        """Return the ops by the paths that they would have with other overrides, or if selected."""
        found = {}
        prefixes = self._settings.prefixes
        for name, op in self._api.ops.items():
            defaults = hidden_path(name), endpoint_path(name, prefixes), (RAW_MODULE, name)
            names = op_names(op.op, self._settings).live
            found.update(dict.fromkeys([*defaults, *(each.path for each in names)], op))
        return found

    def _check_call(self, function: Generated, arguments: Arguments, location: Location) -> None:
        is_raw = function.name is function.op.raw_name
        for keyword, problem, suggestion in _call_problems(function.op, arguments, is_raw):
            self.found.report(
                rules.INVALID_CALL,
                location,
                f"{self._api.package}.{function.name}() {problem}",
                op=function.op.op.name,
                subject=keyword,
                suggestion=suggestion,
            )


def _call_problems(
    op: Symbol, arguments: Arguments, is_raw: bool
) -> Iterator[tuple[str, str, str]]:
    """Yield the keyword, problem and suggestion for each `TypeError` that the call would raise."""
    names = [each.name for each in op.parameters]
    limit = 0 if is_raw else sum(each.passing.allows_position for each in op.parameters)
    if arguments.positional > limit:
        takes = counted(limit, "positional argument")
        yield "", f"takes at most {takes}, and gets {arguments.positional}", ""
        return
    current = {former: each.name for each in op.parameters for former in each.former_names}
    passed = set(names[: arguments.positional])
    has_unknown_keyword = False
    for keyword in arguments.keywords:
        name = current.get(keyword, keyword)
        if name not in names:
            has_unknown_keyword = True
            yield keyword, f"has no parameter {quoted(keyword)}", did_you_mean(keyword, names)
        elif name in passed:
            yield keyword, f"gets {quoted(name)} twice", ""
        passed.add(name)
    required = (each.name for each in op.parameters if each.is_required)
    missing = [name for name in required if name not in passed]
    if missing and not (arguments.has_stars or has_unknown_keyword):
        yield missing[0], f"needs {listed(map(quoted, missing), 'and')}", ""


def _location(module: ParsedModule, use: Use) -> Location:
    return location_at(module.location.source, use.line, use.column)
