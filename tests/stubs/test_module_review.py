"""Review of the names that hand-written modules give the package."""

from pathlib import Path

import pytest

from tests.support import SUB, api_def

BASE = {
    "nn/wrappers.py": "__all__ = ['relu', 'gelu']",
    "layers.py": "class Dense: ...",
    "extras/__init__.py": "x = 1",
    "extras/tools.py": "__all__ = ['saw']",
    "_helpers.py": "",
    "gradients.py": "",
}
CASES = {
    "a wrapper goes": ({"nn/wrappers.py": "__all__ = ['relu']"}, ["nn.gelu"]),
    "its file goes": ({"nn/wrappers.py": None}, ["nn.gelu", "nn.relu"]),
    "it moves": ({"nn/wrappers.py": None, "nn/_more.py": BASE["nn/wrappers.py"]}, []),
    "a module goes": ({"layers.py": None}, ["layers"]),
    "it becomes a folder": ({"layers.py": None, "layers/dense.py": ""}, ["layers.Dense"]),
    "a package's name goes": ({"extras/tools.py": "__all__ = []"}, ["extras.tools.saw"]),
    "a package goes": ({"extras/__init__.py": None, "extras/tools.py": None}, ["extras"]),
    "a private module goes": ({"_helpers.py": None}, []),
    "the gradients go": ({"gradients.py": None}, ["load_libraries"]),
}


@pytest.fixture
def base(workspace):
    workspace.project(SUB, config="stubs: {modules: mine}")
    for name, text in BASE.items():
        workspace.write(f"mine/{name}", text)
    return workspace.commit()


@pytest.mark.parametrize(("edits", "lost"), CASES.values(), ids=CASES)
def test_a_name_that_leaves_the_package_is_a_break(workspace, base, edits, lost):
    for name, text in edits.items():
        if text is None:
            Path("mine", name).unlink()
        else:
            workspace.write(f"mine/{name}", text)
    findings = workspace.findings("review", "--base", base, code=int(bool(lost)))
    expected = [("export-removed", name) for name in lost]
    assert [(each["rule"], each["subject"]) for each in findings] == expected


def test_a_generated_function_may_take_a_wrappers_place(workspace, base):
    layer = api_def("Sub", 'endpoint { name: "Sub" }', 'endpoint { name: "nn.gelu" }')
    workspace.project(SUB, layer, config="stubs: {modules: mine}")
    workspace.write("mine/nn/wrappers.py", "__all__ = ['relu']")
    workspace.run("review", "--base", base)


def test_release_notes_name_the_wrapper(workspace, base):
    workspace.write("mine/nn/wrappers.py", "__all__ = ['relu']")
    assert "`nn.gelu` is removed" in workspace.run("changelog", "--base", base).stdout


def test_a_sparse_checkout_loses_no_name(workspace, base):
    workspace.git("sparse-checkout", "set", "mine/nn")
    assert not Path("mine/extras").exists()
    assert workspace.findings("review", "--base", base, code=0) == []
