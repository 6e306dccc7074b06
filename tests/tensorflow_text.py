"""Builds projects from the installed tensorflow-text, as its maintainers would adopt apidefgen.

`configure_in_place` changes nothing. `build_project` copies the Python modules, and changes them to
call generated functions. To look at that, run `python -m tests.tensorflow_text FOLDER`.
"""

import importlib.util
import json
import re
import shutil
import sys
from pathlib import Path

from tests.support import api_def, run_cli

PACKAGE = "tftext"
INSTALL = "pip install --no-deps tensorflow-text, in the version of your TensorFlow"

_EDITS = {
    r"(\w+) = load_library\.load_op_library\(.*": rf"from {PACKAGE} import _internal as \1",
    r"\btensorflow_text\b(?=[\w.]* import )": PACKAGE,
    # It lists its public names for a function that deletes the others at run time.
    r"(?m)^remove_undocumented\(.*": "",
    r"\b_allowed_symbols\b": "__all__",
}


def installed_folder():
    """Return the folder of tensorflow-text without importing it, or None if it is absent."""
    spec = importlib.util.find_spec("tensorflow_text")
    return Path(spec.origin).parent if spec else None


def configure_in_place(folder):
    """Write a config that reads the installed package where it is, and return its path."""
    source, folder = installed_folder(), Path(folder)
    flags = [each for library in op_libraries() for each in ("--library", library)]
    run_cli("extract", *flags, "--out", folder / "ops.pbtxt")
    python = {"source": str(source), "private": ["tensorflow_text.python.*"]}
    config = {"package": "tensorflow_text", "ops": "ops.pbtxt", "python": python}
    _write(folder / "apidefgen.yaml", json.dumps(config))
    return folder / "apidefgen.yaml"


def op_libraries():
    """Return the paths of the installed op libraries."""
    return sorted(installed_folder().glob("python/**/*.so"))


def build_project(folder):
    """Write the project into a folder, and return the path of its config."""
    source, folder = installed_folder(), Path(folder)
    for file in source.rglob("*"):
        name = file.relative_to(source)
        is_extension = name.parts[0] == "core"
        if file.suffix == ".py":
            _write(folder / "modules" / name, _adapted(file.read_text("utf-8")))
        elif file.suffix == ".so":
            target = folder / "modules" / name if is_extension else folder / "lib" / file.name
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, target)
    # This keeps the `__all__` of the modules inside it out of the package's namespaces.
    _write(folder / "modules/python/__init__.py", '"""The implementation."""\n')
    run_cli("extract", "--library", folder / "lib", "--out", folder / "ops.pbtxt")
    ops = re.findall(r'^op \{\n  name: "(.*)"', (folder / "ops.pbtxt").read_text("utf-8"), re.M)
    _write(folder / "hidden.pbtxt", "".join(api_def(op, "visibility: HIDDEN") for op in ops))
    config = (
        f"package: {PACKAGE}\nops: ops.pbtxt\nlayers: hidden.pbtxt\nlibraries: lib\n"
        "stubs: {modules: modules}\ndocs: {}\n"
    )
    _write(folder / "apidefgen.yaml", config)
    return folder / "apidefgen.yaml"


def _adapted(code):
    for pattern, replacement in _EDITS.items():
        code = re.sub(pattern, replacement, code)
    return code


def _write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


if __name__ == "__main__":
    print(build_project(sys.argv[1]))
