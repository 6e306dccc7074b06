"""Finds what the code of a function, class or module uses, assigns and returns."""

import ast
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from apidefgen.memo import once_per_object
from apidefgen.pysource.definitions import (
    CALL,
    SELF,
    SUPER,
    Alias,
    Class,
    Function,
    FunctionNode,
    Module,
    Reference,
    dotted_parts,
    last_name,
    reference_to,
)
from apidefgen.pysource.imports import known_outcome, lazily_imported, read_imports

#: TensorFlow's ways to register an op's gradient, or to register that it has none.
_REGISTRATIONS = {"RegisterGradient", "no_gradient", "NoGradient", "NotDifferentiable"}
_MISSING_NAME_ERRORS = {"ImportError", "ModuleNotFoundError", "AttributeError", "Exception"}
_MUTATORS = {"add", "append", "clear", "extend", "insert", "pop", "remove", "reverse"}
_MUTATORS |= {"discard", "popitem", "setdefault", "sort", "update"}
_MAKERS_OF_CALLABLES = {"partial", "new_class", "namedtuple", "make_dataclass"}
#: How code gets at the object of its own module.
_OWN_MODULE = re.compile(r"(modules\[|modules\.get\(|import_module\(|__import__\()\s*__name__")
#: The fields of syntax nodes that hold no code that runs.
_SKIPPED_FIELDS = {"ctx", "op", "ops", "annotation", "returns", "type_comment", "type_params"}
#: These keep the work for one variable constant, however often it is assigned.
_MAX_ALTERNATIVES, _MAX_PARTS, _MAX_DEPTH = 6, 12, 8
#: Stands for a value that the code does not show, such as an argument.
_UNKNOWN: Reference = ()


class Use(NamedTuple):
    """An import, or a use of a name that may lead into the package."""

    reference: Reference
    node: ast.expr | ast.alias
    #: None if it is not called here.
    call: ast.Call | None = None
    #: Whether the code expects that it may be missing, or may mean something else.
    is_guarded: bool = False
    #: Whether it is inside an `if`, a loop or a `lambda`, and so may never run.
    is_conditional: bool = False


class Store(NamedTuple):
    """An assignment to a name that outlives the code: a global, or an attribute."""

    target: Reference
    #: What is assigned, as far as references can say.
    values: tuple[Reference, ...] = ()


class Gradient(NamedTuple):
    """A use of `tf.RegisterGradient` or of `tf.no_gradient`."""

    #: The op's name. If the function is only passed on, this is the function.
    op: ast.expr
    has_gradient: bool


@dataclass
class Code:
    """What one body does. A function includes all that is nested in it, and a class does not."""

    uses: list[Use] = field(default_factory=list)
    stores: list[Store] = field(default_factory=list)
    #: The objects that it changes in place, as in `TABLE[key] = 1` or `NAMES.append(name)`.
    mutated: list[Reference] = field(default_factory=list)
    returned: tuple[Reference, ...] = ()
    #: What it returns at each position of a tuple, by the position as a string.
    returned_items: dict[str, tuple[Reference, ...]] = field(default_factory=dict)
    #: What `globals().update(...)` mentions, or a loop that defines names goes through.
    copied_to_globals: list[Reference] = field(default_factory=list)
    #: Whether it may add names to its module, as in `globals()[name] = value`.
    changes_globals: bool = False
    #: Whether it calls `setattr` with a computed name, on something other than `self`.
    sets_attributes: bool = False
    #: For a `__getattr__` that only returns `getattr(other, name)`, each `other`.
    forwards_to: tuple[Reference, ...] = ()
    gradients: list[Gradient] = field(default_factory=list)
    #: Whether it defines a function or class, as a factory does.
    makes_callable: bool = False


@once_per_object
def code_of(owner: Function | Class | Module) -> Code:
    """Return what the body of a function, class or module does."""
    return _Scanner(owner).scan()


