"""Finds the op, the arg or attr, and the field that a position in a file refers to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from apidefgen.load.inputs import Layer
from apidefgen.model import Field, FieldKey, Group, Member
from apidefgen.resolve import ResolvedOp
from apidefgen.syntax.tree import Block, Document, Node
from apidefgen.targets.target import Target

_GROUPS = {group.value: group for group in Group}
_GROUPS_IN_OP_DEFS = {"input_arg": Group.INPUT, "output_arg": Group.OUTPUT, "attr": Group.ATTR}
_FIELDS = {field.value: field for field in Field}


@dataclass(frozen=True)
class Cursor:
    """A position in a file of ApiDefs or OpDefs."""

    document: Document
    #: From the root to the innermost node at the position.
    nodes: list[Node]
    #: The targets that use the file. The properties describe the first one.
    targets: Sequence[Target]

    @property
    def is_in_op_list(self) -> bool:
        return "graph_op_name" not in self.document.root.block.fields["op"].fields

    @property
    def ops(self) -> Mapping[str, ResolvedOp]:
        return self.targets[0].resolved.ops if self.targets else {}

    @property
    def layer(self) -> Layer | None:
        layers = self.targets[0].inputs.layers if self.targets else ()
        return next((layer for layer in layers if self.document.source.path in layer.files), None)

    @cached_property
    def op(self) -> ResolvedOp | None:
        name = self._text_of(1, "name" if self.is_in_op_list else "graph_op_name")
        return self.ops.get(name)

    @cached_property
    def member(self) -> Member | None:
        """Return the arg or attr that the entry or `arg_order` at the position names."""
        if not self.op or len(self.nodes) < 3:
            return None
        node, groups = self.nodes[2], _GROUPS_IN_OP_DEFS if self.is_in_op_list else _GROUPS
        if node.name == Field.ARG_ORDER:
            member = Member(Group.INPUT, str(node.value))
        elif node.name in groups:
            member = Member(groups[node.name], self._text_of(2, "name"))
        else:
            return None
        return member if member in self.op.members else None

    @property
    def key(self) -> FieldKey | None:
        """Return the field of the op, arg or attr that an ApiDef sets at the position."""
        names = [] if self.is_in_op_list else [node.name for node in self.nodes[2:4]]
        if names and names[0] in _FIELDS:
            return FieldKey(_FIELDS[names[0]])
        if self.member and len(names) == 2 and names[1] in _FIELDS:
            return FieldKey(_FIELDS[names[1]], self.member)
        return None

    def _text_of(self, depth: int, field: str) -> str:
        value = self.nodes[depth].value if depth < len(self.nodes) else None
        return value.text(field) if isinstance(value, Block) else ""
