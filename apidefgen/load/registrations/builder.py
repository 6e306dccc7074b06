"""Builds an OpDef from the strings of a registration, as TensorFlow's `OpDefBuilder` does."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics, did_you_mean, quoted
from apidefgen.load.inputs import Registration
from apidefgen.load.op_checks import (
    MAX_MEMBERS,
    TOO_MANY_MEMBERS,
    Problem,
    member_problems,
    op_problems,
    registration_problems,
)
from apidefgen.load.registrations.dtypes import RELEASES, Release, dtypes_by_name
from apidefgen.load.registrations.specs import SpecError, parse_arg, parse_attr
from apidefgen.load.registrations.strings import Text
from apidefgen.model import ArgDef, AttrDef, AttrKind, AttrType, Deprecation, Item, OpDef
from apidefgen.source import Location

_SPACE = " \t\n\v\f\r"
_DOCUMENTED_NAME = re.compile(r"([A-Za-z]\w*)\s*:\s*", re.ASCII)
_TYPE, _TYPE_LIST = AttrType(AttrKind.TYPE), AttrType(AttrKind.TYPE, is_list=True)


@dataclass
class OpBuilder:
    """What the calls of one registration have said about its op."""

    name: str
    location: Location
    attrs: list[Text] = field(default_factory=list)
    inputs: list[Text] = field(default_factory=list)
    outputs: list[Text] = field(default_factory=list)
    doc: Text | None = None
    deprecation: Deprecation | None = None
    #: The names of the OpDef's bool fields that are set, such as `is_commutative`.
    flags: set[str] = field(default_factory=set)
    has_shape_function: bool = False
    problems: list[Problem] = field(default_factory=list)

    def build(self, release: Release) -> Registration:
        """Return the registration. If TensorFlow would reject it, it has errors and no op."""
        name, location = self.name, self.location
        attr_list = [attr for spec in self.attrs if (attr := self._attr(spec, release))]
        op = None
        if len(self.attrs) + len(self.inputs) + len(self.outputs) > MAX_MEMBERS:
            self.problems = [Problem(location, TOO_MANY_MEMBERS)]
        elif len(attr_list) == len(self.attrs):  # Otherwise the args would seem to be wrong too.
            op = self._op({attr.name: attr for attr in attr_list})
        if op and not self.problems:
            self.problems += op_problems(op, [attr.name for attr in attr_list])
        if op and not self.problems:
            self.problems += (Problem(at.location, why) for at, why in registration_problems(op))
        if not op or self.problems:
            errors = Diagnostics()
            for where, message, suggestion in self.problems:
                errors.report(rules.INVALID_OP, where, message, op=name, suggestion=suggestion)
            return Registration(name, location, diagnostics=tuple(errors))
        return Registration(
            name,
            location,
            op,
            flags=frozenset(self.flags),
            dtypes_by_release=self._dtypes_by_release(),
        )

    def _op(self, attrs: dict[str, AttrDef]) -> OpDef | None:
        inputs = [arg for spec in self.inputs if (arg := self._arg(spec, attrs))]
        outputs = [arg for spec in self.outputs if (arg := self._arg(spec, attrs))]
        if len(inputs) + len(outputs) < len(self.inputs) + len(self.outputs):
            return None
        for arg in (*inputs, *outputs):
            length = attrs.get(arg.number_attr or arg.type_list_attr)
            if length and length.minimum is None:
                attrs[length.name] = replace(length, minimum=1)
            if arg.dtype == "DT_RESOURCE":
                self.flags.add("is_stateful")
        for attr in attrs.values():
            if attr.default:
                self.problems += member_problems(attr)
        summary, description, members = _split_doc(self.doc.printable if self.doc else "")
        described = self._described(members, [*(arg.name for arg in (*inputs, *outputs)), *attrs])
        if described:
            inputs = [replace(arg, description=described.get(arg.name, "")) for arg in inputs]
            outputs = [replace(arg, description=described.get(arg.name, "")) for arg in outputs]
            attrs = {n: replace(a, description=described.get(n, "")) for n, a in attrs.items()}
        return OpDef(
            name=self.name,
            inputs=tuple(inputs),
            outputs=tuple(outputs),
            attrs=attrs,
            summary=summary,
            description=description,
            deprecation=self.deprecation,
            is_stateful="is_stateful" in self.flags,
            location=self.location,
            has_shape_function=self.has_shape_function,
            doc_location=self.doc.location if self.doc else None,
        )

    def _attr(self, spec: Text, release: Release) -> AttrDef | None:
        try:
            return parse_attr(spec.value, release).at(spec.location)
        except SpecError as error:
            self._reject(spec, error)
            return None

    def _arg(self, spec: Text, attrs: dict[str, AttrDef]) -> ArgDef | None:
        try:
            return _arg_def(spec.value, spec.location, attrs)
        except SpecError as error:
            self._reject(spec, error)
            return None

    def _reject(self, spec: Text, error: SpecError) -> None:
        message = error.message.encode(errors="replace").decode()
        self.problems.append(Problem(spec.location_at(error.offset), message, error.suggestion))

    def _described(self, members: "list[_MemberDoc]", names: list[str]) -> dict[str, str]:
        """Return the descriptions of the args and attrs, and report those of unknown names."""
        known = set(names)
        unknown = next((member for member in members if member.name not in known), None)
        if unknown and self.doc:
            message = f"the doc describes {quoted(unknown.name)}, which is no input, output or attr"
            suggestion = did_you_mean(unknown.name, names)
            if not suggestion.endswith("?"):
                suggestion = "indent the line if it is part of the text above it"
            self._reject(self.doc, SpecError(unknown.offset, message, suggestion))
        return {member.name: member.description for member in members}

    def _dtypes_by_release(self) -> dict[str, set[frozenset[Item]]]:
        by_attr = {}
        for spec in self.attrs:
            if "num" in spec.value:  # Only `numbertype` and `numerictype` have changed.
                versions = [parse_attr(spec.value, release) for release in RELEASES]
                by_attr[versions[0].name] = {frozenset(attr.allowed) for attr in versions}
        return by_attr


def _arg_def(spec: str, location: Location, attrs: dict[str, AttrDef]) -> ArgDef:
    name, is_ref, number_attr, type_name, offset = parse_arg(spec)
    if dtype := dtypes_by_name().get(type_name):
        return ArgDef(name, "", dtype, "", number_attr, "", is_ref, location)
    if type_name not in attrs:
        suggestion = did_you_mean(type_name, [*attrs, *dtypes_by_name()])
        raise SpecError(offset, f"{quoted(type_name)} is neither a dtype nor an attr", suggestion)
    if attrs[type_name].type == _TYPE:
        return ArgDef(name, "", None, type_name, number_attr, "", is_ref, location)
    if attrs[type_name].type == _TYPE_LIST:
        return ArgDef(name, "", None, "", number_attr, type_name, is_ref, location)
    raise SpecError(offset, f"attr {quoted(type_name)} must be of type type or list(type) here")


class _MemberDoc(NamedTuple):
    name: str
    description: str
    #: Where its first line starts in the doc.
    offset: int


def _split_doc(doc: str) -> tuple[str, str, list[_MemberDoc]]:
    """Divide a doc into its summary, its description, and the parts that start with `name:`."""
    lines = _lines(doc)
    summary = next((line for line, _ in lines if line), "")
    description: list[str] = []
    parts: list[tuple[str, list[str], int]] = []
    for line, offset in lines:
        if start := _DOCUMENTED_NAME.match(line):
            parts.append((start[1], [line[start.end() :]], offset))
        else:
            (parts[-1][1] if parts else description).append(line)
    members = [_MemberDoc(name, _dedented(*text), offset) for name, text, offset in parts]
    return summary, "\n".join(description).strip("\n"), members


def _lines(text: str) -> Iterator[tuple[str, int]]:
    """Yield each line without its trailing space, and its offset."""
    offset = 0
    for line in text.split("\n"):
        yield line.rstrip(_SPACE), offset
        offset += len(line) + 1


def _dedented(first: str, *rest: str) -> str:
    """Join lines, without the indent that all but the first one share."""
    indent = min((len(line) - len(line.lstrip(" ")) for line in rest if line), default=0)
    return "\n".join([first, *(line[indent:] for line in rest)]).rstrip("\n")
