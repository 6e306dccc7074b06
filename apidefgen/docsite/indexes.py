"""Builds the lists on the index pages."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from markupsafe import Markup

from apidefgen.docsite.addresses import Links
from apidefgen.docsite.languages import Entry, Language, Languages, NamePath, statuses
from apidefgen.docsite.mentions import Mentions
from apidefgen.docsite.navigation import namespace_link
from apidefgen.docsite.object_page import parsed
from apidefgen.docsite.variants import EVERY_LANGUAGE, inline, only_in, spelled_line, variants
from apidefgen.docsite.views import EntryNames, EntryView, Link, NamespaceView, SectionView
from apidefgen.markup.renderer import render_docstring_line, render_inline
from apidefgen.targets.api import Symbol
from apidefgen.targets.docs import whole_docs

_EXAMPLES_PER_CARD = 5


def is_deprecated_namespace(language: Language, namespace: NamePath) -> bool:
    """Return whether a namespace has names, and all of them are deprecated."""
    entries = language.namespaces[namespace]
    return bool(entries) and all(entry.is_deprecated for entry in entries)


def main_entries(language: Language, namespace: NamePath) -> list[Entry]:
    """Return a namespace's names, without those that hand-written code imports into it."""
    entries = language.namespaces[namespace]
    return [each for each in entries if each.is_canonical or not _is_in_code(language, each)]


def top_level_entries(language: Language) -> list[Entry]:
    """Return the names that the home page lists: the package's own, if code defines any."""
    entries = main_entries(language, ())
    return entries if any(_is_in_code(language, each) for each in entries) else []


def _is_in_code(language: Language, entry: Entry) -> bool:
    return ".".join(entry.path) in language.api.others


def home_cards(language: Language, links: Links) -> list[NamespaceView]:
    """Return the outermost namespaces, and the package itself unless the page lists its names."""
    own = [] if top_level_entries(language) else main_entries(language, ())
    return _cards(language, ({(): own} if own else {}) | _children(language, ()), links)


def child_cards(language: Language, namespace: NamePath, links: Links) -> list[NamespaceView]:
    """Return the namespaces directly inside one."""
    return _cards(language, _children(language, namespace), links)


def _children(language: Language, namespace: NamePath) -> dict[NamePath, list[Entry]]:
    """Return the namespaces directly inside one, each with its names at any depth.

    A module whose names are all exported by another one is an implementation detail, and is left
    out. A namespace that only leads to one other is replaced by that.
    """
    depth = len(namespace)
    descendants = defaultdict(list)
    for path in language.namespaces:
        if len(path) > depth and path[:depth] == namespace and has_main_names(language, path):
            descendants[path[: depth + 1]].append(path)
    return {
        paths[0] if len(paths) == 1 else child: [
            entry for path in paths for entry in main_entries(language, path)
        ]
        for child, paths in descendants.items()
    }


def has_main_names(language: Language, namespace: NamePath) -> bool:
    """Return whether a namespace has any name that is not just imported into it."""
    values = language.values_in.get(namespace, ())
    return bool(main_entries(language, namespace)) or any(each.is_canonical for each in values)


def _cards(
    language: Language, contents: dict[NamePath, list[Entry]], links: Links
) -> list[NamespaceView]:
    """Return a card for each namespace that is not hidden, with the deprecated ones last."""
    views = []
    for path, entries in contents.items():
        if path != language.hidden_namespace:
            current_first = sorted(entries, key=lambda entry: entry.is_deprecated)
            views.append(
                NamespaceView(
                    namespace_link(language, path, links),
                    size=len(entries),
                    examples=[entry.path[-1] for entry in current_first[:_EXAMPLES_PER_CARD]],
                    is_deprecated=bool(entries) and current_first[0].is_deprecated,
                    class_count=sum(entry.is_class for entry in entries),
                )
            )
    return sorted(views, key=lambda view: view.is_deprecated)


