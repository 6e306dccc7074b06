"""Findings about kernels that are gone or new, where both sides have a kernel list."""

from collections.abc import Callable, Iterator

from apidefgen.diagnostics import counted
from apidefgen.diff.kernels import KernelsChanged, KernelsRemoved, kernel_changes
from apidefgen.model import DType, Item
from apidefgen.review import kinds
from apidefgen.review.finding import Finding, Hurts, Where, Wording
from apidefgen.review.side import Side
from apidefgen.targets.python import PythonOp

_MAX_CASES_IN_MESSAGE = 8


def kernel_findings(base: Side, head: Side) -> Iterator[Finding]:
    if base.inputs.kernel_list is head.inputs.kernel_list:
        return
    for old, new in _ops_of_both(base, head):
        if old.resolved.kernels and new.resolved.kernels:
            for change in kernel_changes(old.resolved.kernels, new.resolved.kernels):
                yield _finding(change, old)


def kernel_remarks(base: Side, head: Side) -> Iterator[str]:
    """What the base knows about kernels and could not be compared."""
    old_list, new_list = base.inputs.kernel_list, head.inputs.kernel_list
    if old_list is None:
        return
    if new_list is None:
        yield "Kernels are not compared, because only the base has a kernel list."
        return
    build = new_list.build
    if devices := [device for device in old_list.build.devices if not build.covers(device)]:
        yield (
            f"{' and '.join(devices)} kernels are not compared: "
            f"the head's list is from {build.description}."
        )
    pairs = _ops_of_both(base, head)
    unknown = [old.name for old, new in pairs if old.resolved.kernels and not new.resolved.kernels]
    if unknown:
        yield (
            f"The kernels of {counted(len(unknown), 'op')}, such as {unknown[0]}, are not "
            "compared: the head's kernel list is from a build without them."
        )


def _ops_of_both(base: Side, head: Side) -> Iterator[tuple[PythonOp, PythonOp]]:
    """Leaving an op out takes it out of review only from the next change on."""
    new_ops = head.unselected_python.ops
    return ((op, new_ops[name]) for name, op in base.python.ops.items() if name in new_ops)


def _finding(change: KernelsChanged, old: PythonOp) -> Finding:
    message = f"{kernels_in_words(change)}, in {change.new.build.description}"
    if isinstance(change, KernelsRemoved):
        kind, where = kinds.KERNEL_REMOVED, Where(change.kernel.location, is_in_base=True)
        hurts = Hurts.GRAPHS | Hurts.PYTHON.only_if(old.names and not old.is_removed)
    else:
        kind, where = kinds.KERNEL_ADDED, Where(change.kernel.location)
        hurts = Hurts.NOBODY
    return Wording(kind, where, message, subject=change.device).finding(old.name, change, hurts)


def kernels_in_words(change: KernelsChanged, quote: Callable[[str], str] = str) -> str:
    """Such as "GPU no longer runs it with T=float16". `quote` marks up the file's own words."""
    verb = "no longer runs" if isinstance(change, KernelsRemoved) else "now runs"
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
