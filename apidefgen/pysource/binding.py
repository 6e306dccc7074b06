"""Works out which names the statements of a module bind, and to what."""

import ast
import re
from collections.abc import Iterator

from apidefgen.model.signatures import Docstring
from apidefgen.pysource.definitions import (
    Alias,
    Class,
    Decorator,
    Definition,
    Function,
    FunctionNode,
    Member,
    Module,
    Reference,
    Scope,
    Value,
    dotted_parts,
    find_decorator,
    last_name,
    location_at,
    reference_in,
)
from apidefgen.pysource.exports import read_exports, read_function
from apidefgen.pysource.imports import known_outcome, lazily_imported, read_imports

_DOC_COMMENT = re.compile(r"[ \t]*#: ?(.*)")
_BLOCKS = "body", "handlers", "cases", "orelse", "finalbody"


def bind_names(module: Module, body: list[ast.stmt]) -> None:
    """Fill in a module's docstring, members and exports from its statements."""
    module.docstring = _docstring(module, body)
    _Binder(module).bind_all(body)
    for definition in module.definitions:
        if isinstance(definition, Function):
            read_function(module, definition.node)
    if "__getattr__" in module.members:  # This is how a module declares what it imports lazily.
        module.ambiguous |= module.typing_imports.keys() - module.members.keys()
        module.members = {**module.typing_imports, **module.members}


