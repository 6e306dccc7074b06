"""Rewrites the links of a docstring that span lines, or that refer to another part of it.

Afterwards each is an ordinary Markdown link, so the parts can be rendered separately.
"""

import re
import zlib
from collections.abc import Callable

from apidefgen.markup.repair import with_links_fixed, without_code, without_fences

#: How the anchor of each citation starts.
CITATION_PREFIX = "doc-citation-"
CITATION = re.compile(r"\.\. \[(?P<label>[\w#.-]{1,40})\] +(?P<text>.*)")

_CITATION_LINE = re.compile(rf"^ *{CITATION.pattern}", re.MULTILINE)
_CITATION_REFERENCE = re.compile(r"\[([\w#.-]{1,40})\]_(?!\w)")
# reST's `.. _name: address` and Markdown's `[name]: address`.
_TARGET = re.compile(
    r"^ *(?:\.\. _`?([^:`\n]{1,200})`?|\[([^\[\]\n]{1,200})\]):\s+(https?://[^\s<>]+)$",
    re.MULTILINE,
)
_NAMED_REFERENCE = re.compile(
    r"""`(?P<phrase>[^`<>]{1,200})`_(?!\w) | (?<![\w`.-])(?P<word>[A-Za-z][\w-]{0,60})_(?![\w`])
      | \[(?P<text>[^\[\]]{1,200})\](?:\[(?P<label>[^\[\]]{0,200})\]|(?![(:]))""",
    re.VERBOSE,
)
# In brackets, the rest of an address is certain. Outside, it must be all of the next line.
_WRAPPED_ADDRESS = re.compile(
    r"""\n\ *(?=\]\(https?://)
      | (?<=\()https?://[^\s()]{1,2000}(?:\n\ *[^\s()]{1,2000}){1,3}(?=\))
      | (?<=<)https?://[^\s<>]{1,2000}(?:\n\ *[^\s<>]{1,2000}){1,3}(?=>)
      | https?://\S{1,2000}
        (?:(?<=[-/_=?&\#])\n\ *(?!https?:)(?=\S{0,200}\w[-/_=.]\w)[\w%~][^\s:(]*$)+""",
    re.VERBOSE | re.MULTILINE,
)


def citation_anchor(citation: re.Match[str]) -> str:
    """Return a citation's anchor. It depends on the text, as a page can have several `[1]`."""
    return f"{CITATION_PREFIX}{zlib.crc32(citation[0].strip().encode(errors='replace')):08x}"


def with_links_resolved(text: str) -> str:
    """Return a docstring in which every link is whole, and has its own address."""
    if "://" in text:
        text = _replace(_WRAPPED_ADDRESS, lambda found: "".join(found[0].split()), text)
        text = _with_targets_inlined(with_links_fixed(text))
    anchors = {each["label"]: citation_anchor(each) for each in _CITATION_LINE.finditer(text)}
    if not anchors:
        return text

    def citation_link(found: re.Match[str]) -> str:
        return f"[[{found[1]}]](#{anchors[found[1]]})" if found[1] in anchors else found[0]

    return _replace(_CITATION_REFERENCE, citation_link, text, without_code(text))


def _with_targets_inlined(text: str) -> str:
    """Give each reference to a named target its address, and remove the target."""

    def key(name: str) -> str:
        return " ".join(name.lower().split())

    targets = {key(each[1] or each[2]): each[3] for each in _TARGET.finditer(without_fences(text))}
    if not targets:
        return text
    used = set()

    def link(found: re.Match[str]) -> str:
        words = found["phrase"] or found["word"] or found["text"]
        name = key(found["label"] or words)
        if name not in targets:
            return found[0]
        used.add(name)
        return f"[{f'[{words}]' if words.isdigit() else words}](<{targets[name]}>)"

    def unused_target(found: re.Match[str]) -> str:
        name = found[1] or found[2]
        margin = found[0][: len(found[0]) - len(found[0].lstrip())]
        return "" if key(name) in used else f"{margin}[{name}](<{found[3]}>)"

    return _replace(_TARGET, unused_target, _replace(_NAMED_REFERENCE, link, text))


def _replace(
    pattern: re.Pattern[str],
    replacement: Callable[[re.Match[str]], str],
    text: str,
    prose: str | None = None,
) -> str:
    """Replace the matches that start in `prose`, which by default is all but the fenced code."""
    masked = prose or without_fences(text)

    def outside_code(found: re.Match[str]) -> str:
        return replacement(found) if masked[found.start()] == found[0][0] else found[0]

    return pattern.sub(outside_code, text)
