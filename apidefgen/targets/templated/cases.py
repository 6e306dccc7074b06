"""Naming styles. They all split a name into words as the Python package does."""

from collections.abc import Callable

from apidefgen.targets.naming import snake_case


def as_written(name: str) -> str:
    return name.replace(">", "_")


def upper_case(name: str) -> str:
    return snake_case(name).upper()


def pascal_case(name: str) -> str:
    return _join_words(name, first_word=str.capitalize)


def camel_case(name: str) -> str:
    return _join_words(name, first_word=str.lower)


def _join_words(name: str, first_word: Callable[[str], str]) -> str:
    """Keeps the underscores around the name, which set `_Arg` and `lambda_` apart."""
    core = name.strip("_")
    before, _, after = name.partition(core) if core else (name, "", "")
    first, *others = snake_case(core).split("_")
    return "".join([before, first_word(first), *map(str.capitalize, others), after])


#: By their names in a manifest.
STYLES: dict[str, Callable[[str], str]] = {
    "as_written": as_written,
    "snake_case": snake_case,
    "camelCase": camel_case,
    "PascalCase": pascal_case,
    "UPPER_CASE": upper_case,
}
