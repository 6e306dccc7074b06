"""Reads and writes a plan as JSON.

A plan comes from someone else, and its text is written into users' code. So reading rejects every
field that is unknown, has the wrong type, or is not the name or constant that it should be.
"""

import dataclasses
import json
import typing
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal

from apidefgen.changes.plan.model import Kind, Parameter, Plan, Signatures, is_within
from apidefgen.config.keys import keys_of, unwrap
from apidefgen.diagnostics import Diagnostics, quoted
from apidefgen.errors import RunError
from apidefgen.load.files import DISK
from apidefgen.output import replace_files
from apidefgen.syntax.text_files import decode

FORMAT = 2
#: Format 2 only added these fields.
_FIELDS_OF_FORMAT_2 = {
    "default_name",
    "read_only",
    "other_change",
    "subclass_change",
    "other_classes",
    "namesakes",
    "incidental",
    "lost_bases",
    "lost_by_star",
    "detached_modules",
    "computed_names",
}

_TYPE_NAMES = {str: "a string", bool: "true or false", list: "a list", dict: "an object"}


def write_plan(plan: Plan, path: Path) -> None:
    """Write a plan's file, without the fields that have their default.

    Raise RunError if that would replace a file that is not a plan.
    """
    if path.is_file() and path.stat().st_size and not _is_plan(path):
        raise RunError(f"{path} exists, and is not a migration plan", "choose another file name")
    text = json.dumps({"format": _oldest_format(plan), **_fields(plan)}, indent=1, default=_fields)
    replace_files({path.resolve(): f"{text}\n".encode()})


def _oldest_format(record: object) -> int:
    """Return the oldest format that holds a record, so that the most versions can read it."""
    if isinstance(record, tuple):
        return max(map(_oldest_format, record), default=1)
    if not dataclasses.is_dataclass(record):
        return 1
    fields = _fields(record)
    return 2 if _FIELDS_OF_FORMAT_2 & fields.keys() else _oldest_format(tuple(fields.values()))


def _is_plan(path: Path) -> bool:
    try:
        content = _read_json(path)
    except RunError:
        return False
    return isinstance(content, dict) and {"format", "new_package"} <= content.keys()


def _fields(record: Any) -> dict[str, Any]:
    values = {key: getattr(record, key.name) for key in keys_of(type(record))}
    return {key.name: value for key, value in values.items() if value != key.default}


def read_plan(path: Path) -> Plan:
    """Read and validate a plan's file. Raise RunError if it is not a valid plan."""
    content = _read_json(path)
    version = content.pop("format", None) if isinstance(content, dict) else None
    if type(version) is not int:
        raise RunError(f"{path} is not a migration plan", "'migrate --save-plan' writes one")
    if not 1 <= version <= FORMAT:
        message = f"{path} has format {version}, and this apidefgen reads formats up to {FORMAT}"
        raise RunError(message, "upgrade apidefgen")
    try:
        plan: Plan = _read_value(content, Plan, "plan")
        _check_plan(plan)
    except ValueError as error:
        raise RunError(f"{path} is not a valid plan: {error}") from None
    return plan


def _read_json(path: Path) -> Any:
    [content] = DISK.read([str(path)])
    if content is None:
        raise RunError(f"no such file: {path}")
    problems = Diagnostics()
    source = decode(str(path), content, problems)
    if source is None:
        raise RunError(f"{problems[0].location}: {problems[0].message}", problems[0].suggestion)
    try:
        return json.loads(source.text or "", object_pairs_hook=_unique_fields)
    except (ValueError, RecursionError) as error:
        raise RunError(f"{path} is not valid JSON: {error}") from None


def _unique_fields(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    _require_unique((name for name, _ in fields), "an object")
    return dict(fields)


def _read_value(value: Any, annotation: Any, path: str) -> Any:
    """Convert a JSON value to a type. Raise ValueError, which names `path`, if it does not fit."""
    if value is None and type(None) in typing.get_args(annotation):
        return None
    wanted, checks = unwrap(annotation)
    if dataclasses.is_dataclass(wanted):
        return _read_record(value, wanted, path)
    if typing.get_origin(wanted) is tuple:
        _require_type(value, list, path)
        item_type = typing.get_args(wanted)[0]
        return tuple(_read_value(item, item_type, f"{path}[{i}]") for i, item in enumerate(value))
    if typing.get_origin(wanted) is Literal:
        if value not in typing.get_args(wanted):
            raise ValueError(f"{path} must be one of {', '.join(typing.get_args(wanted))}")
        return value
    _require_type(value, wanted, path)
    for check in checks:
        if rejection := check(value):
            raise ValueError(f"{path}: {rejection.message}")
    if isinstance(value, str):
        return value.encode(errors="replace").decode()  # JSON allows half of a surrogate pair.
    return value


def _read_record(value: Any, record: Any, path: str) -> Any:
    _require_type(value, dict, path)
    keys = {key.name: key for key in keys_of(record)}
    if unknown := value.keys() - keys.keys():
        raise ValueError(f"{path} has the unknown field {min(unknown)[:80]!a}")
    for key in keys.values():
        if key.is_required and key.name not in value:
            raise ValueError(f"{path} lacks the field {quoted(key.name)}")
    fields = {name: _read_value(value[name], keys[name].type, f"{path}.{name}") for name in value}
    return record(**fields)


def _require_type(value: Any, wanted: type, path: str) -> None:
    if type(value) is not wanted:
        raise ValueError(f"{path} must be {_TYPE_NAMES[wanted]}")


def _require_unique(names: Iterable[str], owner: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"{owner} has {name[:80]!a} twice")


def _check_plan(plan: Plan) -> None:
    """Raise ValueError if the fields of a plan contradict each other."""
    old_names = [*plan.removed_modules, *(function.name for function in plan.functions)]
    _require_unique(old_names, "it")
    for name in (*old_names, *plan.other_classes, *plan.namesakes):
        _require_inside(name, plan.package)
    for name in (*plan.separate_modules, *plan.detached_modules):
        _require_inside(name, plan.new_package)
    for computed in plan.computed_names:
        if computed.module != plan.package:
            _require_inside(computed.module, plan.package)
    for function in plan.functions:
        if function.new_name:
            _require_inside(function.new_name, plan.new_package)
        if function.signatures:
            _check_signatures(function.signatures, function.name)
        for method in function.methods:
            if method.signatures:
                _check_signatures(method.signatures, f"{function.name}.{method.name}")


def _require_inside(name: str, package: str) -> None:
    if name == package or not is_within(name, package):
        raise ValueError(f"{name} is not inside the package {package}")


def _check_signatures(signatures: Signatures, owner: str) -> None:
    _check_parameters(signatures.old_parameters, owner)
    _check_parameters(signatures.new_parameters, owner)
    new_parameters = [parameter.name for parameter in signatures.new_parameters]
    for old_members, new_names in (
        (signatures.old_parameters, new_parameters),
        (signatures.old_outputs, signatures.new_outputs),
    ):
        successors = [old.new_name for old in old_members if old.new_name]
        _require_unique(successors, owner)
        if unknown := set(successors).difference(new_names):
            raise ValueError(f"{owner} has no new parameter or output {quoted(min(unknown))}")


def _check_parameters(parameters: Sequence[Parameter], owner: str) -> None:
    _require_unique((name for each in parameters for name in (each.name, *each.aliases)), owner)
    kinds = [parameter.kind for parameter in parameters]
    if kinds != sorted(kinds, key=typing.get_args(Kind).index):
        raise ValueError(f"the parameters of {owner} are not in an order that Python allows")
