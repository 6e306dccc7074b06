"""The settings of a run. This is the one description of the config's keys."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Literal

from apidefgen.config import checks
from apidefgen.config.keys import key, not_empty, positive, section
from apidefgen.rules import Severity
from apidefgen.source import Location, Source, relative_path

CONFIG_NAME = "apidefgen.yaml"
#: The targets that need no `templates`, because we ship theirs.
BUILT_IN_TARGETS = ("cpp",)

FailOn = Literal["error", "warning", "note", "never"]
_Keyword = Annotated[str, checks.parameter_name]


@dataclass(frozen=True)
class DistributionSettings:
    version: str = key("The wheel's version. Giving one makes `out` a project for `pip wheel`.", "")
    name: str = key("The name to install it by. By default, the package's.", "")
    description: str = key("One line about it.", "")
    license: str = key("Its licence, as an SPDX expression.", "")
    readme: Path | None = key("A Markdown file that describes it.", None)
    authors: tuple[str, ...] = key("Each as `Name` or `Name <address>`.", ())
    urls: Mapping[str, str] = key("Maps labels, such as `Source`, to web addresses.", {})
    dependencies: tuple[str, ...] = key("What it requires besides TensorFlow.", ())
    tensorflow: str = key(
        "The requirement on TensorFlow. By default, the release that the libraries were built for.",
        "",
    )


@dataclass(frozen=True)
class StubsSettings:
    out: Path = key("The folder in which the package is written.", Path("build/python"))
    raw_ops: bool = key("Adds a `raw_ops` module with every op under its graph name.", False)
    copy_libraries: bool = key(
        "Copies the libraries into the package. If false, it finds them by relative path.", True
    )
    keyword_only: Literal[False, True, "warn"] = key(
        "Makes optional attrs and `name` keyword-only. With `warn`, they still work by position, "
        "with a `DeprecationWarning`.",
        False,
    )
    keyword_aliases: Mapping[str, Mapping[_Keyword, _Keyword]] = key(
        "Keeps former keywords working, with a warning: `{Range: {stop: end}}` passes `stop` on "
        "as `end`.",
        {},
    )
    modules: Path | None = key("A folder of your own modules, which join the package.", None)
    distribution: DistributionSettings = section(DistributionSettings)


@dataclass(frozen=True)
class DocsSettings:
    out: Path = key("The folder in which the site is built.", Path("build/site"))
    title: str = key("The site's name. By default, the package's.", "")
    hidden: bool = key("Whether hidden ops get pages.", True)
    repo_url: Annotated[str, checks.web_address] = key(
        "The web address of the repository's files, such as `https://example.org/ops/blob/main`. "
        "Origins then link to their lines.",
        "",
    )


@dataclass(frozen=True)
class TargetSettings:
    templates: Path | None = key("The folder of its templates and its manifest.", None)
    layers: tuple[Path, ...] = key("Its own ApiDef files or folders, applied in order.", ())
    out: Path | None = key("The folder in which it is written.", None)
    package: str = key("What its templates call the package. By default, `package`.", "")


@dataclass(frozen=True)
class Release:
    name: Annotated[str, not_empty] = key("What the site calls it, such as `2.16`.")
    tag: str = key("The git revision that has the project as it was released.", "")
    ops: tuple[Path, ...] = key(
        "Its OpLists, in place of a `tag`. Today's layers apply to them.", ()
    )


@dataclass(frozen=True)
class LintSettings:
    rules: Mapping[
        Annotated[str, checks.adjustable_rule], Literal["error", "warning", "note", "off"]
    ] = key("Maps a rule's id to `error`, `warning`, `note` or `off`.", {})
    complete_layers: tuple[Path, ...] = key(
        "Those of `layers` that must have an ApiDef for every op.", ()
    )
    baseline: Path | None = key("A file of known findings, which lint leaves out.", None)

    def severity_of(self, rule: str, default: Severity) -> Severity | None:
        """The severity that the config gives a rule. None if it switches the rule off."""
        level = self.rules.get(rule, default)
        return None if level == "off" else Severity(level)


@dataclass(frozen=True)
class Acceptance:
    location: Location = field(compare=False)
    rule: str = key("The kind of change.")
    op: str = key("The op's graph name.")
    reason: Annotated[str, not_empty] = key("Why it is intended. Release notes repeat it.")
    subject: str = key("What in the op changes, where the rule and op do not settle it.", "")


@dataclass(frozen=True)
class ReviewSettings:
    fail_on: FailOn = key(
        "The mildest severity that fails a review: `error`, `warning`, `note` or `never`.", "error"
    )
    hidden_is_public: bool = key(
        "Makes Python-side changes to hidden ops breaking, instead of notices.", False
    )
    accept: tuple[Acceptance, ...] = key(
        "Intended breaks, each with `rule`, `op`, `reason` and, if needed, `subject`.", ()
    )


@dataclass(frozen=True)
class Settings:
    """The config with the flags applied. Paths are absolute, or relative to the working folder."""

    ops: tuple[Path, ...] = key(
        "OpList files, text or binary (`.pb`). Without any, those of `libraries` are extracted.",
        (),
    )
    layers: tuple[Path, ...] = key("ApiDef files or folders, applied in order.", ())
    libraries: tuple[Path, ...] = key(
        "Op libraries, or folders or globs of them, that the package loads at its first call.", ()
    )
    kernels: Path | None = key("The ops' kernels, as `extract --kernels` records them.", None)
    models: tuple[Path, ...] = key("Models, or folders of them, that review checks.", ())
    runtime: str = key(
        "The TensorFlow release that `usage` checks models against, such as `2.8`.", ""
    )
    package: Annotated[str, checks.package_name] = key(
        "The name of the generated package.", "tfops"
    )
    api_version: Annotated[int, positive] | None = key(
        "Leaves out whatever has a `deprecation_version` from 1 to this.", None
    )
    prefixes: Mapping[str, Annotated[str, checks.namespace]] = key(
        'Maps the `IO` of `IO>ReadFile` to a namespace, or to `""` to strip it.', {}
    )
    only: tuple[str, ...] = key(
        "Globs of op names or Python names: only these ops are generated and reviewed.", ()
    )
    exclude: tuple[str, ...] = key("Globs of the ops to leave out.", ())
    templates: Path | None = key("A folder of templates that override ours, one by one.", None)
    releases: tuple[Release, ...] = key(
        "Earlier releases for the site's history, oldest first: each with a `name`, and a git "
        "`tag` or `ops`.",
        (),
    )
    stubs: StubsSettings = section(StubsSettings)
    docs: DocsSettings = section(DocsSettings)
    targets: Mapping[str, TargetSettings] = key(
        "Other languages, by name: each with `templates`, `layers`, `out` and `package`.",
        {},
    )
    lint: LintSettings = section(LintSettings)
    review: ReviewSettings = section(ReviewSettings)

    config_file: Path | None = None
    #: Where each key of the config is written.
    locations: Mapping[tuple[str | int, ...], Location] = field(default_factory=dict, compare=False)
    #: What plain `generate` makes, besides the targets.
    products: tuple[str, ...] = ("stubs", "docs")

    @property
    def folder(self) -> Path:
        """Where the project is."""
        return self.config_file.parent if self.config_file else Path()

    @property
    def distribution_name(self) -> str:
        """Return the name by which the wheel is installed."""
        return self.stubs.distribution.name or self.package.replace(".", "-").strip("_")

    @property
    def layer_lists(self) -> list[tuple[Path, ...]]:
        """Return the top-level layers, and then each other list of layers that a target has."""
        of_targets = (target.layers for target in self.targets.values() if target.layers)
        return list(dict.fromkeys([self.layers, *of_targets]))

    @property
    def watched_paths(self) -> list[Path]:
        """The files and folders on which a site depends."""
        inputs = *(self.ops or self.libraries), *self.layers, self.kernels, self.templates
        return [path for path in (self.config_file, *inputs) if path]

    def with_input_paths(self, move: Callable[[Path], Path]) -> "Settings":
        """The settings for a copy of the project, whose inputs are where `move` says."""

        def moved(paths: tuple[Path, ...]) -> tuple[Path, ...]:
            return tuple(map(move, paths))

        targets = {
            name: replace(
                each, layers=moved(each.layers), templates=each.templates and move(each.templates)
            )
            for name, each in self.targets.items()
        }
        return replace(
            self,
            ops=moved(self.ops),
            layers=moved(self.layers),
            libraries=moved(self.libraries),
            kernels=self.kernels and move(self.kernels),
            templates=self.templates and move(self.templates),
            stubs=replace(self.stubs, modules=self.stubs.modules and move(self.stubs.modules)),
            targets=targets,
        )

    def location_of(self, *keys: str | int) -> Location:
        """Where the config gives a key. Failing that, the config itself or the project's folder."""
        return self.locations.get(keys) or Location(Source(str(self.config_file or self.folder)))


def find_config(
    start: Path = Path(), has_file: Callable[[Path], bool] = Path.is_file
) -> Path | None:
    """The nearest config in the folder or above it."""
    for folder in (start.resolve(), *start.resolve().parents):
        if has_file(folder / CONFIG_NAME):
            return relative_path(folder / CONFIG_NAME)
    return None
