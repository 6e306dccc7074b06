"""Completion, hover, navigation, formatting and quick fixes."""

import json
from pathlib import Path

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path

from apidefgen.lsp.field_docs import field_doc
from apidefgen.syntax.fields import fields_of
from tests.lsp.editor import BASE, OPS, edited, text_in
from tests.support import api_def

pytestmark = pytest.mark.asyncio(loop_scope="module")


def scale(*lines):
    return api_def("Scale", *lines)


def default_of(attr, value):
    return scale(f'attr {{ name: "{attr}" default_value {{ {value} }} }}')


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("|", "op Scale, op"),
        (scale() + "o|", "op"),
        ('op { graph_op_name: "|" }', "Scale, Shift"),
        ('op {\n  graph_op_name: "Sh|\n}', "Scale, Shift"),
        (scale("visibility: |"), "VISIBLE, SKIP, HIDDEN"),
        (scale("visibility: H|", 'summary: "S."'), "VISIBLE, SKIP, HIDDEN"),
        (scale("endpoint { deprecated: | }"), "true, false"),
        (scale('endpoint { name: "a" dep| }'), "deprecated, deprecation_version"),
        (scale("in_arg {", "|"), "name, rename_to, description"),
        (scale('in_arg { name: "|" }'), "input, factor"),
        (scale('in_arg { name: "input" }', "in_arg { name: | }"), "factor"),
        (scale('out_arg { name: "| }'), "output"),
        ('op { attr { name: "a|" } graph_op_name: "Scale" }', "T, axis, mode, out_type, sizes"),
        (scale('arg_order: "factor"', 'arg_order: "|"'), "input"),
        (scale('arg_order: [\n"input",\n"|"]'), "factor"),
        (default_of("axis", "|"), "i"),
        (default_of("sizes", "|"), "list"),
        (default_of("sizes", "list { | }"), "i"),
        (default_of("mode", 's: "|"'), "UP, DOWN"),
        (default_of("out_type", "type: DT_|"), "DT_INT32, DT_INT64"),
        (scale('summary: "See name: |"'), ""),
        (scale("description: <<END\nvisibility: |\nEND"), ""),
        (scale("description: <<END\n|"), ""),
        (scale("# visibility: |"), ""),
        (api_def("Unknown", 'in_arg { name: "|" }'), ""),
    ],
)
async def test_completion_offers_what_fits(open_file, text, labels):
    assert ", ".join(await open_file(text).completions()) == labels


async def test_a_field_that_is_set_is_not_offered_again(open_file):
    offered = await open_file(scale("visibility: SKIP", "|", 'in_arg { name: "x" }')).completions()
    assert set(fields_of("ApiDef")) - set(offered) == {"graph_op_name", "visibility"}


@pytest.mark.parametrize(
    ("before", "label", "after"),
    [
        ('in_arg { name: "f|" }', "factor", 'in_arg { name: "factor" }'),
        ('in_arg { name: "f| }', "factor", 'in_arg { name: "factor" }'),
        ("in_arg { name: 'in|pt' }", "input", "in_arg { name: 'input' }"),
        ("in_arg { name: f| }", "factor", 'in_arg { name: "factor" }'),
        ("summ|", "summary", 'summary: "$1"'),
        ('summ|: "S."', "summary", 'summary: "S."'),
        ("# apidefgen: ignore file-n|", "file-name", "# apidefgen: ignore file-name"),
    ],
)
async def test_a_completion_replaces_what_is_typed(open_file, before, label, after):
    buffer = open_file(scale(before))
    assert edited(buffer.text, [(await buffer.completions())[label].text_edit]) == scale(after)


async def test_an_endpoint_completes_existing_namespaces(project, open_file):
    project.write("layer0/shift.pbtxt", api_def("Shift", 'endpoint { name: "math.bits.shift" }'))
    buffer = open_file(scale('endpoint { name: "ma|own.scale" }'))
    offered = await buffer.completions()
    assert list(offered) == ["math.", "math.bits."]
    completed = edited(buffer.text, [offered["math."].text_edit])
    assert completed == scale('endpoint { name: "math.own.scale" }')


