"""Joins a library's own Python, as `pysource` reads it, to the functions of its ops."""
