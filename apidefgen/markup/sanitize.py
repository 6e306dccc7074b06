"""The last step for all rendered text: it removes any HTML that could run a script."""

import nh3
from pygments.token import STANDARD_TYPES

_HTML_TAGS = {
    *("a", "aside", "b", "blockquote", "br", "code", "em", "h3", "h4", "h5", "h6", "hr", "i"),
    *("kbd", "li", "ol", "p", "pre", "span", "strong", "sub", "sup", "table", "tbody", "td"),
    *("th", "thead", "tr", "tt", "ul"),
}
_MATH_TAGS = {
    *("math", "mfrac", "mi", "mn", "mo", "mover", "mpadded", "mphantom", "mroot", "mrow"),
    *("mspace", "msqrt", "mstyle", "msub", "msubsup", "msup", "mtable", "mtd", "mtext", "mtr"),
    *("munder", "munderover"),
}
_MATH_ATTRIBUTES = {
    *("accent", "columnalign", "display", "displaystyle", "fence", "form", "linethickness"),
    *("lspace", "mathvariant", "rspace", "scriptlevel", "separator", "stretchy"),
}
_CLEANER = nh3.Cleaner(
    tags=_HTML_TAGS | _MATH_TAGS,
    attributes={
        **dict.fromkeys(_MATH_TAGS, _MATH_ATTRIBUTES),
        **{f"h{level}": {"id"} for level in range(3, 7)},
        "a": {"href", "title"},
        "mspace": {"width"},
        "ol": {"start"},
        "p": {"id"},
        "span": {"data-adg-for"},
    },
    allowed_classes={
        "aside": {"adg-call-out"},
        "blockquote": {"adg-indent"},
        "p": {"adg-label"},
        "pre": {"adg-code"},
        "span": {"adg-formula", "adg-inline-formula", *filter(None, STANDARD_TYPES.values())},
    },
    url_schemes={"http", "https", "mailto"},
    link_rel=None,
)


def sanitize(html: str) -> str:
    return _CLEANER.clean(html)
