"""Random Python packages, random edits of them, and callers that can be run on each version.

A `Library` describes a package, and `files` writes it. A function returns its arguments, so a
caller's result shows which parameter got which value. No edit changes what a body does.
"""

import copy
import importlib
import random
import sys
import warnings
from contextlib import contextmanager
from dataclasses import dataclass, field
from textwrap import indent

NAMES = ["axis", "dim", "mask", "rate", "size", "mode", "gain", "step"]
#: Those of the private functions, whose parameters callers reach only through `**kwargs`.
INNER_NAMES = ["alpha", "beta", "gamma", "delta", "kappa", "omega"]
RECEIVERS = "inner", "base_init"
DEFAULTS = ["1", "2", "'a'", "None", "1024", "LIMIT", "(LIMIT, 0)", "Limits.N", "Mode.SUM.value"]
DEFAULTS += ["_computed()", "TABLE['a']"]
DECORATORS = ["wrap", "scaled(2)", "scaled(3)", "functools.cache", "contextlib.contextmanager"]
#: The ways to give `LIMIT` a value.
LIMITS = [
    "LIMIT = {}",
    "LIMIT = {}\nLIMIT *= 4",
    "LIMIT = 0\nif len('a'):\n    LIMIT = {}",
    "for LIMIT in range({}):\n    pass",
    "LIMIT, _ = {}, 0",
]
WRAPPERS = [
    "return function",
    "return lambda *args, **kwargs: ('wrapped', function(*args, **kwargs))",
    "return lambda *args: function(*args)",
]
DATACLASSES = ["", "(frozen=True)", "(eq=False)", "(order=True)", "(kw_only=True)", "(slots=True)"]
SPECIAL = ["", "__slots__ = ()", "__hash__ = None", "def __bool__(self):\n    return False"]
SPECIAL += ["def __eq__(self, other):\n    return True"]
#: Statements that change a function or class after its definition.
PATCHES = [
    "",
    "first = functools.partial(first, 0)",
    "Layer.run = lambda self, *args, **kwargs: 'patched'",
    "setattr(Layer, 'run', None)",
    "globals()['second'] = first",
    "del second",
]
EXPORTS = [
    "from .core import first",
    "from .core import second as first",
    "import typing\nif typing.TYPE_CHECKING:\n    from .core import first",
    "try:\n    from .core import first\nexcept ImportError:\n    pass",
]


@dataclass
class Parameter:
    name: str
    default: str = ""
    is_keyword_only: bool = False
    #: Its place in the result. None for a parameter that the body does not use.
    slot: int | None = None


@dataclass
class Function:
    parameters: list
    decorators: list = field(default_factory=list)
    is_async: bool = False
    #: "" without `**kwargs`, and otherwise "ignores" or "forwards".
    kwargs: str = ""


@dataclass
class Library:
    #: `first`, `second`, the private `inner`, and `base_init`, `init`, `run` and `area` in classes.
    functions: dict
    limit: str = LIMITS[0].format(5)
    class_limit: int = 7
    computed: int = 3
    table: int = 4
    wrapper: str = WRAPPERS[0]
    factor: str = "factor"
    members: list = field(default_factory=lambda: [("SUM", "'sum'"), ("MAX", "'max'")])
    dataclass: str = ""
    fields: list = field(default_factory=lambda: ["x: int", "y: int = 1"])
    error_bases: str = "Error, ValueError"
    abstract: list = field(default_factory=lambda: ["area"])
    units: str = "attribute"
    special: str = ""
    run_kind: str = ""
    patch: str = ""
    export: str = EXPORTS[0]
    #: The refactorings that were applied. They change how it is written, and nothing else.
    style: set = field(default_factory=set)


def random_library(rng):
    names = "first", "second", "inner", "base_init", "init", "run", "area"
    library = Library({name: _random_function(rng, name) for name in names})
    for edit in rng.sample(EDITS, 4):
        if edit not in (_edit_patch, _edit_export):
            edit(library, rng)
    return library


def _random_function(rng, name):
    is_receiver = name in RECEIVERS
    names = rng.sample(INNER_NAMES if is_receiver else NAMES, rng.randint(1, 3))
    required = 0 if is_receiver else rng.randint(0, 1)
    parameters = [
        Parameter(each, "" if at < required else rng.choice(DEFAULTS), at == 2, at)
        for at, each in enumerate(names)
    ]
    kwargs = "" if is_receiver or name == "area" else rng.choice(["", "ignores", "forwards"])
    return Function(parameters, kwargs=kwargs)


# Edits, which may or may not break callers