class _Binder:
    """Goes through the statements of a module or class in order, and fills in its members."""

    def __init__(self, scope: Scope) -> None:
        self._scope, self._module = scope, scope.module
        self._is_conditional = False
        #: For each assignment like `a = b`, the variable `b` and what that was bound to then.
        self._copies: dict[str, tuple[str, Member | None]] = {}

    def bind_all(self, body: list[ast.stmt]) -> None:
        for self._outermost, following in zip(body, [*body[1:], None], strict=False):
            # A loop and not recursion, since each `elif` is nested in the one before it.
            pending: list[tuple[ast.AST, ast.AST | None, bool]]
            pending = [(self._outermost, following, False)]
            while pending:
                node, self._following, self._is_conditional = pending.pop()
                self._bind_statement(node)
                pending += reversed(list(self._inner_statements(node)))
        members = self._scope.members
        for name, (variable, then) in self._copies.items():
            copy = members.get(name)
            last = self._scope.bindings.get(variable, [])[-1:]
            is_deleted = any(isinstance(each, ast.Delete) for each in last)
            is_rebound = (
                members.get(variable) is not then or is_deleted or self._has_star_after(copy)
            )
            if isinstance(copy, Alias) and copy.target[0] == self._module.name and is_rebound:
                members[name] = Value(f"{self._scope.name}.{name}", self._scope, copy.location)

    def _has_star_after(self, member: Member | None) -> bool:
        """Return whether an `import *`, which may bind any name, comes after an alias."""
        stars = self._module.star_imports
        if not (stars and isinstance(member, Alias)):
            return False
        return stars[-1].location.offset > member.location.offset

    def _inner_statements(self, node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST | None, bool]]:
        """Yield each statement that may run, the one after it, and whether it may be skipped."""
        if isinstance(node, FunctionNode | ast.ClassDef):
            return
        blocks = [getattr(node, name, []) for name in _BLOCKS]
        is_conditional = self._is_conditional or not isinstance(node, ast.With)
        if isinstance(node, ast.If) and (outcome := known_outcome(node.test)) is not None:
            blocks, is_conditional = [node.body if outcome else node.orelse], self._is_conditional
            if last_name(node.test) == "TYPE_CHECKING":
                self._note_typing_imports(node.body)
        for block in blocks:
            for each, following in zip(block, [*block[1:], None], strict=False):
                yield each, following, is_conditional

    def _bind_statement(self, node: ast.AST) -> None:
        if isinstance(node, ast.stmt) and self._scope is self._module:
            read_exports(self._module, node, is_conditional=self._is_conditional)
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self._bind_function(node)
            case ast.ClassDef():
                self._bind_class(node)
            case ast.Import() | ast.ImportFrom():
                self._bind_imports(node)
            case ast.Assign(targets, value):
                for target in targets:
                    self._assign(target, value, node)
            case ast.AnnAssign(target, _, value):
                self._assign(target, value, node)
            case ast.AugAssign(target):
                self._assign(target, None, node)
            case ast.For(target):
                self._is_conditional = True
                self._assign(target, None, node)
            case ast.With(items):
                for target in filter(None, [item.optional_vars for item in items]):
                    self._assign(target, None, node)
            case ast.Delete(targets):
                for target in targets:
                    self._note_change(target)
                    if isinstance(target, ast.Name) and not self._is_conditional:
                        self._note_binding(target.id)
                        self._scope.members.pop(target.id, None)
            case ast.Expr(ast.Call(ast.Name("setattr" | "delattr"), [changed, *_])):
                self._note_change(changed)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name) as changed))):
                if isinstance(self._scope.members.get(name), Definition):
                    self._note_change(changed)
            case _ if type(node).__name__ == "TypeAlias":  # Python 3.12 added `type A = B`.
                self._assign(getattr(node, "name"), None, self._outermost)  # noqa: B009

    def _bind(self, name: str, member: Member) -> None:
        self._note_binding(name)
        listed = self._module.listed_names if self._scope is self._module else None
        is_pruned = listed is not None and not (self._module.has_all or name.startswith("_"))
        if listed is not None and is_pruned and isinstance(member, Definition):
            listed.setdefault(name, member.location)  # `remove_undocumented` has run by now.
        members = self._scope.members
        earlier = members.get(name)
        if earlier is None or not self._is_conditional:
            self._scope.ambiguous.discard(name)
            members[name] = member
            return
        is_same = (
            isinstance(earlier, Alias) and isinstance(member, Alias) and earlier[0] == member[0]
        )
        if not is_same:
            self._scope.ambiguous.add(name)
        is_placeholder = isinstance(earlier, Value) and not isinstance(member, Value)  # `f = None`
        # A library may be loaded only if the module that a static build generates is missing.
        if _loads_ops(member) or (is_placeholder and not _loads_ops(earlier)):
            members[name] = member

    def _note_binding(self, name: str) -> None:
        statements = self._scope.bindings.setdefault(name, [])
        if not statements or statements[-1] is not self._outermost:
            statements.append(self._outermost)

    def _note_change(self, target: ast.expr) -> None:
        """Record a statement such as `TABLE["a"] = 1` or `f.x = 1` for the name that it changes."""
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
        if isinstance(target, ast.Name) and target.id in self._scope.bindings:
            self._note_binding(target.id)

    # Imports

    def _bind_imports(self, statement: ast.Import | ast.ImportFrom) -> None:
        for node, imported, variable, target in read_imports(statement, self._module):
            location = self._module.source.start_of_line(node.lineno)
            if variable == "*":
                self._module.star_imports.append(Alias(target, location, is_import=True))
            elif imported[0] != "__future__":
                self._bind(variable, Alias(target, location, is_import=node.asname != node.name))

    def _note_typing_imports(self, body: list[ast.stmt]) -> None:
        for statement in body:
            if isinstance(statement, ast.Import | ast.ImportFrom):
                for node, _, variable, target in read_imports(statement, self._module):
                    location = self._module.source.start_of_line(node.lineno)
                    if variable != "*":
                        self._module.typing_imports[variable] = Alias(target, location, True)

    # Functions and classes

    def _bind_function(self, node: FunctionNode) -> None:
        name = f"{self._scope.name}.{node.name}"
        function = Function(
            name,
            self._scope,
            self._module.locate(node),
            node,
            self._decorators(node),
        )
        function.docstring = _docstring(function, node.body)
        function.has_setter = find_decorator(function, "cached_property") is not None
        self._module.definitions.append(function)
        earlier = self._scope.members.get(node.name)
        accessors = {each.name for each in function.decorators} & {"setter", "deleter"}
        if accessors and isinstance(earlier, Function) and earlier.is_property:
            earlier.has_setter |= "setter" in accessors
            self._note_binding(node.name)
            return
        if isinstance(earlier, Function) and find_decorator(earlier, "overload"):
            del self._scope.members[node.name]
        self._bind(node.name, function)

    def _bind_class(self, node: ast.ClassDef) -> None:
        name = f"{self._scope.name}.{node.name}"
        bases: list[Reference] = []
        fields: tuple[str, ...] = ()
        for base in node.bases:
            generic = base.value if isinstance(base, ast.Subscript) else base
            parts = dotted_parts(generic)
            earlier = self._scope.members.get(node.name)
            if own_fields := _tuple_fields(base):
                bases.append(("collections", "namedtuple"))
                fields = own_fields
            elif parts[:1] == (node.name,) and isinstance(earlier, Alias):  # As in `class A(A)`.
                bases.append((*earlier.target, *parts[1:]))
            else:
                bases.append(reference_in(self._scope, generic))
        class_ = Class(
            name,
            self._scope,
            self._module.locate(node),
            node,
            self._decorators(node),
            tuple(bases),
            fields,
        )
        class_.docstring = _docstring(class_, node.body)
        self._module.definitions.append(class_)
        class_.members = {each: Value(f"{name}.{each}", class_, class_.location) for each in fields}
        _Binder(class_).bind_all(node.body)
        if isinstance(constructor := class_.members.get("__init__"), Function):
            _add_instance_attributes(class_, constructor.node)
        self._bind(node.name, class_)

    def _bind_named_tuple(self, name: str, call: ast.expr) -> None:
        """Read `A = namedtuple(...)` as `class A(namedtuple(...)): pass`."""
        statement = self._outermost
        body: list[ast.stmt] = [ast.copy_location(ast.Pass(), statement)]
        node = ast.ClassDef(name=name, bases=[call], keywords=[], body=body, decorator_list=[])
        self._outermost = ast.copy_location(node, statement)
        self._bind_class(node)
        class_ = self._module.definitions[-1]
        class_.docstring = _value_docstring(class_, statement, self._following)

    def _decorators(self, node: FunctionNode | ast.ClassDef) -> tuple[Decorator, ...]:
        decorators = []
        for each in node.decorator_list:
            function = each.func if isinstance(each, ast.Call) else each
            name = last_name(function)
            imported = self._module.members.get(name)
            if isinstance(function, ast.Name) and isinstance(imported, Alias):
                name = imported.target[-1]
            decorators.append(Decorator(name, each))
        return tuple(decorators)

    # Assignments

    def _assign(self, target: ast.expr, value: ast.expr | None, statement: ast.stmt) -> None:
        match target, value:
            case ast.Name(name), _:
                self._assign_name(name, value, statement)
            case ast.Tuple(targets) | ast.List(targets), _:
                items = value.elts if isinstance(value, ast.Tuple | ast.List) else []
                has_stars = any(isinstance(each, ast.Starred) for each in [*targets, *items])
                is_paired = len(items) == len(targets) and not has_stars
                for index, each in enumerate(targets):
                    self._assign(each, items[index] if is_paired else None, statement)
            case ast.Starred(inner), _:
                self._assign(inner, None, statement)
            case ast.Attribute(owner, "__doc__"), ast.Constant(str()):
                if documented := self._own_definition(dotted_parts(owner)):
                    documented.docstring = _docstring(documented, [ast.Expr(value)])
            case ast.Attribute(_, "__doc__"), _:
                pass
            case _:
                self._note_change(target)

    def _assign_name(self, name: str, value: ast.expr | None, statement: ast.stmt) -> None:
        location = self._module.source.start_of_line(statement.lineno)
        annotation = getattr(statement, "annotation", None)
        if annotation and not value and self._scope is self._module:
            return  # It only declares a type.
        if imported := lazily_imported(value):
            self._bind(name, Alias((imported,), location, is_import=True))
            return
        if value and _tuple_fields(value) and statement is self._outermost:
            self._bind_named_tuple(name, value)
            return
        parts = dotted_parts(value) if value else ()
        original = self._scope.members.get(parts[0]) if parts else None
        if isinstance(self._scope, Class):
            if isinstance(original, Function) and len(parts) == 1:  # As in `__call__ = call`.
                self._bind(name, original)
                return
        elif isinstance(original, Alias) and not self._has_star_after(original):
            self._bind(name, Alias((*original.target, *parts[1:]), location))
            return
        elif parts and parts[0] != name:
            self._copies[name] = parts[0], original
            self._bind(name, Alias((self._module.name, *parts), location))
            return
        defined = Value(f"{self._scope.name}.{name}", self._scope, location, value, annotation)
        defined.is_unconditional = not self._is_conditional
        defined.docstring = _value_docstring(defined, statement, self._following)
        self._bind(name, defined)

    def _own_definition(self, parts: tuple[str, ...]) -> Definition | None:
        found: object = self._scope
        for part in parts:
            found = found.members.get(part) if isinstance(found, Module | Class) else None
        return found if parts and isinstance(found, Definition) else None


