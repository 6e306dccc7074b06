"""`--distribution`, and which libraries a package gets. The tutorial's test installs a real one."""

import json
import re
import sys
import sysconfig
import zipfile
from email import message_from_bytes
from pathlib import Path

import pytest

from tests.support import ROOT, SUB, op, read_tree, run_process


def records(tensorflow="2.19.1", **ops_by_library):
    fields = (
        {"name": f"{name}.so", "tensorflow": tensorflow, "sha256": "", "ops": ops}
        for name, ops in ops_by_library.items()
    )
    return "".join(f"# apidefgen library: {json.dumps(each)}\n" for each in fields)


def build_wheel(folder):
    flags = ["--no-deps", "--no-build-isolation", "--no-index", "--wheel-dir", "dist"]
    run_process(sys.executable, "-m", "pip", "wheel", *flags, folder)
    (wheel,) = Path("dist").iterdir()
    with zipfile.ZipFile(wheel) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    (metadata,) = (content for name, content in files.items() if name.endswith("/METADATA"))
    return wheel.name, {name for name in files if ".dist-info" not in name}, metadata


METADATA = r"""
package: acme.text
libraries: lib
stubs:
  distribution:
    description: "Say \"hi\" \\ é"
    license: Apache-2.0
    readme: about.md
    authors: ["Acme, Inc. <ops@example.org>", Others]
    urls: {Source code: "https://example.org/acme"}
    dependencies: [numpy>=1.26, "foo @ https://example.org/{x}.whl"]
"""


def test_a_wheel_has_the_libraries_a_platform_and_the_metadata(workspace):
    workspace.project(records(one=["Sub"]) + SUB, config=METADATA)
    workspace.write("lib/one.so", b"\x7fELF\0")
    workspace.write("about.md", "\ufeff# About\r\n")
    workspace.write(".gitignore", "build/\n*.so\n")
    workspace.run("generate", "stubs", "--distribution", "1.2")
    name, files, metadata = build_wheel("build/python")
    assert name == f"acme_text-1.2-py3-none-{sysconfig.get_platform().replace('-', '_')}.whl"
    names = ["__init__.py", "_libraries/one.so", "_runtime.py", "py.typed"]
    assert files == {f"acme/text/{each}" for each in names}
    assert 'Summary: Say "hi" \\ é\n' in metadata.decode()
    fields = message_from_bytes(metadata)
    assert sorted(fields.get_all("Requires-Dist")) == [
        "foo @ https://example.org/{x}.whl",
        "numpy>=1.26",
        "tensorflow==2.19.*",
    ]
    assert fields["Project-URL"] == "Source code, https://example.org/acme"
    assert "ops@example.org" in fields["Author-email"]
    assert (fields["License-Expression"], fields.get_payload()) == ("Apache-2.0", "# About\n")
    workspace.run("generate", "stubs", "--distribution", "1.2", "--check")


def test_a_wheel_without_libraries_is_pure(workspace):
    workspace.project(SUB, config="stubs: {distribution: {version: 2.10}}").run("generate")
    name, _, metadata = build_wheel("build/python")
    assert name == "tfops-2.10-py3-none-any.whl"
    assert b"Requires-Dist: tensorflow>=2.16" in metadata
    assert workspace.package().__version__ == "2.10"


def test_without_a_version_the_project_files_are_removed(workspace):
    workspace.project(SUB).run("generate", "stubs")
    before = read_tree("build")
    workspace.run("generate", "stubs", "--distribution", "1")
    workspace.run("generate", "stubs", "--check", code=1)
    workspace.run("generate", "stubs")
    assert read_tree("build") == before


def test_a_pyproject_of_ones_own_is_never_replaced(workspace):
    workspace.project(SUB).write("pyproject.toml", "mine")
    result = workspace.run("generate", "stubs", "--out", ".", "--distribution", "1", code=2)
    assert "pyproject.toml was not written by apidefgen" in result.stderr
    assert not Path("tfops").exists()


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("2.20", "tensorflow==2.20.*"),
        (">=2.20,<2.22", "tensorflow>=2.20,<2.22"),
        ("tensorflow-cpu==2.21.0", "tensorflow-cpu==2.21.0"),
    ],
)
def test_the_config_can_name_the_tensorflow(workspace, given, expected):
    config = f"stubs: {{distribution: {{version: '1', tensorflow: '{given}'}}}}"
    workspace.project(SUB, config=config).run("generate", "stubs")
    assert f'    "{expected}",\n' in Path("build/python/pyproject.toml").read_text()


