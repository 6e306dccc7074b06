"""Tells whether the code shows that an expression is not None."""

import libcst as cst

from apidefgen.migrate.parsed import ParsedCode
from apidefgen.migrate.scopes import Assignment
from apidefgen.migrate.tree import is_none, last_word

#: Expressions whose value is never None, whatever their parts are.
_VALUES = (
    *(cst.BaseNumber, cst.BaseString, cst.Tuple, cst.BaseList, cst.BaseSet, cst.BaseDict),
    *(cst.BinaryOperation, cst.UnaryOperation, cst.Comparison),
)
#: Calling one of these gives a value, and an annotation with one of them excludes None.
_TYPES = {
    *("bool", "bytes", "complex", "dict", "float", "int", "list", "str", "tuple"),
    *("Dict", "DType", "List", "Sequence", "TensorShape", "Tuple"),
}
_FUNCTIONS = {"abs", "len", "max", "min", "round", "sorted", "sum"}
_DTYPE_PREFIXES = "bfloat", "bool", "complex", "float", "int", "qint", "quint", "string", "uint"
#: How many variables to follow, one from another.
_DEPTH = 20


class Nones:
    """Finds the values of one module that may be None. Any value may, unless the code shows not."""

    def __init__(self, code: ParsedCode) -> None:
        self._code = code
        #: The answers for a variable's possible assignments, by the first and their number.
        self._answers: dict[tuple[Assignment, int], bool] = {}

    def may_be_none(self, value: cst.BaseExpression | None, depth: int = _DEPTH) -> bool:
        match value:
            case cst.Name(value="True" | "False"):
                return False
            case cst.Name() if depth:
                return self._variable_may_be_none(value, depth - 1)
            case cst.IfExp():
                return any(self.may_be_none(each, depth) for each in _unguarded_branches(value))
            case cst.BooleanOperation(operator=cst.Or(), right=last):
                return self.may_be_none(last, depth)
            case cst.Call(func=cst.Name(value=name) as function):
                is_builtin = not self._code.scopes.assignments_of(function)
                return not (is_builtin and (name in _TYPES or name in _FUNCTIONS))
            case cst.Attribute(value=cst.Name() as root, attr=cst.Name(value=name)):
                return not (name.startswith(_DTYPE_PREFIXES) and self._is_array_library(root))
        return not isinstance(value, _VALUES)

    def _is_array_library(self, name: cst.Name) -> bool:
        match self._code.scopes.assignments_of(name):
            case [Assignment(node=cst.ImportAlias() as alias)]:
                return alias.evaluated_name.partition(".")[0] in ("tensorflow", "numpy")
        return False

    def _variable_may_be_none(self, name: cst.Name, depth: int) -> bool:
        assignments = self._code.scopes.assignments_of(name)
        if not assignments:
            return True
        key = assignments[0], len(assignments)
        if key not in self._answers:
            self._answers[key] = True  # A variable may be defined by itself.
            self._answers[key] = any(self._may_assign_none(each, depth) for each in assignments)
        return self._answers[key]

    def _may_assign_none(self, assignment: Assignment, depth: int) -> bool:
        node = assignment.node
        if isinstance(self._code.parent(node), cst.AugAssign):
            return False
        if not isinstance(node, cst.Param):
            return self.may_be_none(self._code.value_assigned_to(assignment.node), depth)
        annotation = self._code.annotation_of(assignment)
        if isinstance(annotation, cst.Subscript):
            annotation = annotation.value
        return is_none(node.default) or not (annotation and last_word(annotation) in _TYPES)


def _unguarded_branches(choice: cst.IfExp) -> list[cst.BaseExpression]:
    """Return the branches of a conditional expression, but not `x` in `1 if x is None else x`."""
    match choice.test:
        case cst.Comparison(left=tested, comparisons=[test]) if is_none(test.comparator):
            if isinstance(test.operator, cst.Is) and choice.orelse.deep_equals(tested):
                return [choice.body]
            if isinstance(test.operator, cst.IsNot) and choice.body.deep_equals(tested):
                return [choice.orelse]
    return [choice.body, choice.orelse]