async def test_the_snippet_is_a_whole_api_def_of_the_files_op(open_file):
    buffer = open_file("|")
    item = (await buffer.completions())["op Scale"]
    assert item.insert_text_format == types.InsertTextFormat.Snippet
    snippet = item.text_edit.new_text
    assert 'in_arg {\n    name: "input"\n    description: "$1"\n  }' in snippet
    assert await buffer.type(snippet).findings() == []


async def test_hover_shows_the_signature_as_the_unsaved_text_makes_it(open_file):
    shown = await open_file(
        f"o|{scale('endpoint { name: ' + repr('math.grow') + ' }')[1:]}"
    ).hover()
    assert "def tfops.math.grow(\n    input: TensorLike,\n    by: TensorLike," in shown
    assert shown.endswith("Scales a tensor.")


async def test_hover_says_which_layer_sets_and_overrides_a_field(project, open_file):
    buffer = open_file(scale('in_arg { name: "factor" rena|me_to: "times" }'))
    history = (
        "- set by layer1, `api_def_Scale.pbtxt:3`\n"
        '- overrides `"by"` from layer0, `defs.pbtxt:3`\n'
        '- overrides `"factor"` from OpDef, `ops.pbtxt:4`'
    )
    assert history in await buffer.hover()
    assert (await buffer.hover()).endswith(
        "`times`: A tensor of the same type as `input`.\n\nHow much."
    )
    base = Path("layer0/defs.pbtxt")
    assert history in await open_file(base.read_text().replace('"by"', '"b|y"'), base).hover()


async def test_hover_covers_each_target_that_uses_the_file(project, open_file):
    config = "stubs: {}\ntargets: {cpp: {layers: [layer0, cpp]}}"
    project.project(OPS, BASE, scale('endpoint { name: "grow" }'), config=config)
    own = project.write("cpp/defs.pbtxt", scale('endpoint { name: "Enlarge" }'))

    async def shown_in(path):
        buffer = open_file(Path(path).read_text().replace("op", "o|p", 1), path)
        text = await buffer.hover()
        return "def tfops.grow(" in text, "tfops::enlarge(" in text

    assert await shown_in("layer0/defs.pbtxt") == (True, True)
    assert await shown_in("layer1/defs.pbtxt") == (True, False)
    assert await shown_in(own) == (False, True)
    skipped = open_file(scale("visibility: S|KIP"), own)
    assert (await skipped.hover()).startswith("Not in C++: it is skipped.")


async def test_every_field_is_explained():
    for name, field in fields_of("ApiDef").items():
        assert field_doc("op", name)
        assert all(field_doc(name, inner) for inner in field.fields)


def shown_at(location):
    path = Path(to_fs_path(location.uri))
    return path.relative_to(Path.cwd()).as_posix(), text_in(path.read_text(), location.range)


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("summ|ary: 'S.'", "Scale"),
        ("attr { name: 'ax|is' }", "axis"),
        ("arg_order: 'f|actor'", "factor"),
    ],
)
async def test_definition_is_in_the_op_def(open_file, line, name):
    path, text = shown_at(await open_file(scale(line)).definition())
    assert path == "ops.pbtxt"
    assert f'name: "{name}"' in text


async def test_references_are_the_api_defs_of_all_layers(project, open_file):
    project.project(OPS, scale(), scale(), config="targets: {cpp: {layers: [layer0, cpp]}}")
    project.write("cpp/defs.pbtxt", scale())
    from_op_def = open_file(OPS.replace("Scale", "Sc|ale"), "ops.pbtxt")
    assert [shown_at(each) for each in await from_op_def.references(include_declaration=True)] == [
        ("ops.pbtxt", 'name: "Scale"'),
        *(
            (f"{layer}/defs.pbtxt", 'graph_op_name: "Scale"')
            for layer in ("layer0", "layer1", "cpp")
        ),
    ]


