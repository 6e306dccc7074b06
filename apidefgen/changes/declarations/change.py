"""A difference between two declarations, and how to report code that no rule explains."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from apidefgen.changes import kinds
from apidefgen.changes.wording import Where
from apidefgen.diagnostics import quoted
from apidefgen.pysource.declarations import Declaration
from apidefgen.pysource.definitions import Definition, Function, source_text
from apidefgen.pysource.normalized import Code, are_same
from apidefgen.source import Location


class DeclarationChanged(NamedTuple):
    """One difference between two declarations of a name."""

    kind: kinds.Kind
    #: What changed, with `{}` for each of `values`. Review and the release notes both say this.
    phrase: str
    values: tuple[str, ...] = ()
    subject: str = ""
    #: The edit, if that is not the definition of the name.
    where: Where | None = None
    #: The old and new code, if no rule explains the difference.
    texts: tuple[str, str] | None = None
    #: The function whose parameter it is about, if `**kwargs` passes the argument on to that.
    receiver: Function | None = None
    #: The full name of the definition that changed, if the name's own code only uses it.
    dependency: str = ""

    @property
    def message(self) -> str:
        """Return the phrase as plain text."""
        # A value may be a string literal, which has its own quotes.
        return self.phrase.format(*(v if v.startswith("'") else quoted(v) for v in self.values))


def differences(
    label: str, old: Sequence[Code], new: Sequence[Code]
) -> Iterator[DeclarationChanged]:
    """Yield `not-compared` changes, unless the two lists of code mean the same.

    `label` says what the code is, as in "its decorators".
    """
    if are_same(old, new):
        return
    kind, subject = kinds.NOT_COMPARED, label.removeprefix("its ")
    is_same_text = [each.text for each in old] == [each.text for each in new]
    if is_same_text and (changes := list(_dependency_changes(old, new))):
        yield from changes
        return
    gone = [each for each in old if not any(map(each.is_same, new))]
    added = [each for each in new if not any(map(each.is_same, old))]
    where = Where(gone[0].location, is_in_base=True) if gone else None
    where = Where(added[0].location) if added else where
    values: tuple[str, ...] = ()
    if label.endswith("decorators") and len(gone) + len(added) == 1:
        owner = "its constructor" if "constructor" in label else "it"
        phrase = f"{owner} {'now has' if added else 'no longer has'} the decorator {{}}"
        values = ("@" + _as_written((added or gone)[0]),)
    elif subject.startswith("_"):
        verb = "has changed" if old and new else "is new" if new else "is gone"
        phrase, values = f"its special member {{}} {verb}", (subject,)
    else:
        phrase = f"{label} ha{'ve' if label.endswith('s') else 's'} changed"
    before, after = ("\n".join(each.full_text for each in side) for side in (old, new))
    yield DeclarationChanged(kind, phrase, values, subject, where, (before, after))


def _dependency_changes(old: Sequence[Code], new: Sequence[Code]) -> Iterator[DeclarationChanged]:
    """Yield a change for each definition that both versions of some code use, and that differs."""
    before = {name: text for each in old for name, text in each.definitions.items()}
    after = {name: text for each in new for name, text in each.definitions.items()}
    for name in before:
        if before[name] != after.get(name, before[name]):
            found = new[0].normalizer.package.find(name)
            where = Where(found.location if isinstance(found, Definition) else new[0].location)
            phrase, texts = "it depends on {}, which has changed", (before[name], after[name])
            yield DeclarationChanged(
                kinds.NOT_COMPARED, phrase, (name,), name, where, texts, dependency=name
            )


def _as_written(code: Code) -> str:
    """Return a decorator without its arguments."""
    node = getattr(code.nodes[0], "func", code.nodes[0])
    return source_text(code.scope.module, node if isinstance(node, ast.expr) else None)


def default_difference(name: str, old: Code, new: Code) -> Iterator[DeclarationChanged]:
    for change in differences("the default", [old], [new]):
        cause = "depends on {}, which has changed" if change.dependency else "has changed"
        phrase = f"the default of {{}} {cause}"
        yield change._replace(phrase=phrase, values=(name, *change.values), subject=name)


def parameter_place(
    parameter: str, declaration: Declaration, *, is_old: bool = False
) -> Where | None:
    location: Location | None = declaration.location_of(parameter)
    return Where(location, is_old) if location else None
