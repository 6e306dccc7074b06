"""Wheels with compiled files: what those need is shipped, and the tag comes from them."""

import os
import platform
import shutil
import struct
import sys
from pathlib import Path

import pytest
from packaging.tags import mac_platforms

from apidefgen.errors import RunError
from apidefgen.generate.wheel_tags import wheel_tag
from apidefgen.project.loading import read_settings
from tests.generate.test_wheel import build_wheel
from tests.support import SUB, op, read_tree, run_process

needs_gcc = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("gcc"), reason="it needs gcc on Linux"
)
WHEEL = "stubs: {distribution: {version: '1', tensorflow: '2.21'}}"


def compile_c(path, *needed, rpath="", flags=(), code=""):
    """Build a library whose function, named like the file, adds 1 to those of `needed`."""

    def function(file):
        return Path(file).name.partition(".")[0]

    code += "".join(f"int {function(each)}();" for each in needed)
    code += (
        f"int {function(path)}() {{ return 1 {''.join(f'+ {function(n)}()' for n in needed)}; }}"
    )
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    flags = [*flags, f"-Wl,-soname,{Path(path).name}", *([f"-Wl,-rpath,{rpath}"] if rpath else [])]
    run_process(
        "gcc", "-shared", "-fPIC", "-xc", "-", "-xnone", *needed, *flags, "-o", path, input=code
    )


