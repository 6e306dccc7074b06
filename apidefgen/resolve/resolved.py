"""An op with all its overrides applied."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, cast

from apidefgen.diagnostics import Diagnostic
from apidefgen.model import (
    ApiDef,
    ArgDef,
    Assignment,
    AttrDef,
    AttrValue,
    Endpoint,
    Field,
    FieldKey,
    FieldValue,
    Group,
    Member,
    OpDef,
    Visibility,
)

if TYPE_CHECKING:
    from apidefgen.model.kernels import KernelList, OpKernels

_NAME_IN_BACKTICKS = re.compile(r"`([\w>]+)`")
_MEMBER_ONLY_FIELDS = (Field.RENAME_TO, Field.DEFAULT_VALUE)


@dataclass(frozen=True, eq=False)
class ResolvedOp:
    """An OpDef and the valid assignments of its ApiDefs, from which its final values are derived.

    `resolve` makes one for each op and each list of layers, and targets turn it into a `Symbol`.
    It keeps the assignments that were overridden too, so that `explain`, the site and review can
    say which layer set what. It knows no language.

    For example, if a layer renames the input `limit` of `Range`, `name_of(member)` is `stop`, and
    `final(Field.RENAME_TO, member)` has that layer and line.
    """

    op_def: OpDef
    #: The inputs, then the outputs, then the attrs.
    members: dict[Member, ArgDef | AttrDef]
    api_defs: tuple[ApiDef, ...]
    #: In the order in which they apply.
    assignments: tuple[Assignment, ...]
    #: The errors in its ApiDefs.
    diagnostics: tuple[Diagnostic, ...]
    kernel_list: "KernelList | None" = None

    @property
    def name(self) -> str:
        return self.op_def.name

    @cached_property
    def kernels(self) -> "OpKernels | None":
        """Return the op's kernels, or None if there is no kernel list or it lacks this op."""
        return self.kernel_list.of(self.op_def) if self.kernel_list else None

    # Where each value comes from

    @cached_property
    def _last(self) -> dict[tuple[Field, Member | None], Assignment]:
        """Return the last assignment to each field that a layer sets."""
        return {assignment.key: assignment for assignment in self.assignments}

    def inherited(self, key: FieldKey) -> Assignment:
        """Return the value that a field has from the OpDef, before any layer applies."""
        location = self.members[key.member].location if key.member else self.op_def.location
        if self.op_def.doc_location and key.field.is_docs:
            location = self.op_def.doc_location
        return Assignment(key, self._inherited_value(*key), location, None)

    def _inherited_value(self, field: Field, member: Member | None) -> FieldValue:
        op = self.op_def
        match field:
            case Field.DESCRIPTION:
                return self.members[member].description if member else op.description
            case Field.SUMMARY:
                return op.summary
            case Field.DEPRECATION_VERSION:
                return 0
            case Field.VISIBILITY:
                return Visibility.VISIBLE
            case Field.ENDPOINT:
                return (Endpoint(op.name, False, 0, op.location),)
            case Field.ARG_ORDER:
                return tuple(arg.name for arg in op.inputs)
            case Field.RENAME_TO if member:
                return member.name
            case Field.DEFAULT_VALUE if member:
                return op.attrs[member.name].default
        return ""

    def final(self, field: Field, member: Member | None = None) -> Assignment:
        """Return the assignment that gives a field its final value: a layer's, or the OpDef's."""
        return self._last.get((field, member)) or self.inherited(FieldKey(field, member))

    def history(self, key: FieldKey) -> list[Assignment]:
        """Return every assignment to a field, from the OpDef's to the last layer's."""
        return [self.inherited(key), *self._by_key.get(key, ())]

    @cached_property
    def _by_key(self) -> dict[FieldKey, list[Assignment]]:
        grouped: dict[FieldKey, list[Assignment]] = {}
        for assignment in self.assignments:
            grouped.setdefault(assignment.key, []).append(assignment)
        return grouped

    def field_keys(self) -> Iterator[FieldKey]:
        """Yield every field that an ApiDef could set for this op and its members."""
        yield from (FieldKey(field) for field in Field if field not in _MEMBER_ONLY_FIELDS)
        for member in self.members:
            yield FieldKey(Field.RENAME_TO, member)
            if member.group is Group.ATTR:
                yield FieldKey(Field.DEFAULT_VALUE, member)
            yield FieldKey(Field.DESCRIPTION, member)

    def overridden_by(self, assignment: Assignment) -> Assignment | None:
        """Return the later assignment that replaces this one, or None if it still applies."""
        if assignment.key.field.is_additive:
            return None if assignment in self.description_parts else self.final(Field.DESCRIPTION)
        last = self.final(*assignment.key)
        return None if last == assignment else last

    # The final values

    @cached_property
    def visibility(self) -> Visibility:
        return cast(Visibility, self.final(Field.VISIBILITY).value)

    @cached_property
    def endpoints(self) -> tuple[Endpoint, ...]:
        return cast(tuple[Endpoint, ...], self.final(Field.ENDPOINT).value)

    @property
    def arg_order(self) -> tuple[str, ...]:
        if order := self._last.get((Field.ARG_ORDER, None)):
            return cast(tuple[str, ...], order.value)
        return tuple([arg.name for arg in self.op_def.inputs])

    @cached_property
    def parameters(self) -> list[tuple[Member, ArgDef | AttrDef, AttrValue | None]]:
        """Return the inputs, the required attrs and the optional ones, each with its default.

        An attr that the inputs determine is not a parameter.
        """
        members = [Member(Group.INPUT, name) for name in self.arg_order]
        found: list[tuple[Member, ArgDef | AttrDef, AttrValue | None]]
        found = [(member, self.members[member], None) for member in members]
        inferred = self.op_def.inferred_attrs
        for name, attr in self.op_def.attrs.items():
            if name not in inferred:
                found.append((Member(Group.ATTR, name), attr, self.default_of(attr)))
        return sorted(found, key=lambda parameter: parameter[2] is not None)

    @property
    def deprecation_message(self) -> str:
        message = self._last.get((Field.DEPRECATION_MESSAGE, None))
        return message.text if message else ""

    @property
    def deprecation(self) -> str | None:
        """Return why the whole op is deprecated, which may be "", or None if it is not."""
        in_op_def = self.op_def.deprecation
        return self.deprecation_message or (in_op_def.explanation if in_op_def else None)

    @property
    def deprecation_version(self) -> int:
        version = self._last.get((Field.DEPRECATION_VERSION, None))
        return cast(int, version.value) if version else 0

    @property
    def summary(self) -> str:
        return self._follow_renames(self.final(Field.SUMMARY).text)

    @cached_property
    def description_parts(self) -> list[Assignment]:
        """Return the last description and the prefixes and suffixes added since, in text order."""
        parts = [self.inherited(FieldKey(Field.DESCRIPTION))]
        for assignment in self.assignments:
            field, member = assignment.key
            if member:
                continue
            if field is Field.DESCRIPTION:
                parts = [assignment]
            elif field is Field.DESCRIPTION_PREFIX:
                parts.insert(0, assignment)
            elif field is Field.DESCRIPTION_SUFFIX:
                parts.append(assignment)
        return parts

    @property
    def written_description(self) -> str:
        """Return the description as written, without renaming the names in backticks."""
        return "\n".join(part.text for part in self.description_parts)

    @property
    def description(self) -> str:
        return self._follow_renames(self.written_description)

    def name_of(self, member: Member) -> str:
        """Return the member's name after any `rename_to`."""
        return self._new_names.get(member, member.name)

    def description_of(self, member: Member) -> str:
        """Return the member's final description, with the names in backticks renamed."""
        written = self._last.get((Field.DESCRIPTION, member))
        return self._follow_renames(written.text if written else self.members[member].description)

    def default_of(self, attr: AttrDef) -> AttrValue | None:
        """Return the attr's final default, or None if it has none."""
        default = self._last.get((Field.DEFAULT_VALUE, Member(Group.ATTR, attr.name)))
        return cast(AttrValue, default.value) if default else attr.default

    @cached_property
    def _new_names(self) -> dict[Member, str]:
        """Return the final `rename_to` of each member that has one."""
        return {
            member: assignment.text
            for (field, member), assignment in self._last.items()
            if member and field is Field.RENAME_TO
        }

    @cached_property
    def _renames_in_docs(self) -> dict[str, str]:
        """Map the OpDef's names of the op and its members to their new names, where they differ."""
        # An output may share an input's name. The input's rename then wins, as in TensorFlow.
        renames = {
            member.name: self._new_names[member]
            for member in (reversed(self.members) if self._new_names else ())
            if self.name_of(member) != member.name
        }
        if self.endpoints[0].name != self.name:
            renames[self.name] = self.endpoints[0].name
        return renames

    def _follow_renames(self, text: str) -> str:
        """Replace each old name in backticks with its new name."""
        if "`" not in text or not (renames := self._renames_in_docs):
            return text
        # One pass, so that swapping two names works.
        return _NAME_IN_BACKTICKS.sub(lambda name: f"`{renames.get(name[1], name[1])}`", text)
