"""Places resolved ops in a package."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

from apidefgen.diagnostics import did_you_mean, quoted
from apidefgen.errors import RunError
from apidefgen.model import Layer, Visibility
from apidefgen.resolve import ResolvedOp
from apidefgen.targets.python.functions import PythonApi, PythonName, PythonOp
from apidefgen.targets.python.names import endpoint_path, hidden_path


@dataclass(frozen=True)
class ApiOptions:
    package: str = "tfops"
    api_version: int | None = None
    prefixes: Mapping[str, str] = field(default_factory=dict)


def build_python_api(
    ops: Iterable[ResolvedOp], layers: tuple[Layer, ...], options: ApiOptions
) -> PythonApi:
    placed = {}
    result_classes: set[str] = set()
    for op in ops:
        result_class = f"{op.name.replace('>', '').lstrip('_')}Result"
        while result_class in result_classes:  # As for `Acme>Foo` beside `AcmeFoo`.
            result_class += "_"
        result_classes.add(result_class)
        names = _all_names(op, options.prefixes)
        live = _merge_spellings(name for name in names if not _has_expired(name, options))
        live_paths = {name.path for name in live}
        expired = _merge_spellings(name for name in names if name.path not in live_paths)
        placed[op.name] = PythonOp(op, live, expired, result_class)
    return PythonApi(options.package, placed, layers)


def _all_names(op: ResolvedOp, prefixes: Mapping[str, str]) -> list[PythonName]:
    if op.visibility is Visibility.SKIP:
        return []
    op_version = op.deprecation_version
    if op.visibility is Visibility.HIDDEN:
        place = op.final("visibility").place
        return [PythonName(hidden_path(op.name), place, removed_in=_earliest(op_version))]
    return [
        PythonName(
            endpoint_path(endpoint.name, prefixes),
            endpoint.place,
            endpoint.is_deprecated,
            _earliest(op_version, endpoint.deprecation_version),
        )
        for endpoint in op.endpoints
    ]


def _earliest(*versions: int) -> int:
    return min((version for version in versions if version > 0), default=0)


def _has_expired(name: PythonName, options: ApiOptions) -> bool:
    return 0 < name.removed_in <= (options.api_version or 0)


def _merge_spellings(names: Iterable[PythonName]) -> tuple[PythonName, ...]:
    """`ScatterAdd` and `scatter_add` on one op are one function, which is live if either is."""
    merged: dict[tuple[str, ...], PythonName] = {}
    for name in names:
        if name.path not in merged or merged[name.path].is_deprecated > name.is_deprecated:
            merged[name.path] = name
    return tuple(merged.values())


def select(
    api: PythonApi, only: Sequence[str], exclude: Sequence[str], *, must_match: bool
) -> PythonApi:
    """The ops whose graph name or Python name matches the globs."""
    if not (only or exclude):
        return api

    def matches(op: PythonOp, glob: str) -> bool:
        return any(fnmatchcase(name, glob) for name in (op.name, *map(str, op.names)))

    for glob in only:
        if must_match and not any(matches(op, glob) for op in api.ops.values()):
            suggestion = did_you_mean(glob, [*api.ops, *api.by_python_name])
            raise RunError(f"no op matches {quoted(glob)}", suggestion)
    selected = {
        name: op
        for name, op in api.ops.items()
        if (not only or any(matches(op, glob) for glob in only))
        and not any(matches(op, glob) for glob in exclude)
    }
    return replace(api, ops=selected)
