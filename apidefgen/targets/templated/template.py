"""Renders one template for one subject, and reuses the text until either of them changes.

A workspace keeps the ops that an edit does not touch, so `generate --watch` and the editor render
only the others again.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import jinja2
from jinja2 import meta, nodes

from apidefgen.targets.templated.views import Function, Namespace, Op, rendered_texts

Subject: TypeAlias = Function | Op | Namespace

#: The variables through which a template can see more than its own subject.
_WHOLE_API = {"ops", "namespaces", "left_out", "render"}


@dataclass(frozen=True)
class Template:
    """A compiled template of a target."""

    compiled: jinja2.Template
    #: Its name, or its text if it is written in the manifest.
    name: str
    #: Its text and those that it imports. None if its output may depend on more than its subject.
    sources: tuple[str, ...] | None

    def render(self, subject: Subject | None) -> str:
        """Render the template for a function, an op, a namespace or, with None, the whole API."""
        variables: dict[str, object]
        match subject:
            case None:
                return self.compiled.render()
            case Function():
                op, path = subject.op, subject.path
                variables = {"function": subject, "op": op}
            case Op():
                op, path = subject, ()
                variables = {"op": op}
            case Namespace():
                op, path = subject.functions[0].op, subject.path
                variables = {"namespace": subject}
            case _:
                raise TypeError("'render' needs a function, an op or a namespace")
        if self.sources is None:
            return self.compiled.render(variables)
        texts, key = rendered_texts(op), (self.name, type(subject), path)
        inputs, known = (self.sources, subject), texts.get(key)
        if known is None or known[0] != inputs:
            known = texts[key] = inputs, self.compiled.render(variables)
        return known[1]


def sources_of(text: str, read: Callable[[str], str | None]) -> tuple[str, ...] | None:
    """Return a template's text, followed by the texts of all that it imports, includes or extends.

    Return None if those and the subject are not certain to determine its output.
    """
    texts, seen = [text], set()
    for position, each in enumerate(texts):  # The list grows as imports are found.
        summary = _summarize(each)
        # An imported template runs once, so its variables could carry state between two files.
        if summary is None or (position > 0 and summary.has_variables):
            return None
        for name in summary.imports:
            if name not in seen:
                seen.add(name)
                if (imported := read(name)) is None:
                    return None
                texts.append(imported)
    return tuple(texts)


class _Summary(NamedTuple):
    """What the text of one template depends on."""

    imports: tuple[str, ...]
    #: Whether it sets a variable outside a macro.
    has_variables: bool


@lru_cache(maxsize=256)
def _summarize(text: str) -> _Summary | None:
    """Parse a template. Return None if it is invalid, sees other ops, or computes an import."""
    try:
        tree = jinja2.Environment().parse(text)
    except (jinja2.TemplateSyntaxError, RecursionError):
        return None
    imports = list(meta.find_referenced_templates(tree))
    if None in imports or any(each.name in _WHOLE_API for each in tree.find_all(nodes.Name)):
        return None
    outside_macros = nodes.Template([each for each in tree.body if type(each) is not nodes.Macro])
    return _Summary(tuple(filter(None, imports)), bool(outside_macros.find(nodes.Assign)))
