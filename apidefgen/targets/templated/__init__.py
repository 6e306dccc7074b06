"""Bindings for any language, from a folder of Jinja templates and its manifest."""
