"""A project's targets as the site shows them: each one's ops, namespaces and hand-written code."""

import re
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeAlias

from apidefgen.docsite.addresses import RESERVED_FOLDERS, Links, op_folders
from apidefgen.model import Member
from apidefgen.project.loading import Project
from apidefgen.resolve import ResolvedOp
from apidefgen.targets.api import Api, Output, Parameter, Signature, Symbol
from apidefgen.targets.naming import FunctionName
from apidefgen.targets.python.modules.model import (
    Class,
    Docstring,
    Function,
    GeneratedFunction,
    Module,
    ModulesApi,
    PublicName,
    Value,
)

#: The parts of a name inside the package. The package itself has none.
NamePath: TypeAlias = tuple[str, ...]
#: Hand-written code that has a page of its own.
Documented: TypeAlias = Function | Class

_FILE_NAMES_IGNORE_CASE = sys.platform in ("darwin", "win32")
_RECOMMENDED_NAME = re.compile(r"\b[Uu]se `?([\w.:]*\w)")
_IS_THE_REPLACEMENT = (
    "This is the name to use. It counts as deprecated only because "
    "the op's deprecation message applies to all of its names."
)


@dataclass(frozen=True, eq=False)
class Binding:
    """An op's function in one language."""

    language: "Language"
    symbol: Symbol
    resolved: ResolvedOp
    signature: Signature

    @property
    def members(self) -> tuple[Parameter | Output, ...]:
        """Return the parameters, followed by the outputs."""
        return *self.signature.parameters, *self.signature.outputs

    @cached_property
    def member_names(self) -> dict[Member, str]:
        """Return the language's name for each input, attr and output, in the signature's order."""
        return {each.member: each.name for each in self.members if each.member}

    @property
    def documented(self) -> Symbol:
        """Return the op with this language's member names, from which its docs are rendered."""
        return self.symbol

    @cached_property
    def is_deprecated(self) -> bool:
        """Return whether all of its names are deprecated."""
        return all(map(self.symbol.is_deprecated, self.symbol.names))

    @property
    def status(self) -> str:
        """Return `removed`, `deprecated`, `hidden` or "", whichever matters most to a reader."""
        if self.symbol.is_removed:
            return "removed"
        return "deprecated" if self.is_deprecated else "hidden" if self.symbol.is_hidden else ""

    def advice(self, name: FunctionName) -> str:
        """Return Markdown that says what to do about one of its names. It may be empty."""
        api = self.language.api
        text = api.deprecation_advice(self.symbol, replace(name, removed_in=0))
        if {str(name), api.spell(name)} & set(_RECOMMENDED_NAME.findall(text)):
            text = _IS_THE_REPLACEMENT
        if name.removed_in:
            text += f" It will be removed in version {name.removed_in} of this API."
        return text.lstrip()


class Entry(NamedTuple):
    """A name in a namespace, and the page that it leads to."""

    path: NamePath
    folder: str
    subject: Binding | Documented
    #: False for an alias.
    is_canonical: bool
    is_deprecated: bool

    @property
    def is_class(self) -> bool:
        """Return whether it names a hand-written class."""
        return isinstance(self.subject, Class)


