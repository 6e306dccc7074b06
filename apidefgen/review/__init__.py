"""The `review` command: the changes between two projects, judged by the project's policy."""
