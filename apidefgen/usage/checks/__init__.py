"""The checks of one model on one runtime. Each adds what it finds to a `problems.Problems`.

`usage.verdict` runs them in order.
"""
