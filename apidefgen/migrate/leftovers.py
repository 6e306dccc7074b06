"""Reports what a change may affect in the code that the rewrites did not settle.

A rewrite needs proof that an expression is the package's. This check needs proof that it is not:
any call or attribute that has the name of something that changed, and that the change would affect,
is reported unless its origin shows it to be something else.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import libcst as cst

from apidefgen.changes.plan.arguments import Argument, fits, is_called_the_same
from apidefgen.changes.plan.model import Function, Method, Signatures
from apidefgen.diagnostics import listed, quoted
from apidefgen.migrate import classes, rules
from apidefgen.migrate.breaks import Breaks
from apidefgen.migrate.caller import Caller
from apidefgen.migrate.calls import migrated_arguments, read_arguments
from apidefgen.migrate.origins import ANY_CLASS, Kind, Origin
from apidefgen.migrate.references import Reference
from apidefgen.migrate.results import code_around
from apidefgen.migrate.rules import CannotRewriteError
from apidefgen.migrate.tree import last_word
from apidefgen.migrate.uses import check_module_use, edit_use, is_broken

#: Functions that take the dotted name of a module, or of a name in one, as a string.
_IMPORTING = {"__import__", "import_module", "importorskip", "LazyLoader", "patch", "setattr"}
#: Functions that take the name of an attribute as a string. `object` is `mock.patch.object`.
_REFLECTING = {"attrgetter", "delattr", "getattr", "hasattr", "methodcaller", "object", "setattr"}
_EVALUATING = {"eval", "exec", "timeit"}
#: Functions that pass their keywords to the constructor of their first argument's class.
_COPYING = {"__class__", "_replace", "evolve", "replace"}
_USED_NAME = re.compile(r"(?<=\.)\w+|\w+(?=\()")
_METHODS_OF_BUILTINS = {name for kind in (str, list, dict, set) for name in dir(kind)}
_ARITHMETIC = [
    "add",
    "sub",
    "mul",
    "matmul",
    "truediv",
    "floordiv",
    "mod",
    "pow",
    "and",
    "or",
    "xor",
    "lshift",
    "rshift",
]
#: The special methods that each piece of syntax can call, without their underscores.
_OPERATORS: dict[type, list[str]] = {
    cst.BinaryOperation: [*_ARITHMETIC, *(f"r{name}" for name in _ARITHMETIC)],
    cst.AugAssign: [*_ARITHMETIC, *(f"i{name}" for name in _ARITHMETIC)],
    cst.UnaryOperation: ["neg", "pos", "invert", "bool", "len"],
    cst.Subscript: ["getitem", "setitem", "delitem"],
    cst.WithItem: ["enter", "exit", "aenter", "aexit"],
    cst.Await: ["await"],
    cst.FormattedStringExpression: ["format", "str", "repr"],
    **dict.fromkeys([cst.If, cst.While, cst.BooleanOperation, cst.IfExp], ["bool", "len"]),
    **dict.fromkeys([cst.For, cst.CompFor, cst.StarredElement], ["iter", "aiter", "getitem"]),
    **dict.fromkeys(
        [cst.Comparison, cst.ComparisonTarget], ["eq", "ne", "lt", "le", "gt", "ge", "contains"]
    ),
}


class Leftover(NamedTuple):
    """A use of something that changed, or a possible use, which can only be reported."""

    error: CannotRewriteError
    #: The full name of what changed.
    name: str
    node: cst.CSTNode


def find_leftovers(caller: Caller) -> Iterator[Leftover]:
    """Yield the findings for what is not in `caller.settled`, at most one for each node."""
    check, seen = _Check(caller), set()
    for found in check.all():
        if found.node not in seen:
            seen.add(found.node)
            yield found


def hands_out_objects(caller: Caller) -> bool:
    """Return whether a module may give an object of the package to code that does not import it."""
    code = caller.code
    for node in _values(caller):
        origin = caller.origins.of(node)
        if origin.kind < Kind.OBJECT or _is_followed(caller, node) or code.is_only_inspected(node):
            continue
        receiver = code.receiver_of(node)
        goes_back = receiver and caller.plan.covers(caller.origins.of(receiver.func).name)
        if not goes_back and any(caller.migration.breaks.classes_of(origin.classes)):
            return True
    return False


def _values(caller: Caller) -> list[cst.BaseExpression]:
    """Return the reads of variables and attributes, the calls and the subscripts of a module."""
    code = caller.code
    others: list[cst.BaseExpression] = code.nodes(cst.Attribute, cst.Call, cst.Subscript)
    reads = (read for reads in code.scopes.reads.values() for read in reads)
    return [*reads, *(node for node in others if not code.is_in_import(node))]


def _is_followed(caller: Caller, node: cst.CSTNode) -> bool:
    """Return whether an expression's value stays where `Origins` can see what is done with it."""
    code = caller.code
    match code.parent(node):
        case cst.Attribute() | cst.Expr() | cst.Call() | cst.AssignTarget():
            return True
        case cst.Arg() as base:
            return isinstance(code.parent(base), cst.ClassDef)
        case cst.Assign(targets=[cst.AssignTarget(target)]) | cst.AnnAssign(target=target):
            if isinstance(target, cst.Attribute) and last_word(target.value) == "self":
                return not caller.is_imported_elsewhere(target.attr.value, code.scopes.module)
            return isinstance(target, cst.Name)
    return False


