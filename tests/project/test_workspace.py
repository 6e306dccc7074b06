"""A workspace, held to a fresh load."""

import gc
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from apidefgen.config.settings import Settings
from apidefgen.lint.run import lint_project
from apidefgen.project.loading import load_what_exists
from apidefgen.project.workspace import Workspace
from apidefgen.resolve.export import serialize
from tests.strategies import MIXED, overrides
from tests.support import SUB, MemoryFiles, api_def, op

LAYERS = Path("first"), Path("second"), Path("single.pbtxt")
SETTINGS = Settings(ops=(Path("ops.pbtxt"),), layers=LAYERS)

layer_texts = st.one_of(
    overrides(),
    overrides().flatmap(lambda text: st.integers(0, len(text)).map(lambda end: text[:end])),
    st.sampled_from(
        [
            api_def("Sub", 'endpoint { name: "blend" }'),
            api_def("Sub", "# apidefgen: ignore respelt-name", 'endpoint { name: "if" }'),
            api_def("Later", "visibility: HIDDEN") + api_def("Mix>Ed", 'endpoint { name: "x" }'),
            b"\xff\xfe",
            None,
        ]
    ),
)
layer_paths = st.sampled_from(
    ["first/a.pbtxt", "first/api_def_Later.pbtxt", "second/a.pbtxt", "single.pbtxt"]
)
op_lists = st.sampled_from(
    [MIXED + SUB, MIXED + SUB + op("Later"), SUB + op("Mixed", "a: U"), "op {", None]
)
other_settings = st.builds(
    lambda layers, **more: Settings(ops=SETTINGS.ops, layers=tuple(layers), **more),
    layers=st.lists(st.sampled_from(LAYERS), max_size=3),
    api_version=st.sampled_from([None, 2]),
    exclude=st.sampled_from([(), ("Sub",)]),
)
file_edits = st.tuples(layer_paths, layer_texts) | st.tuples(st.just("ops.pbtxt"), op_lists)
steps = st.lists(st.lists(file_edits, min_size=1, max_size=2) | other_settings, max_size=8)


def everything(project):
    ops = project.python.api.ops.values()
    return (
        serialize((each.resolved for each in ops), "pbtxt"),
        [(each.names, each.signature) for each in ops],
        lint_project(project),
        project.inputs.missing,
    )


@settings(max_examples=200)
@given(steps)
def test_any_series_of_edits_gives_what_a_fresh_load_does(steps):
    files = MemoryFiles({"ops.pbtxt": MIXED + SUB, "first/a.pbtxt": api_def("Sub")})
    workspace = Workspace(SETTINGS, files)
    for step in steps:
        if isinstance(step, Settings):
            project = workspace.configure(step)
        else:
            files.contents.update(step)
            project = workspace.reread(Path(path) for path, _ in step)
        assert everything(project) == everything(load_what_exists(project.settings, files))


def test_an_edit_reads_one_file_and_keeps_the_other_ops():
    files = MemoryFiles(
        {"ops.pbtxt": MIXED + SUB, "first/a.pbtxt": api_def("Mixed"), "first/b.pbtxt": ""}
    )
    workspace = Workspace(SETTINGS, files)
    before = workspace.project.python.api.ops
    files.contents["first/b.pbtxt"] = api_def("Sub", "visibility: SKIP")
    files.paths_read.clear()
    after = workspace.reread([Path("first/b.pbtxt").absolute()]).python.api.ops
    assert files.paths_read == ["first/b.pbtxt"]
    assert after["Mixed"] is before["Mixed"]
    assert after["Sub"].is_skipped


def test_memory_does_not_grow_with_the_number_of_edits():
    files = MemoryFiles({})
    workspace = Workspace(SETTINGS, files)

    def live_objects_after(edits):
        for number in edits:
            files.contents.clear()
            files.contents["ops.pbtxt"] = SUB + op(f"Op{number // 2}")
            files.contents[f"first/{number // 3}.pbtxt"] = api_def("Sub", f'summary: "`{number}"')
            lint_project(workspace.reread(map(Path, files.contents)))
        files.paths_read.clear()
        gc.collect()
        return len(gc.get_objects())

    settled = live_objects_after(range(150))  # By now the caches of fixed size are full.
    assert live_objects_after(range(150, 750)) - settled < 100
