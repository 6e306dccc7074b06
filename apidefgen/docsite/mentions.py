"""Finds the ops and hand-written names that a text mentions, so that they can be links."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

from markupsafe import Markup

from apidefgen.docsite.addresses import Links
from apidefgen.docsite.languages import Entry, Language, Languages, NamePath, is_deprecated
from apidefgen.markup.renderer import Context, render_docstring_line, render_inline
from apidefgen.targets.api import Symbol

#: The folder of a page, and an anchor on it or "".
_Place = tuple[str, str]

# Code spans, links and addresses are matched only so that they are skipped.
_BARE_NAME = re.compile(r"`[^`]*`|\[[^\[\]]*\]\(\S*|://\S*|(?P<name>\w(?:[\w.]*\w)?)")
_RECOMMENDED_NAME = re.compile(r"\b[Uu]se `?([\w.:]*\w)")
_IS_THE_REPLACEMENT = (
    "This is the name to use. It counts as deprecated only because "
    "the op's deprecation message applies to all of its names."
)
#: Their letters may be in the name of a package such as `tensorflow_addons`.
_OTHER_PACKAGES = ("tensorflow", "tf", "np", "os", "re")


class Mentions:
    """Maps every way to spell a name, in any of the languages, to its place on the site."""

    def __init__(self, languages: Languages) -> None:
        self._languages = languages
        self._places: dict[str, _Place] = {}
        #: Hand-written code by each ending of its names, such as `Dense.call` or `layers.Dense`.
        self._by_ending: dict[str, list[Entry]] = defaultdict(list)
        self._package = languages.all[0].api.package
        # A bare `shape` is far more often a parameter than a function or property of that name.
        symbols = languages.all[0].api.others.values()
        self._parameters = {each.name for symbol in symbols for each in symbol.parameters}
        for language in reversed(languages.all):  # So that the first language wins.
            self._add_ops(language)
            self._add_code(language)
        self._places |= {name: (folder, "") for name, folder in languages.op_folders.items()}

    def context(
        self, folder: str, links: Links, own_names: Collection[str] = (), scope: NamePath = ()
    ) -> Context:
        """Return a context in which names become links.

        `folder` is the page that the texts are about, and `own_names` are its parameters. Neither
        becomes a link. `scope` is the path of the hand-written class, function or module.
        """

        def link_for(name: str) -> str | None:
            place = None if name in own_names else self._find(name, scope)
            return links.to(*place) if place and place != (folder, "") else None

        def link_for_word(word: str) -> str | None:
            # A deprecated op's name, such as TensorArray, usually means a concept by now.
            symbols = self._languages.ops.get(word)
            is_concept = symbols and is_deprecated(next(iter(symbols.values())))
            return None if is_concept else link_for(word)

        return Context(link_for, link_for_word)

    def advice_html(
        self, language: Language, symbol: Symbol, path: NamePath, context: Context
    ) -> Markup:
        """Render what to do about a deprecated name. It may be empty."""

        # Advice seldom has its names in backticks.
        def as_code(found: re.Match[str]) -> str:
            name = found["name"]
            is_function = name and ("." in name or "_" in name) and self._find(name, ())
            return f"`{name}`" if is_function else found[0]

        text = _BARE_NAME.sub(as_code, _advice(language, symbol, path))
        render = render_inline if symbol.resolved else render_docstring_line
        return Markup(render(text, context))

    def _find(self, written: str, scope: NamePath) -> _Place | None:
        if written in self._parameters:
            return self._places.get(written)
        name = written.removesuffix("()").removesuffix("(...)")
        if scope:
            member = (*scope, name.removeprefix("self."))
            if entry := self._languages.all[0].by_path.get(member):
                return entry.folder, entry.anchor
        first, _, rest = name.partition(".")
        return (
            _nearest(self._by_ending.get(name, ()), scope)
            or self._places.get(name)
            or (self._places.get(f"{self._package}.{rest}") if self._is_package(first) else None)
        )

    def _is_package(self, word: str) -> bool:
        """Return whether a word may abbreviate the package, as `tfa` does `tensorflow_addons`."""
        letters = iter(self._package)
        is_within = all(letter in letters for letter in word)
        return is_within and len(word) > 1 and word not in _OTHER_PACKAGES

    def _add_ops(self, language: Language) -> None:
        aliases = language.api.package_aliases
        prefixes = [*aliases, language.api.package] if aliases else []
        for entry in language.entries:
            if op := entry.symbol.resolved:
                dotted = ".".join(entry.path)
                short = dotted, *(endpoint.name for endpoint in op.endpoints)
                names = [name for name in short if not _is_plain_word(name)]
                for prefix in prefixes:
                    names += f"{prefix}.{dotted}", f"{prefix}.raw_ops.{op.name}"
                self._places.update(dict.fromkeys(names, (entry.folder, "")))

    def _add_code(self, language: Language) -> None:
        for path in filter(None, language.namespaces):
            self._places[language.spell(path)] = language.namespace_folder(path), ""
        for path, entry in language.by_path.items():
            self._places[language.spell(path)] = entry.folder, entry.anchor
            if entry.symbol.resolved:
                continue
            for start in range(len(path) - 1):
                self._by_ending[".".join(path[start:])].append(entry)
            if not entry.anchor:
                self._by_ending[path[-1]].append(entry)


def _nearest(entries: Iterable[Entry], scope: NamePath) -> _Place | None:
    """Return the place of the entry that is closest to a path, or None if several are as close."""
    by_closeness = defaultdict(set)
    for entry in entries:
        shared = sum(entry.path[:end] == scope[:end] for end in range(1, len(scope) + 1))
        by_closeness[shared, -len(entry.path)].add((entry.folder, entry.anchor))
    closest = by_closeness[max(by_closeness, default=(0, 0))]
    return closest.pop() if len(closest) == 1 else None


def _is_plain_word(name: str) -> bool:
    # A bare `size` or `shape` is far more often an ordinary word than the op's function.
    return name.isalnum() and name.islower()


def _advice(language: Language, symbol: Symbol, path: NamePath) -> str:
    """Return Markdown that says what to do about one of a symbol's names. It may be empty."""
    name = next((each for each in symbol.names if each.path == path), None)
    if not (symbol.resolved and name):
        return symbol.deprecation or ""
    text = language.api.deprecation_advice(symbol, replace(name, removed_in=0))
    if {str(name), language.spell(path)} & set(_RECOMMENDED_NAME.findall(text)):
        text = _IS_THE_REPLACEMENT
    if name.removed_in:
        text += f" It will be removed in version {name.removed_in} of this API."
    return text.lstrip()
