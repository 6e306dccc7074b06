"""Writes a copy of a model without the attrs that a runtime lacks and that have their default."""

import gzip
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from apidefgen.diagnostics import Diagnostic, Diagnostics, quoted
from apidefgen.errors import RunError
from apidefgen.model import AttrValue
from apidefgen.output import create_copy
from apidefgen.rules import Severity
from apidefgen.source import Location, Source
from apidefgen.syntax.tokens import SPACE
from apidefgen.usage import rules
from apidefgen.usage.checks import saved_models
from apidefgen.usage.checks.attrs import describe_value, known_default, strippable_default
from apidefgen.usage.checks.loading import LoadCheck
from apidefgen.usage.graphs import binary, text
from apidefgen.usage.graphs.files import decode_text, open_unpacked
from apidefgen.usage.graphs.formats import Format
from apidefgen.usage.graphs.model import Graph, Model
from apidefgen.usage.graphs.search import read_models
from apidefgen.usage.graphs.values import read_value
from apidefgen.usage.options import Loader, UsageOptions
from apidefgen.usage.runtimes.runtime import Runtime
from apidefgen.usage.verdict import graph_to_load

_STORED_FORMATS = (Format.SAVED_MODEL, Format.META_GRAPH, Format.GRAPH)
#: It holds a checksum of `saved_model.pb`, which is wrong for the copy. No loader needs it.
_FINGERPRINT = "fingerprint.pb"
_AFTER_ATTR = re.compile(rf"{SPACE}[,;]|(?={SPACE}(?P<list_end>\]))|")

#: The default of each (op, attr) that is to be removed.
_Defaults = Mapping[tuple[str, str], AttrValue]


def strip_default_attrs(
    path: Path, out: Path, runtime: Runtime, options: UsageOptions
) -> list[str]:
    """Write the copy, and return the removed attrs as `Op.attr`.

    Raise InputError if the copy would behave differently, and RunError if it cannot be written.
    """
    model, graph = _read_one_model(path, options)
    defaults = _defaults_to_remove(model, graph, runtime)
    with open_unpacked(model.file) as stream:
        content = stream.read()
    strip = _strip_text if model.is_text else _strip_binary
    content = strip(model, content, defaults)
    if (model.file_in_folder or out.name).endswith(".gz"):
        content = gzip.compress(content)
    create_copy(path, out, {model.file_in_folder: content}, left_out=[_FINGERPRINT])
    return sorted(f"{op}.{attr}" for op, attr in defaults)


def _read_one_model(path: Path, options: UsageOptions) -> tuple[Model, Graph]:
    findings = Diagnostics()
    models = read_models([path], findings, options.format)
    findings.raise_errors()
    model = models[0]
    if len(models) > 1 or Path(model.path) != path or model.format not in _STORED_FORMATS:
        raise RunError(
            f"cannot strip attrs from {path}", "give one SavedModel, MetaGraphDef or GraphDef"
        )
    graph = graph_to_load(model, options)
    if graph is None:
        problem = saved_models.missing_tags(model, options.tags)
        raise RunError(f"{path}: {problem.message}", problem.suggestion)
    return model, graph


def _defaults_to_remove(model: Model, graph: Graph, runtime: Runtime) -> _Defaults:
    """Return the attrs that the runtime lacks. Raise InputError if one may not be removed."""
    defaults, errors = {}, Diagnostics()
    for problem in LoadCheck(graph).op_problems(runtime).for_loaders(*Loader):
        if problem.rule is not rules.UNKNOWN_ATTR:
            continue
        default = strippable_default(graph, problem.op, problem.subject)
        if default is not None:
            defaults[problem.op, problem.subject] = default
            continue
        message = (
            f"nothing was written: the attr {quoted(problem.subject)} of op {quoted(problem.op)} "
            f"{_why_it_must_stay(graph, problem.op, problem.subject)}, "
            "so the model could behave differently without it"
        )
        suggestion = "use a newer runtime, or export the model with the release that you deploy"
        location, details = Location(Source(model.path)), (problem.op, problem.subject, suggestion)
        errors.append(Diagnostic(problem.rule.id, Severity.ERROR, message, location, *details))
    errors.raise_errors()
    return defaults


def _why_it_must_stay(graph: Graph, op: str, attr: str) -> str:
    """Return the end of a sentence that names a node whose attr may not be removed."""
    default = known_default(graph, op, attr)
    if default is None:
        return "has no known default"
    group = next(it for it in graph.groups[op] if it.attrs.get(attr, default) != default)
    value, node = describe_value(group.attrs[attr]), quoted(group.nodes[0].full_name)
    return f"is {value} in the node {node}, and its default is {describe_value(default)}"


def _has_default(node: Any, entry: Any, defaults: _Defaults) -> bool:
    """Return whether an entry of a `NodeDef`'s attrs is to be removed."""
    key = node.op, entry.key
    return key in defaults and read_value(entry.value) == defaults[key]


def _strip_binary(model: Model, content: bytes, defaults: _Defaults) -> bytes:
    message = binary.parse(model.format, content)  # Protobuf keeps the fields that we do not read.
    for node in _node_messages(model.format, message):
        for index in reversed(range(len(node.attr))):
            if _has_default(node, node.attr[index], defaults):
                del node.attr[index]
    return bytes(message.SerializeToString())


def _node_messages(format: Format, message: Any) -> Iterator[Any]:
    """Yield every `NodeDef` in a parsed file."""
    if format is Format.GRAPH:
        graphs = [message]
    else:
        meta_graphs = message.meta_graphs if format is Format.SAVED_MODEL else [message]
        graphs = [each.graph_def for each in meta_graphs]
    for graph in graphs:
        yield from graph.node
        for function in graph.library.function:
            yield from function.node_def


def _strip_text(model: Model, content: bytes, defaults: _Defaults) -> bytes:
    """Cut the attrs out of a text, and keep the rest of it as it is written."""
    source = decode_text(model.path, content)
    assert source.text is not None
    kept, offset = [], 0
    for start, end in sorted(_ranges_to_cut(source, model.format, defaults)):
        kept.append(source.text[offset:start])
        offset = end
    return "".join([*kept, source.text[offset:]]).encode()


def _ranges_to_cut(
    source: Source, format: Format, defaults: _Defaults
) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each attr to remove, and of each comma that would be left over."""
    assert source.text is not None
    last_comma = None  # The one after the last item that stays in the current `attr: [...]`.
    for span in text.find_attr_spans(source, format):
        after = _AFTER_ATTR.match(source.text, span.end)
        assert after  # It can be empty.
        if _has_default(span.node, span.entry, defaults):
            yield span.start, after.end()
        elif source.text[span.start] in "{<":
            last_comma = after.span()
        if after["list_end"]:
            if last_comma:
                yield last_comma
            last_comma = None
