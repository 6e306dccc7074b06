"""The data that the theme's `search.js` ranks."""

import html
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from apidefgen.docsite.addresses import Links, python_folder
from apidefgen.docsite.indexes import Indexes, Namespace, summary_html
from apidefgen.targets.python import PythonOp
from apidefgen.targets.python.docs import member_descriptions, op_docs

_WORD = re.compile(r"\w{2,40}")
_TAG = re.compile(r"<[^>]*>")
_MAX_SUMMARY = 160


class SearchEntry(NamedTuple):
    """Something that a search can find."""

    kind: Literal["op", "namespace", "section"]
    name: str
    #: From the reference's root.
    url: str
    #: What a result shows after the name: an op's Python name, or a section's page.
    detail: str
    summary: str
    #: Each word of its text, once.
    words: str
    #: Its Python names, without the package.
    python: Sequence[str] = ()
    #: Names that only find it: the endpoints of a hidden op, which other bindings may use.
    aliases: Sequence[str] = ()
    badge: str = ""


def search_index(package: str, entries: Iterable[SearchEntry]) -> bytes:
    """A script rather than JSON, because a page on `file://` may not fetch."""
    records = [{key: value for key, value in each._asdict().items() if value} for each in entries]
    data = json.dumps({"package": package, "entries": records}, separators=(",", ":"))
    return f"window.apidefgenIndex={data};\n".encode()


def reference_entries(indexes: Indexes, links: Links) -> Iterator[SearchEntry]:
    yield from (_op_entry(op, links) for op in indexes.ops)
    yield from (_namespace_entry(path, indexes, links) for path in indexes.namespaces)


def plain_text(markup: str) -> str:
    """The text of HTML in which every `<` that starts no tag is escaped."""
    return " ".join(html.unescape(_TAG.sub("", markup)).split())


def shortened(text: str) -> str:
    return text if len(text) <= _MAX_SUMMARY else f"{text[:_MAX_SUMMARY]}…"


def words_of(text: str) -> str:
    return " ".join(dict.fromkeys(_WORD.findall(text.lower())))


def _op_entry(op: PythonOp, links: Links) -> SearchEntry:
    texts = [*op_docs(op), *member_descriptions(op).values()]
    texts += [member.name for member in op.signature.members]
    endpoints = op.resolved.endpoints if op.is_hidden else ()
    return SearchEntry(
        kind="op",
        name=op.name,
        url=links.to_op(op),
        detail=str(op.names[0]),
        summary=shortened(plain_text(summary_html(op))),
        words=words_of(" ".join(texts)),
        python=[str(name) for name in op.names],
        aliases=[endpoint.name for endpoint in endpoints if endpoint.name != op.name],
        badge=_badge(op),
    )


def _badge(op: PythonOp) -> str:
    if op.is_removed:
        return "removed"
    return "deprecated" if op.is_wholly_deprecated else "hidden" if op.is_hidden else ""


def _namespace_entry(namespace: Namespace, indexes: Indexes, links: Links) -> SearchEntry:
    functions = (function.name.function for function in indexes.namespaces[namespace])
    return SearchEntry(
        kind="namespace",
        name=indexes.dotted(namespace),
        url=links.to(python_folder(namespace)),
        detail="namespace",
        summary=shortened(", ".join(functions)),
        words="",
        python=[".".join(namespace)] if namespace else [],
        badge="deprecated" if indexes.is_deprecated(namespace) else "",
    )