def _edit_parameter(library, rng):
    key = rng.choice(list(library.functions))
    parameters, names = (
        library.functions[key].parameters,
        INNER_NAMES if key in RECEIVERS else NAMES,
    )
    unused = rng.choice([name for name in names if name not in {p.name for p in parameters}])
    edit = rng.choice(["add", "rename", "rename", "replace", "remove", "default", "move", "kind"])
    if edit == "add" or not parameters:
        new = Parameter(unused, rng.choice(["", *DEFAULTS]), rng.random() < 0.3)
        parameters.insert(rng.randint(0, len(parameters)), new)
    else:
        chosen = rng.choice(parameters)
        if edit in ("rename", "replace"):
            chosen.name = unused
        if edit == "replace" and chosen.slot is not None:
            chosen.slot += 10  # The new parameter means something else.
        if edit == "default":
            chosen.default = rng.choice(["", *DEFAULTS])
        if edit == "kind":
            chosen.is_keyword_only = not chosen.is_keyword_only
        if edit in ("remove", "move"):
            parameters.remove(chosen)
        if edit == "move":
            parameters.insert(0, chosen)
    parameters.sort(key=lambda each: (each.is_keyword_only, bool(each.default)))


def _edit_function(library, rng):
    function = library.functions[rng.choice(["first", "second", "inner", "run"])]
    if rng.random() < 0.25:
        function.is_async = not function.is_async
    elif function.decorators and rng.random() < 0.6:
        function.decorators.pop()
    else:
        function.decorators.append(rng.choice(DECORATORS))


def _edit_constant(library, rng):
    name = rng.choice(["limit", "class_limit", "computed", "table"])
    value = rng.randint(2, 9)
    setattr(library, name, rng.choice(LIMITS).format(value) if name == "limit" else value)


def _edit_decorator(library, rng):
    library.wrapper, library.factor = rng.choice(WRAPPERS), rng.choice(["factor", "-factor"])


def _edit_enum(library, rng):
    choices = [
        [("SUM", "'sum'"), ("MAX", "'largest'")],
        [("SUM", "'total'"), ("MAX", "'max'")],
        [("SUM", "enum.auto()"), ("MAX", "enum.auto()")],
        [("SUM", "enum.auto()"), ("MIN", "enum.auto()"), ("MAX", "enum.auto()")],
        [("MAX", "'max'"), ("SUM", "'sum'")],
    ]
    library.members = rng.choice(choices)


def _edit_dataclass(library, rng):
    if rng.random() < 0.5:
        library.dataclass = rng.choice(DATACLASSES)
    else:
        y = ["y: int = 2", "y: int = LIMIT", "y: int = dataclasses.field(default=1, compare=False)"]
        library.fields = ["x: int", rng.choice([*y, "z: int = 1"])]


def _edit_class(library, rng):
    name, choices = rng.choice(
        [
            ("error_bases", ["Error", "ValueError", "Error, KeyError", "Error, ValueError"]),
            ("abstract", [[], ["area"], ["area", "volume"]]),
            ("units", ["attribute", "property", "read-only", "class attribute"]),
            ("special", SPECIAL),
            ("run_kind", ["", "classmethod", "staticmethod"]),
        ]
    )
    setattr(library, name, rng.choice(choices))


def _edit_patch(library, rng):
    library.patch = rng.choice(PATCHES)


def _edit_export(library, rng):
    library.export = rng.choice(EXPORTS)


EDITS = [_edit_parameter] * 5 + [_edit_function, _edit_constant, _edit_class] * 2
EDITS += [_edit_decorator, _edit_enum, _edit_dataclass, _edit_patch, _edit_export]
REFACTORINGS = [
    *("add __all__", "add a function", "add an option", "add a repr", "annotate", "document"),
    *("edit bodies", "import names", "move functions", "move a method", "name a default"),
    *("rename private names", "reorder", "spell numbers"),
]


def edited(library, rng):
    """Return a copy with one random edit."""
    library = copy.deepcopy(library)
    rng.choice(EDITS)(library, rng)
    return library


def refactored(library, rng):
    """Return a copy with some refactorings that no caller can notice."""
    library = copy.deepcopy(library)
    library.style |= set(rng.sample(REFACTORINGS, rng.randint(1, 4)))
    return library


# Writing it


