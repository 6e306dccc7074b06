"""Builds what the page of a hand-written function or class shows."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from markupsafe import Markup

from apidefgen.docsite import declarations
from apidefgen.docsite.addresses import Links
from apidefgen.docsite.languages import Documented, Entry, Language, Languages
from apidefgen.docsite.mentions import Mentions
from apidefgen.docsite.navigation import namespace_link
from apidefgen.docsite.sources import Sources
from apidefgen.docsite.views import DocumentedItem, Link, ObjectView
from apidefgen.markup import docstrings
from apidefgen.markup.renderer import Context, render_block, render_inline
from apidefgen.targets.api import Parameter, Signature
from apidefgen.targets.python.modules.model import Class, Docstring, Function, Property, Value


class _Page(NamedTuple):
    """The page that is being built."""

    language: Language
    entry: Entry
    links: Links
    context: Context

    def block(self, markdown: str) -> Markup:
        """Render Markdown, with links to the names that it mentions."""
        return Markup(render_block(markdown, self.context))

    def signature(self, *member: str) -> Signature | None:
        """Return the signature of the page's function or constructor, or of a method."""
        return self.language.api.others[".".join([*self.entry.path, *member])].signature

    def class_link(self, defined_at: str) -> Link:
        """Return a link to one of the package's classes. A private one gets no address."""
        if page := self.language.pages.get(defined_at):
            return Link(self.language.spell(page.path), self.links.to(page.folder))
        return Link(defined_at.rpartition(".")[2], "")


class ObjectPages:
    """Builds the variables of the template for hand-written functions and classes."""

    def __init__(self, languages: Languages, mentions: Mentions, sources: Sources) -> None:
        self._op_folders = languages.op_folders
        self._mentions = mentions
        self._sources = sources

    def variables(
        self, language: Language, entry: Entry, subject: Documented, links: Links
    ) -> dict[str, object]:
        """Return the variables for the page of a function or class."""
        functions = [subject] if isinstance(subject, Function) else _functions_of(subject)
        own_names = {each.name for function in functions for each in function.parameters}
        page = _Page(language, entry, links, self._mentions.context(entry.folder, links, own_names))
        namespace = namespace_link(language, entry.path[:-1], links)
        signature = page.signature()
        name = entry.path[-1]
        variables = {
            "namespace": namespace,
            "call": declarations.python_call(
                namespace.label, name, signature.parameters if signature else None
            ),
            "aliases": [language.spell(path) for path in language.aliases.get(subject.path, ())],
            "ops": [
                Link(op, links.to(self._op_folders[op]) if op in self._op_folders else "")
                for op in subject.ops
            ],
            "source": self._sources.link(subject.location),
        }
        if isinstance(subject, Function):
            view = _function_view(name, subject, signature, page)
            return variables | {"object": view, "bases": [], "members": {}}
        bases = [
            page.class_link(base.name) if base.is_in_package else Link(base.name, "")
            for base in subject.bases
        ]
        view = _class_view(subject, signature, page)
        return variables | {"object": view, "bases": bases, "members": _members(subject, page)}

    def module_variables(
        self, language: Language, namespace: tuple[str, ...], links: Links
    ) -> dict[str, object]:
        """Return what hand-written code adds to a namespace's page: its docstring and values."""
        context = self._mentions.context(language.namespace_folder(namespace), links)
        docs = parsed(language.module_docstring(namespace))
        values = {
            path[-1]: each for path, each in language.values.items() if path[:-1] == namespace
        }
        return {
            "summary": Markup(render_inline(docs.summary, context)),
            "description": Markup(render_block(docs.description, context)),
            "values": _attributes(values, docs.attributes, context),
        }


def parsed(docstring: Docstring | None) -> docstrings.Docstring:
    """Split a docstring into its parts, which are empty if there is no docstring."""
    return _parse(docstring.raw) if docstring else docstrings.Docstring("", "")


@lru_cache(maxsize=4096)  # Indexes, search and subclasses need the same docstrings again.
def _parse(text: str) -> docstrings.Docstring:
    return docstrings.parse_docstring(text)


def _functions_of(subject: Class) -> list[Function]:
    return [*filter(None, [subject.constructor]), *subject.methods.values()]


def _function_view(
    name: str, function: Function, signature: Signature | None, page: _Page, prefix: str = ""
) -> ObjectView:
    """Return the view of a function or method. Its anchors start with `prefix`."""
    docs = parsed(function.docstring)
    signature = signature or Signature(())
    sections = {
        "Parameters": _parameters(signature.parameters, docs.parameters, page, prefix),
        "Returns": _items(docs.returns, page.context),
        "Raises": _items(docs.raises, page.context),
        "Attributes": _items(docs.attributes, page.context),
    }
    shown = declarations.python_signature(f"def {name}", signature)
    return _view(name, function.kind.value, function, docs, shown, sections, page)


