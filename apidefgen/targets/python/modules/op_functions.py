"""Tells which op a name in hand-written code runs."""

from dataclasses import replace
from functools import cached_property

from apidefgen.pysource.definitions import External
from apidefgen.pysource.package import LibraryFunction
from apidefgen.targets.api import Api, Passing, Symbol
from apidefgen.targets.python.loaded import loaded_function, loaded_name, loaded_raw_name


class OpFunctions:
    """The functions that run a project's ops: the generated ones, and those of a loaded library."""

    def __init__(self, generated: Api) -> None:
        self._generated = generated
        self._found: dict[object, Symbol | None] = {}

    def find(self, target: object) -> Symbol | None:
        """Return the function that a target of `pysource` is, or None if it runs no op."""
        if not isinstance(target, External | LibraryFunction):
            return None
        if target not in self._found:
            self._found[target] = self._find(target)
        return self._found[target]

    def ops_run_by(self, target: External | LibraryFunction) -> list[str]:
        """Return the graph names of the ops that a function may run, also through `tf.raw_ops`."""
        if isinstance(target, LibraryFunction):
            return self._loaded_ops.get(target.name, [])
        if symbol := self.find(target):
            return [symbol.op.name]
        module, _, name = target.name.rpartition(".")
        is_raw = module.startswith("tensorflow.") and module.endswith(".raw_ops")
        return [name] if is_raw and name in self._generated.ops else []

    @cached_property
    def _loaded_ops(self) -> dict[str, list[str]]:
        """Map the name of each function of a loaded library to the graph names of its ops.

        There are several if an `#if` chooses between names such as `Acme>Blend` and `AcmeBlend`.
        """
        found: dict[str, list[str]] = {}
        for op in self._generated.ops:
            for name in {loaded_raw_name(op), loaded_name(op)}:
                found.setdefault(name, []).append(op)
        return found

    @cached_property
    def _by_full_name(self) -> dict[str, Symbol]:
        api = self._generated
        return {
            api.spell(name): symbol
            for symbol in api.ops.values()
            for name in filter(None, [*symbol.names, symbol.raw_name])
        }

    def _find(self, target: External | LibraryFunction) -> Symbol | None:
        if isinstance(target, External):
            symbol = self._by_full_name.get(target.name)
            raw_name = symbol.raw_name if symbol else None
            is_raw = raw_name is not None and self._generated.spell(raw_name) == target.name
        else:
            op = max(self._loaded_ops.get(target.name, ()), default=None)
            symbol = loaded_function(self._generated.ops[op].op) if op else None
            is_raw = op is not None and target.name != loaded_name(op)
        if not (is_raw and symbol and symbol.signature):
            return symbol
        parameters = tuple(each._replace(passing=Passing.BY_NAME) for each in symbol.parameters)
        return replace(symbol, signature=symbol.signature._replace(parameters=parameters))
