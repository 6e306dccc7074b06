"""Typed Python packages, reference sites and API reviews from TensorFlow op definitions.

The names in `__all__` are the whole public API. Submodules may change in any release.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from apidefgen._api import (
        Api,
        ApiDefGenError,
        InputError,
        Model,
        ModelArg,
        ModelAttr,
        ModelDeprecation,
        ModelEndpoint,
        ModelOp,
        Op,
        RunError,
        Usage,
        load_api,
        load_config,
        model_usage,
    )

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


def __getattr__(name: str) -> object:
    # Import on first use, so that `apidefgen --help` does not load protobuf and Jinja.
    if name not in __all__:
        raise AttributeError(f"module 'apidefgen' has no attribute {name!r}")
    from apidefgen import _api

    return getattr(_api, name)
