"""Builds the table of built-in runtimes from TensorFlow's released wheels.

Usage: python -m scripts.extract_runtimes FOLDER

It needs x86-64 Linux, and python3.6, python3.7 and python3.11 on the PATH. conda-forge has them.
Each release is installed in turn and deleted again, which takes about a minute. Its facts stay in
FOLDER, so a second run installs only the releases that are new in `runtime_wheels.py`.
"""

import gzip
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from apidefgen.extract import child
from apidefgen.schema import new_message
from apidefgen.usage.runtimes.table import TABLE_FILE
from scripts.runtime_wheels import OP_PACKAGES, RELEASES, install_release, pip_install

_PROBE = Path(__file__).with_name("runtime_probe.py")
#: Releases 1.12 to 2.3 fall back to an `XLA_CPU` device for a node that has no CPU kernel.
_CPU_DEVICES = ("CPU", "DEFAULT", "XLA_CPU")

#: The serialized values that a kernel accepts, for each attr that it limits.
Constraints = frozenset[tuple[str, frozenset[bytes]]]


def collect_facts(release: str, facts: Path) -> None:
    """Install a release and the op packages that need it, and write their facts in a folder."""
    facts.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as environment:
        python = install_release(release, Path(environment))
        subprocess.run([python, child.__file__, facts, "binary"], check=True)
        subprocess.run([python, _PROBE, facts], check=True)
        (site_packages,) = Path(environment).glob("lib/*/site-packages")
        for package in OP_PACKAGES:
            if package.release == release:
                if package.version:
                    pip_install(python, "--no-deps", f"{package.name}=={package.version}")
                if package.needs_cuda:
                    pip_install(python, "nvidia-cuda-runtime-cu11")
                folder = site_packages / (package.folder or package.module)
                out = facts / f"{package.name}.json"
                subprocess.run([python, _PROBE, out, folder], check=True)
    (facts / "finished").touch()


def build_table(folders: Mapping[str, Path]) -> Any:
    """Return the RuntimeTable for the facts in each release's folder, without op packages."""
    table = new_message("RuntimeTable")
    # By op and field, the releases that have each distinct serialized value.
    variants: dict[tuple[str, str], dict[bytes, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, (release, facts) in enumerate(folders.items()):
        runtime = json.loads((facts / "status").read_text())["runtime"]
        fields = table.DESCRIPTOR.nested_types_by_name["Release"].fields_by_name
        table.release.add(name=release, **{key: runtime[key] for key in runtime if key in fields})
        kernels = cpu_kernels((facts / name).read_bytes() for name in ("kernels", "xla_kernels"))
        for op in new_message("OpList").FromString((facts / "all_ops").read_bytes()).op:
            variants[op.name, "signature"][signature_of(op)].append(index)
            if not op.name.startswith("_"):  # `extract` lists no kernels of internal ops.
                variants[op.name, "kernels"][encode_kernels(kernels[op.name])].append(index)
    for name in sorted({name for name, _ in variants}):
        entry = table.op.add(name=name)
        for field in ("signature", "kernels"):
            for content, indexes in variants[name, field].items():
                getattr(entry, field).add(releases=indexes, content=content)
    return table


def add_packages(table: Any, folder: Path) -> None:
    """Add the ops of each op package to the table."""
    for package in OP_PACKAGES:
        libraries = json.loads((folder / package.release / f"{package.name}.json").read_text())
        # A library that could not be loaded, such as one for GPUs, has an error message instead.
        ops = {op for each in libraries.values() if isinstance(each, list) for op in each}
        if not ops:
            raise SystemExit(f"No library of {package.name} could be loaded: {libraries}")
        table.package.add(name=package.name, module=package.module, op=sorted(ops))


def signature_of(op: Any) -> bytes:
    """Return a serialized OpDef with only the fields that decide whether a node is valid."""
    signature = new_message("OpDef")
    signature.name, signature.is_stateful = op.name, op.is_stateful
    if op.HasField("deprecation"):
        signature.deprecation.CopyFrom(op.deprecation)
    for field in ("input_arg", "output_arg", "attr"):
        getattr(signature, field).extend(getattr(op, field))
    for arg in (*signature.input_arg, *signature.output_arg):
        for field in ("description", "handle_data", "experimental_full_type"):
            arg.ClearField(field)
    for attr in signature.attr:
        attr.ClearField("description")
    return signature.SerializeToString(deterministic=True)


def cpu_kernels(kernel_lists: Iterable[bytes]) -> dict[str, set[Constraints]]:
    """Return, by op, the constraints of each kernel that a node on a CPU can get."""
    by_op = defaultdict(set)
    for kernel in new_message("KernelList").FromString(b"".join(kernel_lists)).kernel:
        if kernel.device_type in _CPU_DEVICES and not kernel.label:
            limits: dict[str, frozenset[bytes]] = {}
            for each in kernel.constraint:
                values = _single_values(each.allowed_values.list)
                limits[each.name] = values & limits.get(each.name, values)
            if all(limits.values()):
                by_op[kernel.op].add(frozenset(limits.items()))
    return by_op


def _single_values(values: Any) -> frozenset[bytes]:
    """Split a ListValue into serialized ListValues that have one item each."""
    return frozenset(
        type(values)(**{field.name: [item]}).SerializeToString()
        for field, items in values.ListFields()
        for item in items
    )


def encode_kernels(kernels: set[Constraints]) -> bytes:
    """Return a serialized KernelList, in which kernels that differ in one attr are merged."""
    for attr in sorted({name for kernel in kernels for name, _ in kernel}):
        merged = defaultdict(frozenset)
        for kernel in kernels:
            if values := dict(kernel).get(attr):
                merged[kernel - {(attr, values)}] |= values
        kernels = {kernel for kernel in kernels if attr not in dict(kernel)}
        kernels |= {others | {(attr, values)} for others, values in merged.items()}
    message = new_message("KernelList")
    for limits in sorted(sorted((name, sorted(items)) for name, items in it) for it in kernels):
        kernel = message.kernel.add()
        for name, items in limits:
            kernel.constraint.add(name=name).allowed_values.list.ParseFromString(b"".join(items))
    return message.SerializeToString(deterministic=True)


def main(folder: Path) -> None:
    for release in RELEASES:
        if not (folder / release / "finished").exists():
            print(f"Installing TensorFlow {release}.", flush=True)
            collect_facts(release, folder / release)
    table = build_table({release: folder / release for release in RELEASES})
    add_packages(table, folder)
    TABLE_FILE.write_bytes(gzip.compress(table.SerializeToString(), mtime=0))
    print(f"Wrote {TABLE_FILE}, {TABLE_FILE.stat().st_size:,} bytes.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
