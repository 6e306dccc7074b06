"""Checks single values for the config and the command line. Each returns None if valid."""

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
    """Reject a name that cannot be imported, or that hides TensorFlow or a standard module."""
    parts = name.split(".")
    if not all(map(_is_identifier, parts)):
        reason = "a package name is made of Python identifiers, such as my_ops or acme.ops"
    elif parts[0] == "tensorflow" or parts[0] in sys.stdlib_module_names:
        reason = f"that name would clash with the module {parts[0]}"
    else:
        return None
    return Rejection(f"{quoted(name)} cannot be the package", reason)


def namespace(name: str) -> Rejection | None:
    """Reject a namespace that is neither a dotted name nor empty."""
    if name and not (len(name) < 100 and _DOTTED_NAME.fullmatch(name)):
        reason = "a namespace is a dotted name such as io.audio, or empty to strip the prefix"
        return Rejection(f"{quoted(name)} is not a namespace", reason)
    return None


def parameter_name(name: str) -> Rejection | None:
    """Reject a name that is not a public Python identifier."""
    if _is_identifier(name) and not name.startswith("_"):
        return None
    return Rejection(f"{quoted(name)} cannot be a parameter's name")


def web_address(address: str) -> Rejection | None:
    """Reject an address that is neither empty nor an HTTP or HTTPS URL."""
    if not address or address.startswith(("https://", "http://")):
        return None
    return Rejection("this address must start with https:// or http://")


def adjustable_rule(rule: str) -> Rejection | None:
    """Reject a rule id that is unknown, or whose severity cannot be changed."""
    if rule not in RULES:
        return Rejection(f"unknown rule {quoted(rule)}", did_you_mean(rule, RULES))
    if not RULES[rule].adjustable:
        return Rejection(f"the severity of {rule} is fixed, and cannot be changed")
    return None
