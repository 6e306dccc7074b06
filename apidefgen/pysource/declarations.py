"""Everything that a public name's source says about it, other than bodies and docstrings."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from apidefgen.pysource.constants import is_enum, normal_form, string_value
from apidefgen.pysource.definitions import (
    Class,
    Decorator,
    Definition,
    External,
    Function,
    Scope,
    Value,
    dotted_parts,
    find_decorator,
    last_name,
    source_text,
)
from apidefgen.pysource.names import Missing
from apidefgen.pysource.normalized import (
    Binding,
    Code,
    Normalizer,
    is_dispatched_to,
    without_docstring,
)
from apidefgen.pysource.package import Package, Target
from apidefgen.pysource.public import is_public_member
from apidefgen.pysource.signatures import annotation_text, constructor_of
from apidefgen.source import Location

PLAIN_FUNCTION = "a plain function"

#: Decorators of other libraries that have a rule of their own, or that callers cannot notice.
_UNDERSTOOD = {
    *("abstractmethod", "abstractproperty", "asynccontextmanager"),
    *("classmethod", "contextmanager", "dataclass", "final", "no_type_check", "overload"),
    *("override", "property", "staticmethod", "unique"),
    *("RegisterGradient", "deprecated", "deprecated_arg_values", "deprecated_args"),
    *("deprecated_endpoints", "keras_export", "register_keras_serializable", "tf_export"),
    *("do_not_doc_inheritable", "do_not_generate_docs", "for_subclass_implementers"),
}
_SPECIAL_NAME = re.compile(r"_.+_")
#: Special members that are part of the constructor, or that only describe an object.
_UNREMARKABLE = {"__init__", "__post_init__", "__repr__", "__str__", "__doc__", "__module__"}
#: Special methods whose bodies decide which members a class has.
_DEFINE_MEMBERS = {"__getattr__", "__getattribute__", "__init_subclass__"}
#: Libraries whose classes give no meaning to annotated attributes, or one that has its own rule.
_WITHOUT_FIELDS = {"abc", "enum", "keras", "tensorflow", "torch", "typing", "typing_extensions"}
#: Calls whose result is data, and never something that callers call.
_DATA_CALLS = {"TypeVar", "compile", "dict", "float", "frozenset", "getLogger", "int", "list"}
_DATA_CALLS |= {"object", "range", "set", "str", "tuple", "append", "extend", "update", "add"}
#: The options of `@dataclass` and `field` that no other part of a declaration shows.
_DATACLASS_OPTIONS = {
    **dict.fromkeys(("eq", "match_args", "repr"), True),
    **dict.fromkeys(("slots", "unsafe_hash", "weakref_slot"), False),
}
_FIELD_OPTIONS = "compare", "hash"


class Annotation(NamedTuple):
    """The type of a parameter, result or value."""

    package: Package
    scope: Scope
    node: ast.expr

    @property
    def written(self) -> str:
        return annotation_text(self.scope.module, self.node)

    def is_same(self, other: "Annotation") -> bool:
        """Return whether both spell one type, as `Optional[List]` and `list | None` do."""
        if self.node is other.node or self.written == other.written:
            return True
        return _type_meaning(*self) == _type_meaning(*other)


@dataclass(frozen=True, eq=False)
class Declaration:
    """What a package declares about one of its names, in a form that can be compared.

    The comparison makes one for each version of a name, and each property is computed on first
    use. The properties with a meaning of their own are for its rules. `parts` has all the rest as
    `Code`, so that a construct which no rule knows still cannot change unnoticed.

    For example, `@retry async def f(n=N)` has `is_async`, the default `N`, and `retry` in `parts`.
    """

    normalizer: Normalizer
    #: The full name by which callers reach it.
    name: str
    target: Target

    @property
    def package(self) -> Package:
        return self.normalizer.package

    @cached_property
    def function(self) -> Function | None:
        """Return the function that a call runs. For a class, that is its constructor."""
        if isinstance(self.target, Class):
            return constructor_of(self.package, self.target).function
        return self.target if isinstance(self.target, Function) else None

    @cached_property
    def classes(self) -> list[Class]:
        """Return a class and its ancestors in the package, or nothing for any other name."""
        ancestors = self.package.ancestors(self.target) if isinstance(self.target, Class) else []
        return [each for each in ancestors if isinstance(each, Class)]

    def location_of(self, parameter: str) -> Location | None:
        """Return where a parameter is declared, which may be in a base class."""
        declared = self.function or self.fields.get(parameter)
        return declared.location if declared else None

    @cached_property
    def parts(self) -> dict[str, list[Code]]:
        """Return the code that no rule explains, by a phrase for it such as "its decorators"."""
        bindings = [] if isinstance(self.target, Value) else self._own_bindings  # See `value`.
        later = [code for each in bindings for code in _later_code(self.normalizer, each)]
        parts = {"its definition": later, "its decorators": []}
        if isinstance(self.target, Function):
            parts["its decorators"] += unknown_decorators(self.normalizer, self.target)
            parts["its accessors"] = list(self._unusual_accessors(self.target))
        for class_ in self.classes:
            parts["its decorators"] += unknown_decorators(self.normalizer, class_)
        if isinstance(self.target, Class):
            parts |= self._class_parts(self.target)
        return parts

    @property
    def imports(self) -> list[Code]:
        """Return the imports on the way to the definition that are conditional or changed later."""
        if isinstance(getattr(self.target, "parent", None), Class):
            return []  # They lead to the member's class, which has a declaration of its own.
        module, _, name = self.name.rpartition(".")
        start = (module, name) if module in self.package.modules else tuple(self.name.split("."))
        steps = map(Binding._make, self.package.names.follow(start).steps)
        others = (each for each in steps if each not in self._own_bindings)
        return [code for each in others for code in _later_code(self.normalizer, each)]

    # Functions

    @property
    def call_style(self) -> str:
        """Return how callers get a function's result, such as "an async function"."""
        function = self.target
        if not isinstance(function, Function):
            return PLAIN_FUNCTION
        is_async = isinstance(function.node, ast.AsyncFunctionDef)
        if any(each.name.endswith("contextmanager") for each in function.decorators):
            return "an async context manager" if is_async else "a context manager"
        return "an async function" if is_async else PLAIN_FUNCTION

    @cached_property
    def defaults(self) -> dict[str, Code]:
        """Return the default of each parameter that has one."""
        if self.function:
            return defaults_of(self.normalizer, self.function)
        defaults = {name: _field_default(field) for name, field in self.fields.items()}
        return {
            name: self.normalizer.code(self.fields[name].parent, [default])
            for name, default in defaults.items()
            if default
        }

    @cached_property
    def annotations(self) -> dict[str, Annotation]:
        """Return the annotations by parameter. That of the result or the value is under ""."""
        nodes: dict[str, ast.expr | None] = {}
        owner = self.function or self.target
        if isinstance(owner, Function):
            arguments = owner.node.args
            named = [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs]
            nodes = {each.arg: each.annotation for each in named}
            nodes[""] = owner.node.returns if owner is self.target else None
        elif isinstance(owner, Value):
            nodes[""] = owner.annotation
        else:
            return {}
        scope = owner.parent
        return {name: Annotation(self.package, scope, node) for name, node in nodes.items() if node}

    @property
    def own_deprecator(self) -> Code | None:
        """Return the package's own `@deprecated`, without its message, if the name has that."""
        target = self.target
        if not isinstance(target, Function | Class):
            return None
        decorator = find_decorator(target, "deprecated")
        if not decorator or isinstance(
            self.package.resolve(target.parent, decorator.function), External
        ):
            return None
        return self.normalizer.code(target.parent, [decorator.function], is_called=True)

    def _unusual_accessors(self, getter: Function) -> Iterator[Code]:
        """Yield a property's deleter, and its setter if that has further decorators."""
        for each in getter.statements if getter.is_property else []:
            is_accessor = isinstance(each, ast.FunctionDef) and each is not getter.node
            decorators = list(map(last_name, getattr(each, "decorator_list", [])))
            if is_accessor and decorators != ["setter"]:
                yield self.normalizer.code(getter.parent, [each], getter.short_name)

    # Values

    @cached_property
    def value(self) -> Code | None:
        """Return what is assigned to a variable. None for a field, or if `__init__` assigns it."""
        value = self.target
        if isinstance(value, External | Missing):  # As in `run = _session.run`.
            module, _, name = self.name.rpartition(".")
            if module in self.package.modules:
                reference = ast.parse(name, mode="eval").body
                return self.normalizer.code(self.package.modules[module], [reference])
        if not isinstance(value, Value) or value.is_instance_attribute or _is_field(value):
            return None
        binding = Binding.of(value)
        expression = value.expression
        if expression is None or len(binding.statements) > 1 or binding.later_statements:
            return self.normalizer.code(value.parent, binding.statements, binding.name)
        if self.is_enum_member and last_name(getattr(expression, "func", expression)) == "auto":
            expression = _automatic_value(self.package, value)
        return self.normalizer.code(value.parent, [expression])

    @property
    def is_enum_member(self) -> bool:
        """Return whether it is one of the values of an enum."""
        owner = self.target.parent if isinstance(self.target, Value) else None
        return isinstance(owner, Class) and is_enum(self.package, owner)

    @property
    def is_plain_data(self) -> bool:
        """Return whether it is a constant or a type, and so nothing that callers call."""
        if self.value is None or not all(map(_is_data, self.value.nodes)):
            return False
        first = self.value.nodes[0]
        if isinstance(first, ast.expr) and dotted_parts(first):  # It may be an alias of a function.
            is_variable = isinstance(self.package.resolve(self.value.scope, first), Value)
            return is_variable or self.name.rpartition(".")[2].isupper()
        return True

    # Classes

    @cached_property
    def fields(self) -> dict[str, Value]:
        """Return the fields of a dataclass or a `NamedTuple`."""
        members = (each for owner in reversed(self.classes) for each in owner.members.values())
        return {
            each.short_name: each for each in members if isinstance(each, Value) and _is_field(each)
        }

    @property
    def unread_bases(self) -> list[str]:
        """Return the bases, also of its ancestors, that are not classes of the package.

        One from another library has its full name, and a computed one is as it is written.
        """
        names = []
        for owner in self.classes:
            for node in owner.node.bases:
                if _is_computed_base(self.normalizer, owner.parent, node):
                    names.append(source_text(owner.module, node))
                    continue
                generic = node.value if isinstance(node, ast.Subscript) else node
                if not isinstance(base := self.package.resolve(owner.parent, generic), Class):
                    names.append(base.name)
        return names

    @cached_property
    def computed_bases(self) -> list[Code]:
        """Return the bases, also of its ancestors, that a call or a condition decides."""
        return [
            self.normalizer.code(owner.parent, [node])
            for owner in self.classes
            for node in owner.node.bases
            if _is_computed_base(self.normalizer, owner.parent, node)
        ]

    @cached_property
    def abstract_methods(self) -> dict[str, Function]:
        """Return the methods that a subclass has to define, including private ones."""
        if not isinstance(self.target, Class):
            return {}
        is_protocol = any(
            base.name.endswith(".Protocol") for base in self.package.bases(self.target)
        )
        return {
            name: member
            for name, member in self.package.members(self.target).items()
            if isinstance(member, Function)
            if is_protocol or any(each.name.startswith("abstract") for each in member.decorators)
        }

    @property
    def enforces_abstract_methods(self) -> bool:
        """Return whether Python refuses to make an object of a class that has abstract methods."""
        nodes = (
            each
            for owner in self.classes
            for each in (*owner.node.bases, *(one.value for one in owner.node.keywords))
        )
        return any(last_name(each) in ("ABC", "ABCMeta") for each in nodes)

    @property
    def enum_members(self) -> list[str]:
        """Return the names of an enum's members, in the order in which it lists them."""
        class_ = self.target
        if not (isinstance(class_, Class) and is_enum(self.package, class_)):
            return []
        return [name for name, member in class_.members.items() if isinstance(member, Value)]

    def dataclass_with(self, option: str) -> Class | None:
        """Return the furthest of `classes` that has an option such as `frozen=True`."""
        for each in reversed(self.classes):
            decorator = find_decorator(each, "dataclass")
            if decorator and self._option(decorator, option) not in (None, False):
                return each
        return None

    def _option(self, call: Decorator, name: str) -> object:
        """Return the value of a keyword argument, its source if that is not certain, or None."""
        node = call.argument(name)
        value = node and normal_form(self.package, self.classes[0].parent, node)
        return value.value if isinstance(value, ast.Constant) else value and ast.unparse(value)

    def _class_parts(self, class_: Class) -> dict[str, list[Code]]:
        normalizer = self.normalizer
        parts: dict[str, list[Code]] = {
            "its class keywords": [
                normalizer.code(
                    owner.parent,
                    [ast.Call(ast.Name("dict", ast.Load()), [], owner.node.keywords)],
                )
                for owner in self.classes
                if not all(last_name(each.value) == "ABCMeta" for each in owner.node.keywords)
            ],
            "its __slots__": [
                normalizer.code(owner, _items(slots.expression) or slots.statements, "__slots__")
                for owner in self.classes
                if isinstance(slots := owner.members.get("__slots__"), Value) and slots.statements
            ],
            "its registered methods": [
                normalizer.code(owner, [statement], "_")
                for owner in self.classes
                for statement in filter(is_dispatched_to, owner.node.body)
            ],
            "the statements in its body": [
                normalizer.code(owner, [statement])
                for owner in self.classes
                for statement in _unbound_statements(owner)
            ],
            "its fields' options": [
                normalizer.code(class_.module, [ast.parse(text, mode="eval").body])
                for text in self._field_options()
            ],
        }
        if self._may_have_unknown_fields(class_):
            parts["its annotated attributes"] = [
                normalizer.code(owner, [_as_pair(statement)])
                for owner in self.classes
                for statement in owner.node.body
                if isinstance(statement, ast.AnnAssign)
            ]
        if self.function:
            parts["its constructor's decorators"] = unknown_decorators(normalizer, self.function)
            binding = Binding.of(self.function)
            parts["its constructor's definition"] = _later_code(normalizer, binding)
        for name, member in self.package.members(class_).items():
            is_special = _SPECIAL_NAME.fullmatch(name) and not is_public_member(name)
            if (
                is_special
                and name not in (*_UNREMARKABLE, "__slots__")
                and member is not self.function
            ):
                runs = name in _DEFINE_MEMBERS
                code = normalizer.code(member.parent, member.statements, name, is_called=runs)
                parts[f"its {name}"] = [code] if member.statements else []
        return parts

    def _may_have_unknown_fields(self, class_: Class) -> bool:
        """Return whether a library such as attrs or pydantic may make the class's constructor."""
        bases = (each.name for each in self.package.ancestors(class_) if isinstance(each, External))
        libraries = {name.partition(".")[0] for name in bases if "." in name} - _WITHOUT_FIELDS
        decorated = any(unknown_decorators(self.normalizer, each) for each in self.classes)
        return self.function is None and bool(libraries or decorated)

    def _field_options(self) -> Iterator[str]:
        """Yield, as source, what a dataclass or `NamedTuple` says besides its constructor."""
        decorators = (find_decorator(each, "dataclass") for each in self.classes)
        if dataclass := next(filter(None, decorators), None):
            given = {name: self._option(dataclass, name) for name in _DATACLASS_OPTIONS}
            unusual = [
                n for n, value in given.items() if value not in (None, _DATACLASS_OPTIONS[n])
            ]
            yield f"dataclass({', '.join(f'{name}={given[name]}' for name in unusual)})"
        elif self.fields:  # Callers unpack a tuple, so even a new field with a default matters.
            yield f"NamedTuple(length={len(self.fields)})"
        for name, field in self.fields.items():
            if "InitVar" in annotation_text(field.module, field.annotation):
                yield f"InitVar({name!r})"
            call = Decorator("field", field.expression or ast.Constant(None))
            if _is_field_call(field.expression) and not call.flag("init", default=True):
                default = _field_default(field)  # It is not among those of the constructor.
                yield f"field({name!r}, default={ast.unparse(default) if default else ...})"
            for option in _FIELD_OPTIONS:
                if _is_field_call(field.expression) and call.argument(option):
                    yield f"field({name!r}, {option}={self._option(call, option)})"

    @cached_property
    def _own_bindings(self) -> list[Binding]:
        """Return the names that the definition and its ancestors have where they are defined."""
        owners: Sequence[Target] = self.classes or [self.target]
        return [Binding.of(each) for each in owners if isinstance(each, Definition)]


