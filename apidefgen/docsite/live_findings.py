"""Decides which lint findings `serve` shows on each page and in the terminal."""

import threading
from collections.abc import Callable, Hashable, Iterable

from apidefgen.diagnostics import Diagnostic
from apidefgen.docsite.addresses import index_file
from apidefgen.docsite.standalone import Site


class LiveFindings:
    """The latest findings of a project that is being edited.

    A large project has hundreds. So a finding is printed only when an edit causes it or its page
    is opened, and then only once.
    """

    def __init__(self, print_findings: Callable[[list[Diagnostic]], None]) -> None:
        self._findings: list[Diagnostic] = []
        self._print_findings = print_findings
        #: The findings that have been there since the first build. None before it.
        self._old: set[Hashable] | None = None
        self._printed: set[Hashable] = set()
        self._printing = threading.Lock()

    def update(self, findings: list[Diagnostic]) -> bool:
        """Replace the findings, print the new ones, and return whether anything differs."""
        earlier, self._findings = self._findings, findings
        current = set(map(_identity, findings))
        self._old = current if self._old is None else self._old & current
        with self._printing:
            self._printed &= current
        self.print_once(filter(self._is_new, findings))
        return list(map(str, findings)) != list(map(str, earlier))

    def for_page(self, site: Site, name: str) -> list[Diagnostic]:
        """Return the findings to show on one of a site's files, and print them too.

        Some belong to no page, such as a misspelt op. They are shown on the home page, and on
        every other page if an edit has caused them.
        """
        own, others = [], []
        for found in self._findings:
            page = site.op_files.get(found.op or "")
            if page == name:
                own.append(found)
            elif page is None and (name == index_file("") or self._is_new(found)):
                others.append(found)
        shown = sorted([*own, *others], key=self._is_new, reverse=True)
        self.print_once(shown)
        return shown

    def print_once(self, findings: Iterable[Diagnostic]) -> None:
        """Print the findings that have not been printed yet."""
        with self._printing:
            unprinted = [found for found in findings if _identity(found) not in self._printed]
            self._printed.update(map(_identity, unprinted))
            self._print_findings(unprinted)

    def _is_new(self, found: Diagnostic) -> bool:
        return _identity(found) not in (self._old or ())


def _identity(found: Diagnostic) -> Hashable:
    """Return what identifies a finding when edits move it to another line."""
    return found.rule, found.op, found.subject, found.message