async def test_ops_are_found_by_their_name_in_any_target(client, project, open_file):
    config = "stubs: {}\ntargets: {cpp: {layers: [cpp]}}"
    project.project(OPS, BASE, "", config=config)
    project.write("cpp/defs.pbtxt", api_def("Shift", 'endpoint { name: "bits.Move" }'))
    text = scale('endpoint { name: "math.make_larger" }')
    await open_file(text, project.write("layer1/defs.pbtxt", text)).findings()

    async def search(query):
        symbols = await client.workspace_symbol_async(types.WorkspaceSymbolParams(query))
        own = (each for each in symbols if each.location.uri.startswith(project.path.as_uri()))
        return [(each.name, each.container_name, shown_at(each.location)[1]) for each in own]

    found = ("Scale", "tfops.math.make_larger", 'graph_op_name: "Scale"')
    assert (await search("scal"))[0] == found
    assert await search("tfops.math.MakeL") == [
        ("math.make_larger", "Scale", 'name: "math.make_larger"')
    ]
    assert await search("tfops::bits::mo") == [("bits::move", "Shift in C++", 'name: "bits.Move"')]


async def test_an_ops_page_is_the_one_that_the_site_has(project, open_file):
    project.write("layer1/defs.pbtxt", scale("visibility: HIDDEN"))
    buffer = open_file(scale("visibility: HID|DEN"), "layer1/defs.pbtxt")
    page = await buffer.page()
    assert (page.op, Path(page.config)) == ("Scale", project.path / "apidefgen.yaml")
    project.run("generate", "docs", "--hidden", "--out", "site")
    assert "<title>Scale" in Path("site", page.address, "index.html").read_text("utf-8")
    with pytest.raises(JsonRpcException, match="Scale has no page"):
        await buffer.type(scale("visibility: SK|IP")).page()


async def test_formatting_is_that_of_fmt(project, open_file):
    text = "# Why.\r\nop { summary: 'S.' graph_op_name: 'Scale' }"
    path = project.write("layer1/defs.pbtxt", text)
    project.run("fmt")
    buffer = open_file(text, path)
    assert await buffer.formatted() == path.read_bytes().decode() != text
    assert await buffer.type(text[:-1]).formatted() == text[:-1]
    assert await open_file(OPS, "ops.pbtxt").formatted() == OPS


async def test_quick_fixes_fix_or_ignore(open_file):
    redundant, typo = 'endpoint { name: "Scale" }', 'attr { name: "axs" }'
    buffer = open_file(scale(f"|{redundant}", typo))
    silenced = scale("# apidefgen: ignore redundant-override", redundant, typo)
    assert await buffer.actions() == {
        "Remove endpoint": scale(typo),
        "Ignore redundant-override here": silenced,
        "Apply all safe fixes": scale(typo),
    }
    assert list(await buffer.actions(only=["source.fixAll"])) == ["Apply all safe fixes"]
    assert await buffer.type(scale(redundant, f"{typo}|")).actions(only=["quickfix"]) == {
        'Change it to "axis"': scale(redundant, 'attr { name: "axis" }')
    }
    assert await buffer.type(silenced).rules() == ["unknown-arg"]


@pytest.mark.parametrize("is_sparse", [False, True])
async def test_a_sparse_checkout_withholds_the_fix_as_lint_does(project, open_file, is_sparse):
    redundant = scale('endpoint { name: "Scale" }')
    project.write("layer0/shift.pbtxt", api_def("Shift", "visibility: HIDDEN"))
    path = project.write("layer1/defs.pbtxt", redundant)
    project.commit()
    if is_sparse:
        project.git("sparse-checkout", "set", "--no-cone", "/*", "!/layer0/shift.pbtxt")
    buffer = open_file(redundant.replace("endpoint", "|endpoint"), path)
    assert await buffer.rules() == ["redundant-override"]
    offered = await buffer.actions()
    project.findings("lint", "--fix")
    assert ("Remove endpoint" in offered) == (path.read_text() != redundant) == (not is_sparse)


