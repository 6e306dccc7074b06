"""Random layers for one op, and random spellings of any message."""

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


gaps = st.sampled_from([" ", "\n", "\t", "  # a comment { with: 'quotes\n", "\n\n"])


@st.composite
def string_tokens(draw):
    pieces = []
    for text in draw(st.lists(st.text(max_size=6), min_size=1, max_size=3)):
        mark, piece = draw(st.sampled_from("'\"")), ""
        for character in text:
            encoded = character.encode()
            forms = [
                "".join(f"\\{b:03o}" for b in encoded),
                "".join(f"\\x{b:02x}" for b in encoded),
            ]
            forms += [character] * 3 if character.isprintable() and character not in "'\"\\" else []
            forms += [f"\\{character}"] if character in "'\"\\" else []
            forms += [repr(character)[1:-1]] if character in "\n\r\t" else []
            piece += draw(st.sampled_from(forms))
        pieces.append(f"{mark}{piece}{mark}")
    return draw(gaps).join(pieces)


def scalar_tokens(field):
    if field.type in ("string", "bytes"):
        return string_tokens()
    if field.type == "bool":
        return st.sampled_from(["true", "True", "t", "1", "false", "False", "f", "0"])
    if field.type == "enum":
        return st.sampled_from([*field.enum, *map(str, field.enum.values())])
    if field.type in ("float", "double"):
        special = st.sampled_from(["inf", "-inf", "Infinity", "1.5f", ".5", "5.", "1E3", "-0"])
        return special | st.floats(width=32, allow_nan=False).map(repr)
    numbers = st.integers(0 if field.type.startswith("u") else -(2**31), 2**31 - 1)
    return numbers.flatmap(lambda n: st.sampled_from([str(n), hex(n), oct(n).replace("o", "")]))


@st.composite
def messages(draw, fields, depth=0):
    parts, taken = [], set()
    for field in draw(st.lists(st.sampled_from(list(fields.values())), max_size=5 - depth)):
        if (field.name in taken and not field.repeated) or (field.oneof & taken):
            continue
        taken.add(field.name)

        def value(field=field):
            if field.type != "message":
                return draw(scalar_tokens(field))
            opener, closer = draw(st.sampled_from(["{}", "<>"]))
            return f"{opener}{draw(gaps)}{draw(messages(field.fields, depth + 1))}{closer}"

        colon = draw(st.sampled_from([":", ""])) if field.type == "message" else ":"
        if field.repeated and draw(st.booleans()):
            written = f":[{', '.join(value() for _ in range(draw(st.integers(1, 2))))}]"
        else:
            written = f"{colon}{draw(gaps)}{value()}"
        parts.append(f"{field.name}{written}{draw(st.sampled_from(['', ',', ';']))}{draw(gaps)}")
    return "".join(parts)
