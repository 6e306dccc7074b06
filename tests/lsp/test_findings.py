"""Findings as you type, and after changes on disk."""

import asyncio
import os
import shutil
from pathlib import Path

import pytest

from apidefgen.resources import TEMPLATES
from tests.lsp.editor import BASE, CURSOR, OPS, text_in
from tests.support import ROOT, api_def, op

pytestmark = pytest.mark.asyncio(loop_scope="module")

WRONG_ARG = api_def("Scale", 'in_arg { name: "inptu" }')


async def test_findings_follow_unsaved_text(open_file):
    buffer = open_file(WRONG_ARG)
    (found,) = await buffer.findings()
    assert (found.code, found.severity, found.source) == ("unknown-arg", 1, "apidefgen")
    assert found.message == "Scale has no input 'inptu'\ndid you mean 'input'?"
    assert await buffer.type(WRONG_ARG.replace("inptu", "input")).findings() == []


async def test_closing_a_file_returns_to_what_is_saved(project, open_file):
    project.write("layer1/defs.pbtxt", WRONG_ARG)
    saved, unsaved = open_file("", "layer1/defs.pbtxt"), open_file("oops", "layer1/new.pbtxt")
    assert (await saved.rules(), await unsaved.rules()) == ([], ["syntax"])
    saved.close()
    unsaved.close()
    assert (await saved.rules(), await unsaved.rules()) == (["unknown-arg"], [])


@pytest.mark.parametrize("saved", ["", WRONG_ARG], ids=["clean", "wrong"])
async def test_findings_keep_the_editors_spelling_of_a_uri(client, project, open_file, saved):
    project.project(OPS, BASE, saved, at="c++")
    path = project.path / "c++/layer1/defs.pbtxt"
    await open_file(BASE, "c++/layer0/defs.pbtxt").findings()
    buffer = open_file("oops", uri=f"file://{path}")
    assert buffer.uri != path.as_uri()
    assert (await buffer.rules(), await buffer.rules(path)) == (["syntax"], [])
    buffer.close()
    assert (await buffer.rules(), await buffer.rules(path)) == (["unknown-arg"] * bool(saved), [])


async def test_a_file_that_is_open_twice_stays_open_when_one_is_closed(open_file):
    Path("link").symlink_to("layer1")
    kept, closed = open_file(WRONG_ARG, "layer1/a.pbtxt"), open_file("oops", "link/a.pbtxt")
    closed.close()
    assert (await kept.rules(), await closed.rules()) == (["unknown-arg"], [])


async def test_an_edit_brings_and_clears_findings_in_other_files(project, open_file):
    project.write("layer1/defs.pbtxt", api_def("Shift", "visibility: HIDDEN"))
    base = open_file(api_def("Shift", "visibility: HIDDEN"), "layer0/shift.pbtxt")
    assert await base.rules("layer1/defs.pbtxt") == ["redundant-override"]
    assert await base.type("").rules("layer1/defs.pbtxt") == []


async def test_a_half_written_field_leaves_the_rest_checked(open_file):
    buffer = open_file(api_def("Scale", 'in_arg { name: "inptu" }', 'summary: "Half')[:-2])
    underlined = {each.code: text_in(buffer.text, each.range) for each in await buffer.findings()}
    assert underlined == {"unknown-arg": 'name: "inptu"', "syntax": '"Half'}


