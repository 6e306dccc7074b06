"""After an edit, a target renders only what changed, and gives the same files as a cold run."""

import jinja2
import pytest

from apidefgen.project.loading import load_what_exists, read_settings
from tests.support import ROOT, SUB, api_def, op
from tests.targets.support import with_target

OPS = SUB + op("AcmeFoo", "", "a: bool, b: bool") + op("Neg", "", "", "k: int = i: 0")
IN_MATH = api_def("Neg", 'endpoint { name: "math.Neg" }')
#: Each replaces one file. An op that is added can rename the types of another.
EDITS = [
    ("lang.pbtxt", api_def("Sub", 'summary: "New."')),
    ("lang.pbtxt", api_def("Sub", 'endpoint { name: "math.Sub" } endpoint { name: "Minus" }')),
    ("more.pbtxt", api_def("Neg", "visibility: SKIP")),
    ("ops.pbtxt", OPS + op("Acme>Foo", "", "a: bool, b: bool")),
    ("more.pbtxt", IN_MATH),
    ("lang.pbtxt", api_def("Sub", "visibility: HIDDEN")),
]
EACH = """files:
  - {template: main.jinja, each: op, path: "op/{{ op.type_name | lower }}"}
  - {template: main.jinja, each: function, path: "function/{{ function }}"}
  - {template: space.jinja, each: namespace, path: "namespace/_{{ namespace.path | join }}"}
"""


class Session:
    """Loads the project again and again, as `generate --watch` does."""

    def __init__(self, workspace, templates="lang", **files):
        config = (
            f"targets: {{lang: {{templates: '{templates}', layers: [lang.pbtxt, more.pbtxt]}}}}"
        )
        with_target(workspace, OPS, manifest=EACH)
        workspace.project(OPS, config=config).write("more.pbtxt", IN_MATH)
        workspace.write("lang/space.jinja", "{{ namespace.ops | join(' ', 'summary') }}")
        for name, text in files.items():
            workspace.write(f"lang/{name}.jinja", text)
        self.config, self.project = workspace.path / "apidefgen.yaml", None
        self.render()

    def render(self):
        self.project = load_what_exists(read_settings(self.config), previous=self.project)
        return self.project.targets[0].render()

    def render_cold(self):
        return load_what_exists(read_settings(self.config)).targets[0].render()


@pytest.mark.parametrize("folder", ["templates/cpp", "examples/java"])
def test_our_targets_give_what_a_cold_run_gives(workspace, folder):
    session = Session(workspace, ROOT / folder)
    for name, text in EDITS:
        workspace.write(name, text)
        assert session.render() == session.render_cold()


ALL = "{{ ops | join(' ', 'summary') }}"


@pytest.mark.parametrize(
    ("main", "part"),
    [
        ("{{ op.type_name }} {{ op.summary }} {{ function is defined }}", ""),
        (ALL, ""),
        ("{{ namespaces[0].functions | length }}", ""),
        ("{% include 'part.jinja' %}", ALL),
        ("{% extends 'part.jinja' %}", ALL),
        ("{% include ['part.jinja'] | first %}", ALL),
        ("{% include 'absent' ignore missing %}{{ op.summary }}", ""),
        ("{{ render('part.jinja', op) }}", ALL),
        (
            "{% import 'part.jinja' as p %}{{ p.all() }}",
            f"{{% macro all() %}}{ALL}{{% endmacro %}}",
        ),
        (
            "{% from 'part.jinja' import seen %}{{ seen.append(op.summary) or seen }}",
            "{% if true %}{% set seen = [] %}{% endif %}",
        ),
    ],
)
def test_a_template_that_reads_other_ops_is_rendered_again(workspace, main, part):
    session = Session(workspace, main=main, part=part)
    for name, text in EDITS:
        workspace.write(name, text)
        assert session.render() == session.render_cold()


def test_only_the_edited_op_is_rendered_again(workspace, monkeypatch):
    session, rendered, render = (
        Session(workspace, ROOT / "templates/cpp"),
        set(),
        jinja2.Template.render,
    )

    def record(template, variables=()):
        if "op" in variables:
            rendered.add(variables["op"].name)
        return render(template, variables)

    monkeypatch.setattr(jinja2.Template, "render", record)
    workspace.write(*EDITS[0])
    assert b"@brief New." in session.render()["tfops/top-level.h"]
    assert rendered == {"Sub"}


def test_an_edit_of_a_template_or_the_settings_takes_effect(workspace):
    # Jinja applies a filter to a constant when it compiles the template.
    main = "{% include 'part.jinja' %} {{ 'if' | identifier }} {{ package }}"
    session = Session(workspace, main=main, part="one")
    workspace.write("lang/part.jinja", "two")
    assert session.render()["op/sub"] == b"two if tfops"
    workspace.write("lang/target.yaml", EACH + "reserved: {words: if}")
    assert session.render()["op/sub"] == b"two if_ tfops"
    workspace.write("apidefgen.yaml", session.config.read_text() + "\npackage: acme")
    assert session.render()["op/sub"] == b"two if_ acme"


def test_render_needs_a_function_an_op_or_a_namespace(workspace):
    with_target(workspace, SUB, template="\n{{ render('main.jinja', 'Sub') }}")
    error = workspace.run("generate", code=1).stderr
    assert error.startswith("lang/main.jinja:2:1: error: ")
    assert "'render' needs a function, an op or a namespace" in error
