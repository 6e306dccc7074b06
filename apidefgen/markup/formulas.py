"""TeX as MathML, so that pages need no script to show it."""

import html
import re
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element

# A macro can expand without bound, and a repeat count can be any number.
_UNBOUNDED = re.compile(r"\\(?:def|(?:re)?new(?:command|environment)|Declare|hdotsfor)|\*\s*\{\d")
# Written as two characters, each would be spaced as an operator of its own.
_RESPELLINGS = {":=": r"\coloneqq ", "||": r"\|"}
# The converter knows this layout under another name only.
_RESPELLINGS["{aligned}"] = "{split}"


def render_formula(tex: str, *, displayed: bool) -> str:
    """What cannot be converted is shown as its source."""
    mathml = None if _UNBOUNDED.search(tex) else _convert(tex, displayed)
    shown = mathml or f"<code>{html.escape(tex)}</code>"
    return f'<span class="adg-formula">{shown}</span>' if displayed else shown


def _convert(tex: str, displayed: bool) -> str | None:
    # In op docs `%` is an operator and `#` a count. To TeX they are a comment and a parameter.
    tex = re.sub(r"(?<!\\)[%#]", r"\\\g<0>", tex)
    for written, known in _RESPELLINGS.items():
        tex = tex.replace(written, known)
    try:
        math = convert_to_element(tex, display="block" if displayed else "inline")
    except Exception:  # The converter's errors have no common base.
        return None
    # Its own serializer unescapes everything, `\text{<b>}` included.
    for element in math.iter():
        element.text = element.text and html.unescape(element.text)
    return tostring(math, encoding="unicode", short_empty_elements=False)
