"""Lint rules for summaries, descriptions, deprecation messages and docstrings."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from weakref import WeakKeyDictionary

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics, Edit, Fix, nearest, quoted
from apidefgen.markup.findings import ESCAPE_LETTERS, docstring_findings, markup_findings
from apidefgen.markup.repair import TextFinding
from apidefgen.model import Assignment, Field
from apidefgen.parallel import run_together
from apidefgen.resolve import ResolvedOp
from apidefgen.source import Location
from apidefgen.targets.api import Api, Docstring, Symbol
from apidefgen.targets.docs import MAX_SUMMARY

_RECOMMENDATION = re.compile(
    r"(?<!not )(?<!n't )(?<!never )\b(?:use|call|prefer|try|by|with|to|of) +`?([\w.>]*\w)",
    re.IGNORECASE,
)
_PYTHON_EXAMPLE = re.compile(r"^[ \t]*(>>> |```[ ]?py(?:thon3?|con)?$)", re.MULTILINE)
_ESCAPES = str.maketrans({sign: f"\\{letter}" for sign, letter in ESCAPE_LETTERS.items()})
_NEXT_OP = re.compile(r"\nop\s*:?\s*[{<]|\Z")
_OPS_FOR_A_PROCESS = 200
#: The result of `check_markup` for each op, for as long as the op exists.
_markup_findings: WeakKeyDictionary[ResolvedOp, Diagnostics] = WeakKeyDictionary()


def check_markup(ops: Sequence[ResolvedOp], meanwhile: Callable[[], Diagnostics]) -> Diagnostics:
    """Check the Markdown and TeX of the ops' texts, and add the findings of `meanwhile`.

    Parsing the texts takes as long as all other checks, so it gets a process of its own.
    """
    texts = {op: list(_texts(op)) for op in ops if op not in _markup_findings}

    def parse() -> dict[str, list[TextFinding]]:
        distinct = {each.text for own in texts.values() for each in own}
        return {text: found for text in distinct if (found := list(markup_findings(text)))}

    is_large = len(texts) > _OPS_FOR_A_PROCESS
    found, by_text = run_together(meanwhile, parse) if is_large else (meanwhile(), parse())
    for op, own in texts.items():
        of_op = _markup_findings[op] = Diagnostics()
        for text in own:
            for finding in by_text.get(text.text, ()):
                _report(finding, text, op, of_op)
    for op in ops:
        found += _markup_findings[op]
    return found


def check_shared_layer(op: ResolvedOp, found: Diagnostics) -> None:
    """Report Python examples in the first layer. Call it only if other layers follow."""
    for text in op.assignments:
        is_shared = text.layer == 0 and text.key.field.is_docs
        if is_shared and (example := _PYTHON_EXAMPLE.search(text.text)):
            finding = TextFinding(
                rules.PYTHON_IN_SHARED_LAYER,
                *example.span(1),
                "this Python example is in the layer that all languages share",
                "move it to a description_suffix in the layer for Python",
            )
            _report(finding, text, op, found)


def check_summary(op: ResolvedOp, found: Diagnostics) -> None:
    """Report a summary that has several lines, or is too long."""
    summary = op.final(Field.SUMMARY)
    text = summary.text.strip()
    if "\n" in text:
        found.report(
            rules.MULTILINE_SUMMARY,
            summary.location,
            f"the summary of {op.name} has several lines",
            op=op.name,
            suggestion="keep one sentence on one line, and move the rest to the description",
        )
    elif len(text) > MAX_SUMMARY:
        found.report(
            rules.LONG_SUMMARY,
            summary.location,
            f"the summary of {op.name} has {len(text):,} characters",
            op=op.name,
            suggestion=f"keep it within {MAX_SUMMARY}, and move the rest to the description",
        )


def check_has_summary(op: ResolvedOp, found: Diagnostics) -> None:
    """Report a missing summary. Call it only for a public op."""
    summary = op.final(Field.SUMMARY)
    if not summary.text.strip():
        api_defs = op.api_defs
        found.report(
            rules.MISSING_SUMMARY,
            api_defs[0].location if api_defs else summary.location,
            f"{op.name} is visible, but has no summary",
            op=op.name,
            suggestion="add one" if api_defs else "start an ApiDef with 'apidefgen new'",
        )


def check_advice(symbol: Symbol, package: str, found: Diagnostics) -> None:
    """Report a deprecation message that recommends one of the names that it deprecates."""
    op = symbol.op
    if not op.deprecation:
        return
    python_names = [str(name) for name in symbol.names]
    own_names = {op.name, *python_names, *(endpoint.name for endpoint in op.endpoints)}
    own_names.update(f"{root}.{name}" for root in ("tf", package) for name in python_names)
    for name in _RECOMMENDATION.findall(op.deprecation):
        is_a_word = name.isalpha() and name.islower() and f"{name} instead" not in op.deprecation
        if name in own_names and not (is_a_word and f"`{name}`" not in op.deprecation):
            found.report(
                rules.CIRCULAR_ADVICE,
                op.final(Field.DEPRECATION_MESSAGE).location,
                f"the advice is to use {quoted(name)}, which this message also deprecates",
                op=op.name,
                suggestion="to deprecate only one name, remove the message and give that endpoint "
                "'deprecated: true'",
            )
            return


def check_docstrings(api: Api, found: Diagnostics) -> None:
    """Check the docstrings of the public names of a library's own code, each once."""
    if api.code is None:
        return
    # Each has its symbol if it documents that symbol's own parameters.
    docstrings: dict[Docstring, Symbol | None] = dict.fromkeys(filter(None, [api.code.docstring]))
    for symbol in api.others.values():
        for docstring in filter(None, (symbol.docstring, symbol.constructor_docstring)):
            is_own = docstring.owner.removesuffix(".__init__") == symbol.defined_as
            if is_own or docstring not in docstrings:
                docstrings[docstring] = symbol if is_own else None
    for docstring, owner in docstrings.items():
        findings = [*docstring_findings(docstring.raw)]
        findings += _unknown_parameters(docstring, owner) if owner else ()
        for finding in findings:
            found.report(
                finding.rule,
                _location_in_docstring(finding, docstring),
                finding.message,
                subject=docstring.owner or api.package,
                suggestion=finding.suggestion,
            )