@pytest.mark.parametrize(
    ("key", "value"),
    [
        *(
            (key, "not / valid")
            for key in ("version", "name", "license", "dependencies", "tensorflow")
        ),
        *(("authors", each) for each in ("Jane <j@example.org> (lead)", "J <j>", "J <j@>", "")),
        ("authors", "Jane <é@example.org>"),
        ("name", "acme\n"),
        ("urls", {"Source": "a\nRequires-Dist: b"}),
        *(("urls", {label: "https://example.org"}) for label in ("Docs, old", "x" * 33, " ")),
        *(("urls", {"Docs": url}) for url in ("example.org/docs", "example.org:80", "https://")),
        ("readme", "absent.md"),
    ],
)
def test_metadata_that_pip_would_reject_is_an_error_at_its_line(workspace, key, value):
    version = "" if key == "version" else "version: '1'"
    config = f"stubs:\n  distribution:\n    {version}\n    {key}: {json.dumps(value)}"
    workspace.project(SUB, config=config)
    assert workspace.run("generate", "stubs", code=1).stderr.startswith("apidefgen.yaml:6:")
    found = [each for each in workspace.findings("lint") if each["rule"] == "invalid-config"]
    assert [each["line"] for each in found] == [6]


def test_a_readme_that_is_not_utf_8_is_an_error_at_its_line(workspace):
    workspace.project(SUB, config="stubs: {distribution: {version: '1', readme: about.md}}")
    workspace.write("about.md", b"# About\nCaf\xe9\n")
    assert workspace.run("generate", "stubs", code=1).stderr.startswith("about.md:2:4: error")


def test_a_bad_version_in_the_flag_is_a_usage_error(workspace):
    result = workspace.project(SUB).run("generate", "stubs", "--distribution", "x y", code=2)
    assert "write it like 1.2.0" in result.stderr


def test_a_wheel_that_would_lack_its_library_is_rejected(workspace):
    workspace.project(records(one=["Sub"]) + SUB, config="libraries: one.so").write("one.so", "")
    flags = ["--distribution", "1", "--no-copy-libraries"]
    assert "would lack one.so" in workspace.run("generate", "stubs", *flags, code=2).stderr


def test_an_unknown_tensorflow_version_is_not_guessed(workspace):
    workspace.project(SUB, config="libraries: one.so").write("one.so", "")
    result = workspace.run("generate", "stubs", "--distribution", "1", code=2)
    assert "cannot tell which TensorFlow" in result.stderr


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ([], "a b c kernels"),
        (["--only", "B"], "b kernels"),
        (["--only", "A"], "a c kernels"),
        (["--exclude", "A"], "b c kernels"),
    ],
)
def test_only_the_needed_libraries_are_copied(workspace, flags, expected):
    header = records(a=["A"], b=["B"], c=["C"], kernels=[])
    workspace.project(header + op("A") + op("B") + op("C"), config="libraries: lib/*.so")
    for name, content in {"a": "links against c.so\0", "b": "", "c": "", "kernels": ""}.items():
        workspace.write(f"lib/{name}.so", content)
    workspace.run("generate", "stubs", *flags)
    copies = read_tree("build/python/tfops/_libraries")
    assert sorted(copies) == [f"{name}.so" for name in expected.split()]


def test_all_libraries_are_copied_where_their_ops_are_unknown(workspace):
    workspace.project(op("A") + op("B"), config="libraries: lib")
    for name in "ab":
        workspace.write(f"lib/{name}.so", "")
    assert "gets every library" in workspace.run("generate", "stubs", "--only", "A").stderr
    assert len(read_tree("build/python/tfops/_libraries")) == 2


def test_init_names_the_folder_of_a_dotted_package(workspace):
    workspace.write("ops.pbtxt", SUB)
    started = workspace.run("init", "--ops", "ops.pbtxt", "--package", "acme.text")
    assert "writes build/python/acme/text " in started.stdout


def test_the_manuals_lines_for_a_project_of_ones_own_give_a_whole_wheel(workspace):
    page = (ROOT / "docs/wheels.md").read_text("utf-8")
    for name, text in re.findall(r"<!-- file: (\S+) -->\n```\w+\n(.*?)```", page, re.DOTALL):
        workspace.write(name, text)
    workspace.project(records(one=["Sub"]) + SUB, config="libraries: one.so").write("one.so", "")
    workspace.write("src/acme/__init__.py", "")
    workspace.run("generate", "stubs", "--out", "src", "--package", "acme.ops")
    name, files, _ = build_wheel(".")
    assert name.endswith(f"-{sysconfig.get_platform().replace('-', '_')}.whl")
    assert files >= {"acme/__init__.py", "acme/ops/py.typed", "acme/ops/_libraries/one.so"}
