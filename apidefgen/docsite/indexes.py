"""Gathers what the index pages list."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup

from apidefgen.docsite.addresses import Links, python_folder
from apidefgen.docsite.mentions import Mentions, advice_html
from apidefgen.docsite.views import EntryView, Link, NamespaceView, SectionView
from apidefgen.markup.renderer import Context, render_inline
from apidefgen.memo import once_per_object
from apidefgen.targets.python import PythonApi, PythonName, PythonOp
from apidefgen.targets.python.docs import op_docs
from apidefgen.targets.python.names import HIDDEN_MODULE

#: A module's dotted name within the package, as its parts. The package itself has none.
Namespace = tuple[str, ...]
HIDDEN_NAMESPACE: Namespace = (HIDDEN_MODULE,)

_EXAMPLES_PER_CARD = 5


class Function(NamedTuple):
    """An op at one of its names."""

    name: PythonName
    op: PythonOp

    @property
    def is_deprecated(self) -> bool:
        return self.op.is_deprecated(self.name)


class Indexes:
    def __init__(self, api: PythonApi, ops: Sequence[PythonOp]) -> None:
        self._api = api
        self.package = api.package
        self.ops = ops
        functions = (Function(name, op) for op in ops for name in op.names)
        self.functions = sorted(functions, key=lambda function: function.name.path)
        self.deprecated = [function for function in self.functions if function.is_deprecated]
        #: Every module, even one that holds only modules.
        self.namespaces: dict[Namespace, list[Function]] = {(): []}
        for function in self.functions:
            module = function.name.module
            for depth in range(1, len(module) + 1):
                self.namespaces.setdefault(module[:depth], [])
            self.namespaces[module].append(function)

    def dotted(self, path: tuple[str, ...]) -> str:
        return ".".join([self.package, *path])

    def is_deprecated(self, namespace: Namespace) -> bool:
        """Whether it has functions, and all of them are deprecated."""
        functions = self.namespaces[namespace]
        return bool(functions) and all(function.is_deprecated for function in functions)

    def public_namespaces(self, links: Links) -> list[NamespaceView]:
        """Those that hold functions, with the deprecated ones last."""
        holding_functions = (path for path, functions in self.namespaces.items() if functions)
        return self._namespace_views(holding_functions, links)

    def children(self, namespace: Namespace, links: Links) -> list[NamespaceView]:
        children = (path for path in self.namespaces if path and path[:-1] == namespace)
        return self._namespace_views(children, links)

    def _namespace_views(self, paths: Iterable[Namespace], links: Links) -> list[NamespaceView]:
        return [
            NamespaceView(
                Link(self.dotted(path), links.to(python_folder(path))),
                len(self.namespaces[path]),
                _examples(self.namespaces[path]),
                self.is_deprecated(path),
            )
            for path in sorted(paths, key=self.is_deprecated)
            if path != HIDDEN_NAMESPACE
        ]

    def functions_in(self, namespace: Namespace, links: Links) -> list[EntryView]:
        return [
            EntryView(
                Link(name.function, links.to_op(op)),
                other_name=op.name,
                text=summary_html(op),
                is_deprecated=op.is_deprecated(name),
                is_removed=op.is_removed,
            )
            for name, op in self.namespaces[namespace]
        ]

    def all_ops(self, links: Links) -> list[EntryView]:
        return [
            EntryView(
                Link(op.name, links.to_op(op)),
                other_name="" if op.is_hidden else str(op.names[0]),
                text=summary_html(op),
                is_deprecated=op.is_wholly_deprecated,
                is_removed=op.is_removed,
                is_hidden=op.is_hidden,
            )
            for op in self.ops
        ]

    def deprecated_names(
        self, links: Links, mentions: Mentions, *, hidden: bool
    ) -> list[EntryView]:
        return [
            EntryView(
                Link(self.dotted(name.path), links.to_op(op)),
                other_name=op.name,
                text=advice_html(
                    self._api.deprecation_advice(op, name) or "No replacement is named.",
                    mentions.context(op, links, is_own_page=False),
                ),
                is_deprecated=False,  # On this page they all are, and need no badge.
                is_removed=op.is_removed,
            )
            for name, op in self.deprecated
            if op.is_hidden == hidden
        ]


def by_letter(entries: Iterable[EntryView], anchor_prefix: str) -> list[SectionView]:
    def sort_name(entry: EntryView) -> str:
        return (entry.link.label.lstrip("_") or "_").upper()

    groups = groupby(sorted(entries, key=sort_name), lambda entry: sort_name(entry)[0])
    return [
        SectionView(letter, f"{anchor_prefix}-{letter}", list(group)) for letter, group in groups
    ]


@once_per_object
def summary_html(op: PythonOp) -> Markup:
    return Markup(render_inline(op_docs(op).summary, Context()))


def _examples(functions: list[Function]) -> list[str]:
    live_first = sorted(functions, key=lambda function: function.is_deprecated)
    return [function.name.function for function in live_first[:_EXAMPLES_PER_CARD]]
