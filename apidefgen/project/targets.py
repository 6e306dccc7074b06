"""A project's targets: its bindings for languages other than Python."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from apidefgen import rules
from apidefgen.config.settings import Settings, TargetSettings
from apidefgen.diagnostics import Diagnostics, InputError, did_you_mean, quoted
from apidefgen.errors import RunError
from apidefgen.generate.plans import input_paths
from apidefgen.load.files import DISK
from apidefgen.output import OutputPlan, plan_output
from apidefgen.project.loading import Project
from apidefgen.resolve import ResolvedApi, ResolvedOp
from apidefgen.resources import TEMPLATES
from apidefgen.targets import templated
from apidefgen.targets.templated.manifest import MANIFEST_NAME

#: The targets that need no `templates`. Each is a folder in ours.
BUILT_IN = ("cpp",)


def settings_of(settings: Settings, name: str) -> TargetSettings:
    """What the config says of a target. Raises RunError if there is no such target."""
    if name not in settings.targets and name not in BUILT_IN:
        suggestion = did_you_mean(name, dict.fromkeys([*settings.targets, *BUILT_IN]))
        raise RunError(f"no target {quoted(name)} is in the config", suggestion)
    return settings.targets.get(name, TargetSettings())


@dataclass(frozen=True, eq=False)
class Target:
    """One target of a project. Each step is taken when it is first asked for."""

    project: Project
    name: str
    #: Whether a layer that does not exist counts as empty, as in the base of a review.
    missing_is_empty: bool = False

    @property
    def settings(self) -> TargetSettings:
        return settings_of(self.project.settings, self.name)

    @property
    def out(self) -> Path:
        return self.settings.out or self.project.settings.folder / "build" / self.name

    @property
    def has_manifest(self) -> bool:
        folder = self.settings.templates
        return not folder or self.project.files.read([str(folder / MANIFEST_NAME)]) != [None]

    @cached_property
    def resolved(self) -> ResolvedApi:
        """Every op under the target's own layers or, if it names none, the project's."""
        layers = self.settings.layers
        if not layers:
            return self.project.resolved
        files = self.project.files
        if self.missing_is_empty:
            layers = tuple(
                layer
                for layer in layers
                if files.names_in(layer) is not None or files.read([str(layer)]) != [None]
            )
        return self.project.resolve(layers)

    @property
    def selected_ops(self) -> list[ResolvedOp]:
        """Those that `only` and `exclude` leave, which are the same for every language."""
        return [op for name, op in self.resolved.ops.items() if name in self.project.python.ops]

    @cached_property
    def layer_diagnostics(self) -> Diagnostics:
        """What is wrong with the ops and the layers, for any language."""
        return self.project.diagnostics_of(self.resolved)

    @cached_property
    def api(self) -> templated.TargetApi:
        """Raises InputError if the manifest has errors."""
        shared = self.project.settings
        package = self.settings.package or shared.package
        options = templated.TargetOptions(self.name, package, shared.api_version, shared.prefixes)
        folder = self._open_templates()
        if not all(part.isascii() and part.isidentifier() for part in package.split(".")):
            raise self._config_error(
                f"{quoted(package)} cannot be the package", "give a name such as my_ops or acme.ops"
            )
        if reserved := [part for part in package.split(".") if folder.manifest.reserved.has(part)]:
            raise self._config_error(
                f"{quoted(package)} cannot be the package: {self.name} reserves '{reserved[0]}'",
                "give the target another 'package'",
            )
        return templated.build_target_api(self.selected_ops, folder, options)

    @cached_property
    def files(self) -> dict[str, bytes]:
        """Raises InputError if names collide, or the manifest or a template has errors."""
        templated.check_names(self.api).raise_errors()
        return templated.render(self.api)

    @cached_property
    def diagnostics(self) -> Diagnostics:
        """All that is wrong. It renders the files, so that lint passes only what generates."""
        try:
            _ = self.files
        except InputError as error:
            return Diagnostics([*self.layer_diagnostics, *error.diagnostics])
        return self.layer_diagnostics

    def plan(self) -> OutputPlan:
        inputs = [*input_paths(self.project.settings), *self.settings.layers, self.api.folder.path]
        return plan_output(self.out, self.files, product=f"{self.name} target", inputs=inputs)

    def _open_templates(self) -> templated.TemplateFolder:
        if self.settings.templates:
            return templated.TemplateFolder(self.settings.templates, self.project.files)
        if self.name in BUILT_IN:
            return templated.TemplateFolder(TEMPLATES / self.name, DISK)
        raise self._config_error(
            f"the target {quoted(self.name)} needs the key 'templates'",
            f"only {', '.join(BUILT_IN)} is built in",
        )

    def _config_error(self, message: str, suggestion: str) -> InputError:
        found = Diagnostics()
        location = self.project.settings.location_of("targets", self.name)
        found.report(rules.INVALID_CONFIG, location, message, suggestion=suggestion)
        return InputError(found)


def targets_of(project: Project) -> list[Target]:
    """Those that the config names."""
    return [Target(project, name) for name in project.settings.targets]
