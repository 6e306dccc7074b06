"""A folder of templates as one of a project's targets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path

from apidefgen import rules
from apidefgen.config.manifest import MANIFEST_NAME
from apidefgen.config.settings import BUILT_IN_TARGETS, TargetSettings
from apidefgen.diagnostics import Diagnostics, InputError, quoted
from apidefgen.load.files import DISK
from apidefgen.resolve import ResolvedOp
from apidefgen.resources import TEMPLATES
from apidefgen.targets.api import Api
from apidefgen.targets.name_checks import Claim, check_function_names, check_member_names
from apidefgen.targets.target import OutputFiles, Target, TemplateFile
from apidefgen.targets.templated.build import TargetOptions, build_functions, op_names
from apidefgen.targets.templated.folder import TemplateFolder
from apidefgen.targets.templated.render import Renderer
from apidefgen.targets.templated.views import LeftOut, Package


@dataclass(frozen=True, eq=False)
class TemplatedTarget(Target):
    """A language that a manifest and its templates define, such as the built-in C++."""

    #: Returns an op's graph name and Python names, by which globs select it in every language.
    python_names: Callable[[ResolvedOp], list[str]]

    @property
    def own_settings(self) -> TargetSettings:
        """Return the target's section of the config."""
        return self.settings.targets[self.name]

    @property
    def out(self) -> Path:
        """Return the folder in which the bindings are written."""
        return self.own_settings.out or self.settings.folder / "build" / self.name

    @property
    def exists(self) -> bool:
        folder = self.own_settings.templates
        return not folder or self.files.read([str(folder / MANIFEST_NAME)]) != [None]

    @property
    def templates_folder(self) -> Path:
        """Return the folder of its manifest. Raises InputError if the config names none."""
        return self._folder.path

    @property
    def api(self) -> Api:
        return self._api_and_renderer[0]

    @cached_property
    def _api_and_renderer(self) -> tuple[Api, Renderer]:
        folder, options = self._folder, self._options
        symbols, views = build_functions(self.resolved.ops, self.selected_ops, folder, options)
        left_out = (LeftOut(name, each.left_out) for name, each in symbols.items() if each.left_out)
        package = Package(options.package, views, tuple(left_out))
        renderer = Renderer(self.name, folder, symbols, package)
        api = Api(
            target=self.name,
            title=folder.manifest.language or self.name,
            package=options.package,
            ops=symbols,
            layers=self.resolved.layers,
            spelling=renderer,
            separator=folder.manifest.names.separator,
            has_manifest=True,
        )
        return api, renderer

    @cached_property
    def diagnostics(self) -> Diagnostics:
        found = Diagnostics(self.input_diagnostics)
        try:
            symbols = self.api.ops.values()
        except InputError as error:
            return Diagnostics([*found, *error.diagnostics])
        for symbol in symbols:
            check_member_names(symbol, found, self.name, self._folder.manifest.reserved.unescape)
        claims = (Claim(symbol, name) for symbol in symbols for name in symbol.names)
        check_function_names(self.api, claims, found)
        return found

    def render(self, *, libraries: Sequence[str] = (), sandboxed: bool = False) -> dict[str, bytes]:
        return self._api_and_renderer[1].files()  # A user's templates are always sandboxed.

    def template_files(self) -> dict[str, TemplateFile]:
        files, manifest = self._read_templates(self.own_settings.templates), self._folder.manifest
        if MANIFEST_NAME in files:  # The API shows what its other keys do.
            templates = sorted((rule.template, rule.each) for rule in manifest.files)
            content = manifest.types, manifest.calls, templates
            files[MANIFEST_NAME] = TemplateFile(self._folder.location_of("types"), content)
        return files

    def output_files(self) -> dict[str, OutputFiles]:
        try:
            files = self._api_and_renderer[1].output_files()
        except InputError:  # Rendering reports an invalid path.
            return {}
        by_name: dict[str, OutputFiles] = {}
        for rule, own in groupby(files, lambda file: file.rule):
            # Several rules can share a template. Only those with the same `each` can be compared.
            name = rule.template if rule.each == "once" else f"{rule.template} per {rule.each}"
            while name in by_name:
                name += " again"
            paths = {file.subject: file.path for file in own}
            by_name[name] = OutputFiles(rule.path, rule.location, paths)
        return by_name

    def glob_names(self, op: ResolvedOp) -> list[str]:
        names = self.python_names(op)
        try:
            own = op_names(op, self._folder.manifest, self._options).live
        except InputError:  # `diagnostics` reports the manifest's errors.
            return names
        package = self._options.package.split(".")
        separators = {".", self._folder.manifest.names.separator}
        paths = [path for name in own for path in (name.path, (*package, *name.path))]
        return [*names, *(mark.join(path) for path in paths for mark in separators)]

    @cached_property
    def _options(self) -> TargetOptions:
        package = self.own_settings.package or self.settings.package
        return TargetOptions(self.name, package, self.settings.api_version, self.settings.prefixes)

    @cached_property
    def _folder(self) -> TemplateFolder:
        """Open the templates, and check that their language can use the package's name."""
        folder, package = self._open_templates(), self._options.package
        if not all(part.isascii() and part.isidentifier() for part in package.split(".")):
            raise self._config_error(
                f"{quoted(package)} cannot be the package", "give a name such as my_ops or acme.ops"
            )
        if reserved := folder.manifest.reserved.in_package(package):
            raise self._config_error(
                f"{quoted(package)} cannot be the package: {self.name} reserves '{reserved}'",
                "give the target another 'package'",
            )
        return folder

    def _open_templates(self) -> TemplateFolder:
        if self.own_settings.templates:
            return TemplateFolder(self.own_settings.templates, self.files)
        if self.name in BUILT_IN_TARGETS:
            return TemplateFolder(TEMPLATES / self.name, DISK, is_built_in=True)
        raise self._config_error(
            f"the target {quoted(self.name)} needs the key 'templates'",
            f"only {', '.join(BUILT_IN_TARGETS)} is built in",
        )

    def _config_error(self, message: str, suggestion: str) -> InputError:
        found = Diagnostics()
        location = self.settings.location_of("targets", self.name)
        found.report(rules.INVALID_CONFIG, location, message, suggestion=suggestion)
        return InputError(found)
