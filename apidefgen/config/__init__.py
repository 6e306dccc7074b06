"""`apidefgen.yaml`. The dataclasses of `settings` give its keys, their types and their docs."""
