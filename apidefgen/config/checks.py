"""Checks of single values, which the config and the command line share."""

import keyword
import re
import sys

from apidefgen.config.keys import Rejection
from apidefgen.diagnostics import did_you_mean, quoted
from apidefgen.rules import RULES

_DOTTED_NAME = re.compile(r"[A-Za-z]\w*(?:\.[A-Za-z]\w*)*", re.ASCII)


def _is_identifier(name: str) -> bool:
    return name.isascii() and name.isidentifier() and not keyword.iskeyword(name)


def package_name(name: str) -> Rejection | None:
    parts = name.split(".")
    if not all(map(_is_identifier, parts)):
        reason = "a package name is made of Python identifiers, such as my_ops or acme.ops"
    elif parts[0] == "tensorflow" or parts[0] in sys.stdlib_module_names:
        reason = f"that name would clash with the module {parts[0]}"
    else:
        return None
    return Rejection(f"{quoted(name)} cannot be the package", reason)


def namespace(name: str) -> Rejection | None:
    if name and not (len(name) < 100 and _DOTTED_NAME.fullmatch(name)):
        reason = "a namespace is a dotted name such as io.audio, or empty to strip the prefix"
        return Rejection(f"{quoted(name)} is not a namespace", reason)
    return None


def parameter_name(name: str) -> Rejection | None:
    if _is_identifier(name) and not name.startswith("_"):
        return None
    return Rejection(f"{quoted(name)} cannot be a parameter's name")


def web_address(address: str) -> Rejection | None:
    if not address or address.startswith(("https://", "http://")):
        return None
    return Rejection("this address must start with https:// or http://")


def adjustable_rule(rule: str) -> Rejection | None:
    if rule not in RULES:
        return Rejection(f"unknown rule {quoted(rule)}", did_you_mean(rule, RULES))
    if not RULES[rule].adjustable:
        return Rejection(f"{rule} stops a file being read, so it is fixed")
    return None
