"""A whole package, in which a name can be followed to what it refers to."""

import ast
import builtins
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import TypeAlias

from apidefgen.pysource.assignments import Assignments
from apidefgen.pysource.classes import Hierarchy
from apidefgen.pysource.definitions import (
    CALL,
    SELF,
    SUPER,
    Body,
    Class,
    External,
    Function,
    Member,
    Module,
    Reference,
    Scope,
    Value,
    reference_in,
    reference_to,
)
from apidefgen.pysource.names import Missing, Names
from apidefgen.pysource.scanning import code_of
from apidefgen.source import Source

_BUILTINS = frozenset(vars(builtins))
_DEFINERS_OF_NAMES = "globals", "locals", "vars", "exec", "setattr"
#: How many variables, properties and calls are followed to find out what an object is.
_MAX_DEPTH = 30


@dataclass(frozen=True)
class OpLibrary:
    """What `tf.load_op_library` returns."""


@dataclass(frozen=True)
class LibraryFunction:
    """An attribute of what `tf.load_op_library` returns, such as `zero_out`."""

    name: str


@dataclass(frozen=True)
class Instance:
    """An object of one of the package's classes."""

    class_: Class


@dataclass(frozen=True)
class Method:
    """A method or property, with the class of the object that it is used on."""

    function: Function
    receiver: Class


Target: TypeAlias = Module | Function | Class | Value | External | LibraryFunction | Missing
Object: TypeAlias = Target | OpLibrary | Instance | Method


