"""Which devices run an op, and with which dtypes, in one build of TensorFlow or of a library."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from typing import NamedTuple

from apidefgen.model.op_defs import AttrDef, OpDef
from apidefgen.model.values import AttrKind, DType, Item
from apidefgen.source import Location

#: The device of a kernel that TensorFlow uses on any device that has none of its own.
DEFAULT_DEVICE = "DEFAULT"


@dataclass(frozen=True)
class Build:
    """The build of TensorFlow or of a library that a list of kernels describes."""

    #: A noun phrase, such as `TensorFlow 2.21.0 (CPU build)`.
    description: str
    #: The devices that it has kernels for, CPU first.
    devices: tuple[str, ...]
    #: Whether other devices are known to have no kernels. This is false for a CPU build of
    #: TensorFlow, whose GPU kernels exist but were not compiled.
    covers_all_devices: bool

    def covers(self, device: str) -> bool:
        """Return whether the build says which kernels the device has."""
        return self.covers_all_devices or device in self.devices


class Kernel(NamedTuple):
    """One implementation of an op."""

    device: str
    #: The values that it accepts for each attr that it limits.
    constraints: Mapping[str, tuple[Item, ...]]
    location: Location

    def accepts(self, values: Mapping[str, Item | None]) -> bool:
        """Return whether it runs with these attr values. None matches no constraint."""
        return all(values.get(name) in allowed for name, allowed in self.constraints.items())


class DeviceSupport(NamedTuple):
    """The dtypes with which one device runs an op."""

    device: str
    #: By type attr, in the OpDef's order. An attr that may be any dtype at all is left out.
    dtypes: Mapping[str, tuple[DType, ...]]
    #: False if some of those dtypes run only together with certain dtypes of another attr.
    runs_every_combination: bool


@dataclass(frozen=True, eq=False)
class OpKernels:
    """The kernels of one op."""

    op_def: OpDef
    build: Build
    #: As registered. They may be for `DEFAULT_DEVICE`, or for dtypes that the OpDef forbids.
    registered: tuple[Kernel, ...]

    def on(self, device: str) -> list[Kernel]:
        """Return the device's kernels, each limited to the values that the OpDef allows."""
        offered = (each for each in self.registered if each.device in (device, DEFAULT_DEVICE))
        return [kernel for each in offered if (kernel := self._within_op_def(each))]

    @cached_property
    def devices(self) -> tuple[DeviceSupport, ...]:
        """Return the devices that have a kernel for the op, with their dtypes."""
        by_device = {device: self.on(device) for device in self.build.devices}
        return tuple(self._support(*each) for each in by_device.items() if each[1])

    @cached_property
    def missing_dtypes(self) -> dict[str, tuple[DType, ...]]:
        """Return, by attr, the dtypes that the OpDef lists and that no device runs."""
        missing = {}
        for attr in self._type_attrs:
            run = {dtype for each in self.devices for dtype in each.dtypes.get(attr.name, ())}
            if dtypes := tuple(dtype for dtype in _dtypes(attr.allowed) if dtype not in run):
                missing[attr.name] = dtypes
        return missing

    def limited_attrs(self, support: DeviceSupport) -> list[str]:
        """Return the attrs for which the device runs fewer dtypes than the OpDef allows."""
        return [name for name, run in support.dtypes.items() if run != self.allowed_dtypes(name)]

    def allowed_dtypes(self, attr_name: str) -> tuple[DType, ...]:
        """Return the dtypes that the OpDef lists for an attr, or () if it allows any."""
        return _dtypes(self.op_def.attrs[attr_name].allowed)

    @property
    def _type_attrs(self) -> list[AttrDef]:
        return [attr for attr in self.op_def.attrs.values() if attr.type.kind is AttrKind.TYPE]

    def _within_op_def(self, kernel: Kernel) -> Kernel | None:
        """Limit a kernel to the values that the OpDef allows. Return None if none are left."""
        constraints = {}
        for name, values in kernel.constraints.items():
            attr = self.op_def.attrs.get(name)
            if attr is None:
                return None
            constraints[name] = tuple(v for v in values if not attr.allowed or v in attr.allowed)
        return kernel._replace(constraints=constraints) if all(constraints.values()) else None

    def _support(self, device: str, kernels: Sequence[Kernel]) -> DeviceSupport:
        dtypes = {}
        for attr in self._type_attrs:
            run = [kernel.constraints.get(attr.name, attr.allowed) for kernel in kernels]
            if all(run):
                dtypes[attr.name] = _dtypes([item for each in run for item in each])
        return DeviceSupport(device, dtypes, _runs_every_combination(kernels, dtypes))


@dataclass(frozen=True, eq=False)
class KernelList:
    """The kernels of a build."""

    build: Build
    #: By op name.
    kernels: Mapping[str, tuple[Kernel, ...]]
    #: If true, an op without kernels has an empty entry, and a missing op is not in the build.
    #: If false, every missing op is assumed to have no kernel.
    names_all_its_ops: bool
    location: Location

    def of(self, op_def: OpDef) -> OpKernels | None:
        """Return an op's kernels, or None if the build does not have the op."""
        if self.names_all_its_ops and op_def.name not in self.kernels:
            return None
        return OpKernels(op_def, self.build, self.kernels.get(op_def.name, ()))


def _dtypes(items: Sequence[Item]) -> tuple[DType, ...]:
    """Return the distinct dtypes among the items, sorted by family and size."""
    distinct = {item for item in items if isinstance(item, DType)}
    return tuple(sorted(distinct, key=_by_family_and_size))


@cache
def _by_family_and_size(dtype: DType) -> tuple[str, int, str]:
    """Return a sort key that puts `int8` before `int16`."""
    return dtype.name.rstrip("0123456789"), len(dtype.name), dtype.name


def _runs_every_combination(
    kernels: Sequence[Kernel], dtypes: Mapping[str, tuple[DType, ...]]
) -> bool:
    """Return whether some kernel accepts each combination of the attrs' dtypes."""
    names = [name for name in dtypes if any(name in kernel.constraints for kernel in kernels)]
    if len(names) < 2:
        return True

    def combinations(kernel: Kernel) -> Iterator[tuple[Item, ...]]:
        return product(*(kernel.constraints.get(name, dtypes[name]) for name in names))

    run = {combination for kernel in kernels for combination in combinations(kernel)}
    return run.issuperset(product(*(dtypes[name] for name in names)))
