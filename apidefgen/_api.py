"""The public Python API: a small, stable wrapper around the internal modules."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from apidefgen.config.checks import package_name
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import InputError, in_file_order
from apidefgen.errors import ApiDefGenError, RunError
from apidefgen.generate.package import package_files
from apidefgen.project.loading import load_project, read_settings
from apidefgen.resolve.export import serialize
from apidefgen.targets.docs import whole_docs
from apidefgen.targets.neutral import (
    Model,
    ModelArg,
    ModelAttr,
    ModelDeprecation,
    ModelEndpoint,
    ModelOp,
    build_model,
)
from apidefgen.usage.results import Usage

__all__ = [
    "Api",
    "ApiDefGenError",
    "InputError",
    "Model",
    "ModelArg",
    "ModelAttr",
    "ModelDeprecation",
    "ModelEndpoint",
    "ModelOp",
    "Op",
    "RunError",
    "Usage",
    "load_api",
    "load_config",
    "model_usage",
]

_Path = str | os.PathLike[str]


@dataclass(frozen=True)
class Op:
    """One op, with all layers applied."""

    #: The graph name, such as `MatMul`.
    name: str
    #: `VISIBLE`, `HIDDEN` or `SKIP`.
    visibility: str
    #: Dotted names within the package, the canonical one first.
    python_names: tuple[str, ...]
    #: The names of the parameters, in order, without the final `name`.
    parameters: tuple[str, ...]
    #: The Python signature, such as `(x: TensorLike, name: str | None = None) -> Tensor`.
    signature: str
    summary: str
    description: str


class Api:
    """A project's ops with their layers applied. Create it with `load_api` or `load_config`."""

    def __init__(self, settings: Settings) -> None:
        self._project = load_project(replace(settings, targets={}))
        self._project.python.input_diagnostics.raise_errors()

    @property
    def op_names(self) -> tuple[str, ...]:
        """Return the sorted graph names of all ops, including skipped ones."""
        return tuple(self._project.python.selected_ops)

    @property
    def warnings(self) -> tuple[str, ...]:
        """Return the input warnings, each as `path:line:column: warning: message [rule]`."""
        return tuple(map(str, in_file_order(self._project.python.input_diagnostics)))

    def op(self, name: str) -> Op:
        """Return the op with this graph name or Python name. Raise RunError if there is none."""
        python = self._project.python
        symbol = python.generated.find_op(name)
        return Op(
            symbol.op.name,
            symbol.op.visibility.value,
            tuple(map(str, symbol.names)),
            tuple(each.name for each in symbol.parameters if not each.is_node_name),
            python.spelling.declare("", symbol, width=2**31),
            *whole_docs(symbol.op),
        )

    def resolve(self, format: Literal["pbtxt", "json", "binary"] = "pbtxt") -> bytes:
        """Return the merged `ApiDefs` message, as `apidefgen resolve` prints it."""
        return serialize((self._project.python.selected_ops.values()), format)

    def model(self) -> Model:
        """Return the neutral model, as `apidefgen resolve --format model` prints it."""
        return build_model(self._project.python.selected_ops.values())

    def render_stubs(self) -> dict[str, bytes]:
        """Return the package's files by relative path. Raise InputError if Python names collide."""
        self._project.diagnostics.raise_errors()
        return package_files(self._project)


def load_api(
    ops: _Path | Iterable[_Path],
    layers: _Path | Iterable[_Path] = (),
    *,
    package: str = "tfops",
    api_version: int | None = None,
) -> Api:
    """Load OpLists and apply the layers in order.

    Raise InputError if the files have errors, and RunError if one is missing or `package` is not a
    valid name.
    """
    if rejection := package_name(package):
        raise RunError(*rejection)
    return Api(
        Settings(ops=_paths(ops), layers=_paths(layers), package=package, api_version=api_version)
    )


def load_config(path: _Path) -> Api:
    """Load the project that an `apidefgen.yaml` describes.

    Raise InputError if the files have errors, and RunError if one is missing.
    """
    return Api(read_settings(Path(path)))


def model_usage(
    models: _Path | Iterable[_Path],
    api: Api | None = None,
    *,
    read_as: str | None = None,
    shapes: bool = False,
    strict: bool = False,
    graph_version: int | None = None,
    runtime: str | None = None,
    device: Literal["cpu", "gpu"] = "cpu",
    tags: str = "serve",
    loader: Literal["python", "cpp"] | None = None,
) -> Usage:
    """List the ops of the models in some files or folders, and check that they load and run.

    They are checked against the release `runtime`, such as "2.8", and the ops of `api`. A file that
    cannot be read is a finding. Raise RunError for a missing path, or an unknown release or device.

    A SavedModel must work with both of TensorFlow's loaders, unless `loader` names one.
    """
    from apidefgen.usage.context import build_context
    from apidefgen.usage.graphs.formats import Format
    from apidefgen.usage.options import UsageOptions, chosen_loaders, split_tags
    from apidefgen.usage.report import build_report

    if device not in ("cpu", "gpu"):
        raise RunError(f"unknown device {device!r}", "choose 'cpu' or 'gpu'")
    project = api._project if api else None
    if runtime is None and project:
        runtime = project.settings.runtime or None
    format = None if read_as is None else Format.named(read_as)
    options = UsageOptions(
        format,
        shapes,
        strict,
        runtime,
        graph_version,
        device.upper(),
        split_tags(tags),
        chosen_loaders(loader),
    )
    return build_report(_paths(models), build_context(project, options), options).as_plain_data()


def _paths(given: _Path | Iterable[_Path]) -> tuple[Path, ...]:
    return (Path(given),) if isinstance(given, str | os.PathLike) else tuple(map(Path, given))
