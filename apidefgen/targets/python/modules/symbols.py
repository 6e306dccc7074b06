"""Makes a `Symbol` for each name of a library's own Python."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial

from apidefgen.pysource.calls import CallGraph
from apidefgen.pysource.decorators import deprecation, registrations, why_unreadable
from apidefgen.pysource.definitions import (
    Class,
    External,
    Function,
    Module,
    Value,
    find_decorator,
    last_name,
    source_text,
)
from apidefgen.pysource.package import Instance, Method, Package, Target
from apidefgen.pysource.public import (
    Name,
    Privacy,
    importable_names,
    is_public_member,
    public_names,
)
from apidefgen.pysource.scanning import code_of
from apidefgen.pysource.signatures import (
    annotation_text,
    constructor_of,
    signature_of,
    why_members_are_unknown,
)
from apidefgen.targets.api import Api, Docstring, Path, Registration, Signature, Symbol, SymbolKind
from apidefgen.targets.literals import string_literal
from apidefgen.targets.naming import FunctionName
from apidefgen.targets.python.modules.op_functions import OpFunctions
from apidefgen.targets.symbols import Base, Factory, OwnCode

#: Calls whose result is never a function or class that users call.
_DATA_CALLS = {"TypeVar", "auto", "compile", "constant", "dict", "field", "float", "frozenset"}
_DATA_CALLS |= {"getLogger", "int", "list", "object", "set", "str", "tuple"}


def with_own_code(api: Api, package: Package, ops: OpFunctions, private: Sequence[str]) -> Api:
    """Add the names of a package's own code to an API. `private` is `python.private`."""
    privacy = Privacy(package.name, private)
    # An `__init__.py` may list a generated name, which the API has already.
    names = [name for name in public_names(package, privacy) if name.path not in api.by_path]
    builder = _Builder(package, ops, names)
    first_paths: dict[Target, Path] = {}
    for name in names:
        first_paths.setdefault(name.target, name.path)
    registered = list(registrations(package))
    modules = package.modules.values()
    gradients = [each for each in registered if each.kind != "Keras object"]
    return replace(
        api,
        others={**api.others, **{".".join(p): s for p, s in builder.symbols(names, privacy)}},
        main_paths={
            name.path: first_paths[name.target]
            for name in names
            if name.path != first_paths[name.target]
        },
        registrations={
            Registration(each.kind, each.name): each.location for each in registered if each.name
        },
        code=OwnCode(
            package,
            package.modules[package.name].docstring,
            tuple(each.docstring for each in package.bodies if each.docstring),
            all(each.name for each in gradients) and not any(m.syntax_error for m in modules),
            lambda: dict(builder.symbols(importable_names(package), Privacy(package.name, ()))),
        ),
    )


