"""The base of the model's enums."""

from enum import Enum


class Word(str, Enum):
    """An enum whose members are written as their values. It is Python 3.11's `StrEnum`."""

    __hash__ = str.__hash__

    def __str__(self) -> str:
        return str.__str__(self)