def _unknown_parameters(docstring: Docstring, symbol: Symbol) -> Iterator[TextFinding]:
    """Yield a finding for each documented parameter that a function or constructor lacks."""
    from apidefgen.markup.docstrings import parse_docstring  # It imports markdown-it.

    if symbol.signature is None or not symbol.is_signature_certain:
        return
    documented = [entry.name.lstrip("*") for entry in parse_docstring(docstring.raw).parameters]
    real = {each.name for each in symbol.parameters} | {"self", "cls"}
    undocumented = [each.name for each in symbol.parameters if each.name not in documented]
    takes_extras = any(each.passing.is_variadic for each in symbol.parameters)
    for name in dict.fromkeys(documented):
        # `options.verbose` documents a part of `options`.
        if name.partition(".")[0] in real:
            continue
        meant = nearest(name, undocumented)
        if takes_extras and not (meant and _is_typo(name, meant)):
            continue
        entry = re.compile(
            rf"(?m)^[-*`\\ \t]*(?::\w+ [^:\n]*?|(?:\w+, )*)\b({re.escape(name)})\b`*(?: ?[:(,]|$)"
        )
        written = entry.search(docstring.raw)
        yield TextFinding(
            rules.UNKNOWN_PARAMETER,
            *(written.span(1) if written else (0, 0)),
            f"{symbol.defined_as.rpartition('.')[2]} has no parameter {quoted(name)}",
            f"did you mean '{meant}'?" if meant else "remove its entry",
        )


