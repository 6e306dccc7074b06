"""Failures that have no place in an input file. For those that do, see `diagnostics`."""


class ApiDefGenError(Exception):
    """The base of the errors that apidefgen raises."""


class RunError(ApiDefGenError):
    """The work could not be done: a missing file, a bad revision, a folder that is not ours."""

    def __init__(self, message: str, suggestion: str = "") -> None:
        super().__init__(f"{message}; {suggestion}" if suggestion else message)
        self.message = message
        self.suggestion = suggestion
