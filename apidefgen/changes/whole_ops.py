"""Ops that are added or removed."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from apidefgen.changes import kinds
from apidefgen.changes.pairs import SymbolPair
from apidefgen.changes.wording import Where, Wording
from apidefgen.diagnostics import as_sentence
from apidefgen.model import OpDef
from apidefgen.report.markdown import codes, prose
from apidefgen.targets.docs import whole_docs
from apidefgen.targets.naming import FunctionName

_ADDRESS = re.compile(r"(?<![`\w])https?://[^\s`<>()]*[\w/]")


class OpAdded(NamedTuple):
    """The project has an op that it did not have."""

    op_def: OpDef


class OpRemoved(NamedTuple):
    """No OpList has the op any more."""

    op_def: OpDef


def added_wording(change: OpAdded, pairs: Sequence[SymbolPair]) -> Wording:
    """Describe a new op for its reviewer, with its names in every target."""
    names = [pair.apis.new.spell(name) for pair in pairs for name in pair.new.names]
    message = f"the op is new, at {', '.join(names)}" if names else "the op is new"
    if not names and any(pair.new.is_skipped for pair in pairs):
        message += ", and skipped"
    return Wording(kinds.OP_ADDED, Where(change.op_def.location), message)


def removed_wording(change: OpRemoved, pairs: Sequence[SymbolPair]) -> Wording:
    """Describe a removed op for its reviewer, with the names that every target loses."""
    lost = [pair.apis.old.spell(name) for pair in pairs for name in pair.lost_names]
    message = f"the op is gone, which removes {', '.join(lost)}" if lost else "the op is gone"
    return Wording(kinds.OP_REMOVED, Where(change.op_def.location, is_in_base=True), message)


def introduction(pair: SymbolPair) -> str:
    """Return the release note for a symbol that is new to users: its summary and other names."""
    new = pair.new
    summary = whole_docs(new.resolved).summary if new.resolved else new.summary
    if new.docstring:  # Its first line may end in the middle of a sentence.
        paragraph = " ".join(new.docstring.text.partition("\n\n")[0].split())
        summary = (
            as_sentence(re.split(r"(?<=[\w`)]{2}\.) (?=[A-Z`])", paragraph)[0]) if paragraph else ""
        )
    summary = _ADDRESS.sub(r"`\g<0>`", summary)  # Escaping it would break it for those who copy it.
    note = prose(summary) or f"A new {'name' if new.kind == 'unknown' else new.kind}."
    others = codes(map(pair.apis.new.spell, new.names[1:]))
    return f"{note} Also at {others}." if others else note


def removal(pair: SymbolPair) -> str:
    """Return the release note for a function that is gone, with the advice that it used to give."""
    old, api = pair.old, pair.apis.old
    others = codes(map(api.spell, pair.lost_names[1:]))
    note = f"Removed, along with {others}." if others else "Removed."
    return f"{note} {former_advice(pair, old.names[0]) if old.names else ''}".strip()


def former_advice(pair: SymbolPair, name: FunctionName) -> str:
    """Return, as Markdown, what the deprecation of a removed name told its callers to do."""
    if not pair.old.deprecation:
        return ""
    return prose(pair.apis.old.deprecation_advice(pair.old, replace(name, removed_in=0)))
