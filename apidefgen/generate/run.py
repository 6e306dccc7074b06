"""Decides what one `generate` makes, and renders all of it before anything is written."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from apidefgen.diagnostics import Diagnostic, first_few, unmatched
from apidefgen.generate.checks import check_config
from apidefgen.generate.folders import input_paths, target_product
from apidefgen.generate.package import plan_ops_stub, plan_stubs
from apidefgen.output import SITE, OutputPlan, check_is_ours, plan_output
from apidefgen.project.loading import Project
from apidefgen.targets.target import Target


class Listener(Protocol):
    """Whoever tells the user about a run."""

    def on_warnings(self, warnings: Sequence[Diagnostic]) -> None: ...

    def on_message(self, message: str) -> None: ...

    def rendering_pages(self) -> AbstractContextManager[Callable[[int], None]]:
        """Enclose the rendering of the site. The function gets the page count after each page."""


class Generated(NamedTuple):
    """The result of one run, in memory."""

    project: Project
    plans: list[OutputPlan]
    #: Whether the OpLists are certain to differ from the compiled libraries.
    has_stale_op_lists: bool


def generate(
    project: Project, listener: Listener, *, site_only: bool, earlier: Generated | None = None
) -> Generated:
    """Render every output and plan its writes, so that a failure changes none of them.

    What `earlier` rendered is reused where possible, and its warnings are not repeated. Raises
    InputError or RunError if the project has errors.
    """
    settings = project.settings
    project.require_inputs()
    if not site_only:
        check_config(project)
    project.diagnostics.raise_errors()
    known = earlier.project.diagnostics if earlier else ()
    listener.on_warnings(unmatched(project.diagnostics, known, lambda at: (at.rule, at.message)))
    is_stale = _check_op_lists(project, listener)
    if site_only:
        return Generated(project, [_plan_site(project, listener, earlier)], is_stale)
    plans = []
    for target in project.templated_targets:
        inputs = [*input_paths(settings), target.templates_folder]
        product = target_product(target)
        plans.append(plan_output(target.out, target.render(), product=product, inputs=inputs))
        _report_left_out_ops(target, listener)
    if "stubs" in settings.products:
        plans += plan_stubs(project, listener.on_message)
    if "ops_stub" in settings.products and settings.python.ops_stub:
        plans.append(plan_ops_stub(project, settings.python.ops_stub))
    if "docs" in settings.products:
        plans.append(_plan_site(project, listener, earlier))
    return Generated(project, plans, is_stale)


def _check_op_lists(project: Project, listener: Listener) -> bool:
    """Warn if the OpLists differ from the libraries, and return whether that is certain."""
    if not (project.settings.ops and project.settings.libraries):
        return False
    from apidefgen.changes.staleness import check_op_lists  # It imports the whole comparison.

    staleness = check_op_lists(project)
    listener.on_warnings(staleness.warnings)
    return staleness.is_certain


def _report_left_out_ops(target: Target, listener: Listener) -> None:
    names_by_reason = defaultdict(list)
    for name, symbol in target.api.ops.items():
        if symbol.left_out:
            names_by_reason[symbol.left_out].append(name)
    for reason, names in names_by_reason.items():
        listener.on_message(f"{target.name} leaves out {first_few(names, 3)}: {reason}.")


def _plan_site(project: Project, listener: Listener, earlier: Generated | None) -> OutputPlan:
    from apidefgen.docsite.standalone import render_site  # It imports the Markdown libraries.

    check_is_ours(project.settings.docs.out)
    histories = None
    if project.settings.releases:
        from apidefgen.changes.history import load_histories  # It imports the whole comparison.

        histories = load_histories(project)
    previous = None
    # Only a reload replaces the settings, and it may have read new templates too.
    if earlier and earlier.project.settings is project.settings:
        previous = next((earlier.project, p.files) for p in earlier.plans if p.product == SITE)
    with listener.rendering_pages() as on_page:
        files = render_site(project, on_page, histories, previous)
    inputs = input_paths(project.settings)
    return plan_output(project.settings.docs.out, files, product=SITE, inputs=inputs)