class Language:
    """One target's names, grouped by namespace."""

    def __init__(
        self,
        api: Api,
        modules: ModulesApi,
        *,
        label: str,
        folder: str,
        op_folders: Mapping[str, str],
        shows_hidden: bool,
    ) -> None:
        self.api = api
        self.modules = modules
        self._root = api.separator.join(api.package.split("."))
        self.label = label
        #: The folder of the package's own page.
        self.folder = folder
        self.is_python = not api.target
        #: The ops that it has on the site, by graph name.
        self.bindings = {
            name: Binding(self, symbol, symbol.resolved, symbol.signature)
            for name, symbol in api.ops.items()
            if symbol.resolved and symbol.signature and _is_shown(symbol, shows_hidden)
        }
        self._op_folders = op_folders
        #: The page of each hand-written function and class, by the path at which it is defined.
        self.pages = self._hand_written_pages()
        self.entries = sorted(self._entries(), key=lambda entry: entry.path)

    @cached_property
    def namespaces(self) -> dict[NamePath, list[Entry]]:
        """Return the entries of every namespace, including those that hold only namespaces."""
        grouped: dict[NamePath, list[Entry]] = {(): []}
        for entry in self.entries:
            grouped.setdefault(entry.path[:-1], []).append(entry)
        for name in self.modules.names.values():
            is_module = isinstance(name.definition, Module) and name.is_canonical
            grouped.setdefault(path_of(name) if is_module else path_of(name)[:-1], [])
        parents = {path[:depth] for path in grouped for depth in range(1, len(path))}
        return {path: grouped.get(path, []) for path in sorted({*grouped, *parents})}

    @cached_property
    def hidden_namespace(self) -> NamePath | None:
        """Return the namespace of the hidden ops, or None if the site shows none."""
        symbols = (binding.symbol for binding in self.bindings.values())
        return next((symbol.names[0].module for symbol in symbols if symbol.is_hidden), None)

    @cached_property
    def callers(self) -> dict[str, list[Entry]]:
        """Return the hand-written names that call or export each op, by its graph name."""
        found = defaultdict(list)
        for entry in self._hand_written_entries():
            if isinstance(entry.subject, Binding):
                found[entry.subject.resolved.name].append(entry)
            elif entry.is_canonical:
                for op_name in entry.subject.ops:
                    found[op_name].append(entry)
        return dict(found)

    @cached_property
    def aliases(self) -> dict[str, list[NamePath]]:
        """Return the other public names of hand-written code, by the path of its definition."""
        found = defaultdict(list)
        for name in self.modules.names.values():
            if not name.is_canonical:
                found[name.definition.path].append(path_of(name))
        return dict(found)

    @cached_property
    def values(self) -> dict[NamePath, Value]:
        """Return the constants and imported names. Each is a row on its namespace's page."""
        names = self.modules.names.values()
        return {
            path_of(each): each.definition for each in names if isinstance(each.definition, Value)
        }

    def value_url(self, path: NamePath, links: Links) -> str:
        """Return the link to a value's row."""
        return f"{links.to(self.namespace_folder(path[:-1]))}#value-{path[-1]}"

    @cached_property
    def folders(self) -> dict[str, str]:
        """Return the folder of the page that each full name leads to."""
        return {self.spell(entry.path): entry.folder for entry in self.entries}

    def redirects(self, links_from: Callable[[str], Links]) -> Iterator[tuple[str, str, str]]:
        """Yield the folder, title and link for each name whose own address has no page."""
        folders = *map(self.namespace_folder, self.namespaces), *self.folders.values()
        taken = set(map(_file_key, folders))

        def claim(folder: str) -> bool:
            is_free = _file_key(folder) not in taken
            taken.add(_file_key(folder))
            return is_free

        for path, page, subject, *_ in self.entries:
            if claim(folder := self.address(path)):
                title = subject.resolved.name if isinstance(subject, Binding) else path[-1]
                yield folder, title, links_from(folder).to(page)
        for path, value in self.values.items():
            # It may be a function that we cannot read, such as one of an extension module.
            if value.unreadable and claim(folder := self.address(path)):
                yield folder, path[-1], self.value_url(path, links_from(folder))

    def module_docstring(self, namespace: NamePath) -> Docstring | None:
        """Return the docstring of the hand-written module at a path, if there is one."""
        if not namespace:
            return self.modules.docstring
        name = self.modules.names.get(".".join(namespace))
        return name.definition.docstring if name and isinstance(name.definition, Module) else None

    def spell(self, path: NamePath) -> str:
        """Return a full name as callers write it, such as `tfops::math::add`."""
        return self.api.separator.join((self._root, *path))

    def address(self, path: NamePath) -> str:
        """Return the folder that has the same path as a name."""
        return "/".join([self.folder, *path])

    def namespace_folder(self, path: NamePath) -> str:
        """Return the folder of a namespace's page."""
        # After `from .ngrams import ngrams`, the function has its module's name.
        name = self.modules.names.get(".".join(path))
        is_shadowed = name is not None and not isinstance(name.definition, Module)
        return self.address(path) + ("-module" if is_shadowed else "")

    def _entries(self) -> Iterator[Entry]:
        for op_name, binding in self.bindings.items():
            symbol, folder = binding.symbol, self._op_folders[op_name]
            for position, name in enumerate(symbol.names):
                yield Entry(name.path, folder, binding, position == 0, symbol.is_deprecated(name))
        yield from self._hand_written_entries()

    def _hand_written_entries(self) -> Iterator[Entry]:
        for name in self.modules.names.values():
            match name.definition:
                case Function() | Class() as definition if definition.path in self.pages:
                    page = self.pages[definition.path]
                    yield page._replace(path=path_of(name), is_canonical=name.is_canonical)
                case GeneratedFunction(op=op_name) if op_name in self.bindings:
                    binding, folder = self.bindings[op_name], self._op_folders[op_name]
                    yield Entry(path_of(name), folder, binding, False, binding.is_deprecated)

    def _hand_written_pages(self) -> dict[str, Entry]:
        pages = {}
        names = self.modules.names.values()
        modules = [path_of(name) for name in names if isinstance(name.definition, Module)]
        modules += [name.module for each in self.bindings.values() for name in each.symbol.names]
        taken = {_file_key(self.address(path)) for path in set(modules)}
        # In reverse, so that `wordshape` keeps its folder and `WordShape` moves.
        for name in reversed(list(names)):
            if name.is_canonical and isinstance(definition := name.definition, Documented):
                folder = self.address(path_of(name))
                while _file_key(folder) in taken:
                    folder += "-"
                taken.add(_file_key(folder))
                is_deprecated = definition.deprecation is not None
                pages[definition.path] = Entry(
                    path_of(name), folder, definition, True, is_deprecated
                )
        return pages


