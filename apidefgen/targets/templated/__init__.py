"""Bindings for any language, from a folder of Jinja templates and its manifest."""

from apidefgen.targets.templated.build import TargetApi, TargetOptions, build_target_api
from apidefgen.targets.templated.checks import check_names
from apidefgen.targets.templated.folder import TemplateFolder
from apidefgen.targets.templated.render import render

__all__ = [
    "TargetApi",
    "TargetOptions",
    "TemplateFolder",
    "build_target_api",
    "check_names",
    "render",
]