@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["plain", "BOM"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"], ids=["LF", "CRLF", "CR"])
async def test_positions_are_right_however_the_file_is_saved(open_file, mark, line_end):
    text = (
        f'{mark}op {{ summary: "\U0001f600\xe9" graph_op_name: "Scale" in_arg {{ name: "inptu" }}\n'
        '# \x0c \u2028 \x85\n attr { description: "\U0001f600\U0001f600" name: "a|xs" } }\n'
    )
    buffer = open_file(text.replace("\n", line_end))
    underlined = [text_in(buffer.text, each.range) for each in await buffer.findings()]
    assert underlined == ['name: "inptu"', 'name: "axs"']
    assert (await buffer.actions())['Change it to "axis"'] == buffer.text.replace("axs", "axis")
    buffer.type(buffer.text.replace("inptu", "in|"))
    assert text_in(buffer.text, (await buffer.completions())["input"].text_edit.range) == "in"


async def test_a_closed_files_byte_order_mark_is_not_counted(project, open_file):
    text = 'op { graph_op_name: "Nothing" }'
    project.write("layer1/defs.pbtxt", f"\ufeff{text}")
    (found,) = await open_file("").findings("layer1/defs.pbtxt")
    assert text_in(text, found.range) == 'graph_op_name: "Nothing"'


@pytest.mark.parametrize(
    "text",
    [
        "\ud800",
        "\0",
        "op {" * 300,
        "a {" * 5000,
        "<<<<<<< ours\n",
        "op { endpoint: [[",
        "}]>",
        "op < }",
        "input_arg {",
    ],
    ids=lambda text: ascii(text[:12]),
)
async def test_no_text_stops_the_server(open_file, text):
    buffer = open_file(f"{text}|")
    assert await buffer.findings()
    for request in (buffer.completions, buffer.actions, buffer.definition, buffer.references):
        await request()
    assert await buffer.type(WRONG_ARG).rules() == ["unknown-arg"]


async def test_changes_on_disk_are_followed(project, open_file):
    buffer = open_file(api_def("Twist"), "layer1/twist.pbtxt")
    assert await buffer.rules() == ["unknown-op"]
    project.write("ops.pbtxt", OPS + op("Twist", extra='summary: "Twists."'))
    await buffer.until_rules_are([])
    added = project.write("layer0/added.pbtxt", "oops")
    await buffer.until_rules_are(["syntax"], added)
    added.unlink()
    await buffer.until_rules_are([], added)
    shutil.rmtree("layer0")
    await buffer.until_rules_are(["invalid-config"], "apidefgen.yaml")
    project.write("layer0/defs.pbtxt", BASE)
    await buffer.until_rules_are([], "apidefgen.yaml")


async def test_the_config_and_the_baseline_are_followed_on_disk(project, open_file):
    config = Path("apidefgen.yaml").read_text()
    project.write("layer1/defs.pbtxt", WRONG_ARG)
    buffer = open_file(WRONG_ARG, "layer1/defs.pbtxt")
    assert await buffer.rules() == ["unknown-arg"]
    project.write("apidefgen.yaml", config + "lint: {baseline: known.json}")
    await buffer.until_rules_are(["invalid-config"], "apidefgen.yaml")
    project.run("lint", "--write-baseline")
    await buffer.until_rules_are([], "apidefgen.yaml")
    assert await buffer.rules() == []
    project.write("apidefgen.yaml", config)
    await buffer.until_rules_are(["unknown-arg"])
    Path("apidefgen.yaml").unlink()
    await buffer.until_rules_are([])
    project.write("apidefgen.yaml", config)
    await buffer.until_rules_are(["unknown-arg"])


@pytest.mark.parametrize(
    "broken",
    [
        "ops: [",
        "opz: x",
        "",
        "ops: gone.pbtxt",
        'ops: "a\\0b"',
        "ops: layer0",
        "\0",
        "ops: /dev/null",
        "libraries: [ops.pbtxt]",
    ],
)
async def test_a_broken_config_leaves_no_stale_finding(client, open_file, broken):
    good = Path("apidefgen.yaml").read_text()
    buffer, config = open_file(WRONG_ARG), open_file(good, "apidefgen.yaml")
    assert await buffer.rules() == ["unknown-arg"]
    assert await config.type(broken).findings()
    assert await buffer.rules() == []
    assert client.messages == []
    assert await buffer.type("op {").rules() == ["syntax"]
    assert await config.type(good).findings() == []
    assert await buffer.type(WRONG_ARG).rules() == ["unknown-arg"]


@pytest.mark.parametrize(
    "line",
    [
        "layers: [layer0, layer1|]",
        "kernels: kernels.pbtxt|",
        "stubs: {modules: mine|}",
        "templates: mine|",
        "lint: {baseline: known.json|}",
        "targets: {cpp: {layers: layer1|}}",
        "only: [Scale|]",
        "op_sources: mine|",
        "python: {source: mine|}",
        "templates: /usr|",
    ],
)
async def test_a_half_typed_path_is_one_finding_at_its_line(client, project, open_file, line):
    project.write("mine/a.py", "")
    buffer, config = open_file(""), open_file("", "apidefgen.yaml")
    start = "ops: ops.pbtxt\n" + ("# Above.\n" if line.startswith("layers") else "layers: layer0\n")
    before, after = line.split(CURSOR)
    for length in range(before.rindex(" ") + 2, len(before)):
        if before[length - 1] != "[":
            findings = await config.type(f"{start}{before[:length]}{after}\n").findings()
            assert [each.range.start.line for each in findings] == [2], (config.text, findings)
    assert await buffer.findings() == []
    assert client.messages == []


async def test_completion_still_works_with_a_broken_config(open_file):
    buffer = open_file("")
    await buffer.findings()
    await open_file("ops: [", "apidefgen.yaml").findings()
    assert list(await buffer.type('op { graph_op_name: "|').completions()) == ["Scale", "Shift"]


async def test_a_file_in_no_layer_has_its_syntax_checked_and_is_told_so(client, open_file):
    assert await open_file("node { op: 'Add' }", "graph.pbtxt").findings() == []
    assert client.messages == []
    assert await open_file(api_def("Any", "oops: 1"), "other.pbtxt").rules() == ["unknown-field"]
    assert "only syntax" in client.messages[-1].message


async def test_a_project_is_found_through_a_link(project, open_file):
    Path("link").symlink_to("layer1")
    assert await open_file(WRONG_ARG, "link/a b#\xe9.pbtxt").rules() == ["unknown-arg"]


async def test_a_targets_layer_is_checked_too(project, open_file):
    project.project(OPS, BASE, "", config="targets: {cpp: {layers: [layer0, cpp]}}")
    project.write("cpp/defs.pbtxt", "")
    buffer = open_file(WRONG_ARG, "cpp/defs.pbtxt")
    assert await buffer.rules() == ["unknown-arg"]
    assert await buffer.type(api_def("Scale", "oops: 1")).rules() == ["unknown-field"]
    buffer.type(api_def("Scale", 'endpoint { name: "Shift" }'))
    await buffer.until_rules_are(["endpoint-collision"])
    assert "tfops::shift(" in await buffer.type(f"op|{buffer.text[2:]}").hover()
    assert await buffer.type("").rules() == []


async def test_an_overriding_template_is_checked_after_an_edit(project, open_file):
    project.project(OPS, BASE, "", config="templates: own")
    failing = '{% if name == "Scale" and "../../../" in url %}{{ unknown }}{% endif %}'
    template = project.write("own/docs/redirect.html.jinja", failing)
    buffer = open_file("")
    assert await buffer.rules(template) == []
    buffer.type(api_def("Scale", 'endpoint { name: "math.scale" }'))
    await buffer.until_rules_are(["invalid-template"], template)
    project.write(template, "")
    await buffer.until_rules_are([], template)


async def test_a_targets_manifest_is_checked_before_it_is_saved(project, open_file):
    project.project(OPS, BASE, "", config="targets: {own: {templates: own}}")
    shutil.copytree(TEMPLATES / "cpp", "own")
    valid = CURSOR + Path("own/target.yaml").read_text("utf-8")
    manifest = open_file(valid, "own/target.yaml")
    assert await manifest.rules() == []
    await manifest.type(f"{valid}unknown: 1\n").until_rules_are(["invalid-config"])
    assert "Scales a tensor." in await open_file(f"op|{BASE[2:]}").hover()
    await manifest.type(valid).until_rules_are([])


async def test_hand_written_modules_are_checked_and_followed(project, open_file):
    project.project(OPS, BASE, "", config="stubs: {modules: python}")
    module = project.write("python/scale.py", "")  # It has the name of a generated function.
    buffer = open_file("")
    reported = [each["rule"] for each in project.findings("lint")]
    assert await buffer.rules(module) == reported == ["invalid-module"]
    assert await buffer.type(api_def("Scale", 'endpoint { name: "grow" }')).rules(module) == []
    project.write(module, "def (")
    await buffer.until_rules_are(["invalid-module"], module)
    module.unlink()
    await buffer.until_rules_are([], module)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="this system has no FIFOs")
