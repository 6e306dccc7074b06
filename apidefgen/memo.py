"""Remembers what was worked out about an immutable object, for as long as that object lives."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

_Subject = TypeVar("_Subject")
_Result = TypeVar("_Result")
_Rest = ParamSpec("_Rest")


def once_per_object(
    function: Callable[Concatenate[_Subject, _Rest], _Result],
) -> Callable[Concatenate[_Subject, _Rest], _Result]:
    """Caches a function by its first argument alone.

    A workspace keeps the files and ops that an edit leaves alone, so this is what makes a check
    incremental. The result must not refer to that argument, or neither is ever freed.
    """
    results: WeakKeyDictionary[_Subject, _Result] = WeakKeyDictionary()

    @wraps(function)
    def remembered(subject: _Subject, /, *args: _Rest.args, **kwargs: _Rest.kwargs) -> _Result:
        try:
            return results[subject]
        except KeyError:
            result = results[subject] = function(subject, *args, **kwargs)
            return result

    return remembered
