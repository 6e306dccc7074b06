"""Readers of models, traces and nd4j graphs. Nothing that a file holds is ever run.

`search.read_models` is the way in, and `model` describes what it returns.
"""