async def test_a_fifo_in_a_layer_is_a_finding(project, open_file):
    os.mkfifo("layer0/pipe.pbtxt")
    buffer = open_file(WRONG_ARG)
    assert await buffer.rules() == ["unknown-arg"]
    (reported,) = project.findings("lint")
    assert await buffer.rules("layer0/pipe.pbtxt") == [reported["rule"]]
    os.mkfifo("layer1/later.pbtxt")
    await buffer.until_rules_are([reported["rule"]], "layer1/later.pbtxt")


@pytest.mark.parametrize("folder", ["x" * 300, "loop", "ops.pbtxt", "layer1/" + "x" * 300])
async def test_a_path_that_cannot_be_read_affects_no_other_file(open_file, folder):
    Path("loop").symlink_to("loop")
    unreadable = open_file("op {", f"{folder}/api_def_Scale.pbtxt")
    assert await open_file(WRONG_ARG).rules() == ["unknown-arg"]
    assert await unreadable.rules() == ["syntax"]


async def test_a_layers_unreadable_file_affects_no_other_file(open_file):
    Path("layer0/loop.pbtxt").symlink_to("loop.pbtxt")
    buffer = open_file(WRONG_ARG)
    assert await buffer.rules() == ["unknown-arg"]
    (found,) = await buffer.findings("layer0/loop.pbtxt")
    assert (found.code, found.message[:11]) == ("unreadable-file", "cannot read")


