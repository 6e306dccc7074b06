"""Decides which files the package has, and renders them to memory."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from apidefgen.config.settings import Settings
from apidefgen.load.files import Files
from apidefgen.memo import once_per_object
from apidefgen.targets.api import Api, Symbol
from apidefgen.targets.literals import string_literal, value_literal
from apidefgen.targets.python.modules.reading import HandWritten
from apidefgen.targets.python.names import HIDDEN_MODULE, RAW_MODULE, RUNTIME_TYPES
from apidefgen.targets.python.namespaces import Namespace
from apidefgen.targets.python.package.scope import Scope
from apidefgen.targets.python.package.source_text import FILTERS, import_statement
from apidefgen.targets.python.package.views import Function, ModuleView, function_view, result_view
from apidefgen.targets.rendering import Piece, render_pieces
from apidefgen.templating import Templates

_SUMMARIES: dict[tuple[str, ...], str] = {
    (): "Typed functions for TensorFlow ops.",
    (HIDDEN_MODULE,): "Hidden ops, for wrappers to build on. They are not public API.",
    (RAW_MODULE,): "Every op under its graph name, with keyword-only parameters.",
}


def render_package(
    api: Api,
    hand_written: HandWritten,
    settings: Settings,
    files: Files,
    libraries: Sequence[str],
    *,
    sandboxed: bool,
) -> dict[str, bytes]:
    """Return the generated files by relative path. `libraries` are relative to the package."""
    templates = Templates(settings.templates, FILTERS, files=files, sandboxed=sandboxed)
    namespaces = hand_written.namespaces(api)
    scopes = list(map(_scope_of, namespaces))
    functions = [
        [Function(api, symbol, name, scope) for symbol, name in namespace.functions]
        for namespace, scope in zip(namespaces, scopes, strict=True)
    ]
    definitions = iter(_define([each for own in functions for each in own], templates))
    # A wrapper may import any function of the namespaces above it, so those must be defined first.
    submodules_last = bool(hand_written.wrappers)
    texts = {"py.typed": ""}
    for namespace, scope, own in zip(namespaces, scopes, functions, strict=True):
        early, late = ([], namespace.submodules) if submodules_last else (namespace.submodules, [])
        module = _module_view(api, namespace, scope, own, definitions, early, libraries)
        text = templates.render("python/module.py.jinja", module=module)
        if hand_written.gradient_modules and not namespace.path:
            text += _gradient_lines(hand_written.gradient_modules, has_libraries=bool(libraries))
        texts[namespace.file_name] = text + _late_imports(namespace, late)
    version = settings.stubs.distribution.version
    texts["__init__.py"] = _finish_init(texts["__init__.py"], hand_written, version)
    symbols = [symbol for symbol in api.ops.values() if symbol.names or symbol.raw_name]
    if with_results := [symbol for symbol in symbols if symbol.type_name]:
        texts["_results.py"] = _results_module(with_results, templates)
    texts["_runtime.py"] = _runtime_module(symbols)
    return {name: text.encode() for name, text in sorted(texts.items())}


def _scope_of(namespace: Namespace) -> Scope:
    result_classes = _result_classes(namespace)
    # Bodies mention only `float("inf")` and result classes, so parameters can hide only those.
    parameters = {each.name for symbol, _ in namespace.functions for each in symbol.parameters}
    hidden_in_bodies = parameters & {"float", *result_classes}
    return Scope(namespace.root, namespace.defined_names | hidden_in_bodies, result_classes)


def _result_classes(namespace: Namespace) -> set[str]:
    return {symbol.type_name for symbol, _ in namespace.functions if symbol.type_name}


def _define(functions: Sequence[Function], templates: Templates) -> list[str]:
    """Return the source of each function."""
    macro = templates.macro("python/function.py.jinja", "define")

    def define(function: Function) -> str:
        return macro(function_view(function))

    pieces = []
    for function in functions:
        api, symbol, name, scope = function
        inputs = templates.version, api.package, api.keyword_only, scope.shadowed, function.advice
        pieces.append(Piece(symbol, name.path, inputs, partial(define, function)))
    return render_pieces(pieces)


def _module_view(
    api: Api,
    namespace: Namespace,
    scope: Scope,
    functions: list[Function],
    definitions: Iterator[str],
    submodules: list[str],
    libraries: Sequence[str],
) -> ModuleView:
    path = namespace.path
    exports = [name for name in submodules if name != HIDDEN_MODULE]
    exports += [name.function for _, name in namespace.functions]
    exported_types = {*_result_classes(namespace), *(() if path else RUNTIME_TYPES)}
    return ModuleView(
        name=".".join([api.package, *path]),
        summary=_SUMMARIES.get(path) or f"The ops of the `{'.'.join(path)}` namespace.",
        root=namespace.root,
        imports=scope.imports(_type_sources(functions), exported_types),
        submodules=submodules,
        definitions=list(islice(definitions, len(functions))),
        libraries=() if path else libraries,
        exports=sorted([*exports, "load_libraries"] if libraries and not path else exports),
        _functions=functions,
    )


def _type_sources(functions: Sequence[Function]) -> set[str]:
    """Return the annotations and other code of the functions that may name a type."""
    sources = set()
    for function in functions:
        signature = function.symbol.signature
        assert signature
        sources.add(signature.returns)
        for each in signature.parameters:
            sources.add(each.annotation)
            if each.former_names:
                sources.add("overload")
        if function.api.keyword_only == "warn" and not function.is_raw:
            sources.add("overload")
    return sources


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

        text = merge_init(text, init) + _more_exports(hand_written.init_names)
    return text


def _more_exports(names: Sequence[str]) -> str:
    lines = "".join([f'    "{name}",\n' for name in sorted(names)])
    return f"\n__all__ += [\n{lines}]\n" if names else ""


def _results_module(symbols: Sequence[Symbol], templates: Templates) -> str:
    outputs = [output for symbol in symbols for output in symbol.outputs]
    scope = Scope(".", {output.name for output in outputs})
    return templates.render(
        "python/results.py.jinja",
        results=[result_view(symbol, scope) for symbol in symbols],
        base_class=scope.spell("NamedTuple"),
        imports=scope.imports(["NamedTuple", *(output.annotation for output in outputs)], ()),
    )


def _runtime_module(symbols: Sequence[Symbol]) -> str:
    """Return the text of `runtime.py`, with the table at its end filled in."""
    source = Path(__file__).with_name("runtime.py").read_text("utf-8")
    return source.removesuffix("}\n") + "".join(["\n", *map(_runtime_row, symbols), "}\n"])


@once_per_object
def _runtime_row(symbol: Symbol) -> str:
    op_def = symbol.op.op_def
    inputs = ", ".join([string_literal(arg.name) for arg in op_def.inputs])
    inferred = op_def.inferred_attrs
    defaults = [
        f"{string_literal(name)}: {value_literal(attr.default)}"
        for name, attr in op_def.attrs.items()
        if attr.default and name not in inferred
    ]
    return f'    "{op_def.name}": ([{inputs}], {{{", ".join(defaults)}}}),\n'
