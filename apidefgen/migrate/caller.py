"""One module of the code that is being migrated, and what is known about it."""

from dataclasses import dataclass, field
from functools import cached_property

import libcst as cst

from apidefgen.changes.plan.model import Plan
from apidefgen.migrate.breaks import Breaks
from apidefgen.migrate.imports import WrittenImport, read_imports
from apidefgen.migrate.nones import Nones
from apidefgen.migrate.origins import Origins, Program
from apidefgen.migrate.parsed import ParsedCode
from apidefgen.migrate.scopes import Scope, Variable


@dataclass(frozen=True)
class Migration:
    """A plan, the code to apply it to, and how."""

    program: Program
    #: Whether to make the rewrites that a second run would change again.
    once: bool = False

    @property
    def plan(self) -> Plan:
        return self.program.plan

    @cached_property
    def breaks(self) -> Breaks:
        return Breaks(self.plan)


@dataclass(frozen=True, eq=False)
class Caller:
    """A module that may use the package: a Python file, a notebook, or the examples of an op."""

    code: ParsedCode
    migration: Migration
    #: The package that its relative imports start from.
    package: str | None = None
    #: False for notebooks and examples, whose names no other code can import.
    is_importable: bool = False
    #: The dotted names that start at an import of the package.
    references: set[cst.CSTNode] = field(default_factory=set)
    #: The expressions and subclasses whose meaning was certain, and that are rewritten or reported.
    settled: set[cst.CSTNode] = field(default_factory=set)
    #: The variables whose uncertain reads do not depend on the outputs of a function.
    harmless_variables: set[tuple[Variable, str]] = field(default_factory=set)

    @property
    def plan(self) -> Plan:
        return self.migration.plan

    @property
    def breaks(self) -> Breaks:
        return self.migration.breaks

    @cached_property
    def imports(self) -> list[WrittenImport]:
        return list(read_imports(self.code, self.package))

    @cached_property
    def origins(self) -> Origins:
        return Origins(self.code, self.imports, self.migration.program)

    @cached_property
    def nones(self) -> Nones:
        return Nones(self.code)

    def is_imported_elsewhere(self, name: str, scope: Scope) -> bool:
        """Return whether another file may use a variable of this module."""
        if not (self.is_importable and scope is self.code.scopes.module):
            return False
        return self.migration.program.files.is_imported(self.code.source.path, name)
