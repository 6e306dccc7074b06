"""Builds what the page of a hand-written function or class shows."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from markupsafe import Markup

from apidefgen.docsite.addresses import Links
from apidefgen.docsite.declarations import call_html, signature_html
from apidefgen.docsite.languages import (
    Entry,
    Language,
    Languages,
    NamePath,
    is_value,
    member_anchor,
)
from apidefgen.docsite.mentions import Mentions
from apidefgen.docsite.navigation import namespace_link
from apidefgen.docsite.sources import Sources
from apidefgen.docsite.views import DocumentedItem, Link, ObjectView
from apidefgen.markup import docstrings
from apidefgen.markup.renderer import Context, render_docstring, render_docstring_line
from apidefgen.targets.api import Docstring, Parameter, Symbol

_UNDOCUMENTED = docstrings.Entry("", "", "")
_STATED_DEFAULT = re.compile(
    r"""[Dd]efaults?(?: value)?(?: is| to| =|:)? [`'"]*([^\s`'",)]*[^\s`'",).])"""
)
_PROPERTIES = ("property", "read-only property")
#: The level of the headings in a member's docstring. The member's own is one above.
_TOP_HEADING_IN_MEMBER = 4


@dataclass(frozen=True)
class _Writer:
    """Renders the docs of hand-written code for one page."""

    language: Language
    links: Links
    mentions: Mentions
    context: Context

    def line(self, text: str) -> Markup:
        return Markup(render_docstring_line(text, self.context))

    def block(self, text: str) -> Markup:
        return Markup(render_docstring(text, self.context))

    def link(self, defined_as: str) -> Link:
        """Return a link to some of the package's code. Private code gets no address."""
        if entry := self.language.by_definition.get(defined_as):
            return Link(self.language.spell(entry.path), entry.url(self.links))
        return Link(defined_as.rpartition(".")[2], "")

    def view(self, entry: Entry) -> ObjectView:
        """Return the view of a function, a class, a method or a property."""
        symbol, name = _as_shown(entry.symbol), entry.path[-1]
        docs = _class_docs(symbol) if symbol.kind == "class" else parsed(symbol.docstring)
        is_member = bool(entry.anchor)
        values = {key: each for key, each in symbol.members.items() if is_value(each)}
        prefix = f"{name}-" if is_member else ""
        # A list of a method's undocumented parameters would only repeat its signature.
        parameters = symbol.parameters if docs.parameters or not is_member else ()
        sections = {
            "Parameters": self._parameters(parameters, docs.parameters, prefix),
            "Returns": self._items(docs.returns),
            "Yields": self._items(docs.yields),
            "Raises": self._items(docs.raises),
            "Attributes": self.values({} if is_member else values, docs.attributes),
        }
        deprecation = None
        if entry.is_deprecated:
            deprecation = self.mentions.advice_html(self.language, symbol, entry.path, self.context)
        return ObjectView(
            name=name,
            kind=_kind(entry),
            summary=self.line(docs.summary),
            description=self.block(docs.description),
            signature=signature_html(self.language.api, symbol, symbol.names[0]),
            deprecation=deprecation,
            sections={title: items for title, items in sections.items() if items},
            unreadable="" if symbol.factory else symbol.unreadable,
            inherited_from=self._base_link(entry),
            docs_from=self._docstring_link(symbol),
        )

    def values(
        self, symbols: Mapping[str, Symbol], documented: Iterable[docstrings.Entry]
    ) -> list[DocumentedItem]:
        """Return constants or fields with their docs, and then those that are only documented."""
        by_name = {entry.name: entry for entry in documented}
        items = []
        for name, symbol in symbols.items():
            entry, own = by_name.pop(name, _UNDOCUMENTED), parsed(symbol.docstring)
            text = _joined(entry.description, own.summary, own.description)
            anchor, annotation = member_anchor(name, symbol), symbol.annotation or entry.type
            items.append(DocumentedItem(name, anchor, annotation, self.block(text), symbol.value))
        return items + self._items(by_name.values())

    def _parameters(
        self, parameters: Iterable[Parameter], documented: Sequence[docstrings.Entry], prefix: str
    ) -> list[DocumentedItem]:
        """Return every parameter with its docs, and then the entries that match no parameter."""
        by_name = {entry.name.lstrip("*"): entry for entry in documented}
        items = []
        for each in parameters:
            entry = by_name.pop(each.name, _UNDOCUMENTED)
            name = each.declaration if each.passing.is_variadic else each.name
            anchor, annotation = f"{prefix}param-{each.name}", each.annotation or entry.type
            description = self.block(entry.description)
            default = each.written_default or each.default
            if _states_default(entry.description, default):
                default = ""
            items.append(DocumentedItem(name, anchor, annotation, description, default))
        return items + self._items(by_name.values())

    def _items(self, entries: Iterable[docstrings.Entry]) -> list[DocumentedItem]:
        return [
            DocumentedItem(each.name, "", each.type, self.block(each.description))
            for each in entries
        ]

    def _base_link(self, member: Entry) -> Link | None:
        """Return the class that a member is inherited from, with the address of the member."""
        base = self.language.base_of(member)
        if not base:
            return None
        link = self.link(base)
        return link._replace(url=self.link(member.symbol.defined_as).url) if link.url else link

    def _docstring_link(self, symbol: Symbol) -> Link | None:
        """Return the code whose docstring a symbol inherits."""
        if not (symbol.docstring and symbol.has_inherited_docstring):
            return None
        owner = symbol.docstring.owner
        if symbol.kind == "class":
            return self.link(owner)
        base, _, name = owner.rpartition(".")
        link = self.link(base)
        return Link(f"{link.label}.{name}", link.url and self.link(owner).url)


