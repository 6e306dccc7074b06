"""Works out the parameters of functions, and of the constructors of classes."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from apidefgen.model.signatures import Parameter, Passing, Signature
from apidefgen.pysource.constants import is_enum, normal_form
from apidefgen.pysource.decorators import why_unreadable
from apidefgen.pysource.definitions import (
    Class,
    Decorator,
    External,
    Function,
    Module,
    Scope,
    find_decorator,
    source_text,
)
from apidefgen.pysource.package import Package

_NAMED_TUPLES = {"typing.NamedTuple", "typing_extensions.NamedTuple"}
#: Bases that add no constructor, and no members that the package could change.
_PLAIN_BASES = {
    "abc.ABC",
    "typing.Generic",
    "typing.Protocol",
    "collections.namedtuple",
    *_NAMED_TUPLES,
}


class Constructor(NamedTuple):
    """How a class is called."""

    #: None for an enum.
    signature: Signature | None
    #: Its `__init__` or `__new__`, which may be inherited.
    function: Function | None = None
    #: Why the real signature may differ. Empty if it is certain.
    unreadable: str = ""


def signature_of(package: Package, function: Function) -> Signature:
    """Return a function's signature as it is written, without `self` or `cls`."""
    arguments, name = function.node.args, function.short_name
    # Python passes the arguments of an operator by position, so their names are not API.
    is_operator = name.startswith("__") and name not in ("__call__", "__init__", "__new__")
    ordinary = Passing.BY_POSITION if is_operator and function.is_bound else Passing.EITHER
    positional = [(each, Passing.BY_POSITION) for each in arguments.posonlyargs]
    positional += [(each, ordinary) for each in arguments.args]
    defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults
    declared = [(*each, default) for each, default in zip(positional, defaults, strict=True)]
    if function.is_bound:
        declared = declared[1:]
    if arguments.vararg:
        declared.append((arguments.vararg, Passing.EXTRA_POSITIONS, None))
    for each, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True):
        declared.append((each, Passing.BY_NAME, default))
    if arguments.kwarg:
        declared.append((arguments.kwarg, Passing.EXTRA_NAMES, None))
    parameters = [
        _parameter(package, function.parent, each.arg, passing, default, each.annotation)
        for each, passing, default in declared
    ]
    returns = annotation_text(function.module, function.node.returns)
    return Signature(tuple(parameters), returns=returns)


def constructor_of(package: Package, class_: Class) -> Constructor:
    """Return the constructor that a class defines, inherits, or gets from its fields."""
    if is_enum(package, class_):
        return Constructor(None)
    found = Constructor(Signature(()))
    for ancestor in package.ancestors(class_):
        if isinstance(ancestor, Class):
            if own := _own_constructor(package, ancestor):
                found = own
                break
        elif ancestor.name not in _PLAIN_BASES:
            # Keras layers take only keywords, so it is no break to give one a constructor.
            signature = Signature((Parameter("kwargs", Passing.EXTRA_NAMES),))
            reason = f"it inherits the constructor of {ancestor.name}, which is outside the package"
            found = Constructor(signature, None, reason)
            break
    return found._replace(unreadable=why_unreadable(package, class_) or found.unreadable)


def why_members_are_unknown(package: Package, class_: Class) -> str:
    """Return why a class may have other members than were found, or "" if it does not."""
    for ancestor in package.ancestors(class_):
        if isinstance(ancestor, External):
            if not (ancestor.name in _PLAIN_BASES or ancestor.name.startswith("enum.")):
                return f"its base class {ancestor.name} is outside the package"
        elif reason := why_unreadable(package, ancestor):
            return (
                reason if ancestor is class_ else f"it inherits from {ancestor.path}, and {reason}"
            )
    return ""


def annotation_text(module: Module, annotation: ast.expr | None) -> str:
    """Return an annotation as source, without the quotes of a forward reference."""
    if isinstance(annotation, ast.Constant) and isinstance(annotation.value, str):
        return " ".join(annotation.value.split())
    return source_text(module, annotation)


def _parameter(
    package: Package,
    scope: Scope,
    name: str,
    passing: Passing,
    default: ast.expr | None,
    annotation: ast.expr | None,
) -> Parameter:
    module = scope.module
    normal = written = source_text(module, default)
    if default and not isinstance(default, ast.Constant):
        normal = source_text(module, normal_form(package, scope, default)) or written
    return Parameter(
        name,
        passing,
        normal,
        annotation_text(module, annotation),
        written_default="" if written == normal else written,
    )


def _own_constructor(package: Package, class_: Class) -> Constructor | None:
    for name in ("__init__", "__new__"):
        if isinstance(method := class_.members.get(name), Function):
            return Constructor(
                signature_of(package, method), method, why_unreadable(package, method)
            )
    if class_.tuple_fields:
        return Constructor(
            Signature(tuple(Parameter(each, Passing.EITHER) for each in class_.tuple_fields))
        )
    dataclass = find_decorator(class_, "dataclass")
    if dataclass and dataclass.flag("init", default=True):
        ancestors = [each for each in package.ancestors(class_) if isinstance(each, Class)]
        owners = [each for each in reversed(ancestors) if find_decorator(each, "dataclass")]
    elif any(base.name in _NAMED_TUPLES for base in package.bases(class_)):
        owners = [class_]
    else:
        return None
    fields = dict(field for owner in owners for field in _fields(package, owner))
    parameters = sorted(filter(None, fields.values()), key=lambda p: p.passing is Passing.BY_NAME)
    return Constructor(Signature(tuple(parameters)))


def _fields(package: Package, class_: Class) -> Iterator[tuple[str, Parameter | None]]:
    """Yield each annotated name with its parameter, or with None if the constructor lacks it."""
    dataclass = find_decorator(class_, "dataclass")
    all_by_name = dataclass is not None and dataclass.flag("kw_only", default=False)
    for statement in class_.node.body:
        if not (isinstance(statement, ast.AnnAssign) and isinstance(statement.target, ast.Name)):
            continue
        name, annotation, default = statement.target.id, statement.annotation, statement.value
        outer_type = _outer_name(class_.module, annotation)
        is_taken, is_by_name = outer_type != "ClassVar", all_by_name
        if outer_type == "KW_ONLY":
            all_by_name = True
            continue
        if isinstance(default, ast.Call) and _outer_name(class_.module, default.func) == "field":
            field = Decorator("field", default)
            is_taken &= field.flag("init", default=True)
            is_by_name = field.flag("kw_only", default=is_by_name)
            factory = field.argument("default_factory")
            default = ast.Call(factory, [], []) if factory else field.argument("default")
        passing = Passing.BY_NAME if is_by_name else Passing.EITHER
        parameter = _parameter(package, class_, name, passing, default, annotation)
        yield name, parameter if is_taken else None


def _outer_name(module: Module, node: ast.expr) -> str:
    """Return `ClassVar` for `typing.ClassVar[int]`, with or without quotes."""
    return annotation_text(module, node).partition("[")[0].rpartition(".")[2]
