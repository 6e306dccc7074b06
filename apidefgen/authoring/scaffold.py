"""Builds the files with which `init` starts a project in the working folder."""

import json
import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from apidefgen.config.settings import CONFIG_NAME, Settings
from apidefgen.errors import RunError
from apidefgen.templating import Templates

EXTRACTED_OPS = Path("api_defs/ops.pbtxt")

# Git keeps no empty folder, so each layer starts with a file that says what it is for.
_NEW_LAYERS = {
    Path("api_defs/base_api"): "# This layer is common to all languages: docs belong here.\n",
    Path("api_defs/python_api"): "# This layer is for Python: names, defaults and visibility.\n",
}
_PLAIN_YAML = re.compile(
    r"(?!(?:y|n|yes|no|on|off|true|false|null)$)(?:[a-z_/]|\.\./)[\w./-]*", re.ASCII | re.IGNORECASE
)


def with_checkout(settings: Settings, checkout: Path) -> Settings:
    """Return the settings plus the OpList, C++ and Python layers of a TensorFlow checkout.

    `checkout` can also be the `tensorflow` folder inside one.
    """
    for core in (checkout / "tensorflow/core", checkout / "core"):
        if (core / "ops/ops.pbtxt").is_file():
            layers = core / "api_def/base_api", core / "api_def/python_api", *settings.layers
            ops = core / "ops/ops.pbtxt", *settings.ops
            op_sources = core / "ops", *settings.op_sources
            return replace(settings, ops=ops, op_sources=op_sources, layers=layers)
    raise RunError(
        f"{checkout} is not a TensorFlow checkout: it lacks tensorflow/core/ops/ops.pbtxt"
    )


def check_is_free(paths: Iterable[Path]) -> None:
    """Raise RunError if any of the paths exists."""
    for path in paths:
        if os.path.lexists(path):
            raise RunError(f"{path} already exists", "init never overwrites: use another folder")


def project_files(settings: Settings, op_names: Iterable[str]) -> dict[Path, bytes]:
    """Return a new project's files by path: the config, and perhaps two layers.

    Ops from C++ have their docs there, so such a project starts without layers.
    """
    files = {}
    if not (settings.layers or settings.op_sources):
        settings = replace(settings, layers=tuple(_NEW_LAYERS))
        files = {
            layer / "about.pbtxt": about.encode()
            for layer, about in _NEW_LAYERS.items()
            if not any(layer.glob("*.pbtxt"))
        }
    config = Templates(None, {"yaml": _yaml}).render(
        "init/config.yaml.jinja",
        settings=settings,
        is_extracted=settings.ops == (EXTRACTED_OPS,) and settings.libraries,
        prefixes=sorted({name.partition(">")[0] for name in op_names if ">" in name}),
    )
    return {Path(CONFIG_NAME): config.encode(), **files}


def _yaml(value: Path | str) -> str:
    """Return a value as YAML text, in quotes if YAML could read it as anything but a string."""
    text = value.as_posix() if isinstance(value, Path) else value
    if any("\ud800" <= character <= "\udfff" for character in text):
        raise RunError(f"the name {text} is not UTF-8, so the config cannot hold it", "rename it")
    return text if _PLAIN_YAML.fullmatch(text) else json.dumps(text, ensure_ascii=False)
