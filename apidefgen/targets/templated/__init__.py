"""Bindings for any language, from a folder of Jinja templates and its manifest."""

from apidefgen.targets.templated.build import TargetApi, TargetOptions, build_target_api
from apidefgen.targets.templated.checks import check_names
from apidefgen.targets.templated.folder import TemplateFolder
from apidefgen.targets.templated.render import OutputFile, output_files, render
from apidefgen.targets.templated.signatures import import_line, signature, signature_line

__all__ = [
    "OutputFile",
    "TargetApi",
    "TargetOptions",
    "TemplateFolder",
    "build_target_api",
    "check_names",
    "import_line",
    "output_files",
    "render",
    "signature",
    "signature_line",
]
