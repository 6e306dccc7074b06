"""Reads a KernelList, text or binary: one that `extract` wrote, or a plain one from TensorFlow."""

import re
from pathlib import PurePath

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics
from apidefgen.extract.kernel_file import NOTE_PREFIX, BuildNote, read_note
from apidefgen.load.binary_files import parse_binary
from apidefgen.load.inputs import KernelListFile
from apidefgen.load.values import read_attr_value
from apidefgen.model import Item
from apidefgen.model.kernels import DEFAULT_DEVICE, Build, Kernel, KernelList
from apidefgen.source import Location, Source
from apidefgen.syntax.fields import fields_of
from apidefgen.syntax.messages import from_message
from apidefgen.syntax.reader import read_document
from apidefgen.syntax.text_files import decode
from apidefgen.syntax.tree import Block

_NOTE_LINE = re.compile(f"^{NOTE_PREFIX}(.*)", re.MULTILINE)
#: Devices whose ops XLA compiles. Their few registered kernels say nothing about what they run.
_COMPILED_DEVICES = ("XLA_", "TPU")


def read_kernel_list(path: str, content: bytes) -> KernelListFile:
    """Parse a KernelList file, which is binary if its name ends in `.pb`."""
    diagnostics = Diagnostics()
    source, document, block, note_text = Source(path), None, None, ""
    if path.endswith(".pb"):
        if (message := parse_binary(path, content, "KernelList", diagnostics)) is not None:
            block, note_text = (
                from_message(message, fields_of("KernelList")),
                message.apidefgen_build,
            )
    elif decoded := decode(path, content, diagnostics):
        source = decoded
        document = read_document(source, "KernelList", diagnostics, is_generated=True)
        note_line = _NOTE_LINE.search(source.text or "")
        block, note_text = document.root.block, note_line[1] if note_line else ""
    kernel_list = None
    if block and not diagnostics.errors():
        kernel_list = _kernel_list(block, note_text, source, diagnostics)
    return KernelListFile(source, content, tuple(diagnostics), document, kernel_list)


def _kernel_list(
    block: Block, note_text: str, source: Source, diagnostics: Diagnostics
) -> KernelList | None:
    """Convert a parsed KernelList and its build note, or report an error and return None."""

    def reject(message: str) -> None:
        suggestion = "write it with 'apidefgen extract --kernels FILE'"
        diagnostics.report(rules.UNREADABLE_FILE, Location(source), message, suggestion=suggestion)

    try:
        note = read_note(note_text) if note_text else None
    except (ValueError, KeyError, TypeError, RecursionError):
        reject("the note that names the build of these kernels is damaged")
        return None
    nodes = block.each("kernel")
    if not (nodes or note) or not all(node.block.text("op") for node in nodes):
        reject("this file is not a KernelList, or has no kernels")
        return None
    kernels: dict[str, list[Kernel]] = (
        {name: [] for name in note.ops_without_kernels} if note else {}
    )
    for node in nodes:
        of_op = kernels.setdefault(node.block.text("op"), [])
        if not node.block.text("label"):  # No generated function asks for a label.
            device = node.block.text("device_type")
            of_op.append(Kernel(device, _constraints(node.block), node.location(source)))
    return KernelList(
        build=_build(note, kernels, source),
        kernels={name: tuple(of_op) for name, of_op in kernels.items()},
        names_all_its_ops=note is not None,
        location=Location(source),
    )


def _constraints(kernel: Block) -> dict[str, tuple[Item, ...]]:
    """Return the values that a kernel allows for each attr that it constrains."""
    constraints: dict[str, tuple[Item, ...]] = {}
    for node in kernel.each("constraint"):
        name, allowed = node.block.text("name"), node.block.first("allowed_values")
        items = read_attr_value(allowed.block).items if allowed else ()
        # An attr that is limited twice must meet both limits.
        constraints[name] = tuple(item for item in items if item in constraints.get(name, items))
    return constraints


def _build(note: BuildNote | None, kernels: dict[str, list[Kernel]], source: Source) -> Build:
    """Describe the build that the kernels are from, using the note or else the kernels."""
    # A CPU build of TensorFlow registers a few kernels for GPUs too, but far from all there are.
    if note and not note.libraries:
        kind, devices = ("GPU", ("CPU", "GPU")) if note.has_gpu else ("CPU", ("CPU",))
        return Build(f"TensorFlow {note.tensorflow} ({kind} build)", devices, False)
    if note:
        first, *more = note.libraries
        libraries = f"{len(note.libraries)} libraries" if more else first
        description = f"the build of {libraries} for TensorFlow {note.tensorflow}"
        return Build(description, _devices(kernels), True)
    name = PurePath(source.path).name
    # Without a note, an op that every GPU build of TensorFlow runs tells the two kinds apart.
    convolves_on = {kernel.device for kernel in kernels.get("Conv2D", ())}
    if "CPU" in convolves_on and "GPU" not in convolves_on:
        return Build(f"the CPU build recorded in {name}", ("CPU",), False)
    return Build(f"the build recorded in {name}", _devices(kernels), True)


def _devices(kernels: dict[str, list[Kernel]]) -> tuple[str, ...]:
    """Return "CPU" and the other devices that have kernels, except those that XLA compiles for."""
    named = {kernel.device for of_op in kernels.values() for kernel in of_op}
    others = (
        each for each in named - {"CPU", DEFAULT_DEVICE} if not each.startswith(_COMPILED_DEVICES)
    )
    return "CPU", *sorted(others)
