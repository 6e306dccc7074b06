"""Decides which files the package has, and renders them to memory."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from apidefgen.memo import once_per_object
from apidefgen.targets.literals import string_literal, value_literal
from apidefgen.targets.python import PythonApi, PythonOp
from apidefgen.targets.python.modules.reading import HandWritten
from apidefgen.targets.python.names import HIDDEN_MODULE, RAW_MODULE, RUNTIME_TYPES
from apidefgen.targets.python.namespaces import Namespace
from apidefgen.targets.python.package.pieces import Piece, print_pieces
from apidefgen.targets.python.package.printer import (
    print_function,
    print_module,
    print_result,
    print_results,
)
from apidefgen.targets.python.package.scope import Scope
from apidefgen.targets.python.package.source_text import import_statement
from apidefgen.targets.python.package.views import (
    Function,
    FunctionView,
    ModuleView,
    function_view,
    result_view,
)

if TYPE_CHECKING:
    from apidefgen.templating import Templates

_SUMMARIES: dict[tuple[str, ...], str] = {
    (): "Typed functions for TensorFlow ops.",
    (HIDDEN_MODULE,): "Hidden ops, for wrappers to build on. They are not public API.",
    (RAW_MODULE,): "Every op under its graph name, with keyword-only parameters.",
}
_NO_MODULES = HandWritten()


def render_package(
    api: PythonApi,
    *,
    templates: "Templates | None" = None,
    libraries: Sequence[str] = (),
    hand_written: HandWritten = _NO_MODULES,
    version: str = "",
) -> dict[str, bytes]:
    """Return the generated files by relative path. `libraries` are relative to the package."""
    namespaces = hand_written.namespaces(api)
    scopes = list(map(_scope_of, namespaces))
    functions = list(map(partial(_functions, api), namespaces, scopes))
    printed = {} if templates else print_pieces([_piece(f) for each in functions for f in each])
    # A wrapper may import any function of the namespaces above it, so those must be defined first.
    submodules_last = bool(hand_written.exporting_modules)
    files = {"py.typed": ""}
    for namespace, scope, own in zip(namespaces, scopes, functions, strict=True):
        early, late = ([], namespace.submodules) if submodules_last else (namespace.submodules, [])
        views = [function_view(function) for function in own] if templates else []
        module = _module_view(api, namespace, scope, views, early, libraries)
        if templates:
            text = templates.render("python/module.py.jinja", module=module)
        else:
            text = print_module(module, printed.get(scope, []))
        if hand_written.gradient_modules and not namespace.path:
            text += _gradient_lines(hand_written.gradient_modules, has_libraries=bool(libraries))
        files[namespace.file_name] = text + _late_imports(namespace, late)
    files["__init__.py"] = _finish_init(files["__init__.py"], hand_written, version)
    ops = {op.name: op for namespace in namespaces for op, _ in namespace.functions}
    sorted_ops = [ops[name] for name in sorted(ops)]
    if with_results := [op for op in sorted_ops if len(op.signature.outputs) > 1]:
        files["_results.py"] = _results_module(with_results, templates)
    files["_runtime.py"] = _runtime_module(sorted_ops)
    return {name: text.encode() for name, text in sorted(files.items())}


def _scope_of(namespace: Namespace) -> Scope:
    signatures = [(op, op.signature) for op, _ in namespace.functions]
    result_classes = {op.result_class for op, each in signatures if len(each.outputs) > 1}
    # Bodies mention only `float("inf")` and result classes, so parameters can hide only those.
    parameters = {parameter.name for _, each in signatures for parameter in each.parameters}
    hidden_in_bodies = parameters & {"float", *result_classes}
    scope = Scope(namespace.root, namespace.defined_names | hidden_in_bodies, result_classes)
    if not namespace.path:
        scope.export(RUNTIME_TYPES)
    return scope


def _functions(api: PythonApi, namespace: Namespace, scope: Scope) -> list[Function]:
    is_raw = api.options.raw_ops and namespace.path == (RAW_MODULE,)
    functions = []
    for op, name in namespace.functions:
        needs_advice = op.is_removed or (op.is_deprecated(name) and not is_raw)
        advice = api.deprecation_advice(op, name) if needs_advice else ""
        functions.append(Function(op, name, scope, is_raw, advice))
    return functions


def _piece(function: Function) -> Piece:
    op, name, scope, is_raw, advice = function
    key = name.path, is_raw, advice
    return Piece(op, scope, key, lambda: print_function(function_view(function)))


def _module_view(
    api: PythonApi,
    namespace: Namespace,
    scope: Scope,
    functions: list[FunctionView],
    submodules: list[str],
    libraries: Sequence[str],
) -> ModuleView:
    path = namespace.path
    exports = [name for name in submodules if name != HIDDEN_MODULE]
    exports += [name.function for _, name in namespace.functions]
    return ModuleView(
        name=".".join([api.package, *path]),
        summary=_SUMMARIES.get(path) or f"The ops of the `{'.'.join(path)}` namespace.",
        root=namespace.root,
        imports=scope.imports(),
        submodules=submodules,
        functions=functions,
        libraries=() if path else libraries,
        exports=sorted([*exports, "load_libraries"] if libraries and not path else exports),
    )


def _gradient_lines(modules: Sequence[str], *, has_libraries: bool) -> str:
    """Return the lines of `__init__.py` that make the first call register the gradients."""
    lines = ["", "from ._runtime import use_gradients as _use_gradients"]
    if not has_libraries:
        lines.append("from ._runtime import load_libraries as load_libraries")
        lines += ["", '__all__ += ["load_libraries"]']
    return "\n".join([*lines, "", f"_use_gradients({', '.join(map(string_literal, modules))})\n"])


def _late_imports(namespace: Namespace, submodules: Sequence[str]) -> str:
    """Return the end of a module: the imports of the code that uses its functions."""
    lines = [
        import_statement([f"{name} as {name}" for name in module.exports], f".{module.path[-1]}")
        for module in namespace.wrappers
    ]
    lines += [f"from . import {name} as {name}" for name in submodules]
    names = [name for module in namespace.wrappers for name in module.exports]
    names += [name for name in submodules if name != HIDDEN_MODULE]
    return ("\n".join(["", *lines, ""]) if lines else "") + _more_exports(names)


def _finish_init(text: str, hand_written: HandWritten, version: str) -> str:
    """Add the version and a hand-written `__init__.py` to the text of the generated one."""
    if version:
        text += f"\n__version__ = {string_literal(version)}\n"
    if init := hand_written.init:
        # This imports the reader of modules, which other projects do not need.
        from apidefgen.targets.python.package.own_init import merge_init

        source = init.location.source
        names = [
            path
            for path, name in hand_written.api.names.items()
            if "." not in path and name.location.path == source.path
        ]
        text = merge_init(text, source) + _more_exports(names)
    return text


def _more_exports(names: Sequence[str]) -> str:
    lines = "".join([f'    "{name}",\n' for name in sorted(names)])
    return f"\n__all__ += [\n{lines}]\n" if names else ""


def _results_module(ops: Sequence[PythonOp], templates: "Templates | None") -> str:
    scope = Scope(".", {output.name for op in ops for output in op.signature.outputs})
    base_class = scope.name("NamedTuple")
    if templates:
        results = [result_view(op, scope) for op in ops]
        context = {"results": results, "base_class": base_class, "imports": scope.imports()}
        return templates.render("python/results.py.jinja", **context)

    def piece(op: PythonOp) -> Piece:
        return Piece(op, scope, "result", lambda: print_result(result_view(op, scope), base_class))

    classes = print_pieces(list(map(piece, ops)))[scope]
    return print_results(classes, scope.imports())


def _runtime_module(ops: Sequence[PythonOp]) -> str:
    """Return the text of `runtime.py`, with the table at its end filled in."""
    source = Path(__file__).with_name("runtime.py").read_text("utf-8")
    return source.removesuffix("}\n") + "".join(["\n", *map(_runtime_row, ops), "}\n"])


@once_per_object
def _runtime_row(op: PythonOp) -> str:
    op_def = op.resolved.op_def
    inputs = ", ".join([string_literal(arg.name) for arg in op_def.inputs])
    inferred = op_def.inferred_attrs
    defaults = [
        f"{string_literal(name)}: {value_literal(attr.default)}"
        for name, attr in op_def.attrs.items()
        if attr.default and name not in inferred
    ]
    return f'    "{op_def.name}": ([{inputs}], {{{", ".join(defaults)}}}),\n'
