"""A project's targets as the site shows them: each one's ops, namespaces and hand-written code."""

import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, TypeAlias

from apidefgen.docsite.addresses import RESERVED_FOLDERS, Links, op_folders
from apidefgen.project.loading import Project
from apidefgen.targets.api import Api, Symbol

#: The parts of a name inside the package. The package itself has none.
NamePath: TypeAlias = tuple[str, ...]
#: An op's function in each language that shows it, in the order of the tabs.
OpSymbols: TypeAlias = Mapping["Language", Symbol]

_FILE_NAMES_IGNORE_CASE = sys.platform in ("darwin", "win32")


class Entry(NamedTuple):
    """A name in one language, and the place on the site that it leads to."""

    path: NamePath
    symbol: Symbol
    #: False for an alias.
    is_canonical: bool
    is_deprecated: bool
    folder: str
    #: Empty if the whole page is about it. A value or a class's member is only part of a page.
    anchor: str = ""

    @property
    def is_class(self) -> bool:
        """Return whether it names a class. For a factory's product, only its name can tell."""
        if self.symbol.factory:
            return self.path[-1][0].isupper()
        return self.symbol.kind == "class"

    def url(self, links: Links) -> str:
        """Return the link to it."""
        return links.to(self.folder, self.anchor)


class Language:
    """One target's names, grouped by namespace, each with its address."""

    def __init__(
        self,
        api: Api,
        ops: Mapping[str, Symbol],
        *,
        label: str,
        folder: str,
        op_folders: Mapping[str, str],
    ) -> None:
        self.api = api
        #: The ops that it has on the site, by graph name. See `_shown_ops`.
        self.ops = ops
        self.label = label
        #: The folder of the package's own page.
        self.folder = folder
        self._root = api.separator.join(api.package.split("."))
        code = _top_level_code(api)
        #: The hand-written modules, without their aliases.
        self.modules = {
            path: symbol
            for path, symbol in code.items()
            if symbol.kind == "module" and path not in api.main_paths
        }
        #: The constants and imported names. Each is a row on its namespace's page.
        self.values = [
            self._code_entry(path, symbol, self.namespace_folder(path[:-1]))
            for path, symbol in code.items()
            if is_value(symbol)
        ]
        entries = [*self._op_entries(op_folders), *self._page_entries(code)]
        #: The names of ops, functions and classes, in order. Each leads to a whole page.
        self.entries = sorted(entries, key=lambda entry: entry.path)

    @cached_property
    def pages(self) -> list[Entry]:
        """Return the main name of each hand-written function and class."""
        return [each for each in self.entries if each.is_canonical and not each.symbol.resolved]

    @cached_property
    def values_in(self) -> dict[NamePath, list[Entry]]:
        """Return the values of each namespace that has any."""
        return _by_namespace(self.values)

    @cached_property
    def members(self) -> list[Entry]:
        """Return the methods, properties and attributes, under every name of their classes."""
        return [
            Entry(
                (*owner.path, name),
                member,
                owner.is_canonical,
                member.deprecation is not None,
                owner.folder,
                member_anchor(name, member),
            )
            for owner in self.entries
            for name, member in owner.symbol.members.items()
        ]

    @cached_property
    def by_path(self) -> dict[NamePath, Entry]:
        """Return every name that is not a namespace."""
        return {each.path: each for each in (*self.entries, *self.values, *self.members)}

    @cached_property
    def by_definition(self) -> dict[str, Entry]:
        """Return the best name of each piece of hand-written code, by `Symbol.defined_as`.

        An inherited member is named after its base, unless that is private.
        """
        own: dict[str, Entry] = {}
        inherited: dict[str, Entry] = {}
        for entry in reversed(self.by_path.values()):
            if entry.is_canonical and entry.symbol.defined_as and not entry.symbol.resolved:
                (inherited if self.base_of(entry) else own)[entry.symbol.defined_as] = entry
        return inherited | own

    @cached_property
    def namespaces(self) -> dict[NamePath, list[Entry]]:
        """Return the entries of every namespace, including those that hold only namespaces."""
        grouped = _by_namespace(self.entries)
        paths = {(), *grouped, *self.modules, *self.values_in}
        parents = {path[:depth] for path in paths for depth in range(1, len(path))}
        return {path: grouped.get(path, []) for path in sorted(paths | parents)}

    @cached_property
    def hidden_namespace(self) -> NamePath | None:
        """Return the namespace of the hidden ops, or None if the site shows none there."""
        generated = map(self.api.ops.__getitem__, self.ops)
        return next((op.names[0].module for op in generated if op.is_hidden and op.names), None)

    @cached_property
    def has_raw_ops(self) -> bool:
        """Return whether every op is also in `raw_ops`."""
        return any(op.raw_name for op in self.ops.values())

    @cached_property
    def callers(self) -> dict[str, list[Entry]]:
        """Return the hand-written functions and classes that call each op, by its graph name."""
        found = defaultdict(list)
        for entry in self.pages:
            for op_name in entry.symbol.called_ops:
                found[op_name].append(entry)
        return dict(found)

    def aliases(self, entry: Entry) -> list[NamePath]:
        """Return the other names that lead to the same place as a canonical one."""
        return self._aliases.get((entry.folder, entry.anchor), [])

    def owner_of(self, entry: Entry) -> Entry | None:
        """Return the class of a member, or None for any other name."""
        owner = self.by_path.get(entry.path[:-1])
        return owner if owner and entry.anchor and owner.folder == entry.folder else None

    def base_of(self, entry: Entry) -> str:
        """Return where the class that a member is inherited from is defined, or ""."""
        owner, defined_as = self.owner_of(entry), entry.symbol.defined_as
        if owner is None or defined_as.startswith(f"{owner.symbol.defined_as}."):
            return ""
        return defined_as.rpartition(".")[0]

    def spell(self, path: NamePath) -> str:
        """Return a full name as callers write it, such as `tfops::math::add`."""
        return self.api.separator.join((self._root, *path))

    def address(self, path: NamePath) -> str:
        """Return the folder that has the same path as a name."""
        return "/".join([self.folder, *path])

    def namespace_folder(self, path: NamePath) -> str:
        """Return the folder of a namespace's page."""
        # After `from .ngrams import ngrams`, the function has its module's name.
        namesake = self.api.others.get(".".join(path))
        is_shadowed = namesake is not None and namesake.kind != "module"
        return self.address(path) + ("-module" if is_shadowed else "")

    @cached_property
    def _aliases(self) -> dict[tuple[str, str], list[NamePath]]:
        found = defaultdict(list)
        for entry in self.by_path.values():
            if not entry.is_canonical:
                found[entry.folder, entry.anchor].append(entry.path)
        return found

    def _op_entries(self, op_folders: Mapping[str, str]) -> Iterator[Entry]:
        for op_name, symbol in self.ops.items():
            for position, name in enumerate(symbol.names):
                is_deprecated = symbol.is_deprecated(name)
                yield Entry(name.path, symbol, position == 0, is_deprecated, op_folders[op_name])

    def _page_entries(self, code: Mapping[NamePath, Symbol]) -> Iterator[Entry]:
        """Choose a folder for each hand-written function and class, and yield all their names."""
        paths = [path for path, each in code.items() if each.kind != "module"]
        paths = [path for path in paths if not is_value(code[path])]
        namespaces = {name.module for op in self.ops.values() for name in op.names}
        taken = {file_key(self.address(path)) for path in (*namespaces, *self.modules)}
        folders = {}
        # In reverse, so that `wordshape` keeps its folder and `WordShape` moves.
        for path in sorted(set(paths) - self.api.main_paths.keys(), reverse=True):
            folder = self.address(path)
            while file_key(folder) in taken:
                folder += "-"
            taken.add(file_key(folder))
            folders[path] = folder
        for path in paths:
            if folder := folders.get(self.api.main_paths.get(path, path), ""):
                yield self._code_entry(path, code[path], folder)

    def _code_entry(self, path: NamePath, symbol: Symbol, folder: str) -> Entry:
        is_canonical = path not in self.api.main_paths
        anchor = member_anchor(path[-1], symbol) if is_value(symbol) else ""
        return Entry(path, symbol, is_canonical, symbol.deprecation is not None, folder, anchor)


