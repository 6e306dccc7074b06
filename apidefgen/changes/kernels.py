"""How the kernels of an op differ between two builds."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple, TypeAlias

from apidefgen.changes import kinds
from apidefgen.changes.wording import Where, Wording
from apidefgen.model import AttrDef, AttrKind, DType, Item
from apidefgen.model.kernels import Kernel, OpKernels
from apidefgen.report.markdown import code

#: A value for each attr that a kernel limits. None means any value that no kernel names.
Case: TypeAlias = Mapping[str, Item | None]

_MAX_CASES_IN_MESSAGE = 8


class KernelsChanged(NamedTuple):
    """A device runs some cases in only one of two builds, although both OpDefs allow them."""

    old: OpKernels
    new: OpKernels
    #: True if only the old build runs them, and False if only the new one does.
    is_removal: bool
    device: str
    #: Empty if that is all that it runs of the op. A case may leave out attrs that do not matter.
    cases: tuple[Case, ...]
    #: The first kernel that the other build has no match for.
    kernel: Kernel


def kernel_changes(old: OpKernels, new: OpKernels) -> Iterator[KernelsChanged]:
    """Yield the changes to an op's kernels, on the devices that both builds know about."""
    if old.build.devices == new.build.devices and _same(old.registered, new.registered):
        return
    for device in dict.fromkeys(old.build.devices + new.build.devices):
        if old.build.covers(device) and new.build.covers(device):
            for one, other in ((old, new), (new, old)):
                if difference := _run_only_by(one, other, device):
                    yield KernelsChanged(old, new, one is old, device, *difference)


def _same(old: Sequence[Kernel], new: Sequence[Kernel]) -> bool:
    return [(each.device, each.constraints) for each in old] == [
        (each.device, each.constraints) for each in new
    ]


def _run_only_by(
    one: OpKernels, other: OpKernels, device: str
) -> tuple[tuple[Case, ...], Kernel] | None:
    """Return the cases that only one build runs on a device, and a kernel that runs them."""
    ours, theirs = one.on(device), other.on(device)
    if not (ours and theirs):
        return ((), ours[0]) if ours else None
    our_attrs, their_attrs = one.op_def.attrs, other.op_def.attrs
    limited = {name for kernel in (*ours, *theirs) for name in kernel.constraints}
    choices = {
        name: _values_of_both(attr, their_attrs[name], [*ours, *theirs])
        for name, attr in our_attrs.items()
        if name in limited and name in their_attrs
    }
    ours = _at_defaults(ours, [attr for name, attr in our_attrs.items() if name not in their_attrs])
    theirs = _at_defaults(theirs, [a for name, a in their_attrs.items() if name not in our_attrs])
    cases = [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]
    run = [case for case in cases if any(kernel.accepts(case) for kernel in ours)]
    only_ours = [case for case in run if not any(kernel.accepts(case) for kernel in theirs)]
    if not only_ours:
        return None
    shared = [case for case in run if case not in only_ours]
    return _shortened(only_ours, shared), next(each for each in ours if each.accepts(only_ours[0]))


def _values_of_both(ours: AttrDef, theirs: AttrDef, kernels: Sequence[Kernel]) -> list[Item | None]:
    """Return an attr's values that both builds allow, for comparing their kernels.

    If the attr allows any value, return those that the kernels name, and None for all the others.
    """
    if listed := ours.allowed or theirs.allowed:
        return [item for item in dict.fromkeys(listed) if item in (theirs.allowed or listed)]
    if ours.type.kind is AttrKind.BOOL:
        return [False, True]
    named = (item for kernel in kernels for item in kernel.constraints.get(ours.name, ()))
    return [*dict.fromkeys(named), None]


def _at_defaults(kernels: list[Kernel], attrs: Sequence[AttrDef]) -> list[Kernel]:
    """Return the kernels that accept these attrs' defaults, minus their constraints on them."""
    defaults = {attr.name: attr.default.items if attr.default else () for attr in attrs}
    usable = []
    for kernel in kernels:
        limits = kernel.constraints
        if all(
            item in limits[name] for name in limits.keys() & defaults for item in defaults[name]
        ):
            others = {name: items for name, items in limits.items() if name not in defaults}
            usable.append(kernel._replace(constraints=others))
    return usable


def _shortened(cases: Sequence[Case], shared: Sequence[Case]) -> tuple[Case, ...]:
    """Shorten each combination of attr values to one value that no `shared` combination has.

    A combination that has no such value is kept whole.
    """
    shared_values = {setting for case in shared for setting in case.items()}
    short: list[Case] = []
    for case in cases:
        telling = [setting for setting in case.items() if setting not in shared_values]
        if (shortest := dict(telling[:1]) or case) not in short:
            short.append(shortest)
    return tuple(short)


def wording(change: KernelsChanged) -> Wording:
    """Describe added or removed kernels for their reviewer."""
    kind = kinds.KERNEL_REMOVED if change.is_removal else kinds.KERNEL_ADDED
    where = Where(change.kernel.location, is_in_base=change.is_removal)
    message = f"{_kernels_in_words(change, str)}, in {change.new.build.description}"
    return Wording(kind, where, message, change.device)


def release_note(change: KernelsChanged) -> str:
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
