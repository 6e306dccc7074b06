"""Reports what a change may affect in the code that the rewrites did not settle.

A rewrite needs proof that an expression is the package's. This check needs proof that it is not:
any call or attribute that has the name of something that changed, and that the change would affect,
is reported unless its origin shows it to be something else.
"""

from collections.abc import Iterator

import libcst as cst

from apidefgen.migrate.caller import Caller
from apidefgen.migrate.leftovers import functions, members, objects, strings
from apidefgen.migrate.leftovers.finding import Leftover


def find_leftovers(caller: Caller) -> list[Leftover]:
    """Return the findings for a module whose rewrites are done, at most one for each node."""
    found: dict[cst.CSTNode, Leftover] = {}
    for leftover in _all(caller):
        found.setdefault(leftover.node, leftover)
    return list(found.values())


def _all(caller: Caller) -> Iterator[Leftover]:
    code = caller.code
    for node in code.values:
        if isinstance(node, cst.Name | cst.Attribute) and node not in caller.references:
            yield from functions.check_name(caller, node)
        if isinstance(node, cst.Attribute) and node not in caller.settled:
            yield from members.check_attribute(caller, node)
            yield from members.check_output(caller, node)
        if isinstance(node, cst.Call) and node.func not in caller.settled:
            yield from members.check_construction(caller, node)
        if isinstance(node, cst.Name | cst.Attribute) and caller.breaks.lost_bases:
            yield from members.check_base(caller, node)
        if caller.breaks.classes:
            yield from objects.check_object(caller, node)
    for subclass in code.nodes(cst.ClassDef):
        if subclass not in caller.settled:
            yield from members.check_subclass(caller, subclass)
    for pattern in code.nodes(cst.MatchKeywordElement):
        yield from members.check_pattern(caller, pattern)
    for string in code.nodes(cst.SimpleString):
        yield from strings.check_string(caller, string)