class _Scanner:
    """A scan of one body. It uses a list and not recursion, so any depth of nesting works."""

    def __init__(self, owner: Function | Class | Module) -> None:
        self._owner, self._module = owner, owner.module
        self._is_function = isinstance(owner, Function)
        self._code = Code()
        self._pending: list[ast.AST] = []
        self._loads: list[tuple[ast.expr, ast.Call | None]] = []
        self._imports: list[tuple[Reference, ast.alias]] = []
        #: What is assigned to each variable. None is a value that is not known.
        self._variables: dict[str, list[ast.expr | Reference | None]] = {}
        self._resolved: dict[str, tuple[Reference, ...]] = {}
        self._globals: set[str] = set()
        self._attributes: list[tuple[ast.Attribute, ast.expr | None]] = []
        self._mutated: list[ast.expr] = []
        self._returned: list[ast.expr] = []
        self._copied: list[ast.expr] = []
        self._guarded_lines: set[int] = set()
        self._unconditional_lines: set[int] = set()

    def scan(self) -> Code:
        owner = self._owner
        if isinstance(owner, Function):
            self._add_parameters(owner.node.args, has_self=owner.is_bound)
        root = owner.tree if isinstance(owner, Module) else owner.node
        body = root.body if root else []
        self._pending += reversed(body)
        if not self._is_function:
            for each in body:
                if not hasattr(each, "body") or isinstance(each, FunctionNode | ast.ClassDef):
                    self._unconditional_lines.update(_lines(getattr(each, "decorator_list", [])))
                    self._unconditional_lines.update(_lines([each]))
        while self._pending:
            node = self._pending.pop()
            _VISITORS.get(type(node), _Scanner._visit_children)(self, node)
        self._resolve_names()
        return self._code

    # The first pass collects expressions, since a variable may be assigned below its use.

    def _visit_children(self, node: ast.AST) -> None:
        for name in reversed(node._fields):
            if name in _SKIPPED_FIELDS:
                continue
            value = getattr(node, name)
            if isinstance(value, list):
                self._pending += [each for each in reversed(value) if isinstance(each, ast.AST)]
            elif isinstance(value, ast.AST):
                self._pending.append(value)

    def _visit_constant(self, node: ast.Constant) -> None:
        pass

    def _visit_name(self, node: ast.Name | ast.Attribute, call: ast.Call | None = None) -> None:
        if not isinstance(node.ctx, ast.Load):
            self._assign(node, None)
            return
        self._loads.append((node, call))
        root: ast.expr = node
        while isinstance(root, ast.Attribute):
            root = root.value
        if not isinstance(root, ast.Name):
            self._pending.append(root)
        name = last_name(node)
        if node is root and isinstance(imported := self._module.members.get(name), Alias):
            name = imported.target[-1]
        if name in _REGISTRATIONS:
            arguments = [*call.args, *(each.value for each in call.keywords)] if call else []
            op = arguments[0] if arguments else node
            self._code.gradients.append(Gradient(op, name == "RegisterGradient"))

    def _visit_call(self, node: ast.Call) -> None:
        function = node.func
        if len(node.args) == 3 and lazily_imported(node):
            return
        self._pending += [each.value for each in reversed(node.keywords)]
        self._pending += reversed(node.args)
        if not isinstance(function, ast.Name | ast.Attribute):
            self._loads.append((function, node))
            self._pending.append(function)
            return
        self._visit_name(function, node)
        name = last_name(function)
        if name in _MAKERS_OF_CALLABLES or (name == "type" and len(node.args) == 3):
            self._code.makes_callable = True
        elif name == "setattr" and len(node.args) == 3:
            self._visit_setattr(*node.args)
        elif name in _MUTATORS and isinstance(function, ast.Attribute):
            changed = function.value
            if isinstance(changed, ast.Call) and last_name(changed.func) == "globals":
                self._copied += _names_in(node.args)
            else:
                self._mutated.append(changed)

    def _visit_setattr(self, owner: ast.expr, name: ast.expr, value: ast.expr) -> None:
        if dotted_parts(owner) in (("self",), ("cls",)):
            return
        self._code.changes_globals |= _reaches_itself(self._module)
        if isinstance(name, ast.Constant) and isinstance(name.value, str):
            self._attributes.append((ast.Attribute(owner, name.value, ast.Store()), value))
        else:
            self._code.sets_attributes = True

    def _visit_assignment(self, node: ast.Assign | ast.AnnAssign | ast.NamedExpr) -> None:
        if node.value is None:
            return
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            match target, node.value:
                case ast.Name() | ast.Attribute(), value:
                    self._assign(target, value)
                case ast.Tuple(names), ast.Call() if all(isinstance(e, ast.Name) for e in names):
                    for index, name in enumerate(names):
                        item = ast.Attribute(node.value, str(index), ast.Load())
                        self._variables.setdefault(last_name(name), []).append(item)
                case _:
                    self._pending.append(target)
        self._pending.append(node.value)

    def _assign(self, target: ast.Name | ast.Attribute, value: ast.expr | None) -> None:
        if isinstance(target, ast.Name):
            self._variables.setdefault(target.id, []).append(value)
        else:
            self._attributes.append((target, value))
            self._pending.append(target.value)

    def _visit_subscript(self, node: ast.Subscript) -> None:
        if not isinstance(node.ctx, ast.Load):
            self._mutated.append(node.value)
        self._pending += node.slice, node.value

    def _visit_return(self, node: ast.Return) -> None:
        if node.value:
            self._returned.append(node.value)
            self._pending.append(node.value)

    def _visit_binding(self, node: ast.ExceptHandler | ast.MatchAs | ast.MatchStar) -> None:
        if node.name:
            self._variables.setdefault(node.name, []).append(None)
        self._visit_children(node)

    def _visit_comprehension(self, node: ast.comprehension) -> None:
        self._pending += *node.ifs, node.iter
        self._add_inner_variables(getattr(each, "id", "") for each in ast.walk(node.target))

    def _add_inner_variables(self, names: Iterable[str]) -> None:
        """Add the variables of a nested scope. They hide other names in the whole body."""
        for name in names:
            self._resolved[name] = (_UNKNOWN,)

    def _visit_definition(self, node: FunctionNode | ast.ClassDef | ast.Lambda) -> None:
        self._code.makes_callable = True
        self._pending += [*getattr(node, "decorator_list", []), *getattr(node, "bases", [])]
        if not isinstance(node, ast.ClassDef):
            self._pending += filter(None, [*node.args.defaults, *node.args.kw_defaults])
        if isinstance(node, ast.Lambda):
            self._pending.append(node.body)
            self._unconditional_lines.difference_update(_lines([node.body]))
        elif self._is_function:
            self._variables.setdefault(node.name, []).append(None)
            self._pending += reversed(node.body)
        if isinstance(node, ast.Lambda) or (
            self._is_function and not isinstance(node, ast.ClassDef)
        ):
            self._add_inner_variables(getattr(each, "arg", "") for each in ast.walk(node.args))

    def _add_parameters(self, arguments: ast.arguments, *, has_self: bool) -> None:
        positional = [*arguments.posonlyargs, *arguments.args]
        defaults = dict(zip(reversed(positional), reversed(arguments.defaults), strict=False))
        defaults.update(
            (name, default)
            for name, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
            if default
        )
        others = [*arguments.kwonlyargs, *filter(None, [arguments.vararg, arguments.kwarg])]
        for each in [*positional, *others]:
            values = self._variables.setdefault(each.arg, [])
            values.append((SELF,) if has_self and positional[:1] == [each] else None)
            if each in defaults and (parts := dotted_parts(defaults[each])):
                values.append((self._module.name, *parts))

    def _visit_global(self, node: ast.Global) -> None:
        self._globals.update(node.names)

    def _visit_if(self, node: ast.If | ast.IfExp) -> None:
        if isinstance(node, ast.If) and (outcome := known_outcome(node.test)) is not None:
            self._pending += reversed(node.body if outcome else node.orelse)
            return
        tests = node.test.values if isinstance(node.test, ast.BoolOp) else [node.test]
        for test in tests:
            inner = test.operand if isinstance(test, ast.UnaryOp) else test
            if isinstance(inner, ast.Call) and last_name(inner.func) == "hasattr":
                self._guarded_lines.update(_lines([node]))
        self._visit_children(node)

    def _visit_for(self, node: ast.For) -> None:
        """Note a module's loop that copies names, as `for name in dir(lib): setattr(...)` does."""
        if self._owner is self._module:
            called = {last_name(e.func) for e in ast.walk(node) if isinstance(e, ast.Call)}
            if "globals" in called or ("setattr" in called and _reaches_itself(self._module)):
                self._copied += _names_in([node.iter])
        self._visit_children(node)

    def _visit_try(self, node: ast.Try) -> None:
        if any(map(_handles_missing_names, node.handlers)):
            self._guarded_lines.update(_lines(node.body))
        self._visit_children(node)

    def _visit_import(self, statement: ast.Import | ast.ImportFrom) -> None:
        for node, imported, variable, target in read_imports(statement, self._module):
            self._imports.append((imported, node))
            if self._is_function:
                self._variables.setdefault(variable, []).append(target)

    # The second pass turns the expressions into references.

    def _resolve_names(self) -> None:
        code = self._code
        outliving = self._globals if self._is_function else set(self._variables)
        assigned = {name: self._variables.pop(name, []) for name in outliving}
        home = (self._module.name,) if self._is_function else reference_to(self._owner)
        for name, values in assigned.items():
            code.stores += [Store((*home, name), self._known([value])) for value in values]
        for target, value in self._attributes:
            code.stores += [Store(each, self._known([value])) for each in self._known([target])]
        code.mutated += self._known(self._mutated, limit=None)
        changes_namespace = (self._module.name, "globals", CALL) in code.mutated
        code.changes_globals |= changes_namespace or bool(self._copied)
        code.copied_to_globals += self._known(self._copied, limit=None)
        code.returned = self._known(self._returned)
        for each in self._returned:
            for index, item in enumerate(each.elts if isinstance(each, ast.Tuple) else ()):
                earlier = code.returned_items.get(str(index), ())
                code.returned_items[str(index)] = self._known([*earlier, item])
        code.forwards_to = self._known(self._forwarded())
        for reference, alias in self._imports:
            self._add_use(reference, alias, None, is_certain=True)
        for node, call in self._loads:
            references = self._references(node)
            for reference in references:
                if reference and self._may_lead_to_op(reference):
                    self._add_use(reference, node, call, is_certain=len(references) == 1)

    def _forwarded(self) -> list[ast.expr]:
        """Return the objects in which a `__getattr__` looks, unless it may return anything else."""
        owner = self._owner
        if not (isinstance(owner, Function) and owner.short_name == "__getattr__"):
            return []
        arguments = owner.node.args
        parameter = [each.arg for each in (*arguments.posonlyargs, *arguments.args)][-1:]
        others = []
        for each in self._returned:
            match each:
                case ast.Call(ast.Name("getattr"), [other, ast.Name(name)]) if [name] == parameter:
                    others.append(other)
                case _:
                    return []
        return others

    def _add_use(
        self,
        reference: Reference,
        node: ast.expr | ast.alias,
        call: ast.Call | None,
        *,
        is_certain: bool,
    ) -> None:
        is_guarded = not is_certain or node.lineno in self._guarded_lines
        is_conditional = node.lineno not in self._unconditional_lines
        self._code.uses.append(Use(reference, node, call, is_guarded, is_conditional))

    def _may_lead_to_op(self, reference: Reference) -> bool:
        """Return False for most uses of other libraries, which are the bulk of all uses."""
        origin = reference[0]
        if origin == self._module.name and len(reference) > 1:
            member = self._module.members.get(reference[1])
            origin = member.target[0] if isinstance(member, Alias) else origin
        is_own = origin.partition(".")[0] in (self._module.name.partition(".")[0], SELF, SUPER)
        return is_own or "raw_ops" in reference or "load_op_library" in reference

    def _known(
        self, values: Iterable[ast.expr | Reference | None], limit: int | None = _MAX_ALTERNATIVES
    ) -> tuple[Reference, ...]:
        found = (each for value in values for each in self._references(value) if each)
        return tuple(dict.fromkeys(found))[:limit]

    def _references(
        self, node: ast.expr | Reference | None, depth: int = 0
    ) -> tuple[Reference, ...]:
        """Return the ways by which an expression may get its value."""
        if node is None or isinstance(node, tuple):
            return (node or _UNKNOWN,)
        parts: list[str] = []
        while isinstance(node, ast.Attribute | ast.Call):
            parts.append(node.attr if isinstance(node, ast.Attribute) else CALL)
            node = node.value if isinstance(node, ast.Attribute) else node.func
        roots: tuple[Reference, ...] = (_UNKNOWN,)
        if isinstance(node, ast.Name):
            if node.id == "super" and parts[-1:] == [CALL]:
                return ((SUPER, *reversed(parts[:-1])),)
            roots = self._variable(node.id, depth)
        elif isinstance(node, ast.IfExp | ast.BoolOp) and depth < _MAX_DEPTH:
            choices = node.values if isinstance(node, ast.BoolOp) else [node.body, node.orelse]
            roots = tuple(each for one in choices for each in self._references(one, depth + 1))
        if not parts:
            return roots
        parts.reverse()
        return tuple(
            [(*root, *parts) if 0 < len(root) < _MAX_PARTS else _UNKNOWN for root in roots]
        )

    def _variable(self, name: str, depth: int) -> tuple[Reference, ...]:
        if name in self._resolved:
            return self._resolved[name]
        values = self._variables.get(name)
        found: tuple[Reference, ...] = (_UNKNOWN,)
        if values is None:
            in_class = isinstance(self._owner, Class) and name in self._owner.bindings
            found = ((*reference_to(self._owner if in_class else self._module), name),)
        elif depth < _MAX_DEPTH:
            self._resolved[name] = found  # This ends a cycle, as in `x = x.next`.
            references = (each for value in values for each in self._references(value, depth + 1))
            found = tuple(dict.fromkeys(references))[:_MAX_ALTERNATIVES]
        self._resolved[name] = found
        return found


