"""Converts users' Markdown to HTML that `javac -Xdoclint` accepts inside a Javadoc comment."""

import html
import re
from collections.abc import Iterable

from markdown_it.token import Token

from apidefgen.markup.parser import parse_blocks
from apidefgen.markup.repair import repair
from apidefgen.targets.templated.comments import clean_lines

#: The block tags that Javadoc gets as they are. The body of a table needs no tags of its own.
_CONTAINERS = {"blockquote", "ul", "ol", "li", "table", "tr", "th", "td"}
_INLINE_TAGS = {"a", "b", "code", "em", "i", "kbd", "strong", "sub", "sup"}
#: The addresses that `java.net.URI` is sure to accept.
_ADDRESS = re.compile(
    r"https?://[\w.-]+(:\d+)?([/?][\w!$&'()+,./:;=?~%-]*)?(#[\w!$&'()+,./:;=?~%-]*)?", re.ASCII
)
_ADDRESS_ATTRIBUTE = re.compile(r"""\bhref\s*=\s*["']?([^"'\s>]*)""")
#: `@` starts a tag, `\` may start a Unicode escape, and `*/` ends the comment. How javac reads
#: characters beyond ASCII depends on the locale.
_NEEDS_ESCAPE = re.compile(r"[@\\]|(?<=\*)/|/(?=\*)|[^\n -~]")


def to_javadoc(text: str) -> str:
    """Convert Markdown to ASCII HTML. As is usual in Javadoc, the first paragraph has no tags."""
    blocks = _blocks(parse_blocks(repair("\n".join(clean_lines(text)))))
    if blocks and blocks[0].startswith("<p>"):
        blocks[0] = blocks[0].removeprefix("<p>").removesuffix("</p>")
    return _NEEDS_ESCAPE.sub(_escape, "\n".join(blocks))


def _blocks(tokens: list[Token]) -> list[str]:
    parts = []
    for position, token in enumerate(tokens):
        if token.type == "inline":
            parts.append(_paragraph(_inline(token.children or []), tokens[position - 1]))
        elif token.tag in _CONTAINERS:
            parts.append(f"<{'/' if token.nesting < 0 else ''}{token.tag}>")
        elif token.children is not None:  # A call-out or a section, such as "Args:".
            parts.append(f"<p><strong>{html.escape(token.info or 'Note')}</strong></p>")
            parts += _blocks(token.children)
        elif token.content.strip():  # Code or a formula.
            parts.append("<pre>\n" + html.escape(token.content.strip("\n"), False) + "\n</pre>")
    return list(filter(None, parts))


def _paragraph(content: str, opening: Token) -> str:
    """Enclose the content of a paragraph, a heading or a table's cell in its tags."""
    if not content.strip():
        return ""
    if opening.type == "heading_open":  # A heading's right level depends on where the text is.
        return f"<p><strong>{re.sub('</?strong>', '', content)}</strong></p>"
    return f"<p>{content}</p>" if opening.tag == "p" and not opening.hidden else content


def _inline(tokens: Iterable[Token]) -> str:
    writer = _InlineWriter()
    for token in tokens:
        if token.tag == "br":
            writer.write("\n" if token.type == "softbreak" else "<br>\n")
        elif token.type in ("code_inline", "formula", "displayed_formula"):
            writer.write_code(token.content)
        elif token.type != "known_tag" and not token.nesting:
            writer.write(html.escape(token.content, quote=False))
        elif token.nesting < 0 or token.content.startswith("</"):
            writer.close(token.tag)
        elif token.tag == "a":
            if address := _address(token):
                writer.open("a", f' href="{html.escape(address)}"')
        elif token.tag in _INLINE_TAGS:
            writer.open(token.tag)
    return writer.finish()


def _address(link: Token) -> str | None:
    """Return the address of a Markdown or HTML link, unless Javadoc could reject it."""
    in_html = _ADDRESS_ATTRIBUTE.search(link.content)
    address = html.unescape(in_html[1]) if in_html else str(link.attrs.get("href", ""))
    is_valid = _ADDRESS.fullmatch(address) and not re.search(r"%(?![0-9a-fA-F]{2})", address)
    return address if is_valid else None


class _InlineWriter:
    """Builds inline HTML in which every element is closed, not empty, and not inside itself."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        #: For each open element, the position of its opening tag in `_parts`.
        self._open: dict[str, int] = {}

    def write(self, markup: str) -> None:
        self._parts.append(markup)

    def write_code(self, code: str) -> None:
        is_in_code = "code" in self._open
        self.open("code")
        self.write(html.escape(code, quote=False))
        if not is_in_code:
            self.close("code")

    def open(self, tag: str, attributes: str = "") -> None:
        if tag not in self._open:
            self._open[tag] = len(self._parts)
            self.write(f"<{tag}{attributes}>")

    def close(self, tag: str) -> None:
        """Close an element, if it is open, and all the elements inside it."""
        while tag in self._open:
            innermost, start = self._open.popitem()
            if any(part.strip() for part in self._parts[start + 1 :]):
                self.write(f"</{innermost}>")
            else:
                del self._parts[start]

    def finish(self) -> str:
        for tag in list(self._open):
            self.close(tag)
        return "".join(self._parts)


def _escape(found: re.Match[str]) -> str:
    character = found[0]
    if not character.isprintable():
        return " "
    if character.isascii():
        return f"&#{ord(character)};"
    # Not an entity, which javac rejects if the character is newer than the JDK.
    return "".join(f"\\u{unit}" for unit in character.encode("utf-16-be").hex(" ", 2).split())
