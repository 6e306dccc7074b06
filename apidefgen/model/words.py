"""The base class of the model's enums."""

from enum import Enum


class Word(str, Enum):
    """An enum whose members print as their values, like Python 3.11's `StrEnum`."""

    __hash__ = str.__hash__

    def __str__(self) -> str:
        return str.__str__(self)
