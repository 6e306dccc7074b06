"""Builds the lists on the index pages."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from markupsafe import Markup

from apidefgen.docsite.addresses import Links
from apidefgen.docsite.languages import Binding, Documented, Entry, Language, Languages, NamePath
from apidefgen.docsite.mentions import Mentions, unlinked_html
from apidefgen.docsite.navigation import namespace_link
from apidefgen.docsite.object_page import parsed
from apidefgen.docsite.variants import EVERY_LANGUAGE, inline, only_in, variants
from apidefgen.docsite.views import EntryNames, EntryView, Link, NamespaceView, SectionView
from apidefgen.targets.docs import whole_docs

_EXAMPLES_PER_CARD = 5


def is_deprecated_namespace(language: Language, namespace: NamePath) -> bool:
    """Return whether a namespace has names, and all of them are deprecated."""
    entries = language.namespaces[namespace]
    return bool(entries) and all(entry.is_deprecated for entry in entries)


def public_namespaces(language: Language, links: Links) -> list[NamespaceView]:
    """Return the namespaces that have functions or classes, with the deprecated ones last."""
    paths = (
        path
        for path, entries in language.namespaces.items()
        # A module whose names are all exported by another one is an implementation detail.
        if any(each.is_canonical or isinstance(each.subject, Binding) for each in entries)
    )
    return _namespace_views(language, paths, links)


def child_namespaces(language: Language, namespace: NamePath, links: Links) -> list[NamespaceView]:
    """Return the namespaces directly inside one, with the deprecated ones last."""
    children = (path for path in language.namespaces if path and path[:-1] == namespace)
    return _namespace_views(language, children, links)


def _namespace_views(
    language: Language, paths: Iterable[NamePath], links: Links
) -> list[NamespaceView]:
    views = []
    for path in paths:
        if path != language.hidden_namespace:
            entries = language.namespaces[path]
            current_first = sorted(entries, key=lambda entry: entry.is_deprecated)
            views.append(
                NamespaceView(
                    namespace_link(language, path, links),
                    size=len(entries),
                    examples=[entry.path[-1] for entry in current_first[:_EXAMPLES_PER_CARD]],
                    is_deprecated=is_deprecated_namespace(language, path),
                    class_count=sum(entry.is_class for entry in entries),
                )
            )
    return sorted(views, key=lambda view: view.is_deprecated)


def namespace_entries(entries: Iterable[Entry], links: Links) -> list[EntryView]:
    """Return a row for each of a namespace's names."""
    return [_row(each.path[-1], each, summary_html(each.subject), links) for each in entries]


def _row(label: str, entry: Entry, text: Markup, links: Links) -> EntryView:
    op = entry.subject if isinstance(entry.subject, Binding) else None
    op_name = op.resolved.name if op else ""
    is_removed = op is not None and op.symbol.is_removed
    badges = ["removed"] if is_removed else ["deprecated"] if entry.is_deprecated else []
    return EntryView(
        Link(label, links.to(entry.folder)),
        op_name,
        text,
        entry.is_deprecated,
        is_removed,
        variants=[(EVERY_LANGUAGE, EntryNames(op_name, badges))],
    )


def all_ops(languages: Languages, links: Links) -> list[EntryView]:
    """Return an index row for each op, which shows its name in the selected language."""
    rows = []
    for op_name, bindings in languages.ops.items():
        labels = tuple(each.language.label for each in bindings)
        names = [(each.language.label, _names_in_a_list(each)) for each in bindings]
        first = bindings[0]
        rows.append(
            EntryView(
                Link(op_name, links.to(languages.op_folders[op_name])),
                other_name=names[0][1].other_name,
                text=inline(tuple((each.language.label, summary_html(each)) for each in bindings)),
                is_deprecated=first.is_deprecated,
                is_removed=first.symbol.is_removed,
                is_hidden=first.symbol.is_hidden,
                only=only_in(labels) if len(labels) < len(languages.all) else EVERY_LANGUAGE,
                variants=variants(names),
            )
        )
    return rows


def _names_in_a_list(binding: Binding) -> EntryNames:
    badges = [binding.status] if binding.is_deprecated else []
    if binding.symbol.is_hidden:
        return EntryNames("", ["hidden", *badges])
    return EntryNames(binding.language.api.separator.join(binding.symbol.names[0].path), badges)


def deprecated_names(
    language: Language, links: Links, mentions: Mentions, *, hidden: bool
) -> list[EntryView]:
    """Return a row for each deprecated name that is public, or for each one that is hidden."""
    rows = []
    for entry in language.entries:
        if entry.is_deprecated and hidden == (entry.path[:-1] == language.hidden_namespace):
            advice = _advice(entry.subject, entry.path) or "No replacement is named."
            text = mentions.advice_html(advice, mentions.context(entry.folder, links))
            # On this page every name is deprecated, and needs no badge for that.
            plain = entry._replace(is_deprecated=False)
            rows.append(_row(language.spell(entry.path), plain, text, links))
    return rows


def _advice(subject: Binding | Documented, path: NamePath) -> str:
    if not isinstance(subject, Binding):
        return subject.deprecation or ""
    names = subject.symbol.names
    # A hand-written module may export the op under a path that is not one of its names.
    name = next((each for each in names if each.path == path), names[0])
    return subject.advice(name)


def by_letter(entries: Iterable[EntryView], anchor_prefix: str) -> Sequence[SectionView]:
    """Group rows by the first letter of their names."""

    def sort_name(entry: EntryView) -> str:
        return (entry.link.label.lstrip("_") or "_").upper()

    groups = groupby(sorted(entries, key=sort_name), lambda entry: sort_name(entry)[0])
    return [
        SectionView(letter, f"{anchor_prefix}-{letter}", list(group)) for letter, group in groups
    ]


def summary_html(subject: Binding | Documented) -> Markup:
    """Render the summary of an op, function or class, with no links in it."""
    if isinstance(subject, Binding):
        return unlinked_html(whole_docs(subject.resolved).summary)
    return unlinked_html(parsed(subject.docstring).summary)
