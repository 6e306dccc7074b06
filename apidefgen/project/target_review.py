"""The targets' part in a review."""

from dataclasses import dataclass, field

from apidefgen.diagnostics import Diagnostic, InputError
from apidefgen.errors import RunError
from apidefgen.project.loading import Project
from apidefgen.review.finding import Finding


@dataclass
class TargetReview:
    findings: list[Finding] = field(default_factory=list)
    base_errors: list[Diagnostic] = field(default_factory=list)
    head_errors: list[Diagnostic] = field(default_factory=list)
    #: Why a target of the base could not be compared, if one could not.
    base_problem: str = ""


def review_targets(base: Project, head: Project, *, hidden_is_public: bool) -> TargetReview:
    """Raises InputError if a manifest of the head has errors."""
    review = TargetReview()
    if not (base.settings.targets or head.settings.targets):
        return review
    # Other projects need no Jinja.
    from apidefgen.project.targets import Target, targets_of
    from apidefgen.review.targets import target_findings, target_removed
    from apidefgen.targets.templated import check_names

    new = {target.name: target for target in targets_of(head)}
    new_apis = {name: target.api for name, target in new.items()}
    review.head_errors = [error for each in new.values() for error in each.diagnostics.errors()]
    for name in base.settings.targets:
        old = Target(base, name, missing_is_empty=True)
        try:
            if not old.has_manifest:  # A base with no config is read with the head's.
                continue
            old_api = old.api
        except (InputError, RunError) as error:
            review.base_problem = str(error).partition("\n")[0]
            continue
        # The base is rendered only to tell whether it has the head's errors too.
        found = old.diagnostics if review.head_errors else old.layer_diagnostics
        review.base_errors += [*found.errors(), *check_names(old_api)]
        if name in new:
            review.findings += target_findings(
                old_api,
                new_apis[name],
                head.settings,
                head.inputs.ops,
                hidden_is_public=hidden_is_public,
            )
        else:
            review.findings.append(target_removed(old_api, base.settings))
    return review
