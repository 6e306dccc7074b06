"""The settings of a run. The config's schema and its manual page are made from this file."""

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
    """The wheel's metadata, from `stubs.distribution`."""

    version: str = key("The wheel's version. If it is set, `pip wheel` can build `out`.", "")
    name: str = key("The name for `pip install`. By default, the package's name.", "")
    description: str = key("A one-line description of the wheel.", "")
    license: str = key("The licence, as an SPDX expression.", "")
    readme: Path | None = key("A Markdown file with the long description.", None)
    authors: tuple[str, ...] = key("The authors, each as `Name` or `Name <address>`.", ())
    urls: Mapping[str, str] = key("Maps labels, such as `Source`, to web addresses.", {})
    dependencies: tuple[str, ...] = key("The wheel's requirements, other than TensorFlow.", ())
    tensorflow: str = key(
        "The requirement on TensorFlow. By default, the release that the libraries were built for.",
        "",
    )


@dataclass(frozen=True)
class StubsSettings:
    """The settings of the Python package, from `stubs`."""

    out: Path = key("The folder in which the package is written.", Path("build/python"))
    raw_ops: bool = key("Adds a `raw_ops` module with every op under its graph name.", False)
    copy_libraries: bool = key(
        "Copies the libraries into the package. If false, it loads them by relative path.", True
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
    modules: Path | None = key("A folder of hand-written modules to add to the package.", None)
    include: tuple[str, ...] = key(
        "Globs of the files in `modules` to ship although git ignores them. Python files and "
        "compiled libraries always ship.",
        (),
    )
    distribution: DistributionSettings = section(DistributionSettings)


@dataclass(frozen=True)
class PythonSettings:
    """The settings of a library's own Python package, from `python`."""

    source: Path | None = key(
        "The folder of your own package. It is read in place, and never copied or changed.", None
    )
    private: tuple[str, ...] = key(
        "Globs of the dotted names that are not API, such as `acme.python.*`.", ()
    )
    ops_stub: Path | None = key(
        "A `.pyi` file to write, with the types and docs of what `tf.load_op_library` returns.",
        None,
    )
    renamed_parameters: Mapping[str, Mapping[_Keyword, _Keyword]] = key(
        "Declares that a hand-written parameter was renamed, for review and `migrate`: "
        "`{acme.blend: {dim: axis}}`.",
        {},
    )


@dataclass(frozen=True)
class DoctestSettings:
    """The config's `doctest` section."""

    setup: str = key("Python code that runs before the examples, such as `import acme as ac`.", "")


@dataclass(frozen=True)
class DocsSettings:
    """The settings of the site, from `docs`."""

    out: Path = key("The folder in which the site is built.", Path("build/site"))
    title: str = key("The site's name. By default, the package's name.", "")
    hidden: bool = key("Whether hidden ops get pages.", True)
    repo_url: Annotated[str, checks.web_address] = key(
        "The web address of the repository's files, such as `https://example.org/ops/blob/main`. "
        "Pages then link to the source lines.",
        "",
    )


@dataclass(frozen=True)
class TargetSettings:
    """The settings of one other language, from `targets`."""

    templates: Path | None = key("The folder with the target's templates and manifest.", None)
    layers: tuple[Path, ...] = key(
        "The target's own ApiDef files or folders, applied in order.", ()
    )
    out: Path | None = key("The folder in which the target is written.", None)
    package: str = key("The package's name in this target. By default, `package`.", "")


@dataclass(frozen=True)
class Release:
    """An earlier release for the site's history, from `releases`."""

    name: Annotated[str, not_empty] = key("The release's name on the site, such as `2.16`.")
    tag: str = key("The git revision of the release.", "")
    ops: tuple[Path, ...] = key(
        "The release's OpLists, instead of a `tag`. The current layers apply to them.", ()
    )


@dataclass(frozen=True)
class LintSettings:
    """The config's `lint` section."""

    rules: Mapping[
        Annotated[str, checks.adjustable_rule], Literal["error", "warning", "note", "off"]
    ] = key("Maps a rule's id to `error`, `warning`, `note` or `off`.", {})
    complete_layers: tuple[Path, ...] = key(
        "The entries of `layers` that must have an ApiDef for every op.", ()
    )
    baseline: Path | None = key("A file of known findings, which lint does not report.", None)

    def severity_of(self, rule: str, default: Severity) -> Severity | None:
        """Return a rule's configured severity, or None if the rule is off."""
        level = self.rules.get(rule, default)
        return None if level == "off" else Severity(level)


@dataclass(frozen=True)
class Acceptance:
    """An intended break that review allows, from `review.accept`."""

    location: Location = field(compare=False)
    rule: str = key("The id of the rule that reports the change.")
    op: str = key("The op's graph name.")
    reason: Annotated[str, not_empty] = key(
        "Why the change is intended. The release notes show it."
    )
    subject: str = key("The part of the op that changes, if `rule` and `op` are not enough.", "")


@dataclass(frozen=True)
class ReviewSettings:
    """The config's `review` section."""

    fail_on: FailOn = key(
        "The lowest severity that fails a review: `error`, `warning`, `note` or `never`.", "error"
    )
    hidden_is_public: bool = key(
        "Reports changes to the functions of hidden ops as breaks, instead of notices.", False
    )
    accept: tuple[Acceptance, ...] = key(
        "Intended breaks, each with `rule`, `op`, `reason` and, if needed, `subject`.", ()
    )


@dataclass(frozen=True)
class Settings:
    """The config with the flags applied. Paths are absolute, or relative to the working folder."""

    ops: tuple[Path, ...] = key(
        "OpList files, text or binary (`.pb`). By default, they are extracted from `libraries`.",
        (),
    )
    op_sources: tuple[Path, ...] = key(
        "C++ files that register ops, or folders or globs of them. With `ops` too, the source "
        "decides the ops that it defines.",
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
        "The name by which the Python package is imported.", "tfops"
    )
    api_version: Annotated[int, positive] | None = key(
        "Leaves out each name whose `deprecation_version` is from 1 to this number.", None
    )
    prefixes: Mapping[str, Annotated[str, checks.namespace]] = key(
        'Maps the `IO` of `IO>ReadFile` to a namespace, or to `""` to strip it.', {}
    )
    only: tuple[str, ...] = key(
        "Globs of op names or Python names: only these ops are generated and reviewed.", ()
    )
    exclude: tuple[str, ...] = key("Globs of the ops to leave out.", ())
    templates: Path | None = key(
        "A folder of templates that replace the built-in ones of the same name.", None
    )
    releases: tuple[Release, ...] = key(
        "Earlier releases for the site's history, oldest first: each with a `name`, and a git "
        "`tag` or `ops`.",
        (),
    )
    python: PythonSettings = section(PythonSettings)
    stubs: StubsSettings = section(StubsSettings)
    docs: DocsSettings = section(DocsSettings)
    targets: Mapping[str, TargetSettings] = key(
        "Other languages, by name: each with `templates`, `layers`, `out` and `package`.",
        {},
    )
    lint: LintSettings = section(LintSettings)
    review: ReviewSettings = section(ReviewSettings)
    doctest: DoctestSettings = section(DoctestSettings)

    config_file: Path | None = None
    #: The location of each key in the config file.
    locations: Mapping[tuple[str | int, ...], Location] = field(default_factory=dict, compare=False)
    #: What `generate` makes when it has no subcommand, in addition to the targets: any of "stubs",
    #: "docs" and "ops_stub".
    products: tuple[str, ...] = ("stubs", "docs")

    @property
    def folder(self) -> Path:
        """Return the project's folder."""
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
        """Return the files and folders on which a site depends."""
        ops = (*self.ops, *self.op_sources) or self.libraries
        python = self.stubs.modules, self.python.source
        paths = self.config_file, *ops, *self.layers, self.kernels, self.templates, *python
        return [path for path in paths if path]

    def with_input_paths(self, move: Callable[[Path], Path]) -> "Settings":
        """Return a copy in which `move` has been applied to each input path."""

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
            op_sources=moved(self.op_sources),
            layers=moved(self.layers),
            libraries=moved(self.libraries),
            kernels=self.kernels and move(self.kernels),
            templates=self.templates and move(self.templates),
            stubs=replace(self.stubs, modules=self.stubs.modules and move(self.stubs.modules)),
            python=replace(self.python, source=self.python.source and move(self.python.source)),
            targets=targets,
        )

    def location_of(self, *keys: str | int) -> Location:
        """Return a key's location, or else that of the config file or the project's folder."""
        return self.locations.get(keys) or Location(Source(str(self.config_file or self.folder)))


def find_config(
    start: Path = Path(), has_file: Callable[[Path], bool] = Path.is_file
) -> Path | None:
    """Return the nearest config file in the folder or its parents, if there is one."""
    for folder in (start.resolve(), *start.resolve().parents):
        if has_file(folder / CONFIG_NAME):
            return relative_path(folder / CONFIG_NAME)
    return None
