"""Finds the ops and hand-written names that a text mentions, so that they can be links."""

import re
from collections.abc import Collection
from functools import lru_cache

from markupsafe import Markup

from apidefgen.docsite.addresses import Links
from apidefgen.docsite.languages import Binding, Languages
from apidefgen.markup.renderer import Context, render_inline

_NO_LINKS = Context()
# Code spans, links and addresses are matched only so that they are skipped.
_BARE_NAME = re.compile(r"`[^`]*`|\[[^\[\]]*\]\(\S*|://\S*|(?P<name>\w(?:[\w.]*\w)?)")


@lru_cache(maxsize=8192)  # Indexes, search and origins show the same summaries.
def unlinked_html(markdown: str) -> Markup:
    """Render one line of Markdown, without turning the names in it into links."""
    return Markup(render_inline(markdown, _NO_LINKS))


class Mentions:
    """Maps every way to spell a name, in any of the languages, to the folder of its page."""

    def __init__(self, languages: Languages) -> None:
        self._languages = languages
        self._folders: dict[str, str] = {}
        for language in reversed(languages.all):  # So that the first language wins.
            prefixes = (language.api.package, "tf") if language.is_python else ()
            for path, folder, subject, *_ in language.entries:
                dotted = ".".join(path)
                self._add_short_name(dotted, folder)
                names = [dotted]
                if isinstance(subject, Binding):
                    names.append(f"raw_ops.{subject.resolved.name}")
                    for endpoint in subject.resolved.endpoints:
                        self._add_short_name(endpoint.name, folder)
                for prefix in prefixes:
                    self._folders.update((f"{prefix}.{name}", folder) for name in names)
            self._folders |= language.folders
            for page in language.pages.values():
                self._add_short_name(page.path[-1], page.folder)
        self._folders |= languages.op_folders

    def context(self, folder: str, links: Links, own_names: Collection[str] = ()) -> Context:
        """Return a context in which names become links.

        `folder` is the page that the texts are about, and `own_names` are its parameters. Neither
        becomes a link.
        """

        def link_for(name: str) -> str | None:
            target = None if name in own_names else self._folders.get(name.removesuffix("()"))
            return links.to(target) if target and target != folder else None

        def link_for_word(word: str) -> str | None:
            # A deprecated op's name, such as TensorArray, usually means a concept by now.
            bindings = self._languages.ops.get(word)
            return None if bindings and bindings[0].is_deprecated else link_for(word)

        return Context(link_for, link_for_word)

    def advice_html(self, text: str, context: Context) -> Markup:
        """Render the advice on a deprecated name, which seldom has its names in backticks."""

        def as_code(found: re.Match[str]) -> str:
            name = found["name"]
            is_function = name and ("." in name or "_" in name) and name in self._folders
            return f"`{name}`" if is_function else found[0]

        return Markup(render_inline(_BARE_NAME.sub(as_code, text), context))

    def _add_short_name(self, name: str, folder: str) -> None:
        # A bare `size` or `shape` is far more often an ordinary word than the function.
        if not (name.isalnum() and name.islower()):
            self._folders[name] = folder
