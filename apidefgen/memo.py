"""Caches results for an immutable object, for as long as that object exists.

A workspace keeps the files and ops that an edit does not touch, so these caches make a check
incremental. A result or key must not refer to the object, or neither is ever freed.
"""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

_Subject = TypeVar("_Subject")
_Context = TypeVar("_Context")
_Result = TypeVar("_Result")


def once_per_object(function: Callable[[_Subject], _Result]) -> Callable[[_Subject], _Result]:
    """Cache a function that has one argument."""
    results: WeakKeyDictionary[_Subject, _Result] = WeakKeyDictionary()

    @wraps(function)
    def cached(subject: _Subject) -> _Result:
        try:
            return results[subject]
        except KeyError:
            result = results[subject] = function(subject)
            return result

    return cached


def once_per_object_and(
    key_of: Callable[[_Context], object],
) -> Callable[[Callable[[_Subject, _Context], _Result]], Callable[[_Subject, _Context], _Result]]:
    """Cache a function of an object and a context, until `key_of(context)` changes.

    The key must cover everything that the function uses of the context.
    """

    def decorate(
        function: Callable[[_Subject, _Context], _Result],
    ) -> Callable[[_Subject, _Context], _Result]:
        results: WeakKeyDictionary[_Subject, tuple[object, _Result]] = WeakKeyDictionary()

        @wraps(function)
        def cached(subject: _Subject, context: _Context) -> _Result:
            key, known = key_of(context), results.get(subject)
            if known is None or known[0] != key:
                known = results[subject] = key, function(subject, context)
            return known[1]

        return cached

    return decorate
