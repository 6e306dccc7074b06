"""The ways from a page to its neighbours: the sidebar, and the previous and next links."""

from bisect import bisect_left
from typing import NamedTuple

from apidefgen.docsite.addresses import Links, python_folder
from apidefgen.docsite.indexes import Function, Indexes, Namespace
from apidefgen.docsite.views import Link
from apidefgen.targets.python import PythonOp

#: A larger namespace is cut down, or the site's size would grow with the square of it.
_MAX_WHOLE = 200
_NEIGHBOURS_EACH_WAY = 12


class Sidebar(NamedTuple):
    """A namespace's functions, for a theme to list beside the page."""

    namespace: Link
    #: How many it has. `functions` may be just the nearest.
    size: int
    functions: list[Link]
    #: The label of the page's own function, if it is one.
    current: str = ""


class Neighbours(NamedTuple):
    previous: Link | None = None
    next: Link | None = None
    sidebar: Sidebar | None = None


def neighbours_of_op(op: PythonOp, indexes: Indexes, links: Links) -> Neighbours:
    """The ops beside it in the namespace of its canonical name."""
    name = op.names[0]
    functions = indexes.namespaces[name.module]
    position = bisect_left(functions, name.path, key=lambda function: function.name.path)

    def nearest(positions: range) -> Link | None:
        # An alias leads to a page with other neighbours, so a reader could not come back.
        for each in (functions[at] for at in positions):
            if each.name is each.op.names[0]:
                return _link(each, links)
        return None

    shown = functions
    if len(functions) > _MAX_WHOLE:
        start = max(position - _NEIGHBOURS_EACH_WAY, 0)
        shown = functions[start : start + 2 * _NEIGHBOURS_EACH_WAY + 1]
    return Neighbours(
        nearest(range(position - 1, -1, -1)),
        nearest(range(position + 1, len(functions))),
        _sidebar(name.module, shown, indexes, links)._replace(current=name.function),
    )


def neighbours_of_namespace(namespace: Namespace, indexes: Indexes, links: Links) -> Neighbours:
    in_order = [None, *indexes.namespaces, None]
    position = in_order.index(namespace)
    before, after = (
        None if path is None else _namespace_link(path, indexes, links)
        for path in (in_order[position - 1], in_order[position + 1])
    )
    functions = indexes.namespaces[namespace]
    fits = 0 < len(functions) <= _MAX_WHOLE
    return Neighbours(
        before, after, _sidebar(namespace, functions, indexes, links) if fits else None
    )


def _sidebar(
    namespace: Namespace, shown: list[Function], indexes: Indexes, links: Links
) -> Sidebar:
    return Sidebar(
        _namespace_link(namespace, indexes, links),
        len(indexes.namespaces[namespace]),
        [_link(function, links) for function in shown],
    )


def _namespace_link(namespace: Namespace, indexes: Indexes, links: Links) -> Link:
    return Link(indexes.dotted(namespace), links.to(python_folder(namespace)))


def _link(function: Function, links: Links) -> Link:
    return Link(function.name.function, links.to_op(function.op))
