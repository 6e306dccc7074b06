"""Reads what a function's body does with its parameters, and with `*args` and `**kwargs`."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from apidefgen.model.signatures import Parameter, Passing
from apidefgen.pysource.constants import string_value
from apidefgen.pysource.declarations import PLAIN_FUNCTION, Declaration, unknown_decorators
from apidefgen.pysource.definitions import (
    Class,
    External,
    Function,
    Value,
    dotted_parts,
    find_decorator,
)
from apidefgen.pysource.normalized import Code, Normalizer, without_docstring
from apidefgen.pysource.package import Instance, LibraryFunction, Method, Package, Target
from apidefgen.pysource.scanning import code_of
from apidefgen.pysource.signatures import constructor_of, signature_of

#: What Keras's classes define, and subclasses often override.
_KERAS_METHODS = "get_config", "from_config"
_KERAS_METHODS_BY_BASE = {
    "Layer": ("build", "compute_mask", "compute_output_shape"),
    "Metric": ("reset_state", "reset_states"),
}


class Body(NamedTuple):
    """A function's body, with a number in place of each parameter."""

    text: str
    #: The parameters that it uses, by number.
    parameters: list[str]


def body_of(function: Function) -> Body:
    """Return a body in a form that is equal for two functions that only differ in names."""
    declared = {each.arg for each in ast.walk(function.node.args) if isinstance(each, ast.arg)}
    numbers: dict[str, int] = {}
    words: list[object] = []
    pending: list[Any] = [without_docstring(function.node.body)]
    while pending:
        node = pending.pop()
        if isinstance(node, list):
            words.append(len(node))
            pending += reversed(node)
        elif isinstance(node, ast.Name | ast.arg):
            name = node.id if isinstance(node, ast.Name) else node.arg
            words.append([numbers.setdefault(name, len(numbers))] if name in declared else [name])
            if name in ("locals", "vars", "eval", "exec"):  # They see the names themselves.
                words.append(sorted(declared))
        elif isinstance(node, ast.AST):
            words.append(type(node))
            pending += reversed([value for _, value in ast.iter_fields(node)])
        else:
            words.append(hex(node) if isinstance(node, int) else node)
    return Body(repr(words), list(numbers))


def replaced_keywords(package: Package, function: Function) -> dict[str, str]:
    """Map each keyword that `@deprecated_args` lists to the one that its message recommends."""
    decorator = find_decorator(function, "deprecated_args")
    if decorator is None or not isinstance(decorator.node, ast.Call):
        return {}
    listed = [
        each.elts[0] if isinstance(each, ast.Tuple) and each.elts else each
        for each in decorator.node.args[2:]
    ]
    deprecated = [string_value(package, function.parent, each) or "" for each in listed]
    message = string_value(package, function.parent, decorator.argument("instructions", 1)) or ""
    names = {each.name for each in signature_of(package, function).parameters}
    recommended = names.intersection(re.findall(r"\w+", message)).difference(deprecated)
    if len(deprecated) != 1 or len(recommended) != 1:
        return {}
    return {deprecated[0]: recommended.pop()}


def is_inherited_from_outside(package: Package, class_: Class, method: Function) -> bool:
    """Return whether a class is known to get a method of this name from another library."""
    name = method.short_name
    bases = [each.name for each in package.ancestors(class_) if isinstance(each, External)]
    for base in filter(lambda base: "keras" in base.split("."), bases):
        if name in _KERAS_METHODS or name in _KERAS_METHODS_BY_BASE.get(base.split(".")[-1], ()):
            return True
    for node in ast.walk(method.node):
        match node:
            case ast.Attribute(ast.Call(ast.Name("super")), attribute) if attribute == name:
                return bool(bases)
    return False


class Received(NamedTuple):
    """A parameter of another function, which callers reach through `*args` or `**kwargs`."""

    parameter: Parameter
    receiver: Declaration


@dataclass
class ExtraArguments:
    """What becomes of the arguments that a function's `*args` and `**kwargs` collect."""

    #: The keywords that the body itself looks up, as in `kwargs.pop("axis")`.
    read: set[str] = field(default_factory=set)
    #: The keywords to which the body gives a value, so that the receiver's default is not used.
    preset: set[str] = field(default_factory=set)
    by_name: dict[str, Received] = field(default_factory=dict)
    by_position: list[Received] = field(default_factory=list)
    #: The decorators of the receivers, and the definitions of those that are not functions.
    unknown: list[Code] = field(default_factory=list)
    #: The receivers that are not hand-written, such as the functions of ops.
    others: list[Target] = field(default_factory=list)

    def add_function(self, receiver: Declaration) -> None:
        """Note what a receiver declares besides its parameters."""
        function, normalizer = receiver.function, receiver.normalizer
        assert function
        self.unknown += unknown_decorators(normalizer, function)
        if receiver.call_style != PLAIN_FUNCTION:
            style = ast.copy_location(ast.Constant(receiver.call_style), function.node)
            self.unknown.append(normalizer.code(function.parent, [style]))

    def add_unread(self, normalizer: Normalizer, receiver: Target) -> None:
        """Note a receiver that is not a function or class of the package."""
        if not isinstance(receiver, Value):
            self.others.append(receiver)
        elif receiver.statements:
            code = normalizer.code(receiver.parent, receiver.statements, receiver.short_name)
            self.unknown.append(code)


