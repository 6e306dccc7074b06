"""Lays out the package's modules, and renders them to memory."""

from collections.abc import Sequence
from pathlib import Path

from apidefgen.targets.python import PythonApi, PythonName, PythonOp
from apidefgen.targets.python.checks import raw_name
from apidefgen.targets.python.names import HIDDEN_MODULE, RAW_MODULE
from apidefgen.targets.python.package.scope import Scope
from apidefgen.targets.python.package.source_text import FILTERS
from apidefgen.targets.python.package.views import ModuleView, function_view, result_view
from apidefgen.templating import Templates

_SUMMARIES: dict[tuple[str, ...], str] = {
    (): "Typed functions for TensorFlow ops.",
    (HIDDEN_MODULE,): "Hidden ops, for wrappers to build on. They are not public API.",
    (RAW_MODULE,): "Every op under its graph name, with keyword-only parameters.",
}

_Path = tuple[str, ...]
_Function = tuple[PythonOp, PythonName]


def render_package(
    api: PythonApi,
    *,
    templates: Path | None = None,
    raw_ops: bool = False,
    libraries: Sequence[str] = (),
) -> dict[str, bytes]:
    """The package's files by relative path. `libraries` are paths relative to the package."""
    functions = [(op, name) for op in api.ops.values() for name in op.names]
    if raw_ops:
        functions += [(op, raw_name(op)) for op in api.ops.values() if not op.is_skipped]
    modules = _group_by_module(functions)
    submodules: dict[_Path, list[str]] = {path: [] for path in modules}
    for path in sorted(modules.keys() - {()}):
        submodules[path[:-1]].append(path[-1])

    renderer = Templates(templates, FILTERS)
    files = {"py.typed": ""}
    for path, members in modules.items():
        is_package = bool(submodules[path]) or not path
        view = _module_view(api, path, members, submodules[path], () if path else libraries)
        file_name = "/".join([*path, "__init__"] if is_package else path) + ".py"
        files[file_name] = renderer.render("python/module.py.jinja", module=view)
    with_results = {op.name: op for op, _ in functions if len(op.signature.outputs) > 1}
    if with_results:
        files["_results.py"] = _render_results(renderer, list(with_results.values()))
    files["_runtime.py"] = Path(__file__).with_name("runtime.py").read_text("utf-8")
    return {name: text.encode() for name, text in sorted(files.items())}


def _group_by_module(functions: list[_Function]) -> dict[_Path, list[_Function]]:
    modules: dict[_Path, list[_Function]] = {(): []}
    for op, name in sorted(functions, key=lambda function: function[1].path):
        for depth in range(1, len(name.path)):
            modules.setdefault(name.path[:depth], [])
        modules[name.module].append((op, name))
    return modules


def _module_view(
    api: PythonApi,
    path: _Path,
    functions: list[_Function],
    submodules: list[str],
    libraries: Sequence[str],
) -> ModuleView:
    root = "." * (len(path) + (bool(submodules) or not path))
    result_classes = {op.result_class for op, _ in functions if len(op.signature.outputs) > 1}
    # Bodies mention only `float("inf")` and result classes, so parameters can hide only those.
    parameters = {each.name for op, _ in functions for each in op.signature.parameters}
    defined = {name.function for _, name in functions} | set(submodules)
    scope = Scope(root, defined | (parameters & {"float", *result_classes}), result_classes)
    is_raw = path == (RAW_MODULE,) and all(name not in op.names for op, name in functions)
    views = [function_view(op, name, api, scope, raw=is_raw) for op, name in functions]
    return ModuleView(
        name=".".join([api.package, *path]),
        summary=_SUMMARIES.get(path) or f"The ops of the `{'.'.join(path)}` namespace.",
        root=root,
        imports=scope.imports(),
        submodules=submodules,
        functions=views,
        libraries=libraries,
    )


def _render_results(renderer: Templates, ops: list[PythonOp]) -> str:
    scope = Scope(".", {output.name for op in ops for output in op.signature.outputs})
    results = [result_view(op, scope) for op in ops]
    base_class = scope.spell("NamedTuple")
    return renderer.render(
        "python/results.py.jinja", results=results, base_class=base_class, imports=scope.imports()
    )
