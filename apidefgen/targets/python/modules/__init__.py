"""The hand-written modules that `stubs.modules` adds to the Python package."""
