"""Gathers what the index pages list."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby

from markupsafe import Markup

from apidefgen.docsite.addresses import Links, op_folder, python_folder
from apidefgen.docsite.views import EntryView, Link, NamespaceView, SectionView
from apidefgen.markup import Context, render_inline
from apidefgen.targets.python import PythonApi, PythonName, PythonOp
from apidefgen.targets.python.docs import op_docs
from apidefgen.targets.python.names import HIDDEN_MODULE

_Path = tuple[str, ...]
_Function = tuple[PythonName, PythonOp]


class Indexes:
    def __init__(self, api: PythonApi, ops: Sequence[PythonOp]) -> None:
        self._api = api
        self._package = api.package
        self._ops = ops
        self.functions = sorted(((n, op) for op in ops for n in op.names), key=lambda f: f[0].path)
        self.deprecated = [(name, op) for name, op in self.functions if op.is_deprecated(name)]
        #: Every module, even one that holds only modules.
        self.namespaces: dict[_Path, list[_Function]] = {(): []}
        self._children: dict[_Path, dict[_Path, None]] = {}
        for name, op in self.functions:
            for depth in range(1, len(name.path)):
                self.namespaces.setdefault(name.path[:depth], [])
                self._children.setdefault(name.path[: depth - 1], {})[name.path[:depth]] = None
            self.namespaces[name.module].append((name, op))

    def dotted(self, path: _Path) -> str:
        return ".".join([self._package, *path])

    def public_namespaces(self, links: Links) -> list[NamespaceView]:
        holding_functions = (path for path, functions in self.namespaces.items() if functions)
        return self._namespace_views(holding_functions, links)

    def children(self, path: _Path, links: Links) -> list[NamespaceView]:
        return self._namespace_views(self._children.get(path, ()), links)

    def _namespace_views(self, paths: Iterable[_Path], links: Links) -> list[NamespaceView]:
        return [
            NamespaceView(
                Link(self.dotted(path), links.to(python_folder(path))),
                len(self.namespaces[path]),
                _examples(self.namespaces[path]),
            )
            for path in paths
            if path != (HIDDEN_MODULE,)
        ]

    def functions_in(self, path: _Path, links: Links) -> list[EntryView]:
        return [
            _entry(name.function, op, op.name, op_docs(op).summary, op.is_deprecated(name), links)
            for name, op in self.namespaces[path]
        ]

    def by_letter(self, links: Links, *, hidden: bool) -> list[SectionView]:
        def entry(op: PythonOp) -> EntryView:
            python_name = "" if hidden else str(op.names[0])
            summary = op_docs(op).summary
            return _entry(op.name, op, python_name, summary, op.is_wholly_deprecated, links)

        ops = sorted((op for op in self._ops if op.is_hidden == hidden), key=_sort_name)
        return [
            SectionView(
                letter, f"{'hidden' if hidden else 'ops'}-{letter}", list(map(entry, group))
            )
            for letter, group in groupby(ops, lambda op: _sort_name(op)[0])
        ]

    def deprecated_names(self, links: Links, *, hidden: bool) -> list[EntryView]:
        def entry(name: PythonName, op: PythonOp) -> EntryView:
            advice = self._api.deprecation_advice(op, name) or "No replacement is named."
            return _entry(self.dotted(name.path), op, op.name, advice, False, links)

        return [entry(name, op) for name, op in self.deprecated if op.is_hidden == hidden]


def _examples(functions: list[_Function]) -> list[str]:
    live_first = sorted(functions, key=lambda function: function[1].is_deprecated(function[0]))
    return [name.function for name, _ in live_first[:5]]


def _sort_name(op: PythonOp) -> str:
    return op.name.lstrip("_").upper()


def _entry(
    label: str, op: PythonOp, other_name: str, text: str, is_deprecated: bool, links: Links
) -> EntryView:
    return EntryView(Link(label, links.to(op_folder(op))), other_name, _inline(text), is_deprecated)


@lru_cache(maxsize=4096)
def _inline(text: str) -> Markup:
    return Markup(render_inline(text, Context()))
