"""Reads protobuf text format with heredocs into a syntax tree, guided by the schema.

One regular expression match reads a field's name and the start of its value. That is what makes
this several times faster than `text_format`.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics, Fix, did_you_mean, quoted
from apidefgen.source import Location, Source
from apidefgen.syntax import repairs
from apidefgen.syntax.conversion import convert
from apidefgen.syntax.fields import FieldType, fields_of
from apidefgen.syntax.tokens import SPACE, STRING, read_heredoc
from apidefgen.syntax.tree import Block, Document, Node, Scalar

MAX_NESTING = 64

_VALUE = rf"""(?:
    (?P<plain>"[^"\\\n]*")(?!{SPACE}["'])
  | (?P<heredoc><<) | (?P<open>[{{<])
  | (?P<word>(?:-{SPACE}|)[\w.+][\w.+-]*)
  | (?P<strings>(?:{STRING})(?:{SPACE}(?:{STRING}))*)
  | (?P<list>\[) | (?P<missing>)
)""".replace("#", r"\#")
_SPACE = SPACE.replace("#", r"\#")
_NEXT_VALUE = re.compile(_SPACE + _VALUE, re.VERBOSE)
_NEXT_FIELD = re.compile(
    rf"""{_SPACE} (?:(?P<separator>[,;]){_SPACE}|)
    (?: (?P<name>[A-Za-z_]\w*) {_SPACE} (?:(?P<colon>:){_SPACE}|) {_VALUE}
      | (?P<close>[}}>]|\Z) | (?P<stray>.) )""",
    re.VERBOSE,
)
_NEXT_CHARACTER = re.compile(rf"{SPACE}(.?)")
_AFTER_A_FIELD_NAME = re.compile(r"[ \t]*[:{]")
_REST_OF_LINE = re.compile(r".*")
_REST_OF_BLOCK_OR_LINE = re.compile(r"[^}\n]*")
#: What to underline at a syntax error: an open string or heredoc, a word, or one character.
_ERROR_SPAN = re.compile(r"""(?:["']|<<).*|\w+|.?""")
_CLOSERS = {"{": "}", "<": ">"}
#: How `text_format` ends an op's arg or attr, and more than the length of any real one.
_MEMBER_END, _MAX_MEMBER_LENGTH = "\n  }", 2000

_Token = re.Match[str]


@dataclass
class _SyntaxError(Exception):
    offset: int
    message: str
    suggestion: str = ""
    #: Where to continue reading. By default, after the rest of the line.
    resume_at: int | None = None
    fix: Fix | None = None


def read_document(
    source: Source, message_name: str, diagnostics: Diagnostics, *, is_generated: bool = False
) -> Document:
    """Parse a text as the named message, keep what is valid, and report the errors.

    A generated file, such as an OpList, may come from a newer TensorFlow, so unknown fields and
    enum names in it are only warnings. It also repeats itself: three in four of the args and attrs
    of TensorFlow's ops are copies. Copies share one block.
    """
    root = Node("", Block(fields_of(message_name)), 0, 0, len(source.text or ""))
    reader = _Reader(source, diagnostics, is_generated)
    reader.read_fields(root.block, 0, None, 0)
    return Document(source, root, reader.lists)


class _Reader:
    """A recursive descent parser for one text, which continues after errors."""

    def __init__(self, source: Source, diagnostics: Diagnostics, is_generated: bool) -> None:
        self.lists: list[Node] = []
        self._source = source
        self._text = source.text or ""
        self._diagnostics = diagnostics
        self._is_generated = is_generated
        self._blocks_by_text: dict[str, Block] = {}
        self._newer_names: set[str] = set()
        self._last_heredoc_end = -1
        #: True from a syntax error to the next op. Errors in between are not reported.
        self._is_recovering = False

    def read_fields(self, block: Block, offset: int, opened_at: int | None, depth: int) -> int:
        """Read fields into the block from the offset on, and return the offset after the block.

        `opened_at` is the offset of the block's opening bracket, or None at the top level.
        """
        text, fields, nodes, first_offset = self._text, block.fields, block.nodes, offset
        while True:
            token = _NEXT_FIELD.match(text, offset)
            assert token  # The last alternatives match anything.
            separator, name, colon, plain = token.group("separator", "name", "colon", "plain")
            if separator and offset == first_offset:
                self._report_syntax(_SyntaxError(token.start("separator"), "expected a field name"))
            field_type = fields.get(name)
            # Most fields are one string without escapes, which needs no further checks.
            if plain and colon and field_type and field_type.type == "string" and name not in nodes:
                value_start, offset = token.span("plain")
                if not field_type.oneof:
                    node = Node(name, plain[1:-1], token.start("name"), value_start, offset)
                    nodes[name] = [node]
                    continue
            if field_type is None and (end := self._end_of_block(token, opened_at)) is not None:
                block.is_whole = not self._is_recovering
                return end
            try:
                offset = self._read_field(block, field_type, token, depth)
            except _SyntaxError as error:
                offset = self._recover(error, block, token, opened_at, depth)

    def _end_of_block(self, token: _Token, opened_at: int | None) -> int | None:
        """Return the offset after the block if the token ends it, and otherwise None.

        The end of the file or a new op also ends it, with an error.
        """
        closer = "" if opened_at is None else _CLOSERS[self._text[opened_at]]
        if token["close"] == closer:
            return token.end()
        if opened_at is not None and token["close"] == "":
            self._report_syntax(_SyntaxError(opened_at, f"this block has no closing '{closer}'"))
            return token.end()
        if opened_at is not None and token["name"] == "op" and token["open"]:
            message = "a new op starts here, but the block before it is still open"
            self._report_syntax(_SyntaxError(token.start("name"), message, "add the missing '}'"))
            return token.start("name")
        return None

    def _read_field(
        self, block: Block, field_type: FieldType | None, token: _Token, depth: int
    ) -> int:
        """Read the field that the token starts, and return the offset after it."""
        name, kind = token["name"], token.lastgroup
        if name is None:
            found = token[0][-1]
            suggestion = "comments start with '#'" if found == "/" else ""
            message = f"expected a field name, found {quoted(found)}"
            fix = repairs.comment_mark(Location(self._source, token.end() - 1))
            raise _SyntaxError(token.end() - 1, message, suggestion, fix=fix)
        is_message = field_type is not None and field_type.type == "message"
        if kind == "open" and is_message:
            self._is_recovering &= depth > 0
            return self._read_block(block, name, field_type, token, token.start("name"), depth)
        if not (token["colon"] or is_message or (not field_type and kind in ("open", "list"))):
            suggestion = "" if field_type else did_you_mean(name, block.fields)
            offset, message = token.end("name"), f"expected ':' after {quoted(name)}"
            fix = repairs.colon(Location(self._source, offset)) if field_type else None
            raise _SyntaxError(offset, message, suggestion, fix=fix)
        if kind == "word" and _AFTER_A_FIELD_NAME.match(self._text, token.end()):
            # That word starts the next field, so this one's value is yet to be typed.
            offset = token.end("colon" if token["colon"] else "name")
            raise _SyntaxError(offset, "expected a value", resume_at=token.start("word"))
        if field_type is None and block.fields:
            self._report_unknown(
                rules.UNKNOWN_FIELD, "field", name, token.span("name"), block.fields
            )
        if kind == "list":
            return self._read_list(block, name, field_type, token, depth)
        return self._read_value(block, name, field_type, token, token.start("name"), depth)

    def _read_list(
        self, block: Block, name: str, field_type: FieldType | None, opening: _Token, depth: int
    ) -> int:
        """Add a node for each item of a `[...]` list, and return the offset after the list."""
        if field_type and not field_type.repeated:
            message = f"{quoted(name)} takes one value, not a list"
            self._report(rules.INVALID_VALUE, opening.span("list"), message)
            field_type = None
        offset = opening.end()
        whole = Node(name, None, opening.start("name"), opening.start("list"), offset)
        self.lists.append(whole)
        mark, after = self._next_character(offset)
        while mark != "]":
            token = _NEXT_VALUE.match(self._text, offset)
            assert token
            start = token.start(token.lastgroup or 0)
            end = self._read_value(block, name, field_type, token, start, depth)
            mark, after = self._next_character(end)
            whole.end = end
            if mark not in (",", "]"):
                raise _SyntaxError(end, "expected ',' or ']'")
            offset = after
        whole.end = after
        return after

    def _next_character(self, offset: int) -> tuple[str, int]:
        """Return the next character after spaces and comments, and the offset after it."""
        found = _NEXT_CHARACTER.match(self._text, offset)
        assert found
        return found[1], found.end()

    def _read_value(
        self,
        block: Block,
        name: str,
        field_type: FieldType | None,
        token: _Token,
        start: int,
        depth: int,
    ) -> int:
        """Add a node for the value that the token starts, and return the offset after it."""
        kind = token.lastgroup or ""
        if kind == "open":
            return self._read_block(block, name, field_type, token, start, depth)
        if kind in ("missing", "list"):
            raise self._missing_value(token, kind)
        written, end = (
            self._read_heredoc(token.start(kind))
            if kind == "heredoc"
            else (token[kind], token.end())
        )
        node = Node(name, None, start, token.start(kind), end)
        node.value = self._convert(written, kind, field_type, node) if field_type else None
        self._add(block, node)
        return end

    def _read_block(
        self,
        parent: Block,
        name: str,
        field_type: FieldType | None,
        token: _Token,
        start: int,
        depth: int,
    ) -> int:
        """Add a node for the block that the token opens, and return the offset after it."""
        opened_at = token.end() - 1
        if depth >= MAX_NESTING:
            message = f"blocks are nested more than {MAX_NESTING} deep"
            raise _SyntaxError(opened_at, message, resume_at=len(self._text))
        member_text = self._member_text(start) if self._is_generated and depth == 1 else ""
        if block := self._blocks_by_text.get(member_text):
            end = start + len(member_text)
        else:
            block, findings_before = (
                Block(field_type.fields if field_type else {}, opened_at),
                len(self._diagnostics),
            )
            end = self.read_fields(block, opened_at + 1, opened_at, depth + 1)
            is_clean = block.is_whole and len(self._diagnostics) == findings_before
            if is_clean and end == start + len(member_text):
                self._blocks_by_text[member_text] = block
        node = Node(name, block, start, opened_at, end)
        if field_type is None:
            node.value = None
        elif field_type.type != "message":
            node.value = self._convert("", "open", field_type, node)
        self._add(parent, node)
        return end

    def _member_text(self, start: int) -> str:
        """Return the likely text of the arg or attr at `start`, as a key for finding its copies.

        Return "" if the text is not suitable as a key.
        """
        end = self._text.find(_MEMBER_END, start, start + _MAX_MEMBER_LENGTH)
        text = self._text[start : end + len(_MEMBER_END)] if end >= 0 else ""
        # Comments and lists are kept outside the block, so each copy has to be read for them.
        return text if text[:1].isalpha() and "#" not in text and "[" not in text else ""

    def _read_heredoc(self, offset: int) -> tuple[str, int]:
        """Return the text of the heredoc at the offset, and the offset after it."""
        try:
            heredoc = read_heredoc(self._text, offset)
        except ValueError as error:
            suggestion = "put the closing marker on a line of its own, without indentation"
            raise _SyntaxError(offset, str(error), suggestion, resume_at=len(self._text)) from None
        self._last_heredoc_end = heredoc.end
        return heredoc.text, heredoc.end

    def _missing_value(self, token: _Token, kind: str) -> _SyntaxError:
        """Return the syntax error for a field whose value is missing or cannot be read."""
        offset = token.start(kind)
        found = self._text[offset : offset + 1]
        if found in ('"', "'"):
            suggestion = "close it on this line, or use a heredoc: <<END"
            return _SyntaxError(offset, "this string is never closed", suggestion)
        if found and found in "\u201c\u201d\u2018\u2019":
            message, suggestion = "these are typographic quotes", 'use straight ones: "'
            fix = repairs.straight_quotes(Location(self._source, offset))
            return _SyntaxError(offset, message, suggestion, fix=fix)
        if found in ("", "}", ">"):
            typed = self._text[token.start() : offset].rstrip()
            return _SyntaxError(token.start() + len(typed), "expected a value", resume_at=offset)
        return _SyntaxError(offset, "expected a value")

    def _convert(self, written: str, kind: str, field_type: FieldType, node: Node) -> Scalar | None:
        """Convert a token to its field's type, or report an error and return None."""
        if kind == "word" and written in field_type.enum:
            return written
        span = node.value_start, node.end
        try:
            value = convert(written, kind, field_type)
        except ValueError as error:
            fix = repairs.quoting(node.value_location(self._source), written, kind, field_type)
            self._report(rules.INVALID_VALUE, span, f"{node.name}: {error}", fix=fix)
            return None
        if field_type.type == "enum" and value not in field_type.enum:
            self._report_unknown(rules.INVALID_VALUE, node.name, written, span, field_type.enum)
            return value if self._is_generated else None
        return value

    def _add(self, block: Block, node: Node) -> None:
        """Add a node to a block. A duplicate or conflicting one is reported and marked unread."""
        if node.value is not None:
            name, field_type = node.name, block.fields[node.name]
            if name in block.nodes and not field_type.repeated:
                problem = f"{quoted(name)} is given twice", "keep one of them"
            elif field_type.oneof and (others := field_type.oneof.intersection(block.nodes)):
                problem = f"{quoted(name)} cannot be set together with {quoted(min(others))}", ""
            else:
                block.nodes.setdefault(name, []).append(node)
                return
            self._report(rules.INVALID_VALUE, (node.value_start, node.end), *problem)
            node.value = None
        block.unread.append(node)

    def _recover(
        self, error: _SyntaxError, block: Block, token: _Token, opened_at: int | None, depth: int
    ) -> int:
        """Report a syntax error, keep the broken field in the tree, and return where to resume."""
        self._report_syntax(error)
        text, resume_at = self._text, error.resume_at
        if resume_at is None:
            is_one_line = opened_at is not None and text.rfind("\n", opened_at, error.offset) < 0
            # A '}' that closes nothing has to be skipped, or reading would never get past it.
            is_in_braces = opened_at is not None and text[opened_at] == "{"
            rest = _REST_OF_BLOCK_OR_LINE if is_one_line and is_in_braces else _REST_OF_LINE
            skipped = rest.match(text, error.offset)
            assert skipped
            resume_at = skipped.end()
            if skipped[0].rstrip().endswith("{") and depth < MAX_NESTING:
                opening = text.rindex("{", error.offset, resume_at)
                resume_at = self.read_fields(Block({}), opening + 1, opening, depth + 1)
        if name := token["name"]:
            value_start = min(token.start(token.lastgroup or 0), error.offset)
            end = resume_at if error.resume_at is None else error.offset
            block.unread.append(Node(name, None, token.start("name"), value_start, end))
        return resume_at

    def _report_unknown(
        self, rule: rules.Rule, noun: str, name: str, span: tuple[int, int], known: Collection[str]
    ) -> None:
        """Report an unknown field or enum name. In a generated file, warn once for each name."""
        message = f"unknown {noun} {quoted(name)}"
        if not self._is_generated:
            fix = repairs.nearest_word(
                Location(self._source, span[0], span[1] - span[0]), name, known
            )
            self._report(rule, span, message, did_you_mean(name, known), fix=fix)
        elif name not in self._newer_names:
            self._newer_names.add(name)
            message += " is ignored" if rule is rules.UNKNOWN_FIELD else ""
            self._report(rules.NEWER_SCHEMA, span, message, did_you_mean(name, known), name)

    def _report_syntax(self, error: _SyntaxError) -> None:
        """Report a syntax error, and suppress further errors until the next op."""
        underlined = _ERROR_SPAN.match(self._text, error.offset)
        assert underlined
        self._report(
            rules.SYNTAX, underlined.span(), error.message, error.suggestion, fix=error.fix
        )
        self._is_recovering = True

    def _report(
        self,
        rule: rules.Rule,
        span: tuple[int, int],
        message: str,
        suggestion: str = "",
        subject: str = "",
        *,
        fix: Fix | None = None,
    ) -> None:
        """Report a finding at a span, unless it may only follow from an earlier syntax error."""
        if self._is_recovering:
            return
        start, end = span
        closed_at = self._last_heredoc_end
        if 0 <= closed_at <= start and self._text.find("\n", closed_at, start) < 0:
            suggestion = "the marker on this line closes the heredoc; if it is text, choose another"
            fix = None
        location = Location(self._source, start, end - start)
        self._diagnostics.report(
            rule, location, message, subject=subject, suggestion=suggestion, fix=fix
        )