def _loads_ops(member: Member) -> bool:
    call = member.expression if isinstance(member, Value) else None
    return isinstance(call, ast.Call) and last_name(call.func) == "load_op_library"


def _tuple_fields(base: ast.expr) -> tuple[str, ...]:
    """Return the fields of a call of `namedtuple` that has them as literals, and otherwise ()."""
    match base:
        case ast.Call(function, [_, fields], []) if last_name(function) == "namedtuple":
            items = fields.elts if isinstance(fields, ast.List | ast.Tuple) else [fields]
            texts = [each.value if isinstance(each, ast.Constant) else None for each in items]
            if all(isinstance(each, str) for each in texts):
                return tuple(" ".join(map(str, texts)).replace(",", " ").split())
    return ()


def _add_instance_attributes(class_: Class, constructor: FunctionNode) -> None:
    """Add the attributes that `__init__` assigns to a class's members."""
    parameters = [*constructor.args.posonlyargs, *constructor.args.args]
    if not parameters:
        return
    found = []
    pending = [constructor.body]
    while pending:
        block = pending.pop()
        for statement, following in zip(block, [*block[1:], None], strict=False):
            if isinstance(statement, ast.Assign | ast.AnnAssign):
                found.append((statement, following, block is constructor.body))
            elif not isinstance(statement, FunctionNode | ast.ClassDef):
                pending += filter(None, [getattr(statement, name, None) for name in _BLOCKS])
    for statement, following, is_unconditional in sorted(found, key=lambda each: each[0].lineno):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        for target in targets:
            for each in target.elts if isinstance(target, ast.Tuple | ast.List) else [target]:
                parts = dotted_parts(each)
                if len(parts) != 2 or parts[0] != parameters[0].arg or parts[1] in class_.members:
                    continue
                class_.members[parts[1]] = attribute = Value(
                    f"{class_.name}.{parts[1]}",
                    class_,
                    class_.module.source.start_of_line(statement.lineno),
                    statement.value if each is target else None,
                    getattr(statement, "annotation", None),
                    is_unconditional,
                    is_instance_attribute=True,
                )
                attribute.docstring = _value_docstring(attribute, statement, following)


def _docstring(owner: Module | Definition, body: list[ast.stmt]) -> Docstring | None:
    match body[:1]:
        case [ast.Expr(ast.Constant(str(text)) as string)]:
            return Docstring(text, owner.module.locate(string), owner.path, owner.module.name)
    return None


def _value_docstring(
    value: Definition, statement: ast.stmt, following: ast.AST | None
) -> Docstring | None:
    """Return the string after an assignment, or the `#:` comment beside or above it."""
    module = value.module
    if isinstance(following, ast.Expr) and (found := _docstring(value, [following])):
        return found
    source, text = module.source, module.source.text or ""
    end = location_at(source, statement.end_lineno or 1, statement.end_col_offset or 0)
    if beside := _DOC_COMMENT.match(text, end.offset):
        return Docstring(beside[1].rstrip(), end, value.path, module.name)
    lines: list[str] = []
    first = statement.lineno
    while first > 1 and (above := _DOC_COMMENT.match(text, source.line_starts[first - 2])):
        lines.append(above[1].rstrip())
        first -= 1
    if not lines:
        return None
    comment = "\n".join(reversed(lines))
    return Docstring(comment, source.start_of_line(first), value.path, module.name)