def _function(library, key, name, first=""):
    function, style = library.functions[key], library.style
    shown = [first] if first else []
    for each in function.parameters:
        if each.is_keyword_only and "*" not in shown:
            shown.append("*")
        default = each.default
        if default == "1024" and style & {"spell numbers", "name a default"}:
            default = "_KILO" if "name a default" in style else "2**10"
        annotation = ": object" if "annotate" in style else ""
        shown.append(f"{each.name}{annotation}{f'={default}' if default else ''}")
    if "add an option" in style and key == "second":
        shown += ["extra=None"] if "*" in shown else ["*", "extra=None"]
    shown += ["**kwargs"] if function.kwargs else []
    used = sorted((each.slot, each.name) for each in function.parameters if each.slot is not None)
    result = [repr(key), *(f"({slot}, {name})" for slot, name in used)]
    body = ['"""Does something."""'] if "document" in style else []
    body += ["assert True"] if "edit bodies" in style else []
    body += ["assert extra is None"] if "extra=None" in shown else []
    if key == "init":
        body.append(f"super().__init__({'**kwargs' if function.kwargs == 'forwards' else ''})")
    elif function.kwargs == "forwards":
        result.append("_inner(**kwargs)")
    value = f"({', '.join(result)},)"
    if key.endswith("init"):
        body.append(f"self._{key} = {value}")
    else:
        is_generator = "contextlib.contextmanager" in function.decorators
        body.append(f"{'yield' if is_generator else 'return'} {value}")
    if key == "init":
        body += {"attribute": ["self.units = 1"]}.get(library.units, ["self._units = 1"])
    head = "".join(f"@{each}\n" for each in function.decorators)
    head += f"{'async ' if function.is_async else ''}def {name}({', '.join(shown)}):\n"
    return head + indent("\n".join(body), "    ")


def _class(head, *parts):
    return f"{head}:\n" + indent("\n".join(filter(None, parts)) or "pass", "    ")


def _classes(library):
    style, kind = library.style, library.run_kind
    run = _function(library, "run", "run", {"": "self", "classmethod": "cls"}.get(kind, ""))
    run = f"@{kind}\n{run}" if kind else run
    getter = "@property\ndef units(self):\n    return self._units"
    setter = "@units.setter\ndef units(self, value):\n    self._units = value"
    units = {"property": f"{getter}\n{setter}", "read-only": getter, "class attribute": "units = 1"}
    is_moved = "move a method" in style
    abstract = "@abc.abstractmethod\n"
    return [
        _class(
            "class _Base",
            _function(library, "base_init", "__init__", "self"),
            run if is_moved else "",
        ),
        _class(
            "class Layer(_Base)",
            _function(library, "init", "__init__", "self"),
            "" if is_moved else run,
            units.get(library.units),
            library.special,
            "def __repr__(self):\n    return 'Layer'" if "add a repr" in style else "",
        ),
        _class("class Dense(Layer)"),
        _class(
            "class Shape(abc.ABC)",
            abstract * ("area" in library.abstract) + _function(library, "area", "area", "self"),
            abstract * ("volume" in library.abstract) + "def volume(self):\n    return 0",
        ),
        _class(f"@dataclasses.dataclass{library.dataclass}\nclass Point", *library.fields),
        _class("class Error(Exception)"),
        _class(f"class BadValue({library.error_bases})"),
    ]


def files(library):
    """Return the text of each of the package's files."""
    style = library.style
    header = (
        "import abc, contextlib, dataclasses, enum, functools\n"
        "from ._tools import scaled, wrap\n"
        "from .values import LIMIT, TABLE, Limits, Mode, _computed\n"
        "_KILO = 1 << 10"
    )
    functions = [_function(library, key, key) for key in ("first", "second")]
    functions = [_function(library, "inner", "_inner"), *functions]
    functions = functions[::-1] if "reorder" in style else functions
    texts = {}
    if "move functions" in style:
        texts["_moved.py"] = [header, *functions]
        functions = ["from ._moved import _inner, first, second"]
    public = ["first", "second", "Layer", "Dense", "Shape", "Point", "Error", "BadValue"]
    texts["core.py"] = [
        header,
        f"__all__ = {public}" if "add __all__" in style else "",
        *functions,
        *_classes(library),
        "def third():\n    return 3" if "add a function" in style else "",
        library.patch,
    ]
    texts["values.py"] = [
        "import enum",
        library.limit,
        f"TABLE = {{}}\nTABLE['a'] = {library.table}",
        _class("class Limits", f"N = {library.class_limit}"),
        _class("class Mode(enum.Enum)", *(f"{name} = {value}" for name, value in library.members)),
        f"def _computed():\n    return {library.computed}",
    ]
    texts["_tools.py"] = [
        f"def wrap(function):\n    {library.wrapper}",
        f"def _sign(factor):\n    return {library.factor}",
        "def scaled(factor):\n"
        "    return lambda function: lambda *a, **k: (_sign(factor), function(*a, **k))",
    ]
    texts["__init__.py"] = [library.export]
    return {name: _restyled("\n\n".join(parts) + "\n", style) for name, parts in texts.items()}


def _restyled(text, style):
    if "rename private names" in style:
        for old, new in {"_Base": "_Root", "_inner": "_core", "_sign": "_signed"}.items():
            text = text.replace(old, new)
        text = text.replace("_computed", "_measured").replace("scaled", "times")
    if "import names" in style:
        for full in ("abc.ABC", "abc.abstractmethod", "enum.Enum", "functools.cache"):
            module, name = full.split(".")
            if full in text:
                text = f"from {module} import {name}\n" + text.replace(full, name)
    return text


