"""The data that `reference.js` searches."""

import html
import json
import re
from collections.abc import Iterable

from apidefgen.docsite.addresses import op_folder
from apidefgen.markup import Context, render_inline
from apidefgen.targets.python import PythonOp
from apidefgen.targets.python.docs import op_docs

_WORD = re.compile(r"\w{2,40}")
_MAX_SUMMARY = 160


def search_index(package: str, ops: Iterable[PythonOp]) -> bytes:
    """A script rather than JSON, because a page on `file://` may not fetch."""
    data = json.dumps({"package": package, "ops": list(map(_record, ops))}, separators=(",", ":"))
    return f"window.apidefgenIndex={data};\n".encode()


def _record(op: PythonOp) -> dict[str, object]:
    docs = op_docs(op)
    members = op.signature.members
    texts = [*docs, *(f"{m.name} {op.resolved.description_of(m.member)}" for m in members)]
    # The sanitiser has escaped every `<` that does not start a tag.
    summary = html.unescape(re.sub(r"<[^>]*>", "", render_inline(docs.summary, Context())))
    return {
        "name": op.name,
        "folder": op_folder(op),
        "python": [str(name) for name in op.names],
        "summary": summary if len(summary) <= _MAX_SUMMARY else f"{summary[:_MAX_SUMMARY]}…",
        "badge": "deprecated" if op.is_wholly_deprecated else "hidden" if op.is_hidden else "",
        "words": " ".join(dict.fromkeys(_WORD.findall(" ".join(texts).lower()))),
    }
