"""Renames an endpoint or a `rename_to`, and reviews the result so that no caller breaks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from apidefgen.diagnostics import Diagnostic, Diagnostics, Edit, InputError, quoted
from apidefgen.errors import RunError
from apidefgen.load.overlay import Overlay, full_path
from apidefgen.lsp.cursor import Cursor
from apidefgen.lsp.projects import LiveProject
from apidefgen.lsp.rename_edits import alias_edits, endpoint_edits
from apidefgen.model import Field, FieldKey, Member
from apidefgen.project.comparison import Comparison
from apidefgen.project.loading import Project, load_what_exists
from apidefgen.review.run import review_change
from apidefgen.rules import Severity
from apidefgen.source import Location, Source
from apidefgen.syntax.edits import apply_edits
from apidefgen.syntax.printer import quoted_string
from apidefgen.syntax.text_files import decode
from apidefgen.syntax.tree import Block, Node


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
        self._require_effect()

    @property
    def old_name(self) -> str:
        """Return the name as it is now."""
        return str(self._node.value)

    @property
    def location(self) -> Location:
        """Return the location of the name, with its quotes."""
        return self._node.value_location(self._cursor.document.source)

    def edits(self, new_name: str) -> list[Edit]:
        """Return the edits. Raises RunError if they would cause an error or break a caller."""
        if not new_name:
            raise RunError("the new name is empty")
        if new_name == self.old_name:
            return []
        try:
            if self._key.member:
                edits = [Edit(self.location, quoted_string(new_name))]
                edits += self._alias_edits(self._key.member, self._project_after(edits))
            else:
                _, api_def, endpoint, *_ = self._cursor.nodes
                edits = list(endpoint_edits(self._cursor.document, api_def, endpoint, new_name))
            review = review_change(Comparison(self._project, self._project_after(edits)))
        except InputError as error:
            raise _rejection(new_name, error.diagnostics[0]) from None
        for finding in review.findings:
            if finding.severity is Severity.ERROR and not finding.accepted:
                raise _rejection(new_name, finding)
        return edits

    def _require_effect(self) -> None:
        """Raise RunError if no target that uses the file takes the name from this ApiDef."""
        ops = (target.resolved.ops[self._op_name] for target in self._cursor.targets)
        winners = [op.final(*self._key) for op in ops]
        api_def, path = self._cursor.nodes[1], full_path(self.location.path)
        for location in (each.location for each in winners):
            if full_path(location.path) == path and api_def.start <= location.offset < api_def.end:
                return
        raise RunError(f"this name has no effect: the one at {winners[0].location} is used")

    def _alias_edits(self, member: Member, renamed: Project) -> Iterator[Edit]:
        """Yield edits of the config that keep the old Python keyword working, if it changes."""
        project, path = self._project, self._live.config
        if path is None or project.python not in project.targets:
            return
        (content,) = project.files.read([str(path)])
        config = decode(str(path), content or b"", Diagnostics())
        assert config  # The project was loaded from it.
        before, after = (each.python.api.ops[self._op_name] for each in (project, renamed))
        new_names = {each.member: each.name for each in after.parameters}
        for old in before.parameters:
            if before.names and old.member == member and old.name != new_names[member]:
                yield from alias_edits(
                    config, project.settings, self._op_name, old.name, new_names[member]
                )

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
    key = None
    if cursor.op and not cursor.is_in_op_list:
        key = FieldKey(Field.RENAME_TO, cursor.member) if cursor.member else cursor.key
    if key and key.field in (Field.ENDPOINT, Field.RENAME_TO):
        entry = cursor.nodes[2].value
        field = "rename_to" if key.member else "name"
        if isinstance(entry, Block) and (node := entry.first(field)):
            return key, node
    raise RunError("only an endpoint or a rename_to of a known op can be renamed")


def _rejection(new_name: str, reason: Diagnostic) -> RunError:
    return RunError(f"cannot rename to {quoted(new_name)}: {reason.message} [{reason.rule}]")
