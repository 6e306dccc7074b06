"""Renames an endpoint, an arg or an attr, and reviews the result so that no caller breaks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from apidefgen.diagnostics import Diagnostic, Diagnostics, Edit, InputError, quoted
from apidefgen.errors import RunError
from apidefgen.load.overlay import Overlay, full_path
from apidefgen.lsp.cursor import Cursor
from apidefgen.lsp.projects import LiveProject
from apidefgen.lsp.rename_edits import alias_edits, docs_edits, endpoint_edits, member_edits
from apidefgen.model import ApiDef, Field, FieldKey, Member
from apidefgen.project.comparison import Comparison
from apidefgen.project.loading import Project, load_what_exists
from apidefgen.resolve import ResolvedOp
from apidefgen.review.run import review_change
from apidefgen.rules import Severity
from apidefgen.source import Location, Source
from apidefgen.syntax.edits import apply_edits
from apidefgen.syntax.text_files import decode
from apidefgen.syntax.tree import Block, Node
from apidefgen.targets.api import Parameter


class Rename:
    """The rename of the name at a cursor. Raises RunError, with the reason, if there is none."""

    def __init__(self, cursor: Cursor, live: LiveProject | None) -> None:
        if not (live and live.project and live.is_checked):
            raise RunError("the file is in no project, or the project's config has errors")
        if cause := live.project.unreadable_part:
            raise RunError(f"fix this error first: {cause}")
        self._key, self._node = _name_at(cursor)
        self._cursor, self._live, self._project = cursor, live, live.project
        assert cursor.op
        self._op_name = cursor.op.name
        self._op, self._api_def = self._where_it_has_effect()

    @property
    def old_name(self) -> str:
        """Return the name as it is now."""
        return self._op.name_of(self._key.member) if self._key.member else str(self._node.value)

    @property
    def location(self) -> Location:
        """Return the name with its quotes, or its whole entry if the cursor is elsewhere in that.

        Editors require a range that contains the cursor.
        """
        nodes, source = self._cursor.nodes, self._cursor.document.source
        is_at_name = self._node is nodes[-1]
        return self._node.value_location(source) if is_at_name else nodes[2].location(source)

    def edits(self, new_name: str) -> list[Edit]:
        """Return the edits. Raises RunError if they would cause an error or break a caller."""
        if not new_name:
            raise RunError("the new name is empty")
        if new_name == self.old_name:
            return []
        try:
            if self._key.member:
                edits = self._member_edits(self._key.member, new_name)
            else:
                edits = self._endpoint_edits(new_name)
            review = review_change(Comparison(self._project, self._project_after(edits)))
        except InputError as error:
            raise _rejection(new_name, error.diagnostics[0]) from None
        for finding in review.findings:
            if finding.severity is Severity.ERROR and not finding.accepted:
                raise _rejection(new_name, finding, finding.whom_it_hurts)
        return edits

    def _where_it_has_effect(self) -> tuple[ResolvedOp, ApiDef]:
        """Return the op in a target that takes the name from this ApiDef, and that ApiDef.

        Raise RunError if a later ApiDef overrides the name in every target that uses the file.
        """
        ops = [target.resolved.ops[self._op_name] for target in self._cursor.targets]
        for op in ops:
            if api_def := self._deciding_api_def(op):
                return op, api_def
        raise RunError(
            f"this name has no effect: the one at {ops[0].final(*self._key).location} is used"
        )

    def _deciding_api_def(self, op: ResolvedOp) -> ApiDef | None:
        """Return the ApiDef at the cursor, if the op has it and no later one sets the name."""
        node, path = self._cursor.nodes[1], full_path(self.location.path)
        winner = op.final(*self._key)
        for api_def in reversed(op.api_defs):
            location = api_def.location
            if full_path(location.path) == path and node.start <= location.offset < node.end:
                return api_def
            if winner in api_def.assignments:
                break
        return None

    def _endpoint_edits(self, new_name: str) -> list[Edit]:
        _, api_def, endpoint, *_ = self._cursor.nodes
        edits = list(endpoint_edits(self._cursor.document, api_def, endpoint, new_name))
        # A word in the docs that is also the name of the op, an arg or an attr means that one.
        if self.old_name not in {self._op_name, *self._other_members_names(None)}:
            edits += docs_edits(self._api_def, self.old_name, new_name)
        return edits

    def _member_edits(self, member: Member, new_name: str) -> list[Edit]:
        """Return the edits of the ApiDef, of the op's docs and of the config."""
        history = self._op.history(self._key)
        inherited = [each for each in history if each not in self._api_def.assignments][-1]
        written = None if new_name == inherited.value else new_name
        edits = list(member_edits(self._cursor.document, self._cursor.nodes[1], member, written))
        renamed = self._project_after(edits)
        edits += self._docs_edits(member, new_name)
        return [*edits, *self._alias_edits(member, renamed)]

    def _docs_edits(self, member: Member, new_name: str) -> Iterator[Edit]:
        """Yield edits that update the old name of an arg or attr in the op's docs.

        A name from the OpDef follows each target's renames by itself. So earlier layers keep that
        name, and it is written wherever the new name would not be right for every target.
        """
        others = self._other_members_names(member)
        if self.old_name in others:
            return
        ops = [each.resolved.ops[self._op_name] for each in self._project.resolutions.values()]
        start = self._op.api_defs.index(self._api_def) if self.old_name == member.name else 0
        for api_def in self._op.api_defs[start:]:
            users = [op for op in ops if api_def.location in (it.location for it in op.api_defs)]
            is_right = new_name not in others and all(map(self._deciding_api_def, users))
            name = new_name if is_right else member.name
            if name != self.old_name:
                yield from docs_edits(api_def, self.old_name, name)

    def _other_members_names(self, member: Member | None) -> set[str]:
        """Return the names, in the OpDef and renamed, of the other args and attrs."""
        others = [each for each in self._op.members if each != member]
        return {name for each in others for name in (each.name, self._op.name_of(each))}

    def _alias_edits(self, member: Member, renamed: Project) -> Iterator[Edit]:
        """Yield edits of the config that keep the old keyword working, if it changes."""
        project, path = self._project, self._live.config
        if path is None:
            return
        (content,) = project.files.read([str(path)])
        config = decode(str(path), content or b"", Diagnostics())
        assert config  # The project was loaded from it.
        for before, after in zip(project.targets, renamed.targets, strict=True):
            symbols = [each.api.ops[self._op_name] for each in (before, after)]
            if not (before.api.has_keyword_aliases and symbols[0].names):
                continue
            old, new = (symbol.op_members.get(member) for symbol in symbols)
            if isinstance(old, Parameter) and new and old.name != new.name:
                yield from alias_edits(config, project.settings, self._op_name, old.name, new.name)

    def _project_after(self, edits: Iterable[Edit]) -> Project:
        """Return the project as it would be with the edits."""
        by_source: dict[Source, list[Edit]] = defaultdict(list)
        for edit in edits:
            by_source[edit.location.source].append(edit)
        files = Overlay(self._project.files)
        for source, own in by_source.items():
            files.unsaved[full_path(source.path)] = apply_edits(source, own)
        return load_what_exists(self._live.read_settings(files), files, self._project)


def _name_at(cursor: Cursor) -> tuple[FieldKey, Node]:
    """Return the field that can be renamed at the cursor, and the node that holds the name."""
    if cursor.op and not cursor.is_in_op_list and len(cursor.nodes) > 2:
        entry, innermost = cursor.nodes[2], cursor.nodes[-1]
        name = entry.value.first("name") if isinstance(entry.value, Block) else entry
        if cursor.member and name:
            node = innermost if innermost.name == Field.RENAME_TO else name
            return FieldKey(Field.RENAME_TO, cursor.member), node
        if entry.name == Field.ENDPOINT and name:
            return FieldKey(Field.ENDPOINT), name
    raise RunError("only an endpoint, an arg or an attr in the ApiDef of a known op can be renamed")


def _rejection(new_name: str, reason: Diagnostic, whom: str = "") -> RunError:
    harm = f", which would break {whom}" if whom else ""
    return RunError(f"cannot rename to {quoted(new_name)}{harm}: {reason.message} [{reason.rule}]")
