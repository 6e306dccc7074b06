"""Finds ops and dtypes that an OpDef allows but no kernel implements."""

from collections.abc import Iterable

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics, counted, quoted
from apidefgen.model import Visibility
from apidefgen.model.kernels import KernelList
from apidefgen.resolve import ResolvedOp


def check_op(op: ResolvedOp, found: Diagnostics) -> None:
    """Report an op that has no kernel, or that allows dtypes without one."""
    kernels = op.kernels
    if kernels is None or not _can_be_called(op):
        return
    build = kernels.build.description
    if not kernels.devices:
        found.report(
            rules.NO_KERNEL,
            op.op_def.location,
            f"{op.name} has no kernel in {build}",
            op=op.name,
            suggestion="register one, or skip the op, unless XLA or another build runs it",
        )
        return
    for attr_name, dtypes in kernels.missing_dtypes.items():
        names = ", ".join(dtype.name for dtype in dtypes)
        found.report(
            rules.NO_KERNEL,
            op.op_def.attrs[attr_name].location,
            f"{op.name} allows {names} for {quoted(attr_name)}, with no kernel in {build}",
            op=op.name,
            subject=f"attr {attr_name}",
            suggestion="register the kernels, or allow fewer dtypes",
        )


def check_coverage(ops: Iterable[ResolvedOp], kernel_list: KernelList, found: Diagnostics) -> None:
    """Report the ops that the kernel list does not cover, since they could not be checked."""
    unknown = [op.name for op in ops if op.kernels is None and _can_be_called(op)]
    if unknown:
        found.report(
            rules.NO_KERNEL,
            kernel_list.location,
            f"the kernels of {counted(len(unknown), 'op')} are not checked, because "
            f"{kernel_list.build.description} lacks {', '.join(unknown[:5])}"
            + (" and others" if unknown[5:] else ""),
            suggestion="extract the ops and the kernels from one build",
        )


def _can_be_called(op: ResolvedOp) -> bool:
    return op.visibility is not Visibility.SKIP and not op.op_def.is_removed