def unknown_decorators(normalizer: Normalizer, definition: Function | Class) -> list[Code]:
    """Return the decorators whose effect no rule describes, outermost first."""
    found, package = [], normalizer.package
    for each in definition.decorators:
        is_outside = isinstance(package.resolve(definition.parent, each.function), External)
        is_understood = each.name == "deprecated" or (is_outside and each.name in _UNDERSTOOD)
        if not is_understood or _registers_computed_name(package, definition.parent, each):
            has_no_arguments = isinstance(each.node, ast.Call) and not (
                each.node.args or each.node.keywords
            )
            node = each.function if is_outside and has_no_arguments else each.node
            found.append(normalizer.code(definition.parent, [node], is_called=True))
        elif found and each.name.endswith("contextmanager"):  # The order of the two matters.
            found.append(normalizer.code(definition.parent, [each.node]))
    return found


def defaults_of(normalizer: Normalizer, function: Function) -> dict[str, Code]:
    """Return the default of each of a function's parameters that has one."""
    arguments = function.node.args
    positional = reversed([*arguments.posonlyargs, *arguments.args])
    pairs = [
        *zip(positional, reversed(arguments.defaults), strict=False),
        *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True),
    ]
    return {each.arg: normalizer.code(function.parent, [node]) for each, node in pairs if node}


