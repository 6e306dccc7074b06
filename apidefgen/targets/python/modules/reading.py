"""The files of `stubs.modules`, which are copied into the package as they are."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from apidefgen.diagnostics import Diagnostic
from apidefgen.targets.api import Api
from apidefgen.targets.python.namespaces import Namespace, WrapperModule, namespaces_of

if TYPE_CHECKING:  # A project without modules does not pay for these imports.
    from apidefgen.targets.python.modules.model import ModulesApi
    from apidefgen.targets.python.modules.parsed import ParsedModule


@dataclass(frozen=True)
class HandWritten:
    """What a folder of hand-written modules adds to the package."""

    #: The relative path of every file to copy, data files included. `init` is not among them.
    files: tuple[str, ...] = ()
    modules: tuple["ParsedModule", ...] = ()
    #: None if the project has no modules.
    found_api: "ModulesApi | None" = None

    @property
    def api(self) -> "ModulesApi":
        """Return what the modules offer to users, which is nothing if there are none."""
        from apidefgen.targets.python.modules.model import ModulesApi

        return self.found_api or ModulesApi()

    @property
    def init(self) -> "ParsedModule | None":
        """Return the top-level `__init__.py`, if there is one that is not empty."""
        return next((module for module in self.modules if not module.path), None)

    @property
    def syntax_errors(self) -> list[Diagnostic]:
        """Return the error of each module that is not valid Python."""
        return [module.syntax_error for module in self.modules if module.syntax_error]

    @property
    def exporting_modules(self) -> list["ParsedModule"]:
        """Return the modules whose `__all__` is added to the generated namespace around them."""
        return [module for module in self.outer_modules if module.path and module.exports]

    @property
    def outer_modules(self) -> list["ParsedModule"]:
        """Return the modules that are not inside a folder with its own `__init__.py`."""
        own_packages = {module.path for module in self.modules if module.is_package}
        return [
            module
            for module in self.modules
            if not any(module.path[:depth] in own_packages for depth in range(1, len(module.path)))
        ]

    @property
    def gradient_modules(self) -> list[str]:
        """Return the dotted names of the modules that register gradients."""
        return [
            ".".join(module.path)
            for module in self.modules
            if module.registers_gradients and module.path
        ]

    def namespaces(self, api: Api) -> list[Namespace]:
        """Return the package's namespaces, with generated functions and hand-written wrappers."""
        wrappers = (WrapperModule(each.path, each.exports) for each in self.exporting_modules)
        return namespaces_of(api, wrappers, self.files)
