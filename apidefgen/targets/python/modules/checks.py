"""Checks a library's own Python for mistakes that fail at run time, such as a wrong call."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property

from apidefgen import rules
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Diagnostics, counted, did_you_mean, listed, nearest, quoted
from apidefgen.load.inputs import OpRegistry
from apidefgen.pysource.classes import MAX_ANCESTORS
from apidefgen.pysource.decorators import registrations
from apidefgen.pysource.definitions import SELF, SUPER, Alias, Class, Function, Module
from apidefgen.pysource.import_order import early_uses
from apidefgen.pysource.names import Missing
from apidefgen.pysource.package import LibraryFunction, Method, Package, Target
from apidefgen.pysource.scanning import Use, code_of
from apidefgen.source import Location
from apidefgen.targets.api import Api, Symbol
from apidefgen.targets.python.functions import op_names
from apidefgen.targets.python.loaded import loaded_name, loaded_raw_name
from apidefgen.targets.python.modules.op_functions import OpFunctions
from apidefgen.targets.python.names import RAW_MODULE, endpoint_path, hidden_path

#: What a loaded library has besides the functions of its ops.
_OTHER_LIBRARY_NAME = re.compile(r"_\w*|LIB_HANDLE|OP_LIST|\w+_eager_fallback")


def check_package(
    package: Package, generated: Api, settings: Settings, registry: OpRegistry
) -> Diagnostics:
    """Return findings for missing names, invalid calls, failing imports and unknown gradients."""
    checker = _Checker(package, generated, settings, registry)
    for module in package.modules.values():
        checker.check_uses(module)
        checker.check_exports(module)
        checker.check_depth(module)
    checker.check_import_order()
    checker.check_gradients()
    return checker.found


class _Checker:
    """Collects the findings about one package's modules."""

    def __init__(
        self, package: Package, api: Api, settings: Settings, registry: OpRegistry
    ) -> None:
        self._package, self._api, self._settings, self._registry = package, api, settings, registry
        self._ops = OpFunctions(api)
        self.found = Diagnostics()

    def check_uses(self, module: Module) -> None:
        """Report each missing name once for the module, and each wrong call of an op."""
        uses = [(body, use) for body in (module, *module.definitions) for use in code_of(body).uses]
        imports = [use for _, use in uses if isinstance(use.node, ast.alias)]
        # A name whose import may fail is likely to be tested before it is used.
        skipped = {self._target(module, use) for use in imports if use.is_guarded}
        for body, use in uses:
            target = None if use.is_guarded else self._target(body, use)
            if target and (function := self._ops.find(target)):
                if use.call:
                    self._check_call(function, target.name, use.call, module.locate(use.node))
                continue
            is_new = isinstance(target, Missing | LibraryFunction) and target not in skipped
            if target and is_new and self._writes_name(use, target, module):
                skipped.add(target)
                self._report_missing(target, module, module.locate(use.node))

    def _target(self, body: Module | Function | Class, use: Use) -> Target | None:
        if use.reference[0] not in (SELF, SUPER):
            return self._package.follow(use.reference)
        if len(use.reference) > 2 and isinstance(body, Function) and isinstance(body.parent, Class):
            match self._package.objects(use.reference, Method(body, body.parent)):
                case [LibraryFunction() as function]:
                    return function
        return None

    def _writes_name(self, use: Use, missing: Target, module: Module) -> bool:
        """Return whether a use itself has a missing name, and not an import that it goes through.

        An undefined variable does not count. That is for Python's linters, which know all scopes.
        """
        origin, *parts = use.reference
        if isinstance(use.node, ast.alias):
            parts += origin.split(".")
        elif origin == module.name:
            parts = parts[1:]
        names = self._package.names
        steps = [] if origin in (SELF, SUPER) else names.follow(use.reference).steps
        binders = {
            each for each, name in steps if name == missing.name and name in names.namespace(each)
        }
        return missing.name in parts and binders <= {module}

    def check_depth(self, module: Module) -> None:
        """Report the classes that have more ancestors than the limit."""
        for each in module.definitions:
            if isinstance(each, Class) and self._package.has_too_many_ancestors(each):
                message = f"this class inherits from more than the limit of {MAX_ANCESTORS} classes"
                self.found.report(rules.INVALID_MODULE, each.location, message, subject=each.path)

    def check_exports(self, module: Module) -> None:
        """Report the names in `__all__` that the module does not define."""
        if not module.has_all:  # `remove_undocumented` accepts any names.
            return
        for name, location in (module.listed_names or {}).items():
            target = self._package.follow((module.name, name))
            if target == Missing(module, name):
                self.found.report(
                    rules.UNKNOWN_NAME,
                    location,
                    f"__all__ lists {quoted(name)}, which this module does not define",
                    subject=".".join(filter(None, [module.path, name])),
                    suggestion="import it outside 'if TYPE_CHECKING:'"
                    if name in module.typing_imports
                    else did_you_mean(name, module.members),
                )
            elif target == LibraryFunction(name) and not self._ops.find(target):
                self._report_missing(target, module, location)

    def check_import_order(self) -> None:
        """Report the names that are used at import time before they are defined."""
        package = self._package
        # A library that is read in place may rely on its users importing things in one order.
        copied = [each for each in package.modules.values() if package.has_all_files(each)]
        entries = [each for each in copied if "._" not in f".{each.path}"]
        for location, module, name, entry in early_uses(package, entries):
            member = package.names.namespace(module)[name]
            suggestion = "import it inside the function that uses it, or move it to another module"
            origin = package.modules.get(member.target[0]) if isinstance(member, Alias) else None
            if origin and name not in package.provided.get(module.name, {}):
                suggestion = f"import it from {origin.name}"
            definer = "__init__.py" if module.name == self._api.package else module.name
            self.found.report(
                rules.INVALID_MODULE,
                location,
                f"this module runs before {definer} defines {quoted(name)}, "
                f"so 'import {entry.name}' fails",
                subject=f"{module.name}.{name}",
                suggestion=suggestion,
            )

    def check_gradients(self) -> None:
        """Warn about the gradients of ops that no OpList has."""
        for kind, op, _, location in registrations(self._package):
            if kind != "Keras object" and op and op not in self._api.ops and self._is_absent(op):
                self.found.report(
                    rules.UNKNOWN_GRADIENT_OP,
                    location,
                    f"this registers a gradient for {quoted(op)}, and no OpList has that op",
                    subject=op,
                    suggestion=did_you_mean(op, self._api.ops),
                )

    def _is_absent(self, name: str) -> bool:
        """Return False if a name may be that of an op whose definition could not be read."""
        unread = self._registry.invalid_ops
        spellings = (spell(op) for op in unread for spell in (str, loaded_name, loaded_raw_name))
        return self._registry.is_complete and name not in spellings

    def _report_missing(self, missing: Target, user: Module, location: Location) -> None:
        """Report a target if it is a name that a module or a loaded library does not have."""
        name = missing.name
        if isinstance(missing, Missing):
            message = f"{missing.module.name}.{name} does not exist"
            subject = ".".join(filter(None, [missing.module.path, name]))
            suggestion = self._advice(missing)
        elif isinstance(missing, LibraryFunction) and self._is_absent(name):
            # A copied module loads a library by itself only if that has other ops than ours.
            if _OTHER_LIBRARY_NAME.fullmatch(name) or self._package.has_all_files(user):
                return
            message, subject = f"no op has the function {quoted(name)} in a loaded library", name
            similar = nearest(name, map(loaded_name, self._api.ops))
            suggestion = "add its op to 'op_sources' or 'ops'"
            suggestion = (
                f"did you mean '{similar}'? If not, {suggestion}" if similar else suggestion
            )
        else:
            return
        self.found.report(
            rules.UNKNOWN_NAME, location, message, subject=subject, suggestion=suggestion
        )

    def _advice(self, missing: Missing) -> str:
        module = missing.module
        if missing.name in module.typing_imports:
            return f"{module.name} imports it only under 'if TYPE_CHECKING:'"
        symbol = self._ops_by_possible_name.get(f"{module.name}.{missing.name}")
        if symbol is None:
            inner = (each.rpartition(".") for each in self._package.modules)
            names = [name for parent, _, name in inner if parent == module.name]
            return did_you_mean(
                missing.name, sorted({*names, *self._package.names.namespace(module)})
            )
        op = symbol.op.name
        if not symbol.is_selected:
            return f"'only' or 'exclude' leaves out {op}"
        if symbol.is_skipped:
            return f"{op} has visibility SKIP: make it HIDDEN to call it from a module"
        if symbol.names:
            return f"the function of {op} is {self._api.spell(symbol.names[0])}"
        return f"the API version leaves out every name of {op}"

    @cached_property
    def _ops_by_possible_name(self) -> dict[str, Symbol]:
        """Return the ops by the names that they would have with other overrides, or if selected."""
        found: dict[str, Symbol] = {}
        prefixes = self._settings.prefixes
        for name, symbol in self._api.ops.items():
            defaults = hidden_path(name), endpoint_path(name, prefixes), (RAW_MODULE, name)
            paths = [*defaults, *(each.path for each in op_names(symbol.op, self._settings).live)]
            found |= {".".join([self._api.package, *path]): symbol for path in paths}
        return found if self._package.provided else {}

    def _check_call(self, function: Symbol, name: str, call: ast.Call, at: Location) -> None:
        for keyword, problem, suggestion in _call_problems(function, call):
            self.found.report(
                rules.INVALID_CALL,
                at,
                f"{name}() {problem}",
                op=function.op.name,
                subject=keyword,
                suggestion=suggestion,
            )


