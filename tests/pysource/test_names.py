"""Names and imports, checked against what Python does with the same files."""

import importlib
import itertools
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apidefgen.pysource.definitions import Class, Function
from apidefgen.pysource.import_order import early_uses, lost_imports
from apidefgen.pysource.package import Package
from apidefgen.pysource.parsing import File, parse_modules
from apidefgen.pysource.public import Privacy, public_names
from apidefgen.pysource.scanning import code_of

_numbers = itertools.count()


def package_of(files, name="acme"):
    def module_name(file):
        return f"{name}/{file}".removesuffix(".py").removesuffix("/__init__").replace("/", ".")

    unparsed = [File(f, name, module_name(f), text.encode()) for f, text in files.items()]
    return Package(name, parse_modules(unparsed), complete=name)


def real_import(folder, files, module):
    """Writes a package and imports a module. Returns its name, and the module or the error."""
    name = f"random_{next(_numbers)}"
    folder /= name  # A new folder, which Python has not cached.
    (folder / name).mkdir(parents=True)
    for file, text in files.items():
        (folder / name / file).write_text(text)
    sys.path.insert(0, str(folder))
    try:
        return name, importlib.import_module(f"{name}.{module}")
    except (ImportError, NameError, AttributeError) as error:
        return name, error
    finally:
        sys.path.pop(0)


NAMES = st.sampled_from("fgh")


def statements(others):
    """Returns statements for a module that may import from the modules in `others`."""
    own = [
        st.builds("def {}(): ...".format, NAMES),
        st.builds("class {}: ...".format, NAMES),
        st.builds("__all__ = [{!r}]".format, NAMES),
        st.builds("if False:\n def {}(): ...".format, NAMES),
    ]
    if not others:
        return st.one_of(own)
    other = st.sampled_from(others)
    return st.one_of(
        *own,
        st.builds("from .{} import *".format, other),
        st.builds("from .{} import {} as {}".format, other, NAMES, NAMES),
        st.builds("{} = {}".format, NAMES, NAMES),
        st.builds("del {}".format, NAMES),
    )


@settings(max_examples=300)
@given(st.tuples(*(st.lists(statements("abc"[:n]), min_size=2, max_size=5) for n in range(3))))
def test_a_name_leads_to_the_definition_that_python_binds(tmp_path_factory, bodies):
    files = {f"{name}.py": "\n".join(body) for name, body in zip("abc", bodies, strict=True)}
    name, real = real_import(tmp_path_factory.getbasetemp(), {"__init__.py": "", **files}, "c")
    if isinstance(real, Exception):
        return
    package = package_of(files, name)
    for variable in "fgh":
        ours, value = package.find(f"{name}.c.{variable}"), getattr(real, variable, None)
        if isinstance(ours, Function | Class):
            assert value is not None
            assert ours.name == f"{value.__module__}.{value.__name__}"
            assert isinstance(ours, Class) == isinstance(value, type)
        elif value is not None:  # We may not know what it is, but we know that it exists.
            assert variable in package.names.namespace(package.modules[f"{name}.c"])


@settings(max_examples=150)
@given(st.data())
def test_an_import_cycle_is_reported_if_and_only_if_python_fails(tmp_path_factory, data):
    files = {"__init__.py": ""}
    for name in "abc":
        forms = ["from .{0} import {0}_value", "from . import {0}"]
        imports = [form.format(other) for other in "abc" if other != name for form in forms]
        lines = data.draw(st.lists(st.sampled_from(imports), max_size=2, unique=True))
        files[f"{name}.py"] = "\n".join(data.draw(st.permutations([*lines, f"{name}_value = 1"])))
    folder = tmp_path_factory.getbasetemp()
    fails = [isinstance(real_import(folder, files, each)[1], Exception) for each in "abc"]
    package = package_of(files)
    assert bool(early_uses(package, package.modules.values())) == any(fails)


def test_an_import_is_lost_if_only_the_old_version_has_its_source():
    def unbuilt(files):
        return Package("acme", package_of(files).modules.values())

    user = {"m.py": "from ._built import a\nfrom ._kept import b\ndef f():\n from ._gone import c"}
    old = unbuilt({**user, "_kept.py": "b = 1", "_gone.py": "c = 1"})
    found = lost_imports(old, unbuilt({**user, "_kept.py": "b = 2"}))
    assert [(name, location.line) for name, location in found] == [("acme._gone.c", 4)]


def paths(package):
    return [".".join(name.path) for name in public_names(package, Privacy(package.name, ()))]


def test_subpackages_that_import_each_other_have_few_paths():
    names = [f"p{number}" for number in range(30)]
    files = {
        f"{name}/__init__.py": "".join(f"from .. import {each}\n" for each in names if each != name)
        for name in names
    }
    assert len(paths(package_of(files))) == 30 * 30


def test_cycles_of_stars_and_bases_end():
    files = {
        "a.py": "from .b import *\nclass A(B): ...",
        "b.py": "from .a import *\nclass B(A): ...",
    }
    package = package_of(files)
    assert paths(package) == ["a", "b", "a.A", "b.B"]
    assert package.members(package.find("acme.a.A")) == {}


def test_a_long_chain_of_classes_is_followed_up_to_the_limit():
    chain = "".join(f"class C{n + 1}(C{n}): ...\n" for n in range(1200))
    package = package_of({"m.py": f"class C0:\n def f(self): ...\n{chain}"})
    assert package.has_too_many_ancestors(package.find("acme.m.C51"))
    assert len(package.ancestors(package.find("acme.m.C1200"))) <= 51
    assert package.find("acme.m.C50.f").name == "acme.m.C0.f"


@pytest.mark.parametrize("form", ["from .m{} import f", "from .m{} import *"])
def test_a_long_chain_of_imports_is_followed(form):
    files = {f"m{n + 1}.py": form.format(n) for n in range(1200)}
    package = package_of({**files, "m0.py": "def f(): ..."})
    last = package.modules["acme.m1200"]
    assert package.find("acme.m1200.f").name == "acme.m0.f"
    assert (early_uses(package, [last]), package.why_names_are_unknown(last)) == ([], "")


def test_a_long_chain_of_elifs_is_read():
    def branches(indent):
        tests = (f"{'el' if n else ''}if x == {n}: y = g({n})" for n in range(500))
        return "".join(f"{indent}{each}\n" for each in tests)

    package = package_of({"m.py": f"x = 1\n{branches('')}def f(x):\n{branches(' ')}"})
    assert paths(package) == ["m", "m.f", "m.x", "m.y"]
    assert len(code_of(package.find("acme.m.f")).uses) == 500


def test_code_that_is_too_deep_for_python_is_an_error():
    (module,) = parse_modules([File("m.py", "acme", "acme.m", b"x = " + b"-" * 100_000 + b"1")])
    assert "nested too deeply" in module.syntax_error.message
