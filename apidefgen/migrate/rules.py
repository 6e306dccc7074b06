"""The findings of `migrate`. Their ids appear in JSON and SARIF, so they never change."""

from apidefgen.rules import Rule, Severity

RULES: dict[str, Rule] = {}


def _rule(id: str, reason: str, severity: Severity = Severity.ERROR) -> Rule:
    RULES[id] = Rule(id, severity, reason)
    return RULES[id]


REMOVED_NAME = _rule("removed-name", "The function, class or module no longer exists.")
DEPRECATED_CALL = _rule(
    "deprecated-call", "The function is deprecated, and has no other name to use instead."
)
MISSING_ARGUMENT = _rule(
    "missing-argument", "The call needs a new argument, and the right value is not known."
)
UNSUPPORTED_ARGUMENT = _rule(
    "unsupported-argument", "The new function cannot take an argument or value that is passed."
)
UNKNOWN_ARGUMENTS = _rule(
    "unknown-arguments",
    "The change may affect `*args`, `**kwargs`, or a value that may be `None` or is rejected now.",
)
INDIRECT_USE = _rule(
    "indirect-use",
    "A changed function or module is used as a value, exported again, or named in a string.",
)
CHANGED_RESULT = _rule(
    "changed-result",
    "An output moved or was removed, or a changed result is used where it cannot be followed.",
)
CHANGED_BEHAVIOR = _rule(
    "changed-behavior", "A function, class or member changed in a way that no rewrite undoes."
)
AMBIGUOUS_NAME = _rule(
    "ambiguous-name",
    "The code has the name of something that changed, and is not shown to be something else.",
)
UNREPEATABLE_REWRITE = _rule(
    "unrepeatable-rewrite", "A second run would change the call again. `--once` rewrites it."
)
BLOCKED_IMPORT = _rule(
    "blocked-import", "The import cannot change until another finding in the file is fixed."
)
UNREADABLE_CODE = _rule(
    "unreadable-code", "The file, notebook cell or example cannot be read as Python."
)
PRIVATE_NAME = _rule(
    "private-name",
    "The op is now hidden, so the call was rewritten to use the private `_internal` module.",
    Severity.WARNING,
)


class CannotRewriteError(Exception):
    """A use of the package that a person has to migrate."""

    def __init__(self, rule: Rule, message: str, suggestion: str = "") -> None:
        super().__init__(message)
        self.rule = rule
        self.message = message
        self.suggestion = suggestion


def changed_behavior(change: str) -> CannotRewriteError:
    advice = "no rewrite undoes that, so check this code against the new version"
    return CannotRewriteError(CHANGED_BEHAVIOR, change, advice)


def used_as_value() -> CannotRewriteError:
    problem = "it changed, and is used as a value here, so its calls cannot be found"
    return CannotRewriteError(INDIRECT_USE, problem)


def unrepeatable(what: str) -> CannotRewriteError:
    """Return the error for a rewrite that running `migrate` again would change once more."""
    problem = f"a second run would change {what} again, because an old name has a new meaning"
    advice = "run migrate with --once to rewrite it, and do not run it on this code again"
    return CannotRewriteError(UNREPEATABLE_REWRITE, problem, advice)
