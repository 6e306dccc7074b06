"""The hand-written modules' part in a review."""

from apidefgen.diagnostics import Diagnostics
from apidefgen.errors import RunError
from apidefgen.project.loading import Project
from apidefgen.review.finding import Finding, Where
from apidefgen.review.whole_ops import export_removed
from apidefgen.source import Location


def module_findings(base: Project, head: Project) -> list[Finding]:
    """A break for each public name of the base's modules that the head's package lacks."""
    before = _public_names(base)
    if not before:
        return []
    remaining = {*_public_names(head), *head.python.by_python_name}
    remaining.update(["load_libraries"] if head.settings.libraries else [])
    # A module that goes takes its names along, and a name that stays keeps its namespace.
    remaining.update(parent for name in list(remaining) for parent in _parents(name))
    lost = before.keys() - remaining
    return [
        export_removed(name, base.python.package, Where(before[name], is_in_base=True))
        for name in sorted(lost)
        if lost.isdisjoint(_parents(name))
    ]


def _public_names(project: Project) -> dict[str, Location]:
    if not project.settings.stubs.modules:
        return {}
    from apidefgen.targets.python.modules.loading import load_hand_written

    try:
        hand_written = load_hand_written(project, Diagnostics())
    except RunError:  # There is no such folder, which `generate_problems` reports.
        return {}
    names = hand_written.public_names
    if hand_written.gradient_modules and not project.settings.libraries:
        names["load_libraries"] = project.settings.location_of("stubs", "modules")
    return names


def _parents(dotted: str) -> list[str]:
    parts = dotted.split(".")
    return [".".join(parts[:depth]) for depth in range(1, len(parts))]