class Languages:
    """All the languages of a site, and the ops that any of them has."""

    def __init__(self, project: Project, taken_folders: Collection[str] = ()) -> None:
        """Choose the folders of every language's pages, avoiding the site's `taken_folders`."""
        shows_hidden = project.settings.docs.hidden
        apis = [target.api for target in project.targets]
        self.op_folders = op_folders(
            {name for api in apis for name, op in api.ops.items() if _is_shown(op, shows_hidden)}
        )
        titles = [api.title for api in apis]
        taken = {*RESERVED_FOLDERS, *taken_folders}
        self.all: list[Language] = []
        for api in apis:
            folder = api.language
            while api.target and folder in taken:
                folder += "-api"
            taken.add(folder)
            is_ambiguous = api.target and titles.count(api.title) > 1
            self.all.append(
                Language(
                    api,
                    ModulesApi() if api.target else project.python.modules.api,
                    label=f"{api.title} ({api.target})" if is_ambiguous else api.title,
                    folder=folder,
                    op_folders=self.op_folders,
                    shows_hidden=shows_hidden,
                )
            )

    @cached_property
    def ops(self) -> dict[str, Sequence[Binding]]:
        """Return each op's functions in the languages that have one, in graph name order."""
        return {
            name: [each.bindings[name] for each in self.all if name in each.bindings]
            for name in sorted(self.op_folders)
        }


def path_of(name: PublicName) -> NamePath:
    """Split a hand-written public name into its parts."""
    return tuple(name.path.split("."))


def _file_key(folder: str) -> str:
    """Return a key that is equal for folders that this system cannot tell apart."""
    return folder.lower() if _FILE_NAMES_IGNORE_CASE else folder


def _is_shown(op: Symbol, shows_hidden: bool) -> bool:
    return bool(op.names) and op.is_selected and (shows_hidden or not op.is_hidden)