_VISITORS: dict[type[ast.AST], Callable[[_Scanner, Any], None]] = {
    ast.Constant: _Scanner._visit_constant,
    ast.Name: _Scanner._visit_name,
    ast.Attribute: _Scanner._visit_name,
    ast.Call: _Scanner._visit_call,
    ast.Assign: _Scanner._visit_assignment,
    ast.AnnAssign: _Scanner._visit_assignment,
    ast.NamedExpr: _Scanner._visit_assignment,
    ast.Subscript: _Scanner._visit_subscript,
    ast.Return: _Scanner._visit_return,
    ast.ExceptHandler: _Scanner._visit_binding,
    ast.MatchAs: _Scanner._visit_binding,
    ast.MatchStar: _Scanner._visit_binding,
    ast.comprehension: _Scanner._visit_comprehension,
    ast.FunctionDef: _Scanner._visit_definition,
    ast.AsyncFunctionDef: _Scanner._visit_definition,
    ast.ClassDef: _Scanner._visit_definition,
    ast.Lambda: _Scanner._visit_definition,
    ast.Global: _Scanner._visit_global,
    ast.If: _Scanner._visit_if,
    ast.IfExp: _Scanner._visit_if,
    ast.For: _Scanner._visit_for,
    ast.Try: _Scanner._visit_try,
    ast.Import: _Scanner._visit_import,
    ast.ImportFrom: _Scanner._visit_import,
}


def _names_in(nodes: Iterable[ast.expr]) -> list[ast.expr]:
    inner = (each for node in nodes for each in ast.walk(node))
    return [each for each in inner if isinstance(each, ast.Name | ast.Attribute)]


def _reaches_itself(module: Module) -> bool:
    return _OWN_MODULE.search(module.source.text or "") is not None


def _lines(nodes: Sequence[ast.stmt | ast.expr]) -> range:
    return range(nodes[0].lineno, (nodes[-1].end_lineno or 0) + 1) if nodes else range(0)


def _handles_missing_names(handler: ast.ExceptHandler) -> bool:
    if handler.type is None:
        return True
    return any(getattr(node, "id", "") in _MISSING_NAME_ERRORS for node in ast.walk(handler.type))
