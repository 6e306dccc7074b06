"""Reads `apidefgen.yaml`. The dataclasses in `settings` define its keys, types and docs."""
