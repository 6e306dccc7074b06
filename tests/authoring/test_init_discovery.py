"""`init` without flags, in a library that exists already."""

import pytest
import yaml

from tests.support import read_tree

OP = 'REGISTER_OP("Scale").Input("x: float").Output("y: float");\n'
LOADER = 'import tensorflow as tf\n\nscale = tf.load_op_library("ops.so").scale\n'


def config_after_init(workspace, files, *flags):
    for name, content in files.items():
        workspace.write(name, content)
    workspace.run("init", *flags)
    assert read_tree(".").keys() - files.keys() == {"apidefgen.yaml"}
    return yaml.safe_load((workspace.path / "apidefgen.yaml").read_text())


@pytest.mark.parametrize(
    ("folder", "name"),
    [("acme", "acme"), ("src/acme", "acme"), ("bindings/py/acme", "acme"), ("src/a/ops", "a.ops")],
)
def test_finds_the_package_that_loads_the_ops(workspace, folder, name):
    files = {
        "cc/ops.cc": OP,
        f"{folder}/__init__.py": LOADER,
        "src/__init__.py": "",
        "tests/__init__.py": LOADER,
        **{f"tools/{each}.py": "" for each in ("__init__", "a", "b")},
    }
    config = config_after_init(workspace, files)
    assert (config["package"], config["python"]) == (name, {"source": folder})
    workspace.run("generate")
    assert (workspace.path / "build/site/python/scale/index.html").exists()


def test_proposes_to_hide_the_python_folder_and_names_other_packages(workspace):
    for name in "first", "second":
        workspace.write(f"{name}/__init__.py", f"from {name}.python.ops.scaling import scale")
        workspace.write(f"{name}/python/ops/__init__.py", "")
        workspace.write(f"{name}/python/ops/scaling.py", LOADER)
    workspace.write("first/cc/ops.cc", OP)
    said = workspace.run("init").stderr
    assert "package first in first" in said
    assert "To choose second instead, use --package" in said
    (workspace.path / "apidefgen.yaml").unlink()
    config = config_after_init(workspace, read_tree("."), "--package", "second")
    assert config["python"] == {"source": "second", "private": ["second.python.*"]}


def test_proposes_to_hide_other_folders_that_are_not_for_users(workspace):
    files = {
        "ops.cc": OP,
        "acme/__init__.py": f"{LOADER}from acme import core\ndel core\n",
        "acme/audio/__init__.py": "from .python.ops import mix",
        **{
            f"acme/{each}/ops.py": ""
            for each in ("audio/python", "core/test", "benchmarks", "python")
        },
    }
    private = config_after_init(workspace, files)["python"]["private"]
    assert private == ["acme.audio.python.*", "acme.benchmarks.*", "acme.core.*"]


def test_covers_the_projects_own_registrations(workspace):
    files = {
        "acme/image/cc/ops.cc": OP,
        "acme/text/cc/ops.cc": OP.replace("Scale", "Split"),
        "gpu/ops.cu.cc": OP.replace("Scale", "Blur"),
        "gpu/third_party/ops.cc": OP.replace("Scale", "Foreign"),
        "examples/ops.cc": OP.replace("Scale", "Example"),
        "kernels/scale.cc": "// See REGISTER_OP.",
        "kernels/scale_test.cc": OP,
    }
    config = config_after_init(workspace, files)
    assert config["op_sources"] == ["acme", "gpu/ops.cu.cc"]
    assert "python" not in config


def test_says_what_to_give_if_it_finds_nothing(workspace):
    assert "--op-source PATH" in workspace.run("init", code=2).stderr
    assert read_tree(".") == {}


def test_writes_the_config_although_a_registration_has_an_error(workspace):
    workspace.write("ops.cc", OP.replace("float", "flaot"))
    assert "ops.cc:1:32: error" in workspace.run("init", code=1).stderr
    assert (workspace.path / "apidefgen.yaml").exists()


def test_review_finds_the_package_where_the_base_had_it(workspace):
    workspace.write("acme/ops.cc", OP)
    workspace.write("acme/__init__.py", f"{LOADER}def old(): ...\n")
    workspace.commit()
    workspace.git("rm", "-r", "acme")
    workspace.write("src/cc/scale.cc", "// Rewritten.\n" * 20 + OP)
    workspace.write("src/acme/__init__.py", "# Rewritten.\n" * 20 + LOADER)
    workspace.run("init")
    (finding,) = workspace.findings("review", "--base", "main", code=1)
    assert finding["rule"] == "export-removed"
    assert "old" in finding["message"]


@pytest.mark.parametrize(
    ("remote", "url"),
    [
        ("https://github.com/acme/ops.git", "https://github.com/acme/ops/blob/HEAD"),
        ("https://me:se@cret@github.com/acme/ops/", "https://github.com/acme/ops/blob/HEAD"),
        ("git@github.com:acme/tf.ops.git", "https://github.com/acme/tf.ops/blob/HEAD"),
        ("ssh://git@gitlab.com:22/acme/ml/ops", "https://gitlab.com/acme/ml/ops/-/blob/HEAD"),
        ("https://github.com/acme/ops?token=secret", None),
        ("https://github.com.example.invalid/acme/ops", None),
        ("../github.com/acme/ops", None),
    ],
)
def test_proposes_source_links_from_the_remote_without_its_credentials(workspace, remote, url):
    workspace.write("ops.cc", OP)
    workspace.commit()
    workspace.git("remote", "add", "origin", remote)
    workspace.run("init")
    config = yaml.safe_load((workspace.path / "apidefgen.yaml").read_text())
    assert config["docs"].get("repo_url") == url


def test_review_needs_no_content_of_an_unrelated_file_that_git_lacks(workspace):
    files = {"ops.cc": OP, "acme/__init__.py": LOADER, "data.bin": "old"}
    for name, content in files.items():
        workspace.write(name, content)
    base = workspace.commit()
    blob = workspace.git("rev-parse", "HEAD:data.bin")
    workspace.git("mv", "data.bin", "moved.bin")
    workspace.write("moved.bin", "new")
    workspace.commit()
    (workspace.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    workspace.run("init")
    workspace.write("ops.cc", OP.replace("x:", "z:"))
    assert "parameter-renamed" in workspace.run("review", "--base", base, code=1).stdout
