"""The `generate` command: renders each output to memory, and plans what to write."""
