"""Reads OpLists, C++ registrations and layers into the model."""
