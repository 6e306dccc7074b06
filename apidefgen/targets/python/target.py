"""The Python package as one of a project's targets."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath

from apidefgen import rules
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Diagnostic, Diagnostics
from apidefgen.errors import RunError
from apidefgen.load.files import Files
from apidefgen.load.inputs import Inputs
from apidefgen.resolve import ResolvedApi, ResolvedOp
from apidefgen.targets.api import Api, Docstring, Path, Signature, Symbol
from apidefgen.targets.naming import FunctionName
from apidefgen.targets.python.checks import check_aliases, check_names
from apidefgen.targets.python.functions import naming_settings, op_names, op_symbols
from apidefgen.targets.python.loaded import loaded_function, loaded_name
from apidefgen.targets.python.modules.reading import HandWritten
from apidefgen.targets.python.names import RAW_MODULE
from apidefgen.targets.python.spelling import PythonSpelling
from apidefgen.targets.target import Target, TemplateFile


@dataclass(frozen=True, eq=False)
class PythonTarget(Target):
    """The generated Python functions, and the hand-written modules beside them."""

    #: The `functions` of the target before an edit. Those whose op is the same are reused.
    earlier: Mapping[str, Symbol]

    @cached_property
    def functions(self) -> dict[str, Symbol]:
        """Return the function of every op by graph name, whether or not the settings select it."""
        ops = self.resolved.ops
        if _has_functions(self.settings):
            return op_symbols(ops, self.settings, self.earlier)
        return {name: _loaded(op, self.earlier.get(name)) for name, op in ops.items()}

    @cached_property
    def spelling(self) -> PythonSpelling:
        return PythonSpelling(self.settings.package, bool(self.settings.stubs.keyword_only))

    @cached_property
    def generated(self) -> Api:
        """Return the part of the API that is generated from the ops."""
        return Api(
            target=self.name,
            title="Python",
            package=self.settings.package,
            ops={
                name: symbol
                if name in self.selected_ops
                else replace(symbol, names=(), raw_name=None, is_selected=False)
                for name, symbol in self.functions.items()
            },
            layers=self.resolved.layers,
            spelling=self.spelling,
            has_keyword_aliases=_has_functions(self.settings),
            keyword_only=self.settings.stubs.keyword_only,
            has_annotations=True,
            has_modules=True,
            can_migrate=True,
            lexer="python",
            package_aliases=("tf",),
        )

    @property
    def modules(self) -> HandWritten:
        """Return the library's own Python. Its errors are in `diagnostics`."""
        return self._modules_and_errors[0]

    @cached_property
    def api(self) -> Api:
        api = replace(self.generated, others=self._generated_helpers())
        if prefix := tuple(self.settings.package.split(".")[self._root.count(".") + 1 :]):
            api = _inside(api, self._root, prefix)
        if self.modules.package is None:
            return api
        from apidefgen.targets.python.modules.op_functions import OpFunctions
        from apidefgen.targets.python.modules.symbols import with_own_code

        ops = OpFunctions(self.generated)
        return with_own_code(api, self.modules.package, ops, self.settings.python.private)

    @cached_property
    def diagnostics(self) -> Diagnostics:
        settings, modules = self.settings, self.modules
        found = Diagnostics([*self.input_diagnostics, *check_names(self.generated, settings)])
        if self.inputs.registry.is_complete:
            found += check_aliases(settings, self.functions)
        found += self._modules_and_errors[1]
        if modules.package:
            from apidefgen.targets.python.modules.checks import check_package
            from apidefgen.targets.python.modules.collisions import check_copied_modules

            found += modules.syntax_errors
            found += check_copied_modules(self.generated, modules, modules.package)
            found += check_package(modules.package, self.generated, settings, self.inputs.registry)
        return found

    def is_in_place(self, finding: Diagnostic) -> bool:
        """Return whether a finding is about `python.source`, from which nothing is generated."""
        source, copied = self.settings.python.source, self.settings.stubs.modules
        file = PurePath(finding.location.path)
        is_copied = copied is not None and file.is_relative_to(copied)
        is_module = file.suffix == ".py" and not is_copied
        return is_module and source is not None and file.is_relative_to(source)

    @property
    def is_generated(self) -> bool:
        return "stubs" in self.settings.products

    def render(self, *, libraries: Sequence[str] = (), sandboxed: bool = False) -> dict[str, bytes]:
        from apidefgen.targets.python.package.layout import render_package  # It imports Jinja.

        if not _has_functions(self.settings):
            message = "'python.source' names your own package, so none is generated"
            raise RunError(message, "to generate one inside it, add 'stubs' to the config")
        return render_package(
            self.generated, self.modules, self.settings, self.files, libraries, sandboxed=sandboxed
        )

    def template_files(self) -> dict[str, TemplateFile]:
        return self._read_templates(self.settings.templates)

    def glob_names(self, op: ResolvedOp) -> list[str]:
        if not _has_functions(self.settings):
            return [op.name, loaded_name(op.name)]
        symbol = self.functions.get(op.name)
        return [op.name, *map(str, symbol.names if symbol else op_names(op, self.settings).live)]

    @cached_property
    def _root(self) -> str:
        """Return the name of the whole package, which may have the generated one inside it."""
        source, parts = self.settings.python.source, self.settings.package.split(".")
        if source and _has_functions(self.settings) and source.name in parts[:-1]:
            return ".".join(parts[: parts.index(source.name) + 1])
        return self.settings.package

    @cached_property
    def _modules_and_errors(self) -> tuple[HandWritten, Diagnostics]:
        settings, found = self.settings, Diagnostics()
        if not (settings.stubs.modules or settings.python.source):
            return HandWritten(), found
        if settings.python.source and _has_functions(settings) and self._root == settings.package:
            found.report(
                rules.INVALID_CONFIG,
                settings.location_of("package"),
                "with 'python.source', the package of 'stubs' must be inside your own",
                suggestion=f"write 'package: {settings.python.source.name}.ops', or remove 'stubs'",
            )
            return HandWritten(), found
        from apidefgen.targets.python.modules.loading import read_python  # It imports `pysource`.

        try:
            return read_python(settings, self.files, self.generated, self._root), found
        except RunError as error:
            key = ("stubs", "modules") if settings.stubs.modules else ("python", "source")
            location = settings.location_of(*key)
            found.report(rules.INVALID_CONFIG, location, error.message, suggestion=error.suggestion)
            return HandWritten(), found

    def _generated_helpers(self) -> dict[str, Symbol]:
        """Return the generated names that belong to no op."""
        settings, symbols = self.settings, []
        if settings.stubs.raw_ops:
            name = FunctionName((RAW_MODULE,), settings.location_of("stubs", "raw_ops"))
            symbols.append(Symbol((name,), None, "module"))
        if _has_functions(settings) and (settings.libraries or self.modules.gradient_modules):
            keys = ("libraries",) if settings.libraries else ("stubs", "modules")
            name = FunctionName(("load_libraries",), settings.location_of(*keys))
            summary = "Loads the ops and their gradients."
            docstring = Docstring(summary, name.location, str(name), settings.package)
            symbols.append(Symbol((name,), Signature(()), docstring=docstring))
        return {str(symbol.names[0]): symbol for symbol in symbols}