class Languages:
    """All the languages of a site, and the ops that any of them has."""

    def __init__(self, project: Project, taken_folders: Collection[str] = ()) -> None:
        """Choose the folders of every language's pages, avoiding the site's `taken_folders`."""
        shows_hidden = project.settings.docs.hidden
        shown = {each.api: _shown_ops(each.api, shows_hidden) for each in project.targets}
        self.op_folders = op_folders({name for ops in shown.values() for name in ops})
        titles = [api.title for api in shown]
        taken = {*RESERVED_FOLDERS, *taken_folders}
        self.all: list[Language] = []
        for api, ops in shown.items():
            folder, label = api.language, api.title
            if api.target:  # The config chose its name, which may be in use.
                while folder in taken:
                    folder += "-api"
                if titles.count(api.title) > 1:
                    label += f" ({api.target})"
            taken.add(folder)
            self.all.append(
                Language(api, ops, label=label, folder=folder, op_folders=self.op_folders)
            )

    @cached_property
    def ops(self) -> dict[str, OpSymbols]:
        """Return each op's functions, in graph name order."""
        return {
            name: {each: each.ops[name] for each in self.all if name in each.ops}
            for name in sorted(self.op_folders)
        }


def is_value(symbol: Symbol) -> bool:
    """Return whether hand-written code is only a row in a list, and has no section or page."""
    return symbol.kind in ("value", "unknown") and not symbol.factory


