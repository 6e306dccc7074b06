"""Reads OpLists and layers into the model."""
