"""Parses the device that a node is pinned to, such as `/job:worker/device:GPU:0`."""

import re
from functools import lru_cache
from typing import NamedTuple

_PART = re.compile(
    r"job:(?P<job>[^:]*)|(?:replica|task):\d+"
    r"|(?:device:(?P<type>[^:]*)(?=:)|(?P<short_type>(?i:cpu|gpu|tpu|epu|custom)))"
    r"(?::(?P<index>\d{1,18}|\*))?|"
)


class Device(NamedTuple):
    """The parts of a device's name. Each is empty if the name leaves it open."""

    job: str
    #: In upper case, such as `GPU`.
    type: str
    number: str


@lru_cache(maxsize=256)
def parse_device(name: str) -> Device | None:
    """Return the parts of a device's name, or None if TensorFlow's importer rejects the name."""
    matches = [found for part in name.split("/") if (found := _PART.fullmatch(part))]
    types = [found for found in matches if found["type"] or found["short_type"]]
    if len(matches) <= name.count("/") or len(types) > 1:
        return None
    parts = {key: text for it in matches for key, text in it.groupdict().items() if text}
    device_type = parts.get("type") or parts.get("short_type", "")
    return Device(parts.get("job", ""), device_type.upper(), parts.get("index", "").strip("*"))