class ObjectPages:
    """Builds the variables of the templates for hand-written code."""

    def __init__(self, languages: Languages, mentions: Mentions, sources: Sources) -> None:
        self._op_folders = languages.op_folders
        self._mentions = mentions
        self._sources = sources

    def variables(self, language: Language, entry: Entry, links: Links) -> dict[str, object]:
        """Return the variables for the page of a function or class."""
        symbol, factory = entry.symbol, entry.symbol.factory
        functions = symbol, *symbol.members.values()
        own_names = {each.name for function in functions for each in function.parameters}
        context = self._mentions.context(entry.folder, links, own_names, entry.path)
        writer = _Writer(language, links, self._mentions, context)
        return {
            "namespace": namespace_link(language, entry.path[:-1], links),
            "object": writer.view(entry),
            "call": call_html(language.api, _as_shown(symbol), symbol.names[0]),
            "aliases": [language.spell(path) for path in language.aliases(entry)],
            "bases": [
                writer.link(base.name) if base.is_in_package else Link(base.name, "")
                for base in symbol.bases
            ],
            "ops": [
                Link(op, links.to(self._op_folders[op]) if op in self._op_folders else "")
                for op in symbol.called_ops
            ],
            "members": _members(entry, writer),
            "factory": factory and writer.link(factory.defined_as),
            "factory_source": factory and self._sources.link(factory.location),
            "source": self._sources.link(symbol.location),
        }

    def module_variables(
        self, language: Language, namespace: NamePath, folder: str, links: Links
    ) -> dict[str, object]:
        """Return a namespace's docstring and values, for the page in `folder`."""
        context = self._mentions.context(folder, links, scope=namespace)
        writer = _Writer(language, links, self._mentions, context)
        module = language.modules.get(namespace) if namespace else language.api.code
        docs = parsed(module.docstring if module else None)
        values = {each.path[-1]: each.symbol for each in language.values_in.get(namespace, ())}
        return {
            "summary": writer.line(docs.summary),
            "description": writer.block(docs.description),
            "values": writer.values(values, docs.attributes),
        }


def parsed(docstring: Docstring | None) -> docstrings.Docstring:
    """Split a docstring into its parts, which are empty if there is no docstring."""
    return docstrings.parse_docstring(docstring.raw) if docstring else docstrings.Docstring("", "")


def _members(owner: Entry, writer: _Writer) -> dict[str, list[ObjectView]]:
    """Return the members of a class that have a section each, under their headings."""
    writer = replace(writer, context=replace(writer.context, top_heading=_TOP_HEADING_IN_MEMBER))
    sections: dict[str, list[ObjectView]] = {"Methods": [], "Properties": [], "Classes": []}
    for name, member in owner.symbol.members.items():
        if is_value(member):
            continue
        entry = writer.language.by_path[(*owner.path, name)]
        is_property = member.kind in _PROPERTIES
        title = "Classes" if entry.is_class else "Properties" if is_property else "Methods"
        sections[title].append(writer.view(entry))
    return {title: views for title, views in sections.items() if views}


def _as_shown(symbol: Symbol) -> Symbol:
    """Drop a signature that only stands for an unknown one, as of a constructor from elsewhere."""
    is_placeholder = symbol.parameters and all(
        each.passing.is_variadic for each in symbol.parameters
    )
    if symbol.kind == "class" and is_placeholder and not symbol.is_signature_certain:
        return replace(symbol, signature=None)
    return symbol


def _states_default(description: str, default: str) -> bool:
    """Return whether a parameter's docs already give its true default."""
    return any(stated == default.strip("\"'") for stated in _STATED_DEFAULT.findall(description))


def _kind(entry: Entry) -> str:
    symbol = entry.symbol
    if symbol.factory:
        return "class" if entry.is_class else "function"
    if symbol.kind in _PROPERTIES and symbol.annotation:
        return f"{symbol.kind}, {symbol.annotation}"
    return symbol.kind


def _class_docs(symbol: Symbol) -> docstrings.Docstring:
    """Merge a class's docstring with its constructor's. Authors document parameters in either."""
    docs, init = parsed(symbol.docstring), parsed(symbol.constructor_docstring)
    if init == docs:
        init = parsed(None)
    parameters = [*docs.parameters, *init.parameters]
    attributes = [*docs.attributes, *init.attributes]
    # Some list them under "Attributes:" instead.
    undocumented = {each.name for each in symbol.parameters} - {each.name for each in parameters}
    moved = undocumented - symbol.members.keys()
    about_init = init.summary and f"**Constructor:** {init.summary}"
    return docstrings.Docstring(
        summary=docs.summary or init.summary,
        description=_joined(docs.description, docs.summary and about_init, init.description),
        parameters=(*parameters, *(each for each in attributes if each.name in undocumented)),
        returns=docs.returns + init.returns,
        yields=docs.yields + init.yields,
        raises=docs.raises + init.raises,
        attributes=tuple(each for each in attributes if each.name not in moved),
    )


def _joined(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs))
