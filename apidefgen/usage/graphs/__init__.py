"""Readers of models, profiles and nd4j graphs. They never run anything that a file holds.

`search.read_models` is the entry point. `model` and `records` describe what it returns.
"""
