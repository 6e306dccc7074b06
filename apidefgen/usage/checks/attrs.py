"""Checks the attrs of nodes against the definition of their op."""

from collections.abc import Iterator

from apidefgen.diagnostics import quoted
from apidefgen.load.values import value_problem
from apidefgen.model import AttrDef, AttrValue, DType, Item, OpDef, Placeholder, Tensor, kind_of
from apidefgen.usage import rules
from apidefgen.usage.checks.problems import Problem
from apidefgen.usage.graphs.model import Graph, NodeGroup
from apidefgen.usage.graphs.values import dtype_number
from apidefgen.usage.runtimes import table

_ITEMS_SHOWN = 8


def attr_problems(group: NodeGroup, op: OpDef, graph: Graph, last_dtype: int) -> Iterator[Problem]:
    """Yield the missing, invalid and unknown attrs of some nodes, and report a removed op."""
    if op.deprecation and graph.versions.producer >= op.deprecation.version:
        message = (
            f"op {quoted(op.name)} was removed in graph version {op.deprecation.version}, "
            f"and this graph was produced at {graph.versions.producer}"
        )
        yield Problem(rules.REMOVED_OP, op.name, "", message, op.deprecation.explanation)
    for attr in op.attrs.values():
        value = group.value_of(attr)
        if value is None:
            yield _missing_attr(op, attr, graph)
        elif reason := _why_invalid(value, attr, last_dtype):
            yield _invalid_attr(op, attr, value, reason)
    for name in group.attrs.keys() - op.attrs.keys():
        message = f"op {quoted(op.name)} has the unknown attr {quoted(name)}"
        yield Problem(rules.UNKNOWN_ATTR, op.name, name, message)


def strippable_default(graph: Graph, op: str, attr: str) -> AttrValue | None:
    """Return an attr's default if every node that sets the attr has that value, or else None."""
    default = known_default(graph, op, attr)
    values = (group.attrs.get(attr, default) for group in graph.groups[op])
    return default if all(value == default for value in values) else None


def known_default(graph: Graph, op: str, attr: str) -> AttrValue | None:
    """Return the default that the file records, or else that of the newest release, or None."""
    definitions = (runtime.ops[op].attrs.get(attr) for runtime in table.releases_with(op)[::-1])
    default = graph.producer_defaults.get((op, attr)) or next(
        (definition.default for definition in definitions if definition), None
    )
    # The contents of tensors are not read, so they cannot be compared.
    if default is None or any(isinstance(item, Tensor) for item in default.items):
        return None
    return default


def describe_value(value: AttrValue) -> str:
    """Return a short text for an attr's value, such as `float32` or `[1, 2]`."""
    shown = ", ".join(map(_describe_item, value.items[:_ITEMS_SHOWN]))
    shown += ", ..." if len(value.items) > _ITEMS_SHOWN else ""
    return f"[{shown}]" if value.is_list else shown


def _why_invalid(value: AttrValue, attr: AttrDef, last_dtype: int) -> str | None:
    """Return the end of a sentence that says why the attr cannot have the value, or None."""
    if any(isinstance(item, Placeholder) for item in value.items):
        return None  # The caller of the function supplies the value.
    if problem := value_problem(value, attr):
        return problem.predicate
    if not attr.allowed:
        dtypes = (item for item in set(value.items) if isinstance(item, DType))
        if any(not 0 < dtype_number(dtype) <= last_dtype for dtype in dtypes):
            return "is unknown to the runtime"
    return None


def _missing_attr(op: OpDef, attr: AttrDef, graph: Graph) -> Problem:
    message = f"op {quoted(op.name)} is missing the attr {quoted(attr.name)}, which has no default"
    suggestion = ""
    if (op.name, attr.name) in graph.producer_defaults:
        suggestion = "it had one where the model was made: export the model with its default attrs"
    return Problem(rules.MISSING_ATTR, op.name, attr.name, message, suggestion)


def _invalid_attr(op: OpDef, attr: AttrDef, value: AttrValue, reason: str) -> Problem:
    shown = describe_value(value)
    message = f"the attr {quoted(attr.name)} of op {quoted(op.name)} is {shown}, which {reason}"
    suggestion = f"it allows {', '.join(map(_describe_item, attr.allowed))}" if attr.allowed else ""
    return Problem(rules.INVALID_ATTR, op.name, attr.name, message, suggestion)


def _describe_item(item: Item) -> str:
    match item:
        case DType():
            return item.name
        case bytes():
            return f'"{item[:77].decode(errors="backslashreplace")}{"..." * (len(item) > 77)}"'
        case bool():
            return str(item).lower()
        case int() | float():
            return str(item)
    return f"a {kind_of(item) or 'placeholder'}"
