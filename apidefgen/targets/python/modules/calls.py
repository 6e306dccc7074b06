"""Finds the ops that a hand-written function or class calls."""

from collections.abc import Iterator

from apidefgen.targets.api import Api
from apidefgen.targets.python.modules.classes import Hierarchy
from apidefgen.targets.python.modules.lookup import Generated, Lookup, Outside
from apidefgen.targets.python.modules.model import Function
from apidefgen.targets.python.modules.parsed import ParsedClass
from apidefgen.targets.python.modules.scanning import Use


class CallGraph:
    """Which functions, classes and ops each hand-written function and class uses."""

    def __init__(self, api: Api, lookup: Lookup, hierarchy: Hierarchy) -> None:
        self._api, self._lookup, self._hierarchy = api, lookup, hierarchy
        modules = lookup.modules.values()
        self._uses = {path: uses for module in modules for path, uses in module.uses.items()}
        self._classes = {
            member.path: member
            for module in modules
            for member in module.members.values()
            if isinstance(member, ParsedClass)
        }
        self._edges: dict[str, tuple[set[str], set[str]]] = {}

    def ops_of(self, path: str) -> tuple[str, ...]:
        """Return the graph names of the ops that a definition calls, at any depth."""
        ops: set[str] = set()
        visited, pending = {path}, [path]
        while pending:
            own_ops, callees = self._direct_uses(pending.pop())
            ops |= own_ops
            pending += callees - visited
            visited |= callees
        return tuple(sorted(ops))

    def _direct_uses(self, path: str) -> tuple[set[str], set[str]]:
        """Return the ops that a definition names, and the paths of the definitions."""
        if path not in self._edges:
            ops, callees = self._edges[path] = set(), set(self._methods_of(path))
            for use in self._uses.get(path, ()):
                if use.is_import:
                    continue
                match self._target(path, use):
                    case Generated(op):
                        ops.add(op.op.name)
                    case Outside(name) if name.startswith("tensorflow.raw_ops."):
                        ops.update({name.rpartition(".")[2]} & self._api.ops.keys())
                    case Function(path=callee):
                        callees.add(callee)
                    case ParsedClass(path=callee) if use.arguments:
                        callees.add(callee)
        return self._edges[path]

    def _methods_of(self, path: str) -> Iterator[str]:
        if class_ := self._classes.get(path):
            yield from (member.path for member in self._hierarchy.members(class_).values())

    def _target(self, path: str, use: Use) -> object:
        if use.name[0] not in ("self", "super"):
            return self._lookup.find(use.name)
        class_ = self._classes.get(path.rpartition(".")[0])
        if class_ is None:
            return None
        ancestors = self._hierarchy.order(class_)[use.name[0] == "super" :]
        owners = (each for each in ancestors if isinstance(each, ParsedClass))
        return next(
            (each.members[use.name[1]] for each in owners if use.name[1] in each.members), None
        )