class Package:
    """The modules of one version of a package, with the means to follow names between them.

    It is made from parsed modules, and never runs or changes them. `find` and `resolve` say what a
    name certainly refers to. `objects` also looks through variables and calls, and says what an
    expression may be.

    For example, after `lib = tf.load_op_library(path)` and `zero_out = lib.zero_out` in
    `acme/ops.py`, `find("acme.ops.zero_out")` is `LibraryFunction("zero_out")`.
    """

    def __init__(
        self,
        name: str,
        modules: Iterable[Module],
        *,
        provided: Mapping[str, Mapping[str, Member]] | None = None,
        unread: Collection[str] = (),
        complete: str | None = None,
    ) -> None:
        """Join modules into a package. The keyword arguments all have full names of modules.

        `provided` has the names that a module gets from elsewhere, before its own code runs.
        `unread` are modules that exist but are not given, such as compiled ones. `complete` is
        the part of the package whose files are all known. A build may add modules to the rest.
        """
        self.name, self.provided = name, provided or {}
        self._unread, self._complete = unread, complete
        self.modules = {module.name: module for module in modules}
        folders = (each.rpartition(".")[0] for each in unread)
        for inner in [name, *self.modules, *self.provided, *folders]:
            while len(inner) >= len(name):
                self.modules.setdefault(inner, Module(inner, name, Source(inner), is_package=True))
                inner = inner.rpartition(".")[0]
        self.names = Names(self.modules, self.provided)
        hierarchy = Hierarchy(self.names)
        self.bases, self.ancestors = hierarchy.bases, hierarchy.ancestors
        self.members, self._too_deep = hierarchy.members, hierarchy.too_deep
        #: Every module, and every class and function outside function bodies.
        self.bodies: list[Body] = [
            each for module in self.modules.values() for each in (module, *module.definitions)
        ]
        self._assignments = Assignments(self.bodies, self.names, hierarchy)
        self.is_certain = self._assignments.is_certain
        self._objects: dict[tuple[Reference, Method | None], tuple[Object, ...]] = {}
        self._targets: dict[Reference, Target] = {}
        self._bound_methods: dict[str, Function] = {}
        self._why_unknown: dict[Module, str] = {}
        self._depth = 0

    # What a name certainly refers to

    def find(self, name: str) -> Target:
        """Return what a full dotted name, such as `acme.layers.Dense.call`, refers to."""
        return self.follow(self._reference(name))

    def resolve(self, scope: Scope, node: ast.expr) -> Target:
        """Return what a dotted name refers to in the body of a module or class."""
        reference = reference_in(scope, node)
        if not reference:
            return External(ast.unparse(node))
        alias = scope.module.typing_imports.get(reference[1])
        if alias and reference[1] not in scope.module.members:
            reference = (*alias.target, *reference[2:])
        return self.follow(reference)

    def follow(self, reference: Reference) -> Target:
        """Return what a reference refers to. The attribute of an unknown object is External."""
        if reference not in self._targets:
            self._targets[reference] = self._follow(reference)
        return self._targets[reference]

    def _follow(self, reference: Reference) -> Target:
        start, rest, _ = self.names.follow(reference)
        target: Target = self._explain(start) if isinstance(start, Missing) else start
        while rest and isinstance(target, Class) and rest[0] in self.members(target):
            target, rest = self.members(target)[rest[0]], rest[1:]
        is_attribute = isinstance(target, Value) and isinstance(target.expression, ast.Attribute)
        if isinstance(target, Missing) or not (rest or is_attribute):
            return target
        match self.evaluate(self.objects(reference)):
            case [LibraryFunction() as function]:
                return function
        return External(".".join([target.name, *rest])) if rest else target

    def exported(self, module: Module, name: str) -> Target:
        """Return what users get for a name. After `rank = _Basics().rank`, that is the method."""
        target = self.follow((module.name, name))
        start, rest, _ = self.names.follow((module.name, name))
        if not (isinstance(start, Value) and self.is_certain(start)):
            return target
        made = start.expression
        if isinstance(made, ast.Attribute) and not rest:
            rest, made = (made.attr,), made.value
        class_ = self.resolve(start.parent, made.func) if isinstance(made, ast.Call) else None
        if not (isinstance(class_, Class) and len(rest) == 1):
            return target
        method = self.members(class_).get(rest[0])
        if not isinstance(method, Function) or method.is_property:
            return target
        # The same method of another object is another function, and cannot replace this one.
        bound = f"{start.name}.{method.short_name}"
        return self._bound_methods.setdefault(bound, replace(method, name=bound))

    def is_op_library(self, value: Value) -> bool:
        """Return whether a value is a loaded library, or a proxy for one."""
        any_function = (*reference_to(value), "<op>")
        return self.evaluate(self.objects(any_function)) == [LibraryFunction("<op>")]

    def copies_op_library(self, module: Module) -> bool:
        """Return whether a module has all the functions of a loaded library as its own names."""
        sources: list[Reference] = []
        if isinstance(hook := module.members.get("__getattr__"), Function):
            sources += code_of(hook).forwards_to
        origins, seen = [module], {module}
        for each in origins:
            sources += code_of(each).copied_to_globals
            for star in each.star_imports:
                other = self.modules.get(star.target[0])
                if other and other not in seen and other.listed_names is None:
                    origins.append(other)
                    seen.add(other)
        return any(OpLibrary() in self.evaluate(self.objects(each)) for each in sources)

    def why_names_are_unknown(self, module: Module) -> str:
        """Return why a module may have more names than were found, or "" if it does not."""
        if module not in self._why_unknown:
            self._why_unknown[module] = ""  # Finding a loader may ask this question again.
            reasons = chain(self._sources_of_names(module), self._unknown_stars(module))
            self._why_unknown[module] = next(reasons, "")
        return self._why_unknown[module]

    def has_all_files(self, module: Module) -> bool:
        """Return whether a module is in the part of the package to which no build adds files."""
        return f"{module.name}.".startswith(f"{self._complete}.")

    def has_too_many_ancestors(self, class_: Class) -> bool:
        """Return whether a class's ancestors are not followed, because there are too many."""
        self.ancestors(class_)
        return class_ in self._too_deep

    def _reference(self, name: str) -> Reference:
        """Split a name after its longest module, so `a.gelu.gelu` works if `a.gelu` is rebound."""
        parts = name.split(".")
        depths = (n for n in range(len(parts) - 1, 0, -1) if ".".join(parts[:n]) in self.modules)
        depth = next(depths, 1)
        return (".".join(parts[:depth]), *parts[depth:])

    def _explain(self, missing: Missing) -> Target:
        """Return what a name is that a module does not define, if it may exist all the same."""
        module, name = missing.module, missing.name
        full_name = f"{module.name}.{name}"
        is_listed = name in (module.listed_names or ())
        if module.tree and name in _BUILTINS and not is_listed:
            return External(name)
        if not name.startswith("_") and self.copies_op_library(module):
            return LibraryFunction(name)
        may_be_built = module.is_package and not self.has_all_files(module)
        is_assigned_later = name not in module.bindings and self._assignments.to(module, name)
        if name.startswith("__") or may_be_built or is_assigned_later or full_name in self._unread:
            return External(full_name)
        return External(full_name) if self.why_names_are_unknown(module) else missing

    def _sources_of_names(self, module: Module) -> Iterator[str]:
        if module.syntax_error:
            yield "it is not valid Python"
        if "__getattr__" in module.members:
            yield "it has a __getattr__, which computes names"
        if not (module.listed_names and self.copies_op_library(module)):
            called = {use.reference for use in code_of(module).uses if use.call}
            for name in _DEFINERS_OF_NAMES:
                if (module.name, name) in called:
                    yield f"it calls {name}(), which may define names"
        for each in module.definitions:
            if code_of(each).changes_globals:
                yield f"{each.short_name} may define names in it"
        if extender := self._assignments.extended_modules.get(module):
            yield f"{extender.name} may define names in it with setattr()"

    def _unknown_stars(self, module: Module) -> Iterator[str]:
        seen = {module}
        for star in module.star_imports:
            pending = [star]
            while pending:
                other = self.modules.get(pending.pop().target[0])
                if other is None:
                    yield f"it imports * from {star.target[0]}"
                elif other not in seen and (other.listed_names is None or other.computed_exports):
                    seen.add(other)
                    pending += other.star_imports
                    if any(self._sources_of_names(other)):
                        yield f"it imports * from {star.target[0]}"

    # What an expression may be

    def objects(self, reference: Reference, inside: Method | None = None) -> tuple[Object, ...]:
        """Return what a reference may lead to. `inside` is the method that has the reference."""
        key = reference, inside if reference[0] in (SELF, SUPER) else None
        if key not in self._objects:
            if self._depth > _MAX_DEPTH:
                return ()
            self._objects[key] = ()  # This ends a cycle, as in a function that returns itself.
            self._depth += 1
            self._objects[key] = self._find_objects(*key)
            self._depth -= 1
        return self._objects[key]

    def evaluate(self, objects: Iterable[Object]) -> list[Object]:
        """Replace each variable by what is assigned to it, and each property by its result."""
        found: list[Object] = []
        pending = list(objects)
        seen = set(pending)
        for each in pending:
            if isinstance(each, Value):
                inner = self._stored(each.parent, each.short_name, None)
            elif isinstance(each, Method) and each.function.is_property:
                inner = self._returned(each.function, each)
            else:
                found.append(each)
                continue
            pending += [one for one in dict.fromkeys(inner) if one not in seen]
            seen.update(inner)
        return found

    def _find_objects(self, reference: Reference, inside: Method | None) -> tuple[Object, ...]:
        found: list[Object]
        if reference[0] not in (SELF, SUPER):
            start, rest, _ = self.names.follow(reference)
            found = [self._explain(start) if isinstance(start, Missing) else start]
        elif inside is None:
            return ()
        elif reference[0] == SELF:
            found, rest = [Instance(inside.receiver)], reference[1:]
        else:
            found, rest = self._inherited(inside, reference[1:2]), reference[2:]
        for part, following in zip(rest, [*rest[1:], ""], strict=False):
            if following.isdigit():
                found = [
                    one for each in self.evaluate(found) for one in self._item(each, following)
                ]
            elif not part.isdigit():
                found = [one for each in self.evaluate(found) for one in self._step(each, part)]
        return tuple(dict.fromkeys(found))

    def _inherited(self, inside: Method, names: tuple[str, ...]) -> list[Object]:
        """Return the method that `super().name` finds."""
        ancestors = self.ancestors(inside.receiver)
        owner = inside.function.parent
        if not (names and isinstance(owner, Class) and owner in ancestors):
            return []
        for each in ancestors[ancestors.index(owner) + 1 :]:
            if isinstance(each, Class) and isinstance(
                found := each.members.get(names[0]), Function
            ):
                return [Method(found, inside.receiver)]
        return []

    def _step(self, owner: Object, name: str) -> Iterable[Object]:
        """Return what an attribute of an object may be, or for CALL its result."""
        match owner:
            case _ if name == CALL:
                return self._result(owner)
            case OpLibrary():
                return [LibraryFunction(name)]
            case Module():
                return self.objects((owner.name, name))
            case External():
                return [External(f"{owner.name}.{name}")]
            case Instance(class_) | (Class() as class_):
                member = self.members(class_).get(name)
                if isinstance(member, Function):
                    return [Method(member, class_)]
                if isinstance(member, Class):
                    return [member]
                ancestors = [each for each in self.ancestors(class_) if isinstance(each, Class)]
                is_stored = any(self._assignments.to(each, name) for each in ancestors)
                if isinstance(owner, Instance) and not (member or is_stored):
                    return self._forwarded(class_, name)
                return [one for each in ancestors for one in self._stored(each, name, class_)]
        return []

    def _forwarded(self, class_: Class, name: str) -> list[Object]:
        """Return what the `__getattr__` of a proxy, such as a lazy loader, gives for a name."""
        hook = self.members(class_).get("__getattr__")
        if not isinstance(hook, Function):
            return []
        inside = Method(hook, class_)
        others = [one for each in code_of(hook).forwards_to for one in self.objects(each, inside)]
        # Only a library is followed, since proxies of proxies could go round in a circle.
        return [LibraryFunction(name)] if OpLibrary() in self.evaluate(others) else []

    def _result(self, called: Object) -> Iterable[Object]:
        match called:
            case External(name) if name.endswith(".load_op_library"):
                return [OpLibrary()]
            case Class():
                return [Instance(called)]
            case Function():
                return self._returned(called, None)
            case Method(function):
                return self._returned(function, called)
        return []

    def _item(self, called: Object, position: str) -> list[Object]:
        """Return what a function may return at one position of a tuple."""
        inside = called if isinstance(called, Method) else None
        function = inside.function if inside else called
        if not isinstance(function, Function):
            return []
        items = code_of(function).returned_items.get(position, ())
        return [one for each in items for one in self.objects(each, inside)]

    def _returned(self, function: Function, inside: Method | None) -> list[Object]:
        return [one for each in code_of(function).returned for one in self.objects(each, inside)]

    def _stored(self, scope: Scope, name: str, receiver: Class | None) -> list[Object]:
        found: list[Object] = []
        for values, writer in self._assignments.to(scope, name):
            inside = None
            if isinstance(writer, Function) and isinstance(writer.parent, Class):
                inside = Method(writer, receiver or writer.parent)
            found += [one for each in values for one in self.objects(each, inside)]
        return found
