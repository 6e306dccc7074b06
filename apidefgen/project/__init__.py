"""From settings to a resolved API, for the work tree or a git revision."""