def _is_typo(name: str, other: str) -> bool:
    """Return whether two long names differ by one letter, or by the order of two."""
    from rapidfuzz.distance import OSA

    return len(name) > 3 and OSA.distance(name, other) == 1 and name[:-1] != other[:-1]


def _location_in_docstring(finding: TextFinding, docstring: Docstring) -> Location:
    """Return a finding's range in the file, or else the docstring's opening quotes."""
    source, start, _ = docstring.location
    part = docstring.raw[finding.start : finding.end].partition("\n")[0]
    if finding.rule == rules.LOST_BACKSLASH:
        written = re.compile(rf"(?<!\\){re.escape(finding.replacement or '')}")
    else:
        written = re.compile(re.escape(part))
    # Escapes shift all that follows them, so count occurrences.
    earlier = docstring.raw.count(part, 0, finding.start)
    # No escape is more than ten times as long as its character.
    matches = written.finditer(source.text or "", start, start + 10 * finding.end + 10)
    match = next(islice(matches, earlier, None), None) if part else None
    return Location(source, match.start(), len(match[0])) if match else docstring.location


def _texts(op: ResolvedOp) -> Iterator[Assignment]:
    """Yield the texts of every layer, and those of the OpDef that no layer replaces."""
    for assignment in op.assignments:
        if assignment.key.field.is_docs or assignment.key.field is Field.DEPRECATION_MESSAGE:
            yield assignment
    finals = [op.final(Field.SUMMARY), op.final(Field.DESCRIPTION)]
    finals += [
        op.final(Field.DESCRIPTION, member)
        for member, definition in op.members.items()
        if definition.description
    ]
    yield from (final for final in finals if final.layer is None and final.value)


def _report(finding: TextFinding, text: Assignment, op: ResolvedOp, found: Diagnostics) -> None:
    location = _location_of(finding, text)
    found.report(
        finding.rule,
        location or text.location,
        finding.message,
        op=op.name,
        subject=str(text.key),
        suggestion=finding.suggestion,
        fix=_fix(finding, location) if location and text.layer is not None else None,
    )


def _location_of(finding: TextFinding, text: Assignment) -> Location | None:
    """Return the finding's range in the file, or None if it cannot be determined."""
    source, start, length = text.location
    file = source.text or ""
    end = start + length
    if text.layer is None and (next_op := _NEXT_OP.search(file, start)):
        end = next_op.start()  # For an OpDef, only the location of its name is known.
    verbatim = file.find(text.text, start, end)
    if verbatim >= 0:
        return Location(source, verbatim + finding.start, finding.end - finding.start)
    # A quoted string has escapes, which shift all that follows them. So count occurrences.
    part = text.text[finding.start : finding.end]
    written = re.escape(part.translate(_ESCAPES))
    in_file = list(re.compile(rf"(?<!\\){written}").finditer(file, start, end))
    if not part or len(in_file) != text.text.count(part):
        return None
    match = in_file[min(text.text.count(part, 0, finding.start), len(in_file) - 1)]
    return Location(source, match.start(), len(match[0]))


def _fix(finding: TextFinding, location: Location) -> Fix | None:
    """Return the finding's fix, if it has one. It changes the docs, so it is never safe."""
    written = (location.source.text or "")[location.offset : location.end.offset]
    if finding.rule == rules.LOST_BACKSLASH and written == finding.replacement:
        return Fix("Double the backslash", (Edit(location, f"\\{written}"),), is_safe=False)
    if finding.rule == rules.MALFORMED_LINK and finding.replacement and "\\" not in written:
        return Fix("Fix the link", (Edit(location, finding.replacement),), is_safe=False)
    if finding.rule == rules.DOUBLED_BACKSLASH and finding.replacement:
        is_verbatim = location.length == finding.end - finding.start
        fixed = finding.replacement if is_verbatim else finding.replacement.translate(_ESCAPES)
        return Fix("Remove the extra backslashes", (Edit(location, fixed),), is_safe=False)
    return None
