"""Describes ops that are added or removed, and changes to their kernels and docs."""

from collections.abc import Callable, Sequence

from apidefgen.changes import kinds
from apidefgen.changes.docs import DocsEdited
from apidefgen.changes.finding import OpAdded, OpRemoved, Wording
from apidefgen.changes.kernels import KernelsChanged
from apidefgen.changes.locations import Where, edit_of
from apidefgen.changes.pairs import SymbolPair
from apidefgen.changes.text_diff import text_diff
from apidefgen.model import DType, Item
from apidefgen.report.markdown import code, codes, prose
from apidefgen.targets.docs import whole_docs

_MAX_CASES_IN_MESSAGE = 8


def added_wording(change: OpAdded, pairs: Sequence[SymbolPair]) -> Wording:
    """Describe a new op for its reviewer, with its names in every target."""
    names = [pair.apis.new.spell(name) for pair in pairs for name in pair.new.names]
    message = f"the op is new, at {', '.join(names)}" if names else "the op is new, and skipped"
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
    note = prose(summary) or f"A new {'name' if new.kind == 'unknown' else new.kind}."
    others = codes(map(pair.apis.new.spell, new.names[1:]))
    return f"{note} Also at {others}." if others else note


def removal(pair: SymbolPair) -> str:
    """Return the release note for a function that is gone, with the advice that it used to give."""
    old, api = pair.old, pair.apis.old
    others = codes(map(api.spell, pair.lost_names[1:]))
    note = f"Removed, along with {others}." if others else "Removed."
    advice = api.deprecation_advice(old, old.names[0]) if old.names and old.deprecation else ""
    return f"{note} {prose(advice)}".strip()


def docs_wording(change: DocsEdited, pair: SymbolPair) -> Wording:
    """Describe an edit of an op's docs for its reviewer, with a diff of the text."""
    key, diff = change.key, text_diff(change.old, change.new)
    what = f"the description of '{key.member.name}'" if key.member else f"the {key.field}"
    message = f"{what} is edited{'' if diff.words else ', in white space only'}"
    return Wording(kinds.DOCS_EDITED, edit_of(pair, *key), message, str(key), text_diff=diff)


def kernels_wording(change: KernelsChanged) -> Wording:
    """Describe added or removed kernels for their reviewer."""
    kind = kinds.KERNEL_REMOVED if change.is_removal else kinds.KERNEL_ADDED
    where = Where(change.kernel.location, is_in_base=change.is_removal)
    message = f"{_kernels_in_words(change, str)}, in {change.new.build.description}"
    return Wording(kind, where, message, change.device)


def kernels_note(change: KernelsChanged) -> str:
    """Describe added or removed kernels for the release notes."""
    return f"{_kernels_in_words(change, code)}."


def _kernels_in_words(change: KernelsChanged, quote: Callable[[str], str]) -> str:
    """Return a phrase like "GPU no longer runs it with T=float16". `quote` marks up the names."""
    verb = "no longer runs" if change.is_removal else "now runs"
    shown, rest = change.cases[:_MAX_CASES_IN_MESSAGE], change.cases[_MAX_CASES_IN_MESSAGE:]
    cases = [" and ".join(quote(_setting(*each)) for each in case.items()) for case in shown]
    cases += [f"{len(rest):,} more"] if rest else []
    limits = f" with {', or '.join(cases)}" if any(cases) else ""
    return f"{quote(change.device)} {verb} it{limits}"


def _setting(name: str, value: Item | None) -> str:
    if value is None:
        return f"any other {name}"
    if isinstance(value, DType):
        return f"{name}={value.name}"
    return f"{name}={value.decode(errors='replace') if isinstance(value, bytes) else value}"
