"""Gets the plan for a project, or for the comparison of two versions of one."""

from apidefgen import rules
from apidefgen.changes.compare import Changes
from apidefgen.changes.pairs import ApiPair
from apidefgen.changes.plan.derive import derive_plan, with_deprecations
from apidefgen.changes.plan.model import Plan
from apidefgen.diagnostics import Diagnostics
from apidefgen.errors import RunError
from apidefgen.project.loading import Project


def plan_deprecations(project: Project) -> Plan:
    """Return the migration plan that replaces a project's deprecated names and keywords."""
    return derive_plan(_python_apis(Changes(project, project)))


def plan_changes(changes: Changes) -> Plan:
    """Return the migration plan from the base to the head, including the head's deprecations."""
    if not (changes.base.inputs.ops or changes.base.python.api.others):
        raise RunError("cannot read the base: it has no ops", "choose another base")
    apis = _python_apis(changes)
    old_modules = apis.old.code.package.modules.values() if apis.old.code else ()
    if error := next(filter(None, (module.syntax_error for module in old_modules)), None):
        raise RunError(f"cannot read the base: {error.location}: {error.message}")
    plan = derive_plan(apis)
    if plan.package != plan.new_package:
        return plan
    return with_deprecations(plan, apis.old, plan_deprecations(changes.head))


def _python_apis(changes: Changes) -> ApiPair:
    """Return both versions of the Python package. Raise InputError if the new one has errors."""
    # Outdated calls in the project's own modules are errors too, but `migrate` fixes those.
    outdated_calls = rules.UNKNOWN_NAME.id, rules.INVALID_CALL.id
    errors = changes.head.python.diagnostics.errors()
    Diagnostics(error for error in errors if error.rule not in outdated_calls).raise_errors()
    for apis in changes.api_pairs:
        if apis.new.can_migrate:
            return apis
    raise RunError(
        "migrate only rewrites Python code, and there is no Python package to compare",
        "a config that has 'targets' also needs a 'stubs' section, in both versions",
    )
