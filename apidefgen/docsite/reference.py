"""All the pages and files of a project's reference. They are rendered on demand, with no theme."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property, partial
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from apidefgen.changes.notes import UNRELEASED, History
from apidefgen.docsite import addresses, indexes
from apidefgen.docsite.addresses import ALL_OPS, ASSETS, CHANGES, DEPRECATED, Links
from apidefgen.docsite.changes import Changes
from apidefgen.docsite.edits import EditedOps
from apidefgen.docsite.index_entries import index_entries, removal_entry
from apidefgen.docsite.inventory import inventory
from apidefgen.docsite.languages import Entry, Language, Languages, NamePath, file_key
from apidefgen.docsite.mentions import Mentions
from apidefgen.docsite.navigation import Navigation, Neighbors, breakable, namespace_link
from apidefgen.docsite.object_page import ObjectPages
from apidefgen.docsite.op_page import OpPages
from apidefgen.docsite.page_renderer import Content, PageRenderer, Variables
from apidefgen.docsite.removals import Removal, expired_names, removals
from apidefgen.docsite.search_index import SearchEntry, search_index
from apidefgen.docsite.sources import Sources
from apidefgen.docsite.variants import EVERY_LANGUAGE, variants
from apidefgen.docsite.views import DocumentedItem
from apidefgen.errors import RunError
from apidefgen.markup.renderer import render_block
from apidefgen.project.loading import Project
from apidefgen.resources import THEME
from apidefgen.templating import Templates

#: A namespace with more functions than this gets a filter and a bar of letters.
_MAX_WITHOUT_LETTERS = 50


class ReferencePage(NamedTuple):
    """A page that has not been rendered yet."""

    folder: str
    title: str
    render: Callable[[], Content]
    #: Its name in a site's navigation, which lists only the indexes.
    nav_title: str = ""


class Reference:
    """The pages of a project's ops, namespaces, hand-written code and releases."""

    def __init__(
        self,
        project: Project,
        templates: Templates,
        histories: Mapping[str, History],
        *,
        home: str,
        index_name: str,
        taken_folders: Collection[str] = (),
    ) -> None:
        """Prepare the pages of a project, without rendering them.

        `home` is the folder of the home page, and `taken_folders` hold the site's other pages.
        `histories` maps each language to its releases. For `index_name`, see `Links`.
        """
        self._languages = languages = Languages(project, taken_folders)
        self._first = languages.all[0]
        self.title = project.settings.docs.title or self._first.api.package
        self._templates = templates
        self._home = home
        self._index_name = index_name
        self._mentions = Mentions(languages)
        self._changes = Changes(histories, languages, self._mentions)
        self._navigation = Navigation(languages)
        sources = Sources(project.settings, (each.api for each in languages.all))
        self._op_pages = OpPages(languages, self._mentions, self._changes, sources)
        self._object_pages = ObjectPages(languages, self._mentions, sources)
        self._has_deprecated = any(
            indexes.deprecated_entries(each) or any(expired_names(each)) for each in languages.all
        )
        self._renderer = PageRenderer(
            templates,
            languages.all,
            home=home,
            has_deprecated=self._has_deprecated,
            has_changes=bool(self._changes.releases),
        )
        #: The folder of each op's page, by graph name.
        self.op_folders = languages.op_folders
        self._has_code = any(each.pages or each.values for each in languages.all)
        self.search_label = "Search" if self._has_code else "Search ops"

    def pages(self) -> Iterator[ReferencePage]:
        """Yield every page, starting with those that the navigation lists."""

        def page(
            folder: str, title: str, render: Callable[[str, Links], Content], nav_title: str = ""
        ) -> ReferencePage:
            return ReferencePage(
                folder, title, lambda: render(title, self._links_from(folder)), nav_title
            )

        yield page(self._home, self.title, self._home_page, "Overview")
        listed = "Names" if self._has_code else "Ops"
        yield page(ALL_OPS, f"{listed} from A to Z", self._all_ops_page, "A to Z")
        has_one_language = len(self._languages.all) == 1
        for language in self._languages.all:
            for path in language.namespaces:
                yield page(
                    language.namespace_folder(path),
                    language.spell(path),
                    partial(self._namespace_page, language, path),
                    "Hidden ops" if has_one_language and path == language.hidden_namespace else "",
                )
            for entry in language.pages:
                render = partial(self._object_page, language, entry)
                yield page(entry.folder, language.spell(entry.path), render)
        if self._has_deprecated:
            yield page(DEPRECATED, "Deprecated names", self._deprecated_page, "Deprecated")
        if self._changes.releases:
            yield page(CHANGES, "Changes", self._changes_page, "Changes")
        for name in self._changes.releases:
            title = "Unreleased changes" if name == UNRELEASED else f"Changes in {name}"
            yield page(self._changes.folder(name), title, partial(self._release_page, name))
        for name, folder in sorted(self._languages.op_folders.items()):
            yield page(folder, name, self._op_page)

    def files(self) -> dict[str, Path | Callable[[], bytes]]:
        """Return the files that need no theme, by path: a file to copy, or a function to call."""
        files: dict[str, Path | Callable[[], bytes]] = {
            addresses.SEARCH_INDEX: self.search_index,
            addresses.INVENTORY: self.inventory,
            f"{ASSETS}/math.ttf": _math_font(),
        }
        files |= {f"{ASSETS}/{path.name}": path for path in sorted((THEME / ASSETS).iterdir())}
        taken = {file_key(page.folder) for page in self.pages()}
        for folder, name, target in self._redirects():
            if file_key(folder) not in taken:
                taken.add(file_key(folder))
                files[addresses.index_file(folder)] = partial(self._redirect, folder, name, target)
        return files

    def folders_that_show(self, edited: EditedOps) -> Iterator[str]:
        """Yield the folder of every page that may differ after an edit of some ops."""
        yield from (self.op_folders[name] for name in edited.all if name in self.op_folders)
        yield from (CHANGES, *map(self._changes.folder, self._changes.releases))
        if edited.with_new_summary:
            yield from (self._home, ALL_OPS)
            listed = {self.op_folders.get(name) for name in edited.with_new_summary}
            for language in self._languages.all:
                paths = (entry.path[:-1] for entry in language.entries if entry.folder in listed)
                yield from map(language.namespace_folder, paths)

    def search_index(self, others: Iterable[SearchEntry] = ()) -> bytes:
        """Return the search index of the reference's pages and of any others."""
        packages = {each.api.language: each.spell(()) for each in self._languages.all}
        links = self._links_from("")
        removed = (removal_entry(each, links) for each in self._removals)
        return search_index(packages, [*index_entries(self._languages, links), *removed, *others])

    def inventory(self) -> bytes:
        """Return the content of `objects.inv`."""
        return inventory(self._languages, self._links_from(""))

    def _links_from(self, folder: str) -> Links:
        return Links(addresses.path_to_root(folder), self._index_name)

    @cached_property
    def _removals(self) -> list[Removal]:
        return removals(self._languages, self._changes)

    def _redirects(self) -> Iterator[tuple[str, str, Entry | Removal]]:
        """Yield each address that readers may guess or remember, with its title and target."""
        for language in self._languages.all:
            if language.api.has_modules:
                # A value that we cannot read may be a function, such as an extension module's.
                unreadable = (each for each in language.values if each.symbol.unreadable)
                for entry in (*language.entries, *unreadable):
                    op = entry.symbol.resolved
                    yield language.address(entry.path), op.name if op else entry.path[-1], entry
        for removal in self._removals:
            if not removal.path:
                yield addresses.op_folders([removal.name])[removal.name], removal.name, removal
            elif removal.language.api.has_modules:
                yield removal.language.address(removal.path), removal.name, removal

    def _redirect(self, folder: str, name: str, target: Entry | Removal) -> bytes:
        url = self._links_from(folder).to(target.folder, target.anchor)
        return self._templates.render("docs/redirect.html.jinja", name=name, url=url).encode()

    def _home_page(self, title: str, links: Links) -> Content:
        def variables(language: Language) -> Variables:
            hidden_count = sum(op.is_hidden for op in language.ops.values())
            class_count = sum(each.is_class for each in language.pages)
            return {
                **self._object_pages.module_variables(language, (), self._home, links),
                **indexes.namespace_rows(indexes.top_level_entries(language), links),
                "namespaces": indexes.home_cards(language, links),
                "public_count": len(language.ops) - hidden_count,
                "hidden_count": hidden_count,
                "deprecated_count": len(indexes.deprecated_entries(language)),
                "function_count": len(language.pages) - class_count,
                "class_count": class_count,
            }

        return self._renderer.render_each_language("home", title, links, variables)

    def _all_ops_page(self, title: str, links: Links) -> Content:
        entries = list(indexes.a_to_z(self._languages, links))
        ops = [op for symbols in self._languages.ops.values() for op in symbols.values()]
        return self._renderer.render_each_language(
            "all_ops",
            title,
            links,
            lambda language: {"has_hidden": any(op.is_hidden for op in language.ops.values())},
            sections=indexes.by_letter(entries, "ops"),
            hidden=indexes.by_letter((entry for entry in entries if entry.is_hidden), "hidden"),
            has_switch=any(op.is_hidden or op.is_removed for op in ops),
        )

    def _deprecated_page(self, title: str, links: Links) -> Content:
        context = self._mentions.context(DEPRECATED, links)

        def variables(language: Language) -> Variables:
            rows: dict[str, list[object]] = {"public": [], "hidden": []}
            for entry in indexes.deprecated_entries(language):
                row = indexes.deprecated_row(language, entry, links, self._mentions)
                is_hidden = entry.path[:-1] == language.hidden_namespace
                rows["hidden" if is_hidden else "public"].append(row)
            expired = [
                DocumentedItem(each.name, each.anchor, "", Markup(render_block(each.note, context)))
                for each in sorted(expired_names(language), key=lambda each: each.path)
            ]
            has_versions = any(name.removed_in for op in language.ops.values() for name in op.names)
            return {**rows, "expired": expired, "has_versions": has_versions}

        return self._renderer.render_each_language("deprecated", title, links, variables)

    def _changes_page(self, title: str, links: Links) -> Content:
        def variables(language: Language) -> Variables:
            names = self._changes.releases
            return {"releases": [self._changes.view(language, name, links) for name in names]}

        return self._renderer.render_each_language("changes", title, links, variables)

    def _release_page(self, name: str, title: str, links: Links) -> Content:
        return self._renderer.render_each_language(
            "release",
            title,
            links,
            lambda language: {"release": self._changes.view(language, name, links)},
            Neighbors([(EVERY_LANGUAGE, self._changes.turn(name, links))]),
        )

    def _namespace_page(
        self, language: Language, namespace: NamePath, title: str, links: Links
    ) -> Content:
        rows = indexes.namespace_rows(language.namespaces[namespace], links)
        is_long = len(rows["entries"]) > _MAX_WITHOUT_LETTERS
        folder = language.namespace_folder(namespace)

        def url_in(other: Language) -> str:
            same = other.hidden_namespace if namespace == language.hidden_namespace else namespace
            return namespace_link(other, same if same in other.namespaces else (), links).url

        tabs = self._renderer.tabs(links, language, url_in)
        return self._renderer.render(
            "namespace",
            self._renderer.page_view(language, links)._replace(title=title, tabs=tabs),
            self._navigation.around_namespace(language, namespace, links),
            is_hidden=namespace == language.hidden_namespace,
            is_deprecated=indexes.is_deprecated_namespace(language, namespace),
            namespaces=indexes.child_cards(language, namespace, links),
            sections=indexes.by_letter(rows["entries"], "functions") if is_long else [],
            **rows,
            **self._object_pages.module_variables(language, namespace, folder, links),
        )

    def _object_page(self, language: Language, entry: Entry, title: str, links: Links) -> Content:
        return self._renderer.render(
            "object",
            self._renderer.page_view(language, links)._replace(title=title),
            self._navigation.around_names([(language, entry.path)], links),
            name_html=breakable(entry.path[-1]),
            **self._object_pages.variables(language, entry, links),
        )

    def _op_page(self, op_name: str, links: Links) -> Content:
        symbols = self._languages.ops[op_name]
        names = [(each, op.names[0].path) for each, op in symbols.items() if op.names]
        trails = [(each.label, namespace_link(each, path[:-1], links)) for each, path in names]
        views = self._op_pages.views(op_name, links)
        return self._renderer.render(
            "op",
            self._renderer.page_view(next(iter(symbols)), links)._replace(title=op_name),
            self._navigation.around_names(names, links, len(self._languages.all)),
            name_html=breakable(op_name),
            op=views[0],
            trails=variants(trails, len(self._languages.all)) if trails else (),
            views=views,
            missing=self._op_pages.missing(op_name),
        )


def _math_font() -> Path:
    """Return the font that `ziamath` ships, without the time that importing the package takes."""
    package = find_spec("ziamath")
    if package is None or package.origin is None:
        raise RunError("the site's math font is missing", "install the package ziamath")
    return Path(package.origin).parent / "fonts" / "STIXTwoMath-Regular.ttf"
