"""The Python package as one of a project's targets."""

from dataclasses import dataclass, replace
from functools import cached_property

from apidefgen import rules
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Diagnostics
from apidefgen.errors import RunError
from apidefgen.load.files import Files
from apidefgen.load.inputs import Inputs
from apidefgen.resolve import ResolvedApi, ResolvedOp
from apidefgen.targets.api import Api, Unreadable
from apidefgen.targets.python.aliases import check_aliases
from apidefgen.targets.python.build import build_python_api, place_op
from apidefgen.targets.python.checks import check_python_api
from apidefgen.targets.python.functions import ApiOptions, PythonApi
from apidefgen.targets.python.modules.reading import HandWritten
from apidefgen.targets.target import Target, TemplateFile


@dataclass(frozen=True, eq=False)
class PythonTarget(Target):
    """The generated Python functions, and the hand-written modules beside them."""

    #: Every op with its Python names, whether or not the settings select it.
    all_bindings: PythonApi

    @cached_property
    def bindings(self) -> PythonApi:
        """Return the selected ops with their Python names, from which the package is rendered."""
        everything = self.all_bindings
        if len(self.selected_ops) == len(everything.ops):
            return everything
        return replace(everything, ops={name: everything.ops[name] for name in self.selected_ops})

    @property
    def modules(self) -> HandWritten:
        """Return the hand-written modules. Their errors are in `diagnostics`."""
        return self._modules_and_diagnostics[0]

    @cached_property
    def api(self) -> Api:
        # `generate stubs` does not need this.
        from apidefgen.targets.python.symbols import (
            main_paths,
            op_symbol,
            other_symbols,
            registrations,
        )

        return Api(
            target=self.name,
            title="Python",
            package=self.settings.package,
            ops={
                name: op_symbol(op, is_selected=name in self.selected_ops)
                for name, op in self.all_bindings.ops.items()
            },
            layers=self.resolved.layers,
            others=other_symbols(self.settings, self.bindings, self.modules),
            main_paths=main_paths(self.modules),
            keyword_only=self.settings.stubs.keyword_only,
            registrations=registrations(self.modules),
            unreadable=tuple(Unreadable(*each) for each in self.modules.api.unreadable),
        )

    @cached_property
    def diagnostics(self) -> Diagnostics:
        found = Diagnostics([*self.input_diagnostics, *check_python_api(self.bindings)])
        if self.inputs.registry.is_complete:
            found += check_aliases(self.settings, self.all_bindings.ops)
        found += self._modules_and_diagnostics[1]
        return found

    @property
    def is_generated(self) -> bool:
        return "stubs" in self.settings.products

    def template_files(self) -> dict[str, TemplateFile]:
        return self._read_templates(self.settings.templates)

    def glob_names(self, op: ResolvedOp) -> list[str]:
        named = self.all_bindings.ops.get(op.name) or place_op(op, self.all_bindings.options, "")
        return [op.name, *map(str, named.names)]

    @cached_property
    def _modules_and_diagnostics(self) -> tuple[HandWritten, Diagnostics]:
        folder, found = self.settings.stubs.modules, Diagnostics()
        if folder is None:
            return HandWritten(), found
        from apidefgen.targets.python.modules.loading import read_modules  # It imports griffe.

        try:
            modules = read_modules(folder, self.files, self.bindings, found, self.all_bindings.ops)
        except RunError as error:
            location = self.settings.location_of("stubs", "modules")
            found.report(rules.INVALID_CONFIG, location, error.message, suggestion=error.suggestion)
            return HandWritten(), found
        return modules, found


def build_python_target(
    settings: Settings,
    files: Files,
    inputs: Inputs,
    resolved: ResolvedApi,
    previous: PythonTarget | None,
) -> PythonTarget:
    """Give every op its Python names, reusing the ops of `previous` that are unchanged."""
    options = ApiOptions(
        package=settings.package,
        api_version=settings.api_version,
        prefixes=settings.prefixes,
        raw_ops=settings.stubs.raw_ops,
        has_libraries=bool(settings.libraries),
        keyword_only=settings.stubs.keyword_only is True,
        warns_on_positional=settings.stubs.keyword_only == "warn",
        keyword_aliases=settings.stubs.keyword_aliases,
    )
    earlier = previous.all_bindings if previous else None
    if earlier and earlier.options == options:
        options = earlier.options
    bindings = build_python_api(resolved, options, earlier)
    return PythonTarget("", settings, files, inputs, resolved, bindings)
