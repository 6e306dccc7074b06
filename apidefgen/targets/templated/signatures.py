"""A function's signature and import line, for the site, review, the changelog and hover."""

from apidefgen.targets.templated.build import TargetApi
from apidefgen.targets.templated.literals import json_literal
from apidefgen.targets.templated.template import Template
from apidefgen.targets.templated.views import Function


def signature(api: TargetApi, function: Function) -> str:
    """Render the manifest's `signature`, which may take several lines.

    Without that key, list the names and defaults. Raises InputError if the template fails.
    """
    if template := api.folder.signature:
        return _render(api, "signature", template, function)
    op = function.op
    parameters = [arg.name for arg in op.inputs] + [attr.name for attr in op.required_attrs]
    parameters += [f"{attr.name}={json_literal(attr.default)}" for attr in op.optional_attrs]
    return f"{api.full_name(function.path)}({', '.join(parameters)})"


def import_line(api: TargetApi, function: Function) -> str:
    """Render the manifest's `import_line`. Return "" if it has none."""
    template = api.folder.import_line
    return _render(api, "import_line", template, function) if template else ""


def _render(api: TargetApi, key: str, template: Template, function: Function) -> str:
    with api.folder.locating_errors(api.folder.location_of(key), f"in the {key} of {function}"):
        return template.render(function).strip()