async def test_a_file_name_that_is_too_long_affects_no_other_file(open_file):
    open_file("", f"layer1/{'x' * 300}.pbtxt")
    assert await open_file(WRONG_ARG).rules() == ["unknown-arg"]


async def test_the_editor_shows_what_lint_reports(client, workspace, corpus, open_file):
    layers = [str(corpus.layer(name)) for name in ("base_api", "python_api")]
    config = workspace.write("apidefgen.yaml", f"ops: {corpus.ops}\nlayers: {layers}")
    await open_file(config.read_text(), config).findings()
    shown = [
        (uri, each.range.start.line + 1, each.code, each.message.partition("\n")[0])
        for uri, diagnostics in client.diagnostics.items()
        for each in diagnostics
        if uri.startswith(corpus.root.as_uri())
    ]
    reported = [
        (Path(each["path"]).resolve().as_uri(), each["line"], each["rule"], each["message"])
        for each in workspace.findings("lint")
    ]
    assert len(reported) > 100
    assert sorted(shown) == sorted(reported)


@pytest.mark.parametrize("name", ["python_api/api_def_Cumsum", "base_api/api_def_Abs"])
async def test_every_prefix_of_a_file_gets_an_answer(workspace, open_file, name):
    shutil.copytree(ROOT / "api_defs", "api_defs")
    shutil.copy(ROOT / "apidefgen.yaml", ".")
    await _type_out(open_file, Path(f"api_defs/{name}.pbtxt"))


@pytest.mark.parametrize("name", ["python_api/api_def_MatrixInverse", "base_api/api_def_Inv"])
async def test_every_prefix_of_a_corpus_file_gets_an_answer(workspace, corpus, open_file, name):
    path = corpus.layer(f"{name}.pbtxt")
    ops = corpus.ops.read_text("utf-8").split("\nop {")
    own = next(each for each in ops if f'\n  name: "{name.rpartition("_")[2]}"' in each)
    workspace.project(own if own.startswith("op {") else f"op {{{own}", path.read_bytes())
    await _type_out(open_file, Path("layer0/defs.pbtxt"))


async def _type_out(open_file, path):
    text = path.read_text("utf-8")
    buffer = open_file(text, path)
    config = Path("apidefgen.yaml").absolute().as_uri()
    when_whole = await buffer.findings()
    for length in range(len(text) + 1):
        rules = await buffer.type(text[:length]).rules()
        assert ("syntax" in rules) == (0 < length < len(text.rstrip())), text[:length]
        assert not buffer.client.diagnostics.get(config)  # Where a failed check would show.
        await asyncio.gather(buffer.completions(), buffer.actions(), buffer.definition())
    assert await buffer.findings() == when_whole