def namespace_rows(entries: Sequence[Entry], links: Links) -> dict[str, list[EntryView]]:
    """Return a row for each of a namespace's names, as `classes` and other `entries`."""
    rows: dict[str, list[EntryView]] = {"classes": [], "entries": []}
    for entry in entries:
        row = _row(entry.path[-1], entry, summary_html(entry.symbol), links)
        rows["classes" if entry.is_class else "entries"].append(row)
    return rows


def _row(label: str, entry: Entry, text: Markup, links: Links, detail: str = "") -> EntryView:
    op, is_removed = entry.symbol.resolved, entry.symbol.is_removed
    badges = ["removed"] if is_removed else ["deprecated"] if entry.is_deprecated else []
    names = EntryNames(op.name if op else detail, badges)
    return EntryView(Link(label, entry.url(links)), text, [(EVERY_LANGUAGE, names)], is_removed)


def a_to_z(languages: Languages, links: Links) -> Iterator[EntryView]:
    """Yield a row for each op, and for each hand-written function, class and value."""

    def only(*shown: Language) -> Markup:
        is_everywhere = len(shown) == len(languages.all)
        return EVERY_LANGUAGE if is_everywhere else only_in(tuple(each.label for each in shown))

    for op_name, symbols in languages.ops.items():
        first = next(iter(symbols.values()))
        yield EntryView(
            Link(op_name, links.to(languages.op_folders[op_name])),
            inline(tuple((each.label, summary_html(op)) for each, op in symbols.items())),
            variants([(each.label, _op_names(each, op)) for each, op in symbols.items()]),
            first.is_removed,
            first.is_hidden,
            only(*symbols),
        )
    for language in languages.all:
        for entry in (*language.pages, *(each for each in language.values if each.is_canonical)):
            namespace = ".".join(entry.path[:-1])
            row = _row(entry.path[-1], entry, summary_html(entry.symbol), links, namespace)
            yield row._replace(only=only(language))


def _op_names(language: Language, op: Symbol) -> EntryNames:
    name = "" if op.is_hidden else language.api.separator.join(op.names[0].path)
    return EntryNames(name, statuses(op))


def deprecated_entries(language: Language) -> list[Entry]:
    """Return the deprecated names. Hand-written code is listed once, whatever its aliases."""
    code = (each for each in language.by_definition.values() if each.is_deprecated)
    ops = (
        each
        for each in language.entries
        if each.is_deprecated and each.symbol.resolved
        if each.is_canonical or not _is_in_code(language, each)
    )
    return sorted((*code, *ops), key=lambda entry: entry.path)


def deprecated_row(language: Language, entry: Entry, links: Links, mentions: Mentions) -> EntryView:
    """Return the row that says what to use instead of a name."""
    context = mentions.context(entry.folder, links, scope=entry.path[:-1] if entry.anchor else ())
    advice = mentions.advice_html(language, entry.symbol, entry.path, context)
    # On this page every name is deprecated, and needs no badge for that.
    plain = entry._replace(is_deprecated=False)
    text = advice or Markup("No replacement is named.")
    return _row(language.spell(entry.path), plain, text, links)


def by_letter(entries: Iterable[EntryView], anchor_prefix: str) -> Sequence[SectionView]:
    """Group rows by the first letter of their names."""

    def sort_name(entry: EntryView) -> str:
        return (entry.link.label.lstrip("_") or "_").upper()

    groups = groupby(sorted(entries, key=sort_name), lambda entry: sort_name(entry)[0])
    return [
        SectionView(letter, f"{anchor_prefix}-{letter}", list(group)) for letter, group in groups
    ]


def summary_html(symbol: Symbol) -> Markup:
    """Render the summary of an op or of hand-written code, with no links in it."""
    if symbol.resolved:
        return spelled_line(render_inline, whole_docs(symbol.resolved).summary)
    summary = parsed(symbol.docstring).summary or parsed(symbol.constructor_docstring).summary
    return spelled_line(render_docstring_line, summary)