async def test_an_edit_names_the_version_of_the_text(open_file):
    buffer = open_file("").type(scale('attr { name: "a|xs" }'))
    (action,) = await buffer.code_actions()
    assert [each.text_document.version for each in action.edit.document_changes] == [buffer.version]


def outline(symbols):
    return [(each.name, each.detail, *outline(each.children or ())) for each in symbols]


async def test_document_symbols_list_ops_and_their_entries(open_file):
    text = scale('endpoint { name: "grow" }', 'attr { name: "axis" rename_to: "dim" }', "in_arg {")
    symbols = await open_file(f"op {{}}\n{text}").symbols()
    assert outline(symbols) == [
        ("Scale", "op", ("grow", "endpoint"), ("axis", "attr, renamed to dim"))
    ]
    assert text_in(f"op {{}}\n{text}", symbols[0].selection_range) == '"Scale"'
    shift = outline(await open_file(OPS, "ops.pbtxt").symbols())[1]
    assert shift == ("Shift", "op", ("x", "input_arg"), ("y", "output_arg"))


async def test_equal_entries_of_an_op_list_each_have_their_own_positions(open_file):
    attr = '  attr {\n    name: "k"\n    type: "int"\n    default_value {\n      i: 1\n    }\n  }\n'
    text = "".join(f'op {{\n  name: "{name}"\n{attr}}}\n' for name in "AB")
    buffer = open_file(text, "ops.pbtxt")
    names = [each.children[0].selection_range for each in await buffer.symbols()]
    assert [(each.start.line, text_in(text, each)) for each in names] == [(3, '"k"'), (13, '"k"')]
    assert [each.start_line for each in await buffer.folding_ranges()] == [0, 2, 5, 10, 12, 15]


async def test_blocks_lists_and_heredocs_fold(open_file):
    text = scale('endpoint { name: "a" }', "description: <<END\n{\nEND", 'arg_order: [\n"a"\n]')
    folds = [(each.start_line, each.end_line) for each in await open_file(text).folding_ranges()]
    assert folds == [(0, 8), (3, 4), (6, 7)]
    assert await open_file("node {\n\n}", "graph.pbtxt").folding_ranges() is None


@pytest.mark.parametrize(
    ("name", "text", "labels"),
    [
        ("apidefgen.yaml", "docs:\n  title: T\n  |\n  out: site\n", "hidden, repo_url"),
        ("apidefgen.yaml", "\ufeffdocs:\r\n\thidden: |\r\nops: [", "true, false"),
        ("apidefgen.yaml", "targets: {cpp: {layers: [a, b], ou|", "templates, out, package"),
        ("apidefgen.yaml", "releases:\n  - name: a\n  - tag: b\n    |", "name, ops"),
        ("apidefgen.yaml", "lint:\n  rules:\n    file-name: w|", "error, warning, note, off"),
        ("apidefgen.yaml", "layers:\n  - |", ""),
        ("apidefgen.yaml", "unknown:\n  |", ""),
        ("apidefgen.yaml", "docs:\n  # hid|", ""),
        ("apidefgen.yaml", 'docs: {title: "a |"}', ""),
        ("other.yaml", "|", ""),
    ],
)
async def test_yaml_completion_follows_the_schema(open_file, name, text, labels):
    assert ", ".join(await open_file(text, name).completions()) == labels


@pytest.mark.parametrize(
    ("name", "subject"), [("apidefgen.yaml", "config"), ("go/target.yaml", "target")]
)
async def test_an_empty_yaml_file_completes_every_key(project, open_file, name, subject):
    schema = json.loads(project.run("schema", subject).stdout)
    offered = await open_file("|", name).completions()
    assert list(offered) == list(schema["properties"])


@pytest.mark.parametrize(("before", "after"), [("pack|", "package: "), ("p|k: a", "package: a")])
async def test_a_completed_key_gets_one_colon(open_file, before, after):
    buffer = open_file(before, "apidefgen.yaml")
    assert edited(buffer.text, [(await buffer.completions())["package"].text_edit]) == after