def extra_arguments(declaration: Declaration) -> ExtraArguments:
    """Follow a function's `*args` and `**kwargs` through the package."""
    found, package, normalizer = ExtraArguments(), declaration.package, declaration.normalizer
    outer = package.find(declaration.name.rpartition(".")[0])
    owner = next((each for each in (declaration.target, outer) if isinstance(each, Class)), None)
    seen = {declaration.function}
    # Each function, with the class of its `self`, and the keywords that callers cannot pass to it.
    pending = [(declaration.function, owner, frozenset[str]())]
    for function, class_, taken in pending:
        if function is None or not (function.node.args.kwarg or function.node.args.vararg):
            continue
        taken |= {each.name for each in signature_of(package, function).parameters}
        nodes = list(ast.walk(function.node))
        keywords, positions = _variables(function, nodes)
        found.read.update(_looked_up_keys(nodes, keywords))
        found.preset.update(_stored_keys(nodes, keywords))
        for call in (each for each in nodes if isinstance(each, ast.Call)):
            by_name = any(not k.arg and _uses(k.value, keywords) for k in call.keywords)
            starred = [isinstance(a, ast.Starred) and _uses(a, positions) for a in call.args]
            if not (by_name or any(starred)):
                continue
            for target, inner_class in _callees(package, function, class_, call):
                if not isinstance(target, Function | Class):
                    found.add_unread(normalizer, target)
                    continue
                receiver = Declaration(normalizer, target.name, target)
                count = starred.index(True) if any(starred) else len(call.args)
                count -= _passes_self(function, call, target)
                fixed = {each.arg for each in call.keywords if each.arg}
                for each in _parameters_left(receiver, count, fixed):
                    if by_name and each.passing.allows_name and each.name not in taken:
                        found.by_name.setdefault(each.name, Received(each, receiver))
                    if any(starred) and each.passing.allows_position:
                        found.by_position.append(Received(each, receiver))
                if receiver.function and receiver.function not in seen:
                    seen.add(receiver.function)
                    found.add_function(receiver)
                    pending.append((receiver.function, inner_class, taken | fixed))
    return found


def _variables(function: Function, nodes: list[ast.AST]) -> tuple[set[str], set[str]]:
    """Return the variables that hold the extra keywords, and those that hold the positions."""
    arguments = function.node.args
    keywords, positions = ({e.arg} if e else set() for e in (arguments.kwarg, arguments.vararg))
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(copy)], source) | ast.Call(
                ast.Attribute(ast.Name(copy), "update"), [source]
            ):
                for variables in (keywords, positions):
                    variables.update([copy] if _uses(source, variables) else [])
    return keywords, positions


def _uses(node: ast.AST, variables: set[str]) -> bool:
    return any(isinstance(each, ast.Name) and each.id in variables for each in ast.walk(node))


def _looked_up_keys(nodes: list[ast.AST], keywords: set[str]) -> Iterator[str]:
    discarded = {each.value for each in nodes if isinstance(each, ast.Expr)}
    for node in nodes:
        match node:
            case ast.Call(
                ast.Attribute(ast.Name(name), "get" | "pop"), [ast.Constant(str(key)), *_]
            ) | ast.Subscript(ast.Name(name), ast.Constant(str(key)), ast.Load()) if (
                name in keywords and node not in discarded
            ):
                yield key


def _stored_keys(nodes: list[ast.AST], keywords: set[str]) -> Iterator[str]:
    for node in nodes:
        match node:
            case ast.Call(
                ast.Attribute(ast.Name(name), "setdefault"), [ast.Constant(str(key)), _]
            ) | ast.Subscript(ast.Name(name), ast.Constant(str(key)), ast.Store()) if (
                name in keywords
            ):
                yield key


def _callees(
    package: Package, caller: Function, class_: Class | None, call: ast.Call
) -> Iterator[tuple[Target, Class | None]]:
    """Yield what a call may run, each with the class of its `self`."""
    inside = Method(caller, class_) if class_ else None
    uses = (each for each in code_of(caller).uses if each.call is call)
    named = [one for each in uses for one in package.objects(each.reference, inside)]
    for each in dict.fromkeys([*named, *package.evaluate(named)]):
        match each:
            case Method(function, receiver):
                yield function, class_ if _passes_self(caller, call, function) else receiver
            case Instance(of) if find_decorator(caller, "classmethod"):  # It is `cls`.
                yield of, of
            case Instance(of):
                if method := package.members(of).get("__call__"):
                    yield method, of
            case Class():
                yield each, each
            case Function() | Value() | External() | LibraryFunction():
                yield each, None


def _passes_self(caller: Function, call: ast.Call, callee: Function | Class) -> bool:
    """Return whether a call is like `Base.__init__(self)`."""
    is_method = isinstance(callee, Function) and callee.is_bound and caller.is_bound
    parameters = [*caller.node.args.posonlyargs, *caller.node.args.args]
    if not (is_method and parameters and call.args):
        return False
    own = (parameters[0].arg,)
    return dotted_parts(call.args[0]) == own and dotted_parts(call.func)[:1] not in (own, ())


def _parameters_left(receiver: Declaration, count: int, named: set[str]) -> list[Parameter]:
    """Return the parameters that remain once a call has passed `count` and some by name."""
    target = receiver.target
    assert isinstance(target, Function | Class)
    if isinstance(target, Function):
        parameters = signature_of(receiver.package, target).parameters
    else:
        signature = constructor_of(receiver.package, target).signature
        parameters = signature.parameters if signature else ()
    return [
        each
        for at, each in enumerate(parameters)
        if each.name not in named and (at >= count or each.passing is Passing.BY_NAME)
    ]
