"""Finds the ops that a text mentions, so that their names can link to their pages."""

import re
from collections.abc import Sequence

from markupsafe import Markup

from apidefgen.docsite.addresses import Links
from apidefgen.markup.renderer import Context, render_inline
from apidefgen.targets.python import PythonOp

# Code spans, links and addresses are matched only to be passed over.
_BARE_NAME = re.compile(r"`[^`]*`|\[[^\[\]]*\]\(\S*|://\S*|(?P<name>\w(?:[\w.]*\w)?)")


class Mentions:
    def __init__(self, package: str, ops: Sequence[PythonOp]) -> None:
        self._ops: dict[str, PythonOp] = {}
        for op in ops:
            python_names = [str(name) for name in op.names]
            spellings = [*python_names, *(endpoint.name for endpoint in op.resolved.endpoints)]
            for name in spellings:
                # A bare `size` or `shape` is far more often a word of the text than the function.
                if not (name.isalnum() and name.islower()):
                    self._ops[name] = op
            for name in (*python_names, f"raw_ops.{op.name}"):
                self._ops[f"{package}.{name}"] = self._ops[f"tf.{name}"] = op
        self._ops.update((op.name, op) for op in ops)

    def context(self, op: PythonOp, links: Links, *, is_own_page: bool = True) -> Context:
        """A context for an op's texts, in which names of ops become links to other pages."""
        own_names = {member.name for member in (*op.resolved.members, *op.signature.members)}

        def link_for(name: str) -> str | None:
            target = None if name in own_names else self._ops.get(name.removesuffix("()"))
            return links.to_op(target) if target and not (is_own_page and target is op) else None

        def link_for_word(word: str) -> str | None:
            # A retired op's name, such as TensorArray, has usually become the name of a concept.
            target = self._ops.get(word)
            return link_for(word) if target and not target.is_wholly_deprecated else None

        return Context(link_for, link_for_word)


def advice_html(text: str, context: Context) -> Markup:
    """HTML for the advice on a deprecated name, which seldom puts its names in backticks."""

    def as_code(found: re.Match[str]) -> str:
        name = found["name"]
        is_python = name and ("." in name or "_" in name)
        return f"`{name}`" if is_python and context.link_for(name) else found[0]

    return Markup(render_inline(_BARE_NAME.sub(as_code, text), context))
