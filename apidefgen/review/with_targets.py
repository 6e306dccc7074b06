"""What a review says of the OpLists, and of Python, in a project that has targets."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from apidefgen.diff.changes import OpAdded, OpRemoved
from apidefgen.review import kinds
from apidefgen.review.compare import op_def_findings
from apidefgen.review.finding import Finding, Hurts, Where, Wording
from apidefgen.review.side import Side
from apidefgen.rules import Severity
from apidefgen.targets.python.changes.pair import FunctionPair


def findings_without_python(base: Side, head: Side) -> Iterator[Finding]:
    """The changes to the OpLists, for a project that has no Python callers."""
    old, new = base.python, head.unselected_python
    for name in head.python.ops.keys() - base.inputs.ops.keys():
        op_def = head.inputs.ops[name]
        wording = Wording(kinds.OP_ADDED, Where(op_def.location), "the op is new")
        yield wording.finding(name, OpAdded(None, op_def))
    for name, op in old.ops.items():
        op_def = op.resolved.op_def
        if name not in new.ops:
            where = Where(op_def.location, is_in_base=True)
            wording = Wording(kinds.OP_REMOVED, where, "the op is gone")
            yield wording.finding(name, OpRemoved(op_def, None), Hurts.GRAPHS)
        elif op_def is not new.ops[name].resolved.op_def:
            pair = FunctionPair(old, new, op, new.ops[name], hidden_is_public=False)
            for found in op_def_findings(pair):
                hurts = found.hurts & Hurts.GRAPHS
                if hurts or found.severity is not Severity.ERROR:
                    yield replace(found, hurts=hurts, before="", after="", call="")


def combined(own: Sequence[Finding], of_targets: Sequence[Finding]) -> list[Finding]:
    """All the findings, with each edit of the docs once, and no edit wrongly called ineffective."""
    edits = {(each.op, each.location) for each in own if each.rule == kinds.DOCS_EDITED.id}
    news = []
    for found in of_targets:
        if found.rule == kinds.DOCS_EDITED.id:
            if (found.op, found.location) in edits:
                continue
            edits.add((found.op, found.location))
        news.append(found)
    affected = {found.op for found in of_targets}
    kept = (each for each in own if not (each.rule == kinds.NO_EFFECT.id and each.op in affected))
    return [*kept, *news]