def _has_functions(settings: Settings) -> bool:
    """Return whether ops get generated functions. A library with its own loader has none."""
    return not settings.python.source or "stubs" in settings.products


def _inside(api: Api, root: str, prefix: Path) -> Api:
    """Return a generated API as a part of the package `root`, at the path `prefix`."""

    def moved(names: Iterable[FunctionName]) -> tuple[FunctionName, ...]:
        return tuple(replace(name, path=(*prefix, *name.path)) for name in names)

    def with_moved_names(symbol: Symbol) -> Symbol:
        return replace(
            symbol,
            names=moved(symbol.names),
            expired_names=moved(symbol.expired_names),
            raw_name=symbol.raw_name and moved([symbol.raw_name])[0],
        )

    others = map(with_moved_names, api.others.values())
    return replace(
        api,
        package=root,
        ops={name: with_moved_names(symbol) for name, symbol in api.ops.items()},
        others={str(symbol.names[0]): symbol for symbol in others},
        spelling=PythonSpelling(root, bool(api.keyword_only)),
    )


def build_python_target(
    settings: Settings,
    files: Files,
    inputs: Inputs,
    resolved: ResolvedApi,
    previous: PythonTarget | None,
) -> PythonTarget:
    """Return the Python target, which reuses the functions of `previous` that are unchanged."""
    earlier = {}
    if previous and _naming(previous.settings) == _naming(settings):
        earlier = vars(previous).get("functions", previous.earlier)
    return PythonTarget("", settings, files, inputs, resolved, earlier)


def _naming(settings: Settings) -> object:
    return naming_settings(settings), _has_functions(settings)


def _loaded(op: ResolvedOp, earlier: Symbol | None) -> Symbol:
    """Return an op's function in a loaded library. Layers still improve the docs on its page."""
    if earlier and earlier.resolved is op:
        return earlier
    return replace(loaded_function(op), resolved=op)