def _possible(error: CannotRewriteError) -> CannotRewriteError:
    """Return the error for code that may be a use of what changed, from that for a certain use."""
    problem = f"this may be a use of it, and {error.message}"
    advice = [error.suggestion, "if it is something else, annotate the type of the variable"]
    return CannotRewriteError(rules.AMBIGUOUS_NAME, problem, "; ".join(filter(None, advice)))


def _written(argument: Argument) -> str:
    value = " ".join(argument.value.split())
    value = value if len(value) <= 30 else "..."
    return f"{argument.keyword}={value}" if argument.keyword else argument.star + value


class _Check:
    """The state of `find_leftovers`."""

    def __init__(self, caller: Caller) -> None:
        self._caller, self._code, self._plan = caller, caller.code, caller.plan
        self._breaks: Breaks = caller.migration.breaks
        self._of = caller.origins.of

    def all(self) -> Iterator[Leftover]:
        for node in _values(self._caller):
            if node not in self._caller.references:
                yield from self._functions(node)
            if node not in self._caller.settled:
                yield from self._members(node)
            if self._breaks.classes:
                yield from self._object_uses(node)
        for call in self._code.nodes(cst.Call):
            yield from self._constructors(call)
        for subclass in self._code.nodes(cst.ClassDef):
            yield from self._overrides(subclass)
        for pattern in self._code.nodes(cst.MatchKeywordElement):
            for cls, method in self._breaks.members.get(pattern.key.value, ()):
                yield from self._member(pattern.key, cls, method, is_certain=False)
        for string in self._code.nodes(cst.SimpleString):
            yield from self._string(string)

    # Functions, classes and modules

    def _functions(self, node: cst.BaseExpression) -> Iterator[Leftover]:
        if not isinstance(node, cst.Name | cst.Attribute):
            return
        origin, word = self._of(node), last_word(node)
        if origin.kind is Kind.PACKAGE and origin.name:
            yield from self._indirect_reference(node, origin.name)
            return
        functions = self._breaks.functions.get(word, ())
        if not functions or self._code.is_assigned(node):
            return
        if origin.kind is not Kind.PACKAGE:
            # A parameter holds a module only if other code passes one, which is reported there.
            owner = self._of(node.value) if isinstance(node, cst.Attribute) else None
            is_called = self._code.call_of(node) and word not in _METHODS_OF_BUILTINS
            if not (owner and owner.kind is Kind.UNKNOWN and is_called):
                return
        parent = last_word(node.value) if isinstance(node, cst.Attribute) else ""
        for function in functions:
            old_module, new_module = (
                (name or ".").split(".")[-2] for name in (function.name, function.new_name)
            )
            is_moved = not function.name_still_works and not (
                old_module != new_module == parent
                and function.new_name
                and function.new_name.endswith(f".{word}")
            )
            if self._fits(node, function.signatures) and (
                error := self._use_error(node, function, is_moved)
            ):
                yield Leftover(_possible(error), function.name, node)

    def _indirect_reference(self, node: cst.Name | cst.Attribute, name: str) -> Iterator[Leftover]:
        """Check a name of the package that the code got without importing it from the package."""
        if isinstance(self._code.parent(node), cst.Attribute):
            return
        prefixes = [node]
        while isinstance(prefixes[0], cst.Attribute):
            owner = prefixes[0].value
            if not (isinstance(owner, cst.Name | cst.Attribute) and self._is_in_package(owner)):
                break
            prefixes.insert(0, owner)
        reference, plan = Reference(name, prefixes, is_certain=False), self._plan
        function = plan.function_at(name)
        if function is None:
            try:
                check_module_use(self._code, reference, plan)
            except CannotRewriteError as module_error:
                yield Leftover(module_error, name, node)
            return
        # The import in the other module gets its own rewrite. Only the part written here counts.
        first = prefixes[0]
        is_written = isinstance(first, cst.Attribute) and self._is_in_package(first.value)
        imported = self._of(first).name.rpartition(".")[0] if is_written else self._of(first).name
        now = plan.new_name_of(imported)
        is_reached = now and now + name.removeprefix(imported) == plan.new_name_of(name)
        is_moved = not (function.name_still_works or is_reached)
        if error := self._use_error(reference.node_of(function.name), function, is_moved):
            problem = f"this may be a use of it, without an import of it, and {error.message}"
            advice = f"import {plan.package} directly, then run migrate again"
            yield Leftover(CannotRewriteError(rules.AMBIGUOUS_NAME, problem, advice), name, node)

    def _is_in_package(self, node: cst.CSTNode) -> bool:
        return self._plan.covers(self._of(node).name)

    def _use_error(
        self, node: cst.BaseExpression, function: Function, is_moved: bool
    ) -> CannotRewriteError | None:
        """Return why a use of a function has to change, or None if it can stay."""
        if function.new_name is None:
            return CannotRewriteError(rules.REMOVED_NAME, "it was removed", function.advice)
        if is_moved:
            return CannotRewriteError(rules.AMBIGUOUS_NAME, "it has another name now")
        if function.name not in self._breaks.names:
            return None  # It is only deprecated.
        try:
            has_edits = bool(edit_use(self._caller, node, function, None))
        except CannotRewriteError as error:
            return error
        return CannotRewriteError(rules.AMBIGUOUS_NAME, "it changed") if has_edits else None

    def _fits(self, callee: cst.CSTNode, signatures: Signatures | None) -> bool:
        """Return False for a call that the old function would not have accepted."""
        call = self._code.call_of(callee)
        if not (call and signatures):
            return True
        return fits(read_arguments(self._caller, call, None), signatures.old_parameters)

    # Members

    def _members(self, node: cst.BaseExpression) -> Iterator[Leftover]:
        if not (isinstance(node, cst.Attribute) and node.attr.value in self._breaks.members):
            return
        owner, word = self._of(node.value), node.attr.value
        name = f"{owner.name}.{word}"
        if self._plan.knows_members_of(owner.name) or name in self._plan.namesakes:
            return
        if self._plan.function_at(name) not in (None, self._plan.function_at(owner.name)):
            return
        if word not in owner.own_members:
            for cls in self._breaks.classes_of(owner.classes):
                if method := cls.method(word):
                    yield from self._member(node, cls, method, owner.classes == {cls.name})

    def _member(
        self, use: cst.BaseExpression, cls: Function, method: Method, is_certain: bool
    ) -> Iterator[Leftover]:
        try:
            classes.check_member(self._code, use, method)
            if method.signatures and not is_called_the_same(method):
                self._check_arguments(use, method, method.signatures)
        except CannotRewriteError as error:
            yield Leftover(
                error if is_certain else _possible(error), f"{cls.name}.{method.name}", use
            )

    def _check_arguments(
        self, callee: cst.BaseExpression, method: Method, signatures: Signatures
    ) -> None:
        call = self._code.call_of(callee)
        if call is None:
            if self._code.is_assigned(callee) or self._code.is_only_inspected(callee):
                return
            problem = "it changed, and is used as a value here, so its calls cannot be found"
            raise CannotRewriteError(rules.INDIRECT_USE, problem)
        before = read_arguments(self._caller, call, signatures)
        if method.name == "call":  # Keras accepts these keywords even if `call` does not.
            extra = {"training", "mask"} - {each.name for each in signatures.old_parameters}
            before = [each for each in before if each.keyword not in extra]
        if not fits(before, signatures.old_parameters):
            return
        if (after := migrated_arguments(before, signatures)) != before:
            advice = f"its arguments would now be ({', '.join(map(_written, after))})"
            raise CannotRewriteError(rules.CHANGED_RESULT, "its parameters changed", advice)

    def _constructors(self, call: cst.Call) -> Iterator[Leftover]:
        """Check a call that may make an object without naming its class, as `type(x)(size=1)`."""
        callee, word = self._of(call.func), last_word(call.func)
        if callee.kind is Kind.PACKAGE or call.func in self._caller.settled:
            return
        if word == "__init__" and isinstance(call.func, cst.Attribute):
            callee = self._of(call.func.value)._replace(is_class=True)
        if callee.is_class and callee.kind >= Kind.RESULT and "__init__" not in callee.own_members:
            for cls in self._breaks.constructors_of(callee.classes):
                constructor = Method("__init__", signatures=cls.signatures)
                yield from self._member(call.func, cls, constructor, is_certain=False)
        elif word in _COPYING or (isinstance(call.func, cst.Name) and callee.kind >= Kind.RESULT):
            for argument in call.args:
                keyword = argument.keyword.value if argument.keyword else ""
                if name := self._breaks.lost_keywords.get(keyword):
                    problem = f"{quoted(keyword)} is no longer one of its parameters"
                    error = CannotRewriteError(rules.UNSUPPORTED_ARGUMENT, problem)
                    yield Leftover(_possible(error), name, call.func)

    def _overrides(self, subclass: cst.ClassDef) -> Iterator[Leftover]:
        """Check a class whose base is the user's own subclass of a changed class."""
        if subclass in self._caller.settled:
            return
        for base in subclass.bases:
            origin = self._of(base.value)
            for cls in self._breaks.classes_of(origin.classes - {ANY_CLASS}):
                try:
                    unmet = [each for each in cls.methods if each.name not in origin.own_members]
                    classes.check_overrides(subclass, replace(cls, methods=tuple(unmet)))
                except CannotRewriteError as error:
                    yield Leftover(error, cls.name, base.value)

    # Members that are used without their name

    def _object_uses(self, node: cst.BaseExpression) -> Iterator[Leftover]:
        origin = self._of(node)
        if origin.kind is not Kind.OBJECT or origin.is_class or self._code.is_assigned(node):
            return
        known = origin.classes - {ANY_CLASS}
        if isinstance(node, cst.Attribute) and not known and self._code.call_of(node):
            return  # It is a method.
        implied = self._implied_members(node)
        for cls in self._breaks.classes_of(origin.classes):
            for method in cls.methods:
                if method.name in implied and method.name not in origin.own_members:
                    is_certain = origin.classes == {cls.name}
                    if not (node in self._caller.settled and self._code.call_of(node)):
                        yield from self._implied_use(node, cls, method, is_certain)
            if cls.name in known or self._code.builtin_receiver_of(node) in ("getattr", "vars"):
                yield from self._escape(node, origin, cls)

    def _implied_members(self, node: cst.BaseExpression) -> list[str]:
        """Return the special methods that the code around a value can call."""
        if self._code.call_of(node):
            return ["__call__", "call"]  # A Keras layer passes its arguments on to `call`.
        names = _OPERATORS.get(type(self._code.parent(node)), [])
        if builtin := self._code.builtin_receiver_of(node):
            is_text = builtin in ("format", "print", "repr", "str")
            names = ["format", "repr", "str"] if is_text else [builtin, "iter", "getitem"]
        return [f"__{name}__" for name in names]

    def _implied_use(
        self, node: cst.BaseExpression, cls: Function, method: Method, is_certain: bool
    ) -> Iterator[Leftover]:
        if self._code.call_of(node):
            yield from self._member(node, cls, method, is_certain)
        elif method in self._breaks.members_of(cls):
            problem = f"it changed, which may affect {code_around(self._code, node)}"
            error = CannotRewriteError(rules.CHANGED_RESULT, problem, method.other_change)
            yield Leftover(error, f"{cls.name}.{method.name}", node)

    def _escape(
        self, node: cst.BaseExpression, origin: Origin, cls: Function
    ) -> Iterator[Leftover]:
        """Check an instance that goes where uses of its members cannot be found by their name."""
        code = self._code
        if _is_followed(self._caller, node) or code.is_only_inspected(node):
            return
        receiver = code.receiver_of(node)
        if receiver and last_word(receiver.func) in _REFLECTING and len(receiver.args) > 1:
            if isinstance(receiver.args[1].value, cst.SimpleString):
                return  # `_string` checks the name.
        is_given_away = receiver and self._of(receiver.func).kind is Kind.FOREIGN
        changed = [
            quoted(method.name)
            for method in self._breaks.members_of(cls)
            if method.name not in origin.own_members
            if is_given_away or classes.is_implicit(method)
        ]
        if changed:
            around = code_around(code, code.parent(node) if receiver else node)
            problem = f"{listed(changed, 'and')} changed, and the object cannot be followed after {around}"
            advice = "check what that code does with the object"
            yield Leftover(
                CannotRewriteError(rules.CHANGED_RESULT, problem, advice), cls.name, node
            )

    # Strings

    def _string(self, string: cst.SimpleString) -> Iterator[Leftover]:
        """Check a string that names something, as `mock.patch` and `getattr` take."""
        text, plan = string.raw_value, self._plan
        call = self._code.receiver_of(string)
        callee = last_word(call.func) if call else ""
        names: Iterable[str] = ()
        if plan.covers(text):
            function = plan.function_at(text)
            if function and self._code.is_quoted_type(string):
                names = [] if function.name_still_works else [text]
            elif callee in _IMPORTING or function:
                is_changed = plan.package != plan.new_package or is_broken(text, plan)
                names = [text] if is_changed else []
        elif callee in _REFLECTING and call:
            owner = self._of(call.args[0].value)
            if call.args[0].value is string or owner.kind >= Kind.RESULT:
                names = self._breaks.named(text, owner.kind is Kind.PACKAGE and not owner.name)
        elif callee in _EVALUATING and call and self._of(call.func).kind is Kind.FOREIGN:
            names = (name for word in _USED_NAME.findall(text) for name in self._breaks.named(word))
        for name in names:
            error = CannotRewriteError(
                rules.INDIRECT_USE, "it changed, and is named in a string here"
            )
            yield Leftover(error, name, string)
