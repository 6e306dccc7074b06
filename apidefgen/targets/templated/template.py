"""A target's compiled template, and what its text depends on, which decides if it is cached."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import jinja2
from jinja2 import meta, nodes

#: The variables through which a template can see more than its own subject.
_WHOLE_API = {"ops", "namespaces", "left_out"}


class Dependencies(NamedTuple):
    """What the output of a template depends on, other than its subject."""

    #: Its own text, followed by the texts of all that it imports, includes or extends.
    texts: tuple[str, ...]
    sees_other_ops: bool
    #: Whether it uses the function `render`.
    renders_others: bool


@dataclass(frozen=True)
class Template:
    """A compiled template of a target."""

    compiled: jinja2.Template
    #: Its name, or its text if it is written in the manifest.
    name: str
    #: None if they are not known, or if rendering it may have an effect on later output.
    dependencies: Dependencies | None

    @property
    def is_cached(self) -> bool:
        """Return whether its subject and its texts are certain to determine its output."""
        known = self.dependencies
        return known is not None and not (known.sees_other_ops or known.renders_others)


def dependencies_of(text: str, read: Callable[[str], str | None]) -> Dependencies | None:
    """Return what a template's output depends on, or None if that is not certain."""
    texts, seen, variables = [text], set(), set()
    for position, each in enumerate(texts):  # The list grows as imports are found.
        summary = _summarize(each)
        # An imported template runs once, so its variables could carry state between two files.
        if summary is None or (position > 0 and summary.sets_variables):
            return None
        variables |= summary.variables
        for name in summary.imports:
            if name not in seen:
                seen.add(name)
                if (imported := read(name)) is None:
                    return None
                texts.append(imported)
    return Dependencies(tuple(texts), bool(variables & _WHOLE_API), "render" in variables)


class _Summary(NamedTuple):
    """What the text of one template refers to."""

    imports: tuple[str, ...]
    variables: set[str]
    #: Whether it sets a variable outside a macro.
    sets_variables: bool


@lru_cache(maxsize=256)
def _summarize(text: str) -> _Summary | None:
    """Parse a template. Return None if it is invalid or computes the name of an import."""
    try:
        tree = jinja2.Environment().parse(text)
    except (jinja2.TemplateSyntaxError, RecursionError):
        return None
    imports = list(meta.find_referenced_templates(tree))
    if None in imports:
        return None
    variables = {each.name for each in tree.find_all(nodes.Name)}
    outside_macros = nodes.Template([each for each in tree.body if type(each) is not nodes.Macro])
    sets_variables = bool(outside_macros.find(nodes.Assign))
    return _Summary(tuple(filter(None, imports)), variables, sets_variables)
