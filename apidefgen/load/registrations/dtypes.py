"""The names that registrations have for dtypes, and for sets of dtypes."""

import re
from collections.abc import Mapping
from functools import cache

from apidefgen.model import DType
from apidefgen.syntax.fields import fields_of

_ALIASES = {"float32": "float", "float64": "double", "float16": "half"}
_REAL = "float double int32 uint8 int16 int8 int64 bfloat16 uint16 half uint32 uint64"
_QUANTIZED = "qint8 quint8 qint32 qint16 quint16"
#: `numbertype` from each release on, oldest first. The other sets are the same in all releases.
_NUMBERS = {
    (0, 0): f"{_REAL} complex64 complex128 qint8 quint8 qint32",
    (2, 12): f"{_REAL} complex64 complex128 {_QUANTIZED}",
}

Release = tuple[int, int]
#: The releases in which the named sets changed.
RELEASES = tuple(_NUMBERS)


@cache
def dtypes_by_name() -> Mapping[str, DType]:
    """Return the dtypes by their names in C++, such as `float` and `int32_ref`."""
    enum = fields_of("AttrValue")["type"].enum
    names = {name.removeprefix("DT_").lower(): DType(name) for name in enum if name != "DT_INVALID"}
    for alias, name in _ALIASES.items():
        names |= {alias: names[name], f"{alias}_ref": names[f"{name}_ref"]}
    return names


def release_of(runtime: str) -> Release:
    """Return the entry of `RELEASES` for a version such as `2.8`. By default, the newest."""
    version = re.match(r"v?(\d{1,9})\.(\d{1,9})", runtime)
    if not version:
        return RELEASES[-1]
    return max(each for each in RELEASES if each <= (int(version[1]), int(version[2])))


@cache
def named_sets(release: Release) -> Mapping[str, tuple[DType, ...]]:
    """Return sets such as `numbertype`, each in the order of the enum, as TensorFlow lists them."""
    enum = fields_of("AttrValue")["type"].enum
    sets = {
        "numbertype": _NUMBERS[release],
        "numerictype": _NUMBERS[release],
        "realnumbertype": _REAL,
        "realnumerictype": _REAL,
        "quantizedtype": _QUANTIZED,
    }
    return {
        name: tuple(
            sorted((dtypes_by_name()[each] for each in names.split()), key=enum.__getitem__)
        )
        for name, names in sets.items()
    }