def member_anchor(name: str, symbol: Symbol) -> str:
    """Return the anchor of a value, or of a class's member."""
    return f"{'value' if is_value(symbol) else 'member'}-{name}"


def is_deprecated(op: Symbol) -> bool:
    """Return whether all the names of an op are deprecated."""
    return all(map(op.is_deprecated, op.names)) if op.names else op.deprecation is not None


def statuses(op: Symbol) -> list[str]:
    """Return an op's badges: perhaps `hidden`, and then perhaps `removed` or `deprecated`."""
    badges = ["hidden"] if op.is_hidden else []
    if op.is_removed:
        return [*badges, "removed"]
    return [*badges, "deprecated"] if is_deprecated(op) else badges


def file_key(folder: str) -> str:
    """Return a key that is equal for folders that this system cannot tell apart."""
    return folder.lower() if _FILE_NAMES_IGNORE_CASE else folder


def _by_namespace(entries: Iterable[Entry]) -> dict[NamePath, list[Entry]]:
    grouped: dict[NamePath, list[Entry]] = {}
    for entry in entries:
        grouped.setdefault(entry.path[:-1], []).append(entry)
    return grouped


def _shown_ops(api: Api, shows_hidden: bool) -> dict[str, Symbol]:
    """Return the ops that have a page in a language.

    Each also has the names under which the package exports it. An op has no names if it is only in
    the object that `tf.load_op_library` returns, and then counts as hidden.
    """
    exports = defaultdict(list)
    for symbol in api.others.values():
        if symbol.resolved:
            exports[symbol.op.name].append(symbol)
    shown = {}
    for name, generated in api.ops.items():
        if name in exports:
            op = _with_exports(generated, exports[name], api)
        elif generated.names:
            op = generated
        elif generated.is_skipped or generated.expired_names or not generated.signature:
            continue
        else:
            op = replace(generated, is_hidden=True)
        if generated.is_selected and (shows_hidden or not op.is_hidden):
            shown[name] = op
    return shown


def _with_exports(generated: Symbol, exports: Iterable[Symbol], api: Api) -> Symbol:
    """Return an op with its exported names too. They come first unless it has public ones."""
    main, *others = sorted(exports, key=lambda each: each.names[0].path in api.main_paths)
    names = [each.names[0] for each in (main, *others)]
    if generated.names and not generated.is_hidden:
        return replace(generated, names=(*generated.names, *names))
    return replace(
        main, names=(*names, *generated.names), is_hidden=False, raw_name=generated.raw_name
    )


def _top_level_code(api: Api) -> dict[NamePath, Symbol]:
    """Return the hand-written names that are neither ops nor members of a class."""
    # The package does not define the values that it imports, and we generate names like `raw_ops`.
    written = (each for each in api.others.values() if each.defined_as or is_value(each))
    code = {each.names[0].path: each for each in written}
    members = {(*path, name) for path, owner in code.items() for name in owner.members}
    return {path: each for path, each in code.items() if not (path in members or each.resolved)}