def _later_code(normalizer: Normalizer, binding: Binding) -> list[Code]:
    statements = binding.later_statements
    return [normalizer.code(binding.scope, statements, binding.name)] if statements else []


def _registers_computed_name(package: Package, scope: Scope, decorator: Decorator) -> bool:
    if decorator.name != "register_keras_serializable":
        return False
    given = decorator.argument("package", 0), decorator.argument("name", 1)
    computed = (each for each in given if each and not isinstance(each, ast.Constant))
    return any(string_value(package, scope, each) is None for each in computed)


def _is_computed_base(normalizer: Normalizer, scope: Scope, node: ast.expr) -> bool:
    """Return whether a base is the result of a call, or a name that may be one of several."""
    generic = node.value if isinstance(node, ast.Subscript) else node
    if not last_name(generic):
        return True
    code = normalizer.code(scope, [generic])
    return bool(code.definitions) and not isinstance(
        normalizer.package.resolve(scope, generic), Class
    )


def _unbound_statements(class_: Class) -> list[ast.stmt]:
    bound = {id(each) for statements in class_.bindings.values() for each in statements}
    return [each for each in without_docstring(class_.node.body) if id(each) not in bound]


def _items(node: ast.expr | None) -> list[ast.expr]:
    return node.elts if isinstance(node, ast.List | ast.Tuple) else []


