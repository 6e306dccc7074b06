"""Builds what the pages of changes show: one page for each release, and their index."""

import re
from collections.abc import Mapping, Sequence
from zlib import crc32

from markupsafe import Markup

from apidefgen.changes.notes import UNRELEASED, Entry, History
from apidefgen.docsite.addresses import CHANGES, Links
from apidefgen.docsite.languages import Language, Languages
from apidefgen.docsite.mentions import Mentions
from apidefgen.docsite.views import ChangeView, Link, ReleaseView, Turn
from apidefgen.markup.renderer import Context, render_commonmark
from apidefgen.model import Member

_NO_HISTORY = History()


class Changes:
    """The releases of a project, in all its languages."""

    def __init__(
        self, histories: Mapping[str, History], languages: Languages, mentions: Mentions
    ) -> None:
        """Choose a folder for each release. `histories` maps each language to its releases."""
        self._histories = histories
        self._languages = languages
        self._mentions = mentions
        # A language may be newer than the first release, and may have no unreleased changes.
        listed = [[each.name for each in history.releases] for history in histories.values()]
        oldest_first = dict.fromkeys(
            name
            for names in sorted(listed, key=_released_count, reverse=True)
            for name in names[::-1]
        )
        #: The names of the releases, newest first.
        self.releases = list(reversed(oldest_first))
        self._folders: dict[str, str] = {}
        for name in reversed(self.releases):  # So that a new release moves no older one.
            folder = "-".join(re.findall(r"[a-z0-9]+(?:\.[a-z0-9]+)*", name.lower()))
            if folder in ("", "index.html", *self._folders.values()):
                folder = f"{folder}-{crc32(name.encode()):08x}".lstrip("-")
            self._folders[name] = folder

    def folder(self, release_name: str) -> str:
        """Return the folder of a release's page."""
        return f"{CHANGES}/{self._folders[release_name]}"

    def anchor(self, language: Language, entry: Entry) -> str:
        """Return the anchor of an entry on its release's page."""
        subject = re.sub(r"[^\w.]", "-", entry.path or entry.op or entry.title)
        return f"{language.api.language}-{subject}"

    def op_since(self, language: Language, op_name: str, links: Links) -> Link | None:
        """Return the release that added an op, or None if the first release has it."""
        return self._link(self.history(language).op_since.get(op_name), links)

    def parameter_since(
        self, language: Language, op_name: str, member: Member, links: Links
    ) -> Link | None:
        """Return the release that added a parameter, or None if it is as old as its op."""
        return self._link(self.history(language).parameter_since.get((op_name, member)), links)

    def view(self, language: Language, release_name: str, links: Links) -> ReleaseView:
        """Return what a release changed in one language."""
        notes_by_name = dict(self.history(language).releases)
        notes = notes_by_name.get(release_name)
        sections = notes.sections if notes else {}
        return ReleaseView(
            link=Link(release_name, links.to(self.folder(release_name))),
            is_first=release_name in notes_by_name and notes is None,
            has_language=release_name in (UNRELEASED, *notes_by_name),
            sections={
                heading: [self._change_view(language, entry, links) for entry in entries]
                for heading, entries in sections.items()
            },
        )

    def turn(self, release_name: str, links: Links) -> Turn:
        """Return the releases before and after one."""
        oldest_first = [None, *reversed(self.releases), None]
        position = oldest_first.index(release_name)
        before, after = oldest_first[position - 1], oldest_first[position + 1]
        return Turn(self._link(before, links), self._link(after, links))

    def history(self, language: Language) -> History:
        """Return the releases of one language."""
        return self._histories.get(language.api.language, _NO_HISTORY)

    def _link(self, release_name: str | None, links: Links) -> Link | None:
        if release_name is None:
            return None
        label = "the next release" if release_name == UNRELEASED else release_name
        # The notes leave out hidden ops, so a change to one makes no page of unreleased changes.
        folder = self.folder(release_name) if release_name in self._folders else CHANGES
        return Link(label, links.to(folder))

    def _change_view(self, language: Language, entry: Entry, links: Links) -> ChangeView:
        named = language.by_path.get(tuple(entry.path.split(".")))
        op_folder = self._languages.op_folders.get(entry.op or "")
        url = named.url(links) if named else links.to(op_folder) if op_folder else ""
        symbol = named.symbol if named else language.ops.get(entry.op or "")
        parameters = [each.name for each in symbol.parameters] if symbol else []
        context = self._mentions.context("", links, parameters)
        note = render_commonmark(" ".join(entry.sentences), Context(context.link_for))
        return ChangeView(
            Link(entry.title, url),
            self.anchor(language, entry),
            Markup(note),
            entry.before,
            entry.after,
            entry.is_silent,
            entry.is_migratable,
        )


def _released_count(names: Sequence[str]) -> int:
    return sum(name != UNRELEASED for name in names)
