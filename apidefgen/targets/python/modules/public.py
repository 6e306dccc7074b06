"""Works out the public API of the hand-written modules.

Public are the names that a module exports to its namespace, the modules that users can import,
and the names in those modules.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from apidefgen.source import Location
from apidefgen.targets.api import Api
from apidefgen.targets.python.modules.calls import CallGraph
from apidefgen.targets.python.modules.classes import Hierarchy
from apidefgen.targets.python.modules.expressions import replace_names
from apidefgen.targets.python.modules.lookup import (
    Generated,
    Lookup,
    Missing,
    ModuleName,
    Outside,
    Target,
)
from apidefgen.targets.python.modules.model import (
    Class,
    Definition,
    Function,
    GeneratedFunction,
    Module,
    ModulesApi,
    Parameter,
    Property,
    PublicName,
    Unreadable,
    Value,
)
from apidefgen.targets.python.modules.parsed import Alias, ParsedClass, ParsedModule
from apidefgen.targets.python.modules.reading import HandWritten
from apidefgen.targets.python.modules.scanning import DottedName

_OPERATORS = "add", "sub", "mul", "matmul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor"
#: The special methods that users call through Python's syntax, other than those of every object.
_PUBLIC_SPECIAL_METHODS = {
    f"__{name}__"
    for name in (
        *("call", "enter", "exit", "iter", "next", "len", "abs", "neg", "invert"),
        *("contains", "getitem", "setitem", "delitem", "lt", "le", "gt", "ge"),
        *_OPERATORS,
        *(f"r{operator}" for operator in _OPERATORS),
    )
}


def build_modules_api(api: Api, hand_written: HandWritten, lookup: Lookup) -> ModulesApi:
    """Follow re-exports and inheritance, and return everything that users can reach."""
    definitions = _Definitions(api, lookup)
    names: dict[str, PublicName] = {}
    seen: set[int] = set()
    found = _public_targets(hand_written, lookup)
    for path in sorted(found, key=lambda path: (len(path), path)):
        target, location = found[path]
        dotted = ".".join(path)
        definition = definitions.of(target, dotted, location)
        is_canonical = id(definition) not in seen and not isinstance(definition, GeneratedFunction)
        names[dotted] = PublicName(dotted, definition, location, is_canonical)
        seen.add(id(definition))
    names = dict(sorted(names.items()))
    modules = hand_written.modules
    return ModulesApi(
        names=names,
        gradients={op: each for module in modules for op, each in module.gradients.items()},
        keras_names={name: each for module in modules for name, each in module.keras_names.items()},
        docstrings=tuple(each for module in modules for each in module.docstrings),
        unreadable=(
            *(each for name in names.values() if name.is_canonical for each in _unreadable(name)),
            *(each for module in modules for each in module.computed_registrations),
        ),
        docstring=hand_written.init.docstring if hand_written.init else None,
    )


def _public_targets(
    hand_written: HandWritten, lookup: Lookup
) -> dict[DottedName, tuple[Target, Location]]:
    """Return what each public path refers to, and the location that makes it public."""
    found: dict[DottedName, tuple[Target, Location]] = {}

    def add_names(home: DottedName, module: ParsedModule) -> None:
        for name, location in public_names_of(module, lookup).items():
            target = lookup.find_in(module.path, name)
            is_generated = isinstance(target, Generated) and target.name.path == (*home, name)
            is_namespace = isinstance(target, ModuleName) and (*home, name) in lookup.namespaces
            if not (is_generated or is_namespace):
                found[(*home, name)] = target, location
            # After `from .text import metrics`, users reach that module's names under `metrics`.
            inner = lookup.modules.get(target.path) if isinstance(target, ModuleName) else None
            if inner and inner.path != (*home, name) and inner not in being_added:
                being_added.append(inner)
                add_names((*home, name), inner)
                being_added.pop()

    being_added: list[ParsedModule] = []
    exporting = set(hand_written.exporting_modules)
    for module in hand_written.modules:
        if module in exporting:
            add_names(module.path[:-1], module)
        if not module.path:
            add_names((), module)
        elif _is_importable(module, module in exporting):
            found.setdefault(module.path, (ModuleName(module.path), module.location))
            add_names(module.path, module)
    return found


def _is_importable(module: ParsedModule, is_exporting: bool) -> bool:
    """Return whether a hand-written module is itself a public name.

    Private modules are not, nor are those that only add wrappers or register gradients.
    """
    if any(part.startswith("_") for part in module.path):
        return False
    return module.is_package or not (is_exporting or module.registers_gradients)


def public_names_of(module: ParsedModule, lookup: Lookup) -> Mapping[str, Location]:
    """Return the names in `__all__`, or else those that the module defines without a `_`.

    An `__init__.py` also offers what it imports from the package.
    """
    if module.listed_names is not None and not module.computed_exports:
        return module.listed_names
    names = dict(lookup.star_names(module)) if module.is_package else {}
    names = {name: at for name, at in names.items() if _is_reexport(module, name, lookup)}
    for name, member in module.members.items():
        is_import = isinstance(member, Alias) and member.is_import
        if not is_import or (module.is_package and _is_reexport(module, name, lookup)):
            names[name] = member.location
    return {name: at for name, at in names.items() if not name.startswith("_")} | {**module.exports}


def _is_reexport(module: ParsedModule, name: str, lookup: Lookup) -> bool:
    target = lookup.find_in(module.path, name)
    if isinstance(target, Outside):
        return target.full_name.startswith(f"{lookup.package}.")
    return target != ModuleName(())


def _unreadable(name: PublicName) -> Iterator[Unreadable]:
    definition = name.definition
    if isinstance(definition, GeneratedFunction):
        return
    if definition.unreadable:
        yield Unreadable(name.path, definition.unreadable, definition.location)
    if isinstance(definition, Class):
        constructor = None if definition.unreadable else definition.constructor
        for method_name, method in {"__init__": constructor, **definition.methods}.items():
            if method and method.unreadable not in ("", definition.unreadable):
                yield Unreadable(f"{name.path}.{method_name}", method.unreadable, method.location)
        for member_name, value in definition.attributes.items():
            if value.unreadable:
                yield Unreadable(f"{name.path}.{member_name}", value.unreadable, value.location)


class _Definitions:
    """Builds and caches public definitions, adding what they inherit and the ops they call."""

    def __init__(self, api: Api, lookup: Lookup) -> None:
        self._lookup = lookup
        self._hierarchy = Hierarchy(lookup)
        self._calls = CallGraph(api, lookup, self._hierarchy)
        self._module_paths = {each.location.path: path for path, each in lookup.modules.items()}
        self._done: dict[object, Definition] = {}

    def of(self, target: Target, path: str, location: Location) -> Definition:
        """Return the definition for the target of a public name."""
        match target:
            case Generated(op, name):
                return GeneratedFunction(str(name), op.op.name)
            case Outside(full_name):
                return Value(path, location, full_name, unreadable=f"it comes from {full_name}")
            case Missing():
                return Value(path, location, unreadable="it is not defined")
            case Value():
                return target
        key = type(target), target.path
        if key not in self._done:
            if isinstance(target, ModuleName):
                self._done[key] = self._module(target.path, location)
            elif isinstance(target, Function):
                self._done[key] = self._function(target)
            else:
                self._done[key] = self._class(target)
        return self._done[key]

    def _module(self, path: DottedName, location: Location) -> Module:
        module = self._lookup.modules.get(path)
        if module is None:
            return Module(".".join(path), location)
        if module.computed_exports:
            reason = "its __all__ is computed"
        else:
            is_listed = module.listed_names is not None
            reason = module.unreadable if is_listed else self._lookup.why_unknown(path)
        return Module(".".join(path), module.location, module.docstring, reason)

    def _function(self, function: Function) -> Function:
        module = self._module_paths[function.location.path]
        parameters = tuple(self._with_default_value(each, module) for each in function.parameters)
        return replace(function, parameters=parameters, ops=self._calls.ops_of(function.path))

    def _with_default_value(self, parameter: Parameter, module: DottedName) -> Parameter:
        return parameter._replace(default_value=self._expand(parameter.default_value, module))

    def _expand(self, source: str, module: DottedName, depth: int = 3) -> str:
        """Return an expression with the package's constants replaced by their values."""

        def value_of(name: str) -> str | None:
            constant = self._lookup.find_in(module, name)
            if not (isinstance(constant, Value) and constant.source):
                return None
            home = self._module_paths[constant.location.path]
            return self._expand(constant.source, home, depth - 1)

        return replace_names(source, value_of) if depth else source

    def _class(self, class_: ParsedClass) -> Class:
        members = {
            name: member
            for name, member in self._hierarchy.members(class_).items()
            if not name.startswith("_") or name in _PUBLIC_SPECIAL_METHODS
        }
        constructor = self._hierarchy.constructor(class_)
        return Class(
            path=class_.path,
            location=class_.location,
            bases=self._hierarchy.bases(class_),
            constructor=constructor and self._function(constructor),
            methods={
                name: self._function(each)
                for name, each in members.items()
                if isinstance(each, Function)
            },
            properties={name: each for name, each in members.items() if isinstance(each, Property)},
            attributes={name: each for name, each in members.items() if isinstance(each, Value)},
            docstring=class_.docstring,
            deprecation=class_.deprecation,
            ops=self._calls.ops_of(class_.path),
            unreadable=self._hierarchy.why_unreadable(class_),
        )
