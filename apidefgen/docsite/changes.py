"""Gathers what the pages of changes show: one for each release, and their index."""

import re
from zlib import crc32

from markupsafe import Markup

from apidefgen.changes.notes import UNRELEASED, Entry, History, Release
from apidefgen.docsite.addresses import CHANGES, Links
from apidefgen.docsite.navigation import Neighbours
from apidefgen.docsite.views import ChangeView, Link, ReleaseView
from apidefgen.markup.renderer import render_commonmark
from apidefgen.model import Member


class Changes:
    def __init__(self, history: History) -> None:
        self._history = history
        self.releases = history.releases
        self._folders: dict[str, str] = {}
        for release in reversed(self.releases):  # So that a new release moves no older one.
            folder = "-".join(re.findall(r"[a-z0-9]+(?:\.[a-z0-9]+)*", release.name.lower()))
            if folder in ("", "index.html", *self._folders.values()):
                folder = f"{folder}-{crc32(release.name.encode()):08x}".lstrip("-")
            self._folders[release.name] = folder

    def folder(self, release_name: str) -> str:
        return f"{CHANGES}/{self._folders[release_name]}"

    def op_since(self, op_name: str, links: Links) -> Link | None:
        """The release that brought an op. None if the first release has it already."""
        return self._link(self._history.op_since.get(op_name), links)

    def parameter_since(self, op_name: str, member: Member, links: Links) -> Link | None:
        """The release that brought a parameter. None if it is as old as its op."""
        return self._link(self._history.parameter_since.get((op_name, member)), links)

    def view(self, release: Release, links: Links) -> ReleaseView:
        sections = release.notes.sections if release.notes else {}
        return ReleaseView(
            link=Link(release.name, links.to(self.folder(release.name))),
            is_first=release.notes is None,
            sections={
                heading: [_change_view(entry, links) for entry in entries]
                for heading, entries in sections.items()
            },
        )

    def neighbours(self, release: Release, links: Links) -> Neighbours:
        oldest_first = [None, *(each.name for each in reversed(self.releases)), None]
        position = oldest_first.index(release.name)
        before, after = oldest_first[position - 1], oldest_first[position + 1]
        return Neighbours(self._link(before, links), self._link(after, links))

    def _link(self, release_name: str | None, links: Links) -> Link | None:
        if release_name is None:
            return None
        label = "the next release" if release_name == UNRELEASED else release_name
        # A change to a hidden op is in no notes, so it alone makes no page of unreleased changes.
        folder = self.folder(release_name) if release_name in self._folders else CHANGES
        return Link(label, links.to(folder))


def _change_view(entry: Entry, links: Links) -> ChangeView:
    folder = links.op_folders.get(entry.op or "")
    return ChangeView(
        Link(entry.title, links.to(folder) if folder else ""),
        Markup(render_commonmark(" ".join(entry.sentences))),
        entry.before,
        entry.after,
    )