def _as_pair(field: ast.AnnAssign) -> ast.expr:
    """Return `("size", 1)` for `size: int = 1`, so that the name counts as well."""
    parts = [ast.Constant(last_name(field.target)), field.value or ast.Constant(...)]
    return ast.copy_location(ast.Tuple(parts, ast.Load()), field)


def _is_data(node: ast.AST) -> bool:
    """Return whether some code only puts literals and names together. Conditions do not count."""
    pending = [node]
    while pending:
        each = pending.pop()
        if isinstance(each, ast.Call) and last_name(each.func) not in _DATA_CALLS:
            return False
        if isinstance(each, ast.Lambda | ast.FunctionDef | ast.ClassDef | ast.ImportFrom):
            return False
        condition = getattr(each, "test", None)
        pending += [child for child in ast.iter_child_nodes(each) if child is not condition]
    return True


def _is_field(value: Value) -> bool:
    owner = value.parent
    if not isinstance(owner, Class) or not value.annotation or value.is_instance_attribute:
        return False
    is_tuple = any(last_name(base) == "NamedTuple" for base in owner.node.bases)
    is_shared = "ClassVar" in annotation_text(owner.module, value.annotation)
    return bool(is_tuple or find_decorator(owner, "dataclass")) and not is_shared


def _is_field_call(node: ast.expr | None) -> bool:
    return isinstance(node, ast.Call) and last_name(node.func) == "field"