# Callers


def _arguments(library, key, rng):
    """Return the arguments of a random call, which is usually valid."""
    function = library.functions[key]
    parameters = list(function.parameters)
    count = rng.randint(0, sum(not each.is_keyword_only for each in parameters))
    if function.kwargs == "forwards":
        own = {each.name for each in parameters}
        receiver = library.functions["base_init" if key == "init" else "inner"]
        parameters += [each for each in receiver.parameters if each.name not in own]
    named = [each for each in parameters[count:] if not each.default or rng.random() < 0.5]
    positional = [f"'#{number}'" for number in range(count)]
    return ", ".join([*positional, *(f"{each.name}='{each.name}!'" for each in named)])


def callers(library, package, rng):
    """Return programs that use the package, which has this full name. Each assigns `result`."""

    def call(name, key):
        return f"{name}({_arguments(library, key, rng)})"

    area = ", ".join(
        ["self", *(f"{each.name}=None" for each in library.functions["area"].parameters)]
    )
    forwards = library.functions["init"].kwargs == "forwards"
    bodies = []
    for _ in range(3):
        layer = call(f"core.{rng.choice(['Layer', 'Dense'])}", "init")
        bodies += [
            f"result = {call('core.first', 'first')}",
            f"result = {call('core.second', 'second')}",
            f"from {package} import first\nresult = {call('first', 'first')}",
            f"layer = {layer}\nresult = layer._init{', layer._base_init' * forwards}",
            f"result = {layer}.{call('run', 'run')}",
        ]
    bodies += [
        f"result = {call('core.Layer.run', 'run')}",
        f"layer = {layer}\nlayer.units = 3\nresult = layer.units",
        "result = core.Layer.units + 1",
        f"layer = {layer}\nresult = bool(layer), layer == 1, len({{layer}})",
        f"class Square(core.Shape):\n    def area({area}):\n        return 1\n"
        "    def volume(self):\n        return 0\nresult = Square().area()",
        f"class Flat(core.Shape):\n    def area({area}):\n        return 1\nresult = Flat().area()",
        "result = core.Shape().volume()",
        "point = core.Point(1)\npoint.x = 2\nresult = point.x, point.y",
        "point = core.Point(x=1)\npoint.label = 'a'\nresult = point.label",
        "result = core.Point(x=1, y=5) == core.Point(x=1, y=5), core.Point(x=1, y=5).y",
        "result = core.Point(x=1, y=5) == core.Point(x=1, y=6)",
        "result = core.Point(x=1) < core.Point(x=2)",
        "result = values.Mode.MAX.value, values.Mode.SUM.value",
        "result = values.Mode('max').name",
        "result = [mode.name for mode in values.Mode if mode.name in ('SUM', 'MAX')]",
        *(
            f"try:\n    raise core.BadValue()\nexcept {caught}:\n    result = 'caught'"
            for caught in ("core.Error", "ValueError", "LookupError")
        ),
    ]
    return [f"from {package} import core, values\n{body}\n" for body in bodies]


def _described(value):
    """Return a result in a form that has no addresses, after running what is still to run."""
    if isinstance(value, tuple):
        return tuple(map(_described, value))
    if hasattr(value, "__enter__"):
        with value as entered:
            return "entered", _described(entered)
    if hasattr(value, "send") or hasattr(value, "asend"):
        try:
            return "yields", _described(value.send(None))
        except StopIteration as stop:
            return "awaited", _described(stop.value)
    return repr(value) if isinstance(value, str | int | list | None) else type(value).__name__


def run(caller):
    """Return what a caller computes, or None if it raises."""
    variables = {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            exec(caller, variables)
            return _described(variables["result"])
        except Exception:
            return None


@contextmanager
def imported_from(folder, package):
    """Make the top-level package in a folder importable, and forget it afterwards."""
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        for name in [name for name in sys.modules if name.partition(".")[0] == package]:
            del sys.modules[name]


def write_version(workspace, at, libraries):
    """Write a project whose package `acme` has a subpackage `p0`, `p1`, ... for each library."""
    workspace.project("", config="package: acme\npython: {source: acme}", at=at)
    workspace.write(f"{at}/acme/__init__.py", "")
    for number, library in enumerate(libraries):
        for name, text in files(library).items():
            workspace.write(f"{at}/acme/p{number}/{name}", text)


def random_libraries(count, seed):
    """Return some libraries, and the generator with which to go on."""
    rng = random.Random(seed)
    return [random_library(rng) for _ in range(count)], rng
