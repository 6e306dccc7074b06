"""Describes changes: for their reviewer, and in the release notes for the package's users."""

from collections.abc import Sequence

from typing_extensions import assert_never

from apidefgen.changes.docs import DocsEdited
from apidefgen.changes.finding import (
    Change,
    OpAdded,
    OpRemoved,
    SharedChange,
    TargetChange,
    Wording,
)
from apidefgen.changes.kernels import KernelsChanged
from apidefgen.changes.names import NameChange
from apidefgen.changes.op_defs import OpDefChange
from apidefgen.changes.package import PackageChange
from apidefgen.changes.pairs import SymbolPair
from apidefgen.changes.signatures import SignatureChange
from apidefgen.changes.wording import names, op_defs, package, signatures, whole_ops
from apidefgen.resolve import ResolvedOp


def target_wording(change: TargetChange, pair: SymbolPair) -> Wording | None:
    """Describe a change to one target for its reviewer. Return None if it needs no mention."""
    if isinstance(change, PackageChange):
        return package.wording(change, pair)
    if isinstance(change, NameChange):
        return names.wording(change, pair)
    if isinstance(change, SignatureChange):
        return signatures.wording(change, pair)
    if isinstance(change, DocsEdited):
        return whole_ops.docs_wording(change, pair)
    assert_never(change)


def shared_wording(
    change: SharedChange,
    old: ResolvedOp | None,
    new: ResolvedOp | None,
    pairs: Sequence[SymbolPair],
    is_breaking: bool,
) -> Wording | None:
    """Describe a change to the OpLists or kernels for its reviewer, or return None.

    `old` and `new` are the op under the top-level layers. `pairs` has its function in each target.
    """
    if isinstance(change, OpAdded):
        return whole_ops.added_wording(change, pairs)
    if isinstance(change, OpRemoved):
        return whole_ops.removed_wording(change, pairs)
    if isinstance(change, KernelsChanged):
        return whole_ops.kernels_wording(change)
    assert old
    assert new
    words = op_defs.wording(change, old, new, is_breaking)
    if words and pairs:
        return words._replace(call=op_defs.broken_call(change, pairs[0]))
    return words


def release_note(change: Change, pair: SymbolPair) -> str:
    """Describe a change for the release notes, in Markdown. Return "" if users are not affected."""
    if isinstance(change, PackageChange):
        return package.release_note(change)
    if isinstance(change, NameChange):
        return names.release_note(change, pair)
    if isinstance(change, SignatureChange):
        return signatures.release_note(change)
    if isinstance(change, OpDefChange):
        return op_defs.release_note(change, pair)
    if isinstance(change, OpAdded):
        return whole_ops.introduction(pair)
    if isinstance(change, OpRemoved):
        return whole_ops.removal(pair)
    if isinstance(change, KernelsChanged):
        return whole_ops.kernels_note(change)
    if isinstance(change, DocsEdited):
        return "Its documentation is revised."
    assert_never(change)
