"""Places resolved ops in a package."""

from collections.abc import Iterable

from apidefgen.model import Field, Visibility
from apidefgen.resolve import ResolvedApi, ResolvedOp
from apidefgen.targets.python.functions import ApiOptions, PythonApi, PythonName, PythonOp
from apidefgen.targets.python.names import endpoint_path, hidden_path


def build_python_api(
    resolved: ResolvedApi, options: ApiOptions, previous: PythonApi | None = None
) -> PythonApi:
    """Names every op. One that is as it was in `previous` is taken from there."""
    known = previous.ops if previous and previous.options is options else {}
    ops = {}
    result_classes: set[str] = set()
    for name, op in resolved.ops.items():
        result_class = f"{name.replace('>', '').lstrip('_')}Result"
        while result_class in result_classes:  # As for `Acme>Foo` beside `AcmeFoo`.
            result_class += "_"
        result_classes.add(result_class)
        placed = known.get(name)
        if not (placed and placed.resolved is op and placed.result_class == result_class):
            placed = place_op(op, options, result_class)
        ops[name] = placed
    return PythonApi(options, ops, resolved.layers)


def place_op(op: ResolvedOp, options: ApiOptions, result_class: str) -> PythonOp:
    """The op with its Python names."""
    names = _all_names(op, options)
    live = _merge_spellings(name for name in names if not _has_expired(name, options))
    live_paths = {name.path for name in live}
    expired = _merge_spellings(name for name in names if name.path not in live_paths)
    return PythonOp(op, live, expired, result_class, options)


def _all_names(op: ResolvedOp, options: ApiOptions) -> list[PythonName]:
    if op.visibility is Visibility.SKIP:
        return []
    op_version = op.deprecation_version
    if op.visibility is Visibility.HIDDEN:
        place = op.final(Field.VISIBILITY).place
        return [PythonName(hidden_path(op.name), place, removed_in=_earliest(op_version))]
    return [
        PythonName(
            endpoint_path(endpoint.name, options.prefixes),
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
    """One name per path: `ScatterAdd` and `scatter_add` are one function, live if either is."""
    merged: dict[tuple[str, ...], PythonName] = {}
    for name in names:
        earlier = merged.get(name.path)
        if earlier is None or (earlier.is_deprecated and not name.is_deprecated):
            merged[name.path] = name
    return tuple(merged.values())