def _field_default(field: Value) -> ast.expr | None:
    if not (field.expression and _is_field_call(field.expression)):
        return field.expression
    call = Decorator("field", field.expression)
    factory = call.argument("default_factory")
    return ast.Call(factory, [], []) if factory else call.argument("default")


def _automatic_value(package: Package, member: Value) -> ast.expr:
    """Return the value that `auto()` gives a member of an enum."""
    assert isinstance(member.parent, Class)
    bases = {each.name for each in package.ancestors(member.parent)}
    if "enum.StrEnum" in bases:
        return ast.Constant(member.short_name.lower())
    is_flag, number = any(name.endswith("Flag") for name in bases), 0
    for each in member.parent.members.values():
        if not (isinstance(each, Value) and each.expression):
            continue
        given = getattr(normal_form(package, member.parent, each.expression), "value", None)
        if isinstance(given, int):
            number = given
        elif isinstance(each.expression, ast.Call):
            number = 1 << number.bit_length() if is_flag else number + 1
        if each is member:
            break
    return ast.Constant(number)


def _type_meaning(package: Package, scope: Scope, annotation: ast.expr) -> object:
    def options(node: ast.expr) -> frozenset[object]:
        match node:
            case ast.Constant(str(text)):
                return options(normal_form(package, scope, ast.parse(text, mode="eval").body))
            case ast.BinOp(left, ast.BitOr(), right):
                return options(left) | options(right)
            case ast.Subscript(outer, inner) if last_name(outer) not in ("Literal", "Annotated"):
                items = list(map(options, inner.elts if isinstance(inner, ast.Tuple) else [inner]))
                if last_name(outer) == "Optional":
                    return items[0] | {"none"}
                if last_name(outer) == "Union":
                    return frozenset().union(*items)
                return frozenset([(options(outer), *items)])
        # Only the last part counts, so that `typing.List` is `list`, and a class can move.
        return frozenset([(last_name(node) or ast.unparse(node)).lower()])

    try:
        return options(normal_form(package, scope, annotation))
    except (SyntaxError, ValueError, RecursionError):
        return annotation_text(scope.module, annotation)
