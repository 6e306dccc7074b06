"""Review and the changelog say that `migrate` handles a change exactly when it does."""

import pytest

from apidefgen.changes.changelog import release_notes
from apidefgen.changes.compare import Changes
from apidefgen.migrate.derive import plan_changes
from apidefgen.project.loading import load_project, read_settings
from tests.migrate.library import migrated
from tests.support import SUB, api_def, op


def changes_between(old, new):
    return Changes(*(load_project(read_settings(each / "apidefgen.yaml")) for each in (old, new)))


def argument_lists(parameters):
    """Yield arguments by position, by each keyword, with each allowed value, and only required."""
    named = [each for each in parameters if not each.passing.is_variadic]

    def written(chosen, by_position, value="0"):
        return ", ".join(
            value
            if each.passing.allows_position and (by_position or not each.passing.allows_name)
            else f"{each.name}={value}"
            for each in chosen
        )

    required = [each for each in named if each.is_required]
    yield from (written(named, True), written(named, False), written(required, True))
    for each in named:
        others = written([other for other in required if other is not each], False)
        values = [f"{keyword}=0" for keyword in each.former_names]
        if each.default:
            allowed = getattr(each.definition, "allowed", ())
            values += [f"{each.name}={value.decode()!r}" for value in allowed]
        yield from (", ".join(filter(None, [others, value])) for value in values)


def uses_of(symbol, api):
    """Yield the ways in which old code can use a symbol."""
    for name in symbol.names:
        callee = api.spell(name)
        if symbol.kind == "method":
            callee = f"{callee.rpartition('.')[0]}(v).{name.function}"
        for arguments in argument_lists(symbol.parameters):
            yield f"{callee}({arguments})"
        if len(symbol.outputs) > 1:
            yield from (f"{callee}(v).{output.name}" for output in symbol.outputs)
            yield f"[*results] = {callee}(v)"


def is_handled(symbol, api, plan):
    """Return whether `migrate` rewrites some use of a symbol, and reports none as an error."""
    code = "\n".join([f"import {api.package}", *uses_of(symbol, api)])
    after, findings = migrated(code, plan, once=True)
    return after != code and {rule for _, rule in findings} <= {"private-name"}


def test_the_changelog_marks_the_functions_that_migrate_handles(library):
    changes = changes_between(library / "old", library / "changed")
    plan, api = plan_changes(changes), changes.base.python.api
    marked, handled = {}, {}
    for entries in release_notes(changes)["python"].sections.values():
        for entry in entries:
            if symbol := api.ops.get(entry.op) or api.others.get(entry.path):
                marked[entry.title] = entry.is_migratable
                handled[entry.title] = is_handled(symbol, api, plan)
    assert marked == handled
    assert min(list(handled.values()).count(value) for value in (True, False)) > 10


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("package: tfops", "package: acme"),
        *(
            (f"stubs: {{keyword_only: {old}}}", f"stubs: {{keyword_only: {new}}}")
            for old, new in [
                ("false", "true"),
                ("false", "warn"),
                ("warn", "true"),
                ("true", "false"),
                ("true", "warn"),
                ("warn", "false"),
            ]
        ),
        ("stubs: {keyword_aliases: {Scale: {factor: by}}}", ""),
    ],
)
def test_a_changed_setting_is_marked_if_migrate_handles_it(workspace, old, new):
    ops = op("Scale", "x: float", "y: float", "by: int = i: 1")
    workspace.project(ops, config=old, at="old").project(ops, config=new, at="new")
    changes = changes_between(workspace.path / "old", workspace.path / "new")
    api = changes.base.python.api
    handled = is_handled(api.ops["Scale"], api, plan_changes(changes))
    assert [finding.is_migratable for finding in changes.findings] == [handled]


def test_review_and_the_changelog_name_the_command(workspace):
    renamed = api_def("Sub", 'in_arg { name: "y" rename_to: "other" }')
    workspace.project(SUB, "", at="old").project(SUB, renamed)
    for command, code in (("review", 1), ("changelog", 0)):
        assert "apidefgen migrate" in workspace.run(command, "--base-dir", "old", code=code).stdout
