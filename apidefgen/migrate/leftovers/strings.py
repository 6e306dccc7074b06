"""Checks the strings that name something that changed, as `mock.patch` and `getattr` take."""

import re
from collections.abc import Iterable, Iterator

import libcst as cst

from apidefgen.migrate import rules
from apidefgen.migrate.caller import Caller
from apidefgen.migrate.leftovers.finding import Leftover
from apidefgen.migrate.origins import Kind
from apidefgen.migrate.rules import CannotRewriteError
from apidefgen.migrate.tree import last_word

#: Functions that take the name of an attribute. `object` is `mock.patch.object`.
REFLECTING = {"attrgetter", "delattr", "getattr", "hasattr", "methodcaller", "object", "setattr"}
#: Functions that take the dotted name of a module, or of a name in one.
_IMPORTING = {"__import__", "import_module", "importorskip", "LazyLoader", "patch", "setattr"}
_EVALUATING = {"eval", "exec", "timeit"}
_FORMATTED = re.compile(r"\{\w*\.([\w.]+)")
_USED_NAME = re.compile(r"(?<=\.)\w+|\w+(?=\()")


def check_string(caller: Caller, string: cst.SimpleString) -> Iterator[Leftover]:
    for name in _changed_names(caller, string):
        error = CannotRewriteError(rules.INDIRECT_USE, "it changed, and is named in a string here")
        yield Leftover(error, name, string)


def _changed_names(caller: Caller, string: cst.SimpleString) -> Iterable[str]:
    text, plan, breaks = string.raw_value, caller.plan, caller.breaks
    call = caller.code.receiver_of(string)
    callee = last_word(call.func) if call else ""
    if call and callee in _EVALUATING and caller.origins.of(call.func).kind is Kind.FOREIGN:
        return (name for word in _USED_NAME.findall(text) for name in breaks.named(word))
    if (
        isinstance(user := caller.code.parent(string), cst.Attribute)
        and last_word(user) == "format"
    ):
        words = (word for path in _FORMATTED.findall(text) for word in path.split("."))
        return (name for word in words for name in breaks.named(word, with_functions=False))
    if plan.covers(text := text.replace(":", ".")):  # An entry point is written `module:name`.
        function = plan.function_at(text)
        if function and caller.code.is_quoted_type(string):
            return [] if function.name_still_works else [text]
        if call and caller.origins.of(call).name == plan.new_name_of(text) == text:
            holder = caller.code.parent(call)
            if isinstance(holder, cst.Attribute | cst.Assign):
                return []  # It is a module, whose uses are checked like those of an import.
        is_changed = plan.package != plan.new_package or text in breaks.broken
        return [text] if is_changed and (function or callee in _IMPORTING) else []
    if call and callee in REFLECTING:
        first = call.args[0].value
        owner = caller.origins.of(first)
        if first is string or (owner.kind >= Kind.RESULT and owner.name != plan.package):
            return breaks.named(text, with_functions=owner.kind is Kind.PACKAGE and not owner.name)
    return []
