"""Describes each page of the reference for the search index."""

from collections.abc import Iterator, Sequence

from apidefgen.docsite.addresses import Links
from apidefgen.docsite.indexes import is_deprecated_namespace, summary_html
from apidefgen.docsite.languages import Binding, Documented, Entry, Language, Languages, NamePath
from apidefgen.docsite.search_index import SearchEntry, plain_text
from apidefgen.targets.docs import member_descriptions, op_docs
from apidefgen.targets.python.modules.model import Class


def index_entries(languages: Languages, links: Links) -> Iterator[SearchEntry]:
    """Yield an entry for each op, hand-written function, class, value and namespace."""
    for name, bindings in languages.ops.items():
        yield _op_entry(bindings, links.to(languages.op_folders[name]))
    for language in languages.all:
        for entry in language.pages.values():
            assert isinstance(entry.subject, Documented)
            yield _object_entry(language, entry, entry.subject, links)
        for path in language.values:
            name, url = language.spell(path), language.value_url(path, links)
            yield SearchEntry("function", name, url, names={language.api.language: [name]})
        yield from (_namespace_entry(language, path, links) for path in language.namespaces)


def _op_entry(bindings: Sequence[Binding], url: str) -> SearchEntry:
    first = bindings[0]
    op, op_name = first.documented, first.resolved.name
    texts = [*op_docs(op), *member_descriptions(op).values()]
    names, aliases = {}, []
    for binding in bindings:
        language = binding.language
        texts += binding.member_names.values()
        exports = (each.path for each in language.callers.get(op_name, ()) if not each.is_canonical)
        paths = *(name.path for name in binding.symbol.names), *exports
        names[language.api.language] = [language.spell(path) for path in paths]
        if binding.symbol.is_hidden:
            aliases += [each.name for each in binding.resolved.endpoints if each.name != op_name]
    return SearchEntry(
        kind="op",
        name=op_name,
        url=url,
        summary=plain_text(summary_html(first)),
        text=" ".join(texts),
        names=names,
        aliases=list(dict.fromkeys(aliases)),
        badge=first.status,
        replaced_by=(first.resolved.deprecation or "") if first.symbol.is_removed else "",
    )


def _object_entry(
    language: Language, entry: Entry, subject: Documented, links: Links
) -> SearchEntry:
    names = [language.spell(path) for path in (entry.path, *language.aliases.get(subject.path, ()))]
    texts = [subject.docstring.raw] if subject.docstring else []
    if isinstance(subject, Class):
        members = [*subject.methods, *subject.properties, *subject.attributes]
        names += [f"{names[0]}.{member}" for member in members]
        texts += members
    else:
        texts += [parameter.name for parameter in subject.parameters]
    return SearchEntry(
        kind="class" if isinstance(subject, Class) else "function",
        name=names[0],
        url=links.to(entry.folder),
        summary=plain_text(summary_html(subject)),
        text=" ".join(texts),
        names={language.api.language: names},
        badge="deprecated" if entry.is_deprecated else "",
    )


def _namespace_entry(language: Language, namespace: NamePath, links: Links) -> SearchEntry:
    return SearchEntry(
        kind="namespace",
        name=language.spell(namespace),
        url=links.to(language.namespace_folder(namespace)),
        summary=", ".join(entry.path[-1] for entry in language.namespaces[namespace]),
        names={language.api.language: [language.spell(namespace)]},
        badge="deprecated" if is_deprecated_namespace(language, namespace) else "",
        detail=f"{language.label} namespace",
    )