def _class_view(subject: Class, signature: Signature | None, page: _Page) -> ObjectView:
    name = page.entry.path[-1]
    docs = parsed(subject.docstring)
    # Authors document a constructor's parameters on the class or on `__init__`.
    init = parsed(subject.constructor.docstring if subject.constructor else None)
    if init == docs:
        init = parsed(None)
    parameters = signature.parameters if signature else ()
    entries = [*docs.parameters, *init.parameters]
    attributes = [*docs.attributes, *init.attributes]
    # Some list them under "Attributes:" instead.
    undocumented = {each.name for each in parameters} - {each.name for each in entries}
    entries += [each for each in attributes if each.name in undocumented]
    moved = undocumented - subject.attributes.keys()
    attributes = [each for each in attributes if each.name not in moved]
    sections = {
        "Parameters": _parameters(parameters, entries, page, ""),
        "Returns": _items((*docs.returns, *init.returns), page.context),
        "Raises": _items((*docs.raises, *init.raises), page.context),
        "Attributes": _attributes(subject.attributes, attributes, page.context),
    }
    texts = [docs.description, init.summary, init.description]
    if not docs.summary:
        docs = docs._replace(summary=texts.pop(1))
    docs = docs._replace(description="\n\n".join(filter(None, texts)))
    shown = Markup()
    if signature:
        shown = declarations.python_signature(f"class {name}", signature._replace(returns=""))
    view = _view(name, "class", subject, docs, shown, sections, page)
    if subject.constructor and not view.unreadable:
        return view._replace(unreadable=subject.constructor.unreadable)
    return view


def _members(subject: Class, page: _Page) -> dict[str, list[ObjectView]]:
    """Return the methods and the properties of a class, under their headings."""

    def with_owner(view: ObjectView, member: Function | Property) -> ObjectView:
        owner = member.path.rpartition(".")[0]
        is_inherited = owner != subject.path and not owner.startswith(f"{subject.path}.")
        return view._replace(inherited_from=page.class_link(owner)) if is_inherited else view

    methods = [
        with_owner(_function_view(name, method, page.signature(name), page, f"{name}-"), method)
        for name, method in subject.methods.items()
    ]
    properties = [
        with_owner(_property_view(name, each, page), each)
        for name, each in subject.properties.items()
    ]
    return {
        title: views for title, views in (("Methods", methods), ("Properties", properties)) if views
    }


def _property_view(name: str, subject: Property, page: _Page) -> ObjectView:
    docs = parsed(subject.docstring)
    kind = "property" if subject.has_setter else "read-only property"
    kind += f", {subject.annotation}" if subject.annotation else ""
    sections = {
        "Returns": _items(docs.returns, page.context),
        "Raises": _items(docs.raises, page.context),
    }
    return _view(name, kind, subject, docs, Markup(), sections, page)


def _view(
    name: str,
    kind: str,
    subject: Documented | Property,
    docs: docstrings.Docstring,
    signature: Markup,
    sections: Mapping[str, Sequence[DocumentedItem]],
    page: _Page,
) -> ObjectView:
    deprecation = subject.deprecation
    return ObjectView(
        name=name,
        kind=kind,
        summary=Markup(render_inline(docs.summary, page.context)),
        description=page.block(docs.description),
        signature=signature,
        deprecation=None
        if deprecation is None
        else Markup(render_inline(deprecation, page.context)),
        sections={title: items for title, items in sections.items() if items},
        unreadable="" if isinstance(subject, Property) else subject.unreadable,
    )


def _parameters(
    parameters: Iterable[Parameter], entries: Iterable[docstrings.Entry], page: _Page, prefix: str
) -> list[DocumentedItem]:
    """Return every parameter with its docs, and then the entries that match no parameter."""
    by_name = {entry.name.lstrip("*"): entry for entry in entries}
    items = []
    for each in parameters:
        entry = by_name.pop(each.name, docstrings.Entry("", "", ""))
        name = each.declaration if each.passing.is_variadic else each.name
        anchor = f"{prefix}param-{each.name}"
        annotation = each.annotation or entry.type
        items.append(
            DocumentedItem(name, anchor, annotation, page.block(entry.description), each.default)
        )
    return items + _items(by_name.values(), page.context)


def _attributes(
    values: Mapping[str, Value], entries: Iterable[docstrings.Entry], context: Context
) -> list[DocumentedItem]:
    """Return the constants or fields with their docs, and then those that are only documented."""
    by_name = {entry.name: entry for entry in entries}
    items = []
    for name, value in values.items():
        entry = by_name.pop(name, docstrings.Entry("", "", ""))
        description = Markup(render_block(entry.description, context))
        annotation = value.annotation or entry.type
        items.append(DocumentedItem(name, f"value-{name}", annotation, description, value.source))
    return items + _items(by_name.values(), context)


def _items(entries: Iterable[docstrings.Entry], context: Context) -> list[DocumentedItem]:
    return [
        DocumentedItem(each.name, "", each.type, Markup(render_block(each.description, context)))
        for each in entries
    ]
