"""Errors that have no location in an input file. For those that do, see `diagnostics`."""


class ApiDefGenError(Exception):
    """The base class of the errors that apidefgen raises."""


class RunError(ApiDefGenError):
    """A command could not run, for example because a file or a git revision is missing."""

    def __init__(self, message: str, suggestion: str = "") -> None:
        super().__init__(f"{message}; {suggestion}" if suggestion else message)
        self.message = message
        self.suggestion = suggestion
