"""The settings that decide whether a review fails."""

from dataclasses import dataclass

from apidefgen.config.settings import FailOn, LintSettings, Settings
from apidefgen.rules import RULES

_LEAST_STRICT_FIRST: tuple[FailOn, ...] = ("never", "error", "warning", "note")
_LEAST_SEVERE_FIRST = ("off", "note", "warning", "error")


@dataclass(frozen=True)
class Policy:
    """The stricter of the two versions' settings, so that no change can loosen its own review."""

    fail_on: FailOn
    #: The level of each lint rule that either version configures.
    lint: LintSettings
    #: A note about each setting that the change loosens.
    remarks: tuple[str, ...]

    @classmethod
    def between(cls, base: Settings, head: Settings) -> "Policy":
        """Return the policy for a change from one version's settings to the other's."""
        old, new = base.review, head.review
        fail_on = max(old.fail_on, new.fail_on, key=_LEAST_STRICT_FIRST.index)
        loosened = {
            "fail_on": fail_on != new.fail_on,
            "hidden_is_public": old.hidden_is_public and not new.hidden_is_public,
        }
        remarks = tuple(
            f"This change loosens review.{key}, which applies from the next change on."
            for key, is_loosened in loosened.items()
            if is_loosened
        )
        rules = {
            rule: max(
                (side.lint.rules.get(rule, RULES[rule].severity.value) for side in (base, head)),
                key=_LEAST_SEVERE_FIRST.index,
            )
            for rule in {*base.lint.rules, *head.lint.rules}
        }
        return cls(fail_on, LintSettings(rules), remarks)
