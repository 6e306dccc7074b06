"""Says what a change does to the API, for Python callers and for stored graphs."""

from apidefgen.review.outcome import Review, review, review_of_errors

__all__ = ["Review", "review", "review_of_errors"]
