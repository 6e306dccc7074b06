"""Describes an op's kernels for docstrings and pages."""

from typing import NamedTuple

from apidefgen.diagnostics import listed
from apidefgen.model.kernels import DeviceSupport, OpKernels
from apidefgen.targets.api import Symbol
from apidefgen.targets.docs import parameter_that_sets


class DTypeChoices(NamedTuple):
    """The dtypes that one device supports for one type attr."""

    #: The parameter or result by which a caller knows the attr.
    name: str
    #: Such as `float32`.
    dtypes: tuple[str, ...]
    #: The dtypes that the signature allows and that this device does not run.
    missing: tuple[str, ...]


class DeviceRow(NamedTuple):
    """What one device supports."""

    device: str
    #: Empty when no dtype is limited, by the OpDef or by the kernels.
    choices: tuple[DTypeChoices, ...]
    #: False if some of those dtypes run only together with certain dtypes of another parameter.
    runs_every_combination: bool


class KernelDocs(NamedTuple):
    """A page's table of devices. All of it is plain text."""

    #: A noun phrase, such as `TensorFlow 2.21.0 (CPU build)`.
    build: str
    #: Empty if the build has no kernel for the op.
    rows: tuple[DeviceRow, ...]
    #: Sentences that name the build, and say what the table cannot show.
    caveat: str


def kernel_docs(symbol: Symbol) -> KernelDocs | None:
    """Return the op's table of devices, or None if its kernels are unknown."""
    kernels = symbol.op.kernels
    if kernels is None:
        return None
    build = kernels.build
    caveat = f"These are the kernels registered in {build.description}."
    if not build.covers("GPU"):
        caveat += " That build has no GPU support, so GPU kernels are not listed."
    rows = tuple(
        DeviceRow(each.device, _choices(symbol, kernels, each), each.runs_every_combination)
        for each in kernels.devices
    )
    return KernelDocs(build.description, rows, f"{caveat} XLA may support more.")


def kernel_sentence(symbol: Symbol) -> str:
    """Describe the op's kernels in one sentence. Return "" if they are unknown."""
    kernels = symbol.op.kernels
    if kernels is None:
        return ""
    if not kernels.devices:
        build = kernels.build.description
        return f"It has no kernel in {build}, though XLA or another build may run it."
    devices_by_limits: dict[str, list[str]] = {}
    for support in kernels.devices:
        devices_by_limits.setdefault(_limits(symbol, kernels, support), []).append(support.device)
    clauses = [
        f"on {listed(devices, 'and')}{limits}" for limits, devices in devices_by_limits.items()
    ]
    return f"In {kernels.build.description}, it runs {'; and '.join(clauses)}."


def _limits(symbol: Symbol, kernels: OpKernels, support: DeviceSupport) -> str:
    """Describe the dtypes that a device supports, if they are fewer than the OpDef allows."""
    limits = [
        f"`{_caller_name(symbol, attr)}` of type "
        + listed([f"`{dtype.name}`" for dtype in support.dtypes[attr]], "or")
        for attr in kernels.limited_attrs(support)
    ]
    text = f" with {', and '.join(limits)}" if limits else ""
    return text if support.runs_every_combination else f"{text} (not every mix of dtypes)"


def _choices(
    symbol: Symbol, kernels: OpKernels, support: DeviceSupport
) -> tuple[DTypeChoices, ...]:
    return tuple(
        DTypeChoices(
            _caller_name(symbol, attr),
            tuple(dtype.name for dtype in dtypes),
            tuple(dtype.name for dtype in kernels.allowed_dtypes(attr) if dtype not in dtypes),
        )
        for attr, dtypes in support.dtypes.items()
    )


def _caller_name(symbol: Symbol, attr_name: str) -> str:
    """Return the name of the parameter that determines an attr, or else the attr's name."""
    parameter = parameter_that_sets(symbol, attr_name)
    return parameter.name if parameter else attr_name
