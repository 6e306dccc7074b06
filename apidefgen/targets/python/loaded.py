"""The functions that `tf.load_op_library` makes."""

from dataclasses import replace

from apidefgen.model import Group, Member
from apidefgen.resolve import ResolvedOp
from apidefgen.targets.api import Output, Parameter, Passing, Symbol
from apidefgen.targets.literals import value_literal
from apidefgen.targets.naming import snake_case
from apidefgen.targets.python.functions import function_signature, output_type, parameter_type

#: The names to which TensorFlow adds a `_`. Its list is that of Python 2's keywords.
_RESERVED = {
    *("and", "as", "assert", "break", "class", "continue", "def", "del", "elif", "else", "except"),
    *("exec", "finally", "for", "from", "global", "if", "import", "in", "is", "lambda", "not"),
    *("or", "pass", "print", "raise", "return", "try", "while", "with", "yield"),
}


def loaded_name(op_name: str) -> str:
    """Return the name of an op's function in a loaded library, such as `addons_gather_tree`."""
    return snake_case(op_name)


def loaded_raw_name(op_name: str) -> str:
    """Return the name of an op's keyword-only function in a loaded library."""
    return op_name.replace(">", "_")


def loaded_function(op: ResolvedOp) -> Symbol:
    """Return the function that `tf.load_op_library` makes for an op. No ApiDef applies to it.

    The symbol has no names, since only the library's own code can give it a place in a package.
    """
    plain = replace(op, api_defs=(), assignments=(), diagnostics=()) if op.api_defs else op
    parameters = [
        Parameter(
            _unreserved(member.name),
            Passing.EITHER,
            value_literal(default) if default else "",
            parameter_type(definition, default),
            member,
            definition,
        )
        for member, definition, default in plain.parameters
    ]
    outputs = [
        Output(_unreserved(arg.name), Member(Group.OUTPUT, arg.name), arg, output_type(arg))
        for arg in op.op_def.outputs
    ]
    signature = function_signature(parameters, outputs, loaded_raw_name(op.name), Passing.EITHER)
    return Symbol((), signature, deprecation=plain.deprecation, resolved=plain)


def _unreserved(name: str) -> str:
    return f"{name}_" if name in _RESERVED else name
