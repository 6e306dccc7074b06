"""Random layers for one op that has every kind of member."""

from hypothesis import strategies as st

from tests.support import api_def, op, quote

MIXED = op(
    "Mixed",
    "a: T, b: T, c: int32",
    "first: T, second: int32",
    "T: type",
    "size: int",
    "scale: float = f: 0.5",
    "mode: string in s: ['up', 'down']",
    "flags: list(int) = list { i: [1, 2] }",
    extra='summary: "Mixes `a`." description: "See `Mixed`, `size` and `first`."',
)

_DEFAULTS = {
    "size": ["i: 0", "i: 7"],
    "scale": ["f: 0.5", "f: 0", "f: -0.0", "f: 1e-3"],
    "mode": ['s: "up"', 's: "down"'],
    "flags": ["list {}", "list { i: [1, 2] }", "list { i: 3 }"],
}
_MEMBERS = {"in_arg": ["a", "b", "c"], "out_arg": ["first", "second"], "attr": list(_DEFAULTS)}
_WORDS = ["`a`", "`b`", "`size`", "`first`", "`Mixed`", "plain", "\n", "é", '"', "\\"]
texts = st.lists(st.sampled_from(_WORDS), max_size=4).map(" ".join)


@st.composite
def overrides(draw, endpoints=("Mixed", "mix.Up", "blend", "mix.up"), rarity=3):
    """One ApiDef. A rename never takes another member's name."""

    def sometimes():
        return draw(st.integers(0, rarity)) == 0

    lines = []
    if sometimes():
        choices = ["VISIBLE", "HIDDEN", "SKIP", "DEFAULT_VISIBILITY"]
        lines.append(f"visibility: {draw(st.sampled_from(choices))}")
    if sometimes():
        for name in draw(st.lists(st.sampled_from(endpoints), max_size=3, unique=True)):
            mark = draw(st.sampled_from(["", "", "deprecated: true", "deprecation_version: 2"]))
            lines.append(f'endpoint {{ name: "{name}" {mark} }}')
    if sometimes():
        lines.append(f"arg_order: {draw(st.permutations(_MEMBERS['in_arg']))}")
    for group, names in _MEMBERS.items():
        for name in filter(lambda _: sometimes(), names):
            fields = [f'name: "{name}"']
            if sometimes():
                fields.append(f'rename_to: "{name}{draw(st.sampled_from(["", "1", "2"]))}"')
            if sometimes():
                fields.append(f"description: {quote(draw(texts))}")
            if group == "attr" and draw(st.booleans()):
                fields.append(f"default_value {{ {draw(st.sampled_from(_DEFAULTS[name]))} }}")
            lines.append(f"{group} {{ {' '.join(fields)} }}")
    for field in ("summary", "description", "description_prefix", "description_suffix"):
        if sometimes():
            lines.append(f"{field}: {quote(draw(texts))}")
    return api_def("Mixed", *lines)