def mach_o(architecture, version, needed=(), rpath=""):
    """Return the headers of a macOS library, as `mach-o/loader.h` defines them."""

    def with_text(command, fields, text):
        data = text.encode().ljust((len(text) + 20) // 8 * 8 - 4 * (len(fields) == 0), b"\0")
        offset = 12 + len(fields)
        return struct.pack("<III", command, offset + len(data), offset) + fields + data

    commands = [struct.pack("<6I", 0x32, 24, 1, version[0] << 16 | version[1] << 8, 0, 0)]
    commands += [with_text(0xC, bytes(12), name) for name in needed]
    commands += [with_text(0x8000001C, b"", rpath)] if rpath else []
    cpu = {"x86_64": 0x01000007, "arm64": 0x0100000C}[architecture]
    body = b"".join(commands)
    return struct.pack("<8I", 0xFEEDFACF, cpu, 0, 6, len(commands), len(body), 0, 0) + body


@needs_gcc
@pytest.mark.parametrize(
    ("helper", "rpath", "expected"),
    [
        ("tree/lib/libhelper.so", "$ORIGIN", "libhelper.so libinner.so ops.so"),
        (
            "tree/lib/more/libhelper.so",
            "/nowhere:${ORIGIN}/more",
            "more/libhelper.so more/libinner.so ops.so",
        ),
        (
            "tree/libs/libhelper.so",
            "$ORIGIN/../libs",
            "lib/ops.so libs/libhelper.so libs/libinner.so",
        ),
        ("tree/lib/libhelper.so", "$ORIGIN/../lib", "lib/libhelper.so lib/libinner.so lib/ops.so"),
    ],
)
def test_a_library_loads_from_the_wheel_alone(workspace, helper, rpath, expected):
    inner = str(Path(helper).with_name("libinner.so"))
    compile_c(inner)
    compile_c(helper, inner, rpath="$ORIGIN")
    compile_c("tree/lib/ops.so", helper, rpath=rpath)
    compile_c("tree/lib/libunused.so")
    workspace.project(SUB, config=f"libraries: tree/lib/ops.so\n{WHEEL}")
    assert " needs " not in workspace.run("generate", "stubs").stderr
    copies = read_tree("build/python/tfops/_libraries")
    assert sorted(copies) == expected.split()
    shutil.rmtree("tree")
    (ops,) = (name for name in copies if name.endswith("ops.so"))
    assert f'"_libraries/{ops}"' in Path("build/python/tfops/__init__.py").read_text()
    script = f"import ctypes; print(ctypes.CDLL('build/python/tfops/_libraries/{ops}').ops())"
    assert run_process(sys.executable, "-c", script).stdout == "3\n"


@needs_gcc
@pytest.mark.parametrize(("tags", "is_found"), [("disable", True), ("enable", False)])
def test_rpath_applies_to_indirect_dependencies_and_runpath_does_not(workspace, tags, is_found):
    compile_c("libinner.so")
    compile_c("libhelper.so", "libinner.so")
    compile_c("ops.so", "libhelper.so", rpath="$ORIGIN", flags=[f"-Wl,--{tags}-new-dtags"])
    workspace.project(SUB, config=f"libraries: ops.so\n{WHEEL}")
    stderr = workspace.run("generate", "stubs").stderr
    assert ("libhelper.so needs libinner.so" in stderr) != is_found
    script = "import ctypes; ctypes.CDLL('build/python/tfops/_libraries/ops.so')"
    run_process(sys.executable, "-c", script, code=0 if is_found else 1)


@needs_gcc
def test_only_dependencies_that_users_lack_get_a_warning(workspace):
    compile_c("elsewhere/libcudart.so.12")
    compile_c("libtensorflow_framework.so.2")
    needed = ["elsewhere/libcudart.so.12", "libtensorflow_framework.so.2"]
    compile_c("ops.so", *needed, rpath=f"$ORIGIN:{Path('elsewhere').resolve()}", flags=["-lm"])
    workspace.project(SUB, config=f"libraries: ops.so\n{WHEEL}")
    stderr = workspace.run("generate", "stubs").stderr
    assert stderr.count(" needs ") == stderr.count("ops.so needs libcudart.so.12") == 1
    assert list(read_tree("build/python/tfops/_libraries")) == ["ops.so"]


@needs_gcc
def test_a_library_that_is_needed_by_the_name_of_a_link_is_copied_once(workspace):
    compile_c("lib/base.so.1")
    compile_c("lib/above.so", "lib/base.so.1", rpath="$ORIGIN")
    Path("lib/base.so").symlink_to("base.so.1")
    workspace.project(SUB, config="libraries: lib").run("generate", "stubs")
    assert sorted(read_tree("build/python/tfops/_libraries")) == ["above.so", "base.so.1"]


@needs_gcc
@pytest.mark.parametrize("given", ["mine/cc/ops.so", "tree/ops.so"])
@pytest.mark.parametrize("place", [shutil.copy, os.symlink])
def test_a_library_that_the_modules_have_is_shipped_once(workspace, given, place):
    helper = str(Path(given).with_name("libhelper.so"))
    compile_c(helper)
    compile_c("tree/ops.so", helper, rpath="$ORIGIN")
    Path("mine/cc").mkdir(parents=True, exist_ok=True)
    place(Path("tree/ops.so").resolve(), "mine/cc/ops.so")
    config = WHEEL.replace("{", "{modules: mine, ", 1)
    workspace.project(SUB, config=f"libraries: {given}\n{config}")
    assert " needs " not in workspace.run("generate", "stubs").stderr
    shipped = sorted(name for name in read_tree("build/python/tfops") if name.endswith(".so"))
    assert shipped == ["cc/libhelper.so", "cc/ops.so"]
    assert '"cc/ops.so"' in Path("build/python/tfops/__init__.py").read_text()
    script = "import ctypes; print(ctypes.CDLL('build/python/tfops/cc/ops.so').ops())"
    assert run_process(sys.executable, "-c", script).stdout == "2\n"


ECHO_OP = """
#include "tensorflow/core/framework/op.h"
REGISTER_OP("Echo").Input("x: float").Output("y: float");
"""
OWN_LOADER = """
import os
import tensorflow as tf

library = tf.load_op_library(os.path.join(os.path.dirname(__file__), "ops.so"))
"""


@pytest.mark.slow
def test_a_modules_own_loader_gets_the_ops_after_the_package_has_loaded(workspace, compile_library):
    workspace.write("mine/ops.so", compile_library(ECHO_OP).read_bytes())
    workspace.write("mine/own.py", OWN_LOADER)
    config = "libraries: mine/ops.so\nstubs: {modules: mine, out: .}"
    workspace.project(op("Echo", "x: float", "y: float"), config=config).run("generate", "stubs")
    script = "import tfops; tfops.load_libraries(); from tfops.own import library; library.echo"
    run_process(sys.executable, "-c", script)


def test_a_macos_wheel_has_its_dependencies_and_a_tag_that_pip_accepts(workspace):
    needed = ["@rpath/libhelper.dylib", "/usr/lib/libc++.1.dylib", "/opt/homebrew/lib/libomp.dylib"]
    workspace.write("ops.so", mach_o("arm64", (15, 3), needed, "@loader_path"))
    workspace.write("libhelper.dylib", mach_o("arm64", (12, 0), ["@loader_path/a/libinner.dylib"]))
    workspace.write("a/libinner.dylib", mach_o("arm64", (12, 0)))
    workspace.project(SUB, config=f"libraries: ops.so\n{WHEEL}")
    stderr = workspace.run("generate", "stubs").stderr
    assert stderr.count(" needs ") == stderr.count("needs /opt/homebrew/lib/libomp.dylib") == 1
    name, files, _ = build_wheel("build/python")
    assert name == "tfops-1-py3-none-macosx_15_0_arm64.whl"
    assert "macosx_15_0_arm64" in mac_platforms((15, 3), "arm64")
    assert files >= {"tfops/_libraries/libhelper.dylib", "tfops/_libraries/a/libinner.dylib"}


@needs_gcc
def test_an_extension_module_without_a_version_gets_the_python_that_builds_the_wheel(workspace):
    compile_c("mine/fast.so", code="void PyInit_fast() {}")
    workspace.write("mine/for_windows.pyd", "")
    workspace.project(SUB, config="stubs: {modules: mine, distribution: {version: '1'}}")
    workspace.run("generate", "stubs")
    name, files, _ = build_wheel("build/python")
    python = f"cp{sys.version_info.major}{sys.version_info.minor}"
    assert name == f"tfops-1-{python}-{python}-linux_{platform.machine()}.whl"
    assert files >= {"tfops/fast.so", "tfops/for_windows.pyd"}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a.so": mach_o("x86_64", (10, 15))}, ("py3-none", "macosx_10_15_x86_64")),
        ({"a.abi3.so": mach_o("arm64", (11, 0))}, ("cp310-abi3", "macosx_11_0_arm64")),
        ({"a.cpython-311-x86_64-linux-gnu.so": b"", "b.abi3.so": b""}, ("cp311-cp311", None)),
        ({"a.cp313t-win_amd64.pyd": b""}, ("cp313-cp313t", None)),
        ({"a.cpython-311-darwin.so": b"", "b.cpython-312-darwin.so": b""}, "versions of Python"),
        ({"a.so": mach_o("arm64", (12, 0)), "b.so": mach_o("x86_64", (12, 0))}, "platforms"),
    ],
)
def test_the_tag_suits_every_file(workspace, files, expected):
    paths = [workspace.write(name, content) for name, content in files.items()]
    if isinstance(expected, str):
        with pytest.raises(RunError, match=f"different {expected}"):
            wheel_tag(paths)
    else:
        assert wheel_tag(paths) == expected


def test_init_skips_the_python_extension_modules_of_a_folder(workspace):
    workspace.write("ops.pbtxt", SUB)
    workspace.write("lib/ops.cpython-311-x86_64-linux-gnu.so", b"\0TF_NewStatus\0")
    workspace.write("lib/fast.so", b"\0PyInit_fast\0")
    result = workspace.run("init", "--ops", "ops.pbtxt", "--library", "lib")
    assert "Skipped lib/fast.so" in result.output
    libraries = read_settings(Path("apidefgen.yaml")).libraries
    assert libraries == (Path("lib/ops.cpython-311-x86_64-linux-gnu.so"),)