def _call_problems(function: Symbol, call: ast.Call) -> Iterator[tuple[str, str, str]]:
    """Yield the keyword, problem and suggestion for each `TypeError` that the call would raise."""
    positional = sum(not isinstance(each, ast.Starred) for each in call.args)
    keywords = [each.arg for each in call.keywords if each.arg]
    has_stars = positional + len(keywords) < len(call.args) + len(call.keywords)
    names = [each.name for each in function.parameters]
    limit = sum(each.passing.allows_position for each in function.parameters)
    if positional > limit:
        takes = counted(limit, "positional argument")
        yield "", f"takes at most {takes}, and gets {positional}", ""
        return
    current = {former: each.name for each in function.parameters for former in each.former_names}
    passed = set(names[:positional])
    has_unknown_keyword = False
    for keyword in keywords:
        name = current.get(keyword, keyword)
        if name not in names:
            has_unknown_keyword = True
            yield keyword, f"has no parameter {quoted(keyword)}", did_you_mean(keyword, names)
        elif name in passed:
            yield keyword, f"gets {quoted(name)} twice", ""
        passed.add(name)
    required = (each.name for each in function.parameters if each.is_required)
    missing = [name for name in required if name not in passed]
    if missing and not (has_stars or has_unknown_keyword):
        yield missing[0], f"needs {listed(map(quoted, missing), 'and')}", ""
