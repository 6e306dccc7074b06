"""What changed in a Python package, as data, and whether that breaks its callers."""
