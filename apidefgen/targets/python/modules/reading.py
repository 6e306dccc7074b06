"""A library's own Python: `python.source`, which stays in place, and `stubs.modules`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from apidefgen.diagnostics import Diagnostic
from apidefgen.targets.api import Api, Path
from apidefgen.targets.python.namespaces import Namespace, WrapperModule, namespaces_of

if TYPE_CHECKING:  # A project without Python of its own does not pay for these imports.
    from apidefgen.pysource.definitions import Module
    from apidefgen.pysource.package import Package


@dataclass(frozen=True)
class HandWritten:
    """A library's own Python, and what `stubs.modules` adds to the generated package."""

    #: The relative path of every file to copy, data files included. `init` is not among them.
    files: tuple[str, ...] = ()
    #: The files of `stubs.modules` that are not copied, because git ignores them.
    left_out: tuple[str, ...] = ()
    #: The modules of `stubs.modules` other than tests, by their path in the generated package.
    modules: Mapping[Path, "Module"] = field(default_factory=dict)
    #: Those whose `__all__` is added to the namespace around them, in the order of their imports.
    wrappers: tuple[WrapperModule, ...] = ()
    #: All modules, including those of `python.source`. None if the project has neither key.
    package: "Package | None" = None
    #: The public names that only `init` adds.
    init_names: tuple[str, ...] = ()
    #: The full names of the modules that register gradients, without the generated package's.
    gradient_modules: tuple[str, ...] = ()

    @property
    def init(self) -> "Module | None":
        """Return the top-level `__init__.py` of `stubs.modules`, if it is not empty or absent."""
        return self.modules.get(())

    @property
    def syntax_errors(self) -> list[Diagnostic]:
        """Return the error of each module that is not valid Python."""
        modules = self.package.modules.values() if self.package else ()
        return [module.syntax_error for module in modules if module.syntax_error]

    @property
    def outer_modules(self) -> dict[Path, "Module"]:
        """Return the modules that are not inside a folder with its own `__init__.py`."""
        own_packages = {path for path, module in self.modules.items() if module.is_package}
        return {
            path: module
            for path, module in self.modules.items()
            if not any(path[:depth] in own_packages for depth in range(1, len(path)))
        }

    def namespaces(self, api: Api) -> list[Namespace]:
        """Return the package's namespaces, with generated functions and hand-written wrappers."""
        return namespaces_of(api, self.wrappers, self.files)
