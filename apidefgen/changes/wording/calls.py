"""Sample Python calls that a change breaks."""

from apidefgen.changes.pairs import SymbolPair
from apidefgen.targets.api import Parameter
from apidefgen.targets.naming import FunctionName


def sample_call(
    pair: SymbolPair,
    name: FunctionName | None = None,
    *,
    by_position: Parameter | None = None,
    by_keyword: Parameter | None = None,
    keyword: str = "",
    value: str = "...",
) -> str:
    """Return a call of the old function with its required arguments, or "" if there was none.

    The call also passes every argument up to `by_position` by position. Or it passes `value` to
    `by_keyword`, by that parameter's name or by another `keyword`.
    """
    old = pair.old
    name = name or (old.names[0] if old.names else old.raw_name)
    if name is None:
        return ""
    if old.signature is None:
        return pair.apis.old.spell(name)
    last = old.parameters.index(by_position) if by_position else -1
    arguments = []
    needs_keywords = not old.names  # The functions of `raw_ops` take keywords only.
    for position, each in enumerate(old.parameters):
        if each.passing.is_variadic:
            arguments += [each.declaration] if each in (by_position, by_keyword) else []
        elif each is by_keyword and each.passing.allows_name:
            arguments.append(f"{keyword or each.name}={value}")
            needs_keywords = True
        elif each.is_required or each is by_keyword or position <= last:
            is_named = needs_keywords or not each.passing.allows_position
            arguments.append(f"{each.name}=..." if is_named else each.name)
    return f"{pair.apis.old.spell(name)}({', '.join(arguments)})"


def unpacking_call(pair: SymbolPair) -> str:
    """Return a call that unpacks the old results, such as `values, indices = tfops.top_k(x, k)`."""
    results = ", ".join(output.name for output in pair.old.outputs)
    return f"{results} = {sample_call(pair)}" if results else ""
