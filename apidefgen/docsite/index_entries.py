"""Describes each page of the reference for the search index."""

from collections.abc import Iterator

from apidefgen.docsite.addresses import Links
from apidefgen.docsite.indexes import has_main_names, is_deprecated_namespace, summary_html
from apidefgen.docsite.languages import Entry, Language, Languages, NamePath, OpSymbols, statuses
from apidefgen.docsite.removals import Removal
from apidefgen.docsite.search_index import SearchEntry, plain_text
from apidefgen.markup.renderer import render_commonmark
from apidefgen.targets.docs import member_descriptions, op_docs


def index_entries(languages: Languages, links: Links) -> Iterator[SearchEntry]:
    """Yield an entry for each op, namespace and piece of hand-written code."""
    for name, symbols in languages.ops.items():
        yield _op_entry(symbols, links.to(languages.op_folders[name]))
    for language in languages.all:
        for entry in language.by_path.values():
            if entry.is_canonical and not entry.symbol.resolved:
                yield _code_entry(language, entry, links)
        for path, entries in language.namespaces.items():
            if has_main_names(language, path) or not entries:
                yield _namespace_entry(language, path, links)


def removal_entry(removal: Removal, links: Links) -> SearchEntry:
    """Return the entry of a name that no longer exists."""
    language = removal.language.api.language
    return SearchEntry(
        kind="removed",
        name=removal.name,
        url=links.to(removal.folder, removal.anchor),
        summary=plain_text(render_commonmark(removal.note)),
        names={language: [removal.name] if removal.path else []},
        badges={language: "removed"},
    )


def _op_entry(symbols: OpSymbols, url: str) -> SearchEntry:
    first = next(iter(symbols.values()))
    texts = [*op_docs(first), *member_descriptions(first).values()]
    names, badges = {}, {}
    aliases: list[str] = []
    for language, symbol in symbols.items():
        texts += (each.name for each in symbol.op_members.values())
        names[language.api.language] = [language.spell(name.path) for name in symbol.names]
        badges[language.api.language] = next(reversed(statuses(symbol)), "")
        aliases += (each.name for each in symbol.op.endpoints if each.name != first.op.name)
    return SearchEntry(
        kind="op",
        name=first.op.name,
        url=url,
        summary=plain_text(summary_html(first)),
        text=" ".join(texts),
        names=names,
        aliases=list(dict.fromkeys(aliases)),
        badges=badges,
        replaced_by=(first.op.deprecation or "") if first.is_removed else "",
    )


def _code_entry(language: Language, entry: Entry, links: Links) -> SearchEntry:
    symbol = entry.symbol
    names = [language.spell(path) for path in (entry.path, *language.aliases(entry))]
    texts = [each.name for each in symbol.parameters]
    is_inherited = bool(language.base_of(entry))
    if not (is_inherited or symbol.has_inherited_docstring):
        texts += (each.raw for each in (symbol.docstring, symbol.constructor_docstring) if each)
    return SearchEntry(
        kind="member" if language.owner_of(entry) else "class" if entry.is_class else "function",
        name=names[0],
        url=entry.url(links),
        summary=plain_text(summary_html(symbol)),
        text=" ".join(texts),
        names={language.api.language: names},
        badges={language.api.language: "deprecated" if entry.is_deprecated else ""},
        is_inherited=is_inherited,
    )


def _namespace_entry(language: Language, namespace: NamePath, links: Links) -> SearchEntry:
    is_deprecated = is_deprecated_namespace(language, namespace)
    return SearchEntry(
        kind="namespace",
        name=language.spell(namespace),
        url=links.to(language.namespace_folder(namespace)),
        summary=", ".join(entry.path[-1] for entry in language.namespaces[namespace]),
        names={language.api.language: [language.spell(namespace)]},
        badges={language.api.language: "deprecated" if is_deprecated else ""},
        detail=f"{language.label} namespace",
    )
