"""An op with all its overrides applied."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from apidefgen.model import (
    ApiDef,
    ArgDef,
    AttrDef,
    AttrValue,
    Endpoint,
    FieldKey,
    Member,
    OpDef,
    Setting,
    Visibility,
)

#: These add to the description instead of replacing an earlier value.
ADDITIVE_FIELDS = ("description_prefix", "description_suffix")

_NAME_IN_BACKTICKS = re.compile(r"`([\w>]+)`")


@dataclass(frozen=True)
class ResolvedOp:
    """An OpDef and the valid settings of its ApiDefs. Final values are derived from those."""

    op_def: OpDef
    api_defs: tuple[ApiDef, ...] = field(default=(), compare=False)
    #: In the order in which they apply.
    settings: tuple[Setting, ...] = ()

    @property
    def name(self) -> str:
        return self.op_def.name

    @cached_property
    def members(self) -> dict[Member, ArgDef | AttrDef]:
        op = self.op_def
        return {
            **{Member("in_arg", arg.name): arg for arg in op.inputs},
            **{Member("out_arg", arg.name): arg for arg in op.outputs},
            **{Member("attr", name): attr for name, attr in op.attrs.items()},
        }

    @cached_property
    def _last(self) -> dict[FieldKey, Setting]:
        return {setting.key: setting for setting in self.settings}

    def inherited(self, key: FieldKey) -> Setting:
        """What a field is before any layer."""
        op = self.op_def
        if key.member:
            definition = self.members[key.member]
            attribute = {"rename_to": "name", "default_value": "default"}.get(key.field, key.field)
            return Setting(key, getattr(definition, attribute), definition.place, None)
        value: object = ""
        match key.field:
            case "visibility":
                value = Visibility.VISIBLE
            case "endpoint":
                value = (Endpoint(op.name, False, 0, op.place),)
            case "arg_order":
                value = tuple(arg.name for arg in op.inputs)
            case "summary" | "description":
                value = getattr(op, key.field)
            case "deprecation_version":
                value = 0
        return Setting(key, value, op.place, None)

    def final(self, field: str, member: Member | None = None) -> Setting:
        """The setting that decides a field."""
        key = FieldKey(field, member)
        return self._last.get(key) or self.inherited(key)

    def history(self, key: FieldKey) -> list[Setting]:
        """Every value that a field had, from the OpDef's to the last layer's."""
        return [self.inherited(key), *self._by_key.get(key, ())]

    @cached_property
    def _by_key(self) -> dict[FieldKey, list[Setting]]:
        grouped: dict[FieldKey, list[Setting]] = {}
        for setting in self.settings:
            grouped.setdefault(setting.key, []).append(setting)
        return grouped

    def field_keys(self) -> Iterator[FieldKey]:
        """All the fields that an ApiDef could set for this op."""
        yield from map(FieldKey, ("visibility", "endpoint", "arg_order"))
        yield from map(FieldKey, ("deprecation_message", "deprecation_version"))
        yield from map(FieldKey, ("summary", "description", *ADDITIVE_FIELDS))
        for member in self.members:
            yield FieldKey("rename_to", member)
            if member.group == "attr":
                yield FieldKey("default_value", member)
            yield FieldKey("description", member)

    def overridden_by(self, setting: Setting) -> Setting | None:
        """The later setting that makes this one count for nothing."""
        if setting.key.field in ADDITIVE_FIELDS:
            return None if setting in self._description_parts else self.final("description")
        last = self.final(*setting.key)
        return None if last == setting else last

    @cached_property
    def visibility(self) -> Visibility:
        return Visibility(self.final("visibility").value)

    @cached_property
    def endpoints(self) -> tuple[Endpoint, ...]:
        return tuple(self.final("endpoint").value)

    @property
    def arg_order(self) -> tuple[str, ...]:
        return tuple(self.final("arg_order").value)

    @property
    def deprecation_message(self) -> str:
        return str(self.final("deprecation_message").value)

    @property
    def deprecation_version(self) -> int:
        return int(self.final("deprecation_version").value)

    @property
    def summary(self) -> str:
        return self._follow_renames(self.final("summary").value)

    @cached_property
    def _description_parts(self) -> list[Setting]:
        parts = [self.inherited(FieldKey("description"))]
        for setting in self.settings:
            match setting.key:
                case FieldKey("description", None):
                    parts = [setting]
                case FieldKey("description_prefix"):
                    parts.insert(0, setting)
                case FieldKey("description_suffix"):
                    parts.append(setting)
        return parts

    @property
    def written_description(self) -> str:
        """With its prefixes and suffixes, but before names in backticks follow the renames."""
        return "\n".join(part.value for part in self._description_parts)

    @property
    def description(self) -> str:
        return self._follow_renames(self.written_description)

    def name_of(self, member: Member) -> str:
        renamed = self._last.get(FieldKey("rename_to", member))
        return str(renamed.value) if renamed else member.name

    def description_of(self, member: Member) -> str:
        setting = self._last.get(FieldKey("description", member))
        return self._follow_renames(setting.value if setting else self.members[member].description)

    def default_of(self, attr: AttrDef) -> AttrValue | None:
        setting = self._last.get(FieldKey("default_value", Member("attr", attr.name)))
        return setting.value if setting else attr.default

    @cached_property
    def _renames(self) -> dict[str, str]:
        renames = {}
        # An output may share an input's name. The input's rename then wins, as in TensorFlow.
        for member in reversed(self.members):
            if self.name_of(member) != member.name:
                renames[member.name] = self.name_of(member)
        if self.endpoints[0].name != self.name:
            renames[self.name] = self.endpoints[0].name
        return renames

    def _follow_renames(self, text: str) -> str:
        if "`" not in text or not self._renames:
            return text
        # One pass, so that swapping two names works.
        return _NAME_IN_BACKTICKS.sub(lambda name: f"`{self._renames.get(name[1], name[1])}`", text)
