"""Signatures and sample calls, as findings show them."""

from collections.abc import Iterable
from difflib import SequenceMatcher

from apidefgen.targets.python import Parameter, PythonName, PythonOp
from apidefgen.targets.python.checks import raw_name

_LONG_SIGNATURE = 120


def dotted(op: PythonOp, names: Iterable[PythonName]) -> str:
    """The names with their package, between commas."""
    return ", ".join(f"{op.options.package}.{name}" for name in names)


def brief(op: PythonOp, name: PythonName | None = None) -> str:
    """The signature at a name, by default the canonical one. Empty if the op has no function."""
    return op.signature.brief(dotted(op, [name or op.names[0]])) if op.names else ""


def contrasted(old: PythonOp, new: PythonOp) -> tuple[str, str]:
    """Both signatures. Long ones keep only the parameters that differ, and their neighbours."""
    whole = brief(old), brief(new)
    if not all(whole) or max(map(len, whole)) <= _LONG_SIGNATURE:
        return whole
    before, after = old.signature.brief_declarations, new.signature.brief_declarations
    groups = list(SequenceMatcher(None, before, after, autojunk=False).get_grouped_opcodes(1))
    if not groups:
        return whole
    (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = groups[0][0], groups[-1][-1]
    return _excerpt(old, before, old_start, old_end), _excerpt(new, after, new_start, new_end)


def _excerpt(op: PythonOp, declarations: list[str], start: int, end: int) -> str:
    shown = ["..."] * (start > 0) + declarations[start:end] + ["..."] * (end < len(declarations))
    return f"{dotted(op, op.names[:1])}({', '.join(shown)})"


def sample_call(
    op: PythonOp,
    name: PythonName | None = None,
    *,
    by_position: Parameter | None = None,
    by_keyword: Parameter | None = None,
    keyword: str = "",
    value: str = "...",
) -> str:
    """A call with the required arguments.

    It also passes those up to `by_position` by position, or `by_keyword` by its name or
    by another `keyword`.
    """
    parameters = op.signature.parameters
    required = sum(each.default is None for each in parameters)
    count = max(required, parameters.index(by_position) + 1 if by_position else 0)
    passed = list(parameters[:count])
    if by_keyword and by_keyword not in passed:
        passed.append(by_keyword)
    first_keyword = passed.index(by_keyword) if by_keyword else len(passed)
    if not op.names:
        name, first_keyword = raw_name(op), 0
    arguments = [each.name for each in passed[:first_keyword]]
    arguments += [
        f"{keyword or each.name}={value}" if each is by_keyword else f"{each.name}=..."
        for each in passed[first_keyword:]
    ]
    return f"{dotted(op, [name or op.names[0]])}({', '.join(arguments)})"


def unpacking_call(op: PythonOp) -> str:
    """A call whose results are given names, as in `values, indices = tfops.top_k(input, k)`."""
    results = ", ".join(output.name for output in op.signature.outputs)
    return f"{results} = {sample_call(op)}" if results else ""