class _Builder:
    """Describes each definition once, and then gives a copy of that symbol to each of its paths."""

    def __init__(self, package: Package, ops: OpFunctions, public: Sequence[Name]) -> None:
        self._package, self._ops, self._public = package, ops, public
        self._calls = CallGraph(package, ops.ops_run_by)
        self._described: dict[Target, Symbol] = {}

    def symbols(self, names: Iterable[Name], privacy: Privacy) -> Iterator[tuple[Path, Symbol]]:
        """Yield the symbol of each name and of its members, in the order of their paths."""
        for name in sorted(names, key=lambda name: name.path):
            pending = [self._symbol(name, privacy, ())]
            while pending:
                symbol = pending.pop()
                yield symbol.names[0].path, symbol
                pending += reversed([*symbol.members.values()])

    def _symbol(self, name: Name, privacy: Privacy, outer: tuple[Class, ...]) -> Symbol:
        """Return the symbol at one path. `outer` are the classes that the path goes through."""
        path, target, location = name
        if target not in self._described:
            self._described[target] = self._describe(target)
        described = self._described[target]
        if not outer and (count := self._attribute_modules(path)):
            described = replace(described, attribute_modules=count)
        if not isinstance(target, Function | Class):
            return replace(described, names=(FunctionName(path, location),))
        members = {}
        if isinstance(target, Class) and target not in outer:
            for part, member in self._package.members(target).items():
                if is_public_member(part) and not privacy.hides((*path, part)):
                    inner = Name((*path, part), member, member.location)
                    members[part] = self._symbol(inner, privacy, (*outer, target))
        code = Method(target, outer[-1]) if outer and isinstance(target, Function) else target
        return replace(
            described,
            # Outside its class, a method is one that a module exports, as in `rank = _basics.rank`.
            kind="function" if described.kind.endswith("method") and not outer else described.kind,
            names=(FunctionName(path, target.location),),
            members=members,
            find_ops=partial(self._find_ops, code),
        )

    def _attribute_modules(self, path: Path) -> int:
        """Count the modules in a path like `audio.f`, if `acme.audio` only names another module."""
        modules = [self._package.name, *path[:-1]]
        while ".".join(modules) not in self._package.modules:
            modules.pop()
        return len(path) - len(modules)

    def _find_ops(self, code: Function | Method | Class, is_direct: bool) -> tuple[str, ...]:
        ops = self._calls.ops_of(code)
        return self._calls.ops_of(code, self._public_code) if ops and is_direct else ops

    @cached_property
    def _public_code(self) -> set[Target]:
        return {name.target for name in self._public}

    def _describe(self, target: Target) -> Symbol:
        if function := self._ops.find(target):
            return Symbol(
                (), function.signature, deprecation=function.deprecation, resolved=function.resolved
            )
        match target:
            case Module():
                symbol = Symbol((), None, "module", unreadable=self._why_module_is_unknown(target))
            case Function():
                symbol = self._function(target)
            case Class():
                symbol = self._class(target)
            case Value():
                symbol = self._value(target)
            case External(name) if name.startswith(f"{self._package.name}."):
                reason = "it is not defined in Python source"
                if isinstance(self._package.find(name.rpartition(".")[0]), Value):
                    reason = "its value is computed"
                return Symbol((), None, "unknown", unreadable=reason)
            case External(name):
                return Symbol((), None, "unknown", unreadable=f"it comes from {name}")
            case _:
                return Symbol((), None, "unknown", unreadable="its definition was not found")
        return replace(
            symbol,
            docstring=symbol.docstring or target.docstring,
            defined_as=target.path,
            defined_at=target.location,
            definition=target,
        )

    def _why_module_is_unknown(self, module: Module) -> str:
        if module.computed_exports:
            return "its __all__ is computed"
        return "" if module.listed_names else self._package.why_names_are_unknown(module)

    def _function(self, function: Function) -> Symbol:
        signature = _with_our_quotes(signature_of(self._package, function))
        inherited = None if function.docstring else self._inherited_docstring(function)
        unreadable = why_unreadable(self._package, function)
        return Symbol(
            (),
            None if function.is_property else signature,
            _kind_of(function),
            deprecation(self._package, function),
            docstring=inherited,
            has_inherited_docstring=inherited is not None,
            is_async=isinstance(function.node, ast.AsyncFunctionDef),
            annotation=signature.returns if function.is_property else "",
            unreadable=unreadable,
            is_signature_certain=not unreadable,
        )

    def _inherited_docstring(self, function: Function) -> Docstring | None:
        """Return the docstring of the method that a method overrides, as `inspect.getdoc` does."""
        if not isinstance(function.parent, Class):
            return None
        for ancestor in self._package.ancestors(function.parent):
            member = (
                ancestor.members.get(function.short_name) if isinstance(ancestor, Class) else None
            )
            if isinstance(member, Function) and member.docstring:
                return member.docstring
        return None

    def _class(self, class_: Class) -> Symbol:
        signature, function, unreadable = constructor_of(self._package, class_)
        bases = [
            Base(base.path, True) if isinstance(base, Class) else Base(base.name, False)
            for base in self._package.bases(class_)
        ]
        return Symbol(
            (),
            signature and _with_our_quotes(signature),
            "class",
            deprecation(self._package, class_),
            constructor_docstring=function.docstring if function else None,
            bases=tuple(bases),
            unreadable=why_members_are_unknown(self._package, class_) or unreadable,
            is_signature_certain=not unreadable,
        )

    def _value(self, value: Value) -> Symbol:
        annotation = annotation_text(value.module, value.annotation)
        symbol = Symbol((), None, "value", annotation=annotation, value=self._certain_source(value))
        if isinstance(value.parent, Class) or not self._may_be_callable(value):
            return symbol
        factory = None
        if isinstance(value.expression, ast.Call):
            maker = self._package.resolve(value.parent, value.expression.func)
            if isinstance(maker, Function) and code_of(maker).makes_callable:
                factory = Factory(maker.path, maker.location)
        return replace(symbol, kind="unknown", unreadable="its value is computed", factory=factory)

    def _certain_source(self, value: Value) -> str:
        """Return what is assigned to a name if users always find that there, and otherwise ""."""
        if not (value.expression and self._package.is_certain(value)):
            return ""
        if value.is_instance_attribute:  # A name in `__init__` may be an argument.
            if any(isinstance(each, ast.Name) for each in ast.walk(value.expression)):
                return ""
        elif isinstance(value.parent, Class) and value.annotation:
            constructor = constructor_of(self._package, value.parent).signature or Signature(())
            if any(each.name == value.short_name for each in constructor.parameters):
                return ""  # It is only a field's default.
        return source_text(value.module, value.expression)

    def _may_be_callable(self, value: Value) -> bool:
        if not isinstance(value.expression, ast.Call):
            return isinstance(value.expression, ast.Lambda)
        if self._package.is_op_library(value):
            return False
        match self._package.evaluate([value]):
            case [Instance(class_)] if not why_members_are_unknown(self._package, class_):
                return "__call__" in self._package.members(class_)
        return last_name(value.expression.func) not in _DATA_CALLS


def _kind_of(function: Function) -> SymbolKind:
    if function.is_property:
        return "property" if function.has_setter else "read-only property"
    if not isinstance(function.parent, Class):
        return "function"
    if not function.is_bound:
        return "static method"
    return "class method" if find_decorator(function, "classmethod") else "method"


def _with_our_quotes(signature: Signature) -> Signature:
    """Write each default that is a string as generated functions do, so that the two compare."""
    parameters = list(signature.parameters)
    for index, each in enumerate(parameters):
        if each.default.startswith("'") and each.default.endswith("'"):
            value = getattr(ast.parse(each.default, mode="eval").body, "value", None)
            if isinstance(value, str):
                parameters[index] = each._replace(default=string_literal(value))
    return signature._replace(parameters=tuple(parameters))
