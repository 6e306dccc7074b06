"""Naming styles. Those that split a name into words do so as the Python package does."""

from collections.abc import Callable

from apidefgen.targets.naming import snake_case


def as_written(name: str) -> str:
    """Return the name with only the `>` of a prefix replaced, which no language allows."""
    return name.replace(">", "_")


def lower_first(name: str) -> str:
    return as_written(name[:1].lower() + name[1:])


def upper_case(name: str) -> str:
    return snake_case(name).upper()


def pascal_case(name: str) -> str:
    return _join_words(name, first_word=str.capitalize)


def camel_case(name: str) -> str:
    return _join_words(name, first_word=str.lower)


def _join_words(name: str, first_word: Callable[[str], str]) -> str:
    """Join the name's words, keeping the outer underscores of names like `_Arg` and `lambda_`."""
    core = name.strip("_")
    before, _, after = name.partition(core) if core else (name, "", "")
    first, *others = snake_case(core).split("_")
    return "".join([before, first_word(first), *map(str.capitalize, others), after])


#: The styles, by their names in a manifest.
STYLES: dict[str, Callable[[str], str]] = {
    "as_written": as_written,
    "snake_case": snake_case,
    "camelCase": camel_case,
    "PascalCase": pascal_case,
    "UPPER_CASE": upper_case,
    "lowerFirst": lower_first,
}
