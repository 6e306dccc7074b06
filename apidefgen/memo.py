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

#: Targets share ops, and each target may check them in another context.
_MAX_CONTEXTS = 8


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
    """Cache a function of an object and a context, for the last few values of `key_of(context)`.

    The key must cover everything that the function uses of the context.
    """

    def decorate(
        function: Callable[[_Subject, _Context], _Result],
    ) -> Callable[[_Subject, _Context], _Result]:
        results: WeakKeyDictionary[_Subject, list[tuple[object, _Result]]] = WeakKeyDictionary()

        @wraps(function)
        def cached(subject: _Subject, context: _Context) -> _Result:
            key, known = key_of(context), results.get(subject, [])
            for known_key, result in known:
                if known_key == key:
                    return result
            result = function(subject, context)
            results[subject] = [(key, result), *known][:_MAX_CONTEXTS]
            return result

        return cached

    return decorate
