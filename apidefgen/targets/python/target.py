"""The Python package as one of a project's targets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from apidefgen import rules
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Diagnostics
from apidefgen.errors import RunError
from apidefgen.load.files import Files
from apidefgen.load.inputs import Inputs
from apidefgen.resolve import ResolvedApi, ResolvedOp
from apidefgen.targets.api import Api, Symbol
from apidefgen.targets.python.checks import check_aliases, check_names
from apidefgen.targets.python.functions import naming_settings, op_names, op_symbols
from apidefgen.targets.python.modules.reading import HandWritten
from apidefgen.targets.python.spelling import PythonSpelling
from apidefgen.targets.target import Target, TemplateFile


@dataclass(frozen=True, eq=False)
class PythonTarget(Target):
    """The generated Python functions, and the hand-written modules beside them."""

    #: The function of every op by graph name, whether or not the settings select it.
    functions: dict[str, Symbol]

    @cached_property
    def spelling(self) -> PythonSpelling:
        return PythonSpelling(self.settings.package, bool(self.settings.stubs.keyword_only))

    @cached_property
    def generated(self) -> Api:
        """Return the part of the API that is generated from the ops."""
        return Api(
            target=self.name,
            title="Python",
            package=self.settings.package,
            ops={
                name: symbol
                if name in self.selected_ops
                else replace(symbol, names=(), raw_name=None, is_selected=False)
                for name, symbol in self.functions.items()
            },
            layers=self.resolved.layers,
            spelling=self.spelling,
            has_keyword_aliases=True,
            keyword_only=self.settings.stubs.keyword_only,
            has_annotations=True,
            has_modules=True,
            can_migrate=True,
            lexer="python",
            package_aliases=("tf",),
        )

    @property
    def modules(self) -> HandWritten:
        """Return the hand-written modules. Their errors are in `diagnostics`."""
        return self._modules_and_diagnostics[0]

    @cached_property
    def api(self) -> Api:
        from apidefgen.targets.python.modules.symbols import with_hand_written

        return with_hand_written(self.generated, self.modules, self.settings)

    @cached_property
    def diagnostics(self) -> Diagnostics:
        found = Diagnostics([*self.input_diagnostics, *check_names(self.generated, self.settings)])
        if self.inputs.registry.is_complete:
            found += check_aliases(self.settings, self.functions)
        found += self._modules_and_diagnostics[1]
        return found

    @property
    def is_generated(self) -> bool:
        return "stubs" in self.settings.products

    def render(self, *, libraries: Sequence[str] = (), sandboxed: bool = False) -> dict[str, bytes]:
        from apidefgen.targets.python.package.layout import render_package  # It imports Jinja.

        return render_package(
            self.generated, self.modules, self.settings, self.files, libraries, sandboxed=sandboxed
        )

    def template_files(self) -> dict[str, TemplateFile]:
        return self._read_templates(self.settings.templates)

    def glob_names(self, op: ResolvedOp) -> list[str]:
        symbol = self.functions.get(op.name)
        return [op.name, *map(str, symbol.names if symbol else op_names(op, self.settings).live)]

    @cached_property
    def _modules_and_diagnostics(self) -> tuple[HandWritten, Diagnostics]:
        folder, found = self.settings.stubs.modules, Diagnostics()
        if folder is None:
            return HandWritten(), found
        from apidefgen.targets.python.modules.loading import read_modules  # It imports griffe.

        try:
            modules = read_modules(folder, self.files, self.generated, self.settings, found)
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
    """Give every op its Python function, reusing those of `previous` that are unchanged."""
    earlier = {}
    if previous and naming_settings(previous.settings) == naming_settings(settings):
        earlier = previous.functions
    functions = op_symbols(resolved.ops, settings, earlier)
    return PythonTarget("", settings, files, inputs, resolved, functions)
